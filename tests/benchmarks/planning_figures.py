"""What planned rounds buy, how true their forecasts are, and how long planning takes."""

import time
import tracemalloc

import numpy as np

from noisescope.engine.ranking.analysis import Analysis
from noisescope.engine.ranking.audit.audit import audit_votes
from noisescope.engine.ranking.marks.marking import Marking
from noisescope.engine.ranking.planning.beliefs import Beliefs
from noisescope.engine.ranking.planning.plan import Request, plan_round
from support import crowds, rounds
from support.rounds import Panel

SEEDS, RANDOM_ROUNDS = range(1000, 1060), (6, 8, 10, 12, 14, 17, 20, 24)


def worth():
    for goal, sd, error in (
        ("top", 1.2, Panel.top_missed),
        ("order", 2, Panel.misordered),
        ("order", 1.2, Panel.misordered),
    ):
        studies = [rounds.planned(seed, goal, sd=sd)[0] for seed in SEEDS]
        curve = rounds.random_curve(SEEDS, error, RANDOM_ROUNDS, sd=sd)
        own = np.mean([*map(error, studies)])
        matched = np.interp(-own, np.maximum.accumulate(-curve), RANDOM_ROUNDS)
        off = np.array(
            [each.analysis.audit.reliability.value - each.true_reliability() for each in studies]
        )
        print(
            f"{goal}, sd {sd}: error {own:.3f} (random {curve[0]:.3f}), as {matched:.1f} random rounds; "
            f"coverage {np.mean([each.coverage() for each in studies]):.1%}; "
            f"reliability off by {off.mean():+.3f} on average, {np.abs(off).mean():.3f} in size"
        )


def clickers():
    seeds = range(1000, 1200)
    for goal in ("judges", None):
        found = [rounds.audited_newcomers(seed, goal) for seed in seeds]
        flagged = np.array([each[0] for each in found])
        told = (
            f"; forecast {np.mean([each[1].forecast.then for each in found]):.1%}" if goal else ""
        )
        print(
            f"New judges, {goal or 'random pairs'}: caught {flagged[:, :2].mean():.1%}, honest flagged {flagged[:, 2:].mean():.2%}{told}"
        )
    flagged = []
    for seed in seeds:
        study = Panel(seed, clickers=2)
        study.follow(study.plan("order"))
        flagged.append(study.follow(study.plan("judges", 220)).analysis.audit.grades.flagged)
    flagged = np.array(flagged)
    print(
        f"From nothing, 9 votes and then 11: caught {flagged[:, :2].mean():.1%}, honest flagged {flagged[:, 2:].mean():.2%}"
    )


def _wrong_grades(study):
    lines = [*study.marking.grades.values()]
    return np.mean(
        np.digitize(study.analysis.audit.standings.scores, lines)
        != np.digitize(study.true_scores, lines)
    )


def forecasts():
    """What is forecast to remain wrong after three more rounds at once, against what does."""
    truths = {
        "order": lambda study: 1 - study.true_reliability(),
        "top": Panel.top_missed,
        "grades": _wrong_grades,
    }
    for goal, truth in truths.items():
        for before in (2, 6):
            found = []
            for seed in SEEDS:
                study = Panel(seed)
                study.marking = Marking().grading({"Merit": 1.0, "Pass": -0.7})
                plan = study.random_round(180 * before).plan(goal, 540)
                study.follow(plan)
                found.append(
                    (
                        1 - plan.forecast.then,
                        truth(study),
                        1 - study.analysis.audit.reliability.value,
                    )
                )
            told, true, audited = np.array(found).T
            each = (
                f"; in one study, {np.mean(np.abs(told / audited - 1)):.0%} from the next audit's"
                if goal == "order"
                else ""
            )
            print(
                f"{goal} after {before} rounds: forecast {told.mean():.3f}, true {true.mean():.3f}, off by {told.mean() / true.mean() - 1:+.0%}{each}"
            )
    found = [_labels(seed) for seed in SEEDS]
    told, true, by_chance = np.mean(found, axis=0)
    print(
        f"tasks: forecast {told:.3f}, true {true:.3f}, off by {told / true - 1:+.0%}; random tasks {by_chance:.3f}"
    )


def _labels(seed, tasks=300, votes=300):
    study = Panel(seed, sd=1.4, items=2 * tasks)
    left = 2 * np.repeat(np.arange(tasks), 3)
    study.vote(study.rng.random((tasks, 20)).argsort(axis=1)[:, :3].ravel(), left, left + 1)

    def wrong():
        labels = study.analysis.labels
        return np.mean(labels.left_wins != (study.scores[labels.left] > study.scores[labels.right]))

    before, plan = study.cast, study.plan("tasks", votes)
    true = (study.follow(plan), wrong())[1]
    study.cast, left = before, 2 * study.rng.integers(tasks, size=votes)
    study.vote(np.arange(votes) % 20, left, left + 1)
    return 1 - plan.forecast.then, true, wrong()


def speed():
    for items, cast, votes in (
        (400, 4000, 1000),
        (1000, 10_000, 1000),
        (100_000, 500_000, 1000),
        (60, 2000, 100_000),
    ):
        judges = 100 if votes > 1000 else 20
        crowd = crowds.scattered(0, items, cast, crowds.judges_of(judges))
        start = time.perf_counter()
        analysis = Analysis.of_audit(audit_votes(crowd.votes))
        fitted = time.perf_counter()

        def plan(analysis=analysis, votes=votes):
            plan_round(Beliefs.of(analysis, (), analysis.audit.votes.judges), Request(votes))

        plan()
        planned = time.perf_counter()
        tracemalloc.start()
        plan(votes=min(votes, 1000))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(
            f"{votes:,} votes over {items:,} items: fit {fitted - start:.2f} s, plan and curve {planned - fitted:.2f} s, {peak / 1e6:.0f} MB for 1,000"
        )


def main():
    for part in (speed, forecasts, clickers, worth):
        part()
