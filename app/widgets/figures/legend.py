"""A legend entry's sample of its mark."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from noisescope.app.widgets import theme
from noisescope.app.widgets.controls.layouts import with_the_text
from noisescope.app.widgets.figures.marks import series_pen
from noisescope.engine.chart import Mark, Tone

SWATCH_WIDTH = 20


def paint_swatch(painter: QPainter, left: QPointF, tone: Tone, mark: Mark = "line") -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    pen = series_pen(tone, 3, mark)
    if pen.dashPattern():  # Thinner, so that the pattern repeats within the sample.
        pen.setWidthF(2)
    if mark in ("dots", "rings"):
        painter.setPen(QPen(pen.color(), 1.5 if mark == "rings" else 0.1))
        painter.setBrush(pen.color() if mark == "dots" else Qt.BrushStyle.NoBrush)
        painter.drawEllipse(left + QPointF(SWATCH_WIDTH - 5, 0), 4, 4)
    elif mark in ("band", "bars"):
        colour = pen.color()
        colour.setAlphaF(0.4)
        painter.fillRect(QRectF(left.x() + 6, left.y() - 5, SWATCH_WIDTH - 6, 10), colour)
    else:
        painter.setPen(pen)
        painter.drawLine(left, left + QPointF(SWATCH_WIDTH, 0))


class Swatch(QWidget):
    def __init__(self, tone: Tone, mark: Mark = "line") -> None:
        super().__init__()
        self._tone, self._mark = tone, mark
        with_the_text(
            self, lambda *_: self.setFixedSize(QSize(SWATCH_WIDTH + 2, 12) * theme.weight())
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.scale(theme.weight(), theme.weight())
            paint_swatch(painter, QPointF(0, 6), self._tone, self._mark)
