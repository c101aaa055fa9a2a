"""What a gallery shows, and how one picture is painted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter

from noisescope.app.widgets.figures.marks import paint_image
from noisescope.engine.arrays import Ints
from noisescope.engine.progress import Progress

Pixels = NDArray[np.uint8]  # Height × width × 1, 3 or 4 channels.
_LARGEST_SIDE = 320
_FORMATS = {
    1: QImage.Format.Format_Grayscale8,
    3: QImage.Format.Format_RGB888,
    4: QImage.Format.Format_RGBA8888,
}


@dataclass(frozen=True)
class Caption:
    name: str
    value: str
    tip: str
    badge: str = ""  # On the picture's corner, in the colour `tone`.
    tone: str = "problem"


@dataclass(frozen=True, eq=False)
class Tiles:
    """`read` runs on a worker. The pictures already read are kept while `source` stays the same."""

    source: object
    keys: Ints
    caption: Callable[[int], Caption]
    read: Callable[[Ints, Progress], Sequence[Pixels | None]]
    empty: str = ""  # What to say where there are none.
    aspect: float = 1.0  # A picture's width over its height.
    is_growing: bool = False  # New ones may come in anywhere, and the list then stays where it is.


def image_of(pixels: Pixels, largest: int = _LARGEST_SIDE) -> QImage:
    height, width, channels = pixels.shape
    data = np.ascontiguousarray(pixels)
    image = QImage(data.data, width, height, width * channels, _FORMATS[channels])
    if max(width, height) > largest:
        keep, smooth = (
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )
        image = image.scaled(largest, largest, keep, smooth)
    form = QImage.Format.Format_ARGB32 if channels == 4 else QImage.Format.Format_RGB32
    return image.convertToFormat(form).copy()


def paint_picture(painter: QPainter, box: QRect, image: QImage) -> None:
    """A small image is enlarged into sharp squares, which is all that there is of it."""
    place = QRect(box)
    place.setSize(image.size().scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio))
    place.moveCenter(box.center())
    paint_image(painter, place.toRectF(), image, smooth=2 * image.width() > place.width())
