"""Fit one polynomial under every loss."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from noisescope.engine.arrays import Floats
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import counted
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.regression.basis import Basis
from noisescope.engine.regression.convex import least_absolute, least_squares
from noisescope.engine.regression.losses import ABSOLUTE, LOSSES, SQUARED, Loss
from noisescope.engine.regression.problem import Problem
from noisescope.engine.regression.scale import SMALLEST, s_estimate
from noisescope.engine.regression.search import SAMPLE_POINTS, exact_fits, lowest_minimum

MAX_DEGREE = 12
_LARGEST = 1e100  # Squares of residuals must stay finite.


@dataclass(frozen=True)
class Settings:
    """`sigma` None means automatic. `ridge` is λ in: mean loss + λ‖w‖², where w is on powers of x
    mapped to [−1, 1], the intercept is free, and a loss with a σ is multiplied by σ²."""

    degree: int = 1
    sigma: float | None = None
    ridge: float = 0.0


@dataclass(frozen=True, eq=False)
class Fit:
    """Call it to evaluate the curve.

    `objective` sums the loss over the points, without the ridge.
    """

    loss: Loss
    sigma: float | None
    objective: float
    basis: Basis
    basis_weights: Floats

    def __call__(self, x: ArrayLike) -> Floats:
        return self.basis_weights @ self.basis.at(np.atleast_1d(np.asarray(x, dtype=float)))

    @property
    def coefficients(self) -> Floats:
        """On ascending powers of raw x. Far from 0 these cancel badly: call the fit instead."""
        return self.basis.raw_coefficients(self.basis_weights)


@dataclass(frozen=True, eq=False)
class Fits:
    by_loss: dict[str, Fit]
    notes: tuple[str, ...]


def fit_losses(
    x: ArrayLike, y: ArrayLike, settings: Settings | None = None, progress: Progress = UNWATCHED
) -> Fits:
    """The result depends on the set of points alone, not on their order or on any earlier fit."""
    settings = settings or Settings()
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    _check(x, y, settings)
    order = np.lexsort((y, x))
    x, y = x[order], y[order]
    _check_spread(x, settings.degree)

    centre, spread = _location_and_spread(y)
    basis, design = Basis.on(x, settings.degree)
    penalty = np.sqrt(settings.ridge) * basis.powers.T[1:]
    problem = Problem(design, (y - centre) / spread, penalty)
    # Dividing y by its spread divides |r| by it once, and everything else twice.
    for_absolute = Problem(design, problem.y, penalty * np.sqrt(spread))
    solved = {SQUARED: least_squares(problem), ABSOLUTE: least_absolute(for_absolute, progress)}

    sample = problem.sample(SAMPLE_POINTS)
    starts = np.vstack([*solved.values(), exact_fits(sample)])
    noise, resistant = s_estimate(problem, sample, starts, progress)
    starts = np.vstack([resistant, starts])

    fits = {}
    for loss in LOSSES.values():
        sigma = None
        if loss.tuning is not None:
            sigma = settings.sigma or loss.tuning * noise * spread
            solved[loss] = lowest_minimum(problem, sample, loss, sigma / spread, starts, progress)
        residuals = problem.residuals(solved[loss]) * spread
        weights = solved[loss] * spread
        weights[0] += centre
        objective = float(loss.rho(residuals / (sigma or 1)).sum())
        fits[loss.key] = Fit(loss, sigma, objective, basis, weights)

    notes = []
    if noise <= SMALLEST and settings.sigma is None:
        notes.append("At least half the points lie exactly on one curve, so σ is close to 0.")
    return Fits(fits, tuple(notes))


def _check(x: Floats, y: Floats, settings: Settings) -> None:
    if x.shape != y.shape or x.ndim != 1:
        raise InputError("x and y must be two lists of numbers of the same length.")
    if not (np.abs(np.concatenate([x, y])) < _LARGEST).all():
        raise InputError(f"Every x and y must be a number smaller in size than {_LARGEST:g}.")
    if not 0 <= settings.degree <= MAX_DEGREE:
        raise InputError(f"The degree must be between 0 and {MAX_DEGREE}.")
    if settings.sigma is not None and not 1e-30 < settings.sigma < 1e30:
        raise InputError("σ must be a positive number, between 1e-30 and 1e30.")
    if not 0 <= settings.ridge < 1e30:
        raise InputError("The ridge λ must be 0 or a positive number below 1e30.")


def _check_spread(x: Floats, degree: int) -> None:
    distinct = int(np.count_nonzero(np.diff(x))) + (len(x) > 0)
    if distinct <= degree:
        curve = "A line" if degree == 1 else f"A curve of degree {degree}"
        found = counted(len(x), "point") if distinct == len(x) else f"only {distinct}"
        raise InputError(
            f"{curve} needs points at {counted(degree + 1, 'different x value')}; these data "
            f"have {found}."
        )


def _location_and_spread(y: Floats) -> tuple[float, float]:
    centre = float(np.median(y))
    distance = np.abs(y - centre)
    # The floor keeps the wildest point within 1e30 spreads, so that its square is finite.
    spread = max(float(np.median(distance) or distance.mean()), 1e-30 * float(distance.max()))
    return centre, spread or abs(centre) or 1.0
