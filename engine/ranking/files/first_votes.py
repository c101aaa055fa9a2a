"""An index of some votes, by which the first on an item or on a task is found."""

import numpy as np

from noisescope.engine.arrays import Ints
from noisescope.engine.ranking.data.votes import Votes
from noisescope.engine.tables.values.names import MISSING


class FirstVotes:
    def __init__(self, votes: Votes, among: Ints) -> None:
        n, left, right = len(votes.items), votes.left[among], votes.right[among]
        self._items = {name: code for code, name in enumerate(votes.items)}
        self._tasks = {None: MISSING} | {name: code for code, name in enumerate(votes.tasks)}
        self._of_item = np.full(n, MISSING)
        self._of_item[np.column_stack([left, right]).ravel()[::-1]] = np.repeat(among, 2)[::-1]
        pairs = np.minimum(left, right) * n + np.maximum(left, right)
        order = np.argsort(pairs, kind="stable")
        self._pairs, self._votes, self._task = pairs[order], among[order], votes.task[among[order]]

    def on_item(self, item: str) -> int | None:
        vote = self._of_item[self._items[item]] if item in self._items else MISSING
        return None if vote == MISSING else int(vote)

    def on_task(self, one: str, other: str, task: str | None) -> int | None:
        if one not in self._items or other not in self._items or task not in self._tasks:
            return None
        low, high = sorted((self._items[one], self._items[other]))
        pair = low * len(self._items) + high
        own = slice(*np.searchsorted(self._pairs, [pair, pair + 1]))
        found = self._votes[own][self._task[own] == self._tasks[task]]
        return int(found[0]) if len(found) else None
