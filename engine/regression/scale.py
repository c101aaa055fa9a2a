"""The noise's standard deviation, undisturbed by up to half the points being outliers.

This is the bisquare S-scale (Rousseeuw and Yohai, 1984). The median absolute residual would be
simpler, but it collapses at high degree and inflates under leverage.
"""

from dataclasses import replace

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.progress import Progress
from noisescope.engine.regression.problem import Problem

_BISQUARE = 1.54764
SMALLEST = 1e-6  # As a share of y's spread. An exact fit has scale 0, and σ must stay positive.


def s_estimate(
    problem: Problem, sample: Problem, starts: Floats, progress: Progress
) -> tuple[float, Floats]:
    """The smallest scale that any curve's residuals have, and that curve."""
    unpenalised = replace(sample, penalty=np.zeros_like(sample.penalty))
    scales = np.maximum(np.median(np.abs(sample.residuals(starts)), axis=1) / 0.6745, SMALLEST)
    w, scales = _improve(unpenalised, starts, scales, 2, progress)
    scales = _solve_scale(sample, sample.residuals(w), scales, 2)
    best = np.argsort(scales, kind="stable")[:4]
    w, scales = _improve(unpenalised, w[best], scales[best], 40, progress)
    best = np.argsort(scales)[:1]
    w, scales = w[best], scales[best]
    if sample is not problem:
        whole = replace(problem, penalty=unpenalised.penalty)
        w, scales = _improve(whole, w, scales, 3, progress)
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
        if (
            np.abs(scales / before - 1).max() < 1e-5
            and (np.abs(w - old).max(axis=1) < 1e-2 * scales).all()
        ):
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
        step = np.clip(excess / np.maximum(slope, 1e-12), -0.7, 0.7)
        scales = np.maximum(scales * np.exp(step), SMALLEST)
        if np.abs(step).max() < 1e-9:
            break
    return scales
