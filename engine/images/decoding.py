"""One image file to an upright 8-bit picture."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pi_heif
from PIL import Image, ImageFile, ImageOps

from noisescope.engine.errors import InputError, unreadable
from noisescope.engine.images import depth

MAX_PIXELS = 200_000_000
_ORIGIN = "noisescope origin"
FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF", "PPM", "AVIF", "HEIF")
SUFFIXES = frozenset(
    """.jpg .jpeg .jfif .mpo .png .webp .bmp .gif .tif .tiff .pbm .pgm .ppm .pnm .avif
    .heic .heif .hif""".split()
)

# Images all the same, which must be reported as skipped rather than passed over in silence.
UNSUPPORTED = frozenset(".jxl .jp2 .dng .cr2 .cr3 .nef .arw .dcm .psd".split())

pi_heif.register_heif_opener()

# Pillow refuses at twice this number and warns above it.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def decode(path: Path, least_side: int, white_level: int | None = None) -> Image.Image:
    """Grey or RGB. A large JPEG is decoded at a reduced size, no smaller than `least_side`."""
    with _opened(path) as image:
        origin = *image.size, image.format or ""
        image.draft(None, (least_side, least_side))
        is_narrowed = white_level not in (None, depth.FULL_RANGE)
        if depth.is_deep_grey(image) or (is_narrowed and depth.is_deep_colour(image)):
            flat = Image.fromarray(depth.to_bytes(depth.deep_pixels(image), white_level))
        else:
            ImageOps.exif_transpose(image, in_place=True)
            flat = _flatten(image)
        flat.info[_ORIGIN] = origin
        return flat


def brightest_in(path: Path) -> int | None:
    """The largest value in a 16-bit image. None for any other file."""
    with suppress(InputError), _opened(path) as image:
        if depth.is_deep_grey(image) or depth.is_deep_colour(image):
            return depth.brightest_of(depth.deep_pixels(image))
    return None


@contextmanager
def _opened(path: Path) -> Iterator[ImageFile.ImageFile]:
    if path.suffix.lower() in UNSUPPORTED:
        raise InputError(f"{path.suffix} images cannot be read. Convert them to JPEG or PNG.")
    try:
        with path.open("rb") as file:
            try:
                yield Image.open(file, formats=FORMATS)
            except Image.DecompressionBombError as error:
                raise InputError(f"It has more than {MAX_PIXELS // 10**6} megapixels.") from error
            except Exception as error:  # Pillow's decoders raise many kinds for a damaged file.
                raise InputError("It is damaged, or not an image.") from error
    except OSError as error:
        raise unreadable(path, error) from error
    except ValueError as error:  # A list can name anything.
        raise InputError("No file on this computer can have that name.") from error


def origin_of(picture: Image.Image) -> tuple[int, int, str]:
    """The width, height and format of the file that it came from. An array has no format."""
    width, height, form = picture.info.get(_ORIGIN, (*picture.size, ""))
    return width, height, form


def _flatten(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB")
    return image if image.mode in ("L", "RGB") else image.convert("RGB")
