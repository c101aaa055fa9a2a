"""From a table to points: their values, and what looks wrong with them."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from noisescope.engine import tables
from noisescope.engine.arrays import Mask
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import counted, listed, quoted
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.regression.data.columns import (
    ROW_NUMBER,
    choose_columns,
    plottable_columns,
    settings_columns,
)
from noisescope.engine.regression.data.groups import group_warnings, lacks_a_group
from noisescope.engine.regression.data.points import Points
from noisescope.engine.tables import Question, Source, Table, TableOptions, column_key
from noisescope.engine.tables.values.dates import holds_dates, read_dates
from noisescope.engine.tables.values.numbers import Numbers, read_numbers
from noisescope.engine.tables.values.tally import Tally
from noisescope.engine.tables.values.times import DAY, holds_times, midnight_in, read_times

HEADER_NAMES = frozenset({"x", "y", "dose", "concentration", "conc", "response"})
_CONTROL = r"(?i)^(veh(icle)?|control|ctrl|dmso|untreated|mock|blank)\b"
_MEASUREMENT = re.compile(r"[-+]?\d|[A-Z][a-z]{2}[- ]\d\d$")


def open_table(
    source: Source | str | os.PathLike[str], options: TableOptions | None, progress: Progress
) -> Table:
    return tables.read_table(source, options, expected=HEADER_NAMES, progress=progress)


def read_points(
    source: Source | str | os.PathLike[str],
    x: str | None = None,
    y: str | None = None,
    options: TableOptions | None = None,
    progress: Progress = UNWATCHED,
    *,
    also: Sequence[str] = (),
) -> Points:
    """Read two columns of a table as points.

    Parameters
    ----------
    source : path-like
    x, y : str, optional
        Each column's name, or its position from 1. By default they are recognised.
    options : TableOptions, optional
        The sheet, separator, header row, decimal mark and order of dates.
    progress : Progress, optional
        Receives reports, and can cancel the work.
    also : sequence of str, optional
        Columns of further predictors.

    Returns
    -------
    Points
        Its `notes` say how the table was read, and which rows were left out.

    Raises
    ------
    Question
        Where the window would ask.
    """
    return points_in(open_table(source, options, progress), x, y, also)


def points_in(
    table: Table,
    x: str | None = None,
    y: str | None = None,
    also: Sequence[str] = (),
    by: str = "",
    replicates: Sequence[str] = (),
) -> Points:
    """x may be ROW_NUMBER. A row must have a value in the column `by`, if that is given.

    A row gives a point for y, and one for each of `replicates`.
    """
    notes, warnings = list(table.notes), []
    _ask_about_commas(table)
    x, y = _column(table, x), y and table.find(y)
    also = tuple(dict.fromkeys(map(table.find, also)))
    replicates = [*dict.fromkeys(map(table.find, replicates))]
    if not x or not y:
        taken = *also, by, *replicates
        unasked, (x, y) = not x, choose_columns(table, x or None, y or None, taken)
        warnings += _passed_over(table, x) if unasked else []
        if len(table.columns) > 2:
            notes.append(f"Took {quoted(x)} as x and {quoted(y)} as y.")
        if (beside := settings_columns(table)) and {x, y}.isdisjoint(beside):
            names = listed([quoted(column) for column in beside])
            notes.append(f"Passed over {names}, which look like settings beside the data.")
    for column in {x, y, *replicates} & {*also, by} | {*also} & {by} | {x, y} & {*replicates}:
        raise InputError(f"{quoted(column)} is chosen twice. A column can serve only one purpose.")
    xs, ys = _x_values(table, x, y), _values(table, y)
    more = [_values(table, column) for column in replicates]
    cells = np.column_stack([each.values for each in (ys, *more)])
    if more:
        said = *ys.notes, *(note for each in more for note in each.notes)
        ys = replace(ys, values=np.fmax.reduce(cells, axis=1), notes=said)
    others = {column: _predictor(table, column) for column in also}
    tally = Tally.of(table.rows)
    for column, numbers in ((x, xs), (y, ys), *others.items()):
        kind = "date" if numbers.are_dates else "number"
        tally = tally.without(np.isnan(numbers.values), f"has|have no {kind} in {quoted(column)}")
        notes += numbers.notes
    if by:
        tally = tally.without(lacks_a_group(table, by), f"has|have no group in {quoted(by)}")
        warnings += group_warnings(table, by)
    for column, values in ((x, xs.values), (by, None)):
        if column in table.columns:
            lacks = lacks_a_group(table, by) if values is None else np.isnan(values)
            warnings += _lost(table, column, lacks & ~np.isnan(ys.values), column == x)
    if x not in table.columns and (gaps := np.flatnonzero(np.diff(xs.values) > 1)).size:
        warnings.append(
            f"Rows with no value, as after row {table.rows[gaps[0]]}, leave gaps in x. If they "
            "are not missing measurements, delete them."
        )
    if ys.are_dates:
        warnings.append(f"{quoted(y)} holds dates, so y is in days since 1 January 1970.")
    if not tally.used:
        raise InputError(f"{table.name} has no row with both x and y: {tally}")
    warnings += _second_header(table, x, y, np.isnan(xs.values) & np.isnan(ys.values), tally.kept)
    kept_x, kept_y = xs.values[tally.kept], ys.values[tally.kept]
    if tally.used > 3 and all(
        np.isclose(2 * each[-1], each.sum(), 1e-6, 0) for each in (kept_x, kept_y)
    ):
        warnings.append(
            f"Row {table.rows[tally.kept][-1]} is the sum of the rest. If it is a total, remove it."
        )
    places, which = np.nonzero(tally.kept[:, None] & ~np.isnan(cells))
    if more:
        columns = listed([quoted(column) for column in (y, *replicates)])
        notes.append(f"{columns} are replicates, with {len(places):,} values in those rows.")
    said, warned = (
        tuple(f"{table.name}: {line}" for line in lines) for lines in ([tally, *notes], warnings)
    )
    values = np.array([each.values[places] for each in others.values()]) if also else None
    own = xs.values[places], cells[places, which], x, y, xs.are_dates
    points = Points(*own, said, tally, warned, table.rows[places], values, also)
    return replace(points, y_columns=(y, *replicates), y_column=which) if more else points


def _lost(table: Table, column: str, is_lost: Mask, is_x: bool) -> list[str]:
    """Measurements that are dropped for want of a value that a reader would supply."""
    cells = table.text(column).filter(is_lost).fill_null("").str.strip_chars()
    if is_x and len(named := cells.filter(cells.str.contains(_CONTROL))):
        rows = counted(len(named), "row has", "rows have")
        return [f"{rows} {quoted(named[0])} in {quoted(column)}. To fit controls, write 0 there."]
    if (blank := int((cells == "").sum())) > max(len(table) / 3, 2):
        return [
            f"{blank:,} rows with a y are not fitted, as {quoted(column)} is empty there. If that "
            "means “as above”, or the cells are merged, fill them in."
        ]
    return []


def _predictor(table: Table, column: str) -> Numbers:
    if column not in plottable_columns(table):
        raise InputError(
            f"{quoted(column)} does not hold numbers, so it cannot be a predictor. To fit each of "
            "its values apart, take it for the groups."
        )
    return _values(table, column)


def _passed_over(table: Table, x: str) -> list[str]:
    """A column before x that looks like a measurement, but in a form that cannot be read."""
    for column in table.columns[: table.columns.index(x)] if x in table.columns else ():
        cells = [cell for cell in table.sample(column) if _MEASUREMENT.match(cell)]
        if cells and column not in (*plottable_columns(table), *settings_columns(table)):
            return [f"{quoted(column)} cannot be read as numbers or dates, so {quoted(x)} is x."]
    return []


def _second_header(table: Table, x: str, y: str, unread: Mask, kept: Mask) -> list[str]:
    for index in np.flatnonzero(unread)[:100].tolist():
        cells = [table.text(column)[index] or "" for column in (x, y)]
        if index and kept[index:].any() and all(cells) and cells[0] != cells[1]:
            return [
                f"Row {table.rows[index]} looks like the header of a second table. Both were "
                "fitted as one."
            ]
    return []


def _ask_about_commas(table: Table) -> None:
    """Under a single title, 3,25 may be one number. An x in even steps shows that it is two."""
    is_bare = table.separator == "," and table.options == TableOptions() and not table.has_header
    if not is_bare or len(table.columns) != 2 or table.rows[0] != 2:
        return
    whole, part = (table.text(column).fill_null("") for column in table.columns)
    if not (whole + "," + part).str.contains(r"^-?\d{1,15},\d+$").all():
        return
    if whole.cast(int).diff().drop_nulls().n_unique() > 1 or 1 in (
        whole.n_unique(),
        part.n_unique(),
    ):
        raise Question(
            f"{table.name}: {whole[0]},{part[0]} in row 2 could be two values, or one with a "
            "decimal comma. What separates the values?",
            "--separator comma for two columns, or --separator tab for one",
        )


def _column(table: Table, name: str | None) -> str | None:
    is_row_number = name and column_key(name) == column_key(ROW_NUMBER)
    if is_row_number and column_key(ROW_NUMBER) not in map(column_key, table.columns):
        return ROW_NUMBER
    return name and table.find(name)


def _x_values(table: Table, x: str, y: str) -> Numbers:
    if x not in table.columns:
        rows = table.rows - table.rows[0]
        counted = 1.0 + rows // max(1, np.gcd.reduce(rows))  # Some files are double-spaced.
        return Numbers(counted, (f"x is the row number, counted from 1 at row {table.rows[0]}.",))
    xs = _values(table, x)
    if xs.are_times_of_day and (start := midnight_in(xs.values)):
        note = f"They pass midnight at row {table.rows[start]}, and count on from {DAY:,} there."
        return Numbers(xs.values + DAY * (np.arange(len(table)) >= start), (*xs.notes, note))
    # Loggers write the date and the time of day side by side.
    after = next(iter(table.columns[table.columns.index(x) + 1 :]), y)
    if xs.are_dates and after != y and not (xs.values % 1 > 0).any() and holds_times(table, after):
        times = read_times(table, after)
        if times.are_times_of_day:
            note = f"The time of day in {quoted(after)} was added to the date."
            values = xs.values + np.nan_to_num(times.values) / DAY
            return Numbers(values, (*xs.notes, note), are_dates=True)
    return xs


def _values(table: Table, column: str) -> Numbers:
    if holds_dates(table, column):
        return read_dates(table, column)
    return read_times(table, column) if holds_times(table, column) else read_numbers(table, column)
