"""A course is slides in an order. Three are built in, and a workspace keeps a lecturer's own."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache

from noisescope.engine.ood.snapshot import OodSnapshot
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.snapshot import JudgesSnapshot
from noisescope.engine.regression.snapshot import OutliersSnapshot
from noisescope.resources import LESSONS

Snapshot = OutliersSnapshot | JudgesSnapshot | OodSnapshot
MY_SCENES = "My scenes"


@dataclass(frozen=True)
class Slide:
    """A scene that a lecturer kept, or else a `step` of a `lesson`.

    Where `title`, `text` or `notes` is None, the lesson's own stands. A slide with a `question`
    shows only that, until the next key.
    """

    title: str | None = None
    snapshot: Snapshot | None = None
    lesson: str = ""
    step: str = ""
    text: str | None = None
    notes: str | None = None
    question: str = ""
    values: Mapping[str, float] = field(default_factory=dict)  # Of a demonstration's controls.


@dataclass(frozen=True)
class Course:
    title: str
    slides: tuple[Slide, ...]

    @property
    def scenes(self) -> list[Snapshot]:
        return [slide.snapshot for slide in self.slides if slide.snapshot is not None]

    def portable(self, progress: Progress) -> "Course":
        slides = (
            replace(slide, snapshot=slide.snapshot and slide.snapshot.portable(progress))
            for slide in self.slides
        )
        return replace(self, slides=tuple(slides))


@cache
def built_in_courses() -> tuple[Course, ...]:
    """One for each tab, in their order."""
    stored = tomllib.loads((LESSONS / "courses.toml").read_text(encoding="utf-8"))
    return tuple(
        Course(course["title"], tuple(Slide(**slide) for slide in course["slides"]))
        for course in stored["course"]
    )
