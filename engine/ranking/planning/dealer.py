"""Who gets which question: evenly, none twice, and with as few items repeated as may be."""

from collections import Counter, deque
from collections.abc import Iterable
from itertools import islice

import numpy as np

from noisescope.engine.arrays import Ints

_CONSIDERED = 6  # Of the judges whose turn is next.


class Dealer:
    """`dealt` holds a judge, a question's number and whether it is a probe, for each vote."""

    def __init__(self, turns: Ints, judge: Ints, numbers: Ints, pool_size: int) -> None:
        """`turns` orders the judges. `judge` has been asked `numbers` before."""
        self._had: list[set[int]] = [set() for _ in turns]
        order = np.argsort(judge, kind="stable")
        ends = np.searchsorted(judge[order], np.arange(1, len(turns)))
        for had, own in zip(self._had, np.split(numbers[order], ends), strict=True):
            had.update(own.tolist())
        self._room = [pool_size - len(had) for had in self._had]
        self._turns = deque(each for each in turns.tolist() if self._room[each])
        self._seen: list[Counter[int]] = [Counter() for _ in turns]
        self.owed: dict[int, int] = {}  # By judge, in the order of their turns.
        self.dealt: list[tuple[int, int, bool]] = []

    @property
    def room(self) -> int:
        """How many more votes can be promised."""
        return sum(self._room)

    def promise(self, votes: int) -> None:
        """Share them out in turn, going on from where the last ones ended."""
        for _ in range(votes):
            judge = self._turns.popleft()
            self.owed[judge] = self.owed.get(judge, 0) + 1
            self._room[judge] -= 1
            if self._room[judge]:
                self._turns.append(judge)

    def votes_of(self, judge: int) -> int:
        return self._seen[judge].total() // 2

    def has_had(self, judge: int, number: int) -> bool:
        return number in self._had[judge]

    def times_seen(self, judge: int, items: Iterable[int]) -> int:
        """In this round, the most for any of the items."""
        return max(self._seen[judge][item] for item in items)

    def offer(self, number: int, items: tuple[int, int]) -> bool:
        """False if every judge who is owed a vote has had this question."""
        free = islice((each for each in self.owed if number not in self._had[each]), _CONSIDERED)
        judge = min(free, key=lambda each: self.times_seen(each, items), default=None)
        if judge is not None:
            self.give(judge, number, items, is_probe=False)
        return judge is not None

    def give(self, judge: int, number: int, items: tuple[int, int], *, is_probe: bool) -> None:
        self._had[judge].add(number)
        self._seen[judge].update(items)
        self.dealt.append((judge, number, is_probe))
        if left := self.owed.pop(judge) - 1:
            self.owed[judge] = left
