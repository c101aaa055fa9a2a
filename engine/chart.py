"""A small figure as plain data, which any view can draw."""

from dataclasses import dataclass

from noisescope.engine.arrays import Floats


@dataclass(frozen=True, eq=False)
class Series:
    label: str
    x: Floats
    y: Floats
    as_dots: bool = False


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]
