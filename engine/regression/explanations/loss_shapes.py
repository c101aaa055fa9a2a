"""Each loss, its influence and its weight as the residual grows, with one point marked."""

from collections.abc import Callable

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.chart import Axis, Chart, Series, rounded_up
from noisescope.engine.phrases import figure, listed, percent
from noisescope.engine.progress import Progress
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.explanations.explanation import Explanation
from noisescope.engine.regression.fitting.fit import Fit


def loss(fit: Fit, residuals: Floats) -> Floats:
    """Scaled to begin as r² does, so that all losses share one picture."""
    return fit.unit**2 * fit.loss.rho(residuals / fit.unit)


def influence(fit: Fit, residuals: Floats) -> Floats:
    """Half the slope of `loss`: how hard a point pulls."""
    return residuals * fit.loss.weight(residuals / fit.unit)


def explain(outcome: Outcome, marked_point: int, progress: Progress) -> Explanation:
    fits, points, sigma = (
        outcome.shown or [outcome.focus],
        outcome.scene.points,
        outcome.welsch.unit,
    )
    marked = {fit: points.y[marked_point] - fit(points.inputs[..., [marked_point]]) for fit in fits}
    reach = rounded_up(max(3 * sigma, 1.05 * float(np.abs([*marked.values()]).max())))
    r = reach * np.linspace(-1, 1, 161) ** 3  # Closest together where the curves bend.

    def chart(shape: Callable[[Fit, Floats], Floats], unit: float, x: str, y: Axis) -> Chart:
        """In units of σ, so that the three axes have numbers of one width."""
        lines = (Series("", r, shape(fit, r) / unit, "line", fit.loss.tone, 2) for fit in fits)
        dots = (
            Series("", at, shape(f, at) / unit, "dots", f.loss.tone, 11) for f, at in marked.items()
        )
        across = Axis(x, (-1.04 * reach, 1.04 * reach), "number" if x else "bare")
        return Chart("", across, y, (*lines, *dots))

    top = min(rounded_up(1.2 * reach / sigma), 700)
    charts = (
        chart(loss, sigma**2, "", Axis("Loss", (-0.08 * top, top))),
        chart(influence, sigma, "", Axis("Influence", (-1.3, 1.3))),
        chart(Fit.weights, 1, "Residual", Axis("Weight", (-0.12, 1.12))),
    )
    weights = [f"{fit.loss.label} {percent(fit.weights(at)[0])}" for fit, at in marked.items()]
    height = figure(points.y[marked_point])
    return Explanation(f"Weights of the marked point, at y = {height}: {listed(weights)}.", charts)
