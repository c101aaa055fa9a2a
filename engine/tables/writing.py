"""Tables to files that a spreadsheet opens as they were meant."""

from __future__ import annotations

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from noisescope.engine.errors import InputError
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.storage import save
from noisescope.engine.tables.cleaning.formula_escape import escape_formula
from noisescope.engine.tables.late import xlsxwriter

_EXCEL_ROWS, _EXCEL_CHARACTERS = 2**20, 32_767
_PIECE = 16_000  # Fits a cell even if every character counts twice, as an emoji does.
_LONG_TEXTS = "Long texts"


@dataclass(frozen=True)
class Sheet:
    """A cell is text or a number. `decimals` rounds the numbers."""

    header: Sequence[str]
    rows: Iterable[Sequence[Any]]
    decimals: int | None = None


def write_sheets(path: Path, sheets: Mapping[str, Sheet], progress: Progress = UNWATCHED) -> None:
    """An .xlsx takes every sheet, and a .csv the first."""
    if path.suffix.lower() == ".csv":
        save(path, _csv(next(iter(sheets.values())), progress))
    elif path.suffix.lower() == ".xlsx":
        save(path, _workbook(sheets, progress))
    else:
        raise InputError(f"{path.name} must end in .xlsx or .csv.")


def _cells(sheet: Sheet, progress: Progress) -> Iterable[list[str | float]]:
    for row in sheet.rows:
        progress.report("Saving")
        yield [cell if isinstance(cell, str) else _number(cell, sheet.decimals) for cell in row]


def _number(cell: Any, decimals: int | None) -> str | float:
    value = float(cell) if decimals is None else round(float(cell), decimals)
    if not math.isfinite(value):
        return ""
    return int(value) if value.is_integer() and abs(value) < 1e15 else value


def _workbook(sheets: Mapping[str, Sheet], progress: Progress) -> bytes:
    """Text is written as text, so that a name such as =SUM(A1) never becomes a formula."""
    content = io.BytesIO()
    book = xlsxwriter.Workbook(content, {"in_memory": True})
    bold = book.add_format({"bold": True})
    long_texts: dict[str, int] = {}

    def fitted(text: str) -> str:
        """What a cell cannot hold is cut with a word of where the whole text is."""
        text = text.encode("utf-8", "replace").decode()  # A file's name may not be Unicode.
        if len(text) <= _PIECE or len(text.encode("utf-16-le")) <= 2 * _EXCEL_CHARACTERS:
            return text
        number = long_texts.setdefault(text, len(long_texts) + 1)
        return (
            f"[Too long for a cell: see text {number} on the sheet “{_LONG_TEXTS}”] {text[:_PIECE]}"
        )

    def add(title: str, sheet: Sheet) -> None:
        page = book.add_worksheet(title)
        for place, name in enumerate(sheet.header):
            page.write_string(0, place, fitted(name), bold)
        for number, row in enumerate(_cells(sheet, progress), 1):
            if number >= _EXCEL_ROWS:
                raise InputError(f"Excel holds at most {_EXCEL_ROWS:,} rows. Save a .csv instead.")
            for place, cell in enumerate(row):
                if not isinstance(cell, str):
                    page.write_number(number, place, cell)
                elif cell:
                    page.write_string(number, place, fitted(cell))
        page.freeze_panes(1, 0)
        page.autofit()

    for title, sheet in sheets.items():
        add(title, sheet)
    if long_texts:
        add(_LONG_TEXTS, Sheet(["Text", "Part", "Content"], _pieces(long_texts)))
    book.close()
    return content.getvalue()


def _pieces(texts: Mapping[str, int]) -> Iterable[tuple[int, int, str]]:
    for text, number in texts.items():
        for part, start in enumerate(range(0, len(text), _PIECE), 1):
            yield number, part, text[start : start + _PIECE]


def _csv(sheet: Sheet, progress: Progress) -> bytes:
    """With the byte-order mark by which Excel knows UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(escape_formula, sheet.header))
    writer.writerows(map(escape_formula, row) for row in _cells(sheet, progress))
    return text.getvalue().encode("utf-8-sig", "replace")
