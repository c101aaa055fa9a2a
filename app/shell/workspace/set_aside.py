"""Says that the user's work in the tab in front is set aside, and leads back to it."""

from functools import partial

from PySide6.QtWidgets import QMessageBox

from noisescope.app.shell.workspace.session import Session
from noisescope.app.widgets.controls.messages import MessageBar, Remedy
from noisescope.engine.workspace.courses import Snapshot


class SetAsideBar(MessageBar):
    def __init__(self, session: Session) -> None:
        super().__init__("notice")
        self._session = session
        self.close_button.hide()  # It is the only way back.
        session.set_aside_changed.connect(self._refresh)
        session.tabs.changed.connect(self._refresh)

    def _refresh(self) -> None:
        if (work := self._session.waiting(self._session.page)) is None:
            self.clear()
            return
        go_back = partial(self._session.go_back_to, work)
        self.say(
            f"Your work on {work.name} is set aside.",
            Remedy("Back to my work", "Show it again. Saving the workspace keeps it too", go_back),
            Remedy("Discard it…", "Take it out of this window", partial(self._discard, work)),
        )

    def _discard(self, work: Snapshot) -> None:
        buttons = QMessageBox.StandardButton
        question = f"Discard your work on {work.name}? This cannot be undone."
        offered = buttons.Discard | buttons.Cancel, buttons.Cancel
        if QMessageBox.question(self, "Noisescope", question, *offered) == buttons.Discard:
            self._session.discard(work)
        self._refresh()
