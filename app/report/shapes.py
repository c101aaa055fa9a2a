"""What a report's pictures are made of, so that the web page and the PDF draw the same ones.

Lengths are in pixels of 1/96 inch.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from noisescope.app.widgets.theme import LIGHT
from noisescope.engine.chart import Tone

PAGE_WIDTH = 680.0  # Of the text, on A4 paper.


def ink(tone: Tone) -> str:
    return LIGHT.colour(tone).name()


@dataclass(frozen=True)
class Line:
    points: Sequence[tuple[float, float]]
    tone: Tone
    width: float = 1
    dashes: Sequence[float] = ()  # In widths of the line.


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float
    tone: Tone
    opacity: float = 1
    radius: float = 0


@dataclass(frozen=True)
class Type:
    size: float
    tone: Tone = "text"
    bold: bool = False

    @property
    def leading(self) -> float:
        return 1.45 * self.size


@dataclass(frozen=True)
class Words:
    """One line. `y` is its baseline; upright words are turned about their anchor."""

    x: float
    y: float
    text: str
    type: Type
    anchor: Literal["start", "middle", "end"] = "start"
    upright: bool = False


Shape = Line | Box | Words


@dataclass(frozen=True)
class Picture:
    width: float
    height: float
    shapes: Sequence[Shape]


def dot(x: float, y: float, diameter: float, tone: Tone) -> Box:
    return Box(x - diameter / 2, y - diameter / 2, diameter, diameter, tone, radius=diameter / 2)
