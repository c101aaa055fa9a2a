"""The SVG elements that a report's pictures are made of. Lengths are in pixels of 1/96 inch."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Literal

from noisescope.app.widgets.theme import LIGHT
from noisescope.engine.chart import Tone


@dataclass(frozen=True)
class Picture:
    """One without a name only repeats the numbers beside it."""

    width: float
    height: float
    elements: Sequence[str]
    name: str = ""

    @property
    def svg(self) -> str:
        box = f'viewBox="0 0 {self.width:.1f} {self.height:.1f}"'
        role = f'role="img" aria-label="{escape(self.name)}"' if self.name else 'aria-hidden="true"'
        return f"<svg {box} {role}>{''.join(self.elements)}</svg>"


def ink(tone: Tone) -> str:
    return LIGHT.colour(tone).name()


def line(
    points: Iterable[Sequence[float]], tone: Tone, width: float = 1, dashes: Sequence[float] = ()
) -> str:
    """`dashes` are in widths of the line."""
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    pattern = " ".join(f"{width * dash:.1f}" for dash in dashes) or "none"
    return (
        f'<polyline points="{path}" fill="none" stroke="{ink(tone)}" stroke-width="{width}" '
        f'stroke-dasharray="{pattern}"/>'
    )


def box(x: float, y: float, width: float, height: float, tone: Tone, opacity: float) -> str:
    return (
        f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" '
        f'fill="{ink(tone)}" fill-opacity="{opacity}"/>'
    )


def dot(x: float, y: float, diameter: float, tone: Tone) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{diameter / 2}" fill="{ink(tone)}"/>'


def ring(x: float, y: float, diameter: float, tone: Tone) -> str:
    return (
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{diameter / 2}" fill="none" stroke="{ink(tone)}"/>'
    )


def area(outline: Iterable[Sequence[float]], tone: Tone, opacity: float) -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in outline)
    return f'<polygon points="{path}" fill="{ink(tone)}" fill-opacity="{opacity}"/>'


def photograph(jpeg: bytes, width: float, height: float) -> str:
    address = f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"
    return f'<image width="{width:.1f}" height="{height:.1f}" href="{address}"/>'


def label(
    x: float,
    y: float,
    text: str,
    anchor: Literal["start", "middle", "end"] = "start",
    tone: Tone = "muted",
    angle: int = 0,
) -> str:
    """`y` is the baseline, and the text is turned about its anchor."""
    return (
        f'<text transform="translate({x:.1f} {y:.1f}) rotate({angle})" font-size="10" '
        f'fill="{ink(tone)}" text-anchor="{anchor}">{escape(text)}</text>'
    )


def title(text: str) -> str:
    return (
        f'<text y="14" font-size="11.5" font-weight="600" fill="{ink("text")}">'
        f"{escape(text)}</text>"
    )
