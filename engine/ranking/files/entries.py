"""Lay any table out as one entry per vote, before answers are interpreted or rows left out."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from noisescope.engine.arrays import Floats, Ints
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import quoted
from noisescope.engine.ranking.files import vocabulary
from noisescope.engine.ranking.files.reading import Reading
from noisescope.engine.tables import Table, column_key
from noisescope.engine.tables.names import MISSING, Coded, read_names, tidy_name

_VERSUS = (r"[\s_]+(?:vs?\.?|versus)[\s_]+", r"\s+or\s+", r"\s*\|\s*", r"\s+[/–-]\s+")
_ASIDE = re.compile(r"\[(.+)\]\s*$")
_NO_COUNT = {"", "-", "–", "—", "x", "na", "nan", "n/a"}


@dataclass(frozen=True, eq=False)
class Entries:
    """`first`, `second` and `answer` share their names.

    `place` is each entry's row in the frame.
    """

    first: Coded
    second: Coded
    answer: Coded | None
    place: Ints
    count: Floats | None = None
    unit: str = "rows"

    @property
    def rows(self) -> Ints | slice:
        """`place` as an index. Where each row is one entry, it copies nothing."""
        return slice(None) if self.unit == "rows" else self.place


def lay_out(table: Table, reading: Reading) -> Entries:
    if reading.is_matrix:
        return _matrix(table, transposed=reading.layout == "matrix-transposed")
    if reading.layout == "survey":
        return _survey(table, reading)
    return _rows(table, reading)


def _rows(table: Table, reading: Reading) -> Entries:
    if not (reading.first and reading.second):
        raise InputError(f"{table.name}: choose the columns that hold the two items.")
    if reading.layout == "left-right" and not reading.answer:
        raise InputError(f"{table.name}: choose the column that says which item won.")
    roles = [*reading.first, *reading.second, *reading.answer, reading.judge, reading.count]
    twice = next((column for column in roles if column and roles.count(column) > 1), None)
    if twice:
        raise InputError(f"{table.name}: the column {quoted(twice)} cannot play two roles.")

    columns = [_joined(table, reading.first), _joined(table, reading.second)]
    if reading.answer[1:] and not all(is_yes_or_no(table, column) for column in reading.answer):
        return _counted_sides(table, columns, reading.answer)
    if reading.answer:
        single = len(reading.answer) == 1
        columns.append(table.text(reading.answer[0]) if single else _ticked(table, reading.answer))
    first, second, *answer = read_names(*columns)
    count = _counts(table.text(reading.count)) if reading.count else None
    return Entries(first, second, answer[0] if answer else None, np.arange(len(table)), count)


def is_yes_or_no(table: Table, column: str) -> bool:
    cells = table.text(column).drop_nulls().unique().str.strip_chars().str.to_lowercase()
    return bool(cells.is_in(vocabulary.YES | vocabulary.NO | {""}).all())


def _counted_sides(table: Table, items: list[pl.Series], columns: tuple[str, ...]) -> Entries:
    """Columns such as `wins_a, wins_b, ties` give one entry for each count above 0."""
    first, second, answer = read_names(*items, pl.Series(columns))
    cells = pl.concat([table.text(column) for column in columns])
    counts = np.where(_holds_no_count(cells), 0, _counts(cells)).reshape(len(columns), -1).T
    row, column = np.nonzero(counts != 0)
    return Entries(
        first.take(row), second.take(row), answer.take(column), row, counts[row, column], "counts"
    )


def _joined(table: Table, columns: tuple[str, ...]) -> pl.Series:
    if len(columns) == 1:
        return table.text(columns[0])
    parts = [table.text(column).str.strip_chars().replace("", None) for column in columns]
    return pl.select(pl.concat_str(parts, separator=" / ", ignore_nulls=True)).to_series()


def _ticked(table: Table, columns: tuple[str, ...]) -> pl.Series:
    """Tick boxes as one answer: the names of those that are ticked."""
    names = []
    for column in columns:
        is_ticked = table.text(column).str.strip_chars().str.to_lowercase().is_in(vocabulary.YES)
        names.append(pl.when(is_ticked).then(pl.lit(column)))
    joined = pl.select(pl.concat_str(names, separator=" and ", ignore_nulls=True)).to_series()
    return joined.replace("", "(nothing ticked)")


def _counts(cells: pl.Series) -> Floats:
    """NaN where a cell is no count. Counts are whole or halves, so 1.200 and 1,200 are 1200."""
    cells = cells.str.strip_chars()
    grouped = cells.str.contains(r"^[1-9]\d{0,2}([,.\s']\d{3})+$").fill_null(False)
    cells = cells.str.replace_all(r"\D", "").zip_with(grouped, cells.str.replace(",", "."))
    counts = cells.cast(pl.Float64, strict=False).fill_null(np.nan).to_numpy()
    return np.where((counts >= 0) & (counts <= 1e9), counts, np.nan)


def matrix_names(table: Table) -> list[str] | None:
    """The items of a square table of counts, in the order of its columns; None for other tables."""
    table = _without_total(table)
    side = len(table)
    if side < 2 or len(table.columns) - side not in (0, 1):
        return None
    names = table.columns[-side:]
    if len(table.columns) > side:
        labels, titles = read_names(table.text(table.columns[0]), pl.Series(names))
        if not table.has_header:
            names = [labels.names[code] for code in labels.codes if code != MISSING]
        elif set(labels.codes) != set(titles.codes):
            return None
    elif not table.has_header:
        names = [str(number) for number in range(1, side + 1)]
    cells = pl.concat([table.text(column) for column in table.columns[-side:]])
    is_count = np.isfinite(_counts(cells)) | _holds_no_count(cells).to_numpy()
    return names if is_count.all() and len(set(names)) == side else None


def _without_total(table: Table) -> Table:
    is_total = column_key(table.columns[-1]) in ("total", "totals", "sum", "wins")
    return replace(table, frame=table.frame[:, :-1]) if is_total else table


def _holds_no_count(cells: pl.Series) -> pl.Series:
    return cells.fill_null("").str.strip_chars().str.to_lowercase().is_in(_NO_COUNT)


def _matrix(table: Table, *, transposed: bool) -> Entries:
    names, table = matrix_names(table), _without_total(table)
    if names is None:
        raise InputError(
            f"{table.name} is not a square matrix of win counts: it needs one row and one column "
            "for each item, with the same names, and a count in each cell."
        )
    side = len(names)
    labelled = len(table.columns) > side
    down, across = read_names(
        table.text(table.columns[0]) if labelled else pl.Series(names), pl.Series(names)
    )
    counts = _counts(pl.concat([table.text(column) for column in table.columns[-side:]]))
    filled = np.flatnonzero(counts > 0)
    column, row = np.divmod(filled, side)
    winner, loser = down.take(row), across.take(column)
    if transposed:
        winner, loser = loser, winner
    return Entries(winner, loser, None, row, counts[filled], "filled cells")


def pair_in_title(title: str) -> tuple[str, str] | None:
    """The two items of a survey column such as "Tea vs Coffee" or "Which? [Tea or Coffee]"."""
    aside = _ASIDE.search(title)
    question = re.split(r"[?:]\s+(?=\S)", aside[1] if aside else title)[-1].rstrip("?")
    for versus in _VERSUS:
        parts = re.split(versus, question, flags=re.IGNORECASE)
        if len(parts) == 2 and all(parts):
            return tidy_name(parts[0]), tidy_name(parts[1])
    return None


def survey_pairs(table: Table, judge: str | None) -> dict[str, tuple[str, str]]:
    """Each survey column's two items: from its title, else from its only two answers."""
    columns = [column for column in table.columns if column != judge]
    titled = {column: pair for column in columns if (pair := pair_in_title(column))}
    if titled:
        return {column: _as_answered(pair, table.sample(column)) for column, pair in titled.items()}
    found = {}
    for column in columns:
        given = read_names(table.text(column))[0].used()
        items = [
            each for each in given if each.casefold() not in vocabulary.TIES | vocabulary.SKIPS
        ]
        if len(items) == 2:
            found[column] = (items[0], items[1])
    return found


def _as_answered(pair: tuple[str, str], answers: list[str]) -> tuple[str, str]:
    """In "Do you prefer tea or coffee", only the answers show where the first item's name
    starts."""
    endings = {
        tidy_name(each) for each in answers if pair[0].casefold().endswith(f" {each.casefold()}")
    }
    is_named = pair[0].casefold() in map(str.casefold, answers)
    return (max(endings, key=len), pair[1]) if endings and not is_named else pair


def _survey(table: Table, reading: Reading) -> Entries:
    pairs = survey_pairs(table, reading.judge)
    if not pairs:
        raise InputError(
            f"{table.name}: no column names a pair. In a survey, head each column with its two "
            "items, as in “Tea vs Coffee”."
        )
    first, second, answer = read_names(
        pl.Series([pair[0] for pair in pairs.values()]),
        pl.Series([pair[1] for pair in pairs.values()]),
        pl.concat([table.text(column) for column in pairs]),
    )
    row, column = np.divmod(np.arange(len(table) * len(pairs)), len(pairs))
    by_row = answer.take(column * len(table) + row)
    return Entries(first.take(column), second.take(column), by_row, row, unit="answers")
