"""How well conduct is checked, and how good and how quick the labels are."""

import time

import numpy as np
import pandas as pd
from benchmarks.measuring import seconds
from crowdkit.aggregation import DawidSkene

from noisescope.engine.ranking import audit_votes
from noisescope.engine.ranking.labels.labelling import Consensus
from noisescope.engine.ranking.labels.tasks import Labels
from noisescope.engine.ranking.models.posterior.design import Design
from noisescope.engine.ranking.models.posterior.posterior import infer
from support.conduct import conduct_rates
from support.crowds import judges_of, label_rates, labelling


def dawid_skene(crowd):
    """The share of its labels that is right, and its time. The sides are its two classes."""
    votes = crowd.votes
    frame = pd.DataFrame({"task": votes.left, "worker": votes.judge, "label": votes.outcome})
    start = time.perf_counter()
    labels = DawidSkene().fit_predict(frame)
    elapsed, left = time.perf_counter() - start, labels.index.to_numpy()
    return np.mean(labels.to_numpy() == (crowd.scores[left] > crowd.scores[left + 1])), elapsed


def own_labels(crowd):
    start = time.perf_counter()
    labels = Labels.of(audit_votes(crowd.votes))
    elapsed, truth = (
        time.perf_counter() - start,
        crowd.scores[labels.left] > crowd.scores[labels.right],
    )
    return np.mean(labels.left_wins == truth), elapsed


def beside_dawid_skene():
    for tasks, count in ((100, 30), (1000, 30), (10_000, 3), (100_000, 1)):
        crowds = [labelling(1000 + seed, tasks, judges_of(30, 3, 1, 2)) for seed in range(count)]
        for labeller in (own_labels, dawid_skene):
            right, elapsed = np.mean([*map(labeller, crowds)], axis=0)
            print(f"{tasks:,} tasks, {labeller.__name__}: {right:.1%} right in {elapsed:.2f} s")


def main():
    beside_dawid_skene()
    for shape in ({}, {"labelling": True}):
        print(shape, conduct_rates(range(1000, 1050), **shape))
        print(shape, "with none planted", conduct_rates(range(1000, 1050), planted=0, **shape))
    print(label_rates(labelling(seed, 1000, judges_of(30, 3, 1, 2)) for seed in range(1000, 1030)))
    audit = audit_votes(votes := labelling(0, 100_000, judges_of(30, 3, 1, 2)).votes)
    fit = seconds(lambda: infer(Design.of(votes)))
    labels = seconds(lambda: Consensus.of(audit).labels.order)
    print(f"100,000 tasks: the fit {fit:.2f} s; labels and agreement {labels:.2f} s more")
