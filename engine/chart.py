"""A small figure as plain data, which any view can draw."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from noisescope.engine.arrays import Floats

Tone = str | int  # A theme colour's name, or a series' number.
Limits = tuple[float, float]
Mark = Literal[
    "line",
    "solid",
    "dashes",
    "halo",
    "dots",
    "rings",
    "targets",
    "diamonds",
    "crosses",
    "sticks",
    "stems",
    "bars",
    "band",
    "text",
]
# A log axis takes the values' log₁₀. A bare one has no numbers, as it shares those of the next.
Scale = Literal["number", "date", "share", "log", "bare"]


@dataclass(frozen=True, eq=False)
class Series:
    """A series with a label appears in the legend; a "text" mark shows its label in place.

    A "line" has its tone's own dashes. For several lines, y has one row for each. A halo is a rough
    line, to lie under another. Targets are ringed dots. Sticks, stems (which are dotted), bars and
    a band reach from `base` to y. `size` is a width or a diameter in pixels. A plot writes a
    curve's `end_label` where the curve ends.
    """

    label: str
    x: Floats
    y: Floats
    mark: Mark = "line"
    tone: Tone | None = None
    size: float | None = None
    opacity: float | Floats = 1.0  # Dots may have one each.
    base: Floats | float = 0.0
    end_label: str = ""


@dataclass(frozen=True, eq=False)
class Axis:
    """Without limits it spans the data."""

    title: str = ""
    limits: Limits | None = None
    scale: Scale = "number"


@dataclass(frozen=True, eq=False)
class Chart:
    """`shading` fills the plot behind the series: values in 0–1, indexed by x and then y."""

    title: str
    x: Axis
    y: Axis
    series: tuple[Series, ...]
    shading: Floats | None = None


def floats(*values: ArrayLike) -> Floats:
    return np.array(values, dtype=np.float64)


def padded(values: Floats, share: float) -> Limits:
    """The finite values' range with a margin, and never of width 0."""
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 1.0)
    margin = share * (high - low) if high - low > 1e-12 * abs(high) else abs(high) / 2 or 1
    return low - margin, high + margin


def rounded_up(value: float) -> float:
    """To a round number. An axis that ends there holds still while its data move a little."""
    if not value > 1e-300:
        return 1.0
    decade = 10.0 ** math.floor(math.log10(value))
    return next(step * decade for step in (1, 1.5, 2, 3, 5, 7, 10, 15) if step * decade >= value)


def log_ticks(low: float, high: float) -> list[float]:
    """For a log axis of too few decades to mark only those: the logarithms of round numbers."""
    values: ArrayLike
    if high - low < 0.7:
        step = rounded_up((10**high - 10**low) / 6)
        values = step * np.arange(math.ceil(10**low / step), math.floor(10**high / step) + 1)
    else:
        values = np.outer(10.0 ** np.arange(math.floor(low), high), (1, 2, 5)).ravel()
    return [tick for tick in np.log10(values).tolist() if low <= tick <= high]
