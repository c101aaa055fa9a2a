"""Ordinary controls, each with a tooltip and an accessible name. None interprets markup."""

import html
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, cast

from PySide6.QtCore import QSignalBlocker, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QStyledItemDelegate,
    QWidget,
)

from noisescope.app.widgets.layouts import clear, column, row

_LAYOUT_MS = 30  # For a scroll area to learn its new size.


def plain_tip(text: str) -> str:
    """A tooltip would otherwise take a name such as <b> for markup."""
    return f"<span style='white-space: pre-wrap'>{html.escape(text)}</span>" if text else ""


def describe(widget: QWidget, name: str, tip: str) -> None:
    widget.setAccessibleName(name)
    widget.setToolTip(plain_tip(tip))


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Roles: "headline", "heading", "muted", "error"."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    if wrap:  # One very long word must not widen the window.
        made.setMinimumWidth(1)
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def button(text: str, tip: str, on_click: Callable[[], object], role: str = "") -> QPushButton:
    """Roles: "primary", "quiet"."""
    made = QPushButton(text, autoDefault=False)
    made.setProperty("role", role)
    describe(made, text if any(map(str.isalpha, text)) else tip, tip)
    made.clicked.connect(lambda: on_click())
    return made


def menu_button(text: str, tip: str, entries: Mapping[str, Callable[[], object]]) -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    describe(made, text, tip)
    menu = QMenu(made)
    for title, act in entries.items():
        menu.addAction(title).triggered.connect(lambda _=False, act=act: act())
    made.setMenu(menu)
    return made


def check_box(text: str, tip: str, on_toggle: Callable[[bool], object] | None = None) -> QCheckBox:
    """`on_toggle` hears only of the user's clicks, not of changes made by the program."""
    made = QCheckBox(text)
    describe(made, text, tip)
    if on_toggle is not None:
        made.clicked.connect(lambda: on_toggle(made.isChecked()))
    return made


def line_edit(name: str, tip: str, placeholder: str = "") -> QLineEdit:
    made = QLineEdit(placeholderText=placeholder)
    made.setAcceptDrops(False)  # A dropped file is for the field's owner, not text to insert.
    describe(made, name, tip)
    return made


class ElidedLabel(QLabel):
    """One line that gives way in the middle when it does not fit. The tooltip has all of it."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.elide = Qt.TextElideMode.ElideMiddle
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.split()))
        self.setToolTip(plain_tip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(20, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(self.text(), self.elide, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), shown)


class Choice(QComboBox):
    """A drop-down over any values. `chosen` is sent only when the user picks another one."""

    chosen = Signal()

    def __init__(self, name: str, tip: str, options: Iterable[tuple[Any, str]] = ()) -> None:
        super().__init__(minimumContentsLength=6, maxVisibleItems=16)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setItemDelegate(QStyledItemDelegate(self))
        describe(self, name, tip)
        self._values: list[Any] = []
        self.offer(options)
        self.currentIndexChanged.connect(self.chosen)

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None

    def offer(self, options: Iterable[tuple[Any, str]]) -> None:
        pairs = list(options)
        if [value for value, _ in pairs] != self._values:
            self._values = [value for value, _ in pairs]
            with QSignalBlocker(self):
                self.clear()
                self.addItems([" ".join(text.split())[:200] for _, text in pairs])

    def select(self, value: Any) -> None:
        with QSignalBlocker(self):
            self.setCurrentIndex(self._values.index(value) if value in self._values else 0)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 480))
        super().showPopup()


class Slider(QWidget):
    """A titled slider over listed values, showing the current one."""

    moved = Signal()

    def __init__(
        self, title: str, tip: str, values: Iterable[Any], spell: Callable[[Any], str] = str
    ) -> None:
        super().__init__()
        self._spell = spell
        self._reading = label(role="muted")
        self.track = QSlider(Qt.Orientation.Horizontal)
        self.track.setPageStep(1)
        describe(self.track, title, tip)
        top = QHBoxLayout()
        top.addWidget(label(title), 1)
        top.addWidget(self._reading)
        self.setLayout(column(top, self.track, spacing=0))
        self.track.valueChanged.connect(self._announce)
        self.offer(values)
        self.select(self._values[0])

    def offer(self, values: Iterable[Any]) -> None:
        self._values = list(values)
        with QSignalBlocker(self.track):
            self.track.setRange(0, len(self._values) - 1)

    @property
    def value(self) -> Any:
        return self._values[self.track.value()]

    def select(self, value: Any) -> None:
        """Show a value, at the nearest stop if it is not listed."""
        if value in self._values:
            place = self._values.index(value)
        else:
            place = sum(each is None or each < value for each in self._values[:-1])
        if not self.track.isSliderDown():
            with QSignalBlocker(self.track):
                self.track.setValue(place)
            self._reading.setText(self._spell(value))

    def _announce(self) -> None:
        self._reading.setText(self._spell(self.value))
        self.moved.emit()


class Segments(QWidget):
    """A row of buttons of which one is down. `chosen` gives its text when the user picks it."""

    chosen = Signal(str)

    def __init__(self, tip: str, texts: Iterable[str] = ()) -> None:
        super().__init__()
        self._tip, self._row = tip, row(spacing=4)
        self.buttons: dict[str, QPushButton] = {}
        self.setLayout(self._row)
        self.offer(texts)

    def offer(self, texts: Iterable[str]) -> None:
        if (texts := list(texts)) != list(self.buttons):
            clear(self._row)
            self.buttons = {
                text: button(text, self._tip, partial(self._pick, text)) for text in texts
            }
            for each in self.buttons.values():
                each.setCheckable(True)
                each.setProperty("role", "segment")
                self._row.addWidget(each)

    def select(self, text: str) -> None:
        for name, each in self.buttons.items():
            each.setChecked(name == text)

    def _pick(self, text: str) -> None:
        self.select(text)
        self.chosen.emit(text)


class Fold(QWidget):
    """Controls that stay out of sight until they are asked for."""

    def __init__(self, title: str, tip: str, content: QWidget) -> None:
        super().__init__()
        self._title, self._content = title, content
        self.toggle = button(title, tip, self._flip, "quiet")
        self.setLayout(column(self.toggle, content, spacing=4))
        self.set_open(False)

    @property
    def is_open(self) -> bool:
        return not self._content.isHidden()

    def _flip(self) -> None:
        self.set_open(not self.is_open)
        if self.is_open:
            QTimer.singleShot(_LAYOUT_MS, self, self.reveal)

    def reveal(self) -> None:
        """Scroll its sidebar so that all of it shows, or else its top."""
        holder = self.parentWidget()
        while holder is not None and not isinstance(holder, QScrollArea):
            holder = holder.parentWidget()
        for part in (self, self.toggle) if holder else ():
            cast(QScrollArea, holder).ensureWidgetVisible(part, 0, 4)

    def set_open(self, is_open: bool) -> None:
        self._content.setVisible(is_open)
        self.toggle.setText(f"{'▾' if is_open else '▸'} {self._title}")
