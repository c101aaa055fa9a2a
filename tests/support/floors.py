"""The quality measurements behind both the floor tests and the published figures."""

from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
from scipy.special import expit
from scipy.stats import kendalltau

from noisescope.engine.ranking import Settings, Verdict, Votes, audit_votes
from noisescope.engine.ranking.contests import Contests
from noisescope.engine.ranking.crowd import PaperRecipe, Recipe, simulate
from noisescope.engine.ranking.fit import fit_model

MIXED = Recipe(items=50, ordinary=80, experts=0, random=10, reversed=5, one_sided=5)
HONEST = replace(MIXED, ordinary=100, random=0, reversed=0, one_sided=0)
PAPER_ROWS = (
    PaperRecipe(10, 0.25, 0.8),
    PaperRecipe(2.5, 2.5, 0.2),
    PaperRecipe(5, 1, 0.8, reverse=True),
)


@cache
def crowd_rates(recipe, crowds):
    """Mean rates over many crowds of one recipe."""
    kinds, verdicts, judge_hits, item_hits, chance = [], [], [], [], []
    for seed in range(crowds):
        crowd = simulate(replace(recipe, seed=seed))
        audit = audit_votes(crowd.votes)
        quality, standings = audit.grades.quality, audit.standings
        truth = crowd.quality / np.median(crowd.quality)
        scores = (crowd.scores - crowd.scores.mean()) * np.median(crowd.quality)
        judge_hits += list((quality.low <= truth) & (truth <= quality.high))
        item_hits += list((standings.low <= scores) & (scores <= standings.high))
        kinds += crowd.kinds
        verdicts += list(audit.grades.verdicts)
        chance.append(audit.grades.chance_flags / len(truth))
    kinds, verdicts = np.array(kinds), np.array(verdicts)
    return SimpleNamespace(
        flagged={kind: np.mean(verdicts[kinds == kind] < Verdict.UNSURE) for kind in set(kinds)},
        reliable={
            kind: np.mean(verdicts[kinds == kind] == Verdict.RELIABLE) for kind in set(kinds)
        },
        judge_coverage=np.mean(judge_hits),
        item_coverage=np.mean(item_hits),
        predicted_chance=np.mean(chance),
    )


def paper_tau(recipe, model="gbtl", trials=100):
    crowds = (simulate(replace(recipe, seed=seed)) for seed in range(trials))
    return np.mean(
        [
            kendalltau(fit_model(Contests.of(c.votes), Settings(model)).scores, c.scores).statistic
            for c in crowds
        ]
    )


def rogue_trial(seed):
    """Thirty honest judges, and one who casts as many votes as all of them from scores of their
    own."""
    honest = simulate(replace(HONEST, items=30, ordinary=30, votes_each=30, seed=seed))
    rng, votes = np.random.default_rng([seed, 1]), honest.votes
    own, left = rng.normal(0, 1.2, 30), rng.integers(30, size=900)
    right = (left + rng.integers(1, 30, size=900)) % 30
    outcome = rng.random(900) < expit(5 * (own[left] - own[right]))
    columns = zip(
        (votes.left, votes.right, votes.judge, votes.outcome),
        (left, right, np.full(900, 30), outcome),
        strict=True,
    )
    audit = audit_votes(
        Votes.from_arrays(votes.items, [*votes.judges, "Rogue"], *map(np.concatenate, columns))
    )
    return kendalltau(audit.standings.scores, honest.scores).statistic, audit.grades.flagged[30]
