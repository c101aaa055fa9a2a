"""Find judges who click one side, whatever is shown there."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr, expit

from noisescope.engine.arrays import Floats, Mask
from noisescope.engine.ranking.contests import sums
from noisescope.engine.ranking.outside import softened
from noisescope.engine.ranking.quality import Graded
from noisescope.engine.ranking.votes import Votes

LEAST_LEAN = 0.1  # Over thousands of votes 55:45 is significant, but it is not one-sided.
# Of a file's repeated pairs, this share must occur in both orders. Below it, the file was most
# likely sorted after the fact, and says nothing about what was on the screen.
_LEAST_SHUFFLED = 0.05


@dataclass(frozen=True, eq=False)
class Sides:
    """For each judge, over their decisive votes in files that record sides."""

    votes: Floats
    left: Floats
    expected_left: Floats  # From a typical judge, given the same pairs on the same sides.
    p_value: Floats  # Two-sided, against a fair coin.
    z: Floats  # Against `expected_left`.

    def one_sided(self, significance: float, least_z: float) -> Mask:
        """Both tests must agree: the better item may really have been on one side more often."""
        lean = self.left - self.votes / 2
        significant = (self.p_value < significance) & (np.sign(lean) * self.z > least_z)
        return np.asarray(significant & (np.abs(lean) >= LEAST_LEAN * self.votes))


def records_sides(votes: Votes) -> Mask:
    """Which votes come from a file whose left and right are those that the judge saw."""
    n = len(votes.items)
    forward = votes.left < votes.right
    pair = np.minimum(votes.left, votes.right) * n + np.maximum(votes.left, votes.right)
    usable = np.array([file.reading.has_sides for file in votes.files] or [True])
    if not usable.any():
        return np.zeros(len(votes), dtype=bool)
    keys, index, times = np.unique(
        votes.file * n * n + pair, return_inverse=True, return_counts=True
    )
    forwards, file = sums(index, forward.astype(float)), keys // (n * n)
    repeated = np.bincount(file[times > 1], minlength=len(usable))
    shuffled = np.bincount(file[(forwards > 0) & (forwards < times)], minlength=len(usable))
    usable &= (shuffled > 0) & (shuffled >= _LEAST_SHUFFLED * repeated)
    return np.asarray(usable[votes.file])


def side_test(votes: Graded, n_judges: int) -> Sides:
    """`votes` are decisive, and come from files that record sides."""
    chance = expit(softened(1.0, votes.gap, votes.variance))
    total, left, expected, variance = (
        sums(votes.judge, each, n_judges)
        for each in (
            votes.total,
            votes.wins,
            votes.total * chance,
            votes.total * chance * (1 - chance),
        )
    )
    fewer = np.minimum(left, total - left)
    p_value = np.minimum(1, 2 * bdtr(np.rint(fewer), np.rint(total).astype(np.int64), 0.5))
    return Sides(total, left, expected, p_value, (left - expected) / np.sqrt(variance + 1e-12))
