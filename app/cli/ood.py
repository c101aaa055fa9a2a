"""`noisescope ood`: how well a model's detectors tell unfamiliar images from familiar ones."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path

from noisescope.app.cli.output import Output, table
from noisescope.engine.errors import InputError
from noisescope.engine.ood import NeedsTrust, Request, evaluate
from noisescope.engine.ood.detectors import DETECTORS
from noisescope.engine.ood.request import DEVICES, NeedsArchitecture
from noisescope.engine.progress import Progress


def add_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a model file, a timm folder, or a hub name")
    add("--id", required=True, type=Path, metavar="DIR", help="familiar images: a folder or .npz")
    add(
        "--ood",
        required=True,
        type=Path,
        metavar="DIR",
        action="append",
        help="unfamiliar images; may repeat",
    )
    add("--fit", type=Path, metavar="DIR", help="familiar images to fit on (default: half of --id)")
    add("--detectors", metavar="A,B", help=f"any of {', '.join(DETECTORS)} (default all)")
    add("--arch", metavar="NAME", help="the torchvision or timm architecture of bare weights")
    add("--trust", action="store_true", help="allow code in the model file to run")
    add("--size", type=int, metavar="N", help="the side of the model's input, in pixels")
    add("--channels", type=int, choices=(1, 3), help="grey or colour")
    add("--mean", type=float, nargs="+", metavar="M", help="subtracted from pixels in 0–1")
    add("--std", type=float, nargs="+", metavar="S", help="divides the pixels after that")
    add("--device", choices=DEVICES, default="auto", help="auto is CUDA, else MPS, else the CPU")


def run(arguments: Namespace, progress: Progress) -> Output:
    detectors = None
    if arguments.detectors is not None:
        detectors = tuple(arguments.detectors.lower().replace(",", " ").split())
    request = Request(
        arguments.model,
        arguments.id,
        tuple(arguments.ood),
        fit=arguments.fit,
        detectors=detectors,
        architecture=arguments.arch,
        trust=arguments.trust,
        size=arguments.size,
        channels=arguments.channels,
        mean=tuple(arguments.mean) if arguments.mean else None,
        std=tuple(arguments.std) if arguments.std else None,
        device=arguments.device,
    )
    try:
        with redirect_stdout(sys.stderr):  # A model that prints must not spoil the JSON.
            evaluation = evaluate(request, progress)
    except NeedsTrust as error:
        raise InputError(f"{error} If you do, add --trust.") from error
    except NeedsArchitecture as error:
        raise InputError(f"{error} Give the name with --arch.") from error

    results = [
        {
            "ood_set": result.ood_set,
            "detector": result.detector.key,
            "auroc": result.auroc,
            "fpr95": result.fpr95,
            "fpr95_id_positive": result.fpr95_id_positive,
        }
        for result in evaluation.results
    ]
    data = {
        "device": evaluation.device,
        "skipped": [*map(asdict, evaluation.skipped)],
        "results": results,
    }
    rows = (
        [
            r.ood_set,
            r.detector.label,
            f"{r.auroc:.3f}",
            f"{r.fpr95:.1%}",
            f"{r.fpr95_id_positive:.1%}",
        ]
        for r in evaluation.results
    )
    header = ["Unfamiliar set", "Detector", "AUROC", "FPR95", "FPR95 (ID positive)"]
    paragraphs = [table(header, rows, [0, 1]), f"Ran on: {evaluation.device}"]
    if evaluation.skipped:
        paragraphs.append(
            table(["Skipped", "Why"], ([s.file, s.reason] for s in evaluation.skipped), [0, 1])
        )
    return Output(data, paragraphs, [*evaluation.warnings, *evaluation.notes])
