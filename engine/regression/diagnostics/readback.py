"""x read back from a measured y, as from a calibration curve."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import figure
from noisescope.engine.regression.diagnostics.outliers import Screening
from noisescope.engine.regression.diagnostics.uncertainty import Uncertainty
from noisescope.engine.regression.fitting.losses import SQUARED

_PLACES = 1000


@dataclass(frozen=True)
class Reading:
    """An end of the 95% interval is infinite where the points do not bound it."""

    x: float
    low: float
    high: float
    is_extrapolated: bool


def read_back(y: float, uncertainty: Uncertainty, screening: Screening) -> list[Reading]:
    """Each x at which the curve is y, among the points or else near them.

    The interval holds every x at which one new measurement could be y (Fieller, 1954).
    """
    fit = uncertainty.fit
    if fit.sorted_x.ndim > 1:
        raise InputError("With further predictors, y alone does not tell x.")
    if not math.isfinite(y):
        raise InputError("The y to read back must be a number.")
    if uncertainty.root is None:
        raise InputError(f"x cannot be read back. {uncertainty.doubt}")
    count, rest = len(fit.sorted_x), screening.rest
    noise = fit.error * math.sqrt(count / (count - len(fit.estimate)))
    if fit.loss is not SQUARED and rest is not None:
        noise = math.sqrt(rest.squares / rest.freedom)

    def gap(x: Floats) -> Floats:
        return fit(x) - y

    def excess(x: Floats) -> Floats:
        return np.abs(gap(x)) - np.hypot(uncertainty.margin(x), uncertainty.t * noise)

    first, last = fit.sorted_x[[0, -1]]
    grid = _grid(fit.sorted_x)
    places = _crossings(gap, grid)
    places = [x for x in places if abs(gap(np.array([x]))[0]) <= 1e-6 * fit.level]  # Not a pole.
    inside = [x for x in places if first <= x <= last]
    if not places or not np.ptp(fit(fit.sorted_x)) > 1e-11 * fit.level:
        raise InputError(f"The {fit.loss.label} fit is not {figure(y, 6)} at any one x nearby.")
    if uncertainty.doubt and not inside:
        raise InputError(f"x cannot be read back beyond the points. {uncertainty.doubt}")
    ends = [-math.inf, *_crossings(excess, np.union1d(grid, places)), math.inf]
    if uncertainty.doubt:  # Among the points the curve is known, even if its parameters are not.
        ends = [end for end in ends if math.isinf(end) or first <= end <= last]
    if not noise > 1e-11 * fit.level:
        ends = places
    return [
        Reading(x, max(e for e in ends if e <= x), min(e for e in ends if e >= x), not inside)
        for x in inside or places
    ]


def _grid(x: Floats) -> Floats:
    """Dense wherever the points are, and on to their range's length beyond each end."""
    shares = np.linspace(0, 1, _PLACES)
    beyond = np.ptp(x) * np.linspace(-1, 2, _PLACES) + x[0]
    towards_zero = np.geomspace(1e-3, 1, 30) * x[x > 0][:1, None]
    return np.unique(
        [*np.interp(shares, np.linspace(0, 1, len(x)), x), *beyond, *towards_zero.flat]
    )


def _crossings(function: Callable[[Floats], Floats], grid: Floats) -> list[float]:
    from scipy.optimize import brentq  # Late, for a quick start.

    values = function(grid)
    is_number = np.isfinite(values)
    changes = np.flatnonzero(np.diff(values > 0) & is_number[:-1] & is_number[1:])
    found = (
        brentq(lambda x: np.nan_to_num(function(np.array([x]))[0]), a, b, xtol=1e-12 * (b - a))
        for a, b in zip(grid[changes], grid[changes + 1], strict=True)
        if function(np.array([a]))[0] * function(np.array([b]))[0] <= 0
    )
    return sorted(set(found))
