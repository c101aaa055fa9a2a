"""The objective over every line, with its local minima."""

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.chart import Axis, Chart, Limits, Series, floats
from noisescope.engine.phrases import figure, listed
from noisescope.engine.progress import Progress
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.explanations.explanation import Explanation, across, thinned
from noisescope.engine.regression.fitting.fit import Fit, other_minima

_CELLS, _MOST_POINTS, _MOST_OTHERS = 150, 200, 2
_TERRACES = 12


def total(fit: Fit, ridge: float) -> float:
    """Mean loss plus ridge, which is what the fit minimises."""
    return float(fit.cost(fit.sorted_residuals).mean()) + fit.ridge_cost(ridge)


def explain(outcome: Outcome, marked_point: int, progress: Progress) -> Explanation:
    scene, fit = outcome.scene, outcome.focus
    if scene.settings.degree != 1:
        return Explanation("This map has room for a slope and an intercept. Set the degree to 1.")
    points, ridge, tone = scene.points, scene.settings.ridge, fit.loss.tone
    others = other_minima(points.x, points.y, scene.settings, fit, progress)[:_MOST_OTHERS]
    (left, right), (bottom, top) = scene.data.frame
    # Far from the data, the intercept follows the slope, and every valley becomes a hairline.
    pivot = 0.0 if left <= 0 <= right else (left + right) / 2

    def place(line: Fit) -> tuple[Floats, Floats]:
        return line.slopes / line.basis.half_width, line(pivot)

    slopes, heights = np.hstack([place(line) for line in (*outcome.shown, fit, *others)])
    steepest = 1.2 * (top - bottom) / (right - left)
    x, y = _holding(slopes, (-steepest, steepest)), _holding(heights, (bottom, top))

    some, cells = thinned(scene.points, _MOST_POINTS), (np.arange(_CELLS) + 0.5) / _CELLS
    level = points.y[some] - np.interp(cells, (0, 1), y)[:, None]
    costs = []
    for slope in np.interp(cells, (0, 1), x):
        progress.check()
        losses = fit.cost(level - slope * (points.x[some] - pivot)).mean(axis=1)
        costs.append(losses + ridge * (slope * fit.basis.half_width) ** 2)

    marks = [Series("", *place(line), "dots", line.loss.tone, 10) for line in outcome.shown]
    for number, line in enumerate([fit, *others], 1):
        marks.append(Series("", *place(line), "rings", tone if line is fit else "text", 16))
        if others:
            marks.append(Series(str(number), *place(line), "text", "text"))
    title = "Intercept" if pivot == 0 else "Height in the middle of the plot"
    chart = Chart("", Axis("Slope", x), Axis(title, y), tuple(marks), _depth(np.array(costs)))
    overlay = tuple(
        Series("", across(scene), line(across(scene)), "dashes", tone, 1.2, end_label=f"Rival {n}")
        for n, line in enumerate(others, 2)
    )
    return Explanation(_text(fit, others, ridge, len(some) < len(points)), (chart,), overlay)


def _holding(values: Floats, limits: Limits) -> Limits:
    """The limits, widened in coarse steps until the values lie well inside."""
    low, high = limits
    step = (high - low) / 4
    below, above = np.ceil(floats(low - values.min(), values.max() - high) / step + 0.3).clip(0)
    return low - below * step, high + above * step


def _depth(costs: Floats) -> Floats:
    """Near 1 in the deepest valley, in steps like a map's, most of them on the low ground."""
    height = (costs - costs.min()) / (np.ptp(costs) or 1)
    middle = float(np.median(height))
    depth = 1 - height ** np.clip(np.log(0.75) / np.log(min(middle, 0.99) + 1e-9), 0.2, 1)
    return np.asarray(np.floor(depth * _TERRACES) / _TERRACES)


def _text(fit: Fit, others: list[Fit], ridge: float, sampled: bool) -> str:
    lead = f"The {fit.loss.label} objective for every line; the stronger the grey, the lower."
    if others:
        costs = [
            f"({n}) {figure(total(line, ridge), 4)}" for n, line in enumerate([fit, *others], 1)
        ]
        finding = (
            f"Its lowest minima are {listed(costs)}. When another sinks below the first, the fit "
            "jumps to it. The dashed lines on the plot are the rivals."
        )
    elif fit.loss.convex:
        finding = (
            "This loss is convex, so there is one valley and no local minimum to get caught in."
        )
    else:
        finding = "The search found one minimum here. A cluster of outliers makes another."
    if sampled:
        finding += f" The map is of {_MOST_POINTS} of the points."
    return f"{lead} {finding}"
