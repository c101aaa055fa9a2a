"""A text file that lists images, one a line, each perhaps with its label: OpenOOD's form."""

import csv
import math
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from noisescope.engine.errors import InputError
from noisescope.engine.images.decoding import SUFFIXES, UNSUPPORTED

LIST_SUFFIXES = (".txt", ".lst", ".csv", ".tsv")
_ENDINGS = "|".join(map(re.escape, sorted(SUFFIXES | UNSUPPORTED)))
_IMAGE = re.compile(rf".+(?:{_ENDINGS})", re.IGNORECASE)
_SPACED = re.compile(rf'"?(.+?(?:{_ENDINGS}))"?(?:\s+(.*))?', re.IGNORECASE)
_LABEL_TITLES = ("label", "labels", "class", "category", "target", "y")
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_LEVELS_UP, _TRIED, _GLANCE = 3, 50, 2**16
_MOST_MEGABYTES = 200  # ImageNet's 1.3 million files take a third of it.


def read_list(path: Path) -> tuple[Path, dict[Path, str]]:
    """The folder that its paths start from, and each image's label, or "" where it has none."""
    with path.open("rb") as file:
        head = file.read(_GLANCE)
        # Any table that is dropped on the window comes here, and may be huge.
        if not re.search(_ENDINGS.encode(), head.replace(b"\0", b""), re.IGNORECASE):
            raise _no_list(path)
        if path.stat().st_size > _MOST_MEGABYTES * 10**6:
            raise InputError(
                f"{path.name} is over {_MOST_MEGABYTES} MB. Split it into shorter lists."
            )
        try:
            entries = list(_entries(_text(head + file.read())))
        except csv.Error as error:
            raise _no_list(path) from error
    if not entries:
        raise _no_list(path)
    root = _root_of([name for name, _ in entries], path)
    return root, {Path(os.path.normpath(root / name)): label for name, label in entries}


def _no_list(path: Path) -> InputError:
    return InputError(f"{path.name} lists no images. Each line must have an image's path.")


def _text(content: bytes) -> str:
    import charset_normalizer

    found = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf)
    return str(found.best() or "")


def _entries(text: str) -> Iterator[tuple[str, str]]:
    """Titles come before the first image. After it, a line that names none is a missing file."""
    lines = [line for each in text.splitlines() if (line := each.strip()) and line[0] not in "#`"]
    titled, label = None, None
    for cells in filter(any, _rows(lines)):
        if (
            place := next((n for n, c in enumerate(cells) if _IMAGE.fullmatch(c)), None)
        ) is not None:
            others = cells[:place] + cells[place + 1 :]
            label = others[0] if titled is None and len(others) == 1 else ""
            label = cells[titled] if titled is not None and titled < len(cells) else label
            label = re.sub(r"^(-?\d+)\.0+$", r"\1", label)  # As pandas writes a column with a gap.
            yield cells[place].replace("\\", "/"), "" if label == "-1" else label
        elif label is None:
            titled = next((n for n, c in enumerate(cells) if c.lower() in _LABEL_TITLES), None)
        else:
            # It will be skipped, and must not cost the rest their labels.
            yield " ".join(cells), label


def _rows(lines: list[str]) -> Iterator[list[str]]:
    """A separator counts if most lines with an image have it. Otherwise a space does."""
    named = [line for line in lines[:_TRIED] if re.search(_ENDINGS, line, re.IGNORECASE)]
    separators = (each for each in "\t;|," if sum(each in line for line in named) > len(named) / 2)
    if separator := next(separators, None):
        for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True):
            while cells and not cells[-1].strip():
                cells.pop()
            yield [cell.strip() for cell in cells]
    else:
        for line in lines:
            yield [*filter(None, match.groups())] if (match := _SPACED.fullmatch(line)) else [line]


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
