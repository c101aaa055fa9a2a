"""`noisescope rank`: a ranking from pairwise votes, and a verdict on each judge."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from noisescope.app.cli.output import Output
from noisescope.app.cli.ranking.rank_marks import add_mark_flags, comparison_sections, with_choices
from noisescope.app.cli.ranking.rank_output import audit_output
from noisescope.app.cli.ranking.rank_tasks import (
    add_task_flags,
    check_task_flags,
    task_sections,
    with_labels,
)
from noisescope.app.cli.ranking.vote_flags import add_vote_flags, reading
from noisescope.app.cli.reports import check_report, is_document, require_qt, write_report
from noisescope.app.cli.table_flags import add_table_flags, source, table_options
from noisescope.app.cli.targets import check_overwriting, check_tables
from noisescope.engine.errors import InputError
from noisescope.engine.origin import is_there
from noisescope.engine.progress import Progress
from noisescope.engine.ranking import (
    Settings,
    audit_votes,
    read_known,
    read_votes,
)
from noisescope.engine.ranking.analysis import Analysis
from noisescope.engine.ranking.audit.model_comparison import compare_models
from noisescope.engine.ranking.files.drafts import tables_in
from noisescope.engine.ranking.files.filters import where
from noisescope.engine.ranking.files.merged_votes import MergedVotes
from noisescope.engine.ranking.models.catalogue import MODELS
from noisescope.engine.ranking.models.settings import STARTS, TIES, UPDATES
from noisescope.engine.ranking.reports.audit_report import audit_report
from noisescope.engine.ranking.reports.feedback import Feedback
from noisescope.engine.ranking.reports.kept_votes import export_votes
from noisescope.engine.ranking.reports.labels import export_labels
from noisescope.engine.ranking.reports.workbook import export_key, export_workbook
from noisescope.engine.ranking.snapshot import JudgesSnapshot
from noisescope.engine.storage import is_workspace
from noisescope.engine.tables.values.names import tidy_name

_FOR_A_WORKSPACE = (
    "files",
    "compare",
    "report",
    "feedback",
    "kept_votes",
    "codes",
    "key",
    "tasks",
    "labels",
    "confidence",
    "reference",
)


def add_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        nargs="+",
        metavar="FILE",
        help="tables or folders of votes, or a workspace; - reads standard input",
    )
    add("--model", choices=MODELS, help="the ranking model (default gbtl)")
    add("--point-estimate", action="store_true", help="the GBTL paper's joint maximum")
    add(
        "--ties",
        choices=TIES,
        help="counted (the default: half a win each in a point estimate), or dropped",
    )
    add("--count-once", action="store_true", help="leave out rows that repeat an earlier row")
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
    add("--updates", choices=UPDATES, help="how a point estimate moves scores and judges")
    add("--start", choices=STARTS, help="where a point estimate starts")

    add = parser.add_argument_group("saving").add_argument
    add("--report", type=Path, metavar="FILE", help="the audit, as .html, .pdf or .xlsx")
    add("--feedback", type=Path, metavar="DIR", help="a page for each judge, in a new folder")
    add("--kept-votes", type=Path, metavar="FILE", help="the votes without left-out judges")
    add("--codes", action="store_true", help="in saved files, replace judges' names by codes")
    add("--key", type=Path, metavar="FILE", help="who is behind each code, as .csv or .xlsx")
    add_task_flags(parser)
    add_mark_flags(parser)
    add_vote_flags(parser)
    add_table_flags(parser)


def run(arguments: Namespace, progress: Progress) -> Output:
    check_report(arguments.report)
    check_tables(arguments.kept_votes, arguments.key)
    targets = [arguments.report, arguments.kept_votes, arguments.key, arguments.labels]
    check_task_flags(arguments)
    others = arguments.truth, arguments.item_sheet, arguments.judge_sheet
    check_overwriting(targets, files_read(*arguments.files, *others))
    if any(is_workspace(Path(each)) for each in arguments.files):
        _check_workspace_flags(arguments)
        saved = saved_audit(arguments.files, progress)
        if saved.analysis is None:
            raise InputError(f"{Path(arguments.files[0]).name} has items, but no votes yet.")
        analysis, coded = saved.analysis, saved.coded or arguments.codes
        check_overwriting(targets, (origin.path for origin in saved.origins()))
    else:
        analysis, coded = _audit(arguments, progress), arguments.codes
    analysis = with_labels(analysis, arguments)
    sections = [*task_sections(analysis, arguments), *comparison_sections(analysis, progress)]
    _save(analysis, arguments, coded, progress)
    audit, compared = analysis.audit, None
    if arguments.compare:
        compared = compare_models(
            audit.counted_votes, audit.settings, analysis.true_answers, progress=progress
        )
    return audit_output(analysis, compared, sections, [*_notes(analysis, arguments)])


def _audit(arguments: Namespace, progress: Progress) -> Analysis:
    votes = read_votes(
        map(source, arguments.files),
        reading(arguments),
        table_options(arguments),
        accept_proposals=arguments.yes,
        merge_case=arguments.merge_case,
        count_once=arguments.count_once,
        progress=progress,
    )
    everyone, votes = votes.judges, _filtered(votes, arguments.where)
    filtered_out = set(everyone) - set(votes.judges)
    known = read_known(arguments.truth, progress) if arguments.truth else None
    settings = Settings(
        arguments.model or Settings.model,
        arguments.ties or Settings.ties,
        not arguments.no_prior,
        arguments.updates or Settings.updates,
        arguments.start or Settings.start,
        point_estimate=bool(arguments.point_estimate or arguments.updates or arguments.start),
    )
    leave_out, trust = (
        set(map(tidy_name, names)) - filtered_out
        for names in (arguments.leave_out, arguments.trusted)
    )
    audit = audit_votes(
        votes, settings, leave_out=leave_out, trust=trust, known=known, progress=progress
    )
    analysis = Analysis.of_audit(audit, count_once=arguments.count_once)
    return with_choices(analysis, arguments, progress)


def saved_audit(files: Sequence[str], progress: Progress) -> JudgesSnapshot:
    from noisescope.engine.workspace.file import read  # It brings in the other subjects too.

    if len(files) > 1:
        raise InputError("A workspace is audited on its own. Give no other file with it.")
    return read(Path(files[0]), progress)[0].tabs[1]


def _check_workspace_flags(arguments: Namespace) -> None:
    add_flags(parser := ArgumentParser())
    for name, usual in vars(parser.parse_args(["-"])).items():
        if name not in _FOR_A_WORKSPACE and getattr(arguments, name) != usual:
            raise InputError(
                f"A workspace is audited as it was saved, so --{name.replace('_', '-')} does not "
                "apply. Change it in the window, or give the files of votes themselves."
            )


def _notes(analysis: Analysis, arguments: Namespace) -> Iterator[str]:
    study, merged = analysis.study, analysis.merged
    if not study.files:
        yield "This workspace has no file of votes. These are those of its simulated crowd."
    yield from analysis.audit.votes.notes
    is_saved = is_workspace(Path(arguments.files[0]))
    if merged and merged.repeats and not study.count_once and not is_saved:
        yield "To count repeated rows once, add --count-once."
    yield from study.known.notes if study.known else ()
    yield from analysis.sheet_notes
    yield from analysis.marks.warnings
    yield from filter(None, [analysis.unvoted_note])
    yield from analysis.cautions


def files_read(*inputs: str | None) -> Iterator[Path]:
    for path in map(Path, filter(None, inputs)):
        yield path
        if is_there(path) and path.is_dir():
            yield from (path / name for name in tables_in(path))


def _save(analysis: Analysis, arguments: Namespace, coded: bool, progress: Progress) -> None:
    report = arguments.report
    if is_document(report):
        write_report(audit_report(analysis, coded=coded, progress=progress), report, progress)
    elif report:
        export_workbook(analysis, report, coded=coded, progress=progress)
    if arguments.kept_votes:
        export_votes(analysis, arguments.kept_votes, coded=coded, progress=progress)
    if arguments.labels:
        export_labels(analysis, arguments.labels, coded=coded, progress=progress)
    if arguments.key:
        export_key(analysis, arguments.key, progress)
    if arguments.feedback:
        require_qt()
        from noisescope.app.report.saving import save_feedback

        save_feedback(Feedback(analysis, coded=coded), arguments.feedback, progress)


def _filtered(votes: MergedVotes, conditions: list[str]) -> MergedVotes:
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
