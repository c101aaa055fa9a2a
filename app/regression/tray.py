"""The tray from which new outliers are dragged onto the plot."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QPushButton

from noisescope.app.regression.canvas import Canvas
from noisescope.app.widgets.controls import describe


class Tray(QPushButton):
    """Follows the mouse itself: under the system's drag and drop, fits could not follow live."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__("●  Drag me onto the plot")
        describe(self, "Add an outlier", "Drag a new outlier onto the plot, or click to add one")
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setMinimumHeight(3 * self.fontMetrics().height())
        self._canvas = canvas
        self.clicked.connect(self._add_in_corner)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if not event.buttons() & Qt.MouseButton.LeftButton:
            return
        canvas = self._canvas
        pixel = canvas.mapFromGlobal(event.globalPosition())
        if not canvas.area.contains(pixel):
            canvas.abandon_drag()
            return
        if not canvas.dragging:
            canvas.pick_up(len(canvas.points), pixel)
        canvas.drag_to(pixel)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self._canvas.put_down()

    def _add_in_corner(self) -> None:
        """Near the top left, and a little further along each time."""
        area, step = self._canvas.area, len(self._canvas.points) % 7
        self._canvas.add_point(
            area.topLeft() + QPointF(area.width() * (0.1 + 0.025 * step), area.height() * 0.1)
        )
