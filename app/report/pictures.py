"""Estimates and charts as pictures."""

import math
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from noisescope.app.report.svg import Picture, area, box, dot, label, line, ring, title
from noisescope.app.widgets.figures.marks import OUTLINES, dashes_of
from noisescope.engine.arrays import Floats
from noisescope.engine.chart import Axis, Chart, Limits, Series, floats, log_ticks
from noisescope.engine.gauge import Mark, Scale
from noisescope.engine.phrases import figure

_GAUGE_HEIGHT = 16
_PLOT_HEIGHT = 210
_CURVES = "line", "solid", "dashes"
_LETTER = 5.8  # A generous mean width in a label, whose font only the reader's browser knows.


def gauge(scale: Scale, mark: Mark, width: float) -> Picture:
    middle = _GAUGE_HEIGHT / 2
    zero, value, *ticks = (
        scale.position(each, 0, width) for each in (0, mark.value, *(t for t, _ in scale.ticks))
    )
    shapes = [line([(x, 0), (x, _GAUGE_HEIGHT)], "border") for x in ticks]
    if scale.bars:
        shapes.append(box(min(zero, value), middle - 5, abs(value - zero), 10, mark.tone, 0.6))
    if not math.isnan(mark.low):
        tone = "text" if scale.bars else mark.tone
        ends = [scale.position(end, 0, width) for end in (mark.low, mark.high)]
        shapes.append(line([(x, middle) for x in ends], tone))
        for x, end in zip(ends, (mark.low, mark.high), strict=True):
            back = x - 4 * scale.overshoot(end)  # An arrowhead, where it runs off the scale.
            shapes.append(line([(back, middle - 3), (x, middle), (back, middle + 3)], tone))
    if not scale.bars:
        shapes.append(dot(value, middle, 6.5, mark.tone))
    return Picture(width, _GAUGE_HEIGHT, shapes)


def gauge_numbers(scale: Scale, width: float, name: str) -> Picture:
    """Each where there is room for it, the first listed first."""
    placed: dict[float, str] = {}
    for tick, text in scale.ticks:
        x = scale.position(tick, 0, width)
        if all(abs(x - at) > _LETTER * len(text + other) / 2 + 2 for at, other in placed.items()):
            placed[x] = text
    numbers = [label(x, 12, text, "middle") for x, text in placed.items()]
    return Picture(width, _GAUGE_HEIGHT, numbers, name)


def chart_picture(chart: Chart, width: float) -> Picture:
    assert chart.x.limits
    assert chart.y.limits
    x_limits, y_limits = chart.x.limits, chart.y.limits
    left, right, top, bottom = 52, width - 18, 30, 30 + _PLOT_HEIGHT

    def across(x: Floats) -> Floats:
        return np.interp(x, x_limits, (left, right))

    def down(y: Floats) -> Floats:
        return np.interp(y, y_limits, (bottom, top))

    shapes = [title(chart.title)]
    written_to = -math.inf
    for tick, text in _ticks(chart.x):
        (x,) = across(floats(tick))
        shapes += [line([(x, top), (x, bottom)], "border", 0.7)]
        if x - _LETTER * len(text) / 2 > written_to:
            shapes += [label(x, bottom + 15, text, "middle")]
            written_to = x + _LETTER * len(text) / 2
    for tick, text in _ticks(chart.y):
        (y,) = down(floats(tick))
        shapes += [line([(left, y), (right, y)], "border", 0.7)]
        shapes += [label(left - 6, y + 3.5, text, "end")]
    shapes += [
        line([(left, top), (left, bottom), (right, bottom)], "control"),
        label((left + right) / 2, bottom + 31, chart.x.title, "middle"),
        label(10, (top + bottom) / 2, chart.y.title, "middle", angle=-90),
    ]
    for series in chart.series:
        if series.mark in _CURVES:
            series = _in_sight(series, y_limits)
        bases = down(np.broadcast_to(series.base, series.y.shape))
        shapes += _marks(series, across(series.x), down(series.y), bases)

    x, y = 0.0, bottom + 48
    for series in (each for each in chart.series if each.label):
        needed = 36 + _LETTER * len(series.label)
        x, y = (0, y + 16) if x and x + needed > width else (x, y)
        ends = floats(x + 5, x + 15) if series.mark == "bars" else floats(x, x + 20)
        if series.mark not in (*_CURVES, "bars", "band"):
            ends = floats(x + 12)
        level = y - 4 if series.mark in ("bars", "band") else y
        shapes += _marks(series, ends, np.full_like(ends, level), np.full_like(ends, y + 4))
        shapes.append(label(x + 25, y + 3.5, series.label, tone="text"))
        x += needed
    return Picture(width, y + 12, shapes, chart.title)


def _in_sight(series: Series, limits: Limits) -> Series:
    """A curve ends where it leaves the chart for good, and does not run on along its edge."""
    x, y = series.x, series.y
    if len(x) == 2:
        x, y = np.linspace(x[0], x[1], 400), np.linspace(y[0], y[1], 400)
    inside = np.flatnonzero((limits[0] <= y) & (y <= limits[1]))
    if len(inside) == len(y):
        return series
    part = slice(max(inside[0] - 1, 0), inside[-1] + 2) if len(inside) else slice(0)
    return replace(series, x=x[part], y=y[part], base=0.0)


def _marks(series: Series, across: Floats, down: Floats, bases: Floats) -> Iterator[str]:
    tone, size = "text" if series.tone is None else series.tone, series.size or 7
    places, half = list(zip(across, down, strict=True)), size / 2
    if series.mark == "dots":
        yield from (dot(x, y, size, tone) for x, y in places)
    elif series.mark in ("rings", "targets"):
        yield from (ring(x, y, size, tone) for x, y in places)
        yield from (dot(x, y, half, tone) for x, y in places if series.mark == "targets")
    elif series.mark in OUTLINES:
        for x, y in places:
            for stroke in OUTLINES[series.mark]:
                yield line([(x + half * dx, y + half * dy) for dx, dy in stroke], tone, 1.3)
    elif series.mark == "stems":
        for (x, y), base in zip(places, bases, strict=True):
            yield line([(x, y), (x, base)], tone, 0.7, dashes_of(tone, series.mark))
    elif series.mark == "band":
        outline = [*places, *zip(across[::-1], bases[::-1], strict=True)]
        yield area(outline, tone, float(series.opacity))
    elif series.mark == "bars":
        width, opacity = across[1] - across[0] - 0.5, float(series.opacity)
        for (x, y), base in zip(places, bases, strict=True):
            yield box(x - width / 2, y, width, base - y, tone, opacity)
    else:
        # A curve may have a point for every image, of which few can be told apart.
        points = np.column_stack([across, down])
        moved = np.diff(np.round(2 * points), axis=0, prepend=np.nan).any(axis=1)
        dashes = dashes_of(tone, series.mark)
        yield line(points[moved].tolist(), tone, series.size or 2, dashes)


def _ticks(axis: Axis) -> Iterator[tuple[float, str]]:
    assert axis.limits
    low, high = axis.limits
    rough = (high - low) / 5.5
    decade = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * decade for factor in (1, 2, 5, 10) if factor * decade >= rough)
    if axis.scale == "log" and high - low < 2.5:
        yield from ((tick, figure(10.0**tick, 6)) for tick in log_ticks(low, high))
        return
    step = max(step, 1) if axis.scale in ("log", "date") else step
    for tick in step * np.arange(math.ceil(low / step), math.floor(high / step + 1e-9) + 1):
        if axis.scale == "log":
            yield tick, figure(10.0**tick)
        elif axis.scale == "date":
            yield tick, str(date(1970, 1, 1) + timedelta(float(np.clip(tick, -719_162, 2_932_896))))
        else:
            yield tick, f"{100 * tick:g}%" if axis.scale == "share" else figure(tick, 12)
