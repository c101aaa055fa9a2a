"""What a judge can be asked: any two items, or only the tasks that exist."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import polars as pl
from scipy.special import expit

from noisescope.engine.arrays import Floats, Ints, Mask
from noisescope.engine.ranking.models.logistic_normal import shrinkage
from noisescope.engine.ranking.planning.beliefs import Beliefs, ItemBeliefs, TaskBeliefs
from noisescope.engine.ranking.planning.precision import DENSE_ITEMS
from noisescope.engine.tables.values.names import MISSING

_PARTNERS = 4


@dataclass(frozen=True, eq=False)
class Questions:
    """Some questions, each with its two items and what is believed about their gap."""

    numbers: Ints
    first: Ints
    second: Ints
    prompt: Ints
    gaps: Floats
    variances: Floats

    def take(self, rows: Mask | Ints) -> "Questions":
        return Questions(*(column[rows] for column in vars(self).values()))

    def information(self, quality: float) -> Floats:
        """Fisher's γ²p(1 − p) for one vote, averaged over the gap's uncertainty."""
        shrink = shrinkage(quality**2 * self.variances)
        chance = expit(quality * self.gaps * shrink)
        return np.asarray(quality**2 * shrink * chance * (1 - chance))


class Pool(Protocol):
    """Gives every question a number."""

    size: int

    def numbers(self, left: Ints, right: Ints, prompt: Ints) -> Ints:
        """MISSING for a question that is not in the pool."""

    def questions(self, numbers: Ints) -> Questions: ...

    def shortlist(self, needs: Floats, votes: int, rng: np.random.Generator) -> Ints:
        """Those worth weighing for so many votes. `needs` says how much each item wants one."""

    def far_apart(self) -> Ints:
        """Some, among which are the easiest."""

    def links(self, rng: np.random.Generator) -> Ints:
        """As few as will join the groups of items that no vote connects."""

    def passed_on(self, numbers: Ints, information: Floats, planned: Floats) -> Floats:
        """How much of a vote's information reaches its items, after `planned` more than now."""


def pool_of(beliefs: Beliefs) -> Pool:
    items, tasks = beliefs.items, beliefs.tasks
    return Tasks(tasks, items) if tasks and tasks.are_the_only_questions else Pairs(items)


class Pairs:
    def __init__(self, items: ItemBeliefs) -> None:
        self._items, self._n = items, len(items.names)
        self.size = self._n * (self._n - 1) // 2

    def numbers(self, left: Ints, right: Ints, prompt: Ints | None = None) -> Ints:
        return np.asarray(np.minimum(left, right) * self._n + np.maximum(left, right))

    def questions(self, numbers: Ints) -> Questions:
        (first, second), items = np.divmod(numbers, self._n), self._items
        return Questions(
            *(numbers, first, second, np.full(len(numbers), MISSING)),
            items.scores[first] - items.scores[second],
            items.variances[first] + items.variances[second],
        )

    def shortlist(self, needs: Floats, votes: int, rng: np.random.Generator) -> Ints:
        """Among many items: the neediest, with some near them in score, and some at the far end."""
        if self._n <= DENSE_ITEMS:
            return self.numbers(*np.triu_indices(self._n, 1))
        everyone = rng.permutation(self._n)
        needy = everyone[np.argsort(-needs[everyone], kind="stable")[: 4 * votes + 200]]
        repeats = max(_PARTNERS, 2 * votes // len(needy))
        own, found = np.tile(needy, repeats), []
        for among in (needy, everyone):
            ordered = among[np.argsort(self._items.scores[among], kind="stable")]
            place = np.zeros(self._n, np.int64)
            place[ordered] = np.arange(len(ordered))
            steps = np.rint(rng.laplace(0, len(among) / 8, len(own))).astype(np.int64)
            found.append(ordered[(place[own] + steps) % len(among)])
        own, partners = np.tile(own, 2), np.concatenate(found)
        return np.unique(self.numbers(own, partners)[own != partners])

    def far_apart(self) -> Ints:
        items = self._items
        main = np.flatnonzero(items.groups == 0)
        ordered, half = main[np.argsort(items.scores[main], kind="stable")], DENSE_ITEMS // 2
        ends = np.union1d(ordered[:half], ordered[-half:])
        return self.numbers(*ends[np.array(np.triu_indices(len(ends), 1))])

    def links(self, rng: np.random.Generator) -> Ints:
        """A chain through one item from the middle of each group."""
        items = self._items
        order = np.lexsort((np.abs(items.scores), items.groups))
        chain = rng.permutation(order[np.diff(items.groups[order], prepend=-1) != 0])
        return self.numbers(chain[:-1], chain[1:])

    def passed_on(self, numbers: Ints, information: Floats, planned: Floats) -> Floats:
        return information


class Tasks:
    def __init__(self, tasks: TaskBeliefs, items: ItemBeliefs) -> None:
        self._tasks, self._pairs, self.size = tasks, Pairs(items), len(tasks.left)

    def numbers(self, left: Ints, right: Ints, prompt: Ints) -> Ints:
        tasks, pair = self._tasks, self._pairs.numbers
        own = pl.DataFrame({"pair": pair(tasks.left, tasks.right), "prompt": tasks.prompts.codes})
        asked = pl.DataFrame({"pair": pair(left, right), "prompt": prompt})
        found = asked.join(own.with_row_index(), ["pair", "prompt"], "left", maintain_order="left")
        return found["index"].cast(pl.Int64).fill_null(MISSING).to_numpy()

    def questions(self, numbers: Ints) -> Questions:
        tasks = self._tasks
        columns = tasks.left, tasks.right, tasks.prompts.codes, tasks.gaps, tasks.variances
        return Questions(np.arange(self.size), *columns).take(numbers)

    def shortlist(self, needs: Floats, votes: int, rng: np.random.Generator) -> Ints:
        return np.arange(self.size)

    def far_apart(self) -> Ints:
        return np.arange(self.size)

    def links(self, rng: np.random.Generator) -> Ints:
        return np.zeros(0, np.int64)

    def passed_on(self, numbers: Ints, information: Floats, planned: Floats) -> Floats:
        """The rest measures the task's own effect, so a task with many votes has little to add."""
        effect = self._tasks.effect_variance
        before = 1 + effect * (self._tasks.own_precision[numbers] + planned)
        return np.asarray(information / (before * (before + effect * information)))
