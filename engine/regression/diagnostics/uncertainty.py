"""How sure a fit is: 95% intervals for its parameters, a band around its curve, and R²."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from noisescope.engine.arrays import Floats, Mask
from noisescope.engine.phrases import listed
from noisescope.engine.regression.diagnostics.tails import log_f_tail, t_bound
from noisescope.engine.regression.diagnostics.triangle import triangle_of
from noisescope.engine.regression.fitting.fit import Fit
from noisescope.engine.regression.fitting.losses import ABSOLUTE, SQUARED
from noisescope.engine.regression.fitting.nonlinear.separable import Separable

_TOO_FLAT, _TOO_STEEP = 0.5, 10  # The curve's change across an interval, over its tangent's.
_NO_SHAPE = math.log(1e-3)  # Strict, since the search has tried many shapes on the noise.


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
    if is_flat and isinstance(model, Separable) and model.linear < len(bare):
        shapeless = tuple(replace(each, is_determined=False) for each in bare)
        return Uncertainty(fit, shapeless, r_squared, "With every y the same, any shape would do.")
    if doubt := _obstacle(fit, freedom, y):
        return Uncertainty(fit, bare, r_squared, doubt)

    gradient = model.gradient(fit.estimate, fit.sorted_x)
    # A point that the loss ignores tells nothing, however far out in x it lies.
    shares = np.ones_like(weights) if fit.loss is ABSOLUTE else weights / weights.mean()
    noise = _noise(fit, freedom)
    if not (np.isfinite(gradient).all() and noise >= 0 and np.isfinite(noise)):
        return Uncertainty(fit, bare, r_squared, "Too few points have any weight for an interval.")
    triangle = triangle_of((gradient * np.sqrt(shares)).T)
    lengths = np.linalg.norm(triangle, axis=0) + 1e-140
    _, sizes, ways = np.linalg.svd(triangle / lengths)
    unit_root = ways.T / np.maximum(sizes, 1e-14 if fit.is_linear else 1e-8)
    ignored = 0 if fit.loss is ABSOLUTE else np.count_nonzero(weights < 0.1)
    root, t = noise * unit_root / lengths[:, None], t_bound(0.05, max(freedom - int(ignored), 1))
    values, spreads = model.parameters(fit.estimate), model.jacobian(fit.estimate) @ root
    margins = t * np.linalg.norm(spreads, axis=1)

    loose = ~np.isfinite(margins + fit.coefficients)
    if isinstance(model, Separable):
        inflation = np.square(unit_root).sum(axis=1)
        could_be_zero = t * np.linalg.norm(root, axis=1) > np.abs(fit.estimate)
        is_free = inflation > 1e13
        if t * noise > 1e-9 * fit.level:
            is_free |= _beyond_the_tangent(
                fit, model, t * root * ~is_free[:, None], shares, t * noise
            )
        is_free |= (inflation > 1e3) & could_be_zero
        loose |= _follows(spreads, root[is_free])
        loose |= _has_no_shape(fit, model, gradient, weights)
    parameters = tuple(
        Parameter(each.name, each.value, is_determined=False)
        if is_loose
        else Parameter(each.name, each.value, *_ends(value, margin, each.name in model.logarithmic))
        for each, value, margin, is_loose in zip(bare, values, margins, loose, strict=True)
    )
    if names := [each.name for each in parameters if not each.is_determined]:
        doubt = f"These points do not determine {listed(names)}."
    return Uncertainty(fit, parameters, r_squared, doubt, root, t)


def _obstacle(fit: Fit, freedom: int, y: Floats) -> str:
    if fit.ridge:
        return "A ridge biases the parameters on purpose, so they have no intervals."
    if freedom < (1 if fit.loss is SQUARED else 4):
        return "There are too few points for intervals."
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


def _beyond_the_tangent(
    fit: Fit, model: Separable, root: Floats, shares: Floats, expected: float
) -> Mask:
    """The entries of θ at whose interval's ends the curve has changed far less or more than
    `expected`, once the other parameters have made up for what they can."""
    is_free, t, roots = np.zeros(len(root), bool), model.mapped(fit.sorted_x), np.sqrt(shares)
    fitted = fit(fit.sorted_x)
    for place in np.flatnonzero(root.any(axis=1) & (np.arange(len(root)) >= model.linear)):
        step = root @ root[place] / np.linalg.norm(root[place])
        for terms in model.terms((fit.estimate + np.array([step, -step]))[:, model.linear :], t):
            design, target = (terms[:-1] * roots).T, (fitted - terms[-1]) * roots
            found = math.inf
            if np.abs(terms).max() < 1e140:
                design = design / (np.linalg.norm(design, axis=0) + 1e-140)
                found = float(np.linalg.norm(target - design @ np.linalg.lstsq(design, target)[0]))
            is_free[place] |= not _TOO_FLAT < found / expected < _TOO_STEEP
    return is_free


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
    return log_f_tail(left, explained, len(y) - len(gradient), terms) > _NO_SHAPE


def _follows(spreads: Floats, free: Floats) -> Mask:
    """The parameters whose errors are, or go with, those of entries that are free."""
    ours, theirs = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in (spreads, free))
    return np.asarray((np.abs(ours @ theirs.T) > 0.9).any(axis=1))


def _ends(value: float, margin: float, is_logarithm: bool) -> tuple[float, float]:
    ends = np.array([value - margin, value + margin])
    low, high = (np.exp(ends) if is_logarithm else ends).tolist()
    return low, high
