"""The mouse and the keys on the plot of points."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QFocusEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication

from noisescope.app.regression.curves.views.plot.callout import Callout
from noisescope.app.regression.curves.views.plot.canvas import NONE, Canvas
from noisescope.app.widgets import theme
from noisescope.engine.arrays import Mask
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.diagnostics.scene import CurveScene

_Key, _Button = Qt.Key, Qt.MouseButton
_EXTEND = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
_STEPS = {
    _Key.Key_Left: QPointF(-1, 0),
    _Key.Key_Right: QPointF(1, 0),
    _Key.Key_Up: QPointF(0, -1),
    _Key.Key_Down: QPointF(0, 1),
}
_KEYS = "Space picks the next point, O the next outlier. The arrows move it, and Delete removes it."
_ZOOMS = {_Key.Key_Plus: 0.8, _Key.Key_Equal: 0.8, _Key.Key_Minus: 1.25}


class InteractiveCanvas(Canvas):
    def __init__(self, scene: CurveScene) -> None:
        super().__init__(scene)
        self.setAccessibleDescription(_KEYS)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._anchor: QPointF | None = None  # Where the button went down on an empty place.
        self._tugged: QPointF | None = None  # Where it went down on a locked point.
        self._boxing, self._kept = False, NONE
        self._pointer: QPointF | None = None  # Where the mouse rests on a point.
        self._by_keyboard = False

    # The point under the mouse, or the keyboard's.

    @property
    def current(self) -> int | None:
        if self.dragging or self._anchor is not None:
            return None
        if self._by_keyboard:
            return int(self.selected[0]) if len(self.selected) == 1 else None
        return None if self._pointer is None else self.point_at(self._pointer)

    @property
    def callout(self) -> Callout | None:
        if (index := self.current) is None:
            return None
        words = [self.scene.data.label_of(self.points, index)]
        words += ["outlier"] if self.is_outlier[index] else []
        words += ["left out"] if self.points.is_left_out[index] else []
        is_added = self.points.rows is not None and not self.points.rows[index]
        words += ["moved"] if self.scene.data.changed(self.points)[index] and not is_added else []
        return Callout.about(self.points, index, words, self._outcome)

    def _attend(self, pointer: QPointF | None, *, by_keyboard: bool = False) -> None:
        if (pointer, by_keyboard) != (self._pointer, self._by_keyboard) or by_keyboard:
            self._pointer, self._by_keyboard = pointer, by_keyboard
            self._speak()
            self.update()

    def _speak(self) -> None:
        callout = self.callout if self._by_keyboard else None
        self.setAccessibleDescription(str(callout or _KEYS))

    def set_outcome(self, outcome: Outcome | None) -> None:
        super().set_outcome(outcome)
        if self._by_keyboard:
            self._speak()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._pointer is None and not self._by_keyboard:
            return
        with QPainter(self) as painter:
            if self._by_keyboard and self.hasFocus():
                painter.setPen(theme.current().colour("accent"))
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            if (index := self.current) is not None and (callout := self.callout):
                place = QPointF(*(pixels[index] for pixels in self._pixels()))
                callout.paint(painter, place, QRectF(self.rect()), self.font())

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self._attend(None, by_keyboard=True)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._attend(self._pointer)

    def leaveEvent(self, event: QEvent) -> None:
        self._attend(None, by_keyboard=self._by_keyboard)

    # The mouse.

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.dragging or self._anchor is not None:
            return
        pixel, extend = event.position(), bool(event.modifiers() & _EXTEND)
        index = self.point_at(pixel)
        self._attend(None)
        if index is None:
            if event.button() == _Button.LeftButton:
                self._anchor, self._boxing, self._kept = (
                    pixel,
                    extend,
                    self.selected if extend else NONE,
                )
            return
        rows = self.selected if index in self.selected else np.array([index])
        if event.button() == _Button.RightButton and self.is_locked:
            self.refused.emit()
        elif event.button() == _Button.RightButton:
            self.remove(rows)
        elif event.button() == _Button.LeftButton and extend:
            self.select(np.setxor1d(self.selected, [index]))
        elif event.button() == _Button.LeftButton and self.is_locked:
            self.select(np.array([index]))
            self._tugged = pixel
        elif event.button() == _Button.LeftButton:
            self.select(rows)
            self.pick_up(pixel)
            self.setCursor(Qt.CursorShape.ClosedHandCursor)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel = event.position()
        if self.dragging:
            self.drag_to(pixel)
        elif self._tugged is not None:
            if (pixel - self._tugged).manhattanLength() > QApplication.startDragDistance():
                self._tugged = None
                self.refused.emit()
        elif self._anchor is not None:
            self._boxing |= (
                pixel - self._anchor
            ).manhattanLength() > QApplication.startDragDistance()
            if self._boxing:
                box = QRectF(self._anchor, pixel).normalized()
                self.select(np.union1d(self._kept, self.points_in(box)), box)
        elif self.point_at(pixel) is None:
            self.unsetCursor()
            self._attend(None, by_keyboard=self._by_keyboard)
        else:
            shapes = Qt.CursorShape
            self.setCursor(shapes.PointingHandCursor if self.is_locked else shapes.OpenHandCursor)
            self._attend(pixel)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != _Button.LeftButton:
            return
        anchor, self._anchor, self._tugged = self._anchor, None, None
        if anchor is not None:
            if self._boxing:
                self.select(self.selected)
            elif self.is_locked or len(self.selected) > 1 or not self.area.contains(anchor):
                self.select(NONE)
            else:
                self.pick_up(anchor, np.zeros((1, 2)))
        self.put_down()
        self.unsetCursor()

    def event(self, event: QEvent) -> bool:
        """Esc is the menu's, for Cancel, except during a drag."""
        is_escape = isinstance(event, QKeyEvent) and event.key() == _Key.Key_Escape
        if is_escape and self.dragging:
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self.abandon_drag()
            return True
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self.dragging and self._anchor is None:
            self.zoom(event.position(), 0.9 ** (event.angleDelta().y() / 120))

    # The keys.

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, count = _Key(event.key()), len(self.points)
        shift = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if self.dragging or self._anchor is not None or not count:
            event.ignore()
        elif key == _Key.Key_Space:
            following = self.selected[-1] + (-1 if shift else 1) if len(self.selected) else 0
            self.select(np.array([following % count]))
        elif key == _Key.Key_O and self._outcome is not None:
            self._pick_outlier(self.is_outlier, shift)
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.select(np.arange(count))
        elif key in _ZOOMS:
            self.zoom(self.area.center(), _ZOOMS[key])
        elif key == _Key.Key_Home:
            self.show_all()
        elif len(self.selected) and key in (_Key.Key_Delete, _Key.Key_Backspace):
            self.remove(self.selected)
        elif len(self.selected) and key in _STEPS:
            self.nudge(_STEPS[key] * (40 if shift else 8))
        else:
            event.ignore()
        if event.isAccepted():
            self._attend(None, by_keyboard=True)

    def _pick_outlier(self, is_outlier: Mask, backwards: bool) -> None:
        if len(outliers := np.flatnonzero(is_outlier)):
            last = self.selected[-1] if len(self.selected) else -1
            steps = (last - outliers if backwards else outliers - last) - 1
            self.select(outliers[[np.argmin(steps % len(is_outlier))]])
