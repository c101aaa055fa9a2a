"""Reasons to ask even about a table whose columns have standard names."""

import re
from dataclasses import replace

import polars as pl

from noisescope.engine.phrases import quoted
from noisescope.engine.ranking.files import vocabulary
from noisescope.engine.ranking.files.reading import Proposal, Reading
from noisescope.engine.tables import Table
from noisescope.engine.tables.numbers import holds_numbers

_ASKS_FOR_WORSE = re.compile(r"\b(worse|worst|least|less)\b", re.IGNORECASE)


def second_thoughts(table: Table, reading: Reading) -> Proposal:
    return (
        _reversed_question(table, reading)
        or _overlooked_role(table, reading)
        or _shared_names(table, reading)
        or Proposal(reading)
    )


def _reversed_question(table: Table, reading: Reading) -> Proposal | None:
    """Look for "Which is worse?" in the answer's title, a survey's titles, or a column of its
    own."""
    texts = [
        c for c in reading.answer if vocabulary.NEGATIVE_QUESTION.search(vocabulary.bare_key(c))
    ]
    if reading.layout == "survey":
        texts += filter(_ASKS_FOR_WORSE.search, table.columns)
    for column in table.columns:
        if vocabulary.bare_key(column) in ("question", "criterion", "fromname", "title"):
            asked = table.sample(column)
            texts += asked[:1] if all(map(_ASKS_FOR_WORSE.search, asked)) else []
    if not texts:
        return None
    doubt = f"{quoted(texts[0])} may ask for the loser rather than the winner."
    return Proposal(replace(reading, reverse=True), doubt)


def _overlooked_role(table: Table, reading: Reading) -> Proposal | None:
    spare = {vocabulary.bare_key(c): c for c in table.columns if c not in reading.columns}
    judge, count = (
        next((spare[key] for key in vocabulary.MAYBE[role] if key in spare), None)
        for role in ("judge", "count")
    )
    if judge and not reading.judge:
        return Proposal(replace(reading, judge=judge), f"{quoted(judge)} may say who voted.")
    if count and not reading.count and reading.first and holds_numbers(table, count):
        doubt = f"{quoted(count)} may say how many times each vote was cast."
        return Proposal(replace(reading, count=count), doubt)
    return None


def _shared_names(table: Table, reading: Reading) -> Proposal | None:
    """Two people called Sam are two people, where a column of ids tells them apart."""
    by_key = {vocabulary.bare_key(column): column for column in table.columns}

    def ids_of(column: str) -> str:
        key = vocabulary.bare_key(column)
        return by_key.get(key.replace("name", "id") if "name" in key else f"{key}id", column)

    def doubt(columns: tuple[str, ...]) -> str | None:
        if any(ids_of(column) == column for column in columns):
            return None
        parts = [{"name": table.text(c), "id": table.text(ids_of(c))} for c in columns]
        pairs = pl.concat(map(pl.DataFrame, parts)).drop_nulls().unique()
        shared = pairs["name"].filter(pairs["name"].is_duplicated()).sort()
        if shared.is_empty():
            return None
        return f"{quoted(shared[0])} has several ids in {quoted(ids_of(columns[0]))}."

    if reading.judge and (found := doubt((reading.judge,))):
        return Proposal(replace(reading, judge=ids_of(reading.judge)), found)
    if len(reading.first) == 1 and (found := doubt(reading.first + reading.second)):
        first, second = ((column, ids_of(column)) for column in reading.first + reading.second)
        return Proposal(replace(reading, first=first, second=second), found)
    return None
