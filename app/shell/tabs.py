"""The header, with the tabs' names, the window's messages and two buttons; and the tabs below."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from noisescope.app.widgets.controls.basic import button
from noisescope.app.widgets.controls.layouts import column, panel, row
from noisescope.app.widgets.controls.message_slot import MessageSlot
from noisescope.app.widgets.theme import Space


class Tabs(QWidget):
    """A tab's name shows before the tab itself has been built."""

    changed, lessons_asked, lecture_asked = Signal(), Signal(), Signal()

    def __init__(self, titles: Sequence[str]) -> None:
        super().__init__()
        self.bar, self._stack = QTabBar(drawBase=False, usesScrollButtons=False), QStackedWidget()
        self.bar.setAccessibleName("Tabs")
        self.bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for title in titles:
            self.bar.addTab(title)
        self.messages = MessageSlot(self)
        self.lessons_button = button(
            "Lessons", "Prepared scenes, each with a short text (Ctrl+L)", self.lessons_asked.emit
        )
        self.lessons_button.setCheckable(True)
        self.present_button = button(
            "Present", "Lecture mode: full screen and large type (F5)", self.lecture_asked.emit
        )
        header = row((self.messages, 1), self.lessons_button, self.present_button)
        header.insertWidget(0, self.bar, 0, Qt.AlignmentFlag.AlignBottom)
        header.setContentsMargins(Space.NONE, Space.NONE, Space.WIDE, Space.NONE)
        self.header = panel(header, "header")
        self.setLayout(column(self.header, (self._stack, 1), spacing=Space.NONE))
        self.bar.currentChanged.connect(self.changed)
        self.bar.currentChanged.connect(self.uncover)
        self.bar.tabBarClicked.connect(self.uncover)

    def add(self, widget: QWidget) -> None:
        """The tabs in their order, and then anything that may cover them."""
        self._stack.addWidget(widget)
        self.uncover()

    @property
    def index(self) -> int:
        return self.bar.currentIndex()

    def select(self, index: int) -> None:
        self.bar.setCurrentIndex(index)
        self.uncover()

    def cover_with(self, widget: QWidget, *, is_gallery: bool = False) -> None:
        self._stack.setCurrentWidget(widget)
        self.lessons_button.setChecked(is_gallery)

    def uncover(self) -> None:
        if self._stack.currentIndex() >= self.bar.count():
            self.setFocus()  # Or it would pass from a tile to the first input card.
        self._stack.setCurrentIndex(self.index)
        self.lessons_button.setChecked(False)

    @property
    def front(self) -> QWidget:
        """The tab, or what covers it."""
        return self._stack.currentWidget() or self
