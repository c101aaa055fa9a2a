"""Fonts for a PDF, and text broken into lines in them."""

from PySide6.QtGui import QFont, QFontMetricsF, QTextLayout, QTextOption

from noisescope.app.report.shapes import Type

FINENESS = 10  # Qt sizes fonts in whole pixels, so a PDF is painted in tenths of ours.


class Lettering:
    """Qt's fonts must stay on one thread, so each job makes its own."""

    def __init__(self) -> None:
        self._fonts: dict[Type, tuple[QFont, QFontMetricsF]] = {}

    def font(self, style: Type) -> QFont:
        return self._made(style)[0]

    def width(self, text: str, style: Type) -> float:
        return self._made(style)[1].horizontalAdvance(text) / FINENESS

    def lines(self, text: str, style: Type, width: float) -> list[str]:
        return [line for part in text.splitlines() for line in self._broken(part, style, width)]

    def _broken(self, text: str, style: Type, width: float) -> list[str]:
        if self.width(text, style) <= width:
            return [text]
        layout, option = QTextLayout(text, self.font(style)), QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        units, lines = text.encode("utf-16-le", "replace"), []  # Qt counts in these.
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width * FINENESS)
            start, end = line.textStart(), line.textStart() + line.textLength()
            lines.append(units[2 * start : 2 * end].decode("utf-16-le", "replace").rstrip())
        layout.endLayout()
        return lines

    def _made(self, style: Type) -> tuple[QFont, QFontMetricsF]:
        if style not in self._fonts:
            font = QFont()
            font.setPixelSize(round(style.size * FINENESS))
            font.setBold(style.bold)
            font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
            font.setFeature(QFont.Tag("liga"), 0)  # Or a search for Sofia could miss her “fi”.
            self._fonts[style] = font, QFontMetricsF(font)
        return self._fonts[style]
