"""The tray from which new outliers are dragged onto the plot."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QStyle, QStyleOptionButton

from noisescope.app.regression.curves.views.plot.canvas import Canvas
from noisescope.app.widgets import theme
from noisescope.app.widgets.controls.basic import describe
from noisescope.app.widgets.controls.layouts import with_the_text
from noisescope.app.widgets.figures.marks import Frame, paint_series
from noisescope.app.widgets.theme import Space
from noisescope.engine.chart import Series

_SPREAD = np.array([(0.0, 0), (-15, -7), (13, -10), (-8, 14), (15, 9)])  # In pixels.


class OutlierButton(QPushButton):
    """Follows the mouse itself: under the system's drag and drop, fits could not follow live."""

    def __init__(self, canvas: Canvas, text: str, what: str, count: int) -> None:
        super().__init__(text)
        describe(self, f"Add {what}", f"Drag {what} onto the plot, or click to add")
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        with_the_text(self, lambda _, line: self.setMinimumHeight(line + Space.PAGE))
        self._canvas, self._new = canvas, _SPREAD[:count]
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.clicked.connect(self._add_in_corner)

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(self.fontMetrics().height(), 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        """With the mark that its points will have on the plot."""
        option, side = QStyleOptionButton(), self.height()
        self.initStyleOption(option)
        left = (self.width() - side - self.fontMetrics().horizontalAdvance(self.text())) // 2
        frame = Frame(QRectF(left - Space.TIGHT, 0, side, side), (-32, 32), (32, -32))
        x, y = self._new.T
        dots = Series("", x, y, "dots", "problem", 6)
        mark = (
            dots
            if len(x) > 1
            else Series("", x, y, "targets", "problem", 0.5 * side / theme.weight())
        )
        with QPainter(self) as painter:
            self.style().drawControl(
                QStyle.ControlElement.CE_PushButtonBevel, option, painter, self
            )
            paint_series(painter, frame, mark)
            painter.setPen(theme.current().colour("text"))
            words = self.rect().adjusted(left + side - Space.TIGHT, 0, 0, 0)
            painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, self.text())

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
            # Picked up in the middle, where the edge cannot squash a cluster.
            canvas.pick_up(canvas.area.center(), self._new)
        canvas.drag_to(pixel)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self._canvas.put_down()

    def _add_in_corner(self) -> None:
        """Near the top left, and a little further along each time."""
        area, step = self._canvas.area, len(self._canvas.points) % 7
        offset = QPointF(area.width() * (0.1 + 0.025 * step), area.height() * 0.1)
        self._canvas.pick_up(area.topLeft() + offset, self._new)
        self._canvas.put_down()
