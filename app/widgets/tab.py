"""What the window may ask of a tab."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from noisescope.app.widgets.history import History
from noisescope.engine.jobs import Lane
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
    history: History[Any] | None = None
    history_changed = Signal()
    device_found = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.lanes: list[Lane] = []

    def show_error(self, error: BaseException) -> None:
        raise NotImplementedError

    def claim(self, source: Source, progress: Progress) -> Claim:
        """Runs on a worker, and so must not touch a widget."""
        raise NotImplementedError

    def open(self, sources: Sequence[Source]) -> None:
        raise NotImplementedError

    def browse(self) -> None:
        """File ▸ Open."""
        raise NotImplementedError

    def examples(self) -> dict[str, Callable[[], None]]:
        raise NotImplementedError

    def activate(self) -> None:
        """The tab has come to the front."""

    def step_history(self, direction: int) -> None:
        """Undo for −1, redo for 1."""

    def may_close(self) -> bool:
        """False keeps the window open, after asking about work that would be lost."""
        return True
