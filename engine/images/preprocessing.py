"""How a picture becomes a model's input."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from noisescope.engine.errors import InputError
from noisescope.engine.images.depth import FULL_RANGE
from noisescope.engine.phrases import quoted

IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_FILTERS = {name.lower(): member for name, member in Image.Resampling.__members__.items()}
_LONGEST_ASPECT = 20


@dataclass(frozen=True)
class Preprocessing:
    """Resize so that `crop` of the shorter side fills the input, cut out the centre, and normalise.

    With `stretch`, both sides are made to fit instead. `mean` and `std` are
    for pixels in 0–1, with one value or one per channel.
    """

    height: int = 224
    width: int = 224
    channels: int = 3
    mean: tuple[float, ...] = IMAGENET_MEAN
    std: tuple[float, ...] = IMAGENET_STD
    crop: float = 0.875
    interpolation: str = "bilinear"
    stretch: bool = False
    blue_first: bool = False  # The model takes BGR, and `mean` and `std` are in that order.
    white_level: int | None = None  # The 16-bit value that becomes white. Until set, the largest.

    def __post_init__(self) -> None:
        if not (0 < self.height <= 4096 and 0 < self.width <= 4096):
            raise InputError("The image size must be between 1 and 4,096 pixels.")
        if not 0.1 < self.crop < 2:
            raise InputError(
                "The crop is the share of the resized side that is kept, such as 0.875."
            )
        if self.channels not in (1, 3):
            raise InputError("Images have 1 channel (grey) or 3 (colour).")
        for name, values in (("mean", self.mean), ("std", self.std)):
            if len(values) not in (1, self.channels) or not all(map(math.isfinite, values)):
                raise InputError(f"The {name} needs one number, or one for each of the channels.")
        if self.white_level is not None and not 0 < self.white_level <= FULL_RANGE:
            raise InputError(
                "The white level must be between 1 and 65,535. For 12 bits it is 4095."
            )
        if min(self.std) <= 0:
            raise InputError("The std must be above 0.")

    def __str__(self) -> str:
        mean, std = (" ".join(f"{value:.4g}" for value in each) for each in (self.mean, self.std))
        kind = "grey" if self.channels == 1 else "BGR colour" if self.blue_first else "colour"
        fitting = "stretched" if self.stretch else "cut to the centre"
        text = f"{self.width}×{self.height} {kind}, {fitting}, mean {mean}, std {std}"
        if self.white_level in (None, FULL_RANGE):
            return text
        return f"{text}, white level {self.white_level}"

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Preprocessing":
        """The inverse of `asdict`, after a trip through JSON."""
        return cls(**{**fields, "mean": tuple(fields["mean"]), "std": tuple(fields["std"])})

    def resized(self, width: int, height: int) -> "Preprocessing":
        """A margin is cut off only at the size for which it was meant."""
        same = (width, height) == (self.width, self.height)
        return self if same else replace(self, width=width, height=height, crop=1.0)

    def with_channels(self, channels: int) -> "Preprocessing":
        mean, std = (
            values if len(values) in (1, channels) else (sum(values) / len(values),)
            for values in (self.mean, self.std)
        )
        return replace(self, channels=channels, mean=mean, std=std)

    def cuts_like(self, other: "Preprocessing") -> bool:
        """Whether the two give the same pixels, before normalising."""
        if len({self.white_level, other.white_level} - {None}) > 1:  # None met no 16-bit images.
            return False
        plain: dict[str, Any] = {"mean": (0,), "std": (1,), "white_level": None}
        return replace(self, **plain) == replace(other, **plain)

    @property
    def least_side(self) -> int:
        """Decoding at twice the size needed changes the result too little to matter."""
        return 2 * int(max(self.height, self.width) / self.crop)

    def region_of(self, width: int, height: int) -> tuple[int, int, int, int]:
        """The left, top, right and bottom of what the model sees, in an image of this size."""
        scale = min(width / self.width, height / self.height)
        wide, high = (width, height) if self.stretch else (scale * self.width, scale * self.height)
        left, top = (width - self.crop * wide) / 2, (height - self.crop * high) / 2
        return int(left), int(top), width - int(left), height - int(top)

    def pixels(self, image: Image.Image) -> NDArray[np.uint8]:
        """Height × width × channels, before normalising. Rounds as torchvision does."""
        mode, shape = "L" if self.channels == 1 else "RGB", (self.height, self.width, self.channels)
        image = image if image.mode == mode else image.convert(mode)
        wide, high = int(self.width / self.crop), int(self.height / self.crop)
        if image.size == (wide, high) == (self.width, self.height):
            return np.frombuffer(image.tobytes(), np.uint8).reshape(shape)
        if not self.stretch:
            image = _without_extreme_margins(image)
            if wide * image.height >= high * image.width:
                high = wide * image.height // image.width
            else:
                wide = high * image.width // image.height
        image = image.resize(
            (wide, high), _FILTERS.get(self.interpolation, Image.Resampling.BILINEAR)
        )
        left, top = round((wide - self.width) / 2), round((high - self.height) / 2)
        cut = image.crop((left, top, left + self.width, top + self.height))
        return np.asarray(cut).reshape(shape)


PRESETS = {
    "ImageNet": Preprocessing(),
    "CIFAR-10": Preprocessing(32, 32, 3, (0.4914, 0.4822, 0.4465), (0.247, 0.2435, 0.2616), 1),
    "CIFAR-100": Preprocessing(32, 32, 3, (0.5071, 0.4865, 0.4409), (0.2673, 0.2564, 0.2762), 1),
    "MNIST": Preprocessing(28, 28, 1, (0.1307,), (0.3081,), 1),
    "Fashion-MNIST": Preprocessing(28, 28, 1, (0.286,), (0.353,), 1),
    "Pixels from 0 to 1": Preprocessing(mean=(0.0,), std=(1.0,)),
    "Pixels from −1 to 1": Preprocessing(mean=(0.5,), std=(0.5,)),
}


def read_size(text: str) -> tuple[int, int]:
    """A width and a height, from "224" or "320x240"."""
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*(?:[x×X*, ]\s*(\d{1,9})\s*)?", text)):
        raise InputError(
            f"The size must be like 224, or 320×240 for width × height, not {quoted(text)}."
        )
    return int(match[1]), int(match[2] or match[1])


def _without_extreme_margins(image: Image.Image) -> Image.Image:
    """A strip one pixel high would be enlarged to gigabytes, nearly all of it then cut away."""
    longest = _LONGEST_ASPECT * min(image.size)
    left, top = (max(0, (side - longest) // 2) for side in image.size)
    return image.crop((left, top, image.width - left, image.height - top)) if left or top else image
