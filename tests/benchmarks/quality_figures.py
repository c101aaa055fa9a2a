"""How good the rankings and the verdicts are, on more crowds than the floor tests use."""

from dataclasses import replace

import numpy as np
from benchmarks.measuring import DATA

from noisescope.engine.ranking import Settings, audit_votes, read_known, read_votes
from noisescope.engine.ranking.comparison import held_out_log_loss, kendall_tau
from support.floors import HONEST, MIXED, PAPER_ROWS, crowd_rates, paper_tau, rogue_trial

CROWDS = 100


def real_studies():
    folder = DATA / "ranking"
    marking = sorted((folder / "comparative_judgement").glob("*.csv"))
    for path in (
        folder / "reading_level" / "votes.csv",
        folder / "llmfao" / "crowd-comparisons.csv",
        *marking,
    ):
        votes, truth = read_votes(path), path.with_name("truth.csv")
        known = read_known(truth) if truth.exists() else None
        for settings in (Settings(), Settings("btl")):
            tau = kendall_tau(audit_votes(votes, settings).standings.scores, votes, known)
            print(
                f"{path.name}, {settings.model}: log-loss {held_out_log_loss(votes, settings):.3f}, τ {tau}"
            )


def main():
    if DATA.is_dir():
        real_studies()
    for recipe in PAPER_ROWS:
        print(f"{recipe}: τ {paper_tau(recipe):.3f}, BTL {paper_tau(recipe, 'btl'):.3f}")
    print(
        "Rogue: τ {:.3f}, flagged in {:.0%}".format(
            *np.mean([rogue_trial(s) for s in range(CROWDS)], axis=0)
        )
    )
    for items, votes_each in ((50, 10), (50, 20), (50, 50), (400, 20)):
        rates = crowd_rates(replace(MIXED, items=items, votes_each=votes_each), CROWDS)
        print(
            f"Mixed crowd, {items} items, {votes_each} votes each: honest flagged {rates.flagged['ordinary']:.1%}, "
            f"random flagged {rates.flagged['random']:.1%}, random Reliable {rates.reliable['random']:.1%}, "
            f"coverage {rates.judge_coverage:.1%} for judges and {rates.item_coverage:.1%} for items"
        )
    for votes_each in (10, 20, 50, 100, 200):
        rates = crowd_rates(replace(HONEST, votes_each=votes_each), CROWDS)
        print(
            f"Honest crowd, {votes_each} votes each: flagged {rates.flagged['ordinary']:.1%}, predicted {rates.predicted_chance:.1%}"
        )
