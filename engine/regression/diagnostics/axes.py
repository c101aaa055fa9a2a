"""Where points and curves go on the plot, whose axes may be logarithmic."""

from dataclasses import dataclass, replace

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.chart import Axis, Limits, Series, padded
from noisescope.engine.phrases import counted, listed
from noisescope.engine.regression.data.points import Points
from noisescope.engine.regression.fitting.fit import Fit

_NO_LOGARITHM = -300.0  # So far out that the point shows as an arrowhead at the edge.


@dataclass(frozen=True)
class Axes:
    """With further predictors, y is drawn as it would be with those at their `means`."""

    log_x: bool = False
    log_y: bool = False
    slopes: tuple[float, ...] = ()
    means: tuple[float, ...] = ()

    def adjusted_by(self, fit: Fit) -> "Axes":
        if not fit.is_linear or not (also := fit.basis.also):
            return self
        slopes = fit.coefficients[-len(also) :].tolist()
        return replace(self, slopes=tuple(slopes), means=tuple(each.mean for each in also))

    def heights(self, points: Points) -> Floats:
        if points.also is None or len(points.also) != len(self.slopes):
            return points.y
        return np.asarray(points.y - self.slopes @ (points.also.T - self.means).T)

    def plotted(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        return _logarithm(x, self.log_x), _logarithm(y, self.log_y)

    def unplotted(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        return _power(x, self.log_x), _power(y, self.log_y)

    def place(self, points: Points) -> Points:
        """In the plot's own coordinates."""
        if self == Axes():
            return points
        x, y = self.plotted(points.x, self.heights(points))
        return replace(points, x=x, y=y)

    def drawn(self, series: Series) -> Series:
        """Of a curve, only the part that has values."""
        x, y, base = series.x, series.y, series.base
        if y.ndim == 1 and not (has_value := np.isfinite(y) & np.isfinite(base)).all():
            x, y, base = x[has_value], y[has_value], np.broadcast_to(base, y.shape)[has_value]
        elif not (self.log_x or self.log_y):
            return series
        x, y = self.plotted(x, y)
        return replace(series, x=x, y=y, base=_logarithm(np.asarray(base), self.log_y))

    def across(self, limits: Limits, count: int) -> Floats:
        """Values of x that are evenly spaced on the plot."""
        return _power(np.linspace(*limits, count), self.log_x)

    def around(self, points: Points, margins: Limits = (0.1, 0.22)) -> tuple[Limits, Limits]:
        """Limits that hold every point that has a place, with room to drag in."""
        placed = self.place(points)
        x, y = (
            padded(values[values > _NO_LOGARITHM] if is_log else values, margin)
            for values, is_log, margin in zip(
                (placed.x, placed.y), (self.log_x, self.log_y), margins, strict=True
            )
        )
        return x, y

    def titled(self, points: Points, limits: tuple[Limits, Limits]) -> tuple[Axis, Axis]:
        y = points.y_title + (
            f", adjusted for {listed(points.also_labels, 2)}" if self.slopes else ""
        )
        return (
            Axis(points.x_label, limits[0], "log" if self.log_x else points.x_scale),
            Axis(y, limits[1], "log" if self.log_y else "number"),
        )

    def captions(self, points: Points) -> list[str]:
        """For a figure: what its arrowheads are."""
        axes = ("x", points.x, self.log_x), ("y", self.heights(points), self.log_y)
        return [
            f"Arrowheads are at {name} {'≤' if values.min() < 0 else '='} 0."
            for name, values, is_log in axes
            if is_log and (values <= 0).any()
        ]

    def notes(self, points: Points) -> list[str]:
        axes = ("x", points.x, self.log_x), ("y", self.heights(points), self.log_y)
        return [
            f"A logarithmic {name} axis has no place for zero or less: "
            f"{counted(count, 'point is', 'points are')} shown at its edge, and still fitted."
            for name, values, is_log in axes
            if is_log and (count := int(np.count_nonzero(values <= 0)))
        ]


def _logarithm(values: Floats, is_wanted: bool) -> Floats:
    return np.log10(np.maximum(values, 10**_NO_LOGARITHM)) if is_wanted else values


def _power(values: Floats, is_wanted: bool) -> Floats:
    return 10 ** np.clip(values, -99, 99) if is_wanted else values
