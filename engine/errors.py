"""The errors that a user can act on."""

import errno
from pathlib import Path

_WINDOWS_SHARING_VIOLATIONS = (32, 33)


class InputError(Exception):
    """The input cannot be used. The message names the cause in plain words, for the user."""


def unreadable(path: Path, error: OSError) -> InputError:
    """Explain why the system would not let us read `path`."""
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return InputError(f"{path} was not found. It may have been moved, renamed or deleted.")
    if path.is_dir() and not isinstance(error, PermissionError):
        return InputError(f"{path} is a folder. Choose a file inside it.")
    in_use = getattr(error, "winerror", None) in _WINDOWS_SHARING_VIOLATIONS
    if in_use or error.errno in (errno.EACCES, errno.EPERM, errno.EBUSY):
        return InputError(
            f"{path.name} is locked. Close it in any other program, such as Excel, "
            "and check that you have permission to read it."
        )
    return InputError(f"{path.name} could not be read: {error.strerror or error}.")
