"""Each job, from its file to what it saves, at a usual size and at ten times that."""

import os
import sys
import tempfile
from contextlib import chdir, contextmanager
from pathlib import Path

import numpy as np
import polars as pl
from benchmarks.measuring import in_new_process, vote_frame

from noisescope.engine.ood.data.request import example_request
from support.crowds import judges_of, labelling
from support.curves import measured
from support.ood import write_images
from support.votes import as_rows

EXAMPLE = example_request()


def assay(rows):
    x, y = measured("dose-response", rows, rng := np.random.default_rng(0), 0.05)
    plate = pl.Series(rng.permutation(rows) % (rows // 100)).cast(pl.String)
    pl.DataFrame({"dose": x, "response": y, "plate": "P" + plate}).write_csv("in.csv")


def votes(count):
    """Items and judges grow with the votes, as a study's do."""
    frame = vote_frame(count, count // 50, count // 200)
    frame.with_columns(team=pl.format("team {}", pl.col("judge").hash() % 3)).write_csv("in.csv")


def tasks(count):
    header, *rows = as_rows(labelling(0, count, judges_of(30, 3, 1, 2)).votes)
    pl.DataFrame(rows, header, orient="row").write_csv("in.csv")


def images(count):
    write_images(Path("good"), EXAMPLE.familiar, count // 2)
    write_images(Path("new"), EXAMPLE.unfamiliar[0], count // 2)


CURVE = "fit in.csv --x dose --y response --curve dose-response"
JOBS = {
    "A curve, its table and report": (assay, 10_000, f"{CURVE} --export o.csv --report o.pdf"),
    "A curve for each 100 rows": (assay, 2000, f"{CURVE} --by plate"),
    "An audit and its report": (votes, 10_000, "rank in.csv --report o.html"),
    "Marks in a workbook": (votes, 10_000, "rank in.csv --mean 60 --grades A=70 --report o.xlsx"),
    "Each judge's feedback": (votes, 10_000, "rank in.csv --feedback pages"),
    "Three groups compared": (votes, 10_000, "rank in.csv --by team"),
    "Every model compared": (votes, 10_000, "rank in.csv --compare"),
    "A round of a tenth more": (votes, 10_000, "plan in.csv --votes {tenth} --out o.csv"),
    "Tasks' labels": (tasks, 3000, "rank in.csv --labels o.jsonl"),
    "An evaluation and its report": (images, 3000, "ood {model} --id good --ood new --report o.html"),
    "A screening and its list": (images, 3000, "screen {model} --fit good --images new --export o.csv"),
    "An epoch of training": (images, 3000, "train classifier --id good --epochs 1 --out o.safetensors"),
}  # fmt: skip


@contextmanager
def prepared(make, size, command):
    """The command's words, in a folder that has its inputs and an empty cache."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["NOISESCOPE_CACHE"] = folder
        make(size)
        yield [each.format(tenth=size // 10, model=EXAMPLE.model) for each in command.split()]


def measure(*job):
    """In a process of its own, so that the time includes the imports."""
    with prepared(*job) as words:
        return in_new_process("from benchmarks.measuring import work_of", f"work_of({words!r})()")


def main():
    sys.path[:] = map(os.path.abspath, sys.path)
    for name, (make, size, command) in JOBS.items():
        (took, peak), (tenfold, its_peak) = (measure(make, n, command) for n in (size, 10 * size))
        print(
            f"{name}, {size:,} and {10 * size:,}: {took:.1f} and {tenfold:.1f} s "
            f"({tenfold / took:.1f}×), {peak:.0f} and {its_peak:.0f} MB",
            flush=True,
        )
