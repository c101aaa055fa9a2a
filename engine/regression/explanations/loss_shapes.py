"""Each loss, its influence and its weight as the residual grows, with one point marked."""

from collections.abc import Callable
from functools import partial

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.chart import Axis, Chart, Series, rounded_up
from noisescope.engine.phrases import figure, listed, percent
from noisescope.engine.progress import Progress
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.explanations.explanation import Explanation
from noisescope.engine.regression.fitting.fit import Fit


def loss(fit: Fit, residuals: Floats, unit: float) -> Floats:
    """ρ(r/σ), as its formula has it. A loss without a σ takes the residuals in `unit`s."""
    return fit.loss.rho(residuals / (fit.sigma or unit))


def influence(fit: Fit, residuals: Floats, unit: float) -> Floats:
    """The slope of `loss` for each `unit` of residual: how hard a point pulls."""
    u = residuals / (fit.sigma or unit)
    return 2 * u * fit.loss.weight(u) * unit / (fit.sigma or unit)


def explain(outcome: Outcome, marked_point: int, progress: Progress) -> Explanation:
    fits, points, sigma = (
        outcome.shown or [outcome.focus],
        outcome.scene.points,
        outcome.welsch.unit,
    )
    marked = {fit: points.y[marked_point] - fit(points.inputs[..., [marked_point]]) for fit in fits}
    reach = rounded_up(max(3 * sigma, 1.05 * float(np.abs([*marked.values()]).max())))
    r = reach * np.linspace(-1, 1, 161) ** 3  # Closest together where the curves bend.

    def chart(shape: Callable[[Fit, Floats], Floats], x: str, y: Axis) -> Chart:
        lines = (Series("", r, shape(fit, r), "line", fit.loss.tone, 2) for fit in fits)
        dots = (Series("", at, shape(f, at), "dots", f.loss.tone, 11) for f, at in marked.items())
        across = Axis(x, (-1.04 * reach, 1.04 * reach), "number" if x else "bare")
        return Chart("", across, y, (*lines, *dots))

    top = min(rounded_up(1.2 * reach / sigma), 700)
    charts = (
        chart(partial(loss, unit=sigma), "", Axis("Loss", (-0.08 * top, top))),
        chart(partial(influence, unit=sigma), "", Axis("Influence", (-2.6, 2.6))),
        chart(Fit.weights, "Residual", Axis("Weight", (-0.12, 1.12))),
    )
    weights = [f"{fit.loss.label} {percent(fit.weights(at)[0])}" for fit, at in marked.items()]
    residual = figure(float((points.y - outcome.welsch(points.inputs))[marked_point]), 2)
    scales = f"σ = {figure(sigma)}"
    if outcome.scene.settings.sigma is None:
        own = {each.loss.label: each.sigma for each in (*fits, outcome.welsch) if each.sigma}
        scales = "σ is " + listed([f"{figure(value)} for {name}" for name, value in own.items()])
    if sigma != 1 and not all(fit.sigma for fit in fits):
        scales += f"; a loss without one takes r/{figure(sigma)}"
    return Explanation(
        f"{scales}. The marked point, {residual} from Welsch's fit, weighs: {listed(weights)}.",
        charts,
    )
