"""What an audit found, in plain words."""

import numpy as np

from noisescope.engine.arrays import Mask
from noisescope.engine.phrases import counted, listed, quoted
from noisescope.engine.ranking.audit import Audit
from noisescope.engine.ranking.comparison import kendall_tau
from noisescope.engine.ranking.verdicts import Verdict

TOP = 3
GOOD_SEPARATION, FAIR_SEPARATION = 0.8, 0.7


def headline(audit: Audit, *, for_auditor: bool = True) -> str:
    """How many judges need a look, how many cannot be told, and whether the top depends on them."""
    grades, active = audit.grades, ~audit.left_out
    judges, flagged = int(active.sum()), int((grades.flagged & active).sum())
    unsure = int((active & (grades.verdicts == Verdict.UNSURE)).sum())
    leaning = f" {counted(flagged, 'judge')} lean{'s' * (flagged == 1)} to one side." * bool(
        flagged
    )
    if judges == 1:
        return (
            f"{_leader(audit)} With only one judge, there is nobody to check them against.{leaning}"
        )
    if grades.consensus == "two-camps":
        remedy = "Mark one you trust to settle" if for_auditor else "The votes alone cannot say"
        return f"The judges form two opposed camps. {remedy} which way is up.{leaning}"
    if grades.consensus == "none":
        return (
            f"{_leader(audit)} The votes show too little agreement to grade the judges "
            f"yet.{leaning}"
        )

    everyone = counted(judges, "remaining judge" if audit.left_out.any() else "judge")
    if unsure == judges:
        return f"None of the {everyone} can be told good or poor yet. {_leader(audit)}"
    need = f"{flagged:,} of {everyone} need{'s' * (flagged == 1)} a look"
    opening = need if flagged else f"None of {everyone} needs a look"
    if unsure:
        opening += f", {'and' if flagged else 'but'} {unsure:,} cannot be told yet"
    return f"{opening}. {_dependence(audit, flagged) or _leader(audit)}"


def _leader(audit: Audit) -> str:
    standings = audit.standings
    first = np.flatnonzero((standings.ranks == 1) & (standings.groups == 0))
    names = listed([quoted(audit.votes.items[item], 32) for item in first], most=2)
    where = " in the largest group" if standings.groups.any() else ""
    if len(first) > 1:
        return f"{names} share first place{where}."
    is_clear = standings.worst_ranks[first[0]] == 1
    return f"{names} ranks first{where}." if is_clear else f"{names} leads{where}, but not clearly."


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
    return f"Without {'the flagged judge' if flagged == 1 else 'those flagged'}, {top} {change}."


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
    if audit.grades.consensus == "two-camps":
        advice = "but the order may be upside down"
    return f"Reliability {share:.2f}: {advice}."


SEPARATION_EXPLAINED = (
    "Reliability (scale separation) is the share of the spread in the scores that is real, rather "
    "than due to having few votes. From 0.8, a repeat of the study would give much the same order."
)


def warnings(audit: Audit) -> list[str]:
    """What would make a reader misread the whole ranking."""
    return [*_about_fit(audit), *_about_groups(audit), *_about_direction(audit)]


def cautions(audit: Audit) -> list[str]:
    """The warnings, and whatever else about these votes a careful reader should know."""
    return [*warnings(audit), *_about_items(audit), *_about_judges(audit)]


def truth_note(audit: Audit) -> str | None:
    tau = kendall_tau(audit.standings.scores, audit.votes, audit.known)
    return None if tau is None else f"Kendall τ against the truth: {tau:.3f}."


def _about_fit(audit: Audit) -> list[str]:
    if audit.fit.converged:
        return []
    if not audit.settings.priors and not audit.fit.model.scorer:
        return [
            "The fit did not converge. Without priors there is no best fit where an item never "
            "loses or never wins, or a judge is never wrong, so the scores' sizes mean nothing."
        ]
    return ["The fit did not converge, so the scores are approximate."]


def _names(names: tuple[str, ...], chosen: Mask) -> str:
    some = [quoted(names[index], 32) for index in np.flatnonzero(chosen)[:3]]
    return listed(some, 3, int(chosen.sum()))


def _about_direction(audit: Audit) -> list[str]:
    grades, notes = audit.grades, []
    trusted = audit.trusted & ~audit.left_out
    if grades.turned:
        model = audit.fit.model
        result = (
            "so the ranking follows them"
            if model.reverses_judges
            else f"but {model.label} cannot follow them"
        )
        notes.append(f"The trusted judges oppose the majority, {result}.")
    elif trusted.any() and not grades.anchored:
        notes.append(
            "The trusted judges' votes are too few, too noisy or too divided to say "
            "which way is up, "
            "so the majority still does."
        )
    checked, right = grades.accuracy.checked.sum(), grades.accuracy.right.sum()
    if checked / 2 - right > 1.5 * np.sqrt(checked):  # Three standard errors worse than a coin.
        notes.append(
            f"Only {right / checked:.0%} of votes match the known answers. Either the votes or the "
            "answers may have been read the wrong way round."
        )
    return notes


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
    elif (grades.verdicts == Verdict.REVERSED).any() and not grades.anchored:
        notes.append(
            "“Reversed” means against the majority, which is assumed to be right. On a matter of "
            "taste, an honest minority is flagged too."
        )
    if grades.accuracy.fails.any():
        notes.append(
            f"{_names(judges, grades.accuracy.fails)} did no better than a coin, or clearly "
            "worse than the rest, on the known answers, and so cannot be called Reliable."
        )
    return notes
