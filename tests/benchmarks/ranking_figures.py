"""The speed of a ranking, beside choix's plain BTL."""

import tempfile
from pathlib import Path

import choix
from benchmarks.measuring import in_new_process, seconds, vote_frame

from noisescope.engine.ranking import Settings, read_votes
from noisescope.engine.ranking.contests import Contests
from noisescope.engine.ranking.fit import fit_model
from noisescope.engine.ranking.objective import Prior


def file_to_verdicts(path):
    setup = "from noisescope.engine.ranking import audit_votes, read_votes"
    elapsed, peak = in_new_process(setup, f"audit_votes(read_votes({str(path)!r}))")
    return f"file to verdicts {elapsed:.1f} s, {peak:.0f} MB"


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "votes.csv")
        vote_frame(10**6).write_csv(path)
        votes = read_votes(path)
        pairs = list(zip(votes.left.tolist(), votes.right.tolist(), strict=True))
        peer = seconds(lambda: choix.ilsr_pairwise(1000, pairs), 1)
        ours = seconds(lambda: fit_model(Contests.of(votes), Settings(), Prior(1.2, 0.35)))
        print(
            f"1M votes, 1,000 items, 500 judges: choix {peer:.1f} s; GBTL at given priors {ours:.2f} s; {file_to_verdicts(path)}"
        )
        vote_frame(10**6, items=100_000, judges=10_000).write_csv(path)
        print(f"1M votes, 100,000 items, 10,000 judges: {file_to_verdicts(path)}")
