"""The shape that every tab has."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLayout, QMessageBox, QWidget

from noisescope.app.widgets.controls import ElidedLabel, label
from noisescope.app.widgets.layouts import column, row, scrolling
from noisescope.app.widgets.messages import MessageBar, Notes, explain
from noisescope.app.widgets.tab import Tab
from noisescope.engine.jobs import Lane
from noisescope.engine.progress import Progress
from noisescope.engine.tables import SUFFIXES

TABLE_FILES = f"Tables ({' '.join(f'*{suffix}' for suffix in SUFFIXES)});;All files (*)"
_KINDS = {
    ".xlsx": "Excel workbook",
    ".csv": "CSV",
    ".npz": "NumPy arrays",
    ".pdf": "PDF",
    ".html": "Web page",
    ".png": "PNG image",
    ".svg": "SVG drawing",
    ".safetensors": "Model",
}
_SIDEBAR_LETTERS = 32


class Page(Tab):
    """Inputs on the left; on the right the answer in a sentence, the picture, and notes."""

    _saving: Lane  # Each page sets one of its lanes aside for writing files.

    def __init__(self) -> None:
        super().__init__()
        self.headline = label(role="headline", wrap=True)
        self.caption = ElidedLabel(role="muted")
        self.problem = MessageBar()
        self.caution = MessageBar("caution")  # About the result, where `problem` is about input.
        self.lesson = MessageBar("lesson")
        self.notes = Notes()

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

    def pick_target(self, title: str, name: str, then: Callable[[Path], None], *kinds: str) -> None:
        """Ask where to save. `kinds` are suffixes, of which the first is the usual one."""
        filters = {f"{_KINDS[kind]} (*{kind})": kind for kind in kinds}
        typed, chosen = QFileDialog.getSaveFileName(self, title, name, ";;".join(filters))
        if not typed:
            return
        path = Path(
            typed if typed.lower().endswith(kinds) else typed + filters.get(chosen, kinds[0])
        )
        # The dialog has asked about replacing the name as typed, but not with its suffix added.
        if path != Path(typed) and path.exists():
            answer = QMessageBox.question(self, title, "A file of that name exists. Replace it?")
            if answer != QMessageBox.StandardButton.Yes:
                return
        then(path)

    def save_file(
        self,
        write: Callable[[Path, Progress], None],
        path: Path,
        say: Callable[[str], None] | None = None,
    ) -> None:
        """Write a file off the GUI thread, and say how it went. `say` hears only of success."""

        def saved(_: None) -> None:
            (say or self.lesson.say)(f"Saved {path}.")

        if (
            self._saving.busy
        ):  # A lane keeps only its newest waiting job, so a queue could lose a file.
            self.problem.say(f"{path.name} was not saved: wait until the last file is written.")
        else:
            self.problem.clear()
            self._saving.follow(partial(write, path), saved, self.show_error)
