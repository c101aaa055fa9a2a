"""A fit as a ranking: scores, intervals and ranks within each connected group."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from noisescope.engine.arrays import Floats, Ints, Mask
from noisescope.engine.ranking.contests import sums
from noisescope.engine.ranking.fit import Fit
from noisescope.engine.ranking.intervals import Z95, Uncertainty, rank_ranges, score_uncertainty
from noisescope.engine.ranking.outside import softened

_SAME_SCORE = 1e-4  # Closer than this, two scores differ only by where the optimiser stopped.


@dataclass(frozen=True, eq=False)
class Standings:
    """One value per item. Scores are the median judge's log-odds, with mean 0 in each group."""

    scores: Floats
    uncertainty: Uncertainty
    groups: Ints
    ranks: Ints
    best_ranks: Ints
    worst_ranks: Ints
    separation: float  # The share of the scores' spread that is signal, not measurement error.

    @classmethod
    def of(cls, fit: Fit) -> "Standings":
        unit, groups = fit.typical_quality, fit.contests.groups
        scores, uncertainty = fit.scores * unit, score_uncertainty(fit) * unit
        if (alone := np.bincount(groups)[groups] == 1).any():  # No vote is left to place these.
            unknown = fit.prior.score_sd * unit if fit.prior else float(np.ptp(scores)) or 1.0
            uncertainty = replace(uncertainty, error=np.where(alone, unknown, uncertainty.error))
        observed, noise = float(np.mean(scores**2)), float(np.mean(uncertainty.error**2))
        # A prior has already shrunk the noise out of the scores; without one, it is still in them.
        signal = observed if fit.prior is not None else max(observed - noise, 0)
        separation = signal / (signal + noise) if signal else 0.0
        ranges = rank_ranges(scores, groups, uncertainty)
        return cls(scores, uncertainty, groups, ranks(scores, groups), *ranges, separation)

    @cached_property
    def placed(self) -> Mask:
        """False for an item whose every vote was left out or dropped."""
        return np.asarray(np.bincount(self.groups)[self.groups] > 1)

    @property
    def low(self) -> Floats:
        return self.scores - Z95 * self.uncertainty.error

    @property
    def high(self) -> Floats:
        return self.scores + Z95 * self.uncertainty.error

    @property
    def order(self) -> Ints:
        """The items by group, then rank."""
        return np.lexsort((self.ranks, self.groups))

    def could_rank(self, item: int) -> str:
        best, worst = self.best_ranks[item], self.worst_ranks[item]
        if not self.placed[item]:
            return "No votes"
        return str(best) if best == worst else f"{best}–{worst}"

    def normalised(self, values: Floats) -> Floats:
        """`values` under the map that takes each group's scores to minimum 0 and sum 1."""
        lowest = np.full(self.groups.max() + 1, np.inf)
        np.minimum.at(lowest, self.groups, self.scores)
        total = sums(self.groups, self.scores - lowest[self.groups])[self.groups]
        level = total < _SAME_SCORE
        share = (values - lowest[self.groups]) / np.where(level, 1, total)
        return np.asarray(share + level / np.bincount(self.groups)[self.groups])

    def chances(self, item: int) -> Floats:
        """How likely the median judge is to prefer `item` to each other; NaN across groups."""
        gaps = self.scores[item] - self.scores
        chance = expit(softened(1.0, gaps, self.uncertainty.of_gaps(item) ** 2))
        return np.where(self.groups == self.groups[item], chance, np.nan)


def ranks(scores: Floats, groups: Ints) -> Ints:
    """1 for the best of each group. Equal scores share a rank."""
    order = np.lexsort((-scores, groups))
    place = np.arange(len(order))
    new_group = np.diff(groups[order], prepend=-1) != 0
    new_score = new_group | (np.diff(scores[order], prepend=np.inf) < -_SAME_SCORE)
    found = np.empty(len(order), dtype=np.int64)
    found[order] = (
        1 + np.maximum.accumulate(place * new_score) - np.maximum.accumulate(place * new_group)
    )
    return found
