"""The points of a table, parted by the values in one of its columns."""

import unicodedata
from collections import defaultdict

import numpy as np

from noisescope.engine.arrays import Mask
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import listed, quoted
from noisescope.engine.regression.data.points import Points
from noisescope.engine.tables import Table
from noisescope.engine.tables.values.names import MISSING, read_names

MOST_GROUPS = 200


def lacks_a_group(table: Table, column: str) -> Mask:
    return np.asarray(read_names(table.text(column))[0].codes == MISSING)


def group_warnings(table: Table, column: str) -> list[str]:
    alike = defaultdict(list)
    for name in read_names(table.text(column))[0].names:
        alike[unicodedata.normalize("NFKC", name).casefold().rstrip(". ")].append(quoted(name))
    return [
        f"{listed(names)} in {quoted(column)} are nearly the same, and are fitted apart."
        for names in alike.values()
        if len(names) > 1
    ][:3]


def split_by(table: Table, column: str, points: Points) -> dict[str, Points]:
    assert points.rows is not None
    coded = read_names(table.text(column))[0].take(table.rows.searchsorted(points.rows))
    codes = np.unique(coded.codes).tolist()
    if len(codes) > MOST_GROUPS or len(codes) == len(points) > 1:
        has_gaps = len(codes) <= MOST_GROUPS and lacks_a_group(table, column).any()
        raise InputError(
            f"{quoted(column)} has {len(codes):,} different values in {len(points):,} rows. Groups "
            f"need several rows each, and there can be at most {MOST_GROUPS}."
            + (" If an empty cell means “as above”, fill it in." if has_gaps else "")
        )
    return {coded.names[code]: points.take(np.flatnonzero(coded.codes == code)) for code in codes}
