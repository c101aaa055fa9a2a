"""Paints a chart's series.

pyqtgraph's own items rebuild too much on every change to follow a drag, and cannot fade each dot.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter, QPen, QPixmap, QPolygonF

from noisescope.app.widgets import theme
from noisescope.engine.arrays import Floats
from noisescope.engine.chart import Limits, Mark, Series, Tone, floats

Pixels = NDArray[np.complex128]  # Across, plus i times down.

# Series differ in their dashes too, so that colour is never the only clue.
_DASHES = ((), (1, 1.8), (4, 2), (), (5, 1.8, 1, 1.8), (2, 2))
# The strokes of a mark that is 2 across.
OUTLINES = {
    "diamonds": (((0, -1), (1, 0), (0, 1), (-1, 0), (0, -1)),),
    "crosses": (((-0.8, -0.8), (0.8, 0.8)), ((-0.8, 0.8), (0.8, -0.8))),
}
_MOST_POINTERS = 200
_FAR = 5000  # Pixels.


@dataclass(frozen=True)
class Frame:
    """The plotting area in pixels, and the data's limits at its edges."""

    area: QRectF
    x: Limits
    y: Limits

    def pixels(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        (left, right), (bottom, top), area = self.x, self.y, self.area
        across = area.left() + (x - left) * (area.width() / (right - left))
        return across, area.top() + (top - y) * (area.height() / (top - bottom))

    def data(self, across: Floats, down: Floats) -> tuple[Floats, Floats]:
        (left, right), (bottom, top), area = self.x, self.y, self.area
        x = left + (across - area.left()) / area.width() * (right - left)
        return x, top - (down - area.top()) / area.height() * (top - bottom)

    def within(self, across: Floats, down: Floats, margin: float) -> tuple[Floats, Floats]:
        """The nearest pixels that lie `margin` inside the area, or outside if it is negative."""
        box = self.area.adjusted(margin, margin, -margin, -margin)
        return across.clip(box.left(), box.right()), down.clip(box.top(), box.bottom())


def dashes_of(tone: Tone, mark: Mark) -> tuple[float, ...]:
    """The lengths of dashes and gaps in turn, in widths of the line."""
    if mark == "dashes":
        return 4, 3
    if mark == "stems":
        return 3, 3
    return _DASHES[tone % len(_DASHES)] if mark == "line" and isinstance(tone, int) else ()


def series_pen(tone: Tone, width: float = 2.5, mark: Mark = "line") -> QPen:
    pen = QPen(theme.current().colour(tone), width)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    if dashes := dashes_of(tone, mark):
        pen.setDashPattern(dashes)
    return pen


def paint_series(painter: QPainter, frame: Frame, series: Series) -> None:
    if not len(series.x):
        return
    painter.save()
    if isinstance(series.opacity, float | int):
        painter.setOpacity(series.opacity)
    painter.setClipRect(frame.area)
    _PAINTERS[series.mark](painter, frame, series, "text" if series.tone is None else series.tone)
    painter.restore()


def paint_image(painter: QPainter, place: QRectF, image: QImage, *, smooth: bool = False) -> None:
    if _is_vector(painter):  # Otherwise each viewer would choose for itself whether to blur it.
        modes = Qt.TransformationMode
        mode = modes.SmoothTransformation if smooth else modes.FastTransformation
        size = (place.size() * 2).toSize().expandedTo(image.size())
        image = image.scaled(size, Qt.AspectRatioMode.IgnoreAspectRatio, mode)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
    painter.drawImage(place, image)


def _is_vector(painter: QPainter) -> bool:
    return painter.paintEngine().type() in (QPaintEngine.Type.SVG, QPaintEngine.Type.Pdf)


def _polygon(across: Floats, down: Floats) -> QPolygonF:
    polygon: QPolygonF = pg.functions.create_qpolygonf(len(across))
    pg.functions.ndarray_from_qpolygonf(polygon)[:] = np.column_stack([across, down])
    return polygon


def _near(frame: Frame, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Far outside the view, a curve is cut off, or every dash of a mile of it would be drawn."""
    across, down = frame.pixels(x, y)
    top, bottom, margin = frame.area.top(), frame.area.bottom(), 2 * frame.area.height()
    if len(x) == 2 and down[0] != down[1] and np.isfinite(down).all():  # Keep a line's slope.
        kept = down.clip(top - margin, bottom + margin)
        share = ((kept - down[0]) / (down[1] - down[0])).clip(0, 1)
        across = across[0] + share * (across[1] - across[0])
    left, right = frame.area.left() - margin, frame.area.right() + margin
    return across.clip(left, right), np.fmin(np.fmax(down, top - margin), bottom + margin)


def _straight(frame: Frame, x: Floats, y: Floats) -> QLineF:
    across, down = (each.tolist() for each in frame.pixels(x, y))
    if not all(abs(each) < _FAR for each in (*across, *down)):
        across, down = _near(frame, x, y)
    return QLineF(across[0], down[0], across[1], down[1])


def _lines(painter: QPainter, frame: Frame, series: Series, tone: Tone) -> None:
    """As separate pieces, which Qt paints five times faster than one smooth path."""
    pen = series_pen(tone, theme.weight() * (series.size or 2.5), series.mark)
    if _is_vector(painter):  # Whole curves, which a drawing program can pick up and restyle.
        painter.setPen(pen)
        for y in np.atleast_2d(series.y):
            painter.drawPolyline(_polygon(*_near(frame, series.x, y)))
        return
    if series.mark == "halo":
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    if len(series.x) == 2:
        painter.setPen(pen)
        painter.drawLines([_straight(frame, series.x, y) for y in series.y.reshape(-1, 2)])
        return
    pattern = floats(*pen.dashPattern()) * pen.widthF()
    pen.setStyle(Qt.PenStyle.SolidLine)
    painter.setPen(pen)
    for y in np.atleast_2d(series.y):
        across, down = _near(frame, series.x, y)
        if pen.widthF() > 4 and not len(pattern):  # The seams of so wide a line would show.
            painter.drawPolyline(_polygon(across, down))
            continue
        path = across + 1j * down
        starts, ends = _dashed(path, pattern) if len(pattern) else (path[:-1], path[1:])
        if painter.opacity() == 1:  # A slight overlap hides the seams.
            ends = ends + 0.5 * (ends - starts) / np.maximum(np.abs(ends - starts), 1e-9)
        _draw_pieces(painter, starts, ends)


def _dashed(path: Pixels, pattern: Floats) -> tuple[Pixels, Pixels]:
    """Where each dash starts and ends. `pattern` has the lengths of dashes and gaps in turn."""
    along = np.append(0, np.cumsum(np.abs(np.diff(path))))
    cuts = np.cumsum(np.tile(pattern, int(along[-1] / pattern.sum()) + 1))
    places = np.asarray(np.interp(np.append(0, cuts[:-1]), along, path))
    return places[::2], places[1::2]


def _draw_pieces(painter: QPainter, starts: Pixels, ends: Pixels) -> None:
    pieces = pg.Qt.internals.PrimitiveArray(QLineF, 4)
    pieces.resize(len(starts))
    if len(starts):
        pieces.ndarray()[:] = np.column_stack([starts.real, starts.imag, ends.real, ends.imag])
        painter.drawLines(*pieces.drawargs())


def _band(painter: QPainter, frame: Frame, series: Series, tone: Tone) -> None:
    base = np.broadcast_to(series.base, series.y.shape)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.current().colour(tone))
    outline = np.append(series.x, series.x[::-1]), np.append(series.y, base[::-1])
    painter.drawPolygon(_polygon(*_near(frame, *outline)))


def _uprights(frame: Frame, series: Series) -> Floats:
    across, tops = frame.within(*frame.pixels(series.x, series.y), -50)
    base = np.broadcast_to(series.base, series.y.shape)
    bases = frame.within(*frame.pixels(series.x, base), -50)[1]
    return np.column_stack([across, tops, bases])


def _sticks(painter: QPainter, frame: Frame, series: Series, tone: Tone) -> None:
    painter.setPen(series_pen(tone, theme.weight() * (series.size or 1), series.mark))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # Uprights only blur with it.
    across, tops, bases = _uprights(frame, series).T
    _draw_pieces(painter, across + 1j * tops, across + 1j * bases)


def _bars(painter: QPainter, frame: Frame, series: Series, tone: Tone) -> None:
    bars, colour = _uprights(frame, series), theme.current().colour(tone)
    width = max((bars[1, 0] - bars[0, 0] if len(bars) > 1 else 20) - 1, 1)
    for x, top, base in bars:
        painter.fillRect(QRectF(x - width / 2, top, width, base - top), colour)


def _dot_size(usual: float) -> float:
    """Small dots come in crowds, which larger ones would turn into a blot."""
    return usual * theme.weight() ** (1 if usual > 8 else 0.5)


def _dots(painter: QPainter, frame: Frame, series: Series, tone: Tone) -> None:
    """A dot beyond the limits becomes an arrowhead at the edge, so that none goes unseen."""
    colours, size = theme.current(), _dot_size(series.size or 9)
    across, down = frame.pixels(series.x, series.y)
    edge_across, edge_down = frame.within(across, down, 0)
    inside = (edge_across == across) & (edge_down == down)
    painter.setClipping(False)
    if inside.any():
        paint = _trace_dots if _is_vector(painter) else _stamp_dots
        opacities = series.opacity[inside] if isinstance(series.opacity, np.ndarray) else 1.0
        colour, surface = colours.colour(tone).name(), colours.surface
        layers = [(colour, size)]
        if series.mark == "targets":  # Disc upon disc, so that a cluster has one ring around it.
            layers = [(colour, size), (surface, 0.76 * size), (colour, 0.46 * size)]
        for fill, diameter in layers:
            look = _Dot(fill, surface, diameter, series.mark)
            paint(painter, across[inside], down[inside], opacities, look)
    if series.mark not in ("rings", "diamonds") and not inside.all():
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colours.colour(tone))
        for index in np.flatnonzero(~inside & np.isfinite(down))[:_MOST_POINTERS]:
            tip = complex(edge_across[index], edge_down[index])
            heading = complex(np.sign(across[index] - tip.real), np.sign(down[index] - tip.imag))
            corners = tip - size * heading / abs(heading) * np.array([0, 0.9 + 0.55j, 0.9 - 0.55j])
            painter.drawPolygon(_polygon(corners.real, corners.imag))


@dataclass(frozen=True)
class _Dot:
    colour: str
    surface: str
    size: float
    mark: Mark

    def paint(self, painter: QPainter, centre: QPointF, opacity: float = 1) -> None:
        """Its colours carry the opacity: a PDF misses a change of the painter's alone."""
        colour, surface = QColor(self.colour), QColor(self.surface)
        for each in (colour, surface):
            each.setAlphaF(opacity)
        if self.mark in OUTLINES:
            painter.setPen(QPen(colour, 2))
            for stroke in OUTLINES[self.mark]:
                painter.drawPolyline([centre + QPointF(*each) * self.size / 2 for each in stroke])
            return
        if self.mark == "rings":
            painter.setPen(QPen(colour, 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
        else:
            is_edged = self.mark == "dots" and self.size > 6
            painter.setPen(QPen(surface, 1) if is_edged else Qt.PenStyle.NoPen)
            painter.setBrush(colour)
        painter.drawEllipse(centre, self.size / 2, self.size / 2)


def _trace_dots(
    painter: QPainter, across: Floats, down: Floats, opacities: Floats | float, dot: _Dot
) -> None:
    for x, y, opacity in np.broadcast(across, down, opacities):
        dot.paint(painter, QPointF(x, y), opacity)


def _stamp_dots(
    painter: QPainter, across: Floats, down: Floats, opacities: Floats | float, dot: _Dot
) -> None:
    ratio = painter.device().devicePixelRatioF()
    stamp = _stamp(dot, ratio)
    fragments = pg.Qt.internals.PrimitiveArray(QPainter.PixmapFragment, 10)
    fragments.resize(len(across))
    rows = fragments.ndarray()
    rows[:] = 0, 0, 0, 0, stamp.width(), stamp.height(), 1 / ratio, 1 / ratio, 0, 1
    rows[:, 0], rows[:, 1], rows[:, 9] = across, down, opacities
    arguments: tuple[Any, ...] = (*fragments.drawargs(), stamp)
    painter.drawPixmapFragments(*arguments)


@lru_cache(maxsize=64)
def _stamp(dot: _Dot, ratio: float) -> QPixmap:
    side = round((dot.size + 4) * ratio)
    stamp = QPixmap(side, side)
    stamp.fill(Qt.GlobalColor.transparent)
    with QPainter(stamp) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(ratio, ratio)
        dot.paint(painter, QPointF(side, side) / (2 * ratio))
    return stamp


def _text(painter: QPainter, frame: Frame, series: Series, tone: Tone) -> None:
    """Above and to the right of its place, or wherever keeps it inside."""
    (x,), (y,) = frame.pixels(series.x, series.y)
    box = QRectF(painter.fontMetrics().boundingRect(series.label)).adjusted(-3, 0, 3, 0)
    gap = box.height() / 2  # Clear of a dot at its place, which grows with the text.
    box.moveBottomLeft(QPointF(x + gap, y - 4))
    if box.right() > frame.area.right():
        box.moveRight(x - gap)
    box.moveTop(max(box.top(), frame.area.top()))
    backing = theme.current().colour("surface")
    backing.setAlpha(200)
    painter.fillRect(box, backing)
    painter.setPen(theme.current().colour(tone))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, series.label)


_PAINTERS = {
    **dict.fromkeys(("line", "solid", "dashes", "halo"), _lines),
    **dict.fromkeys(("dots", "rings", "targets", *OUTLINES), _dots),
    **dict.fromkeys(("sticks", "stems"), _sticks),
    "bars": _bars,
    "band": _band,
    "text": _text,
}
