"""A document as a PDF on A4 paper, with text that can be searched and copied."""

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPageSize, QPainter, QPdfWriter, QPen

from noisescope.app.report.lettering import FINENESS, Lettering
from noisescope.app.report.pages import PAGE_HEIGHT, lay_out
from noisescope.app.report.shapes import PAGE_WIDTH, Box, Line, Shape, Type, Words, ink
from noisescope.engine.document import Document, maker
from noisescope.engine.progress import Progress

_MARGIN = 57
_FOOT = Type(9, "muted")
_SHARE_BEFORE = {"start": 0, "middle": 0.5, "end": 1}


def pdf(document: Document, progress: Progress) -> bytes:
    """Qt must have been started, for its fonts."""
    letters, content = Lettering(), QBuffer()
    pages = lay_out(document, letters, progress)
    content.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(content)
    writer.setTitle(document.title)
    writer.setCreator(maker())
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(96 * FINENESS)
    with QPainter(writer) as painter:
        for number, page in enumerate(pages, 1):
            progress.report("Writing the report", number / len(pages))
            if number > 1:
                writer.newPage()
            foot = (
                Words(0, 0, f"Made with {maker()}", _FOOT),
                Words(PAGE_WIDTH, 0, f"Page {number} of {len(pages)}", _FOOT, "end"),
            )
            for x, y, shape in (*page, *((0, PAGE_HEIGHT + 32, words) for words in foot)):
                painter.resetTransform()
                painter.translate(_point(_MARGIN + x, _MARGIN + y))
                _paint(painter, shape, letters)
    return bytes(content.data().data())


def _point(x: float, y: float) -> QPointF:
    return QPointF(FINENESS * x, FINENESS * y)


def _paint(painter: QPainter, shape: Shape, letters: Lettering) -> None:
    match shape:
        case Line(points, tone, width, dashes):
            pen = QPen(QColor(ink(tone)), FINENESS * width)
            pen.setCapStyle(Qt.PenCapStyle.FlatCap)
            if dashes:
                pen.setDashPattern(dashes)
            painter.setPen(pen)
            painter.drawPolyline([_point(*point) for point in points])
        case Box(x, y, width, height, tone, opacity, radius):
            colour = QColor(ink(tone))
            colour.setAlphaF(opacity)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            box = QRectF(_point(x, y), _point(x + width, y + height))
            painter.drawRoundedRect(box, FINENESS * radius, FINENESS * radius)
        case Words(x, y, text, style, anchor, upright):
            painter.translate(_point(x, y))
            painter.rotate(-90 * upright)
            painter.setFont(letters.font(style))
            painter.setPen(QColor(ink(style.tone)))
            before = _SHARE_BEFORE[anchor] and _SHARE_BEFORE[anchor] * letters.width(text, style)
            painter.drawText(_point(-before, 0), text)
