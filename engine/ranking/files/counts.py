"""Cells that say how many times a vote was cast."""

import numpy as np
import polars as pl

from noisescope.engine.arrays import Floats

_NO_COUNT = {"", "-", "–", "—", "x", "na", "nan", "n/a"}


def read_counts(cells: pl.Series) -> Floats:
    """NaN where a cell is no count. Counts are whole or halves, so 1.200 and 1,200 are 1200."""
    cells = cells.str.strip_chars()
    grouped = cells.str.contains(r"^[1-9]\d{0,2}([,.\s']\d{3})+$").fill_null(False)
    cells = cells.str.replace_all(r"\D", "").zip_with(grouped, cells.str.replace(",", "."))
    counts = cells.cast(pl.Float64, strict=False).fill_null(np.nan).to_numpy()
    return np.where((counts >= 0) & (counts <= 1e9), counts, np.nan)


def holds_no_count(cells: pl.Series) -> pl.Series:
    return cells.fill_null("").str.strip_chars().str.to_lowercase().is_in(_NO_COUNT)
