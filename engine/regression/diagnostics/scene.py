"""Everything that decides what the plot of curves shows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import attrgetter

import numpy as np

from noisescope.engine.arrays import Ints, Mask
from noisescope.engine.chart import Limits
from noisescope.engine.regression.data.dataset import Dataset
from noisescope.engine.regression.data.generator import PointGenerator
from noisescope.engine.regression.data.points import Points
from noisescope.engine.regression.diagnostics.axes import Axes
from noisescope.engine.regression.fitting.fit import Fit, Fits, Settings

_Numbering = Callable[[Points], Ints | None]


@dataclass(frozen=True)
class ViewOptions:
    """`focus` is the selected loss. `against` is what the bias and variance panel varies.

    `page` is the view that is in front while no panel is open.
    """

    focus: str = "welsch"
    sticks: bool = False
    truth: bool = False
    panel: str | None = None
    against: str = "ridge"
    page: str = "fit"
    band: bool = False
    log_x: bool = False
    log_y: bool = False
    unlocked: bool = False

    @property
    def in_front(self) -> str:
        return "why" if self.panel else self.page


@dataclass(frozen=True, eq=False)
class CurveScene:
    data: Dataset
    points: Points  # As they stand now, after any dragging.
    settings: Settings = field(default_factory=Settings)
    view: ViewOptions = field(default_factory=ViewOptions)
    lesson: tuple[str, str] | None = None  # Its key, and the step.
    other_groups: Mapping[str, Points] = field(default_factory=dict)  # As they were left.

    @property
    def edited(self) -> bool:
        return self.points is not self.data.points

    @property
    def is_locked(self) -> bool:
        """Measurements cannot be moved or added to, until the user chooses to."""
        return self.data.source is not None and not self.view.unlocked

    @cached_property
    def places(self) -> Ints:
        """Of the points that are not left out."""
        return np.flatnonzero(~self.points.is_left_out)

    @cached_property
    def used(self) -> Points:
        """The points that are fitted."""
        return self.points if self.points.left_out is None else self.points.take(self.places)

    @cached_property
    def changed(self) -> Mask:
        return self.data.changed(self.points)

    @property
    def axes(self) -> Axes:
        return Axes(self.view.log_x and not self.points.x_is_date, self.view.log_y)

    @property
    def frame(self) -> tuple[Limits, Limits]:
        """The plot's limits before any zoom."""
        return self.data.frame if self.axes == Axes() else self.axes.around(self.data.points)

    def showing(self, group: str) -> "CurveScene":
        """With another group in front."""
        if group == self.data.group:
            return self
        others = {**self.other_groups, self.data.group: self.points}
        points = others.pop(group, self.data.groups[group])
        return replace(self, data=self.data.showing(group), points=points, other_groups=others)

    @property
    def by_group(self) -> dict[str, "CurveScene"]:
        """Without groups, it is itself the only one, and has no name."""
        return {group: self.showing(group) for group in self.data.groups or [""]}

    @property
    def every_point(self) -> Points:
        """The x and y of those that are fitted, in any group."""
        return Points(*np.hstack([[each.used.x, each.used.y] for each in self.by_group.values()]))

    @property
    def left_out_rows(self) -> list[int]:
        return self._left_out(attrgetter("rows"))

    def leaving_out(self, rows: list[int]) -> "CurveScene":
        """By their numbers in the file, whichever group they are in."""
        return self._leaving_out(attrgetter("rows"), rows)

    def leaving_out_as(self, other: "CurveScene") -> "CurveScene":
        """The same cells of the same table, though the replicates may be others."""
        scene = self
        for column in self.points.y_columns or [self.points.y_label]:
            rows_in = partial(Points.rows_in, column=column)
            scene = scene._leaving_out(rows_in, other._left_out(rows_in))
        return scene

    def _left_out(self, numbered: _Numbering) -> list[int]:
        everyone = self.points, *self.other_groups.values()
        found = (own[each.is_left_out] for each in everyone if (own := numbered(each)) is not None)
        return [number for some in found for number in some.tolist() if number]

    def _leaving_out(self, numbered: _Numbering, numbers: list[int]) -> "CurveScene":
        groups = {name: each.points for name, each in self.by_group.items()}
        for name, points in groups.items():
            if (own := numbered(points)) is not None and (is_named := np.isin(own, numbers)).any():
                groups[name] = points.leaving_out(np.flatnonzero(is_named))
        return replace(self, points=groups.pop(self.data.group), other_groups=groups)

    def shown(self, fits: Fits) -> list[Fit]:
        return [fit for key, fit in fits.by_loss.items() if key in self.settings.losses]

    @property
    def exact_generator(self) -> PointGenerator | None:
        """The generator, if the points are just what it makes."""
        if (generator := self.data.generator) is None:
            return None
        made, now = generator.generate(), self.used
        return (
            generator if np.array_equal(made.x, now.x) and np.array_equal(made.y, now.y) else None
        )
