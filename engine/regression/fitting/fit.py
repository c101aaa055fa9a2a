"""Fit one curve under every loss."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from noisescope.engine.arrays import Floats
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import counted, listed
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.regression.fitting.basis import Basis
from noisescope.engine.regression.fitting.losses import DEFAULT_LOSSES, LOSSES, Loss
from noisescope.engine.regression.fitting.model import Model
from noisescope.engine.regression.fitting.nonconvex import SAME_CURVE
from noisescope.engine.regression.fitting.nonlinear.curves import CURVES, BuiltIn, names_of
from noisescope.engine.regression.fitting.nonlinear.formula import parse_formula
from noisescope.engine.regression.fitting.nonlinear.solver import CurveSolver
from noisescope.engine.regression.fitting.nonlinear.typed import Typed
from noisescope.engine.regression.fitting.solver import Solver

MAX_DEGREE = 12
POLYNOMIAL, FORMULA = "polynomial", "formula"
_LARGEST = 1e100  # Squares of residuals must stay finite.


@dataclass(frozen=True)
class Settings:
    """Which curve to fit, and under which losses.

    Parameters
    ----------
    degree : int, default=1
        Of the polynomial, up to 12.
    sigma : float, optional
        The residual at which the losses with a σ bend, in the units of y. By default, each loss's
        tuning constant times a robust estimate of the noise.
    ridge : float, default=0.0
        λ in: mean loss + λ‖w‖², where w is on powers of x mapped to [−1, 1], the intercept is
        free, and a loss with a σ is multiplied by σ².
    losses : tuple of str, default=("squared", "absolute", "cauchy", "welsch")
        Any of those, "huber" and "tukey".
    curve : str, default="polynomial"
        Or "exponential", "power", "saturation", "dose-response", "log-dose-response", "peak" or
        "formula". Only a polynomial has a degree and a ridge.
    baseline : bool, optional
        Whether a constant is added to a built-in curve. By default, only to the exponential.
    formula : str
        For the curve "formula": arithmetic in x, in which every other name is a parameter.
    """

    degree: int = 1
    sigma: float | None = None
    ridge: float = 0.0
    losses: tuple[str, ...] = DEFAULT_LOSSES
    curve: str = POLYNOMIAL
    baseline: bool | None = None
    formula: str = ""

    @property
    def is_polynomial(self) -> bool:
        return self.curve == POLYNOMIAL


@dataclass(frozen=True, eq=False)
class Fit:
    """One loss's curve. Call it with an array of x to evaluate it there.

    With further predictors, give a row for x and one for each; or x alone, for the curve at their
    means.

    Attributes
    ----------
    coefficients : ndarray of shape (n_parameters,)
        On ascending powers of x, and then on each further predictor; or the curve's parameters.
    objective : float
        The loss summed over the points, without the ridge.
    sigma : float or None
        The σ that was used. None for a loss that has none.
    """

    loss: Loss
    sigma: float | None
    model: Model
    estimate: Floats
    sorted_residuals: Floats  # In order of x, then y.
    sorted_x: Floats  # With further predictors, a row for each.
    level: float  # The size of y, against which rounding errors are judged.
    ridge: float = 0.0

    def __call__(self, x: ArrayLike) -> Floats:
        return self.model.values(self.estimate, np.atleast_1d(np.asarray(x, dtype=float)))

    @property
    def is_linear(self) -> bool:
        return isinstance(self.model, Basis)

    @property
    def basis(self) -> Basis:
        """Of a polynomial."""
        assert isinstance(self.model, Basis)
        return self.model

    @property
    @np.errstate(over="ignore")
    def coefficients(self) -> Floats:
        """Far from 0, those on powers of x cancel badly: call the fit instead."""
        values = self.model.parameters(self.estimate)
        is_logarithm = [name in self.model.logarithmic for name in self.model.names]
        return np.where(is_logarithm, np.exp(values), values)

    @cached_property
    def objective(self) -> float:
        """The loss summed over the points, without the ridge."""
        return float(self.loss.rho(self.sorted_residuals / (self.sigma or 1)).sum())

    @cached_property
    def error(self) -> float:
        """The root mean square of the residuals."""
        return float(np.sqrt(np.mean(np.square(self.sorted_residuals))))

    @cached_property
    def median_residual(self) -> float:
        """Of their sizes: by how much the curve misses a typical point."""
        return float(np.median(np.abs(self.sorted_residuals)))

    @cached_property
    def unit(self) -> float:
        """The residual at which the loss bends: σ, or without one twice the median residual."""
        if self.sigma is not None:
            return self.sigma
        return max(2 * self.median_residual, 1e-12 * self.level, 1e-100)

    def weights(self, residuals: Floats) -> Floats:
        """From 0 to 1. The absolute loss's 1/|r| is scaled so that the nearer half have 1."""
        return np.minimum(self.loss.weight(residuals / self.unit), 1)

    def cost(self, residuals: Floats) -> Floats:
        """Each residual's loss as it is weighed against the ridge."""
        return self.loss.rho(residuals / (self.sigma or 1)) * (self.sigma or 1) ** 2

    @property
    def slopes(self) -> Floats:
        """What the ridge penalises: the weights on t, t², …, with x mapped to t in [−1, 1]."""
        return (self.estimate @ self.basis.powers)[1:]

    def ridge_cost(self, ridge: float) -> float:
        return ridge * float(self.slopes @ self.slopes)


@dataclass(frozen=True, eq=False)
class Fits:
    """What `fit_losses` found.

    Attributes
    ----------
    by_loss : dict of str to Fit
        By the keys in `Settings.losses`.
    notes : tuple of str
        Any doubt about the fits.
    """

    by_loss: dict[str, Fit]
    notes: tuple[str, ...]


def fit_losses(
    x: ArrayLike,
    y: ArrayLike,
    settings: Settings | None = None,
    progress: Progress = UNWATCHED,
    *,
    also: Mapping[str, ArrayLike] | None = None,
) -> Fits:
    """Fit a curve under each of several losses.

    The result depends on the set of points alone, not on their order or on any earlier fit.

    Parameters
    ----------
    x, y : array-like of shape (n_points,)
    settings : Settings, optional
        By default, a straight line under four losses.
    progress : Progress, optional
        Receives reports, and can cancel the work.
    also : mapping of str to array-like of shape (n_points,), optional
        Further predictors, by name. Each adds a straight-line term to a polynomial.

    Returns
    -------
    Fits

    Raises
    ------
    InputError
        If a value or a setting cannot be used, or the points do not determine the curve.
    """
    settings = settings or Settings()
    solver, inputs = _solver(x, y, also or {}, settings, progress)
    fits = {}
    for loss in LOSSES.values():
        if loss.key in settings.losses:
            sigma = None if loss.tuning is None else settings.sigma or loss.tuning * solver.noise
            fits[loss.key] = Fit(
                loss,
                sigma,
                solver.model,
                *solver.best(loss, sigma),
                inputs,
                solver.level,
                settings.ridge,
            )
    notes = solver.model.doubts if isinstance(solver, Solver) else []
    if settings.sigma is None and any(fit.sigma for fit in fits.values()) and solver.is_exact:
        notes.append("At least half the points lie exactly on one curve, so σ is close to 0.")
    return Fits(fits, tuple(notes))


def other_minima(
    x: Floats, y: Floats, settings: Settings, fit: Fit, progress: Progress = UNWATCHED
) -> list[Fit]:
    """The other local minima of the objective of which `fit` is the lowest, lowest first."""
    if fit.sigma is None or fit.loss.convex:
        return []
    solver = _solver(x, y, {}, settings, progress)[0]
    assert isinstance(solver, Solver)
    return [
        replace(fit, estimate=weights, sorted_residuals=residuals)
        for weights, residuals in solver.minima(fit.loss, fit.sigma)
        if np.linalg.norm(weights - fit.estimate) > SAME_CURVE * fit.sigma
    ]


def _solver(
    x: ArrayLike,
    y: ArrayLike,
    also: Mapping[str, ArrayLike],
    settings: Settings,
    progress: Progress,
) -> tuple[Solver | CurveSolver, Floats]:
    """With the predictors in its order of the points."""
    x, y, *others = (np.asarray(each, dtype=float) for each in (x, y, *also.values()))
    _check_values(x, y, *others)
    _check(settings, bool(also))
    x, y, *others = _sorted(x, y, *others)
    inputs = np.array([x, *others]) if others else x
    if settings.is_polynomial:
        degree = settings.degree
        _check_spread(x, degree + 1, "A line" if degree == 1 else f"A curve of degree {degree}")
        if len(x) <= degree + len(also):
            needed = degree + 1 + len(also)
            raise InputError(f"{needed} parameters need as many points; these data have {len(x)}.")
        return Solver(*Basis.on(inputs, degree, tuple(also)), y, settings.ridge, progress), inputs
    if settings.curve == FORMULA:
        formula = parse_formula(settings.formula)
        _check_spread(x, len(formula.names), "This formula")
        return CurveSolver(Typed(formula, x, y), x, y, progress), x
    curve = CURVES[settings.curve]
    _check_spread(x, len(names_of(curve, settings.baseline)), "This curve")
    return CurveSolver(BuiltIn(curve, settings.baseline, x), x, y, progress), x


def _sorted(x: Floats, *others: Floats) -> list[Floats]:
    """By x, then by each of the others."""
    # A series in time is in order but for any dragged points, and there a merge sort is quickest.
    is_nearly_sorted = 100 * np.count_nonzero(x[1:] < x[:-1]) < len(x)
    order = x.argsort(kind="stable" if is_nearly_sorted else None)
    ascending = x[order]
    if (ascending[1:] == ascending[:-1]).any():  # Sorting on two keys takes five times as long.
        order = np.lexsort((*others[::-1], x))
    return [ascending, *(each[order] for each in others)]


def _check_values(x: Floats, *others: Floats) -> None:
    if x.ndim != 1 or any(each.shape != x.shape for each in others):
        raise InputError("x and y must be two lists of numbers of the same length.")
    if not all(np.abs(values).max(initial=0) < _LARGEST for values in (x, *others)):
        raise InputError(f"Every x and y must be a number smaller in size than {_LARGEST:g}.")


def _check(settings: Settings, has_predictors: bool) -> None:
    if settings.curve not in (curves := (POLYNOMIAL, *CURVES, FORMULA)):
        raise InputError(
            f"There is no curve called {settings.curve}. There are {listed(curves, len(curves))}."
        )
    if not settings.is_polynomial and (settings.ridge or has_predictors):
        what = "a ridge" if settings.ridge else "further predictors"
        raise InputError(f"Only a straight line or a polynomial can have {what}.")
    if not 0 <= settings.degree <= MAX_DEGREE:
        raise InputError(f"The degree must be between 0 and {MAX_DEGREE}.")
    if settings.sigma is not None and not 1e-30 < settings.sigma < 1e30:
        raise InputError("σ must be a positive number, between 1e-30 and 1e30.")
    if not 0 <= settings.ridge < 1e30:
        raise InputError("The ridge λ must be 0 or a positive number below 1e30.")
    if unknown := sorted(set(settings.losses) - set(LOSSES)):
        raise InputError(f"There is no loss called {unknown[0]}. There are {listed([*LOSSES])}.")


def _check_spread(x: Floats, needed: int, curve: str) -> None:
    distinct = int(np.count_nonzero(x[1:] != x[:-1])) + (len(x) > 0)
    if distinct < needed:
        found = counted(len(x), "point") if distinct == len(x) else f"only {distinct}"
        raise InputError(
            f"{curve} needs points at {counted(needed, 'different x value')}; these data "
            f"have {found}."
        )
