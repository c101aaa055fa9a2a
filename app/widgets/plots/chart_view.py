"""Draws an engine Chart, with its title and legend."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QWidget

from noisescope.app.widgets.controls.basic import ElidedLabel
from noisescope.app.widgets.controls.layouts import clear, column, panel, row
from noisescope.app.widgets.figures.drawing import Key
from noisescope.app.widgets.figures.legend import Swatch
from noisescope.app.widgets.plots.plot import Plot
from noisescope.app.widgets.theme import Space
from noisescope.engine.chart import Chart, padded

_TONES = (3, 2, 0, 1, 4, 5)  # For series that name none.


class ChartView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.title = ElidedLabel(role="muted")
        self.plot = Plot("Chart")
        self._legend = row(spacing=Space.HAIR)
        self._header = panel(row(Space.TIGHT, (self.title, 1), self._legend, spacing=Space.NONE))
        self.setLayout(column(self._header, (self.plot, 1), spacing=Space.NONE))

    def set_chart(self, chart: Chart) -> None:
        self.chart = chart
        tones = [_TONES[n % 6] if s.tone is None else s.tone for n, s in enumerate(chart.series)]
        series = [replace(s, tone=tone) for s, tone in zip(chart.series, tones, strict=True)]
        entries = tuple(
            Key(s.label, tone, s.mark)
            for s, tone in zip(series, tones, strict=True)
            if s.label and s.mark != "text" and series[1:]
        )
        if entries != self.plot.keys:
            self.plot.keys = entries
            clear(self._legend)
            for key in entries:
                self._legend.addWidget(Swatch(key.tone, key.mark))
                self._legend.addWidget(ElidedLabel(key.label))
                self._legend.addSpacing(Space.TIGHT)
        self.title.setText(chart.title)
        self.plot.title = chart.title
        self.title.setMinimumWidth(1)
        self._header.setVisible(bool(chart.title or entries))

        x, y = (np.concatenate([getattr(s, axis).ravel() for s in series]) for axis in "xy")
        titles = chart.y.title, chart.x.title
        self.plot.setAccessibleName(chart.title or " against ".join(filter(None, titles)))
        self.plot.title_axes(chart.x.title, chart.y.title, chart.x.scale, chart.y.scale)
        self.plot.set_limits(chart.x.limits or padded(x, 0.02), chart.y.limits or padded(y, 0.08))
        self.plot.end_labels = tuple(each.end_label for each in series if each.end_label)
        self.plot.shade(None if chart.shading is None else 0.95 * chart.shading, "neutral")
        self.plot.draw(*series)
