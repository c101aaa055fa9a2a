"""Answers that come back: the small files that voting pages save, and tables with tickets.

A ticket names a round and one of its pairs. By it, a vote counts once however often it arrives.
"""

import json
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from noisescope.engine.errors import InputError
from noisescope.engine.phrases import counted, listed, quoted
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.ranking.files.drafts import Draft, files_in, open_source
from noisescope.engine.ranking.files.recognition.recognise import recognise
from noisescope.engine.ranking.files.vote_file import VoteFile
from noisescope.engine.ranking.rounds import ANSWERS, Collecting, Round, moments
from noisescope.engine.ranking.study import Study
from noisescope.engine.tables import Source, column_key
from noisescope.engine.tables.containers.encoding import to_utf8
from noisescope.engine.tables.containers.source import read_bytes
from noisescope.engine.tables.values.names import MISSING, Coded

MARK, VERSION, TICKET = "noisescope-votes", 1, "ticket"
_OPENING = re.compile(rf'(?:\{{\s*)?"{MARK}"')
_PAGE = f'{{"mark": "{MARK}"'
_TICKET = r"^\s*(r[0-9a-f]{12})-([0-9]{1,9})\s*$"
_LARGEST = 8 * 2**20  # Ample for a whole round by one judge.
_OUTCOMES = {1: 1.0, 0: 0.0, -1: None}
_LAST_MOMENT = 2**47  # In milliseconds. Dates can still be written at it.


@dataclass(frozen=True, eq=False)
class Returns:
    """Answers by their round's key, and the name of each file that was refused, with the reason."""

    answers: tuple[tuple[str, pl.DataFrame], ...] = ()
    refusals: tuple[tuple[str, str], ...] = ()

    def __add__(self, other: "Returns") -> "Returns":
        return Returns(self.answers + other.answers, self.refusals + other.refusals)

    @property
    def refused(self) -> str:
        """The first reasons in full, and then only the files' names."""
        told, rest = self.refusals[:2], self.refusals[2:]
        names = f"Also refused: {listed([name for name, _ in rest], most=20)}." if rest else ""
        return " ".join([*(reason for _, reason in told), names]).strip()

    def merged_into(self, study: Study) -> tuple[Study, str]:
        """The study with these answers, and a sentence on what they changed."""
        before, rounds = study.collecting.rounds, []
        for each in before:
            own = [answers for key, answers in self.answers if key == each.key]
            rounds.append(each.answered(pl.concat(own)) if own else each)
        return study.with_rounds(rounds), _news(before, rounds) if self.answers else ""


def _news(before: Sequence[Round], after: Sequence[Round]) -> str:
    added = changed = removed = 0
    judges: set[str] = set()
    for old, new in zip(before, after, strict=True):
        both = new.votes.join(old.votes, ["slot", "judge"], "full", coalesce=True, suffix="_was")
        now, was = both["outcome"], both["outcome_was"]
        added, removed = added + was.null_count(), removed + now.null_count()
        changed += int((now != was).sum())
        judges.update(both.filter(was.is_null())["judge"])
    parts = [
        (added, f"Added {counted(added, 'vote')} from {counted(len(judges), 'judge')}."),
        (changed, f"{counted(changed, 'earlier vote was', 'earlier votes were')} changed."),
        (removed, f"{counted(removed, 'earlier vote was', 'earlier votes were')} taken back."),
    ]
    return " ".join(text for count, text in parts if count) or "Those votes were counted already."


def ticket(round_: Round, slot: int | str) -> str:
    return f"{round_.key}-{slot}"


def read_returns(
    sources: Sequence[Source], collecting: Collecting, progress: Progress = UNWATCHED
) -> Returns | None:
    """None unless a page saved one of them. A bad file is refused, and the others still count."""
    files = [
        file
        for source in sources
        for file in (files_in(source) if isinstance(source, Path) and source.is_dir() else [source])
    ]
    texts = [saved_text(file, progress) for file in files]
    if not any(texts):
        return None
    found = Returns()
    for file, text in zip(files, texts, strict=True):
        progress.report("Reading the returned votes")
        try:
            if text:
                found += Returns(tuple(_saved_by_pages(text, file.name, collecting)))
            else:
                found += _beside_them(file, collecting, progress)
        except InputError as error:
            found += Returns(refusals=((file.name, str(error)),))
    return found


def saved_text(source: Source, progress: Progress) -> str:
    """Its text if a voting page saved it, `_PAGE` for such a page itself, and else nothing."""
    try:
        if isinstance(source, Path) and not (source.is_file() and source.stat().st_size < _LARGEST):
            return ""
        data = read_bytes(source, progress)
        if MARK.encode() not in data.replace(b"\0", b""):
            return ""
        if _PAGE.encode() in data:
            return _PAGE
        text = to_utf8(data, source.name)[0].decode()
    except (InputError, OSError):
        return ""
    return text if _OPENING.search(text) else ""


def _saved_by_pages(
    text: str, name: str, collecting: Collecting
) -> Iterator[tuple[str, pl.DataFrame]]:
    """There may be several, among the words of the messages that they were pasted from."""
    damaged = InputError(
        f"{name} is damaged, so none of its votes was counted. Ask the judge to open their page "
        "again and save it anew: the page still has the votes."
    )
    if text == _PAGE:
        raise InputError(f"{name} is a voting page. Ask the judge for the file that it saves.")
    for opening in _OPENING.finditer(text):
        try:
            saved = json.JSONDecoder().raw_decode(text, opening.start())[0]
            if saved[MARK] != VERSION:
                raise InputError(f"{name} is from a later Noisescope. Update this one to read it.")
            key, votes = saved["round"], saved["votes"]
            content = key + json.dumps(votes, separators=(",", ":"))
            if zlib.crc32(content.encode()) != saved["check"]:
                raise damaged
            pairs = _round_of(key, name, collecting).pairs
            if not all(0 <= slot < len(pairs) and 0 <= at < _LAST_MOMENT for slot, *_, at in votes):
                raise damaged
            rows = [
                (slot, pairs["judge"][slot], _OUTCOMES[choice], taken / 1000, when)
                for slot, choice, taken, when in votes
            ]
            yield key, pl.DataFrame(rows, ANSWERS, orient="row")
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
            raise damaged from error


def _round_of(key: str, name: str, collecting: Collecting) -> Round:
    if (found := collecting.round(key)) is None:
        raise InputError(
            f"{name} is from another study, so it was not counted. Open the workspace in which "
            "its round was planned."
        )
    return found


def _beside_them(source: Source, collecting: Collecting, progress: Progress) -> Returns:
    file = open_source(source, None, recognise, progress)
    if isinstance(file, Draft) or not has_tickets(file):
        raise InputError(f"{source.name} holds no answers to a round, so it was not counted.")
    return by_tickets([file], collecting)


def has_tickets(file: VoteFile) -> bool:
    return _tickets(file) is not None


def _tickets(file: VoteFile) -> pl.DataFrame | None:
    """For each entry, a round's `key` and a `slot`."""
    for column in file.table.columns:
        if column_key(column).endswith(TICKET):
            parts = file.table.text(column).gather(file.place).str.extract_groups(_TICKET)
            found = parts.struct.rename_fields(["key", "slot"]).struct.unnest()
            if found["key"].is_not_null().any():
                return found.with_columns(pl.col("slot").cast(pl.Int64))
    return None


def by_tickets(files: Sequence[VoteFile], collecting: Collecting) -> Returns:
    found = Returns()
    for file in files:
        try:
            found += Returns(tuple(_ticketed(file, collecting)))
        except InputError as error:
            found += Returns(refusals=((file.name, str(error)),))
    return found


def _ticketed(file: VoteFile, collecting: Collecting) -> Iterator[tuple[str, pl.DataFrame]]:
    """An answer that the table disowns, as MTurk's does a rejected one, is taken back."""
    if (tickets := _tickets(file)) is None:
        raise InputError(f"{file.name} has no tickets, so it was not counted with the round.")

    def names(column: Coded | None) -> pl.Series:
        column = column or Coded((), np.full(len(file.place), MISSING))
        return pl.Series([*column.names, None], dtype=pl.String).gather(column.codes)

    rows = tickets.with_columns(
        one=names(file.left),
        other=names(file.right),
        voter=names(file.judge),
        outcome=file.outcome,
        seconds=np.array(file.times),
        row=file.tally.rows,
        counts=file.tally.kept,
        when=_moments(file),
    ).filter(pl.col("outcome").is_not_nan())
    if unticketed := rows.filter("counts", pl.col("key").is_null())["row"].to_list():
        raise InputError(f"{file.name} was not counted: row {unticketed[0]} has lost its ticket.")
    for (key,), own in rows.drop_nulls("key").group_by("key", maintain_order=True):
        yield key, _answers(own, _round_of(key, file.name, collecting), file)


def _moments(file: VoteFile) -> pl.Series:
    """Only as Noisescope writes them."""
    if "when" not in file.table.columns:
        return pl.Series([None] * len(file.place), dtype=pl.Int64)
    return moments(file.table.text("when").gather(file.place))


def _answers(rows: pl.DataFrame, round_: Round, file: VoteFile) -> pl.DataFrame:
    one, other, left, right = map(pl.col, ("one", "other", "left", "right"))
    is_turned = (one == right) & (other == left)
    # A platform's table may give the items' texts or pictures, and not their names.
    asked = pl.concat([round_.pairs["left"], round_.pairs["right"]]).unique().implode()
    is_by_side = ~one.is_in(asked) & ~other.is_in(asked) & file.layout.has_sides
    rows = rows.join(round_.slots, "slot", "left", maintain_order="left")
    fits = left.is_not_null() & (((one == left) & (other == right)) | is_turned | is_by_side)
    if len(wrong := rows.filter("counts", ~fits.fill_null(False))):
        raise InputError(
            f"{file.name} was not counted: row {wrong['row'][0]} does not have the items that its "
            f"ticket was given for. Were {quoted(TICKET)} and the other columns sorted apart?"
        )
    outcome = pl.when(is_turned).then(1 - pl.col("outcome")).otherwise("outcome")
    return rows.drop_nulls("left").select(
        "slot",
        judge=pl.coalesce("voter", "judge"),
        outcome=pl.when("counts").then(outcome),
        seconds=pl.col("seconds").fill_nan(None),
        when="when",
    )
