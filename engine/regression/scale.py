"""The noise's standard deviation, undisturbed by up to half the points being outliers.

This is the bisquare S-scale (Rousseeuw and Yohai, 1984). The median absolute residual would be
simpler, but it collapses at high degree and inflates under leverage.
"""

from dataclasses import replace

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.progress import Progress
from noisescope.engine.regression.problem import Problem
from noisescope.engine.regression.search import promising

_BISQUARE = 1.54764
SMALLEST = 1e-6  # As a share of y's spread. An exact fit has scale 0, and σ must stay positive.


def s_estimate(problem: Problem, starts: Floats, progress: Progress) -> tuple[float, Floats]:
    """The smallest scale that any curve's residuals have, and that curve. There is no ridge."""
    sample, *later = (
        replace(stage, penalty=0 * stage.penalty) if stage.has_ridge else stage
        for stage in problem.stages
    )
    middle = (len(sample) + min(sample.size, len(sample) - 1)) // 2
    medians = np.sort(np.abs(sample.residuals(starts)))[:, middle]
    best = promising(problem, medians)
    w, scales = starts[best], np.maximum(medians[best] / 0.6745, SMALLEST)
    w, scales = _improve(sample, w, scales, 2, progress)
    scales = _solve_scale(sample, sample.residuals(w), scales, 2)
    best = np.argsort(scales, kind="stable")[: 2 * problem.size]
    w, scales = _improve(sample, w[best], scales[best], 40, progress)
    best = np.argsort(scales)[:1]
    w, scales = w[best], scales[best]
    if later:  # The scale is level at the best curve, so the next stage comes close enough.
        w, scales = _improve(later[0], w, scales, 3, progress)
    return float(_solve_scale(problem, problem.residuals(w), scales, 30)[0]), w[0]


def _improve(
    problem: Problem, w: Floats, scales: Floats, steps: int, progress: Progress
) -> tuple[Floats, Floats]:
    for _ in range(steps):
        progress.check()
        residuals = problem.residuals(w)
        before, scales = scales, _solve_scale(problem, residuals, scales, 1)
        weights = _inside(residuals, scales) ** 2
        w, old = problem.reweighted(w, residuals, weights), w
        lead = scales.argmin()
        gains = np.abs(before - scales)
        settled = (
            gains[lead] < 1e-4 * scales[lead] and np.abs(w - old)[lead].max() < 0.02 * scales[lead]
        )
        if settled and (scales - 10 * gains > 0.999 * scales[lead]).all():
            break
    return w, scales


def _inside(residuals: Floats, scales: Floats) -> Floats:
    """1 − (r/cs)² within the bisquare's reach, and 0 beyond. Its ρ is 1 minus this cubed."""
    return np.asarray(np.maximum(1 - np.square(residuals / (_BISQUARE * scales[:, None])), 0))


def _solve_scale(problem: Problem, residuals: Floats, scales: Floats, steps: int) -> Floats:
    """Newton's method in ln s, for Σρ(r/s) = (n − p)/2."""
    target = max(len(problem) - problem.size, 1) / 2
    for _ in range(steps):
        inside = _inside(residuals, scales)
        squared = inside * inside
        squares, cubes = squared.sum(axis=1), (squared * inside).sum(axis=1)
        excess, slope = len(problem) - cubes - target, 6 * (squares - cubes)
        step = excess / np.maximum(slope, np.abs(excess) / 0.7 + 1e-12)  # At most ±0.7.
        scales = np.maximum(scales * np.exp(step), SMALLEST)
        if steps > 2 and np.abs(step).max() < 1e-5:
            break
    return scales
