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


def in_new_process(setup, work):
    """Seconds for `work`, and the whole process's peak memory in MB (Linux only)."""
    script = f"""{setup}
import re, time
start = time.perf_counter()
{work}
print(time.perf_counter() - start, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
    elapsed, kilobytes = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    return float(elapsed), int(kilobytes) / 1000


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
