"""Find the installed packages whose files are no longer what their wheels held."""

import base64
import csv
import hashlib
import os
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from noisescope_setup.runtime import canonical


def records(site: Path) -> dict[str, Path]:
    """Each installed package's .dist-info folder."""
    return {canonical(folder.name.split("-")[0]): folder for folder in site.glob("*.dist-info")}


def damaged(
    site: Path,
    packages: Iterable[str],
    trusted: tuple[float, float] = (0, 0),
    pulse: Callable[[], None] = lambda: None,
) -> set[str]:
    """Those of `packages` that are missing or have a missing or changed file.

    A file of the right size that was last written between the `trusted` times is not read, which
    makes the check quick enough for every start.
    """
    installed = records(site)
    # On Windows a listing carries each file's size and time, where asking one by one is slow.
    listing = cache(_listing)

    def is_intact(name: str, digest: str, size: str) -> bool:
        folder, _, file = name.rpartition("/")
        entry = listing(f"{site}/{folder}").get(file)
        if entry is None or entry.stat().st_size != int(size):
            return False
        if trusted[0] <= entry.stat().st_mtime < trusted[1]:
            return True
        pulse()
        return _matches(Path(entry.path), digest)

    def is_whole(package: str) -> bool:
        try:
            with (installed[package] / "RECORD").open(encoding="utf-8", newline="") as record:
                rows = [row for row in csv.reader(record) if row and _is_checked(*row)]
            return bool(rows) and all(is_intact(*row) for row in rows)
        except (KeyError, OSError, ValueError, TypeError, csv.Error):
            return False

    return {package for package in packages if not is_whole(package)}


def _is_checked(name: str, digest: str, size: str) -> bool:
    # Python rewrites bytecode, and Noisescope runs none of the scripts outside site-packages.
    return bool(digest and size) and not name.endswith(".pyc") and not name.startswith("..")


def _listing(folder: str) -> dict[str, os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return {entry.name: entry for entry in entries}


def _matches(path: Path, digest: str) -> bool:
    algorithm, _, expected = digest.partition("=")
    with path.open("rb") as file:
        found = hashlib.file_digest(file, algorithm).digest()
    # The standard asks for base64, but some of the tools that make wheels write hexadecimal.
    return expected.rstrip("=") in (
        base64.urlsafe_b64encode(found).decode().rstrip("="),
        found.hex(),
    )
