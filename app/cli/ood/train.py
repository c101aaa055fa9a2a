"""`noisescope train`: train a model that `noisescope ood` then opens, or benchmark one class."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from noisescope.app.cli.ood import model_flags
from noisescope.app.cli.output import Output, printable, skipped_table, table
from noisescope.engine.errors import InputError
from noisescope.engine.ood.training.methods import METHODS, Method
from noisescope.engine.ood.training.one_class import OneClass, benchmark
from noisescope.engine.ood.training.settings import LIKELIHOODS, OUTLIERS, TASKS, TrainingSettings
from noisescope.engine.ood.training.train import train
from noisescope.engine.ood.training.trained import check_target
from noisescope.engine.ood.training.trial import Trial, try_out
from noisescope.engine.progress import Progress

_HELD_OUT = 0.2
# Fields of TrainingSettings, and the flags that set them.
_CHOICE_FLAGS = {
    "auxiliary": "aux",
    "outliers": "outliers",
    "weight": "weight",
    "tasks": "tasks",
    "likelihood": "likelihood",
}
_FINE_TUNING_FLAGS = (
    "model arch weights arguments variant labels class_order output mean std".split()
)


def add_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("method", choices=METHODS, metavar="METHOD", help=", ".join(METHODS))
    add("--id", type=Path, metavar="DIR", required=True, help="familiar images to train on")
    add("--model", metavar="MODEL", help="the model to fine-tune a copy of")
    add("--aux", type=Path, metavar="DIR", help="auxiliary outliers, for outlier-exposure")
    add("--out", type=Path, metavar="PATH", help="the model's file; for one-class, a .csv or .xlsx")
    add("--test", type=Path, metavar="DIR", help="familiar test images (default: a fifth of --id)")
    add(
        "--ood",
        type=Path,
        metavar="DIR",
        action="append",
        help="unfamiliar test images; may repeat",
    )

    add = parser.add_argument_group("training").add_argument
    add("--weight", "--lambda", type=float, metavar="L", help="the outliers' weight (default 0.5)")
    add("--outliers", choices=OUTLIERS, help="what generated-outliers makes (default spoiled)")
    add("--tasks", metavar="A,B", help=f"any of {', '.join(TASKS)} (default: all)")
    add("--likelihood", choices=LIKELIHOODS, help="of the VAE's pixels (default gaussian)")
    add("--epochs", type=int, metavar="N", help="passes over the images (default automatic)")
    add("--rate", type=float, metavar="R", help="the learning rate (default automatic)")
    add("--seed", type=int, metavar="N", default=0, help="default 0")
    model_flags.add_flags(parser)


def run(arguments: Namespace, progress: Progress) -> Output:
    settings, out = _settings(arguments), arguments.out
    if settings.kind.compares:
        if out is not None and out.suffix.lower() not in (".csv", ".xlsx"):
            raise InputError(
                f"{settings.method} keeps no model. Its --out is a .csv or .xlsx file."
            )
        found = benchmark(settings, progress)
        if out is not None:
            found.export(out, progress)
        return _benchmark_output(found)
    if out is None:
        raise InputError("Say where to save the model, with --out.")
    check_target(settings, out)
    with model_flags.running_a_model():
        trained = train(settings, progress)
        trained.save(out)
        return _trial_output(try_out(trained, progress), out)


def _settings(arguments: Namespace) -> TrainingSettings:
    method, tasks = METHODS[arguments.method], arguments.tasks
    _refuse_unused_flags(method, arguments)
    choices = {choice: getattr(arguments, flag) for choice, flag in _CHOICE_FLAGS.items()}
    if tasks is not None:
        choices["tasks"] = tuple(dict.fromkeys(tasks.replace(",", " ").split()))
    given = {name: value for name, value in choices.items() if value is not None}
    familiar, fit = (arguments.test, arguments.id) if arguments.test else (arguments.id, None)
    unfamiliar = tuple(arguments.ood or ())
    request = model_flags.request(arguments, familiar=familiar, unfamiliar=unfamiliar, fit=fit)
    pace = {name: getattr(arguments, name) for name in ("epochs", "rate", "seed")}
    return TrainingSettings(method.key, request, **given, **pace, test_share=_HELD_OUT)


def _refuse_unused_flags(method: Method, arguments: Namespace) -> None:
    """To ignore one would let the user believe that it had taken effect."""
    unused = [flag for choice, flag in _CHOICE_FLAGS.items() if choice not in method.choices]
    if not method.fine_tunes:
        unused += _FINE_TUNING_FLAGS
    if method.compares:
        unused.append("ood")
    for flag in unused:
        if getattr(arguments, flag) is not None:
            raise InputError(f"{method.key} has no use for --{flag.replace('_', '-')}.")


def _trial_output(trial: Trial, out: Path) -> Output:
    trained, after = trial.trained, trial.after
    before = {result.ood_set: result.auroc for result in trial.before}
    data = {
        "method": trained.settings.method,
        "out": str(out),
        "device": trained.device,
        "steps": trained.history.steps,
        "losses": {name: each.tolist() for name, each in trained.history.losses.items()},
        "accuracy_before": trained.accuracy_before,
        "accuracy": trained.accuracy,
        "skipped": [*map(asdict, trained.skipped)],
        "results": [
            {
                "ood_set": result.ood_set,
                "detector": result.detector.key,
                "auroc": result.auroc,
                "fpr95": result.fpr95,
                "auroc_before": before.get(result.ood_set),
            }
            for result in (after.results if after else ())
        ],
    }
    sets = after.unfamiliar if after else ()
    lines = [line for name in sets for line in (*trial.detections(name), trial.bits(name))]
    lines.append(trial.accuracy)
    lines.append(f"Saved {out}. Ran on: {trained.device}")
    paragraphs = ["\n".join(map(printable, filter(None, lines))), *skipped_table(trained.skipped)]
    return Output(
        data, paragraphs, [*dict.fromkeys([*(after.warnings if after else ()), *trained.notes])]
    )


def _benchmark_output(found: OneClass) -> Output:
    by_class = list(zip(found.classes, *found.results.values(), strict=True))
    data = {
        "method": found.settings.method,
        "means": {each[0].detector.key: found.means[key] for key, each in found.results.items()},
        "results": [
            {"class": name, "detector": each.detector.key, "auroc": each.auroc}
            for name, *results in by_class
            for each in results
        ],
    }
    rows = ([name, *(r.roc.area.spelled(as_share=False) for r in rs)] for name, *rs in by_class)
    header = ["Familiar class", *found.labels.values()]
    return Output(data, [found.sentence, table(header, rows, [0])], found.notes)
