"""The speed of a ranking, beside choix, evalica and crowd-kit."""

import signal
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.measuring import in_new_process, seconds, vote_frame

from noisescope.engine.ranking import Settings, read_votes
from noisescope.engine.ranking.contests import Contests
from noisescope.engine.ranking.fit import fit_model
from noisescope.engine.ranking.objective import Prior


def file_to_verdicts(path):
    setup = "from noisescope.engine.ranking import audit_votes, read_votes"
    elapsed, peak = in_new_process(setup, f"audit_votes(read_votes({str(path)!r}))")
    return f"file to verdicts {elapsed:.1f} s, {peak:.0f} MB"


_MOST_SECONDS = 20
_COLUMNS = "t.select(worker='judge', left='winner', right='loser', label='winner').to_dict(as_series=False)"
# Each is plain BTL, from a table in memory. crowd-kit's NoisyBradleyTerry also rates the judges.
PEERS = {
    "choix": (
        "import choix; codes = [t[c].str.slice(5).cast(int).to_list() for c in ('winner', 'loser')]",
        "choix.ilsr_pairwise(1000, list(zip(*codes)))",
    ),
    "evalica": (
        "import evalica; xs, ys = t['winner'].to_list(), t['loser'].to_list()",
        "evalica.bradley_terry(xs, ys, [evalica.Winner.X] * len(xs))",
    ),
    **{
        f"crowd-kit's {model}": (
            f"from crowdkit.aggregation import {model}; import pandas; d = pandas.DataFrame({_COLUMNS})",
            f"{model}(n_iter=100).fit(d)",
        )
        for model in ("BradleyTerry", "NoisyBradleyTerry")
    },
}


def peer(path, setup, work):
    table = f"import polars, signal; t = polars.read_csv({str(path)!r})"
    try:
        figures = in_new_process(f"{table}; {setup}; signal.alarm({_MOST_SECONDS})", work)
    except subprocess.CalledProcessError as error:
        if error.returncode != -signal.SIGALRM:
            raise
        return f"over {_MOST_SECONDS} s"
    return "{:.2f} s, {:.0f} MB".format(*figures)


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "votes.csv")
        for count in (10**5, 10**6):
            vote_frame(count).write_csv(path)
            contests = partial(Contests.of, read_votes(path))
            fit = seconds(lambda of=contests: fit_model(of(), Settings(), Prior(1.2, 0.35)))
            print(
                f"{count:,} votes, 1,000 items, 500 judges: GBTL at given priors {fit:.2f} s; {file_to_verdicts(path)}"
            )
            for name, (setup, work) in PEERS.items():
                print(f"  {name}: {peer(path, setup, work)}")
        for count in (10**6, 10**7):
            vote_frame(count, items=100_000, judges=10_000).write_csv(path)
            print(f"{count:,} votes, 100,000 items, 10,000 judges: {file_to_verdicts(path)}")
