"""What each loss makes of one point, beside that point."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from noisescope.app.widgets import theme
from noisescope.app.widgets.theme import Space, Type
from noisescope.engine.arrays import Floats
from noisescope.engine.document import shortened
from noisescope.engine.phrases import figure, percent
from noisescope.engine.regression import Points
from noisescope.engine.regression.data.points import spell_date
from noisescope.engine.regression.diagnostics.outcome import Outcome

_HEADER = "Loss", "Residual", "Weight"
_LEFT, _RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight


@dataclass(frozen=True)
class Callout:
    title: str
    place: str
    rows: tuple[tuple[str, str, str], ...]

    @classmethod
    def about(
        cls, points: Points, index: int, words: list[str], outcome: Outcome | None
    ) -> "Callout":
        """`words` follow its name."""
        title = " · ".join(shortened(each, 30) for each in (points.name_of(index), *words) if each)
        point = points.take(np.array([index]))
        (x,), (y,) = point.x, point.y
        across = spell_date(x) if points.x_is_date else f"x = {_reading(x, points.x)}"
        place = f"{across}, y = {_reading(y, points.y)}"
        if outcome is None:
            return cls(title, place, ())
        rows = []
        for fit in outcome.shown:
            residual = y - fit(point.inputs)
            residual[np.abs(residual) <= 10 * outcome.rounding] = 0
            weight = 0 if point.is_left_out[0] else fit.weights(residual)[0]
            rows.append((fit.loss.label, figure(residual[0]), percent(weight)))
        return cls(title, place, (*rows,))

    def __str__(self) -> str:
        """For a screen reader."""
        fits = (f"{loss}: residual {residual}, weight {w}" for loss, residual, w in self.rows)
        return ". ".join([self.title, self.place, *fits]) + "."

    def paint(self, painter: QPainter, point: QPointF, room: QRectF, font: QFont) -> None:
        plain, strong = (theme.sized(font, Type.SMALL, strong=each) for each in (False, True))
        metrics, colours = QFontMetricsF(plain), theme.current()
        measure, line = metrics.horizontalAdvance, metrics.lineSpacing()
        table = (_HEADER, *self.rows) if self.rows else ()
        last = measure(_HEADER[2]) + Space.CARD
        width = max(
            QFontMetricsF(strong).horizontalAdvance(self.title),
            measure(self.place),
            *(measure(loss + residual) + Space.PAGE + last for loss, residual, _ in table),
            measure("".join(_HEADER)) + 2 * Space.PAGE,
        )
        box = QRectF(0, 0, width + 2 * Space.CARD, (2 + len(table)) * line + Space.PAGE)
        _move_beside(box, point, room)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colours.colour("text"))
        painter.drawRoundedRect(box, Space.USUAL, Space.USUAL)
        text = QRectF(box.left() + Space.CARD, box.top() + Space.USUAL, width, line)
        painter.setPen(colours.colour("surface"))
        painter.setFont(strong)
        painter.drawText(text, _LEFT, self.title)
        painter.setFont(plain)
        painter.drawText(text.translated(0, line), _LEFT, self.place)
        for number, (loss, residual, weight) in enumerate(table):
            row = text.translated(0, (2 + number) * line + Space.TIGHT)
            painter.setPen(colours.colour("surface" if number else "control"))
            painter.drawText(row, _LEFT, loss)
            painter.drawText(row.adjusted(0, 0, -last, 0), _RIGHT, residual)
            painter.drawText(row, _RIGHT, weight)


def _reading(value: float, among: Floats) -> str:
    """With digits enough to tell it from its neighbours."""
    spread = float(np.ptp(among)) or abs(value) or 1
    return figure(value, min(4 + int(np.log10(max(abs(value) / spread, 1))), 15))


def _move_beside(box: QRectF, point: QPointF, room: QRectF) -> None:
    """On the side with more room. Where neither has enough, above or below."""
    gap = Space.PAGE * theme.weight()
    way = QPointF(*(1 if each > 0 else -1 for each in (room.center() - point).toTuple()))
    box.moveCenter(point + QPointF(way.x() * (box.width() / 2 + gap), 0))
    if box.left() < room.left() or box.right() > room.right():
        box.moveCenter(point + QPointF(0, way.y() * (box.height() / 2 + gap)))
    box.moveLeft(max(min(box.left(), room.right() - box.width()), room.left()))
    box.moveTop(max(min(box.top(), room.bottom() - box.height()), room.top()))
