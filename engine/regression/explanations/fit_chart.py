"""The main plot's series: each loss's curve, the points, and a mark on each that is special.

All are in the data's own units. `Axes.drawn` puts them on the plot.
"""

import numpy as np

from noisescope.engine.arrays import Floats, Ints, Mask
from noisescope.engine.chart import Limits, Series
from noisescope.engine.regression.data.points import Points
from noisescope.engine.regression.diagnostics.axes import Axes
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.fitting.fit import Fit

TRUTH = "Truth"
FAINTEST = 0.62  # A point with no weight still has a contrast of 3:1.
MOST_MARKS = 1000
_CLOUD = 600
_MOST_RINGS = 60  # More would hide each other, so they are then only drawn large.


def curves(outcome: Outcome, axes: Axes, limits: Limits) -> list[Series]:
    """Each is labelled with its loss's key. Dashes lie on top, so that no curve is hidden."""
    scene, settings = outcome.scene, outcome.scene.settings
    is_plain = settings.is_polynomial and not (axes.log_x or axes.log_y)
    count = 2 if settings.degree < 2 else 40 + 14 * settings.degree
    x = axes.across(limits, count if is_plain else 240)
    fits = sorted(outcome.shown, key=lambda fit: fit.loss.key not in ("squared", "welsch"))
    series = [
        Series(f.loss.key, x, f(x), "line", f.loss.tone, end_label=f.loss.label) for f in fits
    ]
    if scene.view.truth and scene.data.generator is not None:
        along = axes.across(limits, 120)
        y = scene.data.generator.truth(along)
        series.insert(0, Series("truth", along, y, "solid", "muted", 1.5, end_label=TRUTH))
    if len(scene.points) >= _CLOUD:  # A curve needs a clear path through it.
        paths = np.array([each.y for each in series if each.x is x]).reshape(-1, len(x))
        has_value = np.isfinite(paths).all(axis=0)
        series.insert(0, Series("", x[has_value], paths[:, has_value], "halo", "surface", 4))
    return series


def band(outcome: Outcome, axes: Axes, limits: Limits) -> Series:
    """Of the selected loss. It is empty where that has no intervals."""
    fit, x = outcome.focus, axes.across(limits, 160)
    y, margin = fit(x), outcome.uncertainty(fit).margin(x)
    with np.errstate(invalid="ignore"):
        return Series("band", x, y + margin, "band", fit.loss.tone, opacity=0.2, base=y - margin)


def focused_fit(outcome: Outcome | None) -> Fit | None:
    """The selected loss's fit, unless it is hidden."""
    return outcome.focus if outcome is not None and outcome.focus in outcome.shown else None


def sticks(points: Points, fit: Fit) -> Series:
    some = slice(None, None, len(points) // MOST_MARKS + 1)
    x, y = points.x[some], points.y[some]
    return Series("sticks", x, y, "sticks", fit.loss.tone, 1, base=fit(x))


def dots(
    points: Points, far: Mask, changed: Mask, count: int, outcome: Outcome | None
) -> list[Series]:
    """The ordinary points, and then the marks of the others. They are some or all of `count`."""
    x, y, size, fit = points.x, points.y, _dot_size(count), focused_fit(outcome)
    out = points.is_left_out
    far = far & ~out & (fit is not None)
    near = ~(far | out)
    opacity = 1.0 if fit is None else _fading(fit, y[near] - fit(x[near]))
    marks = [Series("points", x[near], y[near], "dots", "ink", size, opacity)]
    if np.count_nonzero(far) > _MOST_RINGS:
        marks.append(Series("outliers", x[far], y[far], "dots", "problem", size + 1))
    elif outcome is not None and fit is not None:
        if outcome.welsch in outcome.shown and not outcome.scene.view.sticks:
            base = outcome.welsch(x[far])
            marks.append(Series("stems", x[far], y[far], "stems", "problem", 1, base=base))
        marks.append(Series("outliers", x[far], y[far], "targets", "problem", _ring_size(count)))
    if out.any():
        marks.append(Series("left out", x[out], y[out], "crosses", "muted", size + 2))
    for some, around in ((changed & ~far, 2.2 * size), (changed & far, 1.8 * _ring_size(count))):
        if some.any():
            marks.append(Series("changed", x[some], y[some], "diamonds", "caution", around))
    return marks


def selection(points: Points, selected: Ints) -> Series:
    held = selected[:: len(selected) // MOST_MARKS + 1]
    size = _ring_size(len(points)) + 6 if len(held) < _MOST_RINGS else _dot_size(len(points)) + 5
    return Series("selected", points.x[held], points.y[held], "rings", "accent", size)


def _fading(fit: Fit, residuals: Floats) -> Floats:
    return FAINTEST + (1 - FAINTEST) * fit.weights(np.fmax(np.fmin(residuals, 1e100), -1e100))


def _dot_size(count: int) -> int:
    return 10 if count < 120 else 8 if count < _CLOUD else 5


def _ring_size(count: int) -> int:
    return 20 if count < 120 else 15
