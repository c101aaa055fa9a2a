"""The rounds of a study that collects its own votes: what was asked, and what was answered."""

import re
import secrets
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from noisescope.engine.errors import InputError
from noisescope.engine.ranking.files.contents import Item
from noisescope.engine.ranking.files.layouts.two_items import LEFT_RIGHT
from noisescope.engine.ranking.files.reading import Reading
from noisescope.engine.ranking.files.vote_file import VoteFile
from noisescope.engine.tables import Pasted, Table
from noisescope.engine.tables.values.names import Coded, in_natural_order
from noisescope.engine.tables.values.tally import Tally

# `slot` is a row of the round's pairs. `outcome` is as in `Votes`, and null for a vote that was
# taken back. `when` is in milliseconds since 1970, and null where a table does not say.
# `as_of` decides between two answers: it is `when`, or else the time at which the table was saved.
ANSWERS = pl.Schema(
    {
        "slot": pl.Int64,
        "judge": pl.String,
        "outcome": pl.Float64,
        "seconds": pl.Float64,
        "when": pl.Int64,
        "as_of": pl.Int64,
    }
)
_PAIRS = pl.Schema(dict.fromkeys(("judge", "left", "right", "task"), pl.String))
KEY = "r[0-9a-f]{12}"
WORDS = {1.0: "left", 0.5: "tie", 0.0: "right"}
_MOMENT = "%Y-%m-%dT%H:%M:%S%.3fZ"
_READING = Reading(LEFT_RIGHT.key, ("left",), ("right",), ("winner",), "judge", time="seconds")


@dataclass(frozen=True, eq=False)
class Round:
    """`pairs` has the columns judge, left, right and task. `where` is the filter it was planned in.

    `key` is random, so that no answers to another round, of any study, can pass for this one's.
    """

    number: int
    pairs: pl.DataFrame
    where: tuple[str, str | None] | None = None
    answers: pl.DataFrame = field(default_factory=ANSWERS.to_frame)
    key: str = field(default_factory=lambda: f"r{secrets.token_hex(6)}")

    def __post_init__(self) -> None:
        """A workspace may hold anything, and the key names a file."""
        slots = self.answers["slot"] if self.answers.schema == ANSWERS else None
        if not re.fullmatch(KEY, self.key) or self.pairs.schema != _PAIRS or slots is None:
            raise ValueError("not a round")
        if self.pairs.is_empty() or not slots.is_between(0, len(self.pairs) - 1).all():
            raise ValueError("no such pair")

    @property
    def name(self) -> str:
        return f"Round {self.number}"

    @property
    def slots(self) -> pl.DataFrame:
        return self.pairs.with_columns(slot=pl.int_range(pl.len(), dtype=pl.Int64))

    @property
    def votes(self) -> pl.DataFrame:
        return self.answers.drop_nulls("outcome")

    def answered(self, answers: pl.DataFrame) -> "Round":
        """Of one judge's answers to one pair, the latest stands. With nothing new, this round."""
        everything = pl.concat([self.answers, answers]).sort("as_of", "outcome", nulls_last=True)
        latest = everything.unique(["slot", "judge"], keep="last").sort("when", "slot", "judge")
        return self if latest.equals(self.answers) else replace(self, answers=latest)

    def turnout(self) -> pl.DataFrame:
        """For each judge, how many pairs they were `asked`, and how many they `answered`."""
        asked = self.pairs.group_by("judge", maintain_order=True).len("asked")
        answered = self.votes.group_by("judge", maintain_order=True).len("answered")
        both = asked.join(answered, "judge", "full", coalesce=True, maintain_order="left_right")
        return both.fill_null(0)

    def table(self, answers: pl.DataFrame) -> pl.DataFrame:
        """Some answers as a table of votes, all in text, with their slots."""
        when = pl.from_epoch("when", "ms").dt.strftime(_MOMENT)
        asked = self.slots.drop("judge")
        return answers.join(asked, "slot", maintain_order="left").select(
            *("judge", "left", "right"),
            pl.col("outcome").replace_strict(WORDS, return_dtype=pl.String).alias("winner"),
            *("task", pl.col("seconds").cast(pl.String), when, pl.col("slot").cast(pl.String)),
        )

    def vote_file(self) -> VoteFile | None:
        """Its votes, to stand among a study's files. Its names are in their final form already."""
        if (votes := self.votes).is_empty():
            return None
        frame = self.table(votes).drop("slot")
        frame = frame.drop(name for name in ("task", "when") if frame[name].is_null().all())
        if self.where and self.where[1] is not None and self.where[0] not in frame.columns:
            frame = frame.with_columns(pl.lit(self.where[1]).alias(self.where[0]))
        rows = np.arange(len(frame)) + 2
        left, right = _coded(frame["left"], frame["right"])
        return VoteFile(
            *(Pasted(frame.write_csv(), self.name), Table(self.name, frame, rows)),
            replace(_READING, task="task" if "task" in frame.columns else None),
            *(left, right, _coded(frame["judge"])[0]),
            outcome=votes["outcome"].to_numpy(),
            count=np.ones(len(frame)),
            place=np.arange(len(frame)),
            tally=Tally.of(rows),
            notes=(),
            round_key=self.key,
        )


def moments(texts: pl.Series) -> pl.Series:
    """The times in a table of answers, in milliseconds again; null for any other text."""
    return texts.str.to_datetime(_MOMENT, strict=False).dt.epoch("ms")


def _coded(*columns: pl.Series) -> list[Coded]:
    names = in_natural_order(pl.concat(columns).unique())
    codes = (each.cast(pl.Enum(names)).to_physical().cast(pl.Int64) for each in columns)
    return [Coded(tuple(names), each.to_numpy()) for each in codes]


@dataclass(frozen=True)
class Collecting:
    """`items` are asked about besides those of the votes. No `judges` means the votes' own."""

    question: str = "Which is better?"
    items: tuple[Item, ...] = ()
    judges: tuple[str, ...] = ()
    rounds: tuple[Round, ...] = ()
    is_example: bool = False

    @property
    def is_own(self) -> bool:
        return bool(self.rounds) or (not self.is_example and self != Collecting())

    @cached_property
    def by_name(self) -> dict[str, Item]:
        return {item.name: item for item in self.items}

    @property
    def next_number(self) -> int:
        return self.rounds[-1].number + 1 if self.rounds else 1

    @property
    def pairs(self) -> pl.DataFrame | None:
        """All that its rounds have asked."""
        return pl.concat(each.pairs for each in self.rounds) if self.rounds else None

    def round_named_in(self, file: str, key: str) -> Round:
        if (found := self.round(key)) is None:
            raise InputError(
                f"{file} is from another study, so it was not counted. Open the workspace in which "
                "its round was planned."
            )
        return found

    def round(self, key: str) -> Round | None:
        return next((each for each in self.rounds if each.key == key), None)
