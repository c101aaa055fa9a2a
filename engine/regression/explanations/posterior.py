"""The ridge as a Gaussian prior, and Bayes' rule for Gaussian noise."""

from dataclasses import dataclass, replace

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.chart import Series
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import figure
from noisescope.engine.progress import Progress
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.explanations.explanation import (
    Explanation,
    across,
    like_main_plot,
    thinned,
)
from noisescope.engine.regression.fitting.fit import Fit, fit_losses

_DRAWS = 14


@dataclass(frozen=True, eq=False)
class RidgePosterior:
    """Over curves, for noise of precision β, and weights of precision τ with a free intercept."""

    mean: Fit
    beta: float
    tau: float
    root: Floats  # Its square is the covariance of the basis weights, times β.

    def deviation(self, x: Floats) -> Floats:
        spread = np.linalg.norm(self.root.T @ self.mean.basis.at(x), axis=0)
        return np.asarray(spread / np.sqrt(self.beta))


def infer(outcome: Outcome) -> RidgePosterior:
    """β is the true one for pure Gaussian noise, and else from the squared fit's residuals."""
    scene, fit = outcome.scene, outcome.fits.by_loss["squared"]
    count, ridge, generator = len(scene.points), scene.settings.ridge, scene.exact_generator
    size = scene.settings.degree + 1
    # The basis is orthogonal on the points, so their Gram matrix is n·I.
    stacked = np.vstack([np.eye(size), fit.basis.penalty(ridge)])
    root = np.linalg.inv(np.linalg.qr(stacked, mode="r")) / np.sqrt(count)
    spare = count - count * float(np.square(root).sum())  # Less the fit's degrees of freedom.
    if (
        generator
        and generator.noise == "gaussian"
        and generator.noise_level
        and not generator.outlier_share
    ):
        variance = generator.noise_level**2
    elif spare > 0.5 and fit.error > outcome.rounding:
        variance = count * fit.error**2 / spare
    else:
        raise InputError(
            "The curve passes through every point, so nothing shows how large the noise is. "
            "Lower the degree, or raise the ridge λ."
        )
    return RidgePosterior(fit, 1 / variance, ridge * count / variance, root)


def explain(outcome: Outcome, marked_point: int, progress: Progress) -> Explanation:
    scene, focus, posterior = outcome.scene, outcome.focus, infer(outcome)
    points, settings, x, fit = scene.points, scene.settings, across(scene), posterior.mean
    some, margin = thinned(scene.points, 300), 1.96 * posterior.deviation(x)
    band = Series("95% band", x, fit(x) + margin, "band", 0, opacity=0.25, base=fit(x) - margin)
    dots = Series("", points.x[some], points.y[some], "dots", "muted", 5)
    noise = f"n = {len(points):,} and β = {figure(posterior.beta)}"
    if not settings.ridge or not settings.degree:
        return Explanation(
            "The prior is flat, and only then is the MAP fit the MLE. For a Gaussian prior, raise "
            f"the ridge λ, at degree 1 or more. The band assumes Gaussian noise, with {noise}.",
            (like_main_plot(scene, "Posterior", band, Series("MLE", x, fit(x), "line", 0), dots),),
        )

    plain = replace(settings, ridge=0.0, losses=("squared", focus.loss.key))
    likeliest = fit_losses(points.x, points.y, plain, progress).by_loss
    t = (x - fit.basis.centre) / fit.basis.half_width
    weights = np.random.default_rng(0).standard_normal((settings.degree, _DRAWS)).T
    draws = weights @ np.vander(t, settings.degree + 1, increasing=True).T[1:]
    draws = points.y.mean() + draws / np.sqrt(posterior.tau)
    mle = Series("MLE", x, likeliest["squared"](x), "dashes", "text", 1.3)
    return Explanation(
        f"With {noise}, λ = τ/(nβ) = {figure(settings.ridge)} means a prior precision τ = "
        f"{figure(posterior.tau)}. These charts assume Gaussian noise. Dashed on the plot is the "
        f"{focus.loss.label} fit without the ridge.",
        (
            like_main_plot(
                scene,
                "Prior draws, pinned in the middle",
                Series("", x, draws, "solid", "neutral", 1),
                bare=True,
            ),
            like_main_plot(
                scene, "Posterior", band, Series("MAP", x, fit(x), "line", 0), mle, dots
            ),
        ),
        (Series("", x, likeliest[focus.loss.key](x), "dashes", "text", 1.3, end_label="λ = 0"),),
    )
