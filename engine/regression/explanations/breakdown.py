"""Move more and more of the points to where one outlier is, and see when each loss gives way."""

from dataclasses import replace

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.chart import Axis, Chart, Series, floats, rounded_up
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import listed
from noisescope.engine.progress import Progress
from noisescope.engine.regression.diagnostics.outcome import Outcome, distances
from noisescope.engine.regression.explanations.explanation import Explanation, thinned
from noisescope.engine.regression.fitting.fit import fit_losses

SHARES = np.arange(0, 61, 4) / 100
_MOST_POINTS, _REPEATS = 200, 3
_FAR = 2  # In Welsch's σ. Beyond it, a point's weight is under 2%.


def errors(
    outcome: Outcome, marked_point: int, progress: Progress
) -> tuple[Floats, dict[str, Floats]]:
    """The shares reached, and each loss's distance at them: the median of a few random orders."""
    scene, sigma = outcome.scene, outcome.welsch.unit
    points, rng = scene.points, np.random.default_rng(0)
    settings = replace(scene.settings, losses=scene.settings.losses or (scene.view.focus,))
    some = thinned(scene.points, _MOST_POINTS)
    some = some[
        (np.abs(outcome.residuals(outcome.welsch)[some]) <= _FAR * sigma) & (some != marked_point)
    ]
    x, y = points.x[some], points.y[some]
    if len(x) < 3 * len(outcome.welsch.estimate):
        raise InputError(
            "Too few points lie near the curve to spoil 60% of them. Add points, lower the "
            "degree, or raise σ."
        )
    clean = fit_losses(x, y, settings, progress).by_loss
    generator = scene.data.generator
    references = dict.fromkeys(clean, generator.truth) if generator else clean
    cluster_x = points.x[marked_point] + 0.01 * np.ptp(x) * rng.standard_normal(len(x))
    cluster_y = points.y[marked_point] + 0.25 * sigma * rng.standard_normal(len(x))
    counts = np.unique(np.round(SHARES * len(x)))
    orders = [rng.permutation(len(x)) for _ in range(_REPEATS)]

    found = np.empty((len(clean), len(counts), _REPEATS))
    for step, count in enumerate(counts):
        progress.report("Adding outliers", step / len(counts))
        for repeat, order in enumerate(orders):
            moved = order < count
            spoiled = np.where(moved, cluster_x, x), np.where(moved, cluster_y, y)
            fits = fit_losses(*spoiled, settings, progress).by_loss
            found[:, step, repeat] = [*distances(fits, references, scene).values()]
    return counts / len(x), dict(zip(clean, np.median(found, axis=2), strict=True))


def explain(outcome: Outcome, marked_point: int, progress: Progress) -> Explanation:
    limit = outcome.welsch.unit
    if abs(outcome.residuals(outcome.welsch)[marked_point]) <= _FAR * limit:
        return Explanation(
            "The marked point is not far from the Welsch fit. Drag a point well away from the "
            "curve, and this panel shows what happens as more and more join it."
        )
    shares, found = errors(outcome, marked_point, progress)
    series = [Series("", floats(0, 1), floats(limit, limit), "dashes", "neutral", 1.2)]
    verdicts = []
    for key, gaps in found.items():
        loss = outcome.fits.by_loss[key].loss
        series.append(Series("", shares, gaps, "line", loss.tone))
        broken = shares[gaps > max(limit, 2 * gaps[0])]  # The degree may not suit the truth.
        verdicts.append(
            f"{loss.label} at {broken[0]:.0%}" if len(broken) else f"{loss.label} never"
        )
    top = rounded_up(1.05 * max(1.5 * limit, *(float(each.max()) for each in found.values())))
    reference = "the truth" if outcome.scene.data.generator else "the clean fit"
    return Explanation(
        "More and more of the clean points are moved to where the marked point is. A fit has given "
        f"way once its error doubles and passes the dashed line, Welsch's σ: {listed(verdicts)}.",
        (
            Chart(
                "",
                Axis("Share of outliers", (0, 0.62), "share"),
                Axis(f"Distance from {reference}", (-0.02 * top, top)),
                tuple(series),
            ),
        ),
    )
