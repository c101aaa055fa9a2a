"""The residuals' histogram under three noise laws, each of which leads to a loss."""

from dataclasses import replace
from functools import partial

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.chart import Axis, Chart, Series, rounded_up
from noisescope.engine.phrases import counted, signed
from noisescope.engine.progress import Progress
from noisescope.engine.regression.data.noise import NOISE_LAWS, NoiseLaw
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.explanations.explanation import Explanation
from noisescope.engine.regression.fitting.fit import Fit, fit_losses
from noisescope.engine.regression.fitting.losses import DEFAULT_LOSSES, LOSSES


def log_likelihood(law: NoiseLaw, residuals: Floats) -> float:
    """At the scale that suits the law best."""
    return float(law.log_density(residuals, law.likeliest_scale(residuals)).sum())


def _typical(fit: Fit) -> float:
    return float(np.quantile(np.abs(fit.sorted_residuals), 0.5, method="lower"))


def explain(outcome: Outcome, marked_point: int, progress: Progress) -> Explanation:
    """Each law is scored on the fit that suits it best, so that no loss favours its own."""
    fit, points = outcome.focus, outcome.scene.points
    residuals, typical = fit.sorted_residuals, _typical(fit)
    if typical <= outcome.rounding:
        return Explanation(
            "At least half the points lie exactly on the curve, so there is no noise to model. "
            "Lower the degree, or add points."
        )
    settings = replace(outcome.scene.settings, sigma=None, losses=DEFAULT_LOSSES)
    usual = fit_losses(
        points.x, points.y, settings, progress, also=points.predictors
    ).by_loss.values()
    noisy = [each.sorted_residuals for each in usual if _typical(each) > outcome.rounding]
    suited = {
        law: max(noisy or [residuals], key=partial(log_likelihood, law))
        for law in NOISE_LAWS.values()
    }
    reach = rounded_up(np.clip(1.05 * np.abs(residuals).max(), 4 * typical, 12 * typical))
    width = 4 * typical / len(residuals) ** (1 / 3)  # Freedman and Diaconis's rule.
    bins = 2 * int(np.clip(reach / width, 4, 30)) + 1
    counts, edges = np.histogram(residuals, bins, (-reach, reach))
    heights = counts / (len(residuals) * 2 * reach / bins)
    series = [
        Series("", (edges[1:] + edges[:-1]) / 2, heights, "bars", "neutral", opacity=0.25),
        Series("", edges.repeat(2), np.pad(heights.repeat(2), 1), "solid", "neutral", 1),
    ]

    r = reach * np.linspace(-1, 1, 201)
    scores = {law: log_likelihood(law, own) for law, own in suited.items()}
    for law in scores:
        density = np.exp(law.log_density(r, law.likeliest_scale(suited[law])))
        series.append(Series(law.label, r, density, "line", LOSSES[law.loss].tone))
    top = rounded_up(1.05 * max(each.y.max() for each in series))
    x = Axis(f"Residual of the {fit.loss.label} fit", (-reach, reach))
    best = max(scores, key=scores.__getitem__)
    lines = []
    for law, score in scores.items():
        line = f"{law.label} {signed(score, 1)}, so {LOSSES[law.loss].label} loss"
        lines.append(f"{line}: likeliest" if law is best else line)
    if beyond := len(residuals) - int(counts.sum()):
        lines.append(f"Off the chart, but counted: {counted(beyond, 'point')}.")
    return Explanation(
        "\n".join(
            ["Each law's log-likelihood at its best fit, and the loss that it leads to:", *lines]
        ),
        (Chart("", x, Axis("Density", (0, top)), tuple(series)),),
    )
