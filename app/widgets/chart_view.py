"""Draws an engine Chart, with its title and legend."""

import numpy as np
from PySide6.QtWidgets import QWidget

from noisescope.app.widgets.controls import ElidedLabel, label
from noisescope.app.widgets.layouts import clear, column, row
from noisescope.app.widgets.legend import Swatch
from noisescope.app.widgets.plot import Plot, padded
from noisescope.engine.chart import Chart

_TONES = (3, 2, 0, 1, 4, 5)


class _ChartPlot(Plot):
    chart: Chart | None = None

    def redraw(self) -> None:
        self.clear()
        if self.chart is None:
            return
        self.title_axes(self.chart.x_label, self.chart.y_label)
        x, y = (np.concatenate([getattr(s, axis) for s in self.chart.series]) for axis in "xy")
        self.set_limits(padded(x[np.isfinite(x)], 0.02), padded(y[np.isfinite(y)], 0.08))
        for tone, series in zip(_TONES, self.chart.series, strict=False):
            mark = self.add_dots(tone, 8) if series.as_dots else self.add_curve(tone)
            mark.set(series.x, series.y)


class ChartView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title = ElidedLabel(role="muted")
        self._legend = row()
        self._plot = _ChartPlot("Chart")
        self.setLayout(column(row((self.title, 1), self._legend, 8), (self._plot, 1), spacing=0))

    @property
    def chart(self) -> Chart | None:
        return self._plot.chart

    def set_chart(self, chart: Chart) -> None:
        self.title.setText(chart.title)
        clear(self._legend)
        for tone, series in zip(_TONES, chart.series if chart.series[1:] else (), strict=False):
            self._legend.addWidget(Swatch(tone, as_dot=series.as_dots))
            self._legend.addWidget(label(series.label))
        self._plot.chart = chart
        self._plot.setAccessibleName(chart.title)
        self._plot.redraw()
