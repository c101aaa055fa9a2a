"""How the variances of some estimates fall as votes on their gaps are planned."""

from typing import Protocol, TypeVar

import numpy as np

from noisescope.engine.arrays import Floats, Ints
from noisescope.engine.ranking.data.contests import sums
from noisescope.engine.ranking.planning.beliefs import ItemBeliefs

DENSE_ITEMS = 400  # Beyond this, no matrix of items by items is made.


class Precision(Protocol):
    variances: Floats

    def gains(self, first: Ints, second: Ints, information: Floats, weights: Floats) -> Floats:
        """By how much one vote on each gap would lower the weighted sum of the variances."""

    def absorb(self, first: Ints, second: Ints, information: Floats) -> None: ...


def precision_of(items: ItemBeliefs) -> Precision:
    return Joint(items) if len(items.names) <= DENSE_ITEMS else Independent(items.variances)


class Joint:
    """With the whole covariance Σ. A vote on u = eᵢ − eⱼ gains h·(Σu)ᵀW(Σu)/(1 + h·uᵀΣu)."""

    def __init__(self, items: ItemBeliefs) -> None:
        self._matrix = np.eye(len(items.names)) / items.prior_variance
        self.absorb(items.links.row, items.links.col, items.links.data)

    def gains(self, first: Ints, second: Ints, information: Floats, weights: Floats) -> Floats:
        def of_gaps(matrix: Floats) -> Floats:
            own = np.diagonal(matrix)
            return np.asarray(own[first] + own[second] - 2 * matrix[first, second])

        # Moving all that matters together changes no order, so that part is left out.
        moves = self._covariance - weights @ self._covariance / weights.sum()
        reach = of_gaps(moves.T @ (weights[:, None] * moves))
        return information * reach / (1 + information * of_gaps(self._covariance))

    def absorb(self, first: Ints, second: Ints, information: Floats) -> None:
        for one, other in ((first, second), (second, first)):
            np.add.at(self._matrix, (one, one), information)
            np.add.at(self._matrix, (one, other), -information)
        covariance = np.linalg.inv(self._matrix)
        self._covariance = covariance - covariance.mean()  # About the scores' mean.
        self.variances: Floats = np.diagonal(self._covariance).copy()


class Independent:
    """With the variances alone. A vote tells of one end as far as the other end is known."""

    def __init__(self, variances: Floats) -> None:
        self.variances, self._start = variances, 1 / variances
        self._ends, self._information = np.zeros((2, 0), np.int64), np.zeros(0)

    def gains(self, first: Ints, second: Ints, information: Floats, weights: Floats) -> Floats:
        return gain_alone(
            information,
            self.variances[first],
            self.variances[second],
            weights[first],
            weights[second],
        )

    def absorb(self, first: Ints, second: Ints, information: Floats) -> None:
        self._ends = np.hstack([self._ends, [first, second]])
        self._information = planned = np.append(self._information, information)
        passed = planned / (1 + planned * self.variances[self._ends[::-1]])
        added = sums(self._ends.ravel(), passed.ravel(), len(self._start))
        self.variances = 1 / (self._start + added)


Number = TypeVar("Number", float, Floats)


def gain_alone(
    information: Number, one: Number, other: Number, weight: Number, other_weight: Number
) -> Number:
    """The gain of a vote between two independent estimates with the variances `one` and `other`."""
    reach = weight * one * one + other_weight * other * other
    return information * reach / (1 + information * (one + other))
