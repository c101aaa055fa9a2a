"""Estimate each judge's γ, with an interval, from their votes and everybody else's scores."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import interpolate
from scipy.special import expit

from noisescope.engine.arrays import Floats, Ints, Mask
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.contests import sums
from noisescope.engine.ranking.outside import softened

# A Student-t prior, centred between a random and a typical judge, a little towards the typical.
# Without one, a judge who has not yet been wrong would have no upper bound. Its heavy tails leave
# room for experts and for reversed judges.
PRIOR_CENTRE, PRIOR_SCALE, _FREEDOM = 0.7, 0.9, 4
_GRID = np.sinh(np.linspace(-2.7, 2.7, 27))  # In standard errors; closer together near the peak.


@dataclass(frozen=True, eq=False)
class Graded:
    """Votes to grade.

    `gap` and `variance` are the others' view of each, in a typical judge's units.
    """

    judge: Ints
    gap: Floats
    variance: Floats
    wins: Floats
    total: Floats

    def take(self, rows: Mask | Ints) -> "Graded":
        return Graded(*(column[rows] for column in vars(self).values()))

    def in_units_of(self, gamma: float) -> "Graded":
        return replace(self, gap=self.gap * gamma, variance=self.variance * gamma**2)


@dataclass(frozen=True, eq=False)
class Estimates:
    """Each judge's posterior median and central 95% interval."""

    value: Floats
    low: Floats
    high: Floats

    def __getitem__(self, judge: int) -> tuple[float, float, float]:
        return float(self.value[judge]), float(self.low[judge]), float(self.high[judge])

    def __truediv__(self, unit: float) -> "Estimates":
        return Estimates(self.value / unit, self.low / unit, self.high / unit)


def estimate_quality(votes: Graded, n_judges: int, progress: Progress) -> Estimates:
    """Integrate each judge's posterior on a grid laid round its peak."""
    peak, error = _peak(votes, n_judges, progress)
    grid = peak + error * _GRID[:, None]
    log_density = (
        -(_FREEDOM + 1) / 2 * np.log1p(((grid - PRIOR_CENTRE) / PRIOR_SCALE) ** 2 / _FREEDOM)
    )
    for row, gamma in zip(log_density, grid, strict=True):
        progress.check()
        odds = softened(gamma.take(votes.judge), votes.gap, votes.variance)
        softplus = np.log(1 + np.exp(-np.abs(odds))) + np.maximum(odds, 0)
        row += sums(votes.judge, votes.wins * odds - votes.total * softplus, n_judges)
    return Estimates(*_quantiles(log_density, (0.5, 0.025, 0.975)) * error + peak)


def _peak(votes: Graded, n_judges: int, progress: Progress) -> tuple[Floats, Floats]:
    """Fisher scoring from 0, where the curvature is greatest, so that steps do not overshoot."""
    gamma = np.zeros(n_judges)
    for _ in range(30):
        progress.check()
        each = gamma.take(votes.judge)
        shrink = (1 + np.pi / 8 * each**2 * votes.variance) ** -0.5
        chance, slope = expit(each * votes.gap * shrink), votes.gap * shrink * shrink * shrink
        gradient = sums(votes.judge, (votes.wins - votes.total * chance) * slope, n_judges)
        information = sums(votes.judge, votes.total * chance * (1 - chance) * slope**2, n_judges)
        offset = gamma - PRIOR_CENTRE
        precision = (_FREEDOM + 1) / (_FREEDOM * PRIOR_SCALE**2 + offset**2)
        error = (information + precision) ** -0.5
        step = (gradient - offset * precision) * error**2
        gamma += np.clip(step, -1 - np.abs(gamma), 1 + np.abs(gamma))
        if np.abs(step / error).max() < 0.2:
            break
    return gamma, error


def _quantiles(log_density: Floats, levels: tuple[float, ...]) -> Floats:
    """Quantiles, as positions on `_GRID`, of densities known at its points."""
    fine = np.sinh(np.linspace(-2.7, 2.7, 201))
    spline = interpolate.CubicSpline(_GRID, log_density - log_density.max(axis=0))
    density = np.exp(np.minimum(spline(fine), 1))
    mass = np.cumsum((density[1:] + density[:-1]) * np.diff(fine)[:, None], axis=0)
    mass = np.vstack([np.zeros(mass.shape[1]), mass / mass[-1]])
    judges = np.arange(mass.shape[1])
    found = []
    for level in levels:
        above = np.argmax(mass >= level, axis=0)
        before, after = mass[above - 1, judges], mass[above, judges]
        width = fine[above] - fine[above - 1]
        found.append(fine[above] - width * (after - level) / (after - before))
    return np.array(found)
