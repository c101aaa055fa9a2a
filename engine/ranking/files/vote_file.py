"""One table's votes, with every row accounted for."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from noisescope.engine.arrays import Floats, Ints, Mask
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import figure, listed, quoted
from noisescope.engine.ranking.files.account import (
    about_control_tasks,
    about_status,
    account,
    describe,
)
from noisescope.engine.ranking.files.answers import interpret as kinds
from noisescope.engine.ranking.files.columns import vocabulary
from noisescope.engine.ranking.files.columns.counts import read_counts
from noisescope.engine.ranking.files.columns.status import disowned
from noisescope.engine.ranking.files.columns.texts import with_texts
from noisescope.engine.ranking.files.layouts.catalogue import LAYOUTS
from noisescope.engine.ranking.files.layouts.layout import Layout
from noisescope.engine.ranking.files.reading import Reading
from noisescope.engine.tables import Question, Source, Table, column_key
from noisescope.engine.tables.values.names import MISSING, Coded, read_names
from noisescope.engine.tables.values.numbers import read_numbers
from noisescope.engine.tables.values.tally import Tally

_OUTCOMES = np.array([1.0, 0.0, 0.5, *[np.nan] * 4])


@dataclass(frozen=True, eq=False)
class VoteFile:
    """One value per entry, used or not; `tally.kept` says which are used."""

    source: Source
    table: Table
    reading: Reading
    left: Coded
    right: Coded
    judge: Coded | None
    outcome: Floats  # 1 where left won, 0 where right won, ½ for a tie.
    count: Floats
    place: Ints  # The row of `table.frame`.
    tally: Tally
    notes: tuple[str, ...]
    sha256: str = ""  # Filled in by a workspace.
    round_key: str = ""  # Where these are the answers to a round, and no file of the user's.

    def __post_init__(self) -> None:
        if self.reading.layout not in LAYOUTS:
            raise ValueError(f"unknown layout {self.reading.layout!r}")

    @property
    def name(self) -> str:
        table = self.table
        return (
            f"{table.name} ({table.sheet})"
            if table.sheets[1:] and table.options.sheet
            else table.name
        )

    @property
    def layout(self) -> Layout:
        return LAYOUTS[self.reading.layout]

    @cached_property
    def starts_answer(self) -> Mask:
        """False for an entry that is a further part of the answer before it."""
        if self.layout.splits_answers:
            return np.asarray(np.diff(self.place, prepend=-1) != 0)
        return np.broadcast_to(True, len(self.place))

    @property
    def answers_used(self) -> int:
        return int(np.count_nonzero(self.starts_answer & self.tally.kept))

    @property
    def account(self) -> str:
        return account(self.tally, self.layout)

    @cached_property
    def other_columns(self) -> list[str]:
        """Those that are not part of the vote itself, such as a scene, a prompt or a date."""
        reading = self.reading
        used = {*reading.columns, *self.layout.body(self.table, reading)}
        used -= {reading.task, reading.time, reading.status}
        used |= {column.partition(vocabulary.FIELD)[0] for column in used}
        return [column for column in self.table.columns if column not in used]

    def find_other(self, column: str) -> str | None:
        """One of the other columns, as this file spells it."""
        return next((c for c in self.other_columns if column_key(c) == column_key(column)), None)

    def labels(self, column: str | None) -> Coded:
        """Each entry's value in a column, or MISSING if there is no column."""
        if column is None:
            return Coded((), np.broadcast_to(np.int64(MISSING), len(self.place)))
        return read_names(self.table.text(column))[0].take(self.place)

    @cached_property
    def tasks(self) -> Coded:
        return self.labels(self.reading.task)

    @cached_property
    def times(self) -> Floats:
        """How long each entry took, in the file's own unit, or NaN."""
        if self.reading.time:
            with suppress(InputError):  # Ambiguous numbers are left unshown, not guessed at.
                return read_numbers(self.table, self.reading.time).values[self.place]
        return np.broadcast_to(np.nan, len(self.place))

    @cached_property
    def fingerprint(self) -> int:
        """Equal for files with the same votes, whatever their order, sides or layout."""

        def hashes(column: Coded) -> pl.Series:
            return pl.Series(column.names, dtype=pl.String).hash().gather(column.codes[kept])

        kept = self.tally.kept
        judge = hashes(self.judge) if self.judge else 0
        share = self.outcome[kept]
        total = 0
        for one, other, won in ((self.left, self.right, share), (self.right, self.left, 1 - share)):
            ballots = {"a": hashes(one), "b": hashes(other), "by": judge, "won": won}
            counts = np.rint(self.count[kept] * 2**20).astype(np.uint64)
            total += int((pl.DataFrame(ballots).hash_rows().to_numpy() * counts).sum())
        return total % 2**64

    @property
    def example_entry(self) -> int:
        """The first entry with a winner: a tie would not show a reading that is the wrong way
        round."""
        kept = self.tally.kept
        decisive = kept & (self.outcome != 0.5)
        return int((decisive if decisive.any() else kept).argmax())

    def sentence(self, entry: int) -> str:
        """An entry read back, so that a person can check the reading."""
        who = "Someone" if self.judge is None else self.judge.names[self.judge.codes[entry]]
        who = f"Judge {who}" if who.isdecimal() else who
        left, right = (side.names[side.codes[entry]] for side in (self.left, self.right))
        times = "" if self.count[entry] == 1 else f", {self.count[entry]:,g} times"
        if self.layout.splits_answers and times:
            times = f", with a weight of {figure(self.count[entry], 2)}"
        if self.outcome[entry] == 0.5:
            return f"{who} called {quoted(left)} and {quoted(right)} a tie{times}."
        winner, loser = (left, right) if self.outcome[entry] == 1 else (right, left)
        return f"{who} preferred {quoted(winner)} to {quoted(loser)}{times}."


def ask_about(table: Table, unknown: list[str]) -> Question:
    """The question for answers whose meaning nothing in the file gives away."""
    values = listed([quoted(answer, 24) for answer in unknown])
    verb = "does the answer {} mean" if len(unknown) == 1 else "do the answers {} mean"
    return Question(
        f"{table.name}: what {verb.format(values)}? The file does not say.",
        " ".join(f"--means '{answer}=…'" for answer in unknown[:4])
        + ", with left, right, tie, skip or item (it names the winner) in place of each …",
    )


def read_vote_file(source: Source, table: Table, reading: Reading) -> VoteFile:
    """Raises Question if some answer's meaning is not known."""
    layout = LAYOUTS[reading.layout]
    entries = layout.entries(table, reading)
    said, left, right = entries.answers.kinds, entries.first, entries.second
    rows, judge = entries.rows(table), entries.judge
    if reading.judge:
        judge = read_names(table.text(reading.judge))[0].take(rows)
    count = np.broadcast_to(1.0, len(said)) if entries.weight is None else entries.weight
    if reading.count and entries.unit == "rows":
        count = count * read_counts(table, [reading.count], blank=np.nan)[rows]

    tally = Tally.of(table.rows[rows], entries.unit)
    marked = disowned(table, reading.status) if "status" in layout.takes else []
    for each in marked if reading.status else ():
        tally = tally.without(each.rows[rows], each.reason)
    for reason, faulty in entries.faults.items():
        tally = tally.without(faulty, reason)
    tally = tally.without((left.codes == MISSING) | (right.codes == MISSING), "lacks|lack an item")
    tally = tally.without(left.codes == right.codes, "compares|compare an item with itself")
    if (tally.kept & (said == kinds.UNKNOWN)).any():
        raise ask_about(table, entries.answers.unknown(tally.kept))
    tally = tally.without(said == kinds.BLANK, "has|have no answer")
    tally = tally.without(said == kinds.SKIP, "was|were skipped")
    tally = tally.without(said == kinds.NEITHER, "names|name neither item as the winner")
    if judge is not None:
        tally = tally.without(judge.codes == MISSING, "names|name no judge")
    tally = tally.without(np.isnan(count), "has|have no valid count")
    tally = tally.without(count == 0, "has|have a count of 0")
    if tally.used == 0:
        raise InputError(f"{table.name} holds no usable votes: {account(tally, layout)}")

    if reading.texts:
        left, right = with_texts(table, reading.texts, left, right)
    notes = (
        *(*table.notes, describe(reading), *entries.notes, *entries.answers.notes),
        *(*about_status(reading, marked), *about_control_tasks(table)),
    )
    outcome = (1 - _OUTCOMES if reading.reverse else _OUTCOMES)[said]
    return VoteFile(
        source, table, reading, left, right, judge, outcome, count, entries.place, tally, notes
    )
