"""A drawing as PNG, SVG or PDF, in the theme in force.

Each device is told the screen's resolution, or type would change its size against the lines.
"""

import math
import re
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QBuffer, QMarginsF, QRect, QRectF, QSize, QSizeF
from PySide6.QtGui import (
    QFont,
    QGuiApplication,
    QImage,
    QImageWriter,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
)
from PySide6.QtSvg import QSvgGenerator

from noisescope.app.widgets import theme
from noisescope.app.widgets.figures.drawing import Drawing

_ENLARGEMENT = 3
_PRINT_DPI = 600
_INCH = 25.4  # Millimetres.


def image_of(drawing: Drawing) -> QImage:
    """At three times the screen's detail and marked to print at its size; or for print, 600 dpi."""
    dpi, size = _ENLARGEMENT * _screen_dpi(), _size(drawing) * _ENLARGEMENT
    if drawing.millimetres:
        dpi, size = _PRINT_DPI, (QSizeF(*drawing.millimetres) * _PRINT_DPI / _INCH).toSize()
    image = QImage(size, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(size.width() / drawing.width if drawing.millimetres else _ENLARGEMENT)
    _paint(drawing, image)
    image.setDevicePixelRatio(1)
    image.setDotsPerMeterX(round(1000 * dpi / _INCH))
    image.setDotsPerMeterY(round(1000 * dpi / _INCH))
    return image


def sized_drawing(
    lay_out: Callable[[float, float], Drawing],
    font: QFont,
    width: float,
    height: float,
    points: float,
) -> Drawing:
    """So many millimetres wide and high, where `font` prints at so many `points`."""
    pixels = _screen_dpi() / _INCH * font.pointSizeF() / points
    drawing = lay_out(width * pixels, height * pixels)
    return replace(
        drawing, width=width * pixels, height=height * pixels, millimetres=(width, height)
    )


def png_of(image: QImage) -> bytes:
    """The slow part, which any thread may do."""
    content = _buffer()
    QImageWriter(content, b"png").write(image)
    return bytes(content.data().data())


def svg_of(drawing: Drawing, title: str) -> bytes:
    content, size = _buffer(), _size(drawing)
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # The default cannot clip.
    generator.setOutputDevice(content)
    generator.setResolution(_screen_dpi())
    generator.setSize(size)
    generator.setViewBox(QRect(0, 0, size.width(), size.height()))
    generator.setTitle(title)
    generator.setDescription("Made with Noisescope")
    _paint(drawing, generator)
    svg = bytes(content.data().data())
    if drawing.millimetres:  # Qt would round the size to whole pixels.
        exact = b'width="%gmm" height="%gmm"' % drawing.millimetres
        svg = re.sub(rb'width="[^"]*" height="[^"]*"', exact, svg, count=1)
    return svg


def pdf_of(drawing: Drawing, title: str) -> bytes:
    content = _buffer()
    writer = QPdfWriter(content)
    writer.setTitle(title)
    writer.setCreator("Noisescope")
    writer.setResolution(_screen_dpi())
    points = QSizeF(_size(drawing)) * 72 / _screen_dpi()
    scale = 1.0
    if drawing.millimetres:
        points = QSizeF(*drawing.millimetres) * 72 / _INCH
        scale = points.width() / 72 * _screen_dpi() / drawing.width
    writer.setPageSize(
        QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
    )
    writer.setPageMargins(QMarginsF())
    _paint(drawing, writer, scale)
    return bytes(content.data().data())


def _screen_dpi() -> int:
    return round(QGuiApplication.primaryScreen().logicalDotsPerInchY())


def _size(drawing: Drawing) -> QSize:
    return QSize(math.ceil(drawing.width), math.ceil(drawing.height))


def _buffer() -> QBuffer:
    content = QBuffer()
    content.open(QBuffer.OpenModeFlag.WriteOnly)
    return content


def _paint(drawing: Drawing, device: QPaintDevice, scale: float = 1) -> None:
    with QPainter(device) as painter:
        painter.scale(scale, scale)
        whole = QRectF(0, 0, drawing.width + 2, drawing.height + 2)
        painter.fillRect(whole, theme.current().colour("surface"))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.setFont(drawing.font)
        drawing.paint(painter)
