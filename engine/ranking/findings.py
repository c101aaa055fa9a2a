"""What an audit found, in plain words."""

import numpy as np

from noisescope.engine.arrays import Mask
from noisescope.engine.phrases import counted, listed, quoted
from noisescope.engine.ranking.audit import Audit
from noisescope.engine.ranking.comparison import kendall_tau
from noisescope.engine.ranking.verdicts import Verdict

TOP = 3
GOOD_SEPARATION, FAIR_SEPARATION = 0.8, 0.7


def headline(audit: Audit) -> str:
    """How many judges need a look, how many cannot be told, and whether the top depends on them."""
    grades, active = audit.grades, ~audit.left_out
    judges, flagged = int(active.sum()), int((grades.flagged & active).sum())
    unsure = int((active & (grades.verdicts == Verdict.UNSURE)).sum())
    if judges == 1 and not flagged:
        return f"{_leader(audit)} With only one judge, there is nobody to check them against."
    if grades.consensus == "two-camps":
        return (
            "The judges form two opposed camps. Mark a judge you trust to settle which way is up."
        )
    if grades.consensus == "none" and not flagged:
        return f"{_leader(audit)} The votes show too little agreement to grade the judges yet."

    of_all = f"of {counted(judges, 'remaining judge' if audit.left_out.any() else 'judge')}"
    need = f"{flagged:,} {of_all} need{'s' * (flagged == 1)} a look"
    opening = need if flagged else f"None {of_all} needs a look"
    if unsure:
        opening += f", {'and' if flagged else 'but'} {unsure:,} cannot be told yet"
    return f"{opening}. {_dependence(audit, flagged) or _leader(audit)}"


def _leader(audit: Audit) -> str:
    standings = audit.standings
    first = np.flatnonzero((standings.ranks == 1) & (standings.groups == 0))
    names = listed([quoted(audit.votes.items[item], 32) for item in first], most=2)
    where = " in the largest group" if standings.groups.any() else ""
    return f"{names} {'ranks' if len(first) == 1 else 'rank'} first{where}."


def _dependence(audit: Audit, flagged: int) -> str | None:
    after = audit.ranks_without_flagged
    if after is None:
        return None
    before, main = audit.standings.ranks, audit.standings.groups == 0
    depth, top = (TOP, "the top three") if main.sum() > TOP else (1, "the winner")
    was, now = main & (before <= depth), main & (after <= depth)
    if (was != now).any():
        change = "change" if depth > 1 else "changes"
    elif (before[was] != after[was]).any():
        change = "swap places"
    else:
        change = "stay the same" if depth > 1 else "stays the same"
    return f"Without {'that judge' if flagged == 1 else 'those flagged'}, {top} {change}."


def chance_amount(audit: Audit) -> str:
    expected = audit.grades.chance_flags
    return "under one flag" if expected < 0.75 else f"about {counted(round(expected), 'flag')}"


def chance_note(audit: Audit) -> str:
    return f"Chance alone would give {chance_amount(audit)} among as many honest judges."


def separation_note(audit: Audit) -> str:
    share = audit.standings.separation
    advice = "too few votes to rely on the order"
    if share >= GOOD_SEPARATION:
        advice = "enough votes for the broad order"
    elif share >= FAIR_SEPARATION:
        advice = "more votes would help"
    return f"Reliability {share:.2f}: {advice}."


SEPARATION_EXPLAINED = (
    "Reliability (scale separation) is the share of the spread in the scores that is real, rather "
    "than due to having few votes. From 0.8, a repeat of the study would give much the same order."
)


def warnings(audit: Audit) -> list[str]:
    """What would make a reader misread the whole ranking."""
    return [*_about_fit(audit), *_about_groups(audit)]


def cautions(audit: Audit) -> list[str]:
    """The warnings, and whatever else about these votes a careful reader should know."""
    return [*warnings(audit), *_about_items(audit), *_about_judges(audit)]


def truth_note(audit: Audit) -> str | None:
    tau = kendall_tau(audit.standings.scores, audit.votes, audit.known)
    return None if tau is None else f"Kendall τ against the truth: {tau:.3f}."


def _about_fit(audit: Audit) -> list[str]:
    if audit.fit.converged:
        return []
    if not audit.settings.priors and not audit.fit.model.is_spectral:
        return [
            "The fit did not converge. Without priors there is no best fit where an item never "
            "loses or never wins, or a judge is never wrong, so the scores' sizes mean nothing."
        ]
    return ["The fit did not converge, so the scores are approximate."]


def _names(names: tuple[str, ...], chosen: Mask) -> str:
    some = [quoted(names[index], 32) for index in np.flatnonzero(chosen)[:3]]
    return listed(some, 3, int(chosen.sum()))


def _about_groups(audit: Audit) -> list[str]:
    items, groups = audit.votes.items, audit.standings.groups
    count = int(groups.max()) + 1
    if count == 1:
        return []
    named = [f"group {g + 1} ({_names(items, groups == g)})" for g in range(min(count, 3))]
    return [
        f"The items fall into {count:,} groups that no vote connects, so each is ranked on its "
        f"own and scores cannot be compared between them: {listed(named, 3, count)}."
    ]


def _about_items(audit: Audit) -> list[str]:
    items, notes = audit.votes.items, []
    beats = audit.fit.contests.beats
    won, lost = beats.sum(axis=1), beats.sum(axis=0)
    for chosen, never in (((won > 0) & (lost == 0), "lost"), ((lost > 0) & (won == 0), "won")):
        if chosen.any():
            notes.append(
                f"{_names(items, chosen)} never {never}. The votes show which way such an item "
                "lies from its opponents, but not how far."
            )
    return notes


def _about_judges(audit: Audit) -> list[str]:
    judges, grades, notes = audit.votes.judges, audit.grades, []
    if audit.left_out.any():
        notes.append(f"Left out of the ranking: {_names(judges, audit.left_out)}.")
    cast = grades.votes * ~audit.left_out
    dominant = (audit.fit.weights < 0.8) & (cast > 0.2 * cast.sum())
    if dominant.any():
        notes.append(
            f"{_names(judges, dominant)} cast {cast[dominant].sum() / cast.sum():.0%} "
            "of the votes. "
            "Those are weighed down, so that no single judge becomes the consensus."
        )
    if (grades.decisive == 0).any():
        notes.append(
            f"{_names(judges, grades.decisive == 0)} only ever called ties, which say "
            "nothing about "
            "a judge's quality."
        )
    if grades.consensus == "none" and len(judges) > 1:
        notes.append(
            "The judges cannot be graded: the others' votes hardly predict each judge's. Too few "
            "votes give this, and so does adaptive pairing, which shows only closely matched items."
        )
    elif grades.consensus == "two-camps":
        notes.append(
            f"Two opposed camps: {_names(judges, grades.quality.high < 0)} vote against "
            f"{_names(judges, grades.quality.low > 0)}. The ranking could as well be upside down."
        )
    elif grades.turned and audit.fit.model.reverses_judges:
        notes.append("The trusted judges oppose the majority, so the ranking follows them.")
    elif grades.turned:
        notes.append(
            f"The trusted judges oppose the majority, but {audit.fit.model.label} cannot "
            "follow them."
        )
    elif (grades.verdicts == Verdict.REVERSED).any() and not audit.trusted.any():
        notes.append(
            "“Reversed” assumes that most judges are honest: the majority says which way is up."
        )
    if grades.accuracy.fails.any():
        notes.append(
            f"{_names(judges, grades.accuracy.fails)} did no better than a coin, or clearly "
            "worse than the rest, on the known answers, and so cannot be called Reliable."
        )
    return notes
