"""Two items next to each other: texts, images or PDFs."""

import re
from collections.abc import Callable

from PIL.Image import Image
from PIL.ImageQt import ImageQt
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QAbstractSlider,
    QDialog,
    QPlainTextEdit,
    QSizePolicy,
    QStackedWidget,
    QWidget,
)

from noisescope.app.widgets import theme
from noisescope.app.widgets.controls.basic import ElidedLabel, label
from noisescope.app.widgets.controls.layouts import card, column, row, scrolling, with_the_text
from noisescope.app.widgets.controls.messages import explain
from noisescope.app.widgets.theme import Space
from noisescope.engine.jobs import Lane
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.files.contents import Pair, Side
from noisescope.engine.ranking.files.previews import Preview, preview
from noisescope.engine.tables.values.names import tidy_name

_NOTHING = "The votes give only this name. A folder of the items' files would show them."
_BRIEF = re.compile(r"(?=.{1,80}$)\S{1,24}(?: \S{1,24})*")  # A label can wrap it.


class SideBySide(QWidget):
    """`below` has a layout under each side, for its owner's controls.

    One that `is_blind` is for voting: it shows an item's name only if there is nothing else.
    """

    def __init__(self, lane: Lane, *, is_blind: bool = False) -> None:
        super().__init__()
        self._lane, self.prompt = lane, _text_box("The prompt")
        with_the_text(self, lambda _, line: self.prompt.setFixedHeight(3 * line + Space.CARD))
        self.panes = _Pane("left", is_blind), _Pane("right", is_blind)
        self.below = column(), column()
        sides = [(column((p, 1), b), 1) for p, b in zip(self.panes, self.below, strict=True)]
        self.setLayout(column(self.prompt, (row(*sides, spacing=Space.CARD), 1)))

    def show_pair(
        self, find: Callable[[], Pair], then: Callable[[bool], None] = lambda _: None
    ) -> None:
        """`then` learns whether both items could be shown."""

        def show(found: tuple[Pair, list[Preview]]) -> None:
            self._show(found)
            then(not any(each.has_failed for each in found[1]))

        def work(progress: Progress) -> tuple[Pair, list[Preview]]:
            pair = find()
            return pair, [preview(side, progress) for side in (pair.left, pair.right)]

        self.setEnabled(False)  # No answer may be given to the pair before.
        self._lane.replace(work, show, lambda error: self.prompt.setPlainText(explain(error)))

    def scroll_both(self, action: QAbstractSlider.SliderAction) -> None:
        for pane in self.panes:
            for area in pane.findChildren(QAbstractScrollArea):
                area.verticalScrollBar().triggerAction(action)

    def _show(self, found: tuple[Pair, list[Preview]]) -> None:
        pair, previews = found
        self.prompt.setPlainText(pair.prompt[:100_000])
        self.prompt.setVisible(bool(pair.prompt))
        for pane, side, each in zip(self.panes, (pair.left, pair.right), previews, strict=True):
            pane.show_side(side, each)
        self.setEnabled(True)


class SideBySideDialog(QDialog):
    """It stays open, and follows each pair that is asked for."""

    def __init__(self, parent: QWidget, lane: Lane) -> None:
        super().__init__(parent)
        self.setWindowTitle("Side by side")
        self.about, self.sides = label(wrap=True), SideBySide(lane)
        self.setLayout(column(self.about, (card(self.sides), 1), margin=Space.CARD))

    def show_pair(self, about: str, find: Callable[[], Pair]) -> None:
        self.about.setText(about)
        self.sides.show_pair(find)
        if not self.isVisible() and (parent := self.parentWidget()):
            self.resize(parent.window().size() * 0.8)
        self.show()


class _Pane(QWidget):
    """`faces` are the widgets on which its item can appear."""

    def __init__(self, side: str, is_blind: bool) -> None:
        super().__init__()
        self._side, self._is_blind = side, is_blind
        self.name, self.remark = ElidedLabel(role="heading"), label(role="muted", wrap=True)
        self.text, self.pictures = _text_box(f"The {side} item"), _Pictures()
        self._stack = QStackedWidget()
        self._stack.addWidget(self.text)
        self._area = area = scrolling(column(self.pictures, None))
        self._stack.addWidget(area)
        area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        area.setAccessibleName(f"The {side} item")
        # Or a page that just fits would make the bar come and go for ever.
        area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.whole, self.brief = _WholePicture(), label(role="brief", wrap=True)
        self.brief.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack.addWidget(self.whole)
        self._stack.addWidget(self.brief)
        self.faces = self.text.viewport(), self.pictures, self.whole, self.brief
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.setLayout(column(self.name, self.remark, (self._stack, 1), spacing=Space.TIGHT))

    def show_side(self, side: Side, found: Preview) -> None:
        if self._is_blind:
            self._show_blind(side, found)
            return
        is_bare = not (found.text or found.pictures or found.remark)
        is_its_own_text = is_bare and len(side.name) > 30
        is_named = side.file or not (is_its_own_text or tidy_name(side.text) == side.name)
        self.name.setText(side.name if is_named else self._side.capitalize())
        self.remark.setText(_NOTHING if is_bare and not is_its_own_text else found.remark)
        self.remark.setVisible(bool(self.remark.text()))
        self.text.setPlainText(side.name if is_its_own_text else found.text)
        self.pictures.show_pictures(found.pictures)
        self._stack.setCurrentIndex(bool(found.pictures))

    def _show_blind(self, side: Side, found: Preview) -> None:
        text = found.text if found.text.strip() or found.has_failed else side.name
        self.name.hide()
        self.remark.setText(found.remark)
        self.remark.setVisible(bool(found.remark))
        self.pictures.show_pictures(found.pictures if found.is_document else ())
        if found.is_document:
            self._area.verticalScrollBar().setValue(0)
            self._stack.setCurrentWidget(self._area)
        elif found.pictures:
            self.whole.show_picture(found.pictures[0])
            self._stack.setCurrentWidget(self.whole)
        elif _BRIEF.fullmatch(text):
            self.brief.setText(text)
            self._stack.setCurrentWidget(self.brief)
        else:
            self.text.setPlainText(text)
            self._stack.setCurrentWidget(self.text)


class _WholePicture(QWidget):
    """As large as fits, so that all of it is seen at once."""

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()

    def show_picture(self, picture: Image) -> None:
        self.image = ImageQt(picture).copy()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        size = self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
        place = QRectF(0, 0, size.width(), size.height())
        place.moveCenter(QRectF(self.rect()).center())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(place, self.image)
            painter.setPen(theme.current().colour("control"))
            painter.drawRect(place.adjusted(0, 0, -1, -1))


class _Pictures(QWidget):
    """One under another, each as wide as there is room for."""

    def __init__(self) -> None:
        super().__init__()
        self.images: list[QImage] = []
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def show_pictures(self, pictures: tuple[Image, ...]) -> None:
        self.images = [ImageQt(each).copy() for each in pictures]
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(1, self.heightForWidth(self.width()))

    def heightForWidth(self, width: int) -> int:
        return sum(width * each.height() // each.width() + Space.USUAL for each in self.images)

    def paintEvent(self, event: QPaintEvent) -> None:
        top = 0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for each in self.images:
                height = self.width() * each.height() // each.width()
                painter.drawImage(QRectF(0, top, self.width(), height), each)
                top += height + Space.USUAL


def _text_box(name: str) -> QPlainTextEdit:
    box = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    box.setAccessibleName(name)
    box.setProperty("role", "quote")
    return box
