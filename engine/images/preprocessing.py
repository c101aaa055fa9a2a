"""How a picture becomes a model's input."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from noisescope.engine.errors import InputError

IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_FILTERS = {name.lower(): member for name, member in Image.Resampling.__members__.items()}
_LONGEST_ASPECT = 20


@dataclass(frozen=True)
class Preprocessing:
    """Resize so that `crop` of the shorter side fills the input, cut out the centre, and normalise.

    `mean` and `std` are for pixels in 0–1, with one value or one per channel.
    """

    height: int = 224
    width: int = 224
    channels: int = 3
    mean: tuple[float, ...] = IMAGENET_MEAN
    std: tuple[float, ...] = IMAGENET_STD
    crop: float = 0.875
    interpolation: str = "bilinear"

    def __post_init__(self) -> None:
        if not (0 < self.height <= 4096 and 0 < self.width <= 4096 and 0.1 < self.crop < 2):
            raise InputError("The image size must be between 1 and 4,096 pixels.")
        if self.channels not in (1, 3):
            raise InputError("Images have 1 channel (grey) or 3 (colour).")
        for name, values in (("mean", self.mean), ("std", self.std)):
            if len(values) not in (1, self.channels) or not all(map(math.isfinite, values)):
                raise InputError(f"The {name} needs one number, or one for each of the channels.")
        if min(self.std) <= 0:
            raise InputError("The std must be above 0.")

    def __str__(self) -> str:
        mean, std = (" ".join(f"{value:.4g}" for value in each) for each in (self.mean, self.std))
        kind = "grey" if self.channels == 1 else "colour"
        return f"{self.width}×{self.height} {kind}, mean {mean}, std {std}"

    @property
    def least_side(self) -> int:
        """Decoding at twice the size needed changes the result too little to matter."""
        return 2 * int(max(self.height, self.width) / self.crop)

    def pixels(self, image: Image.Image) -> NDArray[np.uint8]:
        """Height × width × channels, before normalising. Rounds as torchvision does."""
        image = _without_extreme_margins(image).convert("L" if self.channels == 1 else "RGB")
        wide, high = int(self.width / self.crop), int(self.height / self.crop)
        if wide * image.height >= high * image.width:
            high = wide * image.height // image.width
        else:
            wide = high * image.width // image.height
        image = image.resize(
            (wide, high), _FILTERS.get(self.interpolation, Image.Resampling.BILINEAR)
        )
        left, top = round((wide - self.width) / 2), round((high - self.height) / 2)
        cut = image.crop((left, top, left + self.width, top + self.height))
        return np.asarray(cut).reshape(self.height, self.width, self.channels)


def _without_extreme_margins(image: Image.Image) -> Image.Image:
    """A strip one pixel high would be enlarged to gigabytes, nearly all of it then cut away."""
    longest = _LONGEST_ASPECT * min(image.size)
    left, top = (max(0, (side - longest) // 2) for side in image.size)
    return image.crop((left, top, image.width - left, image.height - top)) if left or top else image
