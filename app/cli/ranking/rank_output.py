"""What `noisescope rank` prints: an audit as JSON, and as tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from noisescope.app.cli.output import Output, printable, table
from noisescope.app.cli.ranking.rank_marks import Section
from noisescope.engine.ranking import Audit
from noisescope.engine.ranking.analysis import Analysis
from noisescope.engine.ranking.audit import findings
from noisescope.engine.ranking.audit.grading.advice import ACTIONS, advise
from noisescope.engine.ranking.audit.model_comparison import ModelScore
from noisescope.engine.ranking.marks.scales import SCALES


def audit_output(
    analysis: Analysis,
    compared: Sequence[ModelScore] | None,
    sections: Sequence[Section],
    notes: Sequence[str],
) -> Output:
    audit, data = analysis.audit, _data(analysis)
    summary = (
        findings.headline(audit),
        findings.chance_note(audit),
        findings.reliability_note(audit),
        findings.classical_note(audit),
        findings.truth_note(audit),
        analysis.marks.tally,
    )
    paragraphs = [
        "\n".join(map(printable, filter(None, summary))),
        _item_table(analysis),
        _judge_table(audit, data),
    ]
    if compared is not None:
        data["models"] = [
            {"model": each.model.key, "log_loss": each.log_loss, "tau": each.tau}
            for each in compared
        ]
        paragraphs.append(_model_table(audit, compared))
    for key, found, texts in sections:
        data[key] = found
        paragraphs += texts
    return Output(data, paragraphs, notes)


def _whole(count: float) -> float:
    count = round(float(count), 6)  # The shares of one answer add up to 1 only nearly.
    return int(count) if count.is_integer() else count


def _share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _data(analysis: Analysis) -> dict[str, Any]:
    audit = analysis.audit
    votes, standings, grades = audit.votes, audit.standings, audit.grades
    marks, places = analysis.marks, range(len(votes.items))
    item_columns = {
        "item": np.array(votes.items, dtype=object),
        "group": standings.groups + 1,
        "rank": standings.ranks,
        "score": standings.scores,
        "low": standings.low,
        "high": standings.high,
        "normalised": SCALES["normalised"]
        .line(standings, marks.marking, np.empty(0))
        .at(standings.scores),
        "best_rank": standings.best_ranks,
        "worst_rank": standings.worst_ranks,
        "btl_rank": audit.btl_ranks,
        "mark": marks.values,
        "mark_low": marks.low,
        "mark_high": marks.high,
    }
    if marks.grade_names:
        item_columns["grade"] = np.array([marks.grade(item) or None for item in places], object)
        item_columns["crosses_boundary"] = marks.crossing
    if analysis.item_join:
        item_columns["sheet"] = np.array([*map(analysis.item_join.cells, places)], object)
    rows = zip(*(column[standings.order].tolist() for column in item_columns.values()), strict=True)
    judges, agreement, sides_checked = [], audit.agreement, grades.sides_checked
    for judge in grades.order.tolist():
        decision = analysis.study.decision(votes.judges[judge])
        entry = {
            "judge": votes.judges[judge],
            "votes": _whole(grades.votes[judge]),
            "quality": float(grades.quality.value[judge]),
            "low": float(grades.quality.low[judge]),
            "high": float(grades.quality.high[judge]),
            "verdict": grades.verdict(judge).key,
            "borderline": bool(grades.borderline[judge]),
            "measured": bool(grades.measured[judge]),
            "sides_checked": bool(sides_checked[judge]),
            "agreement": _share(agreement.agreed[judge], agreement.shared[judge]),
            "left_out": bool(audit.left_out[judge]),
            "conduct": [check.key for check in grades.conduct.against(judge)],
            "trusted": bool(audit.trusted[judge]),
            "decision": decision.action,
            "note": decision.note,
            "next_step": advise(grades, judge).step,
        }
        if audit.known is not None:
            entry["known_answers"] = _whole(grades.accuracy.checked[judge])
            entry["known_right"] = _whole(grades.accuracy.right[judge])
        if analysis.judge_join:
            entry["sheet"] = analysis.judge_join.cells(judge)
        judges.append(entry)
    return {
        "votes": audit.votes.answers(audit.used),
        "comparisons": _whole(audit.votes_used),
        "model": audit.settings.model,
        "converged": audit.converged,
        "point_estimate": audit.settings.is_point_estimate,
        "summary": findings.headline(audit),
        "reliability": audit.reliability.value,
        "ssr": audit.reliability.ssr,
        "split_half": audit.reliability.split_half,
        "agreement": _share(agreement.agreed.sum(), agreement.shared.sum()),
        "chance_flags": audit.chance_flags,
        "tau": analysis.tau,
        "scale": marks.marking.scale,
        "boundaries": marks.marking.grades,
        "items": [dict(zip(item_columns, row, strict=True)) for row in rows],
        "judges": judges,
    }


def _interval(entry: dict[str, Any]) -> str:
    return f"{entry['low']:.2f} to {entry['high']:.2f}"


def _item_table(analysis: Analysis) -> str:
    standings, marks = analysis.audit.standings, analysis.marks
    several, graded = standings.groups.any(), bool(marks.grade_names)
    rows = (
        [
            f"{standings.groups[i] + 1}: {standings.ranks[i]}"
            if several
            else str(standings.ranks[i]),
            analysis.audit.votes.items[i],
            *(text(i).replace("−", "-") for text in (marks.text, marks.span)),
            f"{standings.best_ranks[i]}–{standings.worst_ranks[i]}",
            *([marks.grade(i), marks.could_be(i)] if graded else []),
        ]
        for i in standings.order.tolist()
    )
    titles = ["Group: rank" if several else "Rank", "Item", marks.scale.title, "95% interval"]
    return table(
        [*titles, "Could rank", *(["Grade", "Could be"] if graded else [])], rows, [1, 5, 6]
    )


def _judge_table(audit: Audit, data: dict[str, Any]) -> str:
    rows = (
        [
            entry["judge"],
            f"{entry['votes']:,}",
            f"{entry['quality']:.2f}" if entry["measured"] else "",
            _interval(entry) if entry["measured"] else "Not measured",
            findings.verdict_text(audit, judge),
            entry["next_step"],
            ": ".join(filter(None, [ACTIONS.get(entry["decision"]), entry["note"]])),
        ]
        for judge, entry in zip(audit.grades.order, data["judges"], strict=True)
    )
    is_decided = any(entry["decision"] or entry["note"] for entry in data["judges"])
    titles = ["Judge", "Votes", "Quality", "95% interval", "Verdict", "Next step"]
    return table([*titles, "Your decision" if is_decided else ""], rows, [0, 4, 5, 6])


def _model_table(audit: Audit, compared: Sequence[ModelScore]) -> str:
    rows = (
        [each.model.key, f"{each.log_loss:.4f}", "" if each.tau is None else f"{each.tau:.3f}"]
        for each in compared
    )
    return table(["Model", "Held-out log-loss", "τ" if audit.known else ""], rows, [0])
