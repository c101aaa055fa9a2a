"""What the window may ask of a tab."""

from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from noisescope.app.widgets.history import History
from noisescope.engine.demonstration import Demonstration
from noisescope.engine.jobs import JobRunner, Lane
from noisescope.engine.lesson import Lesson
from noisescope.engine.progress import Progress
from noisescope.engine.tables import Source


class Claim(IntEnum):
    """How well a file suits a tab."""

    NONE = 0
    POSSIBLE = 1
    LIKELY = 2
    SURE = 3


class Tab(QWidget):
    title: str
    manual_page: str
    lessons_file: str  # In resources/lessons.
    history: History[Any] | None = None
    history_changed = Signal()
    device_found = Signal(str)
    making_way = Signal()  # A lesson or an example is about to take the place of what it shows.
    taught = Signal(object)  # A place in a lesson, as soon as it is asked for.
    opened = Signal(object)  # A source that has been read.

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self._jobs = jobs
        self.lanes: list[Lane] = []

    def new_lane(self) -> Lane:
        """One whose work the status bar shows, and can cancel."""
        self.lanes.append(self._jobs.new_lane())
        return self.lanes[-1]

    def show_error(self, error: BaseException) -> None:
        raise NotImplementedError

    def activate(self) -> None:
        """The tab has come to the front."""

    def step_view(self, direction: int) -> None:
        raise NotImplementedError

    def step_history(self, direction: int) -> None:
        """Undo for −1, redo for 1."""

    def forget_history(self) -> None:
        if self.history is not None:
            self.history.forget()
            self.history_changed.emit()

    # Files.

    def claim(self, source: Source, progress: Progress) -> Claim:
        """Runs on a worker, and so must not touch a widget."""
        raise NotImplementedError

    def open(self, sources: Sequence[Source]) -> None:
        raise NotImplementedError

    def browse(self) -> None:
        """File ▸ Open."""
        raise NotImplementedError

    def read_again(self, paths: Sequence[Path]) -> None:
        """These sources have changed. The user's choices about them stay."""
        raise NotImplementedError

    # Workspaces.

    def snapshot(self) -> Any:
        """All that it shows, as frozen data. It copies nothing, and so is cheap."""
        raise NotImplementedError

    def restore(self, snapshot: Any) -> None:
        raise NotImplementedError

    def begin_with(self, snapshot: Any) -> None:
        """For another workspace, into which undo must not bring this one's data."""
        self.restore(snapshot)
        self.forget_history()

    def mark_saved(self, snapshot: Any) -> None:
        """This much of its work is safe in a file."""

    # Lectures.

    def examples(self) -> dict[str, Callable[[], None]]:
        raise NotImplementedError

    def lessons(self) -> Mapping[str, Lesson[Any]]:
        """May run on a worker, and so must not touch a widget."""
        raise NotImplementedError

    def teach(self, key: str, step: str | None = None) -> None:
        raise NotImplementedError

    def demonstrations(self) -> Mapping[str, Lesson[Demonstration]]:
        """Its lessons that need no tab. May run on a worker."""
        raise NotImplementedError

    def rehearse(self, progress: Progress) -> None:
        """On a worker: work out or load what its lessons show, so that each shows at once."""

    def stage(self, lecturing: bool) -> None:
        """Hide all controls but those that the present scene uses, or show them again."""
        raise NotImplementedError
