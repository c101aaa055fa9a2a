"""Search for the lowest minimum of a loss that is not convex.

Reweighting from one start often ends in the wrong minimum, and starting from the last frame would
make the fit depend on how a point was dragged. So every fit is a fresh search with a fixed seed.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations
from math import comb

import numpy as np

from noisescope.engine.arrays import Floats, Ints
from noisescope.engine.progress import Progress
from noisescope.engine.regression.losses import Loss
from noisescope.engine.regression.problem import Problem

_SUBSETS = 96
_FINALISTS = 6


def exact_fits(problem: Problem) -> Floats:
    """Curves through small subsets of the points, of which some hold no outlier."""
    rows = _subsets(len(problem), problem.size)
    matrices, y = problem.design.T[rows], problem.y[rows][..., None]
    solvable = np.abs(np.linalg.det(matrices)) > 1e-60  # Two points may share an x.
    curves = np.linalg.solve(matrices[solvable], y[solvable])[..., 0]
    return np.asarray(curves[np.abs(curves).max(axis=1) < 1e40], dtype=np.float64)


@lru_cache(maxsize=32)
def _subsets(points: int, size: int) -> Ints:
    if comb(points, size) <= 3 * _SUBSETS:
        return np.array(list(combinations(range(points), size)))
    draws = np.random.default_rng(0).random((_SUBSETS, points))
    return np.argsort(draws, axis=1)[:, :size]


def promising(problem: Problem, costs: Floats) -> Ints:
    """The starts worth improving. The more coefficients, the less a start's own cost says."""
    return np.argsort(costs, kind="stable")[: 4 * problem.size**2]


@dataclass(frozen=True, eq=False)
class Search:
    """One loss on one problem. Methods take a stack of curves."""

    problem: Problem
    loss: Loss
    sigma: float
    progress: Progress

    def lowest(self, trusted: Floats, guesses: Floats) -> Floats:
        """Improve many starts a little on a sample, the best fully, and the very best on all."""
        first, *later = (replace(self, problem=stage) for stage in self.problem.stages)
        w = np.vstack([trusted, guesses[promising(self.problem, first.cost(guesses))]])
        for _ in range(min(self.problem.size, 3)):
            w = first.reweight(w)
        w, costs = first.descend(self.distinct(w, first.cost(w), _FINALISTS))
        judged_on = len(first.problem)
        for stage in later:
            close = costs <= costs.min() * (1 + 2 / np.sqrt(judged_on))  # Within sampling error.
            w, costs = stage.descend(self.distinct(w[close], costs[close], 3))
            judged_on = len(stage.problem)
        return np.asarray(w[costs.argmin()])

    def minima(self, starts: Floats) -> Floats:
        """Where the starts come to rest, lowest first, without those that rest on a plateau."""
        problem, stages = self.problem, [replace(self, problem=s) for s in self.problem.stages]
        for _ in range(10):
            starts = stages[0].reweight(starts)
        w = self.distinct(starts, stages[0].cost(starts), 3 * _FINALISTS)
        for stage in stages:
            w = self.distinct(*stage.descend(w, give_up=False), _FINALISTS)
        bends = problem.gram(self.loss.curvature(problem.residuals(w) / self.sigma))
        return np.asarray(w[np.linalg.eigvalsh(bends + problem.ridge)[:, 0] > 1e-6])

    def cost(self, w: Floats) -> Floats:
        return self._cost(w, self.problem.residuals(w) / self.sigma)

    def _cost(self, w: Floats, u: Floats) -> Floats:
        losses = self.loss.rho(u).sum(axis=-1)
        if self.problem.has_ridge:
            losses += self.problem.ridge_cost(w) / self.sigma**2
        return np.asarray(losses)

    def reweight(self, w: Floats) -> Floats:
        residuals = self.problem.residuals(w)
        return self.problem.reweighted(w, residuals, self.loss.weight(residuals / self.sigma))

    def distinct(self, w: Floats, costs: Floats, most: int) -> Floats:
        """The cheapest curves, passing over any that is only another's neighbour."""
        remaining, chosen = w[np.argsort(costs, kind="stable")], list[Floats]()
        while len(remaining) and len(chosen) < most:
            chosen.append(remaining[0])
            gaps = np.square(remaining - remaining[0]).sum(axis=1)
            remaining = remaining[gaps > (0.2 * self.sigma) ** 2]
        return np.array(chosen)

    def descend(self, w: Floats, *, give_up: bool = True) -> tuple[Floats, Floats]:
        """Take Newton's step where it helps, and otherwise a reweighting step, which always does.

        With `give_up`, there is no waiting for a curve that is too far behind to catch up.
        """
        problem, loss, sigma = self.problem, self.loss, self.sigma
        u = problem.residuals(w) / sigma
        costs = self._cost(w, u)
        for _ in range(200):
            self.progress.check()
            moved = w + problem.step(w, loss.weight(u) * u * sigma, loss.curvature(u))
            u = problem.residuals(moved) / sigma
            new_costs = self._cost(moved, u)
            failed = ~(new_costs <= costs * (1 + 1e-14)) | problem.is_stiff
            if failed.any():
                moved[failed] = self.reweight(w[failed])
                u[failed] = problem.residuals(moved[failed]) / sigma
                new_costs[failed] = self._cost(moved[failed], u[failed])
            gains, w, costs = costs - new_costs, moved, new_costs
            # Newton's method doubles the correct digits, so its next gain would be rounding error.
            settled = gains <= np.where(failed, 1e-13, 1e-8) * costs
            if (settled | (give_up & (costs - 30 * gains > costs.min()))).all():
                break
        return w, costs
