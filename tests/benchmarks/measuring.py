import os
import re
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"


def seconds(work, runs=3):
    """The best of a few runs."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def megabytes(kind):
    """VmRSS is this process's memory now, and VmHWM its peak. For Linux."""
    return int(re.search(rf"{kind}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def in_new_process(setup, work):
    """Seconds for `work`, and the whole process's peak memory in MB. What it prints is passed on."""
    script = f"""import time
from benchmarks.measuring import megabytes
{setup}
start = time.perf_counter()
{work}
print(time.perf_counter() - start, megabytes("VmHWM"))
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    output = subprocess.check_output([sys.executable, "-c", script], text=True, env=environment)
    *lines, figures = output.splitlines()
    print(*lines, sep="\n", end="\n" * bool(lines), flush=True)
    return tuple(map(float, figures.split()))


def work_of(words):
    """A subcommand as a job that prints nothing."""
    from noisescope.app.cli.commands import parser_of
    from noisescope.engine.progress import UNWATCHED

    arguments = parser_of(words[0]).parse_intermixed_args(words[1:])
    return lambda progress=UNWATCHED: arguments.run(arguments, progress)


def settle(window):
    from PySide6.QtCore import QEvent
    from PySide6.QtWidgets import QApplication

    while window.jobs.busy:
        QApplication.processEvents()
        time.sleep(0.005)
    QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def vote_frame(votes, items=1000, judges=500):
    """Votes by honest judges, with names as text."""
    rng = np.random.default_rng(0)
    scores, quality = rng.normal(0, 1.2, items), rng.lognormal(0, 0.3, judges)
    judge, left = rng.integers(judges, size=votes), rng.integers(items, size=votes)
    right = (left + rng.integers(1, items, size=votes)) % items
    won = rng.logistic(size=votes) < quality[judge] * (scores[left] - scores[right])
    columns = {
        "judge": judge,
        "winner": np.where(won, left, right),
        "loser": np.where(won, right, left),
    }
    named = (
        pl.format("judge {}" if name == "judge" else "item {}", name).alias(name)
        for name in columns
    )
    return pl.DataFrame(columns).select(named)
