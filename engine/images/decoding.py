"""One image file to an upright 8-bit picture."""

import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from noisescope.engine.errors import InputError, unreadable

MAX_PIXELS = 200_000_000
_ORIGIN = "noisescope origin"
FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF", "PPM", "AVIF")
SUFFIXES = frozenset(
    ".jpg .jpeg .jfif .mpo .png .webp .bmp .gif .tif .tiff .pbm .pgm .ppm .pnm .avif".split()
)

# Images all the same, which must be reported as skipped rather than passed over in silence.
UNSUPPORTED = frozenset(".heic .heif .jxl .jp2 .dng .cr2 .cr3 .nef .arw .dcm .psd".split())

# Pillow refuses at twice this number and warns above it.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def decode(path: Path, least_side: int) -> Image.Image:
    """Grey or RGB. A large JPEG is decoded at a reduced size, no smaller than `least_side`."""
    if path.suffix.lower() in UNSUPPORTED:
        raise InputError(f"{path.suffix} images cannot be read. Convert them to JPEG or PNG.")
    try:
        with path.open("rb") as file:
            try:
                image: Image.Image = Image.open(file, formats=FORMATS)
                origin = *image.size, image.format or ""
                image.draft(None, (least_side, least_side))
                ImageOps.exif_transpose(image, in_place=True)
                flat = _flatten(image)
                flat.info[_ORIGIN] = origin
                return flat
            except Image.DecompressionBombError as error:
                raise InputError(f"It has more than {MAX_PIXELS // 10**6} megapixels.") from error
            except Exception as error:  # Pillow's decoders raise many kinds for a damaged file.
                raise InputError("It is damaged, or not an image.") from error
    except OSError as error:
        raise unreadable(path, error) from error


def origin_of(picture: Image.Image) -> tuple[int, int, str]:
    """The width, height and format of the file that it came from. An array has no format."""
    width, height, form = picture.info.get(_ORIGIN, (*picture.size, ""))
    return width, height, form


def _flatten(image: Image.Image) -> Image.Image:
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        return Image.fromarray(to_bytes(np.asarray(image)))  # convert() would clip these to white.
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB")
    return image if image.mode in ("L", "RGB") else image.convert("RGB")


def to_bytes(pixels: NDArray[np.generic]) -> NDArray[np.uint8]:
    """Scale deep pixels to 0–255, from the smallest usual range that holds them."""
    if pixels.dtype == np.uint8:
        return pixels.astype(np.uint8, copy=False)
    values = np.nan_to_num(pixels.astype(np.float32), posinf=0, neginf=0)
    if pixels.dtype.kind == "u" and pixels.dtype.itemsize == 2:
        full = 65535.0
    else:
        largest = float(values.max(initial=0))
        full = next((top for top in (1.0, 255.0, 65535.0) if largest <= top), largest)
    return np.asarray(np.clip(np.rint(values * (255 / full)), 0, 255), dtype=np.uint8)
