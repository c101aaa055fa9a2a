"""What the lecturer sees and the room does not: the notes, a hidden answer, and what comes next."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import QWidget

from noisescope.app.shell.lecture.syllabus import Words
from noisescope.app.widgets.controls.basic import label
from noisescope.app.widgets.controls.layouts import column, scrolling
from noisescope.app.widgets.theme import Space


class PresenterNotes(QWidget):
    """It never takes the keyboard, so the clicker goes on reaching the slides."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window, Qt.WindowType.Window | Qt.WindowType.WindowDoesNotAcceptFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setWindowTitle("Presenter's notes")
        self._window = window
        self.title, self.notes = label(role="figure", wrap=True), label(wrap=True)
        self.text, self.coming = label(role="muted", wrap=True), label(role="heading", wrap=True)
        words = scrolling(column(self.title, self.notes, self.text, None, spacing=Space.WIDE))
        self.setLayout(column((words, 1), self.coming, margin=Space.PAGE))

    @property
    def other_screen(self) -> QScreen | None:
        own = self._window.screen()
        return next((each for each in own.virtualSiblings() if each is not own), None)

    def open(self) -> None:
        """It fills a second screen. On the only one, it lies over a corner of the slides."""
        if screen := self.other_screen:
            self.setGeometry(screen.availableGeometry())
            self.showMaximized()
        else:
            room = self._window.screen().availableGeometry()
            self.setGeometry(room.adjusted(room.width() // 2, room.height() // 2, 0, 0))
            self.showNormal()

    def show_words(self, words: Words, coming: str) -> None:
        self.title.setText(words.title)
        self.notes.setText(words.notes)
        self.notes.setVisible(bool(words.notes))
        self.text.setText(words.text)
        self.coming.setText(coming)
