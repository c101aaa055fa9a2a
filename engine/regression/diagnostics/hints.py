"""Signs that a table's other columns should be used: as replicates, or as groups."""

import math
import re
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from noisescope.engine.arrays import Floats, Ints
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import listed, quoted
from noisescope.engine.regression.data.columns import is_bookkeeping
from noisescope.engine.regression.data.dataset import Columns, Dataset
from noisescope.engine.regression.data.groups import MOST_GROUPS
from noisescope.engine.regression.diagnostics.tails import log_f_tail
from noisescope.engine.tables import Table
from noisescope.engine.tables.values.names import MISSING, read_names
from noisescope.engine.tables.values.numbers import read_numbers

_MOST_POINTS, _MOST_COLUMNS = 2000, 30
_ALIKE = 0.5  # The usual gap between replicates, over the usual distance from y's median.
_SURE, _MATTERS = math.log(1e-4), 0.25  # A chance; and a share of the scatter at each x.


@dataclass(frozen=True)
class Hint:
    """`action` names the change to `columns`, which `flags` make on the command line."""

    text: str
    action: str
    columns: Columns
    flags: str


@lru_cache(maxsize=1)  # A worker finds it ahead of the view.
def hint_for(data: Dataset) -> Hint | None:
    if data.table is None or data.points.rows is None or data.points.also_labels:
        return None
    places = data.table.rows.searchsorted(data.points.rows)
    return _replicates(data, data.table, places) or _groups(data, data.table, places)


def _replicates(data: Dataset, table: Table, places: Ints) -> Hint | None:
    """The columns after y that are named as it is, and whose values go with its own."""
    points, found = data.points, []
    if points.y_columns:
        return None
    spread = np.abs(points.y - np.median(points.y)).mean()
    for column in table.columns[table.columns.index(points.y_label) + 1 :][:_MOST_COLUMNS]:
        is_free = column in data.columns and column not in (points.x_label, data.by)
        if not is_free or _stem(column) not in ("column", _stem(points.y_label)):
            break
        try:
            gaps = np.abs(read_numbers(table, column).values[places] - points.y)
        except InputError:
            break
        if not len(gaps := gaps[np.isfinite(gaps)]) or np.median(gaps) > _ALIKE * spread:
            break
        found.append(column)
    if not found:
        return None
    verb = "look like replicates" if found[1:] else "looks like a replicate"
    return Hint(
        f"Only {quoted(points.y_label)} is fitted. {listed([*map(quoted, found)])} {verb} of it.",
        "Fit them together",
        replace(data.chosen, replicates=found),
        "--y for each",
    )


def _stem(name: str) -> str:
    """Without the number or the letter that counts replicates."""
    return re.sub(r"\d+|(?<![^\W_])[^\W\d_](?![^\W_])|[\W_]", "", name).casefold()


def _groups(data: Dataset, table: Table, places: Ints) -> Hint | None:
    """The column of names, or of plates or runs, that best explains the scatter at each x."""
    if data.by:
        return None
    some = np.random.default_rng(0).choice(len(places), min(len(places), _MOST_POINTS), False)
    x, y, chances = data.points.x[some], data.points.y[some], {}
    for column in table.columns[:_MOST_COLUMNS]:
        is_taken = column in (data.points.x_label, data.points.y_label, *data.points.y_columns)
        if is_taken or (column in data.columns and not is_bookkeeping(table, column)):
            continue
        codes = read_names(table.text(column).gather(places[some]))[0].codes
        is_named = codes != MISSING
        if is_named.mean() > 0.5 and 0 < codes.max() < min(MOST_GROUPS, len(codes) // 4):
            chances[column] = _chance(x[is_named], y[is_named], codes[is_named])
    if not chances or chances[best := min(chances, key=chances.__getitem__)] > _SURE:
        return None
    return Hint(
        f"The points differ by {quoted(best)}, yet are fitted as one.",
        "Fit each apart",
        replace(data.chosen, by=best, label=None if data.label == best else data.label),
        "--by",
    )


def _chance(x: Floats, y: Floats, codes: Ints) -> float:
    """ln p that the groups' levels differ so much among points of like x, if that matters."""
    count, ranks = int(codes.max()) + 1, np.sort(x).searchsorted(x)
    if np.median([np.ptp(ranks[codes == code]) for code in np.unique(codes)]) < len(x) / 3:
        return 0.0  # They are stretches of x, as days are of a logger's times.
    edges = np.quantile(x, np.linspace(0, 1, min(len(x) // (2 * count), 50) + 1)[1:-1])
    bins = np.unique(edges.searchsorted(x), return_inverse=True)[1]
    columns = np.column_stack([np.eye(count)[codes], y])
    sums = np.zeros((bins.max() + 1, count + 1))
    np.add.at(sums, bins, columns)
    columns -= (sums / np.bincount(bins)[:, None])[bins]
    levels, _, terms, _ = np.linalg.lstsq(columns[:, :-1], columns[:, -1], 1e-8)
    whole, explained = np.square([columns[:, -1], columns[:, :-1] @ levels]).sum(axis=1)
    if not explained > _MATTERS * whole:
        return 0.0
    return log_f_tail(whole - explained, explained, len(x) - len(sums) - int(terms), int(terms))
