"""Write a file so that a crash or a full disk never leaves half of it."""

import os
import uuid
from pathlib import Path
from typing import TypeGuard

from noisescope.engine.errors import InputError

WORKSPACE = ".noisescope"


def is_workspace(path: object) -> TypeGuard[Path]:
    return isinstance(path, Path) and path.suffix.lower() == WORKSPACE


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not a temporary file of Python's, which only its owner could read.
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def save(path: Path, content: bytes) -> None:
    """For a file that the user asked for, and so must hear about if it fails."""
    try:
        write_atomically(path, content)
    except OSError as error:
        raise InputError(
            f"{path.name} could not be saved: {error.strerror}. If it is open in another "
            "program, close it."
        ) from error
