"""`noisescope screen`: the unfamiliar images in a folder that nobody has sorted."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from noisescope.app.cli.ood import model_flags
from noisescope.app.cli.output import Output, printable, say, skipped_table, table
from noisescope.app.cli.reports import check_report, is_document, write_report
from noisescope.app.cli.targets import check_overwriting, check_tables
from noisescope.engine.errors import InputError
from noisescope.engine.ood import Request, Screening, load_detector, screen
from noisescope.engine.ood.data.request import BACKBONE, BACKBONE_SIZE
from noisescope.engine.ood.inference.exported import sets_in
from noisescope.engine.ood.model_files.hub import is_downloaded
from noisescope.engine.ood.model_files.location import file_of, path_of
from noisescope.engine.ood.reports.screening import export_screening, screening_report
from noisescope.engine.ood.screening.calibration import checked_rate
from noisescope.engine.ood.screening.copies import copy_flagged, require_outside
from noisescope.engine.ood.screening.detector_file import is_saved_detector
from noisescope.engine.ood.screening.files import name_in
from noisescope.engine.ood.screening.screen import screen_with
from noisescope.engine.phrases import counted, figure
from noisescope.engine.progress import Progress

_FEWEST_LISTED = 5


def add_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "model",
        nargs="?",
        metavar="MODEL",
        help=f"a model, its outputs or a saved detector (default: {BACKBONE}, {BACKBONE_SIZE})",
    )
    add("--images", type=Path, metavar="DIR", required=True, help="the images to screen")
    add("--fit", type=Path, metavar="DIR", help="familiar images (default: the rest of --images)")
    add(
        "--false-alarms",
        metavar="RATE",
        help="the share of familiar images that may be flagged, such as 0.01 or 1%% (default 0.05)",
    )
    add("--detectors", "--detector", metavar="NAME", help="knn (default), patches, or another")
    add("--set", metavar="NAME=VALUE", action="append", help="a setting, such as knn.k=10")
    add("--model", dest="moved", metavar="MODEL", help="a saved detector's model, if it has moved")
    model_flags.add_flags(parser)

    add = parser.add_argument_group("saving").add_argument
    add("--export", type=Path, metavar="FILE", help="every image's verdict, as .csv or .xlsx")
    add("--copy", type=Path, metavar="DIR", help="copy the flagged files to this folder")
    add("--report", type=Path, metavar="FILE", help="the findings, as .html, .pdf or .xlsx")
    add("--save-detector", type=Path, metavar="FILE", help="the detector and threshold, as .npz")


def run(arguments: Namespace, progress: Progress) -> Output:
    rate, images = _rate(arguments.false_alarms), arguments.images
    _check_targets(arguments)
    if arguments.model is None and sets_in(images):  # Exported outputs are their own model.
        arguments.model = str(images)
    if arguments.model is None:
        arguments.model = BACKBONE
        if not is_downloaded(BACKBONE):
            say(f"Downloading {BACKBONE} ({BACKBONE_SIZE}), once.")
    with model_flags.running_a_model():
        if is_saved_detector(file := path_of(arguments.model)):
            saved = load_detector(file).moved(arguments.moved, arguments.weights)
            arguments.weights = None
            found = screen_with(saved, _request(arguments), images, rate, progress)
        elif arguments.moved:
            raise InputError("--model is for a saved detector whose model has moved.")
        else:
            found = screen(_request(arguments), images, rate, progress)
    notes = [*found.warnings, *found.notes]
    if arguments.save_detector:
        found.saved_detector().save(arguments.save_detector)
    if is_document(arguments.report):
        write_report(screening_report(found), arguments.report, progress)
    elif arguments.report:
        export_screening(found, arguments.report, progress)
    if arguments.export:
        export_screening(found, arguments.export, progress)
    if arguments.copy:
        copied = copy_flagged(found, arguments.copy, progress)
        notes.append(f"Copied {counted(copied, 'file')} to {arguments.copy}.")
    return Output(_as_json(found), _paragraphs(found), notes)


def _rate(text: str | None) -> float | None:
    if text is None:
        return None
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        raise InputError("--false-alarms must be like 0.05 or 5%.") from None
    return checked_rate(number / 100 if text.endswith("%") else number)


def _check_targets(arguments: Namespace) -> None:
    check_report(arguments.report)
    check_tables(arguments.export)
    model = arguments.model and file_of(arguments.model)
    check_overwriting(
        [arguments.report, arguments.export, arguments.save_detector],
        [model, arguments.weights, arguments.labels, arguments.images, arguments.fit],
    )
    for images in (arguments.images, arguments.fit) if arguments.copy else ():
        require_outside(arguments.copy, images)
    if arguments.save_detector and not (arguments.fit or (model and is_saved_detector(model))):
        raise InputError("A detector to keep needs familiar images. Give them with --fit.")


def _request(arguments: Namespace) -> Request:
    return model_flags.request(
        arguments,
        familiar=arguments.fit,
        detectors=model_flags.detectors(arguments),
        settings=model_flags.settings(arguments),
    )


def _as_json(found: Screening) -> dict[str, Any]:
    rate, familiar, flagged = found.rate, found.familiar, found.flagged
    images: list[dict[str, Any]] = [
        {"file": found.images.file(place), "score": score, "unfamiliar": place < flagged}
        for place, score in enumerate(found.scores.tolist())
    ]
    for place, each in enumerate(images):
        if familiar is not None:
            each["nearest"] = [*map(familiar.file, found.nearest[place].tolist())]
        if found.heat is not None:
            each["peak"] = found.peak_of(place)
    return {
        "detector": found.detector.key,
        "threshold": found.threshold,
        "false_alarms": found.false_alarms,
        "false_alarms_interval": rate and [rate.low, rate.high],
        "unfamiliar": flagged,
        "drifted": found.drifted,
        "device": found.device,
        "images": images,
        "skipped": [*map(asdict, found.skipped)],
    }


def _paragraphs(found: Screening) -> list[str]:
    familiar, flagged = found.familiar, found.flagged
    rows = (
        [
            found.name(place),
            figure(found.scores[place]),
            "yes" if place < flagged else "no",
            name_in(familiar, found.nearest[place, 0]) if familiar else "",
        ]
        for place in range(min(max(flagged, _FEWEST_LISTED), len(found)))
    )
    return [
        f"{printable(found.headline)}.\n{found.caption}",
        table(["File", "Score", "Flagged", "Most like" if familiar else ""], rows, [0, 2, 3]),
        f"{found.detector.label} flags above {figure(found.threshold)}. Ran on: {found.device}",
        *skipped_table(found.skipped),
    ]
