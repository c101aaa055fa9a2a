"""The screened files as they are now. A camera's folder has the same names every week."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

from noisescope.engine.errors import InputError
from noisescope.engine.images import ImageSet, open_images
from noisescope.engine.ood.evaluation.results import Scored, StoredImages
from noisescope.engine.origin import is_there

_SAMPLE_BYTES = 2**15
_reopened: WeakKeyDictionary[StoredImages, ImageSet | None] = WeakKeyDictionary()


def name_in(scored: Scored, place: int) -> str:
    """The file's path within its set. A list may name files outside it, which keep all theirs."""
    where, file = scored.stored_images or scored.images, scored.file(place)
    if where is None:
        return file
    start = where.root or where.path
    if file.startswith(f"{start}[") and start.suffix.lower() == ".npz":
        return f"{start.name}{file.removeprefix(str(start))}"
    # A workspace from another system has that one's separators.
    return file.replace(os.sep, "/").removeprefix(f"{start.as_posix().rstrip('/')}/")


def stamp_of(scored: Scored, name: str) -> str:
    """It differs for another image of the same name, and not for a moved one. Empty if unknown."""
    if (where := scored.stored_images or scored.images) is None:
        return ""
    file = (where.root or where.path) / name
    if (scored.images is not None or _is_local(file)) and is_there(file):
        with suppress(OSError), file.open("rb") as content:
            content.seek(max(0, (size := file.stat().st_size) // 2 - _SAMPLE_BYTES))
            return f"{size} {hashlib.sha1(content.read(2 * _SAMPLE_BYTES)).hexdigest()[:16]}"
    return where.signature if where.path.suffix.lower() == ".npz" else ""


def images_of(scored: Scored) -> ImageSet | None:
    """For one from a workspace, its files if they are still there and as they were."""
    if (kept := scored.stored_images) is None:
        return scored.images
    if kept not in _reopened:
        found = None
        with suppress(InputError):
            found = open_images(kept.path) if _is_local(kept.path) and is_there(kept.path) else None
        _reopened[kept] = found if found and found.signature == kept.signature else None
    return _reopened[kept]


def _is_local(path: Path) -> bool:
    """On Windows, looking unasked at a share that a workspace names would send it a sign-in."""
    return not path.as_posix().startswith("//")
