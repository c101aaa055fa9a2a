"""A file or folder that a result came from."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from noisescope.engine.errors import InputError
from noisescope.engine.progress import Progress


@dataclass(frozen=True)
class Origin:
    """`matches` says whether what lies at a path is what the result was made from."""

    path: Path
    matches: Callable[[Path, Progress], bool]
    is_folder: bool = False

    def is_at(self, path: Path, progress: Progress) -> bool:
        progress.report(f"Checking {path.name}")
        try:
            return is_there(path) and self.matches(path, progress)
        except (InputError, OSError):
            return False


def is_there(path: Path) -> bool:
    """Not a pipe or a device, whose reading may never end."""
    try:
        return path.is_file() or path.is_dir()
    except (OSError, ValueError):
        return False
