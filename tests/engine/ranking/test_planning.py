"""Plans: how they are dealt, what they choose, and whether their forecasts come true."""

from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from noisescope.engine.errors import InputError
from noisescope.engine.ranking import Settings, audit_votes
from noisescope.engine.ranking.analysis import Analysis, analyse
from noisescope.engine.ranking.data.known_answers import KnownAnswers, TaskAnswer
from noisescope.engine.ranking.examples import comparing_models, labelling_answers, marking_essays
from noisescope.engine.ranking.planning import precision
from noisescope.engine.ranking.planning.beliefs import Beliefs
from noisescope.engine.ranking.planning.goals import GOALS
from noisescope.engine.ranking.planning.plan import Request, plan_round
from noisescope.engine.ranking.planning.studies import beliefs_in, usual_votes, with_next_round
from noisescope.engine.ranking.study import Study
from support import rounds
from support.rounds import Panel


def names(noun, number):
    return [f"{noun} {n}" for n in range(number)]


def from_nothing(items, judges, votes, **more):
    beliefs = Beliefs.of(None, names("Item", items), names("Judge", judges))
    return plan_round(beliefs, Request(votes, **more), look_ahead=False)


def asked(plan):
    return [(judge, frozenset(ends), task) for judge, *ends, task in plan.pairs.iter_rows()]


def parts_of(plan, items):
    ends = [plan.pairs[side].str.extract(r"(\d+)").cast(int) for side in ("left", "right")]
    graph = sparse.coo_array((np.ones(len(plan.pairs)), ends), shape=(items, items))
    return connected_components(graph, directed=False)[0]


@pytest.fixture(scope="module")
def panel():
    return Panel(0, clickers=2).random_round(540)


@settings(max_examples=40)
@given(st.integers(2, 14), st.integers(1, 7), st.floats(0, 1), st.integers(0, 9))
def test_any_first_round_is_even_connected_and_has_no_pair_twice(items, judges, share, seed):
    room = judges * items * (items - 1) // 2
    votes = round(items - 1 + share * (room - items + 1))
    plan = from_nothing(items, judges, votes, seed=seed)
    assert len(set(asked(plan))) == votes
    assert (plan.pairs["left"] != plan.pairs["right"]).all()
    loads = Counter(plan.pairs["judge"])
    assert max(loads.values()) - min(loads[judge] for judge in names("Judge", judges)) <= 1
    assert parts_of(plan, items) == 1
    assert (np.diff(plan.forecast.values) >= 0).all()


@pytest.mark.parametrize("items", [60, 401, 3000])
def test_the_fewest_votes_that_can_connect_the_items_do(items):
    assert parts_of(from_nothing(items, 7, items - 1), items) == 1
    with pytest.raises(InputError, match=f"at least {items - 1:,} votes to connect"):
        from_nothing(items, 7, items - 2)


@pytest.mark.parametrize("goal", ["order", "top", "judges"])
def test_sides_are_balanced_and_everyone_can_be_checked_against_others(panel, goal):
    plan = panel.plan(goal, 400)
    pairs, scores = (
        plan.pairs,
        dict(zip(panel.items, panel.analysis.audit.standings.scores, strict=True)),
    )
    left, right = Counter(pairs["left"]), Counter(pairs["right"])
    assert max(abs(left[item] - right[item]) for item in panel.items) <= 3
    for own in pairs.partition_by("judge"):
        favoured = sum(scores[a] > scores[b] for a, b in own.select("left", "right").iter_rows())
        assert abs(favoured - 10) <= 2
    before = {
        (panel.judges[j], frozenset((panel.items[a], panel.items[b])), None)
        for a, b, j, _ in panel.cast.T
    }
    assert before.isdisjoint(asked(plan))


def test_after_a_first_round_nearly_every_vote_can_be_graded():
    study = Panel(1)
    grades = study.follow(study.plan()).analysis.audit.grades
    assert (grades.compared == grades.votes).all()


def test_a_plan_is_repeatable_and_looking_ahead_does_not_change_it(panel):
    beliefs = Beliefs.of(panel.analysis, (), panel.judges)
    far, near, other = (
        plan_round(beliefs, Request(100, seed=seed), look_ahead=ahead)
        for seed, ahead in ((0, True), (0, False), (1, False))
    )
    assert sorted(map(str, asked(far))) == sorted(map(str, asked(near)))
    assert far.pairs.equals(near.pairs)
    assert (far.forecast.then, far.forecast.votes[-1]) == (near.forecast.then, 300)
    assert not other.pairs.equals(near.pairs)


def test_the_gain_of_a_vote_is_the_fall_in_weighted_variance_that_a_new_inverse_gives(panel):
    items = Beliefs.of(panel.analysis, (), panel.judges).items
    links, weights = items.links.toarray(), np.random.default_rng(0).random(60)
    links += links.T
    matrix = np.diag(links.sum(axis=1) + 1 / items.prior_variance) - links
    about_the_mean = np.eye(60) - weights / weights.sum()

    def loss(matrix):
        return weights @ np.diag(about_the_mean @ np.linalg.inv(matrix) @ about_the_mean.T)

    gap = np.eye(60)[3] - np.eye(60)[40]
    (gain,) = precision.Joint(items).gains(np.array([3]), np.array([40]), np.array([0.2]), weights)
    assert gain == pytest.approx(loss(matrix) - loss(matrix + 0.2 * np.outer(gap, gap)))


def test_the_forecast_of_the_top_matches_drawing_truths_and_estimates(panel):
    plan = panel.plan("top")
    items, rng = plan.goal.beliefs.items, np.random.default_rng(0)
    left = plan.goal.precision.variances / precision.Joint(items).variances
    moved, rest = (
        np.sqrt(items.variances * s) * rng.normal(size=(4000, 60)) for s in (1 - left, left)
    )
    found, true = (
        np.argsort(np.argsort(-each)) < 10
        for each in (items.scores + moved, items.scores + moved + rest)
    )
    assert plan.forecast.then == pytest.approx((found & true).sum(axis=1).mean() / 10, abs=0.02)


def test_a_round_for_the_top_dwells_on_the_items_near_that_line(panel):
    pairs, ranks = panel.plan("top").pairs, panel.analysis.audit.standings.ranks
    shown = [ranks[panel.items.index(name)] for name in (*pairs["left"], *pairs["right"])]
    assert np.mean(np.array(shown) <= 25) > 0.85


def test_a_round_for_the_grades_dwells_on_the_items_whose_grade_is_in_doubt():
    analysis = analyse(study := marking_essays())
    plan = plan_round(beliefs_in(study, analysis), Request(120, "grades"))
    crossing = [*np.array(analysis.audit.votes.items)[analysis.marks.crossing]]
    share = pl.concat([plan.pairs["left"], plan.pairs["right"]]).is_in(crossing).mean()
    assert len(crossing) == 20  # Half of the essays.
    assert share > 0.85
    assert 0.8 < plan.forecast.now < plan.forecast.then < 1


def test_those_in_doubt_get_easy_pairs_and_the_others_close_ones():
    study = Panel(2, judges=24).random_round(2400, range(20))
    plan, doubt = study.plan("judges", 240), study.judges[20:]
    gaps = np.abs(
        np.subtract(
            *(
                study.scores[plan.pairs[s].str.extract(r"(\d+)").cast(int)]
                for s in ("left", "right")
            )
        )
    )
    is_new = plan.pairs["judge"].is_in(doubt).to_numpy()
    assert plan.is_probe[is_new].all()
    assert gaps[is_new].mean() > 3 > 1 > gaps[~plan.is_probe].mean()
    assert plan.is_probe[~is_new].mean() < 0.2


def test_the_uncertain_tasks_go_to_judges_who_have_not_seen_them():
    analysis = analyse(study := labelling_answers())
    labels, votes = analysis.labels, analysis.audit.votes
    settled = labels.answer(labels.order[0], left_wins=True)
    study = replace(study, labelling=study.labelling.ruling(settled, stands=True)).leaving_out(
        ["Labeller 5"], True
    )
    beliefs = beliefs_in(study, analysis := analyse(study))
    assert [key for key, goal in GOALS.items() if not goal.lacks(beliefs)] == ["tasks", "judges"]
    plan, labels = plan_round(beliefs, Request(70, "tasks")), analysis.labels
    seen = {(votes.judges[j], votes.tasks[t]) for j, t in zip(votes.judge, votes.task, strict=True)}
    assert seen.isdisjoint(plan.pairs.select("judge", "task").iter_rows())
    assert Counter(plan.pairs["judge"]) == {f"Labeller {n}": 10 for n in (1, 2, 3, 4, 6, 7, 8)}
    sure = {labels.prompt(task): labels.confidence[task] for task in range(len(labels))}
    chosen = [sure[task] for task in plan.pairs["task"].filter(~plan.is_probe)]
    assert settled.task not in plan.pairs["task"].filter(~plan.is_probe)
    assert np.mean(chosen) < 0.7 < np.mean([*sure.values()])
    assert plan.forecast.now == pytest.approx(labels.confidence.mean(), abs=0.005)


def test_where_answers_differ_by_prompt_only_tasks_that_exist_are_asked():
    analysis = analyse(study := comparing_models())
    labels, plan = analysis.labels, plan_round(beliefs_in(study, analysis), Request(130))
    existing = {(frozenset(labels.sides(task)), labels.prompt(task)) for task in range(len(labels))}
    assert {each[1:] for each in asked(plan)} <= existing


def test_a_task_whose_known_answer_is_a_side_keeps_its_sides():
    known = KnownAnswers("Gold", by_task=frozenset(TaskAnswer(f"Q{n}", "A") for n in range(1, 301)))
    analysis = analyse(study := replace(labelling_answers(), known=known))
    labels, plan = analysis.labels, plan_round(beliefs_in(study, analysis), Request(80, "judges"))
    lefts = {labels.prompt(task): labels.sides(task)[0] for task in range(len(labels))}
    assert all(lefts[task] == left for left, task in plan.pairs.select("left", "task").iter_rows())


def test_new_items_are_joined_to_the_rest_and_get_the_most_votes(panel):
    beliefs = Beliefs.of(panel.analysis, ["New 1", "Item 3", "New 2"], panel.judges)
    plan = plan_round(beliefs, Request(20))
    shown = Counter([*plan.pairs["left"], *plan.pairs["right"]])
    assert {name for name, _ in shown.most_common(2)} == {"New 1", "New 2"}
    assert plan.cautions == ()
    assert "still be in 2 groups" in plan_round(beliefs, Request(1)).cautions[0]


def test_a_later_round_repeats_nothing_that_is_still_out():
    study = Study()
    for _ in range(2):
        analysis = analyse(study)
        study = with_next_round(study, plan_round(beliefs_in(study, analysis), Request(240)))
    one, other = (
        {(j, frozenset(e)) for j, *e, _ in r.pairs.iter_rows()} for r in study.collecting.rounds
    )
    assert len(one | other) == 480


def test_the_last_pairs_can_be_had_and_then_no_more():
    study = Panel(3, items=5, judges=3).random_round(20)
    had = {(j, frozenset((a, b))) for a, b, j, _ in study.cast.T}
    assert usual_votes(Beliefs.of(study.analysis, (), study.judges)) == 30 - len(had)
    assert len(set(asked(study.plan(votes=30 - len(had))))) == 30 - len(had)
    with pytest.raises(InputError, match=f"Only {30 - len(had)} more votes can be had"):
        study.plan(votes=31 - len(had))


@pytest.mark.parametrize("goal", ["order", "top", "judges"])
@pytest.mark.parametrize("shape", ["one vote", "noise", "one judge", "landslide", "no priors"])
def test_thin_lopsided_and_noisy_studies_get_a_sound_plan(goal, shape):
    study = Panel(4, sd={"noise": 0, "landslide": 30}.get(shape, 1.2), items=12, judges=5)
    study.random_round(1 if shape == "one vote" else 60, [0] if shape == "one judge" else None)
    analysis = study.analysis
    if shape == "no priors":
        analysis = Analysis.of_audit(audit_votes(analysis.audit.votes, Settings(priors=False)))
    plan = plan_round(Beliefs.of(analysis, (), study.judges), Request(40, goal, 3))
    assert len(set(asked(plan))) == 40
    assert ((plan.forecast.values >= 0) & (plan.forecast.values <= 1)).all()
    if shape == "noise":
        assert "is a guess" in " ".join(plan.cautions)


def test_the_forecast_starts_from_the_audits_own_reliability(panel):
    assert panel.plan().forecast.now == pytest.approx(panel.analysis.audit.reliability.value)


def test_many_items_are_planned_without_a_matrix_of_them(monkeypatch):
    study = Panel(5, items=410).random_round(2000)
    beliefs = Beliefs.of(study.analysis, (), study.judges)
    monkeypatch.setattr(precision, "Joint", None)
    plan = plan_round(beliefs, Request(600), look_ahead=False)
    reached = study.follow(plan).analysis.audit.reliability.value
    assert 1 - plan.forecast.then == pytest.approx(1 - reached, rel=0.15)


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        (Request(0), "from 1 to 100,000 votes"),
        (Request(50, "top", 12), "top can hold from 1 to 11"),
        (Request(50, "judges"), "only votes can show"),
        (Request(50, "grades"), "No grade boundaries"),
        (Request(50, "tasks"), "not of tasks"),
    ],
)
def test_a_round_that_cannot_be_planned_says_why(request_, message):
    with pytest.raises(InputError, match=message):
        plan_round(Beliefs.of(None, names("Item", 12), ["Ann"]), request_)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("goal", "sd", "error", "matched"),
    [("top", 1.2, Panel.top_missed, 11), ("order", 2, Panel.misordered, 8)],
)
def test_six_planned_rounds_match_many_random_ones_and_stay_honest(goal, sd, error, matched):
    seeds = range(12)
    studies = [rounds.planned(seed, goal, sd=sd)[0] for seed in seeds]
    (by_chance,) = rounds.random_curve(seeds, error, [matched], sd=sd)
    assert np.mean([*map(error, studies)]) <= by_chance
    assert np.mean([each.coverage() for each in studies]) >= 0.9
    off = [each.analysis.audit.reliability.value - each.true_reliability() for each in studies]
    assert abs(np.mean(off)) <= 0.05


@pytest.mark.slow
def test_probes_catch_random_clickers_in_twenty_votes():
    flagged = np.array([rounds.audited_newcomers(seed)[0] for seed in range(100, 140)])
    assert flagged[:, :2].mean() >= 0.8
    assert flagged[:, 2:].mean() <= 0.015
