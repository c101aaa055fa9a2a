"""Search for the lowest minimum of a loss that is not convex.

Reweighting from one start often ends in the wrong minimum, and starting from the last frame would
make the fit depend on how a point was dragged. So every fit is a fresh search with a fixed seed.
"""

from functools import lru_cache
from itertools import combinations
from math import comb

import numpy as np

from noisescope.engine.arrays import Floats, Ints
from noisescope.engine.progress import Progress
from noisescope.engine.regression.losses import Loss
from noisescope.engine.regression.problem import Problem

SAMPLE_POINTS = 400
_SUBSETS = 96
_FINALISTS = 6


def exact_fits(problem: Problem) -> Floats:
    """Curves through small subsets of the points, of which some hold no outlier."""
    rows = _subsets(len(problem), problem.size)
    inverses = np.linalg.pinv(problem.design.T[rows], 1e-14)
    return np.asarray((inverses @ problem.y[rows][..., None])[..., 0], dtype=np.float64)


@lru_cache(maxsize=8)
def _subsets(points: int, size: int) -> Ints:
    if comb(points, size) <= 3 * _SUBSETS:
        return np.array(list(combinations(range(points), size)))
    draws = np.random.default_rng(0).random((_SUBSETS, points))
    return np.argsort(draws, axis=1)[:, :size]


def lowest_minimum(
    problem: Problem, sample: Problem, loss: Loss, sigma: float, starts: Floats, progress: Progress
) -> Floats:
    """Improve all starts a little on the sample, the best fully, and the very best on all
    points."""
    for _ in range(3):
        starts = _reweight(sample, loss, sigma, starts)
    finalists = _distinct_best(starts, _cost(sample, loss, sigma, starts), sigma, _FINALISTS)
    finalists, costs = _descend(sample, loss, sigma, finalists, progress)
    if sample is not problem:
        close = costs <= costs.min() + 0.1 * abs(costs.min())  # The sample cannot tell these apart.
        finalists = _distinct_best(finalists[close], costs[close], sigma, 3)
        finalists, costs = _descend(problem, loss, sigma, finalists, progress)
    return np.asarray(finalists[costs.argmin()])


def _cost(problem: Problem, loss: Loss, sigma: float, w: Floats) -> Floats:
    losses = loss.rho(problem.residuals(w) / sigma).sum(axis=-1)
    return np.asarray(losses + problem.ridge_cost(w) / sigma**2)


def _reweight(problem: Problem, loss: Loss, sigma: float, w: Floats) -> Floats:
    residuals = problem.residuals(w)
    return problem.reweighted(w, residuals, loss.weight(residuals / sigma))


def _distinct_best(w: Floats, costs: Floats, sigma: float, most: int) -> Floats:
    """The cheapest curves, passing over any that is on its way to the same minimum as a cheaper."""
    remaining = w[np.argsort(costs, kind="stable")]
    chosen: list[Floats] = []
    while len(remaining) and len(chosen) < most:
        chosen.append(remaining[0])
        remaining = remaining[np.linalg.norm(remaining - remaining[0], axis=1) > 0.2 * sigma]
    return np.array(chosen)


def _descend(
    problem: Problem, loss: Loss, sigma: float, w: Floats, progress: Progress
) -> tuple[Floats, Floats]:
    """Take Newton's step where it helps, and otherwise a reweighting step, which always does."""
    costs = _cost(problem, loss, sigma, w)
    for _ in range(200):
        progress.check()
        residuals = problem.residuals(w)
        u = residuals / sigma
        weights = loss.weight(u)
        moved = w + problem.step(w, weights * residuals, loss.curvature(u))
        new_costs = _cost(problem, loss, sigma, moved)
        failed = ~(new_costs <= costs * (1 + 1e-14)) | problem.is_stiff
        if failed.any():
            moved[failed] = _reweight(problem, loss, sigma, w[failed])
            new_costs[failed] = _cost(problem, loss, sigma, moved[failed])
        settled = (costs - new_costs <= 1e-13 * costs).all()
        w, costs = moved, new_costs
        if settled:
            break
    return w, costs
