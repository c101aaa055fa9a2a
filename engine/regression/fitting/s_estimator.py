"""The noise's standard deviation, undisturbed by up to half the points being outliers.

This is the bisquare S-scale (Rousseeuw and Yohai, 1984). The median absolute residual would be
simpler, but it collapses at high degree and inflates under leverage.
"""

from dataclasses import replace

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.progress import Progress
from noisescope.engine.regression.fitting.problem import Problem
from noisescope.engine.regression.fitting.starts import Starts

BISQUARE = 1.54764
SMALLEST = 1e-6  # As a share of y's spread. An exact fit has scale 0, and σ must stay positive.


def s_estimate(problem: Problem, candidates: Starts, progress: Progress) -> tuple[float, Floats]:
    """The smallest scale that any curve's residuals have, and that curve. There is no ridge."""
    sample, *later = (
        replace(stage, penalty=0 * stage.penalty) if stage.has_ridge else stage
        for stage in problem.stages
    )
    middle = (len(sample) + min(sample.size, len(sample) - 1)) // 2
    medians = np.sort(np.abs(candidates.residuals))[:, middle]
    best = candidates.promising(medians)
    w, scales = candidates.curves[best], np.maximum(medians[best] / 0.6745, SMALLEST)
    w, scales = _improve(sample, w, scales, 2, progress)
    scales = solve_scale(sample.residuals(w) ** 2, sample.size, scales, 2)
    best = scales.argsort(kind="stable")[: 2 * problem.size]
    w, scales = _improve(sample, w[best], scales[best], 40, progress)
    best = scales.argsort()[:1]
    w, scales = w[best], scales[best]
    if later:  # The scale is level at the best curve, so the next stage comes close enough.
        w, scales = _improve(later[0], w, scales, 3, progress)
    return float(solve_scale(problem.residuals(w) ** 2, problem.size, scales, 30)[0]), w[0]


def _improve(
    problem: Problem, w: Floats, scales: Floats, steps: int, progress: Progress
) -> tuple[Floats, Floats]:
    for _ in range(steps):
        progress.check()
        residuals = problem.residuals(w)
        squares = residuals**2
        before, scales = scales, solve_scale(squares, problem.size, scales, 1)
        weights = _inside(squares, scales) ** 2
        w, old = problem.reweighted(w, residuals, weights), w
        lead = scales.argmin()
        gains = np.abs(before - scales)
        settled = (
            gains[lead] < 1e-4 * scales[lead] and np.abs(w - old)[lead].max() < 0.02 * scales[lead]
        )
        if settled and (scales - 10 * gains > 0.999 * scales[lead]).all():
            break
    return w, scales


def _inside(squares: Floats, scales: Floats) -> Floats:
    """1 − (r/cs)² within the bisquare's reach, and 0 beyond. Its ρ is 1 minus this cubed."""
    inside = squares * (-1 / BISQUARE**2 / scales[:, None] ** 2)
    inside += 1
    return inside.clip(0.0, 1.0, out=inside)


def solve_scale(squares: Floats, parameters: int, scales: Floats, steps: int) -> Floats:
    """Newton's method in ln s, for Σρ(r/s) = (n − p)/2."""
    count = squares.shape[1]
    target = max(count - parameters, 1) / 2
    for _ in range(steps):
        inside = _inside(squares, scales)
        weights = inside**2
        cubes = np.vecdot(weights, inside)
        excess, slope = count - target - cubes, 6 * (weights.sum(axis=1) - cubes)
        step = excess / np.maximum(slope, np.abs(excess) / 0.7 + 1e-12)  # At most ±0.7.
        scales = np.maximum(scales * np.exp(step), SMALLEST)
        if steps > 2 and np.abs(step).max() < 1e-5:
            break
    return scales
