"""Points as they were opened or generated, and the table that they came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from noisescope.engine.arrays import Ints, Mask
from noisescope.engine.chart import Limits, padded
from noisescope.engine.regression.data.columns import label_column, plottable_columns
from noisescope.engine.regression.data.generator import FRAME, PointGenerator
from noisescope.engine.regression.data.groups import split_by
from noisescope.engine.regression.data.points import Points
from noisescope.engine.regression.data.reading import points_in
from noisescope.engine.tables import Source, Table


@dataclass(frozen=True)
class Columns:
    """What each column is for. Where x, y or the label is None, it is worked out."""

    x: str | None = None
    y: str | None = None
    also: Sequence[str] = ()
    by: str = ""
    label: str | None = None
    replicates: Sequence[str] = ()  # Further columns of y.


@dataclass(frozen=True, eq=False)
class Dataset:
    """With `groups`, `points` are those of the one that is in front."""

    name: str
    points: Points
    generator: PointGenerator | None = None
    fixed_frame: tuple[Limits, Limits] | None = None
    source: Source | None = None
    table: Table | None = None
    columns: tuple[str, ...] = ()  # Those that could serve as x or y.
    label: str = ""  # The column that names the rows.
    by: str = ""
    groups: Mapping[str, Points] = field(default_factory=dict)
    group: str = ""

    @classmethod
    def generated(cls, generator: PointGenerator) -> "Dataset":
        return cls("Generated points", generator.generate(), generator, FRAME)

    @classmethod
    def read(cls, source: Source, table: Table, chosen: Columns | None = None) -> "Dataset":
        chosen = chosen or Columns()
        by = chosen.by and table.find(chosen.by)
        points = points_in(table, chosen.x, chosen.y, chosen.also, by, chosen.replicates)
        columns = dict.fromkeys([*plottable_columns(table), points.x_label, points.y_label])
        label = chosen.label and table.find(chosen.label)
        if label is None:
            taken = by, points.x_label, points.y_label, *points.also_labels, *points.y_columns
            label = label_column(table, taken)
        data = cls(table.name, points, None, None, source, table, tuple(columns), label, by)
        if not by:
            return data
        groups = split_by(table, by, points)
        return replace(data, groups=groups).showing(next(iter(groups)))

    def showing(self, group: str) -> "Dataset":
        return replace(self, points=self.groups[group], group=group)

    @property
    def chosen(self) -> Columns:
        points = self.points
        axes = points.x_label, points.y_label, points.also_labels
        return Columns(*axes, self.by, self.label, points.y_columns[1:])

    @property
    def label_title(self) -> str:
        """Empty where the points have no labels."""
        return ", ".join(filter(None, [self.label, "Column" if self.points.y_columns else ""]))

    @cached_property
    def frame(self) -> tuple[Limits, Limits]:
        """The plot's limits, with room to drag in."""
        return self.fixed_frame or (padded(self.points.x, 0.1), padded(self.points.y, 0.22))

    @cached_property
    def span(self) -> Limits:
        """The stretch of x over which curves are compared."""
        if self.generator is not None:
            return 0.0, 10.0
        return float(np.min(self.points.x)), float(np.max(self.points.x))

    def label_of(self, points: Points, place: int) -> str:
        if self.table is None or points.rows is None or not points.rows[place]:
            return ""
        index = int(self.table.rows.searchsorted(points.rows[place]))
        own = (self.table.text(self.label)[index] or "").strip() if self.label else ""
        column = "" if points.y_column is None else points.y_columns[points.y_column[place]]
        return ", ".join(filter(None, [own, column]))

    def changed(self, points: Points) -> Mask:
        """Which of them are not as measured: added, or moved. Generated points never count."""
        measured = self.points
        if self.source is None or (points.x is measured.x and points.y is measured.y):
            return np.zeros(len(points), bool)
        keys, known = points.keys, measured.keys
        if keys is None or known is None:  # The first release kept no row numbers.
            return ~np.isin(points.x + 1j * points.y, measured.x + 1j * measured.y)
        places: Ints | slice = slice(None)
        if points.rows is not measured.rows:
            places = known.searchsorted(keys)
        is_moved = (points.x != measured.x[places]) | (points.y != measured.y[places])
        return np.asarray(is_moved | (keys == 0))
