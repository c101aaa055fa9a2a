"""From a model and folders to ROC curves: one pass over the images serves every detector."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from noisescope.engine.errors import InputError
from noisescope.engine.ood import cautions
from noisescope.engine.ood.classes import Classes, classes_of
from noisescope.engine.ood.collection import run_model
from noisescope.engine.ood.detectors import DETECTORS, detectors_called
from noisescope.engine.ood.detectors.detector import Detector
from noisescope.engine.ood.exported import is_exported, read_exported
from noisescope.engine.ood.request import Request
from noisescope.engine.ood.results import Evaluation, Result, Scored
from noisescope.engine.ood.run import Run, Seen
from noisescope.engine.phrases import counted, listed
from noisescope.engine.progress import UNWATCHED, Progress

FEWEST_FIT_IMAGES = 5
MOST_HELD_OUT = 10_000


def evaluate(request: Request, progress: Progress = UNWATCHED) -> Evaluation:
    wanted = detectors_called(request.detectors, request.settings)
    run = read_exported(request) if is_exported(request) else run_model(request, wanted, progress)
    progress.report("Scoring")
    classes = classes_of(run.familiar, run.description, request.labels)
    familiar, fit, fit_notes = _split(run)
    obstacles = {d.key: why for d in wanted if (why := _obstacle(d, familiar, fit))}
    usable = [detector for detector in wanted if detector.key not in obstacles]
    if not usable:
        raise InputError(" ".join(obstacle_sentences(obstacles)))
    if not any(detector.needs_fit for detector in usable):
        familiar, fit_notes = run.familiar, []

    sets, fitted = [familiar, *_named_apart(run.unfamiliar)], {}
    for detector in usable:
        progress.report(f"Fitting {detector.label}")
        fitted[detector.key] = detector.fitted(fit.outputs, request.settings)
    first, *others = (
        Scored.of(seen, {key: each.score(seen.outputs, progress) for key, each in fitted.items()})
        for seen in sets
    )
    results = tuple(
        Result(other.name, detector, first.scores[detector.key], other.scores[detector.key])
        for other in others
        for detector in usable
    )

    every = (run.familiar, *run.unfamiliar, *filter(None, [run.fit]))
    skipped = tuple(each for seen in every for each in seen.skipped)
    notes = [
        f"Scored {len(familiar):,} familiar and {sum(map(len, sets[1:])):,} unfamiliar images.",
        *_about_the_model(run, classes),
        *fit_notes,
        *filter(None, (each.note for each in fitted.values())),
        *obstacle_sentences(obstacles),
    ]
    warnings = [
        *run.description.warnings,
        *cautions.about_sets(run.familiar, run.unfamiliar, classes),
        *[f"{counted(len(skipped), 'image')} could not be read; the notes list them."]
        * bool(skipped),
        *cautions.about_results(results, sets),
    ]
    return Evaluation(
        request=request,
        model_name=run.model_name,
        fingerprint=run.fingerprint,
        description=run.description,
        device=run.device,
        preprocessing=run.preprocessing,
        classes=classes,
        head=familiar.outputs.head,
        familiar=first,
        unfamiliar={other.name: other for other in others},
        fitted=fitted,
        obstacles=obstacles,
        results=results,
        skipped=skipped,
        notes=tuple(notes),
        warnings=tuple(warnings),
    )


def obstacle_sentences(obstacles: dict[str, str]) -> list[str]:
    by_reason = defaultdict(list)
    for key, reason in obstacles.items():
        by_reason[reason].append(DETECTORS[key].label)
    return [f"{listed(labels, 99)} cannot be used: {why}." for why, labels in by_reason.items()]


def _split(run: Run) -> tuple[Seen, Seen, list[str]]:
    """The familiar images to score, those to fit on, and how they were chosen."""
    familiar, fit = (run.familiar, run.fit) if run.fit is not None else _hold_out(run.familiar)
    copies = cautions.copies_in(fit, [familiar, *run.unfamiliar])
    fit = fit.take(np.flatnonzero(~copies)) if copies.any() else fit
    origin = f"of {fit.name}" if run.fit else "held out from the familiar ones"
    guide = "the model's predictions" if fit.outputs.labels is None else "their labels"
    notes = [
        f"Detectors that learn were fitted on {counted(len(fit), 'image')} {origin}, with {guide} "
        "as classes. No detector was scored on them."
    ]
    if copies.any():
        notes.append(
            f"Not fitted on: {counted(int(copies.sum()), 'copy', 'copies')} of scored images."
        )
    return familiar, fit, notes


def _hold_out(seen: Seen) -> tuple[Seen, Seen]:
    """Half for scoring and half for fitting, at random with a fixed seed, class by class."""
    order, labels = np.random.default_rng(0).permutation(len(seen)), seen.outputs.labels
    if labels is not None:
        order = order[np.argsort(labels[order], kind="stable")]
    held = np.zeros(len(seen), dtype=bool)
    held[order[1 :: max(2, len(seen) // MOST_HELD_OUT)]] = True
    return seen.take(np.flatnonzero(~held)), seen.take(np.flatnonzero(held))


def _obstacle(detector: Detector, familiar: Seen, fit: Seen) -> str | None:
    if not detector.needs_fit:
        return detector.obstacle(familiar.outputs)
    if len(fit) < FEWEST_FIT_IMAGES and fit.outputs.features is not None:
        return f"fewer than {FEWEST_FIT_IMAGES} images, other than scored ones, are left to fit on"
    return detector.obstacle(fit.outputs)


def _named_apart(sets: tuple[Seen, ...]) -> list[Seen]:
    names = [each.name for each in sets]
    return [
        each if names.count(each.name) == 1 else replace(each, name=f"{each.name} ({number})")
        for number, each in enumerate(sets, 1)
    ]


def _about_the_model(run: Run, classes: Classes) -> Iterator[str]:
    if classes.accuracy is not None:
        yield (
            f"The model gets {classes.accuracy:.1%} of the familiar images right, with their "
            f"classes matched to its outputs {classes.how}."
        )
    elif run.familiar.classes:
        yield "Accuracy is not shown, as the familiar images' classes do not match the model's."
    yield from run.description.notes
    if run.preprocessing is not None:
        yield f"Images were prepared as {run.preprocessing}."
