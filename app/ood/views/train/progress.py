"""A training run: its losses as they fall, and pictures of what it works with."""

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from noisescope.app.widgets.controls.basic import label
from noisescope.app.widgets.controls.layouts import column
from noisescope.app.widgets.gallery import image_of, paint_picture
from noisescope.app.widgets.plots.chart_view import ChartView
from noisescope.app.widgets.theme import Space
from noisescope.engine.chart import Axis, Chart, Series, floats
from noisescope.engine.ood.data.batches import Pixels
from noisescope.engine.ood.data.history import TrainingHistory
from noisescope.engine.ood.training.settings import TrainingSettings

_EMPTY = Chart("", Axis("Step", (0, 1), "bare"), Axis("Loss"), (Series("", floats(), floats()),))
_SAMPLE_LINES = 4


class Samples(QWidget):
    """As many as fit."""

    def __init__(self) -> None:
        super().__init__()
        self.pixels: Pixels | None = None
        self.setAccessibleName("Sample images")

    def set_pixels(self, pixels: Pixels | None) -> None:
        self.pixels = pixels
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.pixels is None:
            return
        lines = _SAMPLE_LINES * self.fontMetrics().lineSpacing()
        across = max(1, round(self.width() / lines))
        pitch = (min(self.width(), across * self.height()) + Space.TIGHT) // across or 1
        down, side = max(1, (self.height() + Space.TIGHT) // pitch), pitch - Space.TIGHT
        with QPainter(self) as painter:
            for number, pixels in enumerate(self.pixels[: across * down]):
                line, place = divmod(number, across)
                paint_picture(
                    painter, QRect(place * pitch, line * pitch, side, side), image_of(pixels)
                )


class ProgressCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.chart, self.samples, self.title = (
            ChartView(),
            Samples(),
            label(role="muted", wrap=True),
        )
        pictures = column(self.title, (self.samples, 1), spacing=Space.TIGHT, margin=Space.TIGHT)
        self.pair = column((self.chart, 5), (pictures, 3), margin=Space.USUAL)
        self.setLayout(self.pair)

    def show_history(self, settings: TrainingSettings, history: TrainingHistory | None) -> None:
        self.chart.set_chart(_EMPTY if history is None else history.chart)
        self.samples.set_pixels(None if history is None else history.samples)
        self.title.setText(settings.shows)
