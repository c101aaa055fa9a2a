"""A typeset formula. Only our own LaTeX is ever given to it."""

from functools import lru_cache

from PySide6.QtCore import QByteArray, QRectF, QSize
from PySide6.QtGui import QFontInfo, QGuiApplication, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from noisescope.app.widgets import theme
from noisescope.app.widgets.layouts import with_the_text


@lru_cache(maxsize=64)
def _svg(latex: str, size: float) -> str:
    # These take a fifth of a second, which start-up need not pay.
    from ziamath.config import config
    from ziamath.zmath import Latex

    config.svg2 = False  # Qt cannot draw SVG 2's reused symbols.
    return str(Latex(latex, size=size).svg())


class Formula(QWidget):
    def __init__(self, latex: str) -> None:
        super().__init__()
        self.setAccessibleName(latex)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        with_the_text(self, lambda *_: self._typeset(latex))

    def _typeset(self, latex: str) -> None:
        self._svg = _svg(latex, 1.3 * QFontInfo(QGuiApplication.font()).pixelSize())
        self._size = self._renderer().defaultSize()
        self.updateGeometry()

    def _renderer(self) -> QSvgRenderer:
        colour = theme.current().text
        svg = self._svg.replace('"black"', f'"{colour}"').replace("<svg ", f'<svg fill="{colour}" ')
        return QSvgRenderer(QByteArray(svg.encode()))

    def sizeHint(self) -> QSize:
        return self._size

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._renderer().render(painter, QRectF(self.rect()))
