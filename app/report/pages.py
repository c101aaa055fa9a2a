"""A document laid out as shapes on pages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from noisescope.app.report import pictures
from noisescope.app.report.lettering import Lettering
from noisescope.app.report.shapes import PAGE_WIDTH, Box, Line, Shape, Type, Words, dot
from noisescope.engine import document as parts
from noisescope.engine.gauge import Mark
from noisescope.engine.progress import Progress

PAGE_HEIGHT = 995.0
_TITLE, _SECTION, _ENTRY = Type(24, bold=True), Type(15, "accent", True), Type(12, bold=True)
_FINDING, _BODY, _CELL, _QUIET = Type(15.5), Type(12), Type(10.5), Type(10.5, "muted")
_PADDING = 7
_LABEL_WIDTH = 130
_FEW_ROWS = 6  # A table of up to this many is not split.

Placed = tuple[float, float, Shape]  # How far across and down a shape is moved.


@dataclass(frozen=True)
class _Band:
    """A slice across the page that is never split.

    One that `leads` stays with the next. A table's row has a `header` for when it opens a page.
    """

    height: float
    shapes: Sequence[Placed] = field(default_factory=list)
    leads: bool = False
    header: "_Band | None" = None


def lay_out(document: parts.Document, letters: Lettering, progress: Progress) -> list[list[Placed]]:
    setter = _Setter(letters, progress)
    bands = [
        *setter.text(document.title, _TITLE),
        *setter.text(document.subtitle, _QUIET),
        _gap(14),
    ]
    blocks = document.blocks
    for before, block, after in zip([None, *blocks], blocks, [*blocks[1:], None], strict=False):
        own = list(setter.bands(block))
        if isinstance(block, parts.Facts):
            own = _together(own, onward=isinstance(after, parts.Listing))
        elif isinstance(block, parts.Paragraph) and block.quiet:
            own = _together(own, onward=isinstance(before, parts.Heading))
        bands += own

    pages: list[list[Placed]] = [[]]
    down = 0.0
    for run in _runs(bands):
        needed = sum(band.height for band in run)
        fits_no_page = needed > PAGE_HEIGHT / 2
        for band in run:
            if down and down + (band.height if fits_no_page else needed) > PAGE_HEIGHT:
                pages.append([])
                down = 0
                if band.header:
                    pages[-1] += band.header.shapes
                    down = band.header.height
            needed = 0
            pages[-1] += [(x, down + y, shape) for x, y, shape in band.shapes]
            down += band.height if down or band.shapes else 0
    return [page for page in pages if page]


def _gap(height: float, *, leads: bool = False) -> _Band:
    return _Band(height, leads=leads)


def _together(bands: list[_Band], *, onward: bool = False) -> list[_Band]:
    """On one page and, if `onward`, with the start of what follows."""
    last = len(bands) - 1
    return [replace(band, leads=onward or place < last) for place, band in enumerate(bands)]


def _runs(bands: Sequence[_Band]) -> Iterator[list[_Band]]:
    run = []
    for band in bands:
        run.append(band)
        if not band.leads:
            yield run
            run = []
    yield run


class _Setter:
    def __init__(self, letters: Lettering, progress: Progress) -> None:
        self._letters, self._progress = letters, progress

    def bands(self, block: parts.Block) -> Iterator[_Band]:
        match block:
            case parts.Heading(minor=True):
                yield from _together([_gap(8), *self._entry(block), _gap(5)], onward=True)
            case parts.Heading(text):
                yield from _together([_gap(16), *self.text(text, _SECTION), _gap(4)], onward=True)
            case parts.Paragraph(text, quiet):
                yield from _together([*self.text(text, _QUIET if quiet else _BODY), _gap(8)])
            case parts.Finding(text, warns):
                style = _BODY if warns else _FINDING
                lines = [_gap(9), *self.text(text, style, 16, PAGE_WIDTH - 30), _gap(9)]
                tones = ("caution_wash", "caution") if warns else ("selection", "accent")
                yield from _together([*_on(lines, *tones), _gap(10)])
            case parts.Points(texts):
                for text in texts:
                    bullet = dot(5, _BODY.leading / 2, 3.5, "muted")
                    lines = _beside([_Band(0, [(0, 0, bullet)])], self.text(text, _BODY, 16))
                    yield from _together([*lines, _gap(4)])
                yield _gap(4)
            case parts.Facts(pairs):
                for label, text in pairs:
                    labels = self.text(label, _QUIET, _PADDING, _LABEL_WIDTH - 2 * _PADDING)
                    yield from _beside(labels, self.text(text, _CELL, _LABEL_WIDTH))
                    yield _gap(3)
            case parts.Listing():
                yield from self._table(block)
            case parts.Charts(charts):
                width = PAGE_WIDTH / len(charts)
                drawn = [pictures.chart_picture(chart, width) for chart in charts]
                shapes = [(n * width, 0.0, s) for n, each in enumerate(drawn) for s in each.shapes]
                yield _Band(max(each.height for each in drawn) + 8, shapes)

    def text(self, text: str, style: Type, left: float = 0, width: float = 0) -> list[_Band]:
        lines = self._letters.lines(text, style, width or PAGE_WIDTH - left)
        return [
            _Band(style.leading, [(0, 0, Words(left, 1.08 * style.size, line, style))])
            for line in lines
        ]

    def _entry(self, heading: parts.Heading) -> list[_Band]:
        style = replace(_ENTRY, tone=heading.tone)
        tag = Words(PAGE_WIDTH - _PADDING, 1.08 * style.size, heading.tag, style, "end")
        room = PAGE_WIDTH - self._letters.width(heading.tag, style) - 4 * _PADDING
        lines = _beside([_Band(0, [(0, 0, tag)])], self.text(heading.text, _ENTRY, _PADDING, room))
        return _on([_gap(4), *lines, _gap(4)], "window")

    def _table(self, listing: parts.Listing) -> Iterator[_Band]:
        header = self._row(listing, [field.title for field in listing.fields], is_header=True)
        yield replace(header, leads=True)
        for number, row in enumerate(listing.rows, 1):
            self._progress.report("Laying out the report", number / len(listing.rows))
            leads = number < len(listing.rows) and (len(listing.rows) <= _FEW_ROWS or number < 3)
            yield replace(self._row(listing, row), leads=leads, header=header)
        yield _gap(10)

    def _row(
        self, listing: parts.Listing, row: Sequence[str | Mark], *, is_header: bool = False
    ) -> _Band:
        style, left, most = _QUIET if is_header else _CELL, 0.0, 1
        shapes: list[Placed] = []
        for cell, column, width in zip(
            row, listing.fields, listing.widths(PAGE_WIDTH), strict=True
        ):
            if column.scale and isinstance(cell, Mark):
                shapes += [(left, 3, s) for s in pictures.gauge(column.scale, cell, width).shapes]
            elif column.scale and is_header:
                shapes += [(left, 2, s) for s in pictures.gauge_numbers(column.scale, width).shapes]
            else:
                room = width - (_PADDING if column.numeric else 2 * _PADDING)
                lines = self._letters.lines(str(cell), style, room)
                most = max(most, len(lines))
                x = left + (width - _PADDING if column.numeric else _PADDING)
                for place, line in enumerate(lines):
                    y = 3 + 1.08 * style.size + place * style.leading
                    words = Words(x, y, line, style, "end" if column.numeric else "start")
                    shapes.append((0, 0, words))
            left += width
        height = most * style.leading + 6.5
        rule = Line([(0, height), (PAGE_WIDTH, height)], "control" if is_header else "border", 0.6)
        return _Band(height, [*shapes, (0, 0, rule)])


def _beside(one: Sequence[_Band], other: Sequence[_Band]) -> list[_Band]:
    """Two columns of lines as one."""
    pairs = ([*one[n : n + 1], *other[n : n + 1]] for n in range(max(len(one), len(other))))
    return [
        _Band(max(band.height for band in pair), [s for band in pair for s in band.shapes])
        for pair in pairs
    ]


def _on(bands: Sequence[_Band], wash: str, edge: str | None = None) -> list[_Band]:
    """As one band on a tinted panel. Tinting each would leave seams between them."""
    shapes: list[Placed] = []
    down = 0.0
    for band in bands:
        shapes += [(x, down + y, shape) for x, y, shape in band.shapes]
        down += band.height
    panel = [Box(0, 0, PAGE_WIDTH, down, wash), Box(0, 0, 3.5, down, edge or wash)]
    return [_Band(down, [*((0, 0, box) for box in panel), *shapes])]
