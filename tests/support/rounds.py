"""Simulated studies that grow round by round, with planned pairs or with random ones."""

from dataclasses import replace

import numpy as np

from noisescope.engine.ranking import Votes, audit_votes
from noisescope.engine.ranking.analysis import Analysis
from noisescope.engine.ranking.planning.beliefs import Beliefs
from noisescope.engine.ranking.planning.plan import Request, plan_round
from support.crowds import random_pairs

ROUND = 180


class Panel:
    """Scores are N(0, sd²), and ln γ is N(0, 0.3²), but for the first `clickers` judges."""

    def __init__(self, seed, sd=1.2, items=60, judges=20, clickers=0):
        self.rng, self.seed = np.random.default_rng(seed), seed
        self.scores = self.rng.normal(0, sd, items)
        self.quality = self.rng.lognormal(0, 0.3, judges) * (np.arange(judges) >= clickers)
        self.items = [f"Item {n}" for n in range(items)]
        self.judges = [f"Judge {n}" for n in range(judges)]
        self.cast, self._analysis, self.marking = np.zeros((4, 0), np.int64), None, None

    def vote(self, judge, left, right):
        odds = self.quality[judge] * (self.scores[left] - self.scores[right])
        won = odds + self.rng.logistic(size=len(judge)) > 0
        self.cast, self._analysis = np.hstack([self.cast, [left, right, judge, won]]), None
        return self

    def random_round(self, votes=ROUND, judges=None):
        judges = np.arange(len(self.judges)) if judges is None else np.asarray(judges)
        pairs = random_pairs(self.rng, len(self.items), votes)
        return self.vote(judges[np.arange(votes) % len(judges)], *pairs)

    def plan(self, goal="order", votes=ROUND, judges=None, **more):
        names = self.judges if judges is None else [self.judges[n] for n in judges]
        request = Request(votes, goal, seed=self.seed, **more)
        return plan_round(Beliefs.of(self.analysis, self.items, names), request, look_ahead=False)

    def follow(self, plan):
        columns = (plan.pairs[name] for name in ("judge", "left", "right"))
        return self.vote(*(each.str.extract(r"(\d+)").cast(int).to_numpy() for each in columns))

    @property
    def analysis(self):
        if self._analysis is None and self.cast.size:
            *codes, won = self.cast
            audit = audit_votes(Votes.from_codes(self.items, self.judges, *codes, won * 1.0))
            self._analysis = found = Analysis.of_audit(audit)
            if self.marking:
                self._analysis = replace(found, study=replace(found.study, marking=self.marking))
        return self._analysis

    @property
    def true_scores(self):
        """In the units of the estimates."""
        return (self.scores - self.scores.mean()) * np.median(self.quality)

    def top_missed(self, top=10):
        scores = self.analysis.audit.standings.scores, self.scores
        return 1 - len(np.intersect1d(*(np.argsort(-each)[:top] for each in scores))) / top

    def true_reliability(self):
        return np.corrcoef(self.analysis.audit.standings.scores, self.scores)[0, 1] ** 2

    def misordered(self):
        """The share of pairs of items that are in the wrong order."""
        found, true = (
            np.subtract.outer(s, s) for s in (self.analysis.audit.standings.scores, self.scores)
        )
        return np.sum(found * true < 0) / (found.size - len(found))

    def coverage(self):
        standings, true = self.analysis.audit.standings, self.true_scores
        return np.mean((standings.low <= true) & (true <= standings.high))


def random_curve(seeds, measure, rounds, **panel):
    """The mean of a measure after each of so many random rounds."""
    found = []
    for seed in seeds:
        study, own, done = Panel(seed, **panel), [], 0
        for total in rounds:
            own.append(measure(study.random_round(ROUND * (total - done))))
            done = total
        found.append(own)
    return np.mean(found, axis=0)


def planned(seed, goal, rounds=6, **panel):
    """The study after so many planned rounds from nothing, and its last plan."""
    study = Panel(seed, **panel)
    for _ in range(rounds):
        study.follow(plan := study.plan(goal))
    return study, plan


def audited_newcomers(seed, goal="judges", each=20, rounds_before=6):
    """Who of 20 new judges is flagged, of whom the first two click at random; and their plan."""
    study = Panel(seed, judges=40, clickers=2).random_round(ROUND * rounds_before, range(20, 40))
    if plan := goal and study.plan(goal, 20 * each, range(20)):
        study.follow(plan)
    else:
        study.random_round(20 * each, range(20))
    return study.analysis.audit.grades.flagged[:20], plan
