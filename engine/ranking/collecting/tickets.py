"""Tables that come back with tickets, each of which names a round and one of its pairs.

By its ticket, a vote counts once however often it arrives. A row is read against the pair that
its ticket was given for, and nothing is guessed.
"""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from noisescope.engine.errors import InputError
from noisescope.engine.phrases import quoted
from noisescope.engine.ranking.files.drafts import Draft, read_or_ask
from noisescope.engine.ranking.files.recognition.recognise import recognise
from noisescope.engine.ranking.rounds import ANSWERS, KEY, WORDS, Collecting, Round, moments
from noisescope.engine.tables import Source, Table, column_key
from noisescope.engine.tables.values.names import MISSING, tidy_name

TICKET = "ticket"
_TICKET = re.compile(rf"\s*({KEY})-([0-9]{{1,9}})\s*", re.IGNORECASE)
_SIDES = {word: outcome for outcome, word in WORDS.items()}
_NUMBER = re.compile(r"[0-9]{1,15}(\.[0-9]*)?")


def ticket(round_: Round, slot: int | str) -> str:
    return f"{round_.key}-{slot}"


def ticket_column(table: Table) -> str | None:
    titled = (column for column in table.columns if column_key(column).endswith(TICKET))
    return next((c for c in titled if any(map(_TICKET.fullmatch, table.sample(c)))), None)


@dataclass(frozen=True)
class _Row:
    """`said` is a person's own word for the winner, or a platform's outcome: None if disowned."""

    place: int
    judge: str
    said: str | float | None
    seconds: float | None


def ticketed_answers(
    source: Source, table: Table, collecting: Collecting
) -> Iterator[tuple[str, pl.DataFrame]]:
    """By their round's key."""
    cells = {column_key(c).removeprefix("input").removeprefix("data"): c for c in table.columns}

    def column(key: str) -> list[str]:
        found = table.text(cells[key]).fill_null("") if key in cells else [""] * len(table)
        return [*map(tidy_name, found)]

    saved = source.stat().st_mtime_ns if isinstance(source, Path) else time.time_ns()
    tickets, lefts, rights = table.text(ticket_column(table) or ""), column("left"), column("right")
    whens = moments(pl.Series(column("when"), dtype=pl.String)).to_list()
    rows = _filled_in(*map(column, ("judge", "winner", "seconds")))
    found, rounds = defaultdict(list), dict[str, tuple[Round, dict[str, str]]]()
    for row in rows if "winner" in cells else _from_a_platform(source, table):
        refusal = f"{table.name} was not counted: row {table.rows[row.place]}"
        if not (named := _TICKET.fullmatch(tickets[row.place] or "")):
            raise InputError(f"{refusal} has lost its ticket.")
        if (key := named[1].lower()) not in rounds:
            round_ = collecting.round_named_in(table.name, key)
            rounds[key] = round_, {_alike(name): name for name in round_.pairs["judge"].unique()}
        (round_, judges), slot = rounds[key], int(named[2])
        judge, *asked = round_.pairs.row(slot)[:3] if slot < len(round_.pairs) else ("", "", "")
        shown = lefts[row.place], rights[row.place]
        if not judge or any(
            a and _alike(a) != _alike(b) for a, b in zip(shown, asked, strict=True)
        ):
            raise InputError(
                f"{refusal} does not have the items that its ticket was given for. Were "
                f"{quoted(TICKET)} and the other columns sorted apart?"
            )
        outcome = _outcome(row.said, asked, refusal) if isinstance(row.said, str) else row.said
        if row.judge and _alike(row.judge) != _alike(judge):
            judge = judges.get(_alike(row.judge), row.judge)
        when = whens[row.place]
        found[key].append((slot, judge, outcome, row.seconds, when, when or saved // 10**6))
    for key, answers in found.items():
        yield key, pl.DataFrame(answers, ANSWERS, orient="row")
    if not found:
        raise InputError(f"{table.name} has no answer yet. Fill in its column “winner”.")


def _alike(name: str) -> str:
    """A spreadsheet drops the zeros of 007, and a person types ann for Ann."""
    return repr(float(name)) if _NUMBER.fullmatch(name) else name.casefold()


def _filled_in(judges: list[str], winners: list[str], seconds: list[str]) -> Iterator[_Row]:
    for place, (judge, winner, taken) in enumerate(zip(judges, winners, seconds, strict=True)):
        if winner:
            yield _Row(place, judge, winner, float(taken) if _NUMBER.fullmatch(taken) else None)


def _outcome(winner: str, asked: list[str], refusal: str) -> float:
    """A or 1 could mean a side as well as an item, so only names and three words will do."""
    by_name = [won for name, won in zip(asked, (1.0, 0.0), strict=True) if name == winner] or [
        won for name, won in zip(asked, (1.0, 0.0), strict=True) if _alike(name) == _alike(winner)
    ]
    by_side = [_SIDES[winner.casefold()]] if winner.casefold() in _SIDES else []
    if len(meanings := {*by_name, *by_side}) == 1:
        return meanings.pop()
    if meanings:
        raise InputError(f"{refusal} says {quoted(winner)}, which could mean either of its items.")
    raise InputError(
        f"{refusal} says {quoted(winner)}. Write left, right, tie, or the name of one of its items."
    )


def _from_a_platform(source: Source, table: Table) -> Iterator[_Row]:
    """Its layout is ours, so its answers are sides. One that it has rejected is taken back."""
    file = read_or_ask(source, table, recognise(table))
    if isinstance(file, Draft) or not file.layout.has_sides:
        raise InputError(f"{table.name} was not counted: it has tickets, but no column “winner”.")
    for entry in np.flatnonzero(np.isfinite(file.outcome)).tolist():
        voter = file.judge.codes[entry] if file.judge else MISSING
        yield _Row(
            int(file.place[entry]),
            file.judge.names[voter] if file.judge and voter != MISSING else "",
            float(file.outcome[entry]) if file.tally.kept[entry] else None,
            float(file.times[entry]) if np.isfinite(file.times[entry]) else None,
        )
