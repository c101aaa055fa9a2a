"""The plot on which points are dragged."""

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from noisescope.app.widgets.plot import Curve, Plot, padded
from noisescope.engine.regression import Fits, Points
from noisescope.engine.regression.losses import LOSSES

MOST_DOTS = 5000  # Past this, points are drawn as a density.
_REACH = 14  # How near, in pixels, the mouse must be to pick a point up.
_STEPS = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}


class Canvas(Plot):
    """`moving` follows a drag; `edited` ends it, or any other change, with a key for undoing."""

    moving = Signal(Points)
    edited = Signal(Points, object)

    def __init__(self) -> None:
        super().__init__("Points and fits")
        self.setAccessibleDescription(
            "Space picks the next point, the arrow keys move it, and Delete removes it."
        )
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.points = Points(np.zeros(0), np.zeros(0))
        self.curves: dict[str, Curve] = {}
        self.selected: int | None = None
        self._fits: Fits | None = None
        self._before_drag: Points | None = None
        self._grip = QPointF()
        self.redraw()

    def set_points(self, points: Points, *, reframe: bool) -> None:
        """The axes move only when asked, and so hold still through any editing."""
        if points is self.points and not reframe:
            return
        self.points, self.selected, self._before_drag = points, None, None
        if reframe:
            self._fits = None
            self.title_axes(
                points.x_label, points.y_label, "date" if points.x_is_date else "number"
            )
            self.set_limits(padded(points.x, 0.1), padded(points.y, 0.22))
        self.redraw()

    def set_fits(self, fits: Fits | None) -> None:
        self._fits = fits
        x = np.linspace(*self.limits[0], 240)
        for key, curve in self.curves.items():
            if fits is None:
                curve.set(x[:0], x[:0])
            else:
                curve.set(x, fits.by_loss[key](x))

    def redraw(self) -> None:
        """The selected point is an item of its own, so that a drag repaints no others."""
        self.clear()
        rest = self.points if self.selected is None else self.points.without(self.selected)
        if len(rest) > MOST_DOTS:
            self.add_density(rest.x, rest.y, "muted")
        else:
            self.add_dots("muted", 10 if len(rest) < 300 else 6, 0.85).set(rest.x, rest.y)
        self.curves = {key: self.add_curve(tone) for tone, key in enumerate(LOSSES)}
        self._held = (self.add_dots("text", 11), self.add_dots("accent", 21, hollow=True))
        self.set_fits(self._fits)
        self._draw_selected()

    def _draw_selected(self) -> None:
        rows = [] if self.selected is None else [self.selected]
        for dots in self._held:
            dots.set(self.points.x[rows], self.points.y[rows])

    # Dragging. The tray uses these too, for a point that comes from outside the plot.

    @property
    def dragging(self) -> bool:
        return self._before_drag is not None

    def pick_up(self, index: int, pixel: QPointF) -> None:
        """The index one past the last makes a new point."""
        self._before_drag, self.selected = self.points, index
        if index == len(self.points):
            self.points = self.points.moved(index, *self.to_data(pixel))
        self._grip = self._pixel_of(index) - pixel
        self.setFocus()
        self.redraw()

    def drag_to(self, pixel: QPointF) -> None:
        if self.dragging and self.selected is not None:
            self.points = self.points.moved(self.selected, *self.to_data(pixel + self._grip))
            self._draw_selected()
            self.moving.emit(self.points)

    def put_down(self) -> None:
        before, self._before_drag = self._before_drag, None
        if before is not None and before is not self.points:
            self.edited.emit(self.points, None)

    def abandon_drag(self) -> None:
        if self._before_drag is not None:
            self.set_points(self._before_drag, reframe=False)
            self.moving.emit(self.points)

    def add_point(self, pixel: QPointF) -> None:
        self.pick_up(len(self.points), pixel)
        self.put_down()

    def _pixel_of(self, index: int) -> QPointF:
        return self.to_pixel(self.points.x[index], self.points.y[index])

    def _point_at(self, pixel: QPointF) -> int | None:
        across, down = self.to_pixels(self.points.x, self.points.y)
        distances = (across - pixel.x()) ** 2 + (down - pixel.y()) ** 2
        return int(distances.argmin()) if len(distances) and distances.min() <= _REACH**2 else None

    def _remove(self, index: int) -> None:
        self.set_points(self.points.without(index), reframe=False)
        self.edited.emit(self.points, None)

    def _select(self, index: int | None) -> None:
        self.selected = index
        self.redraw()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.dragging:
            return
        index = self._point_at(event.position())
        if index is None:
            self._select(None)
        elif event.button() == Qt.MouseButton.LeftButton:
            self.pick_up(index, event.position())
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
        elif event.button() == Qt.MouseButton.RightButton:
            self._remove(index)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        on_empty = self.area.contains(event.position()) and self._point_at(event.position()) is None
        if on_empty and event.button() == Qt.MouseButton.LeftButton:
            self.pick_up(len(self.points), event.position())
        else:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.dragging:
            self.drag_to(event.position())
        elif self._point_at(event.position()) is None:
            self.unsetCursor()
        else:
            self.setCursor(Qt.CursorShape.OpenHandCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.put_down()
            self.unsetCursor()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, shift = (
            Qt.Key(event.key()),
            bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier),
        )
        if self.dragging or not len(self.points):
            event.ignore()
        elif key == Qt.Key.Key_Space:
            following = 0 if self.selected is None else self.selected + (-1 if shift else 1)
            self._select(following % len(self.points))
        elif self.selected is not None and key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._remove(self.selected)
        elif self.selected is not None and key in _STEPS:
            target = self._pixel_of(self.selected) + _STEPS[key] * (40 if shift else 8)
            self.points = self.points.moved(self.selected, *self.to_data(target))
            self._draw_selected()
            self.edited.emit(self.points, ("nudge", self.selected))
        else:
            event.ignore()
