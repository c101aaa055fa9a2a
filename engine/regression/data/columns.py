"""Which of a table's columns are x and y, where the user has not said."""

import re
from collections.abc import Collection
from functools import cache, partial
from itertools import pairwise

from noisescope.engine.errors import InputError
from noisescope.engine.phrases import listed, quoted
from noisescope.engine.tables import Table, column_key, name_keys
from noisescope.engine.tables.values.dates import holds_dates
from noisescope.engine.tables.values.numbers import holds_numbers
from noisescope.engine.tables.values.times import holds_times

ROW_NUMBER = "Row number"  # Serves as x, in any table that has no column of this name.
_ROW_LABELS = {"", "id", "index", "row", "rownames", "unnamed0", "column1", "no", "nr"}
_BOOKKEEPING = re.compile(
    r"(plate|well|rep|replicate|repeat|run|batch|experiment|sample|subject|tube)(id|no|nr|number)?"
)


def is_bookkeeping(table: Table, column: str) -> bool:
    """Whether it only numbers plates, replicates or the like."""
    is_named_so = _BOOKKEEPING.fullmatch(column_key(column))
    return bool(is_named_so) and all(cell.isdecimal() for cell in table.sample(column))


def plottable_columns(table: Table) -> list[str]:
    kinds = holds_numbers, holds_dates, holds_times
    return [column for column in table.columns if any(holds(table, column) for holds in kinds)]


def label_column(table: Table, taken: Collection[str]) -> str:
    """The column of text that best tells the rows apart, if there is one."""
    passed = {*taken, *settings_columns(table)}
    passed |= {
        c for c in plottable_columns(table) if column_key(c) not in _ROW_LABELS - {"column1"}
    }
    variety = {c: len(set(table.sample(c))) for c in table.columns if c not in passed}
    return max((c for c in variety if variety[c] > 1), key=variety.__getitem__, default="")


def choose_columns(
    table: Table, x: str | None = None, y: str | None = None, taken: Collection[str] = ()
) -> tuple[str, str]:
    """Those called x and y; else dates or the first numbers as x, and the next numbers as y."""
    beside = settings_columns(table)
    plottable = [column for column in plottable_columns(table) if column not in beside]
    if x is None and len(plottable) == 1 and len(table.columns) == len(beside) + 1:
        x = ROW_NUMBER
    free = [column for column in plottable if column not in (x, y, *taken)]
    needed = (x is None) + (y is None)
    if not table.has_header:  # Settings may have lost their names, and are still short.
        long = [column for column in free if 2 * _end(table, column) > len(table)]
        free = long if len(long) >= needed else free
    if len(free) < needed:
        if others := [quoted(column) for column in taken if column in plottable]:
            raise InputError(f"{table.name} needs an x and a y beside {listed(others)}.")
        has = f"only {quoted(plottable[0])} does" if plottable else "none does"
        columns = listed([quoted(column) for column in table.columns])
        way_out = f" To fit it in the order of its rows, choose {quoted(ROW_NUMBER)} as x."
        raise InputError(
            f"{table.name} needs two columns of numbers. Of {columns}, {has}."
            + (way_out if plottable else "")
        )
    measured = [column for column in free if not _measures_nothing(table, column)]
    free = measured if len(measured) >= needed else free
    if len(free) > needed and _is_row_label(table, free[0]):
        free = free[1:]

    def called(key: str) -> str | None:
        return next((column for column in free if key in name_keys(column)), None)

    x, y = x or called("x"), y or called("y")
    dated = [column for column in free if column != y and holds_dates(table, column)]
    x = x or next(column for column in (*dated, *free) if column != y)
    partner = called(column_key(x).replace("x", "y", 1)) if column_key(x).startswith("x") else None
    others = sorted(free, key=lambda column: column in dated or holds_times(table, column))
    return x, y or partner or next(column for column in others if column != x)


def settings_columns(table: Table) -> list[str]:
    """An instrument's settings beside its data: names and values that end before it, or after."""
    plottable = plottable_columns(table)
    margin = 2 if table.has_header else 1  # Under a header, one such row may be a total.
    end = cache(partial(_end, table))
    for names, values in pairwise(table.columns):
        if names in plottable or not _are_distinct(table.sample(names)):
            continue
        if not (data := [end(column) for column in plottable if column != values]):
            continue
        pair = end(names), end(values)
        is_shorter = 0 < end(values) <= end(names) + 1 and max(pair) <= max(data) - margin
        is_longer = min(pair) >= max(data) + margin and len(data) > 1
        if is_shorter or is_longer:
            return [names, values]
    return []


def _measures_nothing(table: Table, column: str) -> bool:
    if name_keys(column) & {"x", "y"} or holds_dates(table, column):
        return False
    is_constant = len(table) > 2 and table.text(column).drop_nulls().n_unique() == 1
    return is_constant or is_bookkeeping(table, column)


def _end(table: Table, column: str) -> int:
    """How many rows there are up to the column's last value."""
    filled = (table.text(column).str.strip_chars() != "").arg_true()
    return filled[-1] + 1 if len(filled) else 0


def _are_distinct(cells: list[str]) -> bool:
    return 4 * len(set(cells)) > 3 * len(cells)


def _is_row_label(table: Table, column: str) -> bool:
    """Row numbers, as R and pandas write them before the data."""
    counting = table.text(column).head(3).str.strip_chars().to_list()
    return (
        table.has_header
        and column_key(column) in _ROW_LABELS
        and counting in (["0", "1", "2"], ["1", "2", "3"])
    )
