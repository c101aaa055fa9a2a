"""A legend entry's sample of its line."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from noisescope.app.widgets.plot import Tone, series_pen


class Swatch(QWidget):
    def __init__(self, tone: Tone, *, as_dot: bool = False) -> None:
        super().__init__()
        self._tone, self._as_dot = tone, as_dot
        self.setFixedSize(26, 12)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            pen = series_pen(self._tone, 3)
            if self._as_dot:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(pen.color())
                painter.drawEllipse(QPointF(self.width() - 5, 6), 4, 4)
            else:
                painter.setPen(pen)
                painter.drawLine(QPointF(0, 6), QPointF(self.width(), 6))
