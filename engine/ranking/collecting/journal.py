"""The votes that are cast in the window, on disk as soon as they are cast.

A round's journal is a plain table with tickets, so that it can be opened even without its study.
"""

import time
from dataclasses import replace
from pathlib import Path

import polars as pl

from noisescope.engine.errors import InputError
from noisescope.engine.ranking.collecting.returns import Returns
from noisescope.engine.ranking.collecting.tickets import TICKET, ticket
from noisescope.engine.ranking.rounds import ANSWERS, WORDS, Collecting, Round, moments
from noisescope.engine.storage import write_atomically


class Journal:
    def __init__(self, folder: Path, round_: Round) -> None:
        self.path = _path(folder, round_)
        self._own = replace(round_, answers=_read(self.path, round_))
        self.round = round_.answered(self._own.answers)  # With every answer, from anywhere.

    @property
    def returns(self) -> Returns:
        return Returns(((self._own.key, self._own.answers),))

    def waiting(self, judge: str) -> list[int]:
        """The judge's slots that they have not answered."""
        slots = self.round.slots.filter(pl.col("judge") == judge)
        return sorted(slots.join(self.round.votes, ["slot", "judge"], "anti")["slot"])

    def record(self, slot: int, outcome: float | None, seconds: float | None = None) -> None:
        """None takes a vote back. If it cannot be written, it raises and nothing has changed."""
        # A clock may be put back, and yet the later answer must stand.
        after = self.round.answers.filter(pl.col("slot") == slot)["as_of"].to_list()
        when = max([time.time_ns() // 10**6, *(each + 1 for each in after)])
        row = (
            slot,
            self.round.pairs["judge"][slot],
            outcome,
            seconds and round(seconds, 3),
            when,
            when,
        )
        own = self._own.answered(answer := pl.DataFrame([row], ANSWERS, orient="row"))
        table = own.table(own.answers).with_columns(slot=ticket(own, "") + pl.col("slot"))
        try:
            write_atomically(self.path, table.rename({"slot": TICKET}).write_csv().encode())
        except OSError as error:
            raise InputError(
                f"That vote could not be saved in {self.path.parent}: {error.strerror}. "
                "Put that right, and vote again."
            ) from error
        self._own, self.round = own, self.round.answered(answer)


def journalled(folder: Path, collecting: Collecting) -> Returns:
    """What the window has ever recorded for these rounds."""
    found = Returns()
    for each in collecting.rounds:
        try:
            if len(answers := _read(_path(folder, each), each)):
                found += Returns(((each.key, answers),))
        except InputError as error:
            found += Returns(refusals=((each.name, str(error)),))
    return found


def _path(folder: Path, round_: Round) -> Path:
    return folder / f"{round_.key}.csv"


def _read(path: Path, round_: Round) -> pl.DataFrame:
    if not path.exists():
        return ANSWERS.to_frame()
    try:
        table = pl.read_csv(path.read_bytes(), infer_schema=False)
        slots = table[TICKET].str.strip_prefix(ticket(round_, "")).cast(pl.Int64)
        outcomes = {word: outcome for outcome, word in WORDS.items()}
        return pl.DataFrame(
            [
                *(slots, round_.pairs["judge"].gather(slots)),
                table["winner"].replace_strict(outcomes, return_dtype=pl.Float64),
                *(table["seconds"].cast(pl.Float64), when := moments(table["when"]), when),
            ],
            ANSWERS,
        )
    except (OSError, pl.exceptions.PolarsError) as error:
        raise InputError(
            f"{path}, which has the votes cast here for {round_.name}, cannot be read. Move it "
            "elsewhere to vote again; it may still open as a table of votes."
        ) from error
