"""A document as a PDF on A4 paper, with text that can be searched and copied."""

from typing import Self

from PySide6.QtCore import QBuffer, QMarginsF, QRectF
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter

from noisescope.app.report.markup import tag
from noisescope.app.report.pages import paginate
from noisescope.app.report.rich_text import DPI, HEIGHT, WIDTH, RichText
from noisescope.engine.document import Document, maker
from noisescope.engine.progress import Progress

_MARGIN = 71


class Paper:
    """Numbered pages to paint on, within the margins. Qt must have been started, for its fonts."""

    def __init__(self, title: str, pages: int) -> None:
        self._pages, self._buffer, self._painter = pages, QBuffer(), QPainter()
        self._buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        self._writer = writer = QPdfWriter(self._buffer)
        writer.setTitle(title)
        writer.setCreator(maker())
        writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        writer.setPageMargins(QMarginsF())
        writer.setResolution(DPI)

    def __enter__(self) -> Self:
        self._painter.begin(self._writer)
        return self

    def __exit__(self, *_: object) -> None:
        self._painter.end()

    @property
    def content(self) -> bytes:
        return bytes(self._buffer.data().data())

    def finish(self, number: int) -> None:
        """The footer is written last, since a screen reader follows that order."""
        _footer(f"Page {number} of {self._pages}").drawContents(self.at(HEIGHT + 16))
        if number < self._pages:
            self._writer.newPage()

    def at(self, top: float) -> QPainter:
        self._painter.resetTransform()
        self._painter.translate(_MARGIN, _MARGIN + top)
        return self._painter

    def write(self, text: RichText, top: float) -> None:
        text.drawContents(self.at(top), QRectF(0, -top, WIDTH, HEIGHT))


def pdf(document: Document, progress: Progress) -> bytes:
    pages = paginate(document, progress)
    with Paper(document.title, len(pages)) as paper:
        for number, page in enumerate(pages, 1):
            progress.report("Writing the report", number / len(pages))
            for placed in page:
                paper.write(RichText(placed.html, placed.start), placed.top)
            paper.finish(number)
    return paper.content


def _footer(page: str) -> RichText:
    small = 'style="padding:0; font-size:11px"'
    cells = tag("th", f"Made with {maker()}", f"align=left {small}")
    cells += tag("th", page, f"align=right {small}")
    return RichText(f"<table width=100%><tr>{cells}</tr></table>")
