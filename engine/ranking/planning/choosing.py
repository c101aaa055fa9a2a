"""The greedy choice of the questions that most lower a goal's weighted variance."""

import heapq
from collections import defaultdict
from itertools import islice

import numpy as np

from noisescope.engine.arrays import Floats, Ints
from noisescope.engine.ranking.planning.dealer import Dealer
from noisescope.engine.ranking.planning.goals import Goal
from noisescope.engine.ranking.planning.precision import gain_alone

_NEAR_ENOUGH = 0.9  # To the best gain. Insisting on the very best would cost far more time.


class Chooser:
    """Gains are exact as a sweep starts. Within it, they fall as if items were independent."""

    def __init__(self, goal: Goal, rng: np.random.Generator) -> None:
        self._goal, self._rng = goal, rng
        self._quality = float(np.sqrt(np.mean(goal.beliefs.judges.quality**2)))
        self._planned: defaultdict[int, float] = defaultdict(float)  # Information, by question.
        self._dealt_before = -1

    def absorb(self, numbers: Ints) -> None:
        """Take account of votes that have been dealt."""
        distinct, counts = np.unique(numbers, return_counts=True)
        questions = self._goal.pool.questions(distinct)
        information = counts * questions.information(self._quality)
        passed = self._goal.passed_on(distinct, information, self._planned_on(distinct))
        self._goal.precision.absorb(*self._goal.ends(questions), passed)
        for number, added in zip(distinct.tolist(), information.tolist(), strict=True):
            self._planned[number] += added

    def _planned_on(self, numbers: Ints) -> Floats:
        """`numbers` are in order."""
        found = np.zeros(len(numbers))
        planned = np.fromiter(self._planned, np.int64)
        _, places, among = np.intersect1d(numbers, planned, True, return_indices=True)
        found[places] = np.fromiter(self._planned.values(), float)[among]
        return found

    def sweep(self, dealer: Dealer) -> None:
        """Deal until nothing is owed, or the shortlist has nothing that anybody can take."""
        goal, weights = self._goal, self._goal.weights()
        variances = goal.precision.variances.copy()
        # If the judges have had all that is most needed, any question is as good as another.
        needs = weights * variances**2 * (self._dealt_before != len(dealer.dealt))
        self._dealt_before = len(dealer.dealt)
        numbers = goal.pool.shortlist(needs, sum(dealer.owed.values()), self._rng)
        questions = goal.pool.questions(numbers)
        first, second = goal.ends(questions)
        information = goal.passed_on(
            numbers, questions.information(self._quality), self._planned_on(numbers)
        )
        gains = goal.precision.gains(first, second, information, weights)
        gains = np.maximum(gains, 1e-300) * self._rng.uniform(0.999, 1, len(gains))  # Parts ties.

        def alone(row: int) -> float:
            one, other = first[row], second[row]
            ends = variances[one], variances[other], weights[one], weights[other]
            return float(gain_alone(information[row], *ends)) + 1e-300

        exactness = gains / (
            gain_alone(
                information, variances[first], variances[second], weights[first], weights[second]
            )
            + 1e-300
        )
        unseen = iter(np.argsort(-gains))
        queue = [(-gains[row], row) for row in islice(unseen, 2)]
        while dealer.owed and queue:
            row = heapq.heappop(queue)[1]
            if (another := next(unseen, None)) is not None:
                heapq.heappush(queue, (-gains[another], another))
            gain = exactness[row] * alone(row)
            if not queue or gain >= _NEAR_ENOUGH * -queue[0][0]:
                items = int(questions.first[row]), int(questions.second[row])
                if not dealer.offer(int(numbers[row]), items):
                    continue
                ends = [first[row], second[row]]
                passed = information[row] / (1 + information[row] * variances[ends[::-1]])
                variances[ends] /= 1 + passed * variances[ends]
                gain = _NEAR_ENOUGH * exactness[row] * alone(row)
            heapq.heappush(queue, (-gain, row))
