"""Known answers: true scores for some items, or true winners for some pairs."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy.special import bdtr

from noisescope.engine.arrays import Floats, Mask
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import quoted
from noisescope.engine.ranking.data.contests import sums
from noisescope.engine.ranking.data.votes import Votes
from noisescope.engine.tables.values.names import MISSING, dropped_decimals, in_natural_order

_SIDES = {"left": 1.0, "a": 1.0, "first": 1.0, "right": 0.0, "b": 0.0, "second": 0.0}


@dataclass(frozen=True)
class TaskAnswer:
    """Without a `loser`, `winner` may be a side, such as "A". `task` may be empty."""

    task: str
    winner: str
    loser: str = ""

    @property
    def is_a_side(self) -> bool:
        return not self.loser and self.winner.casefold() in _SIDES

    @staticmethod
    def outcomes(answers: "Collection[TaskAnswer]", votes: Votes) -> Floats:
        """Each vote's right outcome, or NaN."""
        codes = {name: code for code, name in enumerate(votes.tasks)} | {"": MISSING}
        said = {(codes[a.task], a.winner, a.loser) for a in answers if a.task in codes}
        sides = {t: _SIDES[w.casefold()] for t, w, no in said if not no and w.casefold() in _SIDES}
        found, shown_left = np.full(len(votes), np.nan), dict[int, str]()
        for vote in np.flatnonzero(np.isin(votes.task, [each[0] for each in said])).tolist():
            task = int(votes.task[vote])
            left, right = votes.items[votes.left[vote]], votes.items[votes.right[vote]]
            if (task, left, right) in said or (task, left, "") in said:
                found[vote] = 1
            elif (task, right, left) in said or (task, right, "") in said:
                found[vote] = 0
            elif task in sides:
                if shown_left.setdefault(task, left) != left or not votes.has_sides[vote]:
                    raise InputError(
                        f"The answer to the task {quoted(votes.tasks[task])} is a side, but the "
                        "votes do not keep its items on fixed sides. Give the winner's name."
                    )
                found[vote] = sides[task]
        return found


@dataclass(frozen=True)
class KnownAnswers:
    """`scores` are higher for better items; `pairs` holds (winner, loser).

    `by_task` is used in their place where the votes have those tasks.
    """

    name: str
    scores: Mapping[str, float] = field(default_factory=dict)
    pairs: frozenset[tuple[str, str]] = frozenset()
    notes: tuple[str, ...] = ()
    sha256: str = ""  # Of the file, as it was when it was read.
    source: Path | None = None
    by_task: frozenset[TaskAnswer] = frozenset()

    @property
    def _names(self) -> set[str]:
        return {*self.scores, *(name for pair in self.pairs for name in pair)}

    def places_in(self, votes: Votes) -> dict[str, int]:
        """Each name's position in `votes.items`, by the rules that join files of votes."""
        names = self._names
        spelling = dropped_decimals([names, set(votes.items)])

        def key(name: str) -> str:
            return spelling.get(name, name.casefold() if votes.merge_case else name)

        index = {key(item): place for place, item in enumerate(votes.items)}
        return {name: index[key(name)] for name in names if key(name) in index}

    def absent_from(self, votes: Votes) -> list[str]:
        """The names that match no item, so that the answers about them check nobody."""
        return in_natural_order(self._names - self.places_in(votes).keys())

    def absent_tasks(self, votes: Votes) -> list[str]:
        """As `absent_from`. Also those whose answer is neither of the task's items."""
        if not self.by_task:
            return []
        used = np.unique(votes.task[np.isfinite(TaskAnswer.outcomes(self.by_task, votes))])
        if self.pairs and not len(used):
            return []
        return in_natural_order({a.task for a in self.by_task} - {votes.tasks[t] for t in used})

    def scores_of(self, votes: Votes) -> Floats:
        """For each item; NaN where its score is not known."""
        places = self.places_in(votes)
        truth = np.full(len(votes.items), np.nan)
        for name, score in self.scores.items():
            if (place := places.get(name)) is not None:
                if np.isfinite(truth[place]) and truth[place] != score:
                    raise self._contradiction(f"{quoted(name)} has two different values")
                truth[place] = score
        return truth

    def outcomes(self, votes: Votes) -> Floats:
        """Each vote's right outcome, or NaN. Items with equal true scores have no right answer."""
        if self.by_task and np.isfinite(right := TaskAnswer.outcomes(self.by_task, votes)).any():
            return right
        truth = self.scores_of(votes)
        gap = truth[votes.left] - truth[votes.right]
        right = np.where(gap > 0, 1.0, np.where(gap < 0, 0.0, np.nan))
        n = len(votes.items)
        wins = [winner * n + loser for winner, loser in self._wins(votes)]
        right[np.isin(votes.left * n + votes.right, wins)] = 1
        right[np.isin(votes.right * n + votes.left, wins)] = 0
        return right

    def _wins(self, votes: Votes) -> set[tuple[int, int]]:
        places = self.places_in(votes)
        wins = {(places[a], places[b]) for a, b in self.pairs if a in places and b in places}
        for winner, loser in wins:
            if winner < loser and (loser, winner) in wins:
                one, other = quoted(votes.items[winner]), quoted(votes.items[loser])
                raise self._contradiction(f"{one} both beats {other} and loses to it")
        return wins

    def _contradiction(self, what: str) -> InputError:
        return InputError(
            f"{self.name}: once names that differ only in capitals are merged, {what}. "
            "Correct the file, or keep such names apart."
        )


@dataclass(frozen=True, eq=False)
class Accuracy:
    """For each judge, their decisive votes that have a known answer, and how many were right."""

    checked: Floats
    right: Floats

    @classmethod
    def of(cls, votes: Votes, known: KnownAnswers | None) -> "Accuracy":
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
