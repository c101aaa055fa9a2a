"""The state of the Outliers tab."""

from dataclasses import dataclass, field

from noisescope.engine.regression import Points, Settings
from noisescope.engine.regression.points import plottable_columns, points_in
from noisescope.engine.tables import Source, Table


@dataclass(frozen=True, eq=False)
class Data:
    """Points as they were opened, and where they came from."""

    name: str
    points: Points
    source: Source | None = None
    table: Table | None = None
    columns: tuple[str, ...] = ()  # Those that could serve as x or y.


@dataclass(frozen=True, eq=False)
class Scene:
    data: Data
    points: Points  # As they stand now, after any dragging.
    settings: Settings = field(default_factory=Settings)


def data_in(source: Source, table: Table, x: str | None = None, y: str | None = None) -> Data:
    points = points_in(table, x, y)
    columns = dict.fromkeys([*plottable_columns(table), points.x_label, points.y_label])
    return Data(table.name, points, source, table, tuple(columns))
