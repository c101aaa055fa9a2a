"""Grade every judge against everybody else.

Grades always come from decisive votes under the default model, whatever is chosen for the ranking,
so that nobody's verdict hangs on a setting.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import expit

from noisescope.engine.arrays import Floats, Ints, Mask, dot
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.contests import sums
from noisescope.engine.ranking.fit import Fit
from noisescope.engine.ranking.known import Accuracy, Known
from noisescope.engine.ranking.outside import outside_view, softened
from noisescope.engine.ranking.quality import Estimates, Graded, estimate_quality
from noisescope.engine.ranking.sides import Sides, records_sides, side_test
from noisescope.engine.ranking.verdicts import FIRM_VOTES, STRICT, Verdict, decide, is_flag
from noisescope.engine.ranking.votes import Votes

Consensus = Literal["clear", "two-camps", "none"]

HONEST_SPREAD = 0.3  # The sd of ln γ assumed among honest judges, for the flags due to chance.
_LEAST_AGREEMENT_Z = 4.0  # Each vote is counted from both ends, so pure noise often reaches 3.
_LEAST_ANCHOR_Z = 2.0
_SMALLEST_UNIT = 0.05
_SIMULATED_VOTES = 60_000


@dataclass(frozen=True, eq=False)
class Grades:
    """One value per judge, except `graded`, which has one per vote (ties included)."""

    votes: Floats
    decisive: Floats
    quality: Estimates
    verdicts: Ints
    borderline: Mask
    sides: Sides
    accuracy: Accuracy
    graded: Graded
    consensus: Consensus
    anchored: bool  # The trusted judges' votes are clear enough to give a direction.
    turned: bool  # They reversed the direction that the majority gives.
    chance_flags: float  # How many flags as many honest judges would get, on the same pairs.

    @property
    def flagged(self) -> Mask:
        return is_flag(self.verdicts)

    @property
    def order(self) -> Ints:
        """Flagged judges first, then the unsure, then the reliable; within each, the weakest
        first."""
        return np.lexsort((self.quality.value.round(6), self.borderline, self.verdicts))

    @property
    def measured(self) -> Mask:
        """Whose quality rests on any evidence. For the others it only repeats the prior."""
        return np.asarray((self.decisive > 0) & (self.consensus != "none"))

    def verdict(self, judge: int) -> Verdict:
        return Verdict(int(self.verdicts[judge]))


def grade_judges(
    votes: Votes, fit: Fit, trusted: Mask, known: Known | None, progress: Progress
) -> Grades:
    """`fit` is the default model on decisive votes; it need not include every judge."""
    n = len(votes.judges)
    gap, variance = outside_view(fit, votes, progress)
    everything = Graded(votes.judge, gap, variance, votes.outcome * votes.count, votes.count)
    everything = everything.in_units_of(fit.typical_quality)
    decisive = votes.decisive
    cast = sums(votes.judge, votes.count * decisive, n)

    anchor_z = _agreement_z(everything.take(decisive & trusted[votes.judge]))
    anchored, turned = abs(anchor_z) > _LEAST_ANCHOR_Z, anchor_z < -_LEAST_ANCHOR_Z
    if turned:
        everything = everything.in_units_of(-1)
    graded = everything.take(decisive)
    quality = estimate_quality(graded, n, progress)
    weights = fit.weights * (fit.contests.votes_cast > 0)
    consensus, unit = _consensus(graded, quality, weights, has_anchor=anchored)
    quality, everything = quality / unit, everything.in_units_of(unit)

    sided = records_sides(votes) & decisive
    sides = side_test(everything.take(sided), n)
    comparable = consensus == "clear"
    verdicts = decide(quality, sides, comparable)
    firm = is_flag(decide(quality, sides, comparable, STRICT)) & (cast >= FIRM_VOTES)
    borderline = is_flag(verdicts) & ~firm
    accuracy = Accuracy.of(votes, known)
    verdicts[accuracy.fails & (verdicts == Verdict.RELIABLE)] = Verdict.UNSURE
    chance = _chance_flags(everything.take(decisive), sided[decisive], n, comparable, progress)
    total = sums(votes.judge, votes.count, n)
    return Grades(
        votes=total,
        decisive=cast,
        quality=quality,
        verdicts=verdicts,
        borderline=borderline,
        sides=sides,
        accuracy=accuracy,
        graded=everything,
        consensus=consensus,
        anchored=anchored,
        turned=turned,
        chance_flags=chance,
    )


def _agreement_z(votes: Graded, weights: Floats | None = None) -> float:
    """How many standard errors better than coins these votes agree with the others' scores."""
    gap = votes.gap if weights is None else votes.gap * weights[votes.judge]
    spread = np.sqrt(dot(votes.total, gap**2)) / 2
    return dot(votes.wins - votes.total / 2, gap) / spread if spread > 1e-6 else 0.0


def _consensus(
    votes: Graded, quality: Estimates, weights: Floats, *, has_anchor: bool
) -> tuple[Consensus, float]:
    """Whether there is a shared view to grade against, and the median judge's quality."""
    counted = weights > 0
    if not counted.any():
        return "none", 1.0
    values = quality.value[counted]
    against, along = np.sum(quality.high[counted] < 0), np.sum(quality.low[counted] > 0)
    many_reversed = 4 * against >= len(values)  # So many that the plain median says nothing.
    values = np.abs(values) if many_reversed else values
    signs = np.where((quality.value if many_reversed else quality.high) < 0, -1, 1)
    unit = float(np.median(values))
    if _agreement_z(votes, signs * weights) < _LEAST_AGREEMENT_Z:
        return "none", unit if unit > _SMALLEST_UNIT else 1.0
    # Where most judges click at random, the median is no yardstick, but those who agree are.
    informative = quality.low[counted] > 0
    if 0 < along < len(values) / 2 and unit < 0.2 * np.median(values[informative]):
        unit = float(np.median(values[informative]))
    split = many_reversed and against >= 0.4 * (against + along)
    return "two-camps" if split and not has_anchor else "clear", max(unit, _SMALLEST_UNIT)


def _chance_flags(
    votes: Graded, sided: Mask, n: int, comparable: bool, progress: Progress
) -> float:
    """Let simulated honest judges vote on the same pairs, and count how many the rules flag."""
    cast = np.bincount(votes.judge, minlength=n)
    if not cast.any():
        return 0.0
    # Small studies are simulated many times over; of large ones, an even sample of judges.
    copies = int(np.clip(_SIMULATED_VOTES // cast.sum(), 1, 200))
    by_load = np.argsort(cast, kind="stable")[np.count_nonzero(cast == 0) :]
    sample = by_load[:: max(1, int(cast.sum() // (3 * _SIMULATED_VOTES)))]
    seat = np.full(n, -1)
    seat[sample] = np.arange(len(sample))
    rows = np.flatnonzero(seat[votes.judge] >= 0)
    copy = np.repeat(np.arange(copies), len(rows))
    rows = np.tile(rows, copies)
    pairs = replace(votes.take(rows), judge=seat[votes.judge[rows]] + copy * len(sample))

    rng = np.random.default_rng(0)
    size = copies * len(sample)
    gamma = rng.lognormal(0, HONEST_SPREAD, size)[pairs.judge]
    chance = expit(softened(gamma, pairs.gap, pairs.variance))
    total = np.ceil(pairs.total)
    honest = replace(
        pairs, total=total, wins=rng.binomial(total.astype(np.int64), chance).astype(float)
    )
    quality, sides = (
        estimate_quality(honest, size, progress),
        side_test(honest.take(sided[rows]), size),
    )
    return float(is_flag(decide(quality, sides, comparable)).mean() * len(by_load))
