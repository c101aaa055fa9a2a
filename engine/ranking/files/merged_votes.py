"""Votes that came from files, and can be traced to their rows."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from noisescope.engine.arrays import Floats, Ints, Mask
from noisescope.engine.errors import InputError
from noisescope.engine.ranking.data.votes import Votes
from noisescope.engine.ranking.files.first_votes import FirstVotes
from noisescope.engine.ranking.files.vote_file import VoteFile
from noisescope.engine.tables.values.dates import holds_dates, read_dates


@dataclass(frozen=True, eq=False, kw_only=True)
class MergedVotes(Votes):
    """Each file is a batch."""

    files: tuple[VoteFile, ...]
    entry: Ints  # Each vote's position in its file's entries.
    case_variants: tuple[tuple[str, ...], ...] = ()
    repeats: int = 0  # How many votes repeated an earlier row, whether or not they were kept.
    look_copied: bool = False  # They were kept, and are too many to be real votes.

    _PER_VOTE = (*Votes._PER_VOTE, "entry")

    @property
    def is_collected(self) -> Mask:
        """The answers to rounds. They name their items and tasks as the user's own files do."""
        return np.array([bool(file.round_key) for file in self.files])[self.batch]

    @cached_property
    def first_votes(self) -> FirstVotes:
        """Among those of the user's own files."""
        return FirstVotes(self, np.flatnonzero(~self.is_collected))

    def answers(self, among: Mask | None = None) -> int:
        chosen = np.ones(len(self), bool) if among is None else among
        if not any(file.layout.splits_answers for file in self.files):
            return int(chosen.sum())
        numbers = [np.cumsum(file.starts_answer) for file in self.files]
        return sum(
            len(np.unique(each[self.entry[chosen & (self.batch == index)]]))
            for index, each in enumerate(numbers)
        )

    def remainders(self) -> Mask:
        found = super().remainders()
        for index, file in enumerate(self.files):
            if file.layout.splits_answers:
                same = [np.diff(side.codes, prepend=-1) == 0 for side in (file.left, file.right)]
                own = self.batch == index
                found[own] = (same[0] & same[1] & ~file.starts_answer)[self.entry[own]]
        return found

    def days(self) -> Floats:
        """By each file's first column of dates. Parsing is slow, and so is left until now."""
        found = super().days()
        for index in np.unique(self.batch):
            file, own = self.files[index], self.batch == index
            if column := next((c for c in file.other_columns if holds_dates(file.table, c)), None):
                with suppress(InputError):  # Ambiguous dates are left unshown, not guessed at.
                    found[own] = read_dates(file.table, column).values[file.place[self.entry[own]]]
        return found

    def origin(self, vote: int) -> tuple[str, tuple[tuple[str, str], ...]]:
        file, entry = self.files[self.batch[vote]], self.entry[vote]
        cells = ((c, file.table.text(c)[int(file.place[entry])]) for c in file.other_columns)
        row = f"row {file.tally.rows[entry]}"
        place = row if len(self.files) == 1 else f"{file.name}, {row}"
        return place, tuple((name, cell) for name, cell in cells if cell)
