"""From a file to votes, beside polars' bare read."""

import gzip
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from benchmarks.measuring import in_new_process, seconds, vote_frame

from noisescope.engine.ranking import read_votes

FORMS = {
    "csv": (pl.DataFrame.write_csv, pl.read_csv),
    "csv.gz": (
        lambda frame, path: path.write_bytes(gzip.compress(frame.write_csv().encode(), 1)),
        pl.read_csv,
    ),
    "jsonl": (pl.DataFrame.write_ndjson, pl.read_ndjson),
    "json": (pl.DataFrame.write_json, pl.read_json),
    "parquet": (pl.DataFrame.write_parquet, pl.read_parquet),
}


def main():
    with tempfile.TemporaryDirectory() as folder:
        for rows, form in [*((10**6, form) for form in FORMS), (10**7, "csv")]:
            path, (write, bare_read) = Path(folder, f"votes.{form}"), FORMS[form]
            write(vote_frame(rows), path)
            # Medians of runs in turn: the bare read is so short that its best time is mostly luck.
            turns = range(15 if rows == 10**6 else 3)
            times = [
                [seconds(partial(read, path), 1) for read in (read_votes, bare_read)] for _ in turns
            ]
            ours, bare = np.median(times, axis=0)
            _, peak = in_new_process(
                "from noisescope.engine.ranking import read_votes", f"read_votes({str(path)!r})"
            )
            print(
                f"{rows:,} rows of {form}: {ours:.2f} s, polars {bare:.3f} s, {ours / bare:.1f}×, {peak:.0f} MB"
            )
