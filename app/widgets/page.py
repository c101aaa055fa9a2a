"""The shape that every tab has, and what the window may ask of a tab."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QLayout, QWidget

from noisescope.app.widgets.controls import ElidedLabel, label
from noisescope.app.widgets.history import History
from noisescope.app.widgets.layouts import column, row, scrolling
from noisescope.app.widgets.messages import MessageBar, Notes, explain
from noisescope.engine.jobs import Lane
from noisescope.engine.progress import Progress
from noisescope.engine.tables import SUFFIXES, Source

TABLE_FILES = f"Tables ({' '.join(f'*{suffix}' for suffix in SUFFIXES)});;All files (*)"
_SIDEBAR_LETTERS = 32


class Claim(IntEnum):
    """How well a file suits a tab."""

    NONE = 0
    POSSIBLE = 1
    LIKELY = 2
    SURE = 3


class Page(QWidget):
    """Inputs on the left; on the right the answer in a sentence, the picture, and notes."""

    title: str
    history: History[Any] | None = None
    history_changed = Signal()
    device_found = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.headline = label(role="headline", wrap=True)
        self.caption = ElidedLabel(role="muted")
        self.problem = MessageBar()
        self.caution = MessageBar(
            "caution"
        )  # About the result on show, where `problem` is about input.
        self.lesson = MessageBar("lesson")
        self.notes = Notes()
        self.lanes: list[Lane] = []

    def arrange(self, sidebar: QLayout, body: QWidget) -> None:
        sidebar.setContentsMargins(0, 4, 12, 0)
        side = scrolling(sidebar)
        side.setFixedWidth(_SIDEBAR_LETTERS * self.fontMetrics().horizontalAdvance("x"))
        top = column(self.headline, self.caption, spacing=2)
        main = column(
            self.problem, top, self.caution, self.lesson, (body, 1), self.notes, spacing=8
        )
        layout = row(side, (main, 1), spacing=4)
        layout.setContentsMargins(14, 12, 14, 0)
        self.setLayout(layout)

    def show_error(self, error: BaseException) -> None:
        self.problem.say(explain(error))

    def pick_files(
        self, title: str, then: Callable[[list[Path]], None], *, many: bool = False
    ) -> None:
        if many:
            names = QFileDialog.getOpenFileNames(self, title, filter=TABLE_FILES)[0]
        else:
            names = [QFileDialog.getOpenFileName(self, title, filter=TABLE_FILES)[0]]
        if any(names):
            then([Path(name) for name in names])

    # What the window asks of a tab.

    @staticmethod
    def claim(source: Source, progress: Progress) -> Claim:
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
