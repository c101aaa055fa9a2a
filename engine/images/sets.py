"""A set of images: a folder, flat or with one subfolder per class, or an `.npz` of arrays."""

import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from noisescope.engine.arrays import Ints
from noisescope.engine.errors import InputError, unreadable
from noisescope.engine.images.decoding import SUFFIXES, UNSUPPORTED, decode, to_bytes
from noisescope.engine.progress import UNWATCHED, Progress

_IMAGE_KEYS, _LABEL_KEYS = ("x", "images"), ("y", "labels")


@dataclass(frozen=True, eq=False)
class ImageSet:
    """`picture(index, least_side)` raises InputError for an image that cannot be decoded."""

    name: str
    files: tuple[str, ...]
    labels: Ints | None
    picture: Callable[[int, int], Image.Image]

    def __len__(self) -> int:
        return len(self.files)


def open_images(path: Path, progress: Progress = UNWATCHED) -> ImageSet:
    try:
        path = path.resolve(strict=True)
        if path.is_dir():
            return _folder(path, progress)
        if path.suffix.lower() == ".npz":
            return _arrays(path)
    except OSError as error:
        raise unreadable(path, error) from error
    raise InputError(
        f"{path.name} is a single file. Choose a folder of images, or an .npz of them."
    )


def _folder(root: Path, progress: Progress) -> ImageSet:
    paths = sorted(_walk(root, set(), progress))
    if not paths:
        raise InputError(
            f"The folder {root.name} holds no images (JPEG, PNG, WebP, TIFF and the like)."
        )
    parts = [path.relative_to(root).parts for path in paths]
    classes, labels = np.unique(
        [each[0] if len(each) > 1 else "" for each in parts], return_inverse=True
    )
    has_classes = len(classes) > 1 and "" not in classes
    return ImageSet(
        root.name,
        tuple(map(str, paths)),
        labels if has_classes else None,
        lambda index, least_side: decode(paths[index], least_side),
    )


def _walk(folder: Path, seen: set[Path], progress: Progress) -> Iterator[Path]:
    """Follows links to folders, which data sets often use, but each only once."""
    progress.check()
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        if entry.name.startswith((".", "__MACOSX")):
            continue
        if entry.is_dir():
            yield from _walk(Path(entry.path), seen, progress)
        elif Path(entry.name).suffix.lower() in SUFFIXES | UNSUPPORTED:
            yield Path(entry.path)


def _arrays(path: Path) -> ImageSet:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            images = next((archive[key] for key in _IMAGE_KEYS if key in archive), None)
            labels = next((archive[key] for key in _LABEL_KEYS if key in archive), None)
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path.name} is damaged, or is not an .npz of plain arrays.") from error
    if (
        images is None
        or images.ndim not in (3, 4)
        or images.dtype.kind not in "buif"
        or not images.size
    ):
        raise InputError(
            f"{path.name} needs an array of numbers called “x” or “images”, shaped images × height "
            "× width, with or without channels."
        )
    if images.ndim == 4 and images.shape[-1] not in (1, 3):
        images = np.moveaxis(images, 1, -1)
    if images.ndim == 4 and images.shape[-1] not in (1, 3):
        raise InputError(f"The images in {path.name} need 1 or 3 channels.")
    if images.min() < 0:
        raise InputError(
            f"{path.name} has negative pixels, so it seems normalised already. Save pixels as "
            "0–255 or 0–1."
        )
    pixels = to_bytes(images[..., 0] if images.shape[3:] == (1,) else images)
    if labels is not None and labels.size == len(pixels):
        labels = np.unique(labels.ravel(), return_inverse=True)[1]
    else:
        labels = None
    files = tuple(f"{path}[{index}]" for index in range(len(pixels)))
    return ImageSet(path.stem, files, labels, lambda index, _: Image.fromarray(pixels[index]))
