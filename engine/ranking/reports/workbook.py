"""An audit as tables: the judges with the auditor's decisions, the ranking, and the notes."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from noisescope.engine.errors import InputError
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.ranking.analysis import Analysis
from noisescope.engine.ranking.audit import findings
from noisescope.engine.ranking.audit.grading.advice import ACTIONS, advise
from noisescope.engine.ranking.files.sheets import Join
from noisescope.engine.ranking.reports import provenance
from noisescope.engine.ranking.reports.comparisons import Comparisons
from noisescope.engine.ranking.reports.labels import labels_sheet
from noisescope.engine.ranking.reports.pseudonyms import CODES_EXPLAINED, judge_codes, with_codes
from noisescope.engine.ranking.study import Decision
from noisescope.engine.tables.writing import Sheet, write_sheets

_JUDGE_COLUMNS = (
    *("Judge", "Votes", "Quality", "Low", "High", "Verdict", "Borderline", "Suggested step"),
    *("Decision", "Note", "Left out", "Trusted", "Conduct"),
)
_KEY = (
    "Quality is 1 for the median judge, 0 for a coin, and below 0 for choosing the other way. "
    "Low and High bound a 95% interval.",
    "A flag is a reason to look at someone's votes. It does not show carelessness or dishonesty.",
)


def export_workbook(
    analysis: Analysis,
    path: Path,
    first: str = "Judges",
    *,
    coded: bool = False,
    progress: Progress = UNWATCHED,
) -> None:
    """`first` names a sheet: all that a .csv holds, and a workbook's first sheet."""
    shown = with_codes(analysis) if coded else analysis
    audit, marks, compared = shown.audit, shown.marks, Comparisons.of(analysis, shown, progress)
    notes = (
        findings.headline(audit, for_auditor=False),
        findings.chance_note(audit),
        findings.reliability_note(audit),
        *filter(None, [findings.classical_note(audit)]),
        *_KEY,
        *filter(None, [marks.meaning, marks.tally]),
        *marks.warnings,
        *filter(None, [analysis.unvoted_note]),
        *compared.notes,
        *([CODES_EXPLAINED] if coded else []),
        *(audit.votes.notes if shown.study.files else ["The votes are simulated."]),
        *shown.sheet_notes,
        *shown.cautions,
    )

    def inputs() -> Iterator[Sequence[str]]:
        for name, text in provenance.sources(analysis, shown, progress):
            yield from ((name, line) for line in text.splitlines())
        yield from provenance.settings(shown)

    sheets = {
        "Judges": Sheet(_titles(_JUDGE_COLUMNS, shown.judge_join), _judges(shown), decimals=3),
        "Ranking": _ranking(shown),
        **compared.sheets(),
        "Notes": Sheet(["Notes"], ([note] for note in notes)),
        "Inputs": Sheet(["Input", "Detail"], inputs()),
    }
    if shown.consensus is not None:
        sheets["Labels"] = labels_sheet(shown, shown.labels.order.tolist())
    if first not in sheets:
        why = " ".join(compared.problems) or "Choose what to compare in the Groups view first."
        raise InputError(f"Nothing was saved. {why}")
    write_sheets(path, {first: sheets[first]} | sheets, progress)


def export_key(analysis: Analysis, path: Path, progress: Progress = UNWATCHED) -> None:
    """Who is behind each code, for the auditor alone."""
    rows = [(code, name) for name, code in judge_codes(analysis).items()]
    if found := Comparisons.of(analysis, analysis, progress).groups:
        rows += [(group.code, f"{found.by.name}: {group.name}") for group in found.groups]
    write_sheets(path, {"Key": Sheet(["Code", "Judge"], rows)}, progress)


def _judges(analysis: Analysis) -> Iterator[Sequence[Any]]:
    audit, decisions = analysis.audit, analysis.study.decisions
    grades, measured = audit.grades, audit.grades.measured
    for judge in grades.order:
        name = audit.votes.judges[judge]
        yield (
            *(name, grades.votes[judge]),
            *(grades.quality[judge] if measured[judge] else [math.nan] * 3),
            *(grades.verdict(judge).label, "yes" if grades.borderline[judge] else ""),
            advise(grades, judge).step,
            *_recorded(analysis.study.decision(name)),
            *("yes" if marks[judge] else "" for marks in (audit.left_out, audit.trusted)),
            ", ".join(check.label for check in grades.conduct.against(judge)),
            *_joined(analysis.judge_join, judge),
        )
    hidden_by_filter = set(decisions) - set(audit.votes.judges)
    for name in sorted(hidden_by_filter):
        yield (name, *[""] * 7, *_recorded(decisions[name]), "", "")


def _recorded(decision: Decision) -> tuple[str, str]:
    return ACTIONS[decision.action] if decision.action else "", decision.note


def _titles(own: Sequence[str], join: Join | None) -> list[str]:
    taken, added = {title.casefold() for title in own}, join.sheet.columns if join else []
    return [*own, *(f"{t} (sheet)" if t.casefold() in taken else t for t in added)]


def _joined(join: Join | None, place: int) -> list[str]:
    return [*join.cells(place).values()] if join else []


def _ranking(analysis: Analysis) -> Sheet:
    audit, standings, marks = analysis.audit, analysis.audit.standings, analysis.marks
    figures = {
        marks.scale.title: marks.values,
        "Low": marks.low,
        "High": marks.high,
        "Best rank": standings.best_ranks,
        "Worst rank": standings.worst_ranks,
        "BTL rank": audit.btl_ranks,
    }
    grades = {"Grade": marks.grade, "Could be": marks.could_be} if marks.grade_names else {}

    def row(item: int) -> Sequence[Any]:
        rank, *rest = (
            column[item] if standings.placed[item] else ""
            for column in (standings.ranks, *figures.values())
        )
        return (
            *(standings.groups[item] + 1, rank, audit.votes.items[item], *rest),
            *(text(item) for text in grades.values()),
            *_joined(analysis.item_join, item),
        )

    titles = _titles(["Group", "Rank", "Item", *figures, *grades], analysis.item_join)
    # A mark is saved as it was graded, or 69.96 would stand beside the grade that starts at 70.
    decimals = marks.digits if grades else max(3, marks.digits)
    return Sheet(titles, map(row, standings.order.tolist()), decimals)
