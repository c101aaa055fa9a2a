"""An audit as a workbook: the judges with the auditor's decisions, the ranking, and the notes."""

import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import xlsxwriter

from noisescope.engine.errors import InputError
from noisescope.engine.ranking import findings
from noisescope.engine.ranking.advice import ACTIONS, advise
from noisescope.engine.ranking.study import Analysis, Decision
from noisescope.engine.storage import write_atomically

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
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        _sheet(book, "Judges", _JUDGE_COLUMNS, _judges(analysis))
        _sheet(book, "Ranking", _ITEM_COLUMNS, _items(analysis))
        _sheet(
            book,
            "Notes",
            ["Notes"],
            ([note] for note in (*summary, method, *source, *analysis.cautions)),
        )
    try:
        write_atomically(path, content.getvalue())
    except OSError as error:
        raise InputError(
            f"{path.name} could not be saved: {error.strerror}. If it is open in another "
            "program, close it."
        ) from error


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


def _sheet(book: Any, title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Text is written as text, so that a name such as =SUM(A1) never becomes a formula."""
    sheet = book.add_worksheet(title)
    sheet.write_row(0, 0, header, book.add_format({"bold": True}))
    for number, row in enumerate(rows, 1):
        for place, cell in enumerate(row):
            if not isinstance(cell, str):
                sheet.write_number(number, place, round(float(cell), 3))
            elif cell:
                sheet.write_string(number, place, cell)
    sheet.freeze_panes(1, 0)
    sheet.autofit()
