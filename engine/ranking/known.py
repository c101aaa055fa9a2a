"""Known answers: true scores for some items, or true winners for some pairs."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy.special import bdtr

from noisescope.engine.arrays import Floats, Mask
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import counted, quoted, row_list
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.ranking.contests import sums
from noisescope.engine.ranking.files import vocabulary
from noisescope.engine.ranking.files.drafts import open_table
from noisescope.engine.ranking.files.reading import NotVotes, Reading
from noisescope.engine.ranking.files.recognise import recognise
from noisescope.engine.ranking.files.vote_file import read_vote_file
from noisescope.engine.ranking.votes import Votes
from noisescope.engine.tables import Table, column_key
from noisescope.engine.tables.names import MISSING, read_names
from noisescope.engine.tables.numbers import holds_numbers, read_numbers

_VALUE_NAMES = (
    "truth",
    "true",
    "gold",
    "score",
    "grade",
    "mark",
    "level",
    "value",
    "rank",
    "place",
)
_ITEM_NAMES = ("item", "name", "candidate", "model", "condition", "id")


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


def read_known(path: str | os.PathLike[str], progress: Progress = UNWATCHED) -> Known:
    """Read a table of items with true scores or ranks, or a table of pairs with their winners."""
    path = Path(path)
    known = _known(path, open_table(path, None, progress))
    with suppress(OSError):
        if path.is_file():  # A pipe cannot be read twice.
            return replace(known, sha256=hashlib.sha256(path.read_bytes()).hexdigest(), source=path)
    return known


def _known(path: Path, table: Table) -> Known:
    try:
        proposal = recognise(table)
    except NotVotes:
        return _scores(table)
    return _scores(table) if proposal.doubt else _pairs(path, table, proposal.reading)


def _pairs(path: Path, table: Table, reading: Reading) -> Known:
    golden = tuple(column for column in table.columns if vocabulary.prefix(column) == "golden")
    if golden:  # Toloka keeps the control tasks' answers beside the votes.
        reading = replace(reading, answer=golden[:1], status=None)
    file = read_vote_file(path, table, reading)
    names, pairs = file.left.names, set()
    for entry in np.flatnonzero(file.tally.kept & (file.outcome != 0.5)):
        left, right = names[file.left.codes[entry]], names[file.right.codes[entry]]
        winner, loser = (left, right) if file.outcome[entry] == 1 else (right, left)
        if (loser, winner) in pairs:
            raise InputError(
                f"{table.name}: row {file.tally.rows[entry]} contradicts an earlier row about "
                f"{quoted(left)} and {quoted(right)}. Known answers need one winner for each pair."
            )
        pairs.add((winner, loser))
    return Known(table.name, pairs=frozenset(pairs), notes=(f"{table.name}: {file.tally}",))


def _scores(table: Table) -> Known:
    numeric = [column for column in table.columns if holds_numbers(table, column)]
    value = _named(numeric, _VALUE_NAMES)
    if value is None and numeric and (len(numeric) == 1 or len(table.columns) == 2):
        value = numeric[-1]
    others = [column for column in table.columns if column != value]
    if value is None or not others:
        raise InputError(
            f"{table.name}: known answers need the columns “item” and “truth” (higher is better) "
            "or “item” and “rank” (1 is best), or else “winner” and “loser”."
        )
    items = read_names(table.text(_named(others, _ITEM_NAMES) or others[0]))[0]
    is_rank = any(
        word in column_key(value) for word in ("rank", "place", "position", "error", "loss")
    )
    values = read_numbers(table, value).values * (-1 if is_rank else 1)
    usable = np.isfinite(values) & (items.codes != MISSING)

    scores: dict[str, float] = {}
    for row in np.flatnonzero(usable):
        item = items.names[items.codes[row]]
        if scores.setdefault(item, float(values[row])) != values[row]:
            raise InputError(
                f"{table.name}: row {table.rows[row]} gives {quoted(item)} a second, "
                "different value."
            )
    direction = "lower" if is_rank else "higher"
    note = (
        f"{table.name}: {counted(len(scores), 'item')}, by {quoted(value)}; {direction} is better."
    )
    if not usable.all():
        note += f" Without an item or a number: {row_list(table.rows[~usable])}."
    return Known(table.name, scores, notes=(note,))


def _named(columns: list[str], words: Sequence[str]) -> str | None:
    matches = (
        column for word in words for column in columns if word in vocabulary.bare_key(column)
    )
    return next(matches, None)
