"""`noisescope rank`: a ranking from pairwise votes, and a verdict on each judge."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import numpy as np

from noisescope.app.cli.output import Output, printable, table
from noisescope.app.cli.reports import DOCUMENTS, check_report, require_qt, write_report
from noisescope.app.cli.table_flags import add_table_flags, source, table_options
from noisescope.app.cli.vote_flags import add_vote_flags, reading
from noisescope.engine.errors import InputError
from noisescope.engine.progress import Progress
from noisescope.engine.ranking import (
    Audit,
    Settings,
    Votes,
    audit_votes,
    findings,
    read_known,
    read_votes,
)
from noisescope.engine.ranking.advice import advise
from noisescope.engine.ranking.columns import where
from noisescope.engine.ranking.comparison import compare_models, kendall_tau
from noisescope.engine.ranking.models import MODELS
from noisescope.engine.ranking.reports.audit_report import audit_report
from noisescope.engine.ranking.reports.feedback import Feedback
from noisescope.engine.ranking.reports.kept_votes import export_votes
from noisescope.engine.ranking.reports.workbook import export_key, export_workbook
from noisescope.engine.ranking.settings import STARTS, TIES, UPDATES
from noisescope.engine.ranking.study import Analysis
from noisescope.engine.tables.names import tidy_name


def add_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        nargs="+",
        metavar="FILE",
        help="tables or folders of votes; - reads standard input",
    )
    add("--model", choices=MODELS, default="gbtl", help="the ranking model (default gbtl)")
    add("--ties", choices=TIES, default="half", help="half a win each (the default), or dropped")
    add("--no-prior", action="store_true", help="plain maximum likelihood")
    add("--truth", metavar="FILE", help="known answers: item and truth, or winner and loser")
    add(
        "--leave-out", action="append", default=[], metavar="JUDGE", help="discount a judge's votes"
    )
    add(
        "--trusted",
        action="append",
        default=[],
        metavar="JUDGE",
        help="a judge who says which way is up",
    )
    add("--where", action="append", default=[], metavar="COL=VALUE", help="use only such rows")
    add("--compare", action="store_true", help="give every model's held-out log-loss")
    add("--updates", choices=UPDATES, default=UPDATES[0], help="how scores and judges are moved")
    add("--start", choices=STARTS, default=STARTS[0], help="where the fit starts")

    add = parser.add_argument_group("saving").add_argument
    add("--report", type=Path, metavar="FILE", help="the audit, as .html, .pdf or .xlsx")
    add("--feedback", type=Path, metavar="DIR", help="a page for each judge, in a new folder")
    add("--kept-votes", type=Path, metavar="FILE", help="the votes without left-out judges")
    add("--codes", action="store_true", help="in saved files, replace judges' names by codes")
    add("--key", type=Path, metavar="FILE", help="who is behind each code, as .csv or .xlsx")
    add_vote_flags(parser)
    add_table_flags(parser)


def run(arguments: Namespace, progress: Progress) -> Output:
    check_report(arguments.report)
    inputs = {Path(name).resolve() for name in filter(None, [*arguments.files, arguments.truth])}
    for target in filter(None, [arguments.report, arguments.kept_votes, arguments.key]):
        if target.resolve() in inputs:
            raise InputError(f"{target.name} is one of the inputs. Save under another name.")
    votes = read_votes(
        map(source, arguments.files),
        reading(arguments),
        table_options(arguments),
        accept_proposals=arguments.yes,
        merge_case=arguments.merge_case,
        progress=progress,
    )
    everyone, votes = votes.judges, _filtered(votes, arguments.where)
    filtered_out = set(everyone) - set(votes.judges)
    known = read_known(arguments.truth, progress) if arguments.truth else None
    settings = Settings(
        arguments.model, arguments.ties, not arguments.no_prior, arguments.updates, arguments.start
    )
    leave_out, trust = (
        set(map(tidy_name, names)) - filtered_out
        for names in (arguments.leave_out, arguments.trusted)
    )
    audit = audit_votes(
        votes, settings, leave_out=leave_out, trust=trust, known=known, progress=progress
    )
    if arguments.report or arguments.feedback or arguments.kept_votes or arguments.key:
        _save(Analysis.of_audit(audit, merge_case=arguments.merge_case), arguments, progress)

    data = _data(audit)
    summary = [
        findings.headline(audit),
        findings.chance_note(audit),
        findings.separation_note(audit),
    ]
    summary += filter(None, [findings.truth_note(audit)])
    paragraphs = ["\n".join(map(printable, summary)), _item_table(data), _judge_table(audit, data)]
    if arguments.compare:
        scores = compare_models(audit.counted_votes, settings, known, progress=progress)
        data["models"] = [
            {"model": s.model.key, "log_loss": s.log_loss, "tau": s.tau} for s in scores
        ]
        rows = (
            [s.model.key, f"{s.log_loss:.4f}", "" if s.tau is None else f"{s.tau:.3f}"]
            for s in scores
        )
        paragraphs.append(table(["Model", "Held-out log-loss", "τ" if known else ""], rows, [0]))
    notes = [*votes.notes, *(known.notes if known else ()), *findings.cautions(audit)]
    return Output(data, paragraphs, notes)


def _save(analysis: Analysis, arguments: Namespace, progress: Progress) -> None:
    report, coded = arguments.report, arguments.codes
    if report and report.suffix.lower() in DOCUMENTS:
        write_report(audit_report(analysis, coded=coded, progress=progress), report, progress)
    elif report:
        export_workbook(analysis, report, coded=coded, progress=progress)
    if arguments.kept_votes:
        export_votes(analysis, arguments.kept_votes, coded=coded, progress=progress)
    if arguments.key:
        export_key(analysis, arguments.key, progress)
    if arguments.feedback:
        require_qt()
        from noisescope.app.report.saving import save_feedback

        save_feedback(Feedback(analysis, coded=coded), arguments.feedback, progress)


def _filtered(votes: Votes, conditions: list[str]) -> Votes:
    """Values for one column are alternatives; different columns must all match."""
    wanted: dict[str, list[str]] = {}
    for condition in conditions:
        column, equals, value = condition.partition("=")
        if not equals:
            raise InputError("--where takes a column, =, and a value, as in --where scene=window.")
        wanted.setdefault(column, []).append(value)
    for column, values in wanted.items():
        votes = where(votes, column, values)
    return votes


def _whole(count: float) -> float:
    return int(count) if float(count).is_integer() else float(count)


def _data(audit: Audit) -> dict[str, Any]:
    votes, standings, grades = audit.votes, audit.standings, audit.grades
    item_columns = {
        "item": np.array(votes.items, dtype=object),
        "group": standings.groups + 1,
        "rank": standings.ranks,
        "score": standings.scores,
        "low": standings.low,
        "high": standings.high,
        "normalised": standings.normalised(standings.scores),
        "best_rank": standings.best_ranks,
        "worst_rank": standings.worst_ranks,
        "btl_rank": audit.plain_ranks,
    }
    rows = zip(*(column[standings.order].tolist() for column in item_columns.values()), strict=True)
    judges = []
    for judge in grades.order.tolist():
        entry = {
            "judge": votes.judges[judge],
            "votes": _whole(grades.votes[judge]),
            "quality": float(grades.quality.value[judge]),
            "low": float(grades.quality.low[judge]),
            "high": float(grades.quality.high[judge]),
            "verdict": grades.verdict(judge).key,
            "borderline": bool(grades.borderline[judge]),
            "left_out": bool(audit.left_out[judge]),
            "next_step": advise(grades, judge).step,
        }
        if audit.known is not None:
            entry["known_answers"] = _whole(grades.accuracy.checked[judge])
            entry["known_right"] = _whole(grades.accuracy.right[judge])
        judges.append(entry)
    return {
        "votes": int(audit.used.sum()),
        "comparisons": _whole(audit.votes_used),
        "model": audit.settings.model,
        "converged": audit.fit.converged,
        "summary": findings.headline(audit),
        "reliability": standings.separation,
        "chance_flags": grades.chance_flags,
        "tau": kendall_tau(standings.scores, votes, audit.known),
        "items": [dict(zip(item_columns, row, strict=True)) for row in rows],
        "judges": judges,
    }


def _interval(entry: dict[str, Any]) -> str:
    return f"{entry['low']:.2f} to {entry['high']:.2f}"


def _item_table(data: dict[str, Any]) -> str:
    several = data["items"][-1]["group"] > 1
    rows = (
        [
            f"{item['group']}: {item['rank']}" if several else str(item["rank"]),
            item["item"],
            f"{item['score']:.2f}",
            _interval(item),
            f"{item['best_rank']}–{item['worst_rank']}",
        ]
        for item in data["items"]
    )
    return table(
        ["Group: rank" if several else "Rank", "Item", "Score", "95% interval", "Could rank"],
        rows,
        [1],
    )


def _judge_table(audit: Audit, data: dict[str, Any]) -> str:
    rows = (
        [
            entry["judge"],
            f"{entry['votes']:,}",
            f"{entry['quality']:.2f}",
            _interval(entry),
            audit.grades.verdict(judge).label + " (borderline)" * entry["borderline"],
            entry["next_step"],
        ]
        for judge, entry in zip(audit.grades.order, data["judges"], strict=True)
    )
    return table(
        ["Judge", "Votes", "Quality", "95% interval", "Verdict", "Next step"], rows, [0, 4, 5]
    )
