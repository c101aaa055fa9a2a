"""The one way in: any supported file, by its content rather than its extension."""

import os
from dataclasses import replace
from pathlib import Path

from noisescope.engine.errors import InputError
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.tables import encoding, parquet, records, sheets
from noisescope.engine.tables.delimited import read_delimited
from noisescope.engine.tables.source import Pasted, Source, read_bytes
from noisescope.engine.tables.table import Grid, Table, TableOptions
from noisescope.engine.tables.trimming import trim

# For file dialogs and for choosing among a folder's files.
SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".dat", ".xlsx", ".xlsm", ".xls", ".ods"),
    *(".json", ".jsonl", ".ndjson", ".parquet", ".gz"),
)


def read_table(
    source: Source | str | os.PathLike[str],
    options: TableOptions | None = None,
    *,
    expected: frozenset[str] = frozenset(),
    progress: Progress = UNWATCHED,
) -> Table:
    """Read a file or a paste, or raise InputError.

    `expected` holds the keys (see `column_key`) of column names that the caller knows. They help to
    find the right sheet and the header row.
    """
    source = source if isinstance(source, Pasted) else Path(source)
    options = options or TableOptions()
    progress.report(f"Reading {source.name}")
    grid = _grid(read_bytes(source, progress), source.name, options, expected, progress)
    progress.check()
    try:
        return trim(grid, source.name, options, expected)
    except InputError as error:
        if len(grid.sheets) < 2:
            raise
        raise InputError(f"Sheet “{grid.sheet}” of {error}") from error


def _grid(
    data: bytes, name: str, options: TableOptions, expected: frozenset[str], progress: Progress
) -> Grid:
    if data.startswith((sheets.ZIP, sheets.COMPOUND_FILE)):
        return sheets.read_sheet(data, name, options.sheet, expected)
    if data.startswith(parquet.PARQUET):
        return parquet.read_parquet(data, name)
    text, notes = encoding.to_utf8(data, name)
    if records.LOOKS_LIKE_JSON.match(text):
        return replace(records.read_records(text, name, progress), notes=notes)
    return replace(read_delimited(text, name, expected, progress), notes=notes)
