"""A themed plot: pyqtgraph's axes and grid, under series that `marks` paints."""

import html
from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QContextMenuEvent, QImage, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QSizePolicy, QWidget

from noisescope.app.widgets import theme
from noisescope.app.widgets.figures.drawing import MARGIN, Drawing, Key, captioned
from noisescope.app.widgets.figures.end_labels import paint_end_labels, room_for
from noisescope.app.widgets.figures.marks import Frame, paint_image, paint_series
from noisescope.app.widgets.figures.menu import show_figure_menu
from noisescope.engine.arrays import Floats, Mask
from noisescope.engine.chart import Limits, Scale, Series, Tone, floats, log_ticks
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import figure

_DAY = 86400


class _Axis(pg.DateAxisItem):  # type: ignore[misc]
    """Shows numbers, days since 1970 as dates, shares as percentages, or powers of ten."""

    def __init__(self, orientation: str) -> None:
        super().__init__(orientation, utcOffset=0)
        self.kind: Scale = "number"
        self._dressed: object = None
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=0, tickLength=0, tickTextOffset=6)

    def dress(self, title: str, kind: Scale, colours: theme.Theme) -> None:
        if (title, kind, colours) != self._dressed:
            self._dressed, self.kind = (title, kind, colours), kind
            self.setStyle(maxTickLevel=int(kind == "date"), showValues=kind != "bare")
            self.setPen(colours.control)
            self.setTextPen(colours.muted)
            self.setLabel(html.escape(title), color=colours.muted)
            self.resizeEvent()  # Or a new title starts where the old one did.

    def paint_again(self, painter: QPainter) -> None:
        """Where it lies in the view. pyqtgraph's own pens stay hairlines however it is enlarged."""
        painter.save()
        painter.setTransform(self.sceneTransform(), combine=True)
        if specs := self.generateDrawSpecs(painter):
            spine, grid, numbers = specs
            for pen, start, end in (spine, *grid):
                painter.setPen(QPen(pen.color(), 1))
                painter.drawLine(start, end)
            painter.setPen(self.textPen().color())
            for box, flags, text in numbers:
                painter.drawText(box, int(flags), text)
            painter.setTransform(self.label.itemTransform(self)[0], combine=True)
            title = self.label.toPlainText()
            painter.drawText(self.label.boundingRect(), Qt.AlignmentFlag.AlignCenter, title)
        painter.restore()

    def boundingRect(self) -> QRectF:
        """pyqtgraph drops any number that reaches past this, such as those at the two ends."""
        return QRectF(super().boundingRect()).adjusted(
            *(n * theme.weight() for n in (-18, -10, 18, 10))
        )

    def linkToView(self, view: Any) -> None:
        pg.AxisItem.linkToView(self, view)  # A date axis would limit the view to valid years.

    def tickValues(self, low: float, high: float, size: float) -> Any:
        if self.kind == "log" and high - low < 2.5:
            return [(high - low, log_ticks(low, high))]
        if self.kind == "log":
            step = int(np.ceil((high - low) * (60 if self.orientation == "bottom" else 26) / size))
            return [
                (step, [tick for tick in range(int(low) - 1, int(high) + 1) if tick % step == 0])
            ]
        if self.kind != "date":
            if self.orientation == "bottom":  # Long numbers need more room.
                digits = np.log10(max(abs(low), abs(high), 1)) + max(-np.log10(high - low), 0) + 2
                size *= min(1, 4 / digits)
            return pg.AxisItem.tickValues(self, low, high, size)
        levels = super().tickValues(low * _DAY, high * _DAY, size)
        return [(step / _DAY, [tick / _DAY for tick in ticks]) for step, ticks in levels]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> Any:
        if self.kind == "date":
            steps = [spec.spacing for spec in self.zoomLevel.tickSpecs]
            step = min(steps, key=lambda each: abs(each - spacing * _DAY))
            return super().tickStrings([round(value * _DAY, 3) for value in values], scale, step)
        if self.kind == "log":
            return [figure(10.0**value, 6) for value in values]
        if self.kind == "share":
            return [f"{round(100 * value, 4) + 0:g}%" for value in values]
        return [
            f"{round(value / spacing) * spacing + 0:.13g}".replace("-", "−") for value in values
        ]


class Plot(QWidget):
    """Shows what it was last told to `draw`, in the colours of the theme in force.

    The axes, grid and shading are kept as one picture, so that a frame paints only the series.
    """

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 70)
        self.title = self.foot = (
            ""  # These are for a copy. On the screen, they stand around the plot.
        )
        self.keys: tuple[Key, ...] = ()
        self.series: tuple[Series, ...] = ()
        self.limits: tuple[Limits, Limits] = (0, 1), (0, 1)
        self._titles: tuple[str, str, Scale, Scale] = "", "", "number", "number"
        self.end_labels: tuple[str, ...] = ()  # Any that may come, so that room is kept for them.
        self._shading: tuple[Floats, Tone, bool, Mask | None] | None = None
        self._drawn: tuple[object, QPixmap, QRectF] | None = None
        self._view: Any = None
        self._twin: Plot | None = None  # Hidden, for a copy at another size.

    def title_axes(
        self, x: str, y: str, x_kind: Scale = "number", y_kind: Scale = "number"
    ) -> None:
        self._titles = x, y, x_kind, y_kind
        self.update()

    def set_limits(self, x: Limits, y: Limits) -> None:
        self.limits = x, y
        self.update()

    def draw(self, *series: Series) -> None:
        """Later series lie on top."""
        self.series = series
        self.update()

    def shade(
        self,
        values: Floats | None,
        tone: Tone = "accent",
        *,
        smooth: bool = True,
        flagged: Mask | None = None,
    ) -> None:
        """Fill the area behind the series. Values are opacities, indexed by x and then y."""
        if values is not None or self._shading is not None:
            self._shading = None if values is None else (values, tone, smooth, flagged)
            self._drawn = None
            self.update()

    @property
    def area(self) -> QRectF:
        """The plotting area, in this widget's pixels."""
        return self._backdrop()[1]

    @property
    def frame(self) -> Frame:
        return Frame(self.area, *self.limits)

    def to_pixel(self, x: float, y: float) -> QPointF:
        (across,), (down,) = self.frame.pixels(floats(x), floats(y))
        return QPointF(across, down)

    def to_data(self, pixel: QPointF) -> tuple[float, float]:
        """The nearest place inside the plotting area."""
        frame = self.frame
        (x,), (y,) = frame.data(*frame.within(floats(pixel.x()), floats(pixel.y()), 3))
        return float(x), float(y)

    def paintEvent(self, event: QPaintEvent) -> None:
        backdrop, area = self._backdrop()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, backdrop)
            self._paint_series(painter, area)

    def _paint_series(self, painter: QPainter, area: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if area.isValid():
            frame = Frame(area, *self.limits)
            for series in self.series:
                paint_series(painter, frame, series)
            paint_end_labels(painter, frame, self.series)

    @property
    def figure_name(self) -> str:
        return (self.accessibleName() or "Chart") if self.series else ""

    def captions(self) -> tuple[tuple[Key, ...], str]:
        """The legend and the foot of a copy."""
        return self.keys, self.foot

    def drawing(self) -> Drawing:
        return captioned(self._body(), self.title, *self.captions())

    def drawing_at(self, width: float, height: float) -> Drawing:
        """Laid out again, to fill so many pixels. Its curves' equations are left to the text."""
        keys, foot = self.captions()
        keys = tuple(key for key in keys if not key.details)
        empty = Drawing(width - 2 * MARGIN, 0, self.font(), lambda painter: None)
        room = QSize(
            int(empty.width), int(height - captioned(empty, self.title, keys, foot).height)
        )
        if room.width() < 1.2 * self.minimumWidth() or room.height() < 1.2 * self.minimumHeight():
            raise InputError("The figure does not fit that size. Enlarge it, or use smaller type.")
        if self._twin is None:
            self._twin = Plot("")
            self._twin.setParent(self)
            self._twin.hide()
            self._twin.ensurePolished()  # Or its font would change while it draws.
        for name in ("limits", "end_labels", "_titles", "_shading"):
            setattr(self._twin, name, getattr(self, name))
        self._twin.resize(room)
        self._twin.series = tuple(  # Marks that are sized for a mouse would be blots in print.
            replace(each, size=0.65 * (each.size or (9 if each.mark == "dots" else 2.5)))
            for each in self.series
            if each.label != "selected"
        )
        return captioned(self._twin._body(), self.title, keys, foot)

    def _body(self) -> Drawing:
        area = self.area

        def paint(painter: QPainter) -> None:
            for side in ("bottom", "left"):
                self._view.getPlotItem().getAxis(side).paint_again(painter)
            if self._shading is not None:
                _paint_shading(painter, area, *self._shading)
            self._paint_series(painter, area)

        return Drawing(self.width(), self.height(), self.font(), paint)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        show_figure_menu(self, event.globalPos())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange and self._view is not None:
            self._view.deleteLater()  # Its axes have measured their text for good.
            self._view = self._drawn = None

    def _backdrop(self) -> tuple[QPixmap, QRectF]:
        words = self._titles, self.end_labels
        key = self.size(), self.devicePixelRatioF(), self.limits, words, theme.current()
        if self._drawn is None or self._drawn[0] != key:
            picture, area = self._draw_axes()
            if self._shading is not None:
                with QPainter(picture) as painter:
                    _paint_shading(painter, area, *self._shading)
            self._drawn = key, picture, area
        return self._drawn[1:]

    def _draw_axes(self) -> tuple[QPixmap, QRectF]:
        if self._view is None:
            self._view = _hidden_view(self)
        colours, plot = theme.current(), self._view.getPlotItem()
        self._view.setBackground(colours.surface)
        self._view.resize(self.size())
        top, right = (round(n * theme.weight() ** 0.7) for n in (10, 18))
        x, y, x_kind, y_kind = self._titles
        left = right if y_kind == "bare" and not y else 2  # For half of the first number below.
        right = max(right, room_for(self.end_labels, self.font()))
        plot.layout.setContentsMargins(left, top, right, 2)
        metrics, margin = self.fontMetrics(), 2 * self.fontMetrics().lineSpacing()
        for side, title, kind, room in (
            ("bottom", x, x_kind, self.width() - 3 * margin),
            ("left", y, y_kind, max(self.height() - 2 * margin, 4 * margin)),
        ):
            short = metrics.elidedText(title, Qt.TextElideMode.ElideRight, room)
            plot.getAxis(side).dress(short, kind, colours)
        plot.setRange(xRange=self.limits[0], yRange=self.limits[1], padding=0)
        plot.layout.activate()  # Or the first picture would always be of the old layout.
        area = QRectF(plot.getViewBox().sceneBoundingRect())
        for _ in range(4):  # Only by painting its numbers does an axis learn how wide they are.
            picture, before = self._view.grab(), area
            plot.layout.activate()
            area = QRectF(plot.getViewBox().sceneBoundingRect())
            if area == before:
                break
        return picture, area


def _hidden_view(parent: QWidget) -> Any:
    axes = {side: _Axis(side) for side in ("bottom", "left")}
    view = pg.PlotWidget(parent, axisItems=axes, enableMenu=False)
    view.hide()
    view.scene().setFont(parent.font())
    plot = view.getPlotItem()
    for axis in axes.values():
        axis.setTickFont(parent.font())
        axis.label.setFont(parent.font())
        axis.setTickDensity(1.4 * theme.usual_letter()[1] / parent.fontMetrics().lineSpacing())
    plot.hideButtons()
    plot.showGrid(x=True, y=True, alpha=0.3)
    # Room for most numbers from the start, so that stacked plots line up.
    axes["left"].textWidth = parent.fontMetrics().horizontalAdvance("−0.5")
    axes["left"].setStyle(autoReduceTextSpace=False)
    return view


def _paint_shading(
    painter: QPainter, area: QRectF, values: Floats, tone: Tone, smooth: bool, flagged: Mask | None
) -> None:
    usual, problem = (
        np.uint32(theme.current().colour(t).rgb() & 0xFFFFFF) for t in (tone, "problem")
    )
    rgb = usual if flagged is None else np.where(flagged, problem, usual)
    pixels = np.ascontiguousarray(((255 * values).astype(np.uint32) << 24 | rgb).T[::-1])
    image = QImage(pixels.data, len(values), len(pixels), QImage.Format.Format_ARGB32)
    paint_image(painter, area, image, smooth=smooth)
