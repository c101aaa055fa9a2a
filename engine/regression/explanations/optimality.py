"""Scale the fitted curve h by t. At a minimum of f, g(t) = f(t·h) is level at t = 1."""

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.chart import Axis, Chart, Series, floats, padded, rounded_up
from noisescope.engine.phrases import figure, signed_figure
from noisescope.engine.progress import Progress
from noisescope.engine.regression.data.points import Points
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.explanations.explanation import Explanation, thinned
from noisescope.engine.regression.fitting.fit import Fit


def scaled_objective(fit: Fit, points: Points, ridge: float, t: Floats) -> Floats:
    h = fit(points.x)
    losses = floats(*(fit.cost(points.y - each * h).mean() for each in t))
    return losses + t**2 * fit.ridge_cost(ridge)


def slope_terms(fit: Fit, points: Points, ridge: float) -> tuple[Floats, float]:
    """g′(1) in parts: each point's weight × residual × −2h/n, and the ridge's part."""
    h = fit(points.x)
    residuals, prior = points.y - h, 2 * fit.ridge_cost(ridge)
    terms = -2 * fit.loss.weight(residuals / (fit.sigma or 1)) * residuals * h / len(h)
    if fit.loss.key == "absolute":
        # On the curve, |r| has every slope from −1 to 1. Those points take up what is left over.
        on = np.abs(residuals) <= 1e-7 * fit.unit + 1e-13 * np.abs(h).max()
        terms = -np.sign(residuals) * h / len(h)
        room = np.abs(h[on]) / len(h)
        terms[on] = room * np.clip(-(terms[~on].sum() + prior) / (room.sum() or 1), -1, 1)
    return terms, prior


def explain(outcome: Outcome, marked_point: int, progress: Progress) -> Explanation:
    fit, scene = outcome.focus, outcome.scene
    points, ridge, tone = scene.points, scene.settings.ridge, fit.loss.tone
    size = float(np.linalg.norm(fit.estimate))  # The root mean square of h.
    reach = rounded_up(float(np.clip(3 * max(fit.unit, fit.error) / (size or 1), 1e-6, 1)))
    t = 1 + reach * np.linspace(-1, 1, 81)
    g = scaled_objective(fit, points, ridge, t)
    terms, prior = slope_terms(fit, points, ridge)
    slope, ends = terms.sum() + prior, floats(-reach, reach) / 2
    curve = (
        Series("", t, g, "solid", tone),
        Series("", 1 + ends, g[40] + slope * ends, "dashes", "text", 1.2),
        Series("", floats(1), g[40:41], "dots", tone, 11),
    )

    some, top = thinned(scene.points, 600), rounded_up(1.1 * float(np.abs(terms).max()))
    sticks = (
        Series("", points.x[some], terms[some], "sticks", tone, 3 if len(some) < 80 else 1),
        Series("", points.x[[marked_point]], terms[[marked_point]], "sticks", "text", 3),
        Series("", points.x[[marked_point]], terms[[marked_point]], "dots", "text", 9),
    )
    x = Axis(points.x_label, padded(points.x, 0.05), points.x_scale)
    up, down = terms[terms > 0].sum(), terms[terms < 0].sum()
    parts = [figure(up), signed_figure(down)]
    if ridge > 0:
        parts.append(f"{signed_figure(prior)} from the ridge")
    rounding = 1e-5 * (up - down + prior) + 1e-12 * size * (size + 1)
    total = "0" if abs(slope) <= rounding else figure(slope)
    return Explanation(
        f"{fit.loss.label}: g′(1) = {' '.join(parts)} = {total}. Each stick is one point's "
        "weight × residual × −2h(x)/n. A minimum must be level here, but a level g does not prove "
        "one.",
        (
            Chart("", Axis("t"), Axis("g(t) = f(t·h)"), curve),
            Chart("", x, Axis("Term in g′(1)", (-top, top)), sticks),
        ),
    )
