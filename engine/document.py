"""A report as plain data, which can be set as a web page or as a PDF. No text is markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from noisescope.engine.chart import Chart
from noisescope.engine.gauge import Mark, Scale
from noisescope.engine.version import version


@dataclass(frozen=True)
class Heading:
    """A minor one opens an entry within a section, and may have a `tag` in a theme colour."""

    text: str
    minor: bool = False
    tag: str = ""
    tone: str = "muted"


@dataclass(frozen=True)
class Paragraph:
    text: str
    quiet: bool = False


@dataclass(frozen=True)
class Finding:
    """What the reader must not miss. `warns` marks a reason for doubt."""

    text: str
    warns: bool = False


@dataclass(frozen=True)
class Points:
    texts: Sequence[str]


@dataclass(frozen=True)
class Facts:
    """Each is a label and its text."""

    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Field:
    """A table's column. Its cells are texts or, if it has a scale, marks."""

    title: str
    share: float  # Of the table's width, relative to the other columns'.
    numeric: bool = False
    scale: Scale | None = None


Row = Sequence[str | Mark]


@dataclass(frozen=True)
class Listing:
    fields: Sequence[Field]
    rows: Sequence[Row]

    def widths(self, whole: float) -> list[float]:
        total = sum(field.share for field in self.fields)
        return [whole * field.share / total for field in self.fields]


@dataclass(frozen=True)
class Charts:
    """Side by side. Their axes must have limits, and their series tones."""

    charts: Sequence[Chart]


@dataclass(frozen=True)
class Thumbnail:
    jpeg: bytes
    caption: str


@dataclass(frozen=True)
class Thumbnails:
    """One row, with room for `across` of them. `aspect` is each one's width over its height."""

    images: Sequence[Thumbnail]
    across: int
    aspect: float


Block = Heading | Paragraph | Finding | Points | Facts | Listing | Charts | Thumbnails


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    blocks: Sequence[Block]


def maker() -> str:
    return f"Noisescope {version()}"


def today() -> str:
    day = date.today()
    return f"{day.day} {day:%B %Y}"


def shortened(text: str, longest: int = 120) -> str:
    """A user's text on one line. Names often differ only at their end, so the middle gives way."""
    line = " ".join(text.split())
    if len(line) <= longest:
        return line
    return f"{line[: longest * 2 // 3]}…{line[1 - longest // 3 :]}"


def first_of(texts: Sequence[str], most: int, rest: str) -> list[str]:
    """`rest` follows the count of those that are cut, as in "3 more are in the workbook"."""
    if len(texts) <= most + 1:
        return list(texts)
    return [*texts[:most], f"{len(texts) - most:,} more {rest}."]
