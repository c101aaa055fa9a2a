"""A document as one HTML file, which needs no script, font or network."""

from collections.abc import Iterable
from dataclasses import asdict
from html import escape
from string import Template

from noisescope.app.report import pictures
from noisescope.app.report.shapes import PAGE_WIDTH, Box, Line, Picture, Shape, Words, ink
from noisescope.app.widgets.theme import LIGHT
from noisescope.engine import document as parts
from noisescope.engine.gauge import Mark
from noisescope.engine.progress import Progress

_STYLE = Template("""
:root { color-scheme: light; print-color-adjust: exact }
body { margin: 0; background: $window; color: $text; font: 15px/1.5 system-ui, sans-serif }
main { max-width: 880px; margin: 0 auto; padding: 5vmin; background: $surface;
  overflow-wrap: anywhere }
h1 { margin: 0; font-size: 28px; line-height: 1.25 }
h2 { margin: 36px 0 8px; font-size: 19px; color: $accent; break-after: avoid }
h3 { display: flex; gap: 16px; justify-content: space-between; margin: 22px 0 0; padding: 6px 10px;
  background: $window; font-size: 15px; break-after: avoid }
h3 span { flex: none }
p { margin: 10px 0 }
header p { margin: 2px 0 20px }
.quiet, header p, footer { color: $muted; font-size: 13.5px }
.finding, .warning { padding: 10px 16px; border-left: 4px solid $accent; background: $selection }
.finding { font-size: 19px }
.warning { border-color: $caution; background: $caution_wash }
ul { padding-left: 20px }
li { margin: 4px 0 }
dl { display: grid; grid-template-columns: 20% 1fr; gap: 5px 16px; margin: 8px 10px;
  font-size: 13.5px }
dt { color: $muted }
dd { margin: 0; white-space: pre-line }
.wide { overflow-x: auto; margin: 10px 0 }
table { width: 100%; min-width: 680px; table-layout: fixed; border-collapse: collapse;
  font-size: 13.5px; font-variant-numeric: tabular-nums }
th, td { padding: 4px 10px; border-bottom: 1px solid $hover; text-align: left;
  vertical-align: top; white-space: pre-line }
th { color: $muted; font-weight: normal; border-color: $control; white-space: nowrap }
tr { break-inside: avoid }
.number { text-align: right; padding-left: 0 }
.gauge { padding: 4px 0 }
svg { display: block; width: 100%; overflow: visible }
.charts { display: flex; flex-wrap: wrap; gap: 12px; align-items: start; break-inside: avoid }
.charts svg { flex: 1 1 300px; width: 300px }
footer { margin-top: 36px }
@media print { body { background: none; zoom: 0.8 } main { padding: 0; max-width: none } }
""")


def web_page(document: parts.Document, progress: Progress) -> bytes:
    body = []
    for block in document.blocks:
        progress.report("Writing the report")
        body.append(_block(block))
    lines = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        _tag("title", document.title),
        f"<style>{_STYLE.substitute(asdict(LIGHT))}</style></head><body><main>",
        f"<header>{_tag('h1', document.title)}{_tag('p', document.subtitle)}</header>",
        *body,
        f"{_tag('footer', f'Made with {parts.maker()}')}</main></body></html>\n",
    ]
    return "\n".join(lines).encode(errors="replace")


def _tag(name: str, text: str, attributes: str = "") -> str:
    """The only way in for a text, so that none is ever read as markup."""
    return f"<{name}{' ' * bool(attributes)}{attributes}>{escape(text)}</{name}>"


def _block(block: parts.Block) -> str:
    match block:
        case parts.Heading(text, True, tag, tone):
            return f"<h3>{_tag('bdi', text)} {_tag('span', tag, f'style=color:{ink(tone)}')}</h3>"
        case parts.Heading(text):
            return _tag("h2", text)
        case parts.Paragraph(text, quiet):
            return _tag("p", text, "class=quiet" * quiet)
        case parts.Finding(text, warns):
            return _tag("p", text, "class=warning" if warns else "class=finding")
        case parts.Points(texts):
            return f"<ul>{''.join(_tag('li', text) for text in texts)}</ul>"
        case parts.Facts(pairs):
            return f"<dl>{''.join(_tag('dt', key) + _tag('dd', text) for key, text in pairs)}</dl>"
        case parts.Listing():
            return _table(block)
        case parts.Charts(charts):
            width = PAGE_WIDTH / len(charts)
            drawn = (_svg(pictures.chart_picture(each, width), each.title) for each in charts)
            return f"<div class=charts>{''.join(drawn)}</div>"


def _table(listing: parts.Listing) -> str:
    fields, widths = listing.fields, listing.widths(PAGE_WIDTH)

    def cells(name: str, row: Iterable[str | Mark]) -> str:
        made = []
        for cell, field, width in zip(row, fields, widths, strict=True):
            if field.scale and isinstance(cell, Mark):
                made.append(
                    f"<td class=gauge>{_svg(pictures.gauge(field.scale, cell, width))}</td>"
                )
            elif field.scale and name == "th":
                numbers = _svg(pictures.gauge_numbers(field.scale, width), field.title)
                made.append(f"<th class=gauge>{numbers}</th>")
            else:
                made.append(_tag(name, str(cell), "class=number" * field.numeric))
        return f"<tr>{''.join(made)}</tr>\n"

    shares = "".join(f'<col style="width:{share:.2f}%">' for share in listing.widths(100))
    return (
        f"<div class=wide><table><colgroup>{shares}</colgroup>"
        f"<thead>{cells('th', (field.title for field in fields))}</thead>"
        f"<tbody>{''.join(cells('td', row) for row in listing.rows)}</tbody></table></div>"
    )


def _svg(picture: Picture, name: str = "") -> str:
    """A picture without a name only repeats the numbers beside it."""
    spoken = f'role="img" aria-label="{escape(name)}"' if name else 'aria-hidden="true"'
    shapes = "".join(map(_shape, picture.shapes))
    return f'<svg viewBox="0 0 {picture.width:.1f} {picture.height:.1f}" {spoken}>{shapes}</svg>'


def _shape(shape: Shape) -> str:
    match shape:
        case Line(points, tone, width, dashes):
            path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
            pattern = " ".join(f"{width * dash:.1f}" for dash in dashes)
            return (
                f'<polyline points="{path}" fill="none" stroke="{ink(tone)}" stroke-width="{width}"'
                + f' stroke-dasharray="{pattern}"' * bool(dashes)
                + "/>"
            )
        case Box(x, y, width, height, tone, opacity, radius):
            return (
                f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" '
                f'rx="{radius}" fill="{ink(tone)}" opacity="{opacity}"/>'
            )
        case Words(x, y, text, style, anchor, upright):
            return _tag(
                "text",
                text,
                f'transform="translate({x:.1f} {y:.1f}){" rotate(-90)" * upright}" '
                f'font-size="{style.size}" font-weight="{600 if style.bold else 400}" '
                f'fill="{ink(style.tone)}" text-anchor="{anchor}"',
            )
