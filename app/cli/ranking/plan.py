"""`noisescope plan`: who should compare what in the next round."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import replace
from pathlib import Path

from noisescope.app.cli.output import Output, table
from noisescope.app.cli.ranking.rank import files_read, saved_audit
from noisescope.app.cli.ranking.vote_flags import add_vote_flags, reading
from noisescope.app.cli.table_flags import add_table_flags, source, table_options
from noisescope.app.cli.targets import check_overwriting
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import listed, quoted
from noisescope.engine.progress import Progress
from noisescope.engine.ranking import audit_votes, read_votes
from noisescope.engine.ranking.analysis import Analysis
from noisescope.engine.ranking.collecting.ballots import Ballots
from noisescope.engine.ranking.collecting.lists import read_items, read_judges, typed_judges
from noisescope.engine.ranking.collecting.platforms import PLATFORMS, Outgoing
from noisescope.engine.ranking.planning.goals import GOALS, Top, usual_goal
from noisescope.engine.ranking.planning.plan import Plan, Request, plan_round
from noisescope.engine.ranking.planning.studies import beliefs_in
from noisescope.engine.ranking.rounds import Round
from noisescope.engine.ranking.study import Study
from noisescope.engine.storage import is_workspace
from noisescope.engine.tables.values.names import tidy_name

_GOALS = [f"{key}:K" if key == Top.key else key for key in GOALS]


def add_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="the votes so far, or a workspace")
    add("--items", metavar="FILE|DIR", help="a list or a folder of items, with or without votes")
    add("--judges", metavar="FILE|N", help="a list, or how many (default: those of the votes)")
    add("--votes", type=int, required=True, metavar="N", help="how many votes to plan")
    add("--goal", type=_goal, metavar="|".join(_GOALS), help="what for (default order)")
    add("--leave-out", action="append", default=[], metavar="JUDGE", help="who gets no pair")
    add("--seed", type=int, default=0, help="another number gives another plan")

    add = parser.add_argument_group("saving").add_argument
    add("--out", type=Path, metavar="FILE", help="the pairs, as .csv or .xlsx")
    add("--for", dest="platform", choices=PLATFORMS, help="write --out as this platform's input")
    add("--question", help="what a platform asks of each pair")
    add("--pictures-at", default="", metavar="URL", help="where MTurk will find the pictures")
    add_vote_flags(parser)
    add_table_flags(parser)


def _goal(text: str) -> tuple[str, int]:
    key, _, top = text.partition(":")
    if key not in GOALS or (not top.isdecimal() if key == Top.key else top):
        raise ArgumentTypeError(f"choose from {listed(_GOALS)}, as in top:10")
    return key, int(top or Request.top)


def run(arguments: Namespace, progress: Progress) -> Output:
    platform, out = PLATFORMS[arguments.platform or "table"], arguments.out
    if not (arguments.files or arguments.items):
        raise InputError("Give the votes so far, or --items with a list or a folder of items.")
    if arguments.platform and not out:
        raise InputError("--for goes with --out, and the file to write.")
    if out and out.suffix.lower() not in platform.suffixes:
        raise InputError(f"{out.name} must end in {' or '.join(platform.suffixes)}.")
    targets = platform.files(out) if out else []
    check_overwriting(targets, files_read(*arguments.files, arguments.items, arguments.judges))

    study, analysis = _so_far(arguments, targets, progress)
    study, notes = _with_lists(study, arguments, progress)
    if not analysis and not study.collecting.judges:
        raise InputError("With no votes yet, give --judges: a list of their names, or how many.")
    everyone = {*study.collecting.judges, *(analysis.audit.votes.judges if analysis else ())}
    if strangers := sorted({*map(tidy_name, arguments.leave_out)} - everyone):
        raise InputError(f"No judge is called {listed([*map(quoted, strangers)])}.")

    beliefs = beliefs_in(study, analysis)
    goal, top = arguments.goal or (usual_goal(beliefs), Request.top)
    request = Request(arguments.votes, goal, top, arguments.seed)
    plan = plan_round(beliefs, request, progress, look_ahead=False)
    votes = analysis.all_votes if analysis else None
    if out:
        round_ = Round(study.collecting.next_number, plan.pairs)
        question = arguments.question or study.collecting.question
        ballots = Ballots(votes, study.contents, progress)
        platform.save(Outgoing(round_, question, ballots, False, arguments.pictures_at), out)
    return _output(plan, targets, [*(votes.notes if votes else ()), *notes, *plan.cautions])


def _so_far(
    arguments: Namespace, targets: list[Path], progress: Progress
) -> tuple[Study, Analysis | None]:
    leave_out = frozenset(map(tidy_name, arguments.leave_out))
    if any(is_workspace(Path(each)) for each in arguments.files):
        saved = saved_audit(arguments.files, progress)
        if leave_out or reading(arguments) or arguments.merge_case:
            raise InputError("A workspace is read as it was saved. Change it in the window.")
        check_overwriting(targets, (origin.path for origin in saved.origins()))
        return saved.study, saved.analysis
    if not arguments.files:
        return Study(left_out=leave_out), None
    votes = read_votes(
        *(map(source, arguments.files), reading(arguments), table_options(arguments)),
        accept_proposals=arguments.yes,
        merge_case=arguments.merge_case,
        progress=progress,
    )
    audit = audit_votes(votes, leave_out=leave_out.intersection(votes.judges), progress=progress)
    analysis = Analysis.of_audit(audit)
    return replace(analysis.study, left_out=leave_out), analysis


def _with_lists(
    study: Study, arguments: Namespace, progress: Progress
) -> tuple[Study, tuple[str, ...]]:
    collecting, notes = study.collecting, tuple[str, ...]()
    if (judges := arguments.judges) is not None:
        is_number = judges.strip().isdecimal()
        names = typed_judges(judges) if is_number else read_judges(source(judges), progress)
        collecting = replace(collecting, judges=names)
    study = replace(study, collecting=collecting)
    if arguments.items is not None:
        found = read_items(source(arguments.items), progress)
        study, notes = found.added_to(study), found.notes
    return study, notes


def _output(plan: Plan, saved: list[Path], notes: list[str]) -> Output:
    pairs, forecast = plan.pairs, plan.forecast
    if pairs["task"].is_null().all():
        pairs = pairs.drop("task")
    data = {
        "pairs": pairs.to_dicts(),
        "goal": plan.goal.key,
        "forecast": {"measure": plan.goal.measure, "now": forecast.now, "then": forecast.then},
    }
    header = [name.capitalize() for name in pairs.columns]
    rest = (
        f"Saved {listed([*map(str, saved)])}."
        if saved
        else table(header, pairs.fill_null("").iter_rows(), range(len(header)))
    )
    return Output(data, [plan.headline, rest], notes)
