"""A set of images: a folder, flat or with a subfolder per class, a list of files, or an `.npz`."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from noisescope.engine.arrays import Ints
from noisescope.engine.errors import InputError, unreadable
from noisescope.engine.images.arrays import read_arrays
from noisescope.engine.images.decoding import SUFFIXES, UNSUPPORTED, brightest_in, decode
from noisescope.engine.images.depth import FULL_RANGE, brightest_of, to_bytes
from noisescope.engine.images.lists import LIST_SUFFIXES, read_list
from noisescope.engine.progress import UNWATCHED, Progress

_EVERY_SUFFIX = SUFFIXES | UNSUPPORTED
_IMAGE_KEYS, _LABEL_KEYS = ("x", "images"), ("y", "labels")


@dataclass(frozen=True, eq=False)
class ImageSet:
    """`identity(index)` changes whenever the image may have. `classes` are the labels' names.

    `brightest(index)` is the largest value in a 16-bit image, and None for any other.
    """

    name: str
    files: tuple[str, ...]
    labels: Ints | None
    decode: Callable[[int, int, int | None], Image.Image]
    identity: Callable[[int], tuple[object, ...]]
    brightest: Callable[[int], int | None]
    classes: tuple[str, ...] = ()
    path: Path = Path()
    root: Path | None = None  # Where a list's paths start from.

    def __len__(self) -> int:
        return len(self.files)

    def picture(self, index: int, least_side: int, white_level: int | None = None) -> Image.Image:
        """Raises InputError for an image that cannot be decoded."""
        return self.decode(index, least_side, white_level)

    def take(self, rows: Ints) -> "ImageSet":
        return replace(
            self,
            files=tuple(self.files[row] for row in rows.tolist()),
            labels=None if self.labels is None else self.labels[rows],
            decode=lambda index, side, white: self.decode(int(rows[index]), side, white),
            identity=lambda index: self.identity(int(rows[index])),
            brightest=lambda index: self.brightest(int(rows[index])),
        )

    @property
    def has_files(self) -> bool:
        """An `.npz` has only rows."""
        return self.path.suffix.lower() != ".npz" or self.path.is_dir()

    @cached_property
    def signature(self) -> str:
        """The same wherever it lies: from an `.npz`'s pixels, or the files' names and sizes."""
        facts: object = self.identity(0)[:3]
        if self.has_files:
            start = len(str(self.root or self.path))
            facts = [(file[start:].replace(os.sep, "/"), _size(file)) for file in self.files]
        return hashlib.sha1(ascii(facts).encode()).hexdigest()


def _size(file: str) -> int:
    try:
        return Path(file).stat().st_size
    except (OSError, ValueError):
        return 0


def open_images(path: Path, progress: Progress = UNWATCHED) -> ImageSet:
    try:
        path = path.resolve(strict=True)
        if path.is_dir():
            return _folder(path, progress)
        if path.suffix.lower() == ".npz":
            return _arrays(path)
        if path.suffix.lower() in LIST_SUFFIXES and path.is_file():
            return _listed(path)
    except OSError as error:
        raise unreadable(path, error) from error
    raise InputError(
        f"{path.name} is a single file. Choose a folder of images, a list of them, or an .npz."
    )


def _folder(root: Path, progress: Progress) -> ImageSet:
    paths = list(_walk(root, set(), progress))
    if not paths:
        raise InputError(
            f"The folder {root.name} holds no images (JPEG, PNG, WebP, TIFF and the like)."
        )
    depth = len(root.parts)
    folders = [path.parts[depth] if len(path.parts) > depth + 1 else "" for path in paths]
    return _labelled(replace(of_files(paths, root.name), path=root), folders)


def _listed(path: Path) -> ImageSet:
    root, labels = read_list(path)
    found = replace(of_files([*labels], path.stem), path=path, root=root)
    return _labelled(found, [*labels.values()])


def _labelled(found: ImageSet, names: Sequence[str]) -> ImageSet:
    """Only if every image has a class, and there are several."""
    classes, labels = np.unique(names, return_inverse=True)
    if len(classes) > 1 and "" not in classes:
        return replace(found, labels=labels, classes=tuple(classes.tolist()))
    return found


def of_files(paths: list[Path], name: str = "the files") -> ImageSet:
    files = tuple(map(str, paths))

    def identity(index: int) -> tuple[object, ...]:
        try:
            status = paths[index].stat()
        except (OSError, ValueError):
            return (files[index],)
        return files[index], status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    return ImageSet(
        name,
        files,
        None,
        lambda index, side, white_level: decode(paths[index], side, white_level),
        identity,
        lambda index: _brightest(paths[index], identity(index)),
    )


@lru_cache(maxsize=50_000)
def _brightest(path: Path, identity: object) -> int | None:
    """Remembered, or each run would decode a 16-bit set in full, though its outputs are cached."""
    return brightest_in(path)


def is_image(path: Path) -> bool:
    return path.suffix.lower() in _EVERY_SUFFIX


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
        elif is_image(path := folder / entry.name):
            yield path


def _arrays(path: Path) -> ImageSet:
    arrays = read_arrays(path, (*_IMAGE_KEYS, *_LABEL_KEYS, "classes"))
    images = next((arrays[key] for key in _IMAGE_KEYS if key in arrays), None)
    labels = next((arrays[key] for key in _LABEL_KEYS if key in arrays), None)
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
    images = images[..., 0] if images.shape[3:] == (1,) else images
    pixels, brightest = to_bytes(images), brightest_of(images)
    deep = None if brightest is None else images.astype(np.uint16)
    digest, *more = (
        hashlib.sha1(np.ascontiguousarray(each).data).digest()
        for each in (pixels, deep)
        if each is not None
    )

    def picture(index: int, least_side: int, white_level: int | None) -> Image.Image:
        if deep is None or white_level in (None, FULL_RANGE):
            return Image.fromarray(pixels[index])
        return Image.fromarray(to_bytes(deep[index], white_level))

    found = ImageSet(
        path.stem,
        tuple(f"{path}[{index}]" for index in range(len(pixels))),
        None,
        picture,
        lambda index: (digest, pixels.shape, index, *more),
        lambda index: brightest,
        path=path,
    )
    if labels is None or labels.size != len(pixels):
        return found
    values, labels = np.unique(labels.ravel(), return_inverse=True)
    names = arrays.get("classes", np.array([]))
    if names.ndim == 1 and values.dtype.kind in "iu" and 0 <= values[0] <= values[-1] < len(names):
        values = names[values]
    return replace(found, labels=labels, classes=tuple(str(v).removesuffix(".0") for v in values))
