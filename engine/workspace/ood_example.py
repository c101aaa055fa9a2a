"""What the OOD example and its lessons find, stored so that showing it needs no PyTorch."""

import io
import zipfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TypeVar

from noisescope.engine.images import open_images
from noisescope.engine.ood import Evaluation
from noisescope.engine.ood.experiment import Experiment, RunPlan
from noisescope.engine.ood.lessons import lessons
from noisescope.engine.progress import UNWATCHED
from noisescope.engine.workspace.records import FORMAT
from noisescope.resources import OOD_EXAMPLE

T = TypeVar("T")

FILE = OOD_EXAMPLE / "result.zip"
_FOLDER = "ood-example"  # Stands for wherever the example is installed.
_lessons: dict[Path, Experiment] = {}  # Those that have been read.


def packed(found: Evaluation | Experiment, *folders: Path) -> bytes:
    """Files in the example's folder, or in any of `folders`, are taken to be the example's."""
    content = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(FORMAT.pack({_root(type(found)): found}, UNWATCHED))) as whole,
        zipfile.ZipFile(content, "w") as anywhere,
    ):
        for entry in whole.infolist():
            member = whole.read(entry)
            for folder in (OOD_EXAMPLE, *folders) if entry.filename.endswith(".json") else ():
                member = member.replace(folder.as_posix().encode(), _FOLDER.encode())
            anywhere.writestr(entry, member, compresslevel=9)
    return content.getvalue()


@cache
def stored_example() -> Experiment:
    """With its images, but not what its detectors had learned."""
    return Experiment(_with_images(_read(FILE, Evaluation)))


def file_of(plan: RunPlan) -> Path:
    """Named after the first step that runs it, since steps often only look at it otherwise."""
    key, step = next(
        (key, step)
        for key, lesson in lessons().items()
        for step, each in lesson.steps.items()
        if (each.request, each.training) == (plan.request, plan.training)
    )
    return OOD_EXAMPLE / "lessons" / f"{'-'.join(filter(None, [key, step]))}.zip"


def stored_lesson(plan: RunPlan) -> Experiment:
    """As `stored_example`. Of the models that it trained, only a classifier is kept."""
    if (file := file_of(plan)) not in _lessons:
        _lessons[file] = _stored_lesson(file)
    return _lessons[file]


def is_at_hand(plan: RunPlan) -> bool:
    return file_of(plan) in _lessons


def _stored_lesson(file: Path) -> Experiment:
    found = _read(file, Experiment)
    shown = cache(lambda each: each and _with_images(each))
    trials = tuple(replace(each, after=shown(each.after)) for each in found.trials)
    return replace(found, evaluation=shown(found.evaluation), trials=trials).ready(UNWATCHED)


def _root(kind: type) -> str:
    return kind.__name__.lower()


def _read(file: Path, kind: type[T]) -> T:
    return FORMAT.unpack(file.read_bytes(), file.name, (_root(kind), kind), UNWATCHED, _installed)


def _installed(path: str) -> str:
    return str(OOD_EXAMPLE / Path(path).name) if path.startswith(_FOLDER) else path


_images_in = cache(open_images)


def _with_images(found: Evaluation) -> Evaluation:
    request = found.request
    assert request.familiar is not None
    familiar = replace(found.familiar, images=_images_in(request.familiar))
    unfamiliar = {
        name: replace(scored, images=_images_in(path))
        for (name, scored), path in zip(found.unfamiliar.items(), request.unfamiliar, strict=True)
    }
    return replace(found, familiar=familiar, unfamiliar=unfamiliar)
