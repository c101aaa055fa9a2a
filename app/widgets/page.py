"""The shape that every tab has."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLayout, QMessageBox, QWidget

from noisescope.app.widgets import file_dialogs
from noisescope.app.widgets.controls import ElidedLabel, label
from noisescope.app.widgets.layouts import column, row, scrolling, with_the_text
from noisescope.app.widgets.messages import MessageBar, Notes, explain, is_expected
from noisescope.app.widgets.stage import Stage
from noisescope.app.widgets.tab import Tab
from noisescope.engine.jobs import Lane
from noisescope.engine.progress import Progress
from noisescope.engine.tables import SUFFIXES

TABLE_FILES = f"Tables ({' '.join(f'*{suffix}' for suffix in SUFFIXES)});;All files (*)"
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
        self.notes, self._stage, self.lecturing = Notes(), Stage(), False

    def arrange(self, sidebar: QLayout, body: QWidget) -> None:
        sidebar.setContentsMargins(0, 4, 12, 0)
        self._side = side = scrolling(sidebar)
        with_the_text(side, lambda x, _: side.setFixedWidth(_SIDEBAR_LETTERS * x))
        top = column(self.headline, self.caption, spacing=2)
        messages = self.problem, top, self.caution, self.lesson
        main = column(*messages, (body, 1), self._stage, self.notes, spacing=8)
        layout = row(side, (main, 1), spacing=4)
        layout.setContentsMargins(14, 12, 14, 0)
        self.setLayout(layout)

    def stage(self, lecturing: bool) -> None:
        self.lecturing = lecturing
        self._stage.borrow(self.scene_controls() if lecturing else ())
        for part in (self._side, self.notes):
            part.setVisible(not lecturing)

    def scene_controls(self) -> Sequence[QWidget]:
        """Those in the sidebar that the present scene uses."""
        return ()

    def show_error(self, error: BaseException) -> None:
        """The window itself speaks of an unexpected one, once it is logged."""
        text = explain(error)
        if is_expected(error):
            self.problem.say(text)

    def confirm_discarding(self, what: str) -> bool:
        question = (
            f"{what} have not been saved. Discard them? To keep them, cancel and choose File ▸ "
            "Save the workspace."
        )
        buttons = QMessageBox.StandardButton
        offered = buttons.Discard | buttons.Cancel, buttons.Cancel
        return QMessageBox.question(self, "Noisescope", question, *offered) == buttons.Discard

    def pick_files(
        self, title: str, then: Callable[[list[Path]], None], *, many: bool = False
    ) -> None:
        if many:
            paths = file_dialogs.ask_files(self, title, TABLE_FILES)
        else:
            paths = [*filter(None, [file_dialogs.ask_file(self, title, TABLE_FILES)])]
        if paths:
            then(paths)

    def pick_target(self, title: str, name: str, then: Callable[[Path], None], *kinds: str) -> None:
        if path := file_dialogs.ask_target(self, title, name, *kinds):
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

        # A lane keeps only its newest waiting job, so a queue could lose a file.
        if self._saving.busy:
            self.problem.say(f"{path.name} was not saved: wait until the last file is written.")
        else:
            self.problem.clear()
            self._saving.follow(partial(write, path), saved, self.show_error)
