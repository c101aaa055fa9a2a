"""Known answers: true scores for some items, or true winners for some pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy.special import bdtr

from noisescope.engine.arrays import Floats, Mask
from noisescope.engine.ranking.contests import sums
from noisescope.engine.ranking.votes import Votes


@dataclass(frozen=True)
class Known:
    """`scores` are higher for better items; `pairs` holds (winner, loser)."""

    name: str
    scores: Mapping[str, float] = field(default_factory=dict)
    pairs: frozenset[tuple[str, str]] = frozenset()
    notes: tuple[str, ...] = ()
    sha256: str = ""  # Of the file, as it was when it was read.
    source: Path | None = None

    def scores_of(self, items: Sequence[str]) -> Floats:
        """NaN for an item whose score is not known."""
        return np.array([self.scores.get(item, np.nan) for item in items])

    def outcomes(self, votes: Votes) -> Floats:
        """Each vote's right outcome, or NaN. Items with equal true scores have no right answer."""
        truth = self.scores_of(votes.items)
        gap = truth[votes.left] - truth[votes.right]
        right = np.where(gap > 0, 1.0, np.where(gap < 0, 0.0, np.nan))
        index, n = {item: position for position, item in enumerate(votes.items)}, len(votes.items)
        wins = [index[a] * n + index[b] for a, b in self.pairs if a in index and b in index]
        right[np.isin(votes.left * n + votes.right, wins)] = 1
        right[np.isin(votes.right * n + votes.left, wins)] = 0
        return right


@dataclass(frozen=True, eq=False)
class Accuracy:
    """For each judge, their decisive votes that have a known answer, and how many were right."""

    checked: Floats
    right: Floats

    @classmethod
    def of(cls, votes: Votes, known: Known | None) -> "Accuracy":
        if known is None:
            return cls(*np.zeros((2, len(votes.judges))))
        answer = known.outcomes(votes)
        checked = np.isfinite(answer) & votes.decisive
        marks = (checked, votes.outcome == answer)
        return cls(*(sums(votes.judge, votes.count * m, len(votes.judges)) for m in marks))

    @property
    def others(self) -> Floats:
        """Everyone else's share of right answers."""
        return np.asarray(
            (self.right.sum() - self.right) / np.maximum(self.checked.sum() - self.checked, 1e-9)
        )

    @property
    def clearly_fails(self) -> Mask:
        """Much worse than everyone else, and not by bad luck."""
        chance = bdtr(np.rint(self.right), np.rint(self.checked).astype(np.int64), self.others)
        return np.asarray((chance < 0.01) & (self.right < (self.others - 0.1) * self.checked))

    @property
    def fails(self) -> Mask:
        """No better than a coin so far, or clearly worse than everyone else."""
        return np.asarray(
            (self.checked > 0) & (2 * self.right <= self.checked) | self.clearly_fails
        )
