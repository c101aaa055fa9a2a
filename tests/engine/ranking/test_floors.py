"""The least that the default settings must achieve. Never loosen these."""

from dataclasses import replace

import numpy as np
import pytest

from noisescope.engine.ranking import Settings, Verdict, audit_votes, read_known, read_votes
from noisescope.engine.ranking.comparison import held_out_log_loss, kendall_tau
from support.floors import HONEST, MIXED, PAPER_ROWS, crowd_rates, paper_tau, rogue_trial

CROWDS = 40


def mixed(votes_each):
    return crowd_rates(replace(MIXED, votes_each=votes_each), CROWDS)


def test_reading_level(data):
    folder = data / "ranking" / "reading_level"
    votes, truth = read_votes(folder / "votes.csv"), read_known(folder / "truth.csv")
    assert kendall_tau(audit_votes(votes).standings.scores, votes, truth) >= 0.355
    assert held_out_log_loss(votes, Settings()) <= 0.505


def test_llmfao(data):
    votes = read_votes(data / "ranking" / "llmfao" / "crowd-comparisons.csv")
    assert held_out_log_loss(votes, Settings()) <= 0.53
    grades = audit_votes(votes).grades
    assert {grades.verdict(votes.judges.index(worker)) for worker in ("20", "32")} == {
        Verdict.ONE_SIDED
    }


@pytest.mark.parametrize(
    ("source", "judge"),
    [
        ("", "gpt4_pair"),
        ("", "expert_42"),
        ("gpt4_pair.jsonl", "gpt4_pair"),
        ("human.jsonl", "expert_42"),
    ],
)
def test_mt_bench_has_no_false_one_sided_judge(data, source, judge):
    votes = read_votes(data / "ranking" / "mt_bench" / source)
    assert audit_votes(votes).grades.verdict(votes.judges.index(judge)) is not Verdict.ONE_SIDED


@pytest.mark.parametrize(
    ("recipe", "floor"), list(zip(PAPER_ROWS, (0.925, 0.72, 0.87), strict=True))
)
def test_the_papers_synthetic_rows(recipe, floor):
    assert paper_tau(recipe) >= floor


def test_a_rogue_with_half_the_votes_does_not_take_over():
    tau, flagged = np.mean([rogue_trial(seed) for seed in range(30)], axis=0)
    assert tau >= 0.80
    assert flagged > 0.5


@pytest.mark.parametrize("votes_each", [10, 20, 50])
def test_the_mixed_crowd_is_judged_fairly(votes_each):
    rates = mixed(votes_each)
    assert rates.flagged["ordinary"] <= 0.02
    assert rates.reliable["random"] <= 0.05
    assert rates.judge_coverage >= 0.90


@pytest.mark.parametrize(("votes_each", "floor"), [(20, 0.50), (50, 0.85)])
def test_random_clickers_are_caught(votes_each, floor):
    assert mixed(votes_each).flagged["random"] >= floor


@pytest.mark.parametrize("votes_each", [10, 20, 50, 100, 200])
def test_an_honest_crowd_gets_few_flags_and_about_as_many_as_predicted(votes_each):
    rates = crowd_rates(replace(HONEST, votes_each=votes_each), CROWDS // 2)
    assert rates.flagged["ordinary"] <= 0.03
    assert rates.predicted_chance == pytest.approx(rates.flagged["ordinary"], abs=0.01)


def test_item_intervals_cover_the_truth():
    assert mixed(20).item_coverage >= 0.90


def test_judge_intervals_cover_the_truth_at_ten_votes_per_item():
    assert crowd_rates(replace(MIXED, items=400, votes_each=20), CROWDS // 4).judge_coverage >= 0.90
