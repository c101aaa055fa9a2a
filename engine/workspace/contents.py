"""What a workspace holds: the three tabs' snapshots, and a lecturer's courses."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from noisescope.engine.ood.snapshot import OodSnapshot
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.snapshot import JudgesSnapshot
from noisescope.engine.ranking.study import Study
from noisescope.engine.regression.lessons import example
from noisescope.engine.regression.snapshot import OutliersSnapshot
from noisescope.engine.workspace.courses import MY_SCENES, Course, Slide, Snapshot


@dataclass(frozen=True)
class Workspace:
    """`tabs` has each tab's latest work, and `set_aside` any earlier work, newest first.

    `presenting` is the place in `courses` of the one that lecture mode steps through.
    """

    tabs: tuple[OutliersSnapshot, JudgesSnapshot, OodSnapshot]
    front: int = 0
    courses: tuple[Course, ...] = ()
    set_aside: tuple[Snapshot, ...] = ()
    presenting: int | None = None
    earlier_scenes: tuple[Slide, ...] = ()  # From a release with no courses. They become one.

    def __post_init__(self) -> None:
        if self.earlier_scenes:
            object.__setattr__(self, "courses", (Course(MY_SCENES, self.earlier_scenes),))
            object.__setattr__(self, "presenting", 0)
            object.__setattr__(self, "earlier_scenes", ())
        if self.presenting is not None and not 0 <= self.presenting < len(self.courses):
            raise ValueError("no such course")

    @property
    def work(self) -> list[Snapshot]:
        return [*self.tabs, *self.set_aside]

    @property
    def snapshots(self) -> list[Snapshot]:
        return [*self.work, *(scene for course in self.courses for scene in course.scenes)]

    def ready(self, progress: Progress) -> "Workspace":
        """With what the tabs need to show at once. Raises if its parts do not fit together."""
        tabs: Any = tuple(each.ready(progress) for each in self.tabs)
        return replace(self, tabs=tabs, set_aside=tuple(s.ready(progress) for s in self.set_aside))

    def portable(self, progress: Progress) -> "Workspace":
        """Independent of the files that it was made from."""
        tabs: Any = tuple(each.portable(progress) for each in self.tabs)
        courses = tuple(course.portable(progress) for course in self.courses)
        set_aside = tuple(each.portable(progress) for each in self.set_aside)
        return replace(self, tabs=tabs, courses=courses, set_aside=set_aside)

    def covers(self, other: "Workspace") -> bool:
        """Whether it has all the work that the other has."""
        return self.courses == other.courses and all(self.holds(each) for each in other.work)

    def displaces(self, earlier: "Workspace") -> bool:
        """Whether other data has taken the place of some of the user's own."""
        return not all(
            any(each.continues(old) for each in self._like(old))
            for old in earlier.work
            if old.is_own
        )

    def holds(self, snapshot: Snapshot) -> bool:
        return any(each.work == snapshot.work for each in self._like(snapshot))

    def _like(self, snapshot: Snapshot) -> list[Any]:
        return [each for each in self.snapshots if type(each) is type(snapshot)]


@dataclass(frozen=True)
class Locations:
    """Where the workspace and the example lay when it was saved, and the files that it encloses."""

    file: str = ""
    example: str = ""
    enclosed: Mapping[str, bytes] = field(default_factory=dict)


def blank() -> Workspace:
    return Workspace((OutliersSnapshot(example()), JudgesSnapshot(Study()), OodSnapshot()))
