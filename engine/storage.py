"""Write a file so that a crash or a full disk never leaves half of it."""

import errno
import os
import re
import shutil
import unicodedata
import uuid
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TypeGuard

from noisescope.engine.errors import InputError

WORKSPACE = ".noisescope"


def is_workspace(path: object) -> TypeGuard[Path]:
    return isinstance(path, Path) and path.suffix.lower() == WORKSPACE


def write_atomically(path: Path, content: bytes, like: Path | None = None) -> None:
    """Writes through a symbolic link. The permissions are those of `like`, or of the old file."""
    path = Path(os.path.realpath(path))
    like = like or path
    if like.exists() and not os.access(like, os.W_OK):
        raise PermissionError(errno.EACCES, "It is read-only")
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not a temporary file of Python's, which only its owner could read.
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # A new file, or a disk without permissions.
                shutil.copymode(like, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def file_stems(opening: str, names: Iterable[str]) -> list[str]:
    """A file name for each name that any system accepts, and that differs in more than case."""
    stems, taken = [], set[str]()
    for name in names:
        plain = re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*]', "_", unicodedata.normalize("NFC", name))
        stem = base = f"{opening} {plain[:50]}".rstrip(". ")
        copy = 1
        while stem.casefold() in taken:
            copy += 1
            stem = f"{base} ({copy})"
        taken.add(stem.casefold())
        stems.append(stem)
    return stems


def new_folder(parent: Path, name: str) -> Path:
    """One that is not there yet, so that new files are not mixed up with older ones."""
    folders = (parent / (f"{name} {n}" if n > 1 else name) for n in count(1))
    return next(each for each in folders if not each.exists())


def backup_of(path: Path) -> Path:
    return Path(f"{os.path.realpath(path)}.bak")


def save(path: Path, content: bytes, *, backup: bool = False) -> None:
    """For a file that the user asked for, and so must hear about if it fails."""
    try:
        if backup and path.is_file() and (old := path.read_bytes()) != content:
            write_atomically(backup_of(path), old, like=path)
        write_atomically(path, content)
    except OSError as error:
        raise InputError(
            f"{path.name} could not be saved: {error.strerror}. If it is open in another "
            "program, close it."
        ) from error
