"""A document's blocks as HTML that both a browser and QTextDocument can lay out.

Qt pads and tints only a table's cells, so whatever stands on a panel is in a table.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from html import escape
from string import Template

from noisescope.app.report import pictures
from noisescope.app.report.svg import Picture, ink, photograph
from noisescope.app.widgets.theme import LIGHT
from noisescope.engine import document as parts
from noisescope.engine.gauge import Mark

PICTURE_WIDTH = 680  # Of one that fills a line.
# Control characters, halves of surrogate pairs, and the code points by which Qt marks its frames.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff\ufdd0-\ufdef\ufffc]")
_STYLE = """
body { color: $text; font-size: 15px }
h1 { margin: 0; font-size: 28px }
h2 { margin: 26px 0 0; font-size: 19px; color: $accent }
h3 { margin: 0; font-size: 15px }
p, ul { margin: 10px 0 0 }
li { margin: 4px 0 0 }
table { margin: 12px 0 0; border-collapse: collapse }
th, td { padding: 4px 9px; font-size: 13px; font-weight: normal; vertical-align: top }
th, .quiet { color: $muted; font-size: 13px }
.listing td { border-bottom: 1px solid $border }
.listing th { border-bottom: 1px solid $control }
.facts { margin-top: 6px }
.facts th, .facts td { padding: 2px 0 2px 9px }
.number { padding-left: 0 }
.gauge { padding: 3px 0 }
.entry { margin-top: 18px }
.entry td { padding: 6px 9px; font-size: 15px; font-weight: bold; background-color: $window }
.panel { margin-bottom: 2px }
.finding, .warning { padding: 12px 16px }
.finding { font-size: 19px; border-left: 4px solid $accent; background-color: $selection }
.warning { font-size: 15px; border-left: 4px solid $caution; background-color: $caution_wash }
"""


def style_sheet(own_rules: str) -> str:
    return Template(_STYLE + own_rules).substitute(asdict(LIGHT))


def tag(name: str, text: str, attributes: str = "") -> str:
    """The only way in for a user's text, so that none is ever read as markup."""
    lines = escape(_UNPRINTABLE.sub("\ufffd", text)).splitlines()
    return f"<{name} {attributes}>{'<br>'.join(lines)}</{name}>"


def masthead(document: parts.Document) -> str:
    return tag("h1", document.title) + tag("p", document.subtitle, "class=quiet")


@dataclass(frozen=True)
class Markup:
    embed: Callable[[Picture], str]

    def block(self, block: parts.Block) -> str:
        match block:
            case parts.Heading(text, True, verdict, tone):
                aside = f'align=right style="color:{ink(tone)}; white-space:nowrap"'
                cells = f"<td>{tag('h3', text)}</td>{tag('td', verdict, aside)}"
                return _table([cells], "class=entry role=presentation")
            case parts.Heading(text):
                return tag("h2", text)
            case parts.Paragraph(text, quiet):
                return tag("p", text, "class=quiet" if quiet else "")
            case parts.Finding(text, warns):
                cell = tag("td", text, "class=warning" if warns else "class=finding")
                return _table([cell], "class=panel role=presentation")
            case parts.Points(texts):
                return f"<ul>{''.join(tag('li', text) for text in texts)}</ul>"
            case parts.Facts(pairs):
                rows = (
                    tag("th", label, "scope=row align=left width=18%") + tag("td", text)
                    for label, text in pairs
                )
                return _table(rows, "class=facts")
            case parts.Listing():
                rows = (self._cells(block, row, "td") for row in block.rows)
                head = f"<thead><tr>{self._titles(block)}</tr></thead>"
                return f"<div class=wide>{_table(rows, 'class=listing', head)}</div>"
            case parts.Charts(charts):
                width = PICTURE_WIDTH / len(charts)
                drawn = (self.embed(pictures.chart_picture(chart, width)) for chart in charts)
                return f"<p class=charts>{''.join(drawn)}</p>"
            case parts.Thumbnails():
                return self._thumbnails(block)

    def lone_row(self, listing: parts.Listing, row: Iterable[str | Mark] | None) -> str:
        """A row, or else the titles, as a table that lines up under the rest of `listing`."""
        cells = self._titles(listing) if row is None else self._cells(listing, row, "td")
        return _table([cells], "class=listing style=margin-top:0")

    def _thumbnails(self, row: parts.Thumbnails) -> str:
        width, share = PICTURE_WIDTH / row.across - 16, f"width={1 / row.across:.2%}"
        size, blanks = (
            (width, width / row.aspect),
            f"<td {share}></td>" * (row.across - len(row.images)),
        )
        drawn = (Picture(*size, [photograph(each.jpeg, *size)]) for each in row.images)
        above = "".join(f"<td {share}>{self.embed(each)}</td>" for each in drawn)
        below = "".join(tag("td", each.caption, "class=quiet") for each in row.images)
        return _table([above + blanks, below + blanks], "role=presentation")

    def _titles(self, listing: parts.Listing) -> str:
        return self._cells(listing, (field.title for field in listing.fields), "th")

    def _cells(self, listing: parts.Listing, row: Iterable[str | Mark], name: str) -> str:
        cells = []
        for cell, field, share in zip(row, listing.fields, listing.widths(1), strict=True):
            own, width = f"width={share:.2%}", share * PICTURE_WIDTH
            if field.scale and isinstance(cell, Mark):
                picture = pictures.gauge(field.scale, cell, width)
            elif field.scale and name == "th":
                picture = pictures.gauge_numbers(field.scale, width, field.title)
            else:
                side = "align=right class=number" if field.numeric else "align=left"
                cells.append(tag(name, str(cell), f"{own} {side}"))
                continue
            cells.append(f"<{name} {own} class=gauge>{self.embed(picture)}</{name}>")
        return "".join(cells)


def _table(rows: Iterable[str], attributes: str, head: str = "") -> str:
    body = "".join(f"<tr>{cells}</tr>\n" for cells in rows)
    return f"<table width=100% {attributes}>{head}{body}</table>"
