from dataclasses import replace

import numpy as np
import pytest

from noisescope.engine.ranking import Votes, audit_votes, read_votes
from noisescope.engine.ranking.audit import cautions, findings
from noisescope.engine.ranking.audit.evidence.evidence import judge_evidence
from noisescope.engine.ranking.audit.grading.advice import advise
from support.conduct import KINDS, conduct_rates, misbehaving
from support.containers import delimited
from support.crowds import judges_of, labelling, scattered, swiss_noise
from support.votes import as_rows


def named(audit):
    found = audit.grades.conduct.findings.items()
    return {check.key: [*np.flatnonzero(each.named)] for check, each in found if each.named.any()}


@pytest.mark.slow
def test_each_kind_is_caught_at_150_votes_and_few_honest_judges_are_named():
    rates = conduct_rates(range(30))
    assert min(rates[kind] for kind in KINDS) >= 0.85
    assert rates["honest"] <= 0.02
    for shape in ({"planted": 0}, {"labelling": True}, {"planted": 0, "each": 40}):
        assert conduct_rates(range(15), **shape)["honest"] <= 0.02


def test_the_advice_and_the_evidence_fit_the_finding():
    votes, who = misbehaving(0, planted=1)
    (hasty,), (tired,) = who["ties"], who["declining"]
    votes = replace(votes, time=np.where(votes.judge == hasty, 3.0, votes.time))
    audit = audit_votes(votes)
    assert [check.key for check in audit.grades.conduct.against(hasty)] == ["too-fast", "ties"]
    assert advise(audit.grades, hasty).step == "Leave out"
    facts = " ".join(judge_evidence(audit, hasty).facts)
    assert f"Called {np.mean(votes.outcome[votes.judge == hasty] == 0.5):.0%} of pairs" in facts
    assert "median time for a vote is 3," in facts
    assert "later votes are much worse" in advise(audit.grades, tired).reason
    periods = judge_evidence(audit, tired).periods
    assert periods[0].low > periods[-1].quality
    odd = (audit.grades.flagged | audit.grades.conduct.named).sum()
    assert findings.headline(audit).startswith(f"{odd} of 40 judges need a look")


def test_copies_count_once_and_do_not_vouch_for_each_other():
    alone = labelling(0, 600, judges_of(10, random=1)).votes
    rows = np.flatnonzero(alone.judge == 0)
    votes = alone.take(np.concatenate([np.arange(len(alone)), rows, rows]))
    votes.judge[len(alone) :] = np.repeat([10, 11], len(rows))
    audit = audit_votes(replace(votes, judges=(*alone.judges, "Copy", "Second copy")))
    assert named(audit)["copying"] == [0, 10, 11]
    assert audit.grades.flagged[[0, 10, 11]].all()
    assert np.corrcoef(audit.standings.scores, audit_votes(alone).standings.scores)[0, 1] > 0.99
    assert f"on {len(rows)} of {len(rows)} shared tasks" in " ".join(cautions.cautions(audit))


def test_judges_who_share_a_taste_a_side_or_a_misreading_are_not_said_to_copy():
    rng, (left, right) = np.random.default_rng(0), np.triu_indices(10, 1)
    scores, taste = rng.normal(0, 1.5, (2, 10))
    gaps = scores[left] - scores[right]
    outcomes = [gaps * sign + rng.logistic(size=45) > 0 for sign in [1] * 12 + [-3] * 2]
    outcomes += [taste[left] > taste[right]] * 2 + [np.ones(45, bool)] * 2
    judge = np.repeat(np.arange(18), 45)
    columns = {"left": np.tile(left, 18), "right": np.tile(right, 18), "judge": judge}
    audit = audit_votes(Votes.from_arrays(**columns, outcome=np.concatenate(outcomes)))
    assert audit.grades.conduct.copying.checked.sum() >= 16
    assert "copying" not in named(audit)


def test_those_who_get_the_short_tasks_and_the_merely_quick_are_not_too_fast():
    votes = labelling(1, 400, judges_of(12)).votes
    is_short = np.isin(votes.left, votes.left[votes.judge == 0])
    time = np.where(is_short, 4.0, 60.0) / np.where(votes.judge == 1, 2.5, 1)
    assert "too-fast" not in named(audit_votes(replace(votes, time=time)))
    time[votes.judge == 2] = 0
    assert named(audit_votes(replace(votes, time=time)))["too-fast"] == [2]


def test_dates_and_not_rows_give_the_order_where_there_are_dates(write):
    votes, who = misbehaving(0, judges=12, each=300, planted=1)
    header, *rows = as_rows(votes)
    start = np.datetime64("2025-03-03T09:00:00")
    rows = [[*row, str(start + 60 * n)] for n, row in enumerate(rows)]
    audit = audit_votes(read_votes(write(delimited([[*header, "date"], *rows[::-1]]))))
    assert named(audit)["declining"] == [*who["declining"]]


@pytest.mark.parametrize("seed", range(3))
def test_noise_and_thin_studies_name_nobody(seed):
    thin = scattered(seed, 20, 60, judges_of(12), widths=0.5)
    for crowd in (swiss_noise(seed), scattered(seed, 10, 2000, ["random"] * 10), thin):
        assert named(audit := audit_votes(crowd.votes)) == {}
    assert "“Too fast” takes three judges" in " ".join(cautions.cautions(audit))


@pytest.mark.parametrize(("first", "second", "step"), [(0, 1, "Keep"), (1, 0, "Leave out")])
def test_a_retraining_that_worked_is_not_answered_with_leaving_out(write, first, second, step):
    """Judge 0 has it the wrong way round in one file, and Judge 1 guesses in both."""
    header, *rows = as_rows(scattered(0, 20, 2400, ("ordinary", "random", *["ordinary"] * 6)).votes)
    turned = [
        [judge, *((b, a) if judge == "Judge 0" else (a, b)), *rest] for judge, a, b, *rest in rows
    ]
    parts = turned[:1200], rows[1200:]
    files = [
        write(delimited([header, *parts[n]]), f"{name}.csv")
        for n, name in ((first, "a"), (second, "b"))
    ]
    audit = audit_votes(read_votes(files))
    retrained, guesser = map(audit.votes.judges.index, ("Judge 0", "Judge 1"))
    assert audit.grades.verdict(retrained).key == "disagrees"
    assert [advise(audit.grades, each).step for each in (retrained, guesser)] == [step, "Leave out"]


def test_an_audit_on_two_threads_is_the_audit_on_one(monkeypatch):
    def figures():
        audit = audit_votes(votes, leave_out=votes.judges[-1:])
        standings, grades = audit.standings, audit.grades
        arrays = standings.scores, standings.errors, audit.btl_ranks, grades.quality.low
        return [each.tolist() for each in arrays], named(audit), audit.reliability

    votes = misbehaving(0)[0]
    monkeypatch.setattr("noisescope.engine.ranking.models.posterior.propagation._BLOCK", 1000)
    alone = figures()
    monkeypatch.setattr("noisescope.engine.cores._FEWEST_ROWS", 0)
    assert (figures(), "copying" in alone[1]) == (alone, True)
