"""A course's slides on A4 paper, with their words as text."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QByteArray, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from noisescope.app.report.markup import tag
from noisescope.app.report.pdf import Paper
from noisescope.app.report.rich_text import HEIGHT, WIDTH, RichText
from noisescope.engine.progress import Progress

_GAP, _FORMULA_SCALE = 10, 0.15


@dataclass(frozen=True, eq=False)
class Sheet:
    """`formulas` are SVG, set at 100 pixels. `headline` says what the picture shows."""

    title: str
    question: str
    text: str
    formulas: tuple[str, ...]
    headline: str
    picture: QImage


class _Block:
    def __init__(self, number: int, sheet: Sheet, opening: str, repeats: bool) -> None:
        """One that `repeats` the words of the slide before shows only its picture."""
        words = opening + tag("h2", f"{number}. {sheet.title}")
        if sheet.question:
            words += tag("p", sheet.question, 'style="font-style:italic"')
        if not repeats:
            words += "".join(tag("p", line) for line in sheet.text.splitlines() if line.strip())
        self.words = RichText(words)
        self.headline = RichText(tag("p", sheet.headline, 'style="font-weight:600"'))
        svgs = () if repeats else sheet.formulas
        self.formulas = [QSvgRenderer(QByteArray(each.encode())) for each in svgs]
        self.sizes = [QSizeF(each.defaultSize()) * _FORMULA_SCALE for each in self.formulas]
        self.formulas_height = max((size.height() + _GAP for size in self.sizes), default=0)
        above = self.words.height + self.formulas_height + self.headline.height + 2 * _GAP
        tallest = max(HEIGHT / 2 - above - 2 * _GAP, HEIGHT / 5)  # Two slides to a page.
        scale = min(WIDTH / sheet.picture.width(), tallest / sheet.picture.height())
        self.picture, self.size = sheet.picture, QSizeF(sheet.picture.size()) * scale
        self.height = above + self.size.height()

    def paint(self, paper: Paper, top: float) -> None:
        paper.write(self.words, top)
        top, left = top + self.words.height + _GAP, 0.0
        for formula, size in zip(self.formulas, self.sizes, strict=True):
            middle = top + (self.formulas_height - _GAP - size.height()) / 2
            (painter := paper.at(0)).setPen(Qt.PenStyle.NoPen)
            formula.render(painter, QRectF(left, middle, size.width(), size.height()))
            left += size.width() + 3 * _GAP
        paper.write(self.headline, top := top + self.formulas_height)
        painter = paper.at(top + self.headline.height + _GAP / 2)
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.drawImage(QRectF(0, 0, self.size.width(), self.size.height()), self.picture)


def handout_pdf(title: str, sheets: Sequence[Sheet], progress: Progress) -> bytes:
    pages: list[list[tuple[_Block, float]]] = [[]]
    down = 0.0
    for number, sheet in enumerate(sheets):
        repeats = number > 0 and sheet.text == sheets[number - 1].text
        block = _Block(number + 1, sheet, "" if number else tag("h1", title), repeats)
        if pages[-1] and down + block.height > HEIGHT:
            pages.append([])
            down = 0
        pages[-1].append((block, down))
        down += block.height + 2 * _GAP
    with Paper(title, len(pages)) as paper:
        for number, page in enumerate(pages, 1):
            progress.report("Writing the handout", number / len(pages))
            for block, top in page:
                block.paint(paper, top)
            paper.finish(number)
    return paper.content
