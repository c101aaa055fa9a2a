"""The selected fit's residuals: against x, against the fit, and beside normal noise's."""

from statistics import NormalDist

import numpy as np

from noisescope.engine.arrays import Floats, Mask
from noisescope.engine.chart import Axis, Chart, Series, floats, padded
from noisescope.engine.regression.diagnostics.axes import Axes
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.explanations.explanation import Explanation, thinned

_MOST_POINTS = 2000


def residual_charts(outcome: Outcome, room: float = 4) -> Explanation:
    """Outliers past `room` times the others' reach are off the charts, or no pattern would show."""
    points, fit = outcome.scene.used, outcome.focus
    fitted = fit(points.inputs)
    residuals, far = points.y - fitted, outcome.is_outlier[outcome.scene.places]
    reach = float(np.abs(residuals[~far]).max()) + outcome.rounding
    reach = max(1.15 * min(float(np.abs(residuals).max()), room * reach), 100 * outcome.rounding)
    up = Axis(f"{fit.loss.label} residual", (-reach, reach))
    some = np.union1d(thinned(points, _MOST_POINTS), np.flatnonzero(far)[:_MOST_POINTS])

    def chart(title: str, across: Axis, x: Floats) -> Chart:
        zero = Series("", floats(*across.limits or ()), floats(0, 0), "solid", fit.loss.tone, 1.5)
        return Chart(title, across, up, (zero, *_dots(x[some], residuals[some], far[some])))

    axes = Axes(log_x=outcome.scene.axes.log_x)
    along = axes.titled(points, axes.around(points, (0.04, 0)))[0]
    charts = (
        chart("Against x", along, axes.place(points).x),
        chart("Against the fit", Axis("Fitted value", padded(fitted, 0.04)), fitted),
        _quantiles(residuals, far, up, fit.loss.tone),
    )
    return Explanation(sentence(outcome), charts)


def sentence(outcome: Outcome) -> str:
    found = [f"{each.sentence}. {each.advice}".strip() for each in outcome.patterns[:2]]
    aside = "Without the outliers, the" if len(outcome.outliers) else "The"
    return " ".join(found) or f"{aside} residuals show no clear bend, runs or change in scatter."


def _quantiles(residuals: Floats, far: Mask, up: Axis, tone: int) -> Chart:
    """The line passes through the quartiles."""
    count, order = len(residuals), residuals.argsort()
    ranks = np.unique(np.linspace(0, count - 1, min(count, _MOST_POINTS)).round().astype(int))
    scores = floats(*map(NormalDist().inv_cdf, (ranks + 0.625) / (count + 0.25)))
    low, high = np.quantile(residuals, (0.25, 0.75))
    ends = floats(*padded(scores, 0.06))
    line = Series("", ends, (low + high) / 2 + ends * (high - low) / 1.349, "solid", tone, 1.5)
    dots = _dots(scores, residuals[order[ranks]], far[order[ranks]])
    return Chart("Q–Q plot", Axis("Normal quantile", (ends[0], ends[1])), up, (line, *dots))


def _dots(x: Floats, y: Floats, far: Mask) -> tuple[Series, Series]:
    size, is_few = 7 if len(x) < 300 else 4, np.count_nonzero(far) < 60
    return (
        Series("", x[~far], y[~far], "dots", "ink", size),
        Series("", x[far], y[far], "targets" if is_few else "dots", "problem", 14 if is_few else 6),
    )
