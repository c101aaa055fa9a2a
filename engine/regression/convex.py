"""Exact fits for the two convex losses."""

import numpy as np

from noisescope.engine.arrays import Floats, dot
from noisescope.engine.progress import Progress
from noisescope.engine.regression.problem import Problem


def least_squares(problem: Problem) -> Floats:
    """The design is orthogonal, so the fit is a projection, shrunk by any ridge."""
    projection = problem.design @ problem.y / len(problem)
    if not problem.penalty.any():
        return projection
    stacked = np.vstack([np.eye(problem.size), problem.penalty])
    return np.asarray(np.linalg.lstsq(stacked, np.pad(projection, (0, len(problem.penalty))))[0])


def least_absolute(problem: Problem, progress: Progress) -> Floats:
    """Mehrotra's predictor–corrector interior-point method, as in Portnoy and Koenker (1997).

    Each residual is split as above − below, both positive, and has a dual `pull` in (−1, 1).
    Unlike a simplex, this is untroubled by tied data and takes a ridge; where several fits are
    equally good, it ends between them.
    """
    w = least_squares(problem)
    residuals = problem.residuals(w)
    margin = np.mean(np.abs(residuals)) + 1e-8
    above, below = np.maximum(residuals, 0) + margin, np.maximum(-residuals, 0) + margin
    # 1 − pull and 1 + pull, kept apart so that each stays accurate near 0.
    upper, lower = np.ones((2, len(problem)))

    for _ in range(200):
        progress.check()
        gap = dot(above, upper) + dot(below, lower)
        if gap < 1e-13 * len(problem):
            break
        residuals, pull = problem.residuals(w), (lower - upper) / 2
        weights = 1 / (above / upper + below / lower)
        aim_above = aim_below = np.zeros(1)
        for corrector in (False, True):
            target = residuals - aim_above / upper + aim_below / lower
            # The ridge's gradient is 2·ridge·w, which `step` halves, so the pulls are halved too.
            move = problem.step(w, (pull + weights * target) / 2, weights / 2)
            d_pull = weights * (target - move @ problem.design)
            d_above = (aim_above + above * d_pull) / upper - above
            d_below = (aim_below - below * d_pull) / lower - below
            shrinking = (d_above / above, d_below / below, -d_pull / upper, d_pull / lower)
            length = 0.9995 / max(0.9995, -min(each.min() for each in shrinking))
            if not corrector:
                reached = dot(above + length * d_above, upper - length * d_pull)
                reached += dot(below + length * d_below, lower + length * d_pull)
                centre = (reached / gap) ** 3 * gap / (2 * len(problem))
                aim_above, aim_below = centre + d_above * d_pull, centre - d_below * d_pull
        w = w + length * move
        above, below = above + length * d_above, below + length * d_below
        upper, lower = upper - length * d_pull, lower + length * d_pull
    return w
