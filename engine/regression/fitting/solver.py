"""The work that the losses share, each part of it done once and only if some loss needs it."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.progress import Progress
from noisescope.engine.regression.fitting.basis import Basis
from noisescope.engine.regression.fitting.convex import least_absolute, least_squares
from noisescope.engine.regression.fitting.losses import ABSOLUTE, SQUARED, Loss
from noisescope.engine.regression.fitting.nonconvex import Search
from noisescope.engine.regression.fitting.problem import Problem
from noisescope.engine.regression.fitting.s_estimator import SMALLEST, s_estimate
from noisescope.engine.regression.fitting.starts import Starts


class Solver:
    """Takes points sorted by x, then y. Works on standardised y, and answers in the user's units.

    A curve is given by its weights on the basis, `model`.
    """

    def __init__(
        self, basis: Basis, design: Floats, y: Floats, ridge: float, progress: Progress
    ) -> None:
        self._centre, self._spread = location_and_spread(y)
        self.model, self.level = basis, abs(self._centre) + self._spread
        standardised = (y - self._centre) / self._spread
        self._problem = Problem(design, standardised, basis.penalty(ridge))
        self._progress = progress

    @property
    def noise(self) -> float:
        """The noise's standard deviation, whatever the outliers."""
        return self._s_estimate[0] * self._spread

    @property
    def is_exact(self) -> bool:
        """Whether half the points lie on one curve, so that `noise` is only a floor."""
        return self._s_estimate[0] <= SMALLEST

    def best(self, loss: Loss, sigma: float | None) -> tuple[Floats, Floats]:
        """The curve with the lowest objective, and its residuals."""
        if sigma is None:
            w = {SQUARED: lambda: self._squared, ABSOLUTE: lambda: self._absolute}[loss]()
        else:
            w = self._lowest(loss, sigma / self._spread)
        return self._in_units(w)

    def minima(self, loss: Loss, sigma: float) -> list[tuple[Floats, Floats]]:
        """The lowest few local minima, each with its residuals."""
        search = Search(self._problem, loss, sigma / self._spread, self._progress)
        return [self._in_units(w) for w in search.minima(self._starts.curves)]

    def _lowest(self, loss: Loss, sigma: float) -> Floats:
        trusted = np.array([self._s_estimate[1], self._squared, self._absolute])

        def search(problem: Problem) -> Floats:
            return Search(problem, loss, sigma, self._progress).lowest(trusted, self._starts)

        return (
            self._problem.solved_with_clipping(search, sigma)
            if loss.convex
            else search(self._problem)
        )

    def _in_units(self, w: Floats) -> tuple[Floats, Floats]:
        weights = w * self._spread
        weights[0] += self._centre
        return weights, self._problem.residuals(w) * self._spread

    @cached_property
    def _squared(self) -> Floats:
        return least_squares(self._problem)

    @cached_property
    def _absolute(self) -> Floats:
        problem = self._problem
        if problem.has_ridge:  # Dividing y by its spread divides |r| by it once, and w² twice.
            problem = replace(problem, penalty=problem.penalty * np.sqrt(self._spread))
        return least_absolute(problem, self._progress)

    @cached_property
    def _starts(self) -> Starts:
        return Starts.on(self._problem.stages[0], self._squared, self._absolute)

    @cached_property
    def _s_estimate(self) -> tuple[float, Floats]:
        return s_estimate(self._problem, self._starts, self._progress)


def location_and_spread(y: Floats) -> tuple[float, float]:
    some = slice(None, None, len(y) // 2000 + 1)  # Any robust values would do.
    centre = _middle(y[some])
    distance = np.abs(y - centre)
    # The floor keeps the wildest point within 1e30 spreads, so that its square is finite.
    spread = max(_middle(distance[some]) or float(distance.mean()), 1e-30 * float(distance.max()))
    return centre, max(spread or abs(centre) or 1.0, 1e-100)  # Or σ² would underflow.


def _middle(values: Floats) -> float:
    return float(np.sort(values)[len(values) // 2])
