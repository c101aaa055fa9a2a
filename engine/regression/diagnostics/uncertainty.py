"""How sure a fit is: 95% intervals for its parameters, a band around its curve, and R²."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from noisescope.engine.arrays import Floats, Mask
from noisescope.engine.phrases import listed
from noisescope.engine.regression.diagnostics.profile import profile_of
from noisescope.engine.regression.diagnostics.tails import log_f_tail, t_bound
from noisescope.engine.regression.diagnostics.triangle import triangle_of
from noisescope.engine.regression.fitting.fit import Fit
from noisescope.engine.regression.fitting.losses import ABSOLUTE, SQUARED
from noisescope.engine.regression.fitting.nonlinear.curves import BuiltIn
from noisescope.engine.regression.fitting.nonlinear.separable import Separable

NO_SHAPE = "This curve fits the points hardly better than a level line."
_TOO_FEW = "There are too few points for intervals."
_NOTABLY, _TOO_FAR = 1.1, 10  # How far a profile reaches, over how far the tangent does.
_WIDEST_RATIO = math.log(1e4)  # Of the ends of an interval, for a dose or a width.
_BY_CHANCE = 0.01, 0.001  # For one entry of θ, and for more, which try more shapes on the noise.


@dataclass(frozen=True)
class Parameter:
    """`low` and `high` bound its 95% interval, and are NaN where there is none."""

    name: str
    value: float
    low: float = math.nan
    high: float = math.nan
    is_determined: bool = True


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """What `uncertainty_of` found.

    Attributes
    ----------
    parameters : tuple of Parameter
        Each has a `name`, a `value`, and the `low` and `high` ends of its 95% interval.
    r_squared : float
        The share of y's variance that the curve explains, with each point at its weight.
    doubt : str
        Why any interval is missing.
    """

    fit: Fit
    parameters: tuple[Parameter, ...]
    r_squared: float
    doubt: str = ""
    root: Floats | None = None  # Its square is the estimate's covariance.
    t: float = math.nan

    def margin(self, x: ArrayLike) -> Floats:
        """Half the height of the curve's 95% band at each x."""
        gradient = self.fit.model.gradient(self.fit.estimate, np.atleast_1d(np.asarray(x, float)))
        if self.root is None:
            return np.full(gradient.shape[1], np.nan)
        with np.errstate(over="ignore", invalid="ignore"):
            return np.asarray(self.t * np.linalg.norm(self.root.T @ gradient, axis=0))


@np.errstate(all="ignore")
def uncertainty_of(fit: Fit) -> Uncertainty:
    """A fit's 95% intervals and its R². They assume independent noise of one size."""
    model, residuals = fit.model, fit.sorted_residuals
    freedom, weights = len(residuals) - len(fit.estimate), fit.weights(residuals)
    y = fit(fit.sorted_x) + residuals
    left, around_mean = weights @ residuals**2, weights @ (y - weights @ y / weights.sum()) ** 2
    is_flat = around_mean <= len(y) * (1e-13 * fit.level) ** 2
    r_squared = math.nan if is_flat else float(1 - left / around_mean)
    bare = tuple(
        Parameter(name, value, is_determined=math.isfinite(value))
        for name, value in zip(model.names, fit.coefficients.tolist(), strict=True)
    )
    shapeless = tuple(replace(each, is_determined=False) for each in bare)
    if is_flat and isinstance(model, Separable) and model.linear < len(bare):
        return Uncertainty(fit, shapeless, r_squared, "With every y the same, any shape would do.")
    obstacle = _obstacle(fit, freedom, y)
    if obstacle and (fit.is_linear or freedom < 1):
        return Uncertainty(fit, bare, r_squared, obstacle)

    gradient = model.gradient(fit.estimate, fit.sorted_x)
    # Even without intervals, a curve must say which of its parameters mean nothing.
    if obstacle == _TOO_FEW:
        weights, noise = np.ones_like(weights), math.sqrt(residuals @ residuals / freedom)
    else:
        noise = 1e-12 * fit.level if obstacle else _noise(fit, freedom)
    # A point that the loss ignores tells nothing, however far out in x it lies.
    shares = np.ones_like(weights) if fit.loss is ABSOLUTE else weights / weights.mean()
    if not (np.isfinite(gradient).all() and noise >= 0 and np.isfinite(noise)):
        return Uncertainty(fit, bare, r_squared, "Too few points have any weight for an interval.")
    triangle = triangle_of((gradient * np.sqrt(shares)).T)
    lengths = np.linalg.norm(triangle, axis=0) + 1e-140
    _, sizes, ways = np.linalg.svd(triangle / lengths)
    unit_root = ways.T / np.maximum(sizes, 1e-14 if fit.is_linear else 1e-8)
    ignored = 0 if fit.loss is ABSOLUTE else np.count_nonzero(weights < 0.1)
    root, t = noise * unit_root / lengths[:, None], t_bound(0.05, max(freedom - int(ignored), 1))
    values, spreads = model.parameters(fit.estimate), model.jacobian(fit.estimate) @ root
    reaches = np.tile(t * np.linalg.norm(spreads, axis=1), (2, 1))  # Below and above.

    loose = ~np.isfinite(reaches[0] + fit.coefficients)
    if isinstance(model, Separable):
        if _has_no_shape(fit, model, gradient, weights):
            doubt = NO_SHAPE if r_squared < 0.5 else _undetermined(shapeless)
            return Uncertainty(fit, shapeless, r_squared, doubt)
        inflation = np.square(unit_root).sum(axis=1)
        could_be_zero = t * np.linalg.norm(root, axis=1) > np.abs(fit.estimate)
        is_free = (inflation > 1e13) | ((inflation > 1e3) & could_be_zero)
        # No built-in parameter is redundant, so this fit has run off towards another curve.
        if isinstance(model, BuiltIn) and (inflation[model.linear :] > 1e13).any():
            is_free[model.linear :] = True
        if t * noise > 1e-9 * fit.level and not is_free[model.linear :].all():
            strides = _strides(fit, model, t * root, is_free)
            found = profile_of(fit, model, shares, t * noise, strides)
            further = np.array([values - found.lows, found.highs - values])
            is_free[model.linear :] |= found.is_open
            loose |= (further > _TOO_FAR * reaches).any(axis=0)
            reaches = np.where(further > _NOTABLY * reaches, further, reaches)
        is_logarithm = np.isin(model.names, [*model.logarithmic])
        loose |= is_logarithm & (reaches.sum(axis=0) > _WIDEST_RATIO)
        loose |= _follows(spreads, np.concatenate([root[is_free], spreads[loose]]))
    if obstacle:
        reaches[:] = np.nan
    parameters = tuple(
        Parameter(each.name, each.value, is_determined=False)
        if is_loose
        else Parameter(each.name, each.value, *_ends(value, reach, each.name in model.logarithmic))
        for each, value, reach, is_loose in zip(bare, values, reaches.T, loose, strict=True)
    )
    doubt = _undetermined(parameters) or obstacle
    return Uncertainty(fit, parameters, r_squared, doubt, None if obstacle else root, t)


def _undetermined(parameters: tuple[Parameter, ...]) -> str:
    names = [each.name for each in parameters if not each.is_determined]
    return f"These points do not determine {listed(names)}." if names else ""


def _obstacle(fit: Fit, freedom: int, y: Floats) -> str:
    if fit.ridge:
        return "A ridge biases the parameters on purpose, so they have no intervals."
    if freedom < (1 if fit.loss is SQUARED else 4):
        return _TOO_FEW
    some = slice(None, None, len(y) // 2000 + 1)
    sizes = np.abs([fit.sorted_residuals[some], y[some] - np.sort(y[some])[len(y[some]) // 2]])
    miss, spread = np.sort(sizes)[:, sizes.shape[1] // 2]
    if fit.loss is not SQUARED and miss <= 1e-7 * (spread or fit.level):
        return "Half the points lie exactly on the curve, so a robust fit has no intervals."
    return ""


def _noise(fit: Fit, freedom: int) -> float:
    """The noise at which least squares would be as unsure as this loss is."""
    residuals, size = fit.sorted_residuals, len(fit.estimate)
    if fit.loss is ABSOLUTE:
        # From the span of the middle residuals (McKean and Schrader, 1984), less the exact zeros.
        free = np.sort(np.delete(residuals, np.abs(residuals).argpartition(size - 1)[:size]))
        reach = min(1.96 * math.sqrt(freedom) / 2, (freedom - 1) / 2)
        ends = np.interp((freedom - 1) / 2 + np.array([-reach, reach]), np.arange(freedom), free)
        return float(np.ptp(ends) * (freedom + 1) / (4 * reach)) or math.nan
    u = residuals / (fit.sigma or 1)
    weights = fit.loss.weight(u)
    slopes = fit.loss.curvature(u, weights)
    # Huber's (1973) form of the sandwich, with his correction for few points.
    correction = 1 + size / len(u) * slopes.var() / slopes.mean() ** 2
    pulls = weights * residuals
    return float(correction * np.sqrt(pulls @ pulls / freedom) / slopes.mean())


def _strides(fit: Fit, model: Separable, root: Floats, is_free: Mask) -> Floats:
    """For each entry of θ, the tangent's way to its interval's end, unless that says nothing."""
    own, theta = root[model.linear :], fit.estimate[None, model.linear :]
    strides = own @ own.T / np.linalg.norm(own, axis=1, keepdims=True)
    is_free = is_free[model.linear :] | ~np.isfinite(strides).all(axis=1)
    alone = np.diag(np.where(is_free, model.sizes(theta)[0] / 2, strides.diagonal()))
    return alone if is_free.any() else strides


def _has_no_shape(fit: Fit, model: Separable, gradient: Floats, weights: Floats) -> bool:
    """Whether it fits no better than its baseline alone, so that any shape would do."""
    y = fit(fit.sorted_x) + fit.sorted_residuals
    is_level = np.ptp(gradient[: model.linear], axis=1) == 0
    if is_level.all() or model.linear == len(gradient):
        return False
    flat = weights @ (y - is_level.any() * (weights @ y) / weights.sum()) ** 2
    left = max(float(weights @ fit.sorted_residuals**2), len(y) * (1e-12 * fit.level) ** 2)
    # Weights shrink the noise's squares twice over, and the signal's once.
    explained, terms = weights.mean() ** 2 * (flat - left), len(gradient) - int(is_level.any())
    chance = math.exp(log_f_tail(left, explained, len(y) - len(gradient), terms))
    return chance > _BY_CHANCE[len(gradient) > model.linear + 1]


def _follows(spreads: Floats, free: Floats) -> Mask:
    """The parameters whose errors are, or go with, those of entries that are free."""
    ours, theirs = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in (spreads, free))
    return np.asarray((np.abs(ours @ theirs.T) > 0.9).any(axis=1))


def _ends(value: float, reach: Floats, is_logarithm: bool) -> tuple[float, float]:
    ends = np.array([value - reach[0], value + reach[1]])
    low, high = (np.exp(ends) if is_logarithm else ends).tolist()
    return low, high
