"""Exact fits for the squared and the absolute loss."""

import contextlib
from functools import lru_cache

import numpy as np

from noisescope.engine.arrays import Floats, Ints, dot
from noisescope.engine.progress import Progress
from noisescope.engine.regression.fitting.problem import Problem

_MANY = 10_000


def least_squares(problem: Problem) -> Floats:
    """The design is orthogonal, so the fit is a projection, shrunk by any ridge."""
    w = problem.design @ problem.y / len(problem)
    if problem.has_ridge:  # The intercept is free, and beside a strong ridge would be rounded away.
        stacked = np.vstack([np.eye(problem.size - 1), problem.penalty[:, 1:]])
        w[1:] = np.linalg.lstsq(stacked, np.pad(w[1:], (0, len(problem.penalty))))[0]
    return w


def least_absolute(problem: Problem, progress: Progress) -> Floats:
    """By the fast method where it applies and can prove its answer, and else by the sure one."""
    if not problem.has_ridge and not problem.is_ill_conditioned:
        with contextlib.suppress(np.linalg.LinAlgError):
            rows = _best_vertex(problem, progress)
            if rows is not None:
                return np.asarray(np.linalg.solve(problem.design[:, rows].T, problem.y[rows]))
    return problem.solved_with_clipping(lambda clipped: _interior_point(clipped, progress))


def least_absolute_step(gradient: Floats, residuals: Floats, progress: Progress) -> Floats:
    """The least absolute fit of any rows to residuals that are near their best already."""
    lengths = np.linalg.norm(gradient, axis=1) + 1e-290
    ways, sizes, design = np.linalg.svd(gradient / lengths[:, None], full_matrices=False)
    told = sizes > 1e-6 * sizes[0]  # Along any other way, the curve hardly changes.
    if not told.any():
        return np.zeros(len(gradient))
    root = np.sqrt(len(residuals))
    design, y = root * design[told], residuals + _perturbation(len(residuals))
    with contextlib.suppress(np.linalg.LinAlgError):
        rows = _descend(design, y, _nearest_points(design, y), np.zeros(len(design)), progress)
        if rows is not None:
            w = np.linalg.solve(design[:, rows].T, residuals[rows])
            return np.asarray(ways[:, told] @ (root * w / sizes[told]) / lengths)
    return np.zeros(len(gradient))


def _nearest_points(design: Floats, residuals: Floats) -> Ints:
    """Points near the curve that together determine it, by pivoted Gram–Schmidt."""
    columns, rows = design / (np.abs(residuals) + 1e-3), []
    for _ in design:
        squares = np.einsum("ij,ij->j", columns, columns)
        rows.append(row := squares.argmax())
        columns = columns - np.outer(columns[:, row] / squares[row], columns[:, row] @ columns)
    return np.array(rows)


def _best_vertex(problem: Problem, progress: Progress) -> Ints | None:
    """The points through which the best curve passes."""
    y = problem.y + _perturbation(len(problem))
    rows = _start_from_fewer(problem, y, progress) if len(problem) > _MANY else None
    if rows is None:
        rows = _median_points(problem)
    return _descend(problem.design, y, rows, np.zeros(problem.size), progress)


def _median_points(problem: Problem) -> Ints:
    """In each of some evenly spaced windows, the point with the median least-squares residual."""
    count, size = len(problem), problem.size
    centres, reach = (2 * np.arange(size) + 1) * count // (2 * size), count // (4 * size)
    windows = centres[:, None] + np.arange(-reach, reach + 1)
    residuals = problem.residuals(least_squares(problem))
    return np.asarray(centres - reach + residuals[windows].argpartition(reach)[:, reach])


def _start_from_fewer(problem: Problem, y: Floats, progress: Progress) -> Ints | None:
    """Begin on every twentieth point, and go on with those near that curve.

    The others very likely stay on their side of it, which a last descent then only has to confirm.
    """
    design = problem.design
    fewer = Problem(design[:, ::20].copy(), problem.y[::20], problem.penalty)
    if (rough := _best_vertex(fewer, progress)) is None:
        return None
    rows = 20 * rough
    residuals = y - np.linalg.solve(design[:, rows].T, y[rows]) @ design
    sizes = np.abs(residuals)
    sizes[rows] = 0
    near = np.flatnonzero(sizes <= np.quantile(sizes[::19], 0.1))
    residuals[near] = 0
    others = design @ np.sign(residuals)
    better = _descend(design.take(near, 1), y[near], near.searchsorted(rows), others, progress)
    return rows if better is None else near[better]


@lru_cache(maxsize=4)
def _perturbation(count: int) -> Floats:
    """Tied data would make the descent circle. A fixed shift, too small to matter, parts them."""
    return 1e-11 * np.random.default_rng(0).random(count)


def _descend(
    design: Floats, y: Floats, rows: Ints, others: Floats, progress: Progress
) -> Ints | None:
    """Let go of one point at a time, and swing the curve about the rest until it is best again.

    `others` is the pull of points that are not given. After Bloomfield and Steiger (1980).
    """
    for _ in range(30 * len(rows)):
        progress.check()
        swings = np.linalg.inv(design.take(rows, 1))
        if np.abs(swings).max() > 1e6:
            return None
        residuals = y - y[rows] @ swings @ design
        residuals[rows] = 0
        pulls = swings @ (design @ np.sign(residuals) + others)
        loose = np.abs(pulls).argmax()
        excess = abs(pulls[loose]) - 1
        if excess <= 1e-10:
            return rows
        speeds = np.sign(pulls[loose]) * swings[loose] @ design
        ahead = np.flatnonzero(residuals * speeds > 0)
        if not len(ahead):
            return None
        order = ahead[(residuals[ahead] / speeds[ahead]).argsort()]
        # Each point that the curve passes takes twice its speed from the pull.
        rows[loose] = order[np.abs(speeds[order[:-1]]).cumsum().searchsorted(excess / 2)]
    return None


def _interior_point(problem: Problem, progress: Progress) -> Floats:
    """Mehrotra's predictor–corrector interior-point method, as in Portnoy and Koenker (1997).

    Each residual is split as above − below, both positive, and has a dual `pull` in (−1, 1).
    It is ten times slower than the descent, but takes a ridge and cannot circle.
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
