"""Draw each lesson's picture for the gallery, from the lesson itself. It takes some minutes."""

import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication, QWidget

from noisescope.app.shell.appearance import THEMES
from noisescope.app.shell.window import Window
from noisescope.app.widgets import theme
from noisescope.app.widgets.figures.marks import Frame, paint_series
from noisescope.app.widgets.figures.menu import figures_in
from noisescope.app.widgets.plots.plot import Plot
from noisescope.app.widgets.tables.data_table import DataTable
from noisescope.app.widgets.theme import Space

PICTURES = Path(__file__).parent / "pictures"
_WIDTH, _HEIGHT, _DENSITY = 320, 160, 1.5


def settle(window: Window) -> None:
    for _ in range(5):
        time.sleep(0.05)
        QApplication.processEvents()
        while window.jobs.busy:
            QApplication.processEvents()
            time.sleep(0.01)


def _picture(page: QWidget) -> QImage:
    """Its two largest figures side by side, without their axes."""
    figures = [each for each in figures_in(page) if not isinstance(each, DataTable)]
    tables: list[QWidget] = [each for each in page.findChildren(DataTable) if each.isVisible()]
    figures = figures or tables[-1:]
    figures = sorted(figures, key=lambda each: -each.width() * each.height())[:2]
    image = QImage(round(_WIDTH * _DENSITY), round(_HEIGHT * _DENSITY), QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_DENSITY)
    image.fill(theme.current().colour("surface"))
    width, gap = _WIDTH // len(figures), Space.TIGHT
    with QPainter(image) as painter:
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        for place, figure in enumerate(figures):
            box = QRectF(place * width, 0, width, _HEIGHT).adjusted(gap, gap, -gap, -gap)
            if isinstance(figure, Plot):
                for series in (each for each in figure.series if each.mark != "text"):
                    paint_series(painter, Frame(box, *figure.limits), series)
            else:
                size = box.size().toSize().scaled(figure.size(), Qt.AspectRatioMode.KeepAspectRatio)
                painter.drawPixmap(box.toRect(), figure.grab(QRect(figure.rect().topLeft(), size)))
    return image


def main(keys: list[str]) -> None:
    """With no keys, every lesson."""
    application = QApplication([])
    application.setStyle("Fusion")
    PICTURES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as settings:
        window = Window(Path(settings))
        window.resize(1280, 720)
        window.show()
        for page in window.pages:
            for key in (
                each for each in window.syllabus.listings(page) if each in keys or not keys
            ):
                demonstration = page.demonstrations().get(key)  # Its last step makes its point.
                window.syllabus.teach(key, [*demonstration.steps][-1] if demonstration else None)
                for shade in THEMES:
                    window.appearance.choose(shade)
                    settle(window)
                    _picture(window.tabs.front).save(
                        str(PICTURES / f"{key}-{shade}.webp"), quality=85
                    )
        window.jobs.shut_down(5000)


if __name__ == "__main__":
    main(sys.argv[1:])
