"""A lesson that needs no tab: a few figures, which follow some sliders and dragged points."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from noisescope.engine.chart import Chart
from noisescope.engine.document import Listing

Values = Mapping[str, float]


@dataclass(frozen=True)
class Dial:
    """A slider, which sets the value `key` to one of `stops`."""

    key: str
    title: str
    stops: tuple[float, ...]
    spell: Callable[[float], str] = "{:g}".format


@dataclass(frozen=True)
class Handle:
    """A point of the first chart that can be dragged. A coordinate is a value's key, or fixed."""

    x: str | float
    y: str | float

    def place(self, values: Values) -> tuple[float, float]:
        x, y = (values[each] if isinstance(each, str) else each for each in (self.x, self.y))
        return x, y

    def moved_to(self, x: float, y: float) -> dict[str, float]:
        return {key: value for key, value in ((self.x, x), (self.y, y)) if isinstance(key, str)}


@dataclass(frozen=True)
class Board:
    """What the figures show just now, in a sentence; and the figures, side by side."""

    headline: str
    figures: tuple[Chart | Listing, ...]


@dataclass(frozen=True, eq=False)
class Demonstration:
    draw: Callable[[Values], Board]
    start: Values = field(default_factory=dict)
    dials: tuple[Dial, ...] = ()
    handles: tuple[Handle, ...] = ()

    def at(self, **values: float) -> "Demonstration":
        return replace(self, start={**self.start, **values})
