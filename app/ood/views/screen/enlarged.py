"""One screened image, large, with its heat map and its nearest familiar images."""

from functools import partial

import numpy as np
from PIL import Image
from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from noisescope.app.widgets import theme
from noisescope.app.widgets.controls.basic import ElidedLabel, label
from noisescope.app.widgets.controls.layouts import column, panel, row
from noisescope.app.widgets.controls.messages import explain
from noisescope.app.widgets.gallery import image_of, paint_picture
from noisescope.app.widgets.theme import Space
from noisescope.engine.jobs import Lane
from noisescope.engine.ood import Screening
from noisescope.engine.ood.screening.familiar import NEIGHBOURS
from noisescope.engine.ood.screening.files import name_in
from noisescope.engine.ood.screening.pictures import heat_map, picture_of
from noisescope.engine.progress import Progress

_LARGE, _SMALL = 900, 320
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class Picture(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.image: QImage | None = None
        self._absent = ""

    def set_image(self, image: QImage | None, absent: str = "No picture") -> None:
        self.image, self._absent = image, absent
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.image is not None:
                size = self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
                paint_picture(painter, QRect(QPoint(), size), self.image)
            else:
                painter.setPen(theme.current().colour("muted"))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self._absent)


class Enlarged(QWidget):
    stepped, left = Signal(int), Signal()

    def __init__(self, lane: Lane) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("The enlarged image")
        self._lane, self._shown = lane, tuple[object, ...]()
        self.image, self.heat = Picture("The image"), Picture("Its heat map")
        self.neighbours = [Picture("A nearest familiar image") for _ in range(NEIGHBOURS)]
        self.names = [ElidedLabel(role="small") for _ in self.neighbours]
        self.fact, self._title = ElidedLabel(role="muted"), ElidedLabel(role="muted")
        own = column(self.fact, (self.image, 1), spacing=Space.TIGHT)
        title = label("The ring is on the worst patch", "muted")
        self._heat = panel(column(title, (self.heat, 1), spacing=Space.TIGHT))
        pairs = zip(self.neighbours, self.names, strict=True)
        parts = [part for picture, name in pairs for part in (name, (picture, 1))]
        self._near = panel(column(self._title, *parts, spacing=Space.TIGHT))
        self.setLayout(row((own, 5), (self._heat, 5), (self._near, 2), spacing=Space.CARD))

    def show_image(self, found: Screening, place: int, fact: str) -> None:
        self.fact.setText(fact)
        shown = found.fitted or found.images, int(found.images.rows[place])
        if shown == self._shown:
            return
        self._shown, familiar = shown, found.familiar
        self._heat.setVisible(found.heat is not None)
        self._near.setVisible(familiar is not None)
        self._title.setText("Most like it" if found.is_alone else "Nearest familiar")
        for name, other in zip(self.names, found.nearest[place].tolist(), strict=False):
            name.setText(name_in(familiar, other) if familiar else "")
        for each in (self.image, self.heat, *self.neighbours):
            each.set_image(None, "")
        self._lane.replace(partial(_read, found, place), self._take, self._fail)

    def event(self, event: QEvent) -> bool:
        """Here Escape goes back to the gallery, and is not the window's."""
        is_asked = event.type() == QEvent.Type.ShortcutOverride
        if is_asked and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _STEPS.get(Qt.Key(event.key())):
            self.stepped.emit(step)
        elif event.key() == Qt.Key.Key_Escape:
            self.left.emit()
        else:
            event.ignore()

    def _take(self, images: list[QImage | None]) -> None:
        for each, image in zip((self.image, self.heat, *self.neighbours), images, strict=False):
            each.set_image(image)

    def _fail(self, error: Exception) -> None:
        self.fact.setText(explain(error))


def _read(found: Screening, place: int, progress: Progress) -> list[QImage | None]:
    how = found.preprocessing
    pictures: list[Image.Image | None] = [
        picture_of(found.images, place, _LARGE, how),
        None if found.heat is None else heat_map(found, place, _LARGE),
    ]
    if (familiar := found.familiar) is not None:
        pictures += (picture_of(familiar, n, _SMALL, how) for n in found.nearest[place].tolist())
    return [None if each is None else image_of(np.asarray(each), _LARGE) for each in pictures]
