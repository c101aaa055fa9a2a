"""Copy the flagged files to a folder. No file is ever moved, replaced or deleted."""

import filecmp
import shutil
from itertools import count
from pathlib import Path

from noisescope.engine.errors import InputError
from noisescope.engine.ood.evaluation.results import Scored
from noisescope.engine.ood.screening.results import Screening
from noisescope.engine.origin import is_there
from noisescope.engine.phrases import counted, listed
from noisescope.engine.progress import UNWATCHED, Progress


def copy_flagged(screening: Screening, folder: Path, progress: Progress = UNWATCHED) -> int:
    """With their subfolders. Gives their number, which includes any that were there already."""
    require_files(screening)
    places, lost = screening.chosen, []
    if (kept := screening.images.stored_images) and screening.preprocessing is not None:
        if not is_there(kept.path):
            raise InputError(f"{kept.path.name} is no longer in {kept.path.parent}.")
        if not kept.origin.is_at(kept.path, progress):  # Other images may have the same names.
            raise InputError(f"{kept.path.name} has changed since. Press Screen first.")
    for scored in filter(None, (screening.images, screening.familiar)):
        require_outside(folder, _place_of(scored))
    for done, place in enumerate(places):
        progress.report("Copying", done / len(places))
        source, name = Path(screening.images.file(place)), Path(screening.name(place))
        if not source.is_file():
            lost.append(source.name)
            continue
        is_inside = not name.anchor and ".." not in name.parts
        try:
            _copy(source, folder / (name if is_inside else name.name))
        except OSError as error:
            raise InputError(
                f"{source.name} could not be copied to {folder}: {error.strerror or error}. "
                f"{counted(done - len(lost), 'file')} had been by then."
            ) from error
    if lost:
        raise InputError(
            f"Copied {counted(len(places) - len(lost), 'file')}. These are no longer there: "
            f"{listed(lost)}."
        )
    return len(places)


def require_files(screening: Screening) -> None:
    screening.require_verdicts()
    if screening.name(0).endswith("]"):
        raise InputError(
            "These images are rows of an .npz, and not files. Export the list instead."
        )


def require_outside(folder: Path, images: Path | None) -> None:
    if images is not None and folder.resolve().is_relative_to(images.resolve()):
        raise InputError(
            f"Choose a folder outside {images.name}, or the copies would count as its images."
        )


def _place_of(scored: Scored) -> Path | None:
    where = scored.stored_images or scored.images
    return where.path if where is not None else None


def _copy(source: Path, wanted: Path) -> None:
    wanted.parent.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        target = wanted if number == 1 else wanted.with_stem(f"{wanted.stem} ({number})")
        if target.is_file() and filecmp.cmp(source, target, shallow=False):
            return
        if not (target.exists() or target.is_symlink()):
            shutil.copy2(source, target)
            return
