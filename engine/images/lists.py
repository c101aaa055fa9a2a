"""A text file that lists images, one a line, each perhaps with its label: OpenOOD's form."""

import math
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from noisescope.engine.errors import InputError
from noisescope.engine.images.decoding import SUFFIXES, UNSUPPORTED

LIST_SUFFIXES = (".txt", ".lst", ".csv", ".tsv")
_ENDINGS = "|".join(map(re.escape, sorted(SUFFIXES | UNSUPPORTED)))
_LINE = re.compile(
    rf'"?(?P<file>[^"\t]+?(?:{_ENDINGS}))"?(?:[\s,;|]+(?P<rest>.*))?', flags=re.IGNORECASE
)
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_LEVELS_UP, _TRIED, _GLANCE = 3, 50, 2**16


def read_list(path: Path) -> tuple[Path, dict[Path, str]]:
    """The folder that its paths start from, and each image's label, or "" where it has none."""
    with path.open("rb") as file:
        head = file.read(_GLANCE)
        # Any table that is dropped on the window comes here, and may be huge.
        if not re.search(_ENDINGS.encode(), head.replace(b"\0", b""), re.IGNORECASE):
            raise _no_list(path)
        entries = list(_entries(_text(head + file.read())))
    if not entries:
        raise _no_list(path)
    root = _root_of([name for name, _ in entries], path)
    return root, {Path(os.path.normpath(root / name)): label for name, label in entries}


def _no_list(path: Path) -> InputError:
    return InputError(f"{path.name} lists no images. Each line must start with an image's path.")


def _text(content: bytes) -> str:
    import charset_normalizer

    found = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf)
    return str(found.best() or "")


def _entries(text: str) -> Iterator[tuple[str, str]]:
    """Titles come before the first image. After it, a line that names none is a missing file."""
    has_begun = False
    for line in (each.strip() for each in text.splitlines()):
        if line.startswith("#") or not line.strip(',;|" \t'):
            continue
        if match := _LINE.fullmatch(line):
            has_begun = True
            label, *others = re.split(r"[,;|\t]", (match["rest"] or "").rstrip(",;| \t"))
            label = label.strip('" ')
            yield match["file"].replace("\\", "/"), "" if others or label == "-1" else label
        elif has_begun:
            yield line, ""


def _root_of(names: Sequence[str], path: Path) -> Path:
    """OpenOOD keeps its lists in one folder, and the images in another, beside a parent of it."""
    tried = names[:: max(1, len(names) // _TRIED)]
    parents = path.parents[:_LEVELS_UP]
    roots = [root for parent in parents for root in (parent, *sorted(parent.glob("images*/")))]
    found = [sum(os.path.isfile(root / name) for name in tried) for root in roots]  # noqa: PTH113
    if not any(found):
        raise InputError(
            f"The images that {path.name} lists, such as {names[0][:80]}, were not found. Put the "
            "list in the folder that their paths start from, or write the paths in full."
        )
    return roots[found.index(max(found))]
