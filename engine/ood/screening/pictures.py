"""A screening's figures: its scores in bins, and its images with their heat maps."""

import io
from contextlib import suppress
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image, ImageDraw

from noisescope.engine.arrays import Floats
from noisescope.engine.errors import InputError
from noisescope.engine.images import Preprocessing
from noisescope.engine.ood.data.batches import Pixels
from noisescope.engine.ood.evaluation.pictures import Histograms
from noisescope.engine.ood.evaluation.results import Scored, StoredImages
from noisescope.engine.ood.evaluation.stored_images import stored_images
from noisescope.engine.ood.screening.files import images_of
from noisescope.engine.ood.screening.results import Screening
from noisescope.engine.progress import Progress

TILE_ASPECT = 4 / 3
_TILE_SIDE, _GAP = 240, 6
_STORED_SIDE, _MOST_STORED = 96, 120
_WARM, _HOT = np.array([230, 40, 20]), np.array([255, 225, 60])
_made: WeakKeyDictionary[Scored, tuple[StoredImages, StoredImages | None]] = WeakKeyDictionary()


def histograms(screening: Screening) -> Histograms:
    """The screened images are its `unfamiliar`. The axis reaches the very highest score."""
    calibration, scores = screening.calibration, screening.scores
    familiar = scores if calibration is None else calibration.scores
    reach = [screening.threshold] if calibration is None else []
    return Histograms.between(familiar, scores, reach=[scores[0], familiar.max(), *reach])


def smoothed(shares: Floats, count: int) -> Floats:
    """A histogram of `count` scores as an outline. With few, its bins alone would make a saw."""
    places = np.arange(len(shares))
    low, high = places[np.cumsum(shares).searchsorted((0.25, 0.75))]
    width = max(0.4 * (high - low) * count**-0.2, 0.3)
    kernel = np.exp(-0.5 * ((places[:, None] - places) / width) ** 2)
    return np.asarray(kernel / kernel.sum(axis=0) @ shares)


def picture_of(
    scored: Scored, place: int, side: int, how: Preprocessing | None
) -> Image.Image | None:
    """All of the image, at no more than `side`. None where there is none, or no longer one."""
    return _from_file(scored, place, side, how) or _from_workspace(scored, place)


def _from_workspace(scored: Scored, place: int) -> Image.Image | None:
    if (kept := scored.stored_images) is not None:
        for number in np.flatnonzero(kept.places == place):
            pixels = kept.pixels[number]
            return Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels).convert(
                "RGB"
            )
    return None


def _from_file(
    scored: Scored, place: int, side: int, how: Preprocessing | None
) -> Image.Image | None:
    if (images := images_of(scored)) is not None:
        with suppress(InputError):
            level = how.white_level if how else None
            image = images.picture(int(scored.rows[place]), side, level).convert("RGB")
            image.thumbnail((side, side))
            return image
    return None


def heat_map(screening: Screening, place: int, side: int) -> Image.Image | None:
    """The image, glowing where its patches are unfamiliar, with a ring round the worst one."""
    how = screening.preprocessing
    if screening.heat is None or how is None:
        return None
    whole = _from_file(screening.images, place, side, how)
    if (image := whole or _from_workspace(screening.images, place)) is None:
        return None
    image, heat = _filling(image, side), screening.heat[place].astype(np.float32)
    left, top, right, bottom = (0, 0, *image.size)
    if whole is not None:  # A stored one has been cut already.
        left, top, right, bottom = how.region_of(*image.size)
    # On the scale of the familiar scores, so that a sound image stays cool.
    usual = float(np.median(screening.calibration.scores)) if screening.calibration else 0.0
    low, high = max(float(np.median(heat)), 0.8 * usual), max(float(heat.max()), 1.3 * usual)
    shares = Image.fromarray(np.clip((heat - low) / max(high - low, 1e-9), 0, 1))
    size = right - left, bottom - top
    share = np.asarray(shares.resize(size, Image.Resampling.BICUBIC)).clip(0, 1)[..., None]
    glow = np.dstack([_WARM + (_HOT - _WARM) * share**2, 170 * share]).astype(np.uint8)
    image.paste(layer := Image.fromarray(glow), (left, top), layer)
    across, down = screening.peak_of(place)
    peak, pen = (left + across * size[0], top + down * size[1]), ImageDraw.Draw(image)
    pen.circle(peak, side / 11 + 1, outline="black", width=side // 120 + 3)
    pen.circle(peak, side / 11, outline="white", width=side // 120 + 1)
    return image


def tile_of(screening: Screening, place: int) -> Pixels | None:
    """The image, with its nearest familiar ones down its side. The gaps are transparent."""
    how, side = screening.preprocessing, _TILE_SIDE
    image = heat_map(screening, place, side) or picture_of(screening.images, place, side, how)
    if image is None:
        return None
    if screening.familiar is None:
        return np.asarray(image)
    tile, small = Image.new("RGBA", (round(TILE_ASPECT * side), side)), (side - 2 * _GAP) // 3
    _paste_centred(tile, _filling(image, side), 0, 0, side)
    for number, other in enumerate(screening.nearest[place].tolist()):
        if near := picture_of(screening.familiar, other, small, how):
            top = number * (small + _GAP)
            _paste_centred(tile, _filling(near, small), tile.width - small, top, small)
    return np.asarray(tile)


def thumbnail_of(screening: Screening, place: int) -> bytes | None:
    """Its tile as a JPEG on white, always of the same shape."""
    if (pixels := tile_of(screening, place)) is None:
        return None
    tile, size = (
        Image.fromarray(pixels).convert("RGBA"),
        (round(TILE_ASPECT * _TILE_SIDE), _TILE_SIDE),
    )
    tile = _filling(tile, _TILE_SIDE) if screening.familiar is None else tile
    paper, content = Image.new("RGB", size, "white"), io.BytesIO()
    paper.paste(tile, (0, 0), tile)
    paper.save(content, "JPEG", quality=88)
    return content.getvalue()


def _filling(image: Image.Image, side: int) -> Image.Image:
    """A small image is enlarged into sharp squares, which is all that there is of it."""
    scale = side / max(image.size)
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    return image.resize(size, Image.Resampling.NEAREST if scale > 3 else Image.Resampling.BICUBIC)


def _paste_centred(tile: Image.Image, image: Image.Image, left: int, top: int, side: int) -> None:
    tile.paste(image, (left + (side - image.width) // 2, top + (side - image.height) // 2))


def portable(screening: Screening, progress: Progress) -> Screening:
    """Independent of its files, with small copies of the most unfamiliar and their neighbours."""
    images, familiar = screening.images, screening.familiar
    if images.images is None:
        return screening
    if images not in _made:
        how = screening.preprocessing or Preprocessing(crop=1.0)
        first = np.arange(min(len(screening), _MOST_STORED))
        near = np.unique(screening.nearest[first])
        _made[images] = (
            stored_images(images, first, how, progress, _STORED_SIDE),
            stored_images(familiar, near, how, progress) if familiar else None,
        )
    own, others = _made[images]
    return replace(
        screening,
        images=replace(images, images=None, stored_images=own),
        familiar=replace(familiar, images=None, stored_images=others) if familiar else None,
    )
