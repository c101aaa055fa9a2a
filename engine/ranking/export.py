"""An audit as a workbook: the judges with the auditor's decisions, the ranking, and the notes."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from noisescope.engine.ranking import findings
from noisescope.engine.ranking.advice import ACTIONS, advise
from noisescope.engine.ranking.study import Analysis, Decision
from noisescope.engine.tables.writing import Sheet, write_sheets

_JUDGE_COLUMNS = (
    *("Judge", "Votes", "Quality", "Low", "High", "Verdict", "Borderline", "Suggested step"),
    *("Decision", "Note", "Left out", "Trusted"),
)
_ITEM_COLUMNS = (
    "Group",
    "Rank",
    "Item",
    "Score",
    "Low",
    "High",
    "Best rank",
    "Worst rank",
    "BTL rank",
)


def export_workbook(analysis: Analysis, path: Path) -> None:
    audit = analysis.audit
    summary = [
        findings.headline(audit),
        findings.chance_note(audit),
        findings.separation_note(audit),
    ]
    source = audit.votes.notes if analysis.study.files else ["The votes are simulated."]
    method = (
        f"Model: {audit.fit.model.label}. Ties: {audit.settings.ties}. Low and High bound a "
        "95% interval."
    )
    notes = ([note] for note in (*summary, method, *source, *analysis.cautions))
    sheets = {
        "Judges": Sheet(_JUDGE_COLUMNS, _judges(analysis), decimals=3),
        "Ranking": Sheet(_ITEM_COLUMNS, _items(analysis), decimals=3),
        "Notes": Sheet(["Notes"], notes),
    }
    write_sheets(path, sheets)


def _judges(analysis: Analysis) -> Iterable[Sequence[Any]]:
    audit, decisions = analysis.audit, analysis.study.decisions
    grades, quality = audit.grades, audit.grades.quality
    for judge in grades.order:
        name = audit.votes.judges[judge]
        decision = analysis.study.decision(name)
        yield (
            *(
                name,
                grades.votes[judge],
                quality.value[judge],
                quality.low[judge],
                quality.high[judge],
            ),
            *(
                grades.verdict(judge).label,
                "yes" * int(grades.borderline[judge]),
                advise(grades, judge).step,
            ),
            *_recorded(decision),
            *("yes" * int(marks[judge]) for marks in (audit.left_out, audit.trusted)),
        )
    for name in sorted(
        set(decisions) - set(audit.votes.judges)
    ):  # Hidden by a filter, but decided on.
        yield (name, *[""] * 7, *_recorded(decisions[name]))


def _recorded(decision: Decision) -> tuple[str, str]:
    return ACTIONS[decision.action] if decision.action else "", decision.note


def _items(analysis: Analysis) -> Iterable[Sequence[Any]]:
    audit, standings = analysis.audit, analysis.audit.standings
    columns = (
        *(
            standings.groups + 1,
            standings.ranks,
            audit.votes.items,
            standings.scores,
            standings.low,
        ),
        *(standings.high, standings.best_ranks, standings.worst_ranks, audit.plain_ranks),
    )
    return ([column[item] for column in columns] for item in standings.order)
