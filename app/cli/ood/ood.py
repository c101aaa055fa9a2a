"""`noisescope ood`: how well a model's detectors tell unfamiliar images from familiar ones."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from noisescope.app.cli.ood import model_flags
from noisescope.app.cli.output import Output, printable, skipped_table, table
from noisescope.app.cli.reports import check_report, is_document, write_report
from noisescope.app.cli.targets import check_overwriting, check_tables
from noisescope.engine.errors import InputError
from noisescope.engine.ood import Evaluation, Request, Result, evaluate
from noisescope.engine.ood.detectors import DETECTORS, ONE_PASS, OPENOOD
from noisescope.engine.ood.evaluation.results import FIGURES
from noisescope.engine.ood.evaluation.threshold import Threshold
from noisescope.engine.ood.model_files.location import file_of
from noisescope.engine.ood.reports.report import ood_report
from noisescope.engine.ood.reports.table import ResultTable, are_comparable, far_by_name
from noisescope.engine.ood.reports.workbook import export_tables
from noisescope.engine.ood.screening.saved_detector import SavedDetector
from noisescope.engine.progress import Progress
from noisescope.engine.storage import save

_ALL = tuple(key for key, detector in DETECTORS.items() if not detector.reads_patches)
_TABLES = {".md": ResultTable.markdown, ".tex": ResultTable.latex}


def add_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a model file or folder, a hub name, or exported outputs")
    add(
        "--id",
        type=Path,
        metavar="DIR",
        help="familiar images: a folder, a list of files or an .npz",
    )
    add("--ood", type=Path, metavar="DIR", action="append", help="unfamiliar images; may repeat")
    add(
        "--far",
        type=Path,
        metavar="DIR",
        action="append",
        help="the same, for the table's far group",
    )
    add("--compare", metavar="MODEL", help="a second model, to set beside the first")
    add("--fit", type=Path, metavar="DIR", help="familiar images to fit on (default: half of --id)")

    add = parser.add_argument_group("detectors").add_argument
    slow = " and ".join(key for key in DETECTORS if key not in ONE_PASS)
    add(
        "--detectors",
        metavar="A,B",
        help=f"any of {', '.join(DETECTORS)}, or all but patches as “all” (default: not {slow})",
    )
    add(
        "--set",
        metavar="NAME=VALUE",
        action="append",
        help="a setting, such as knn.k=10; may repeat",
    )
    add("--openood", action="store_true", help="OpenOOD's settings for ASH-S and SCALE")
    add("--tune", action="store_true", help="choose settings on a fifth of each set, unscored")
    add("--tpr", type=float, metavar="N", help="also give the FPR at N%% of the unfamiliar caught")

    model_flags.add_flags(parser)

    add = parser.add_argument_group("saving").add_argument
    add("--report", type=Path, metavar="FILE", help="the findings, as .html, .pdf or .xlsx")
    add("--export", type=Path, metavar="FILE", help="each image's scores, as .csv or .xlsx")
    add("--table", type=Path, metavar="FILE", help="detectors by sets, as .md or .tex")
    add("--save-detector", type=Path, metavar="FILE", help="the best detector, as .npz")


def run(arguments: Namespace, progress: Progress) -> Output:
    if arguments.tpr is not None and not 1 <= arguments.tpr <= 100:
        raise InputError("--tpr is a percentage, from 1 to 100.")
    check_report(arguments.report)
    check_tables(arguments.export)
    if arguments.table and arguments.table.suffix.lower() not in _TABLES:
        raise InputError(f"The table {arguments.table.name} must end in .md or .tex.")
    request = _request(arguments)
    sets = request.familiar, *request.unfamiliar, request.fit
    check_overwriting(
        [arguments.report, arguments.export, arguments.save_detector, arguments.table],
        [file_of(request.model), request.weights, request.labels, *sets],
    )
    with model_flags.running_a_model():
        evaluation = evaluate(request, progress)
        rivals = [evaluate(_rival(m, request), progress) for m in filter(None, [arguments.compare])]
    if rivals and not are_comparable(evaluation, rivals[0]):
        raise InputError("The two models' outputs have no unfamiliar set of the same name.")
    overview = _table(arguments, [evaluation, *rivals])
    if arguments.table:
        save(arguments.table, _TABLES[arguments.table.suffix.lower()](overview).encode())
    if is_document(arguments.report):
        write_report(ood_report(evaluation), arguments.report, progress)
    elif arguments.report:
        export_tables(evaluation, "Metrics", arguments.report, progress)
    if arguments.export:
        export_tables(evaluation, "Scores", arguments.export, progress)
    if arguments.save_detector:
        SavedDetector.of(evaluation, Threshold.passing(evaluation.best)).save(
            arguments.save_detector
        )
    data: dict[str, Any] = {
        "device": evaluation.device,
        "accuracy": evaluation.classes.accuracy,
        "unavailable": evaluation.obstacles,
        "skipped": [*map(asdict, evaluation.skipped)],
        "results": [_as_json(result, arguments.tpr) for result in evaluation.results],
    }
    notes = [*evaluation.warnings, *evaluation.notes]
    paragraphs = _paragraphs(evaluation, arguments.tpr)
    if request.tune:
        data["tuned"] = dict(evaluation.tuned)
    for rival in rivals:
        data["compared"] = [_as_json(result, arguments.tpr) for result in rival.results]
        notes += (f"{rival.model_name}: {each}" for each in (*rival.warnings, *rival.notes))
    if rivals or len(evaluation.unfamiliar) > 1:
        titles = [*overview.names, *map(overview.title_of, range(len(overview.columns)))]
        lines = table(titles, overview.lines(str, str), range(len(overview.names)))
        paragraphs += [printable(overview.sentence), f"{lines}\n{overview.legend}"]
    return Output(data, paragraphs, notes)


def _request(arguments: Namespace) -> Request:
    detectors = model_flags.detectors(arguments)
    return model_flags.request(
        arguments,
        familiar=arguments.id,
        unfamiliar=tuple(dict.fromkeys([*(arguments.ood or ()), *(arguments.far or ())])),
        fit=arguments.fit,
        detectors=_ALL if detectors == ("all",) else detectors,
        settings={**(OPENOOD if arguments.openood else {}), **model_flags.settings(arguments)},
        tune=arguments.tune,
    )


def _table(arguments: Namespace, evaluations: list[Evaluation]) -> ResultTable:
    first = evaluations[0]
    names = dict(zip(first.request.unfamiliar, first.unfamiliar, strict=False))
    far = [names[path] for path in arguments.far] if arguments.far else far_by_name(first)
    return ResultTable.of(evaluations, far, ("fpr95", "auroc"))


def _rival(model: str, request: Request) -> Request:
    """On the same images, with its own preprocessing."""
    shared = "familiar unfamiliar fit detectors settings tune trust device batch_size cache".split()
    return Request(model, **{name: getattr(request, name) for name in shared})


def _as_json(result: Result, tpr: float | None) -> dict[str, Any]:
    figures = result.figures | ({"fpr_at_tpr": result.roc.fpr_at(tpr / 100)} if tpr else {})
    return {
        "ood_set": result.ood_set,
        "detector": result.detector.key,
        **{key: each.value for key, each in figures.items()},
        "intervals": {key: [each.low, each.high] for key, each in figures.items()},
    }


def _paragraphs(evaluation: Evaluation, tpr: float | None) -> list[str]:
    shown = [key for key in FIGURES if key != "aupr_id_positive"]
    header = ["Detector", *(FIGURES[key] for key in shown), *([f"FPR{tpr:g}"] if tpr else [])]
    paragraphs = []
    for name in evaluation.unfamiliar:
        ranked = evaluation.ranked(name)
        rows = (
            [
                result.detector.label,
                *(result.figures[key].spelled(as_share=key.startswith("fpr")) for key in shown),
                *([result.roc.fpr_at(tpr / 100).spelled(as_share=True)] if tpr else []),
            ]
            for result in ranked
        )
        paragraphs += [printable(f"{name}: {ranked[0].sentence}"), table(header, rows, [0])]
    several = len(evaluation.fitted) > 1
    optimism = " The best of several is a little optimistic." if several else ""
    paragraphs.append(f"In brackets are 95% intervals.{optimism} Ran on: {evaluation.device}")
    return paragraphs + skipped_table(evaluation.skipped)
