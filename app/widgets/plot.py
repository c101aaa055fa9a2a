"""A themed plot. pyqtgraph is untyped, so only this module and its subclasses' items touch it."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen
from PySide6.QtWidgets import QWidget

from noisescope.app.widgets import theme
from noisescope.app.widgets.layouts import column
from noisescope.engine.arrays import Floats

Tone = str | int  # A theme colour's name, or a series' number.

# Series differ in their dashes too, so that colour is never the only clue.
_DASHES = ((), (1, 1.8), (4, 2), (), (5, 1.8, 1, 1.8), (2, 2))
_DAY = 86400


def series_pen(tone: Tone, width: float = 2.5) -> QPen:
    pen = QPen(theme.current().colour(tone), width)
    pen.setCosmetic(True)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    if isinstance(tone, int) and (dashes := _DASHES[tone % len(_DASHES)]):
        pen.setDashPattern(dashes)
    return pen


class _Axis(pg.DateAxisItem):  # type: ignore[misc]
    """Shows plain numbers, or days since 1970 as dates, or shares as percentages."""

    def __init__(self, orientation: str) -> None:
        super().__init__(orientation, utcOffset=0)
        self.kind = "number"
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=0, tickLength=0, tickTextOffset=6)
        self.setTickDensity(1.4)

    def linkToView(self, view: Any) -> None:
        pg.AxisItem.linkToView(self, view)  # A date axis would limit the view to valid years.

    def tickValues(self, low: float, high: float, size: float) -> Any:
        if self.kind != "date":
            return pg.AxisItem.tickValues(self, low, high, size)
        levels = super().tickValues(low * _DAY, high * _DAY, size)
        return [(step / _DAY, [tick / _DAY for tick in ticks]) for step, ticks in levels]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> Any:
        if self.kind == "date":
            steps = [spec.spacing for spec in self.zoomLevel.tickSpecs]
            step = min(steps, key=lambda each: abs(each - spacing * _DAY))
            return super().tickStrings([round(value * _DAY, 3) for value in values], scale, step)
        if self.kind == "share":
            return [f"{value:.0%}" for value in values]
        return [
            f"{round(value / spacing) * spacing + 0:.13g}".replace("-", "−") for value in values
        ]


class Plot(QWidget):
    """Subclasses draw everything in `redraw`, which runs again whenever the theme changes."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._axes = {side: _Axis(side) for side in ("bottom", "left")}
        self._titles = {"bottom": "", "left": ""}
        self._view = pg.PlotWidget(axisItems=self._axes, enableMenu=False, background=None)
        self._view.setAntialiasing(True)
        self._view.setStyleSheet("background: transparent")
        # Mouse and keys come to this widget, which has plain Qt handlers, and not to the scene.
        self._view.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._view.setAcceptDrops(False)
        self._plot = self._view.getPlotItem()
        self._plot.hideButtons()
        self._plot.showGrid(x=True, y=True, alpha=0.3)
        self._plot.layout.setContentsMargins(2, 10, 18, 2)
        self._box = self._plot.getViewBox()
        self._box.disableAutoRange()
        self._theme = theme.current()
        self.setLayout(column(self._view))
        self.setMinimumSize(160, 110)
        self._style_axes()

    def redraw(self) -> None:
        raise NotImplementedError

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self._theme is not theme.current():
            self._theme = theme.current()
            self._style_axes()
            self.redraw()

    def title_axes(self, x: str, y: str, x_kind: str = "number", y_kind: str = "number") -> None:
        """Kinds: "number", "date", "share"."""
        self._titles = {"bottom": x, "left": y}
        self._axes["bottom"].kind, self._axes["left"].kind = x_kind, y_kind
        self._axes["bottom"].setStyle(maxTickLevel=int(x_kind == "date"))
        self._style_axes()

    def _style_axes(self) -> None:
        for side, axis in self._axes.items():
            axis.setPen(self._theme.control)
            axis.setTextPen(self._theme.muted)
            title = self._titles[side]
            short = title if len(title) < 70 else f"{title[:69]}…"
            axis.setLabel(short.replace("&", "&amp;").replace("<", "&lt;"), color=self._theme.muted)

    @property
    def limits(self) -> tuple[tuple[float, float], tuple[float, float]]:
        (left, right), (bottom, top) = self._box.viewRange()
        return (left, right), (bottom, top)

    def set_limits(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        self._box.setRange(xRange=x, yRange=y, padding=0)

    @property
    def area(self) -> QRectF:
        """The plotting area, in this widget's pixels."""
        return QRectF(self._box.sceneBoundingRect())

    def to_pixel(self, x: float, y: float) -> QPointF:
        across, down = self.to_pixels(np.array([x]), np.array([y]))
        return QPointF(across[0], down[0])

    def to_pixels(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        ((left, right), (bottom, top)), area = self.limits, self.area
        across = area.left() + (x - left) / (right - left) * area.width()
        return across, area.top() + (top - y) / (top - bottom) * area.height()

    def to_data(self, pixel: QPointF) -> tuple[float, float]:
        """The nearest place inside the plotting area."""
        ((left, right), (bottom, top)), area = self.limits, self.area
        across = min(max((pixel.x() - area.left()) / area.width(), 0.005), 0.995)
        down = min(max((pixel.y() - area.top()) / area.height(), 0.005), 0.995)
        return left + across * (right - left), top - down * (top - bottom)

    def clear(self) -> None:
        self._plot.clear()

    def add_curve(self, tone: Tone, width: float = 2.5) -> "Curve":
        item = pg.PlotCurveItem(pen=series_pen(tone, width), antialias=True, connect="finite")
        # Where curves coincide, dashes lie on top of solid lines, so that neither is hidden.
        item.setZValue(0.5 * bool(item.opts["pen"].dashPattern()))
        self._plot.addItem(item)
        return Curve(item, self)

    def add_dots(
        self, tone: Tone, size: int = 9, opacity: float = 1, *, hollow: bool = False
    ) -> "Dots":
        colour = self._theme.colour(tone)
        colour.setAlphaF(opacity)
        pen = pg.mkPen(colour, width=2) if hollow else pg.mkPen(self._theme.surface, width=1)
        item = pg.ScatterPlotItem(
            size=size, pen=pen, brush=None if hollow else colour, antialias=True
        )
        item.setZValue(1)
        self._plot.addItem(item)
        return Dots(item)

    def add_density(self, x: Floats, y: Floats, tone: Tone) -> None:
        """Many points as one picture, which costs the same to repaint however many they are."""
        (left, right), (bottom, top) = self.limits
        cells = 280
        across, up = ((x - left) / (right - left) * cells), ((y - bottom) / (top - bottom) * cells)
        inside = (across >= 0) & (across < cells) & (up >= 0) & (up < cells)
        places = across[inside].astype(np.int64) * cells + up[inside].astype(np.int64)
        counts = np.bincount(places, minlength=cells**2).reshape(cells, cells)
        picture = np.empty((cells, cells, 4), np.uint8)
        colour = self._theme.colour(tone)
        picture[..., :3] = colour.red(), colour.green(), colour.blue()
        picture[..., 3] = (counts > 0) * (90 + 130 * np.log1p(counts) / np.log1p(counts.max() or 1))
        item = pg.ImageItem(picture, levels=(0, 255), axisOrder="col-major")
        item.setRect(QRectF(left, bottom, right - left, top - bottom))
        self._plot.addItem(item)

    def add_text(
        self, text: str, x: float, y: float, tone: Tone, anchor: tuple[float, float]
    ) -> None:
        backing = QColor(self._theme.surface)
        backing.setAlpha(215)
        item = pg.TextItem(text, color=self._theme.colour(tone), anchor=anchor, fill=backing)
        item.setPos(x, y)
        item.setZValue(2)
        self._plot.addItem(item)


class Curve:
    def __init__(self, item: Any, plot: Plot) -> None:
        self._item, self._plot = item, plot

    def set(self, x: Floats, y: Floats) -> None:
        """Far outside the view, y is cut off: Qt would draw every dash of a mile-long line."""
        bottom, top = self._plot.limits[1]
        self._item.setData(x, np.clip(y, bottom - 2 * (top - bottom), top + 2 * (top - bottom)))

    @property
    def data(self) -> tuple[Floats, Floats]:
        x, y = self._item.getData()
        return x, y


class Dots:
    def __init__(self, item: Any) -> None:
        self._item = item

    def set(self, x: Floats, y: Floats) -> None:
        self._item.setData(x=x, y=y)


def padded(values: Floats, share: float) -> tuple[float, float]:
    """The values' range with a margin, and never of width 0."""
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    margin = share * (high - low) if high - low > 1e-12 * abs(high) else abs(high) / 2 or 1
    return low - margin, high + margin
