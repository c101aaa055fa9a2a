"""The residuals' histogram under three noise laws, each of which leads to a loss."""

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.chart import Axis, Chart, Series, rounded_up
from noisescope.engine.phrases import counted, signed
from noisescope.engine.progress import Progress
from noisescope.engine.regression.noise import NOISE_LAWS, NoiseLaw
from noisescope.engine.regression.outcome import Outcome
from noisescope.engine.regression.panels.explanation import Explanation


def log_likelihood(law: NoiseLaw, residuals: Floats) -> float:
    """At the scale that suits the law best."""
    return float(law.log_density(residuals, law.likeliest_scale(residuals)).sum())


def explain(outcome: Outcome, held: int, progress: Progress) -> Explanation:
    fit = outcome.focus
    residuals = fit.sorted_residuals
    typical = float(np.quantile(np.abs(residuals), 0.5, method="lower"))
    if typical <= 1e-9 * np.abs(fit.basis_weights).max():
        return Explanation(
            "At least half the points lie exactly on the curve, so there is no noise to model. "
            "Lower the degree, or add points."
        )
    reach = rounded_up(np.clip(1.05 * np.abs(residuals).max(), 4 * typical, 12 * typical))
    width = 4 * typical / len(residuals) ** (1 / 3)  # Freedman and Diaconis's rule.
    bins = 2 * int(np.clip(reach / width, 4, 30)) + 1
    counts, edges = np.histogram(residuals, bins, (-reach, reach))
    heights = counts / (len(residuals) * 2 * reach / bins)
    series = [Series("", (edges[1:] + edges[:-1]) / 2, heights, "bars", "neutral", opacity=0.5)]

    r = reach * np.linspace(-1, 1, 201)
    scores = {law: log_likelihood(law, residuals) for law in NOISE_LAWS.values()}
    for law in scores:
        density = np.exp(law.log_density(r, law.likeliest_scale(residuals)))
        series.append(Series(law.label, r, density, "line", law.loss.tone))
    top = rounded_up(1.05 * max(each.y.max() for each in series))
    x = Axis(f"Residual of the {fit.loss.label} fit", (-reach, reach))
    best = max(scores, key=scores.__getitem__)
    lines = [
        f"{law.label} → {law.loss.label} loss: {signed(score, 1)}{'  ← likeliest' * (law is best)}"
        for law, score in scores.items()
    ]
    if beyond := len(residuals) - int(counts.sum()):
        lines.append(f"Off the chart, but counted: {counted(beyond, 'point')}.")
    return Explanation(
        "\n".join(["Each noise law, the loss that it leads to, and its log-likelihood:", *lines]),
        (Chart("", x, Axis("Density", (0, top)), tuple(series)),),
    )
