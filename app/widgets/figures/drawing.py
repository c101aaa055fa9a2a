"""A figure apart from its widget, which can be painted again on anything at any resolution."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from noisescope.app.widgets import theme
from noisescope.app.widgets.figures.legend import SWATCH_WIDTH, paint_swatch
from noisescope.engine.chart import Mark, Tone

MARGIN = 10
_BETWEEN_KEYS = 18


@dataclass(frozen=True)
class Drawing:
    """In the screen's pixels. `paint` starts at the origin, with `font` in force.

    One that is made for print has its size there, in `millimetres`.
    """

    width: float
    height: float
    font: QFont
    paint: Callable[[QPainter], None]
    millimetres: tuple[float, float] | None = None


@dataclass(frozen=True)
class Key:
    """An entry in a legend."""

    label: str
    tone: Tone
    mark: Mark = "line"
    details: tuple[str, ...] = ()


def captioned(body: Drawing, title: str = "", keys: Sequence[Key] = (), foot: str = "") -> Drawing:
    """With the words that stand around it on the screen, so that it can be read by itself."""
    bold = QFont(body.font)
    bold.setWeight(QFont.Weight.DemiBold)
    metrics, bold_metrics = QFontMetricsF(body.font), QFontMetricsF(bold)
    line, top = metrics.lineSpacing(), MARGIN + 1.4 * metrics.lineSpacing() * bool(title)
    pitch = line * (1 + max((len(key.details) for key in keys), default=0)) + 6

    places, x, y = [], float(MARGIN), top + body.height + 6
    for key in keys:
        lengths = [metrics.horizontalAdvance(text) for text in key.details]
        needed = max([SWATCH_WIDTH + 6 + bold_metrics.horizontalAdvance(key.label), *lengths])
        if x > MARGIN and x + needed > body.width:
            x, y = MARGIN, y + pitch
        places.append(QPointF(x, y))
        x += needed + _BETWEEN_KEYS
    y += pitch * bool(keys)
    foot_box = QRectF(MARGIN + 6, y, body.width - 6, 0)
    wrapped = Qt.TextFlag.TextWordWrap
    foot_box.setHeight(metrics.boundingRect(foot_box, wrapped, foot).height() * bool(foot))

    def paint(painter: QPainter) -> None:
        def write(text: str, place: QPointF, tone: str, *, strong: bool = False) -> None:
            room = MARGIN + body.width - place.x()
            measure = bold_metrics if strong else metrics
            painter.setFont(bold if strong else body.font)
            painter.setPen(theme.current().colour(tone))
            shown = measure.elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, room)
            painter.drawText(place + QPointF(0, metrics.ascent()), shown)

        painter.save()
        painter.translate(MARGIN, top)
        body.paint(painter)
        painter.restore()
        write(title, QPointF(MARGIN + 6, MARGIN), "text", strong=True)
        for key, place in zip(keys, places, strict=True):
            paint_swatch(painter, place + QPointF(0, line / 2), key.tone, key.mark)
            write(key.label, place + QPointF(SWATCH_WIDTH + 6, 0), "text", strong=bool(key.details))
            for number, text in enumerate(key.details, 1):
                write(text, place + QPointF(0, number * line), "muted")
        painter.setFont(body.font)
        painter.setPen(theme.current().colour("muted"))
        painter.drawText(foot_box, wrapped, foot)

    return Drawing(body.width + 2 * MARGIN, foot_box.bottom() + MARGIN, body.font, paint)
