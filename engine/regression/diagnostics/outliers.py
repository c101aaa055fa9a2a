"""Which points are outliers, at a false discovery rate of 1%.

The points far from Welsch's fit are set aside as suspects, and each is tested against least squares
on the rest. Those that pass as ordinary rejoin the rest, until none does. Some few of any points
lie close to a curve, and beside them the others look wild, so two or more must pass a last check.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist

import numpy as np

from noisescope.engine.arrays import Floats, Ints, Mask
from noisescope.engine.regression.data.points import Points
from noisescope.engine.regression.diagnostics.tails import log_f_tail, t_bound
from noisescope.engine.regression.diagnostics.triangle import triangle_of
from noisescope.engine.regression.fitting.fit import Fit

_FALSE_DISCOVERIES = 0.01
_LEVEL = _FALSE_DISCOVERIES / 2  # The suspects were picked by looking, which doubles the rate.
_FALSE_GROUPS = 0.02  # The chance that clean points yield two or more, shared among all counts.
_FEWEST_SPARE = 3  # Points beyond those that the curve could pass through.


@dataclass(frozen=True, eq=False)
class Rest:
    """Least squares on the points that are not set aside, as a step from Welsch's fit.

    `triangle` is the R of their gradients with their residuals beside them.
    """

    triangle: Floats
    count: int
    least_noise: float

    def joined_by(self, rows: Floats) -> "Rest":
        triangle = triangle_of(np.concatenate([self.triangle, rows]))
        return Rest(triangle, self.count + len(rows), self.least_noise)

    @property
    def freedom(self) -> int:
        return self.count - len(self.triangle) + 1

    @property
    def squares(self) -> float:
        return float(self.triangle[-1, -1]) ** 2

    @property
    def noise(self) -> float:
        return max(math.sqrt(self.squares / self.freedom), self.least_noise)

    @cached_property
    def _solved(self) -> tuple[Floats, Floats]:
        """A root of the step's covariance, and the step. What no point tells is all but free."""
        lengths = np.linalg.norm(self.triangle[:, :-1], axis=0) + 1e-100
        left, sizes, ways = np.linalg.svd(self.triangle[:-1, :-1] / lengths)
        root = ways.T / np.maximum(sizes, 1e-14) / lengths[:, None]
        return root, root @ (self.triangle[:-1, -1] @ left * (sizes > 1e-14))

    @property
    def step(self) -> Floats:
        return self._solved[1]

    def judge(self, rows: Floats) -> tuple[Floats, Floats]:
        """Each row's residual, and the curve's variance there in units of the noise's."""
        root, step = self._solved
        spread = rows[:, :-1] @ root
        return rows[:, -1] - rows[:, :-1] @ step, np.einsum("ij,ij->i", spread, spread)


@dataclass(frozen=True, eq=False)
class Screening:
    """`outliers` are places among the points. `rest` is None where they are too few to tell."""

    welsch: Fit
    outliers: Ints
    rest: Rest | None

    @cached_property
    def clean(self) -> Fit:
        """For a polynomial, the squared fit without the outliers."""
        step = self.rest.step if self.rest else 0
        return replace(self.welsch, estimate=self.welsch.estimate + step)

    def measure(self, points: Points, is_in_rest: Mask) -> "Distances":
        rows = _rows(self.welsch, points)
        if (rest := self.rest) is None:
            return Distances(rows[:, -1], *np.full((2, len(points)), np.nan))
        with np.errstate(all="ignore"):
            residuals, variances = rest.judge(rows)
            # A point of the rest is judged as it would be if it were set aside too.
            room = np.where(is_in_rest, 1 - variances, 1 + variances)
            others = (rest.squares - residuals**2 / room) / (rest.freedom - 1)
            noise = np.where(is_in_rest, np.fmax(np.sqrt(others), rest.least_noise), rest.noise)
            t = np.where(room > 1e-9, residuals / (noise * np.sqrt(room)), np.nan)
            return Distances(residuals, t, np.where(is_in_rest, variances, variances / room))


@dataclass(frozen=True, eq=False)
class Distances:
    """Each point's residual from the fit without the outliers, its t, and its leverage (0 to 1)."""

    residuals: Floats
    t: Floats
    leverage: Floats


def screen(points: Points, welsch: Fit) -> Screening:
    """`welsch` has its automatic σ and no ridge, so that no setting changes who is named."""
    count, spare = len(points), len(points) - len(welsch.estimate)
    rows = _rows(welsch, points)
    if spare < _FEWEST_SPARE or not np.isfinite(rows).all():
        return Screening(welsch, np.zeros(0, np.int64), None)
    sizes = np.abs(rows[:, -1])
    suspects = np.flatnonzero(sizes > welsch.unit)
    if len(suspects) > spare // 2:
        suspects = np.sort(suspects[np.argsort(-sizes[suspects], kind="stable")[: spare // 2]])
    aside = rows[suspects]
    rows[suspects] = 0
    least = max(_resolution(points.y, sizes <= welsch.unit) / 2, 1e-11 * welsch.level)
    rest = Rest(triangle_of(rows), count - len(suspects), least)
    while number := len(suspects):
        residuals, variances = rest.judge(aside)
        t = np.abs(residuals) / (rest.noise * np.sqrt(1 + variances))
        # Repeating this with the number that are left is Benjamini and Hochberg's rule.
        stays = t > t_bound(_LEVEL * number / count, rest.freedom)
        if stays.all():
            if number == 1 or _one_is_wild(t, rest) or _stand_apart(aside, rest):
                break
            stays[np.argsort(t, kind="stable")[: 1 + number // 10]] = False
        suspects, aside, rest = suspects[stays], aside[stays], rest.joined_by(aside[~stays])
    return Screening(welsch, suspects, rest)


def _rows(fit: Fit, points: Points) -> Floats:
    """For each point, the curve's gradient and then the residual."""
    gradient = fit.model.gradient(fit.estimate, points.inputs)
    fitted = fit.estimate @ gradient if fit.is_linear else fit(points.inputs)
    return np.concatenate([gradient, (points.y - fitted)[None]]).T


def _one_is_wild(t: Floats, rest: Rest) -> bool:
    """Whether the furthest is an outlier even if the rest are only the middle of the noise."""
    share, normal = rest.freedom / (rest.freedom + len(t)), NormalDist()
    edge = normal.inv_cdf((1 + share) / 2)
    narrowing = math.sqrt(1 - 2 * edge * normal.pdf(edge) / share)
    bound = t_bound(_FALSE_DISCOVERIES / (rest.count + len(t)), rest.freedom)
    return bool(narrowing * t.max() > bound)


def _stand_apart(aside: Floats, rest: Rest) -> bool:
    """Whether their F test holds when it is multiplied by the number of groups of their size."""
    number, count = len(aside), len(aside) + rest.count
    explained = rest.joined_by(aside).squares - rest.squares
    groups = math.lgamma(count + 1) - math.lgamma(number + 1) - math.lgamma(rest.count + 1)
    chance = log_f_tail(rest.noise**2 * rest.freedom, explained, rest.freedom, number)
    return chance + groups < math.log(_FALSE_GROUPS / (number * (number - 1)))


def _resolution(y: Floats, is_near: Mask) -> float:
    """The last decimal place to which y is written. One step of it never makes an outlier."""
    some = y[:500][is_near[:500]] * 10.0 ** np.arange(7)[:, None]
    is_whole = (np.abs(some - np.rint(some)) <= 1e-12 * np.abs(some)).all(axis=1)
    return 10.0 ** -int(is_whole.argmax()) if is_whole.any() and some.size else 0.0
