"""From a model and folders to ROC curves: one pass over the images serves every detector."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from noisescope.engine.errors import InputError
from noisescope.engine.ood.data.request import Request
from noisescope.engine.ood.data.run import Run, SetOutputs
from noisescope.engine.ood.detectors import detectors_called
from noisescope.engine.ood.detectors.detector import KNOWN, Detector
from noisescope.engine.ood.detectors.patches import with_bank
from noisescope.engine.ood.detectors.scorers import SCORERS, scorers_among
from noisescope.engine.ood.evaluation import cautions
from noisescope.engine.ood.evaluation.classes import BY_ANSWERS, Classes, classes_of
from noisescope.engine.ood.evaluation.results import Evaluation, Result, Scored
from noisescope.engine.ood.evaluation.splitting import (
    FEWEST_FIT_IMAGES,
    for_fitting,
    without_training_images,
)
from noisescope.engine.ood.evaluation.tuning import tuned
from noisescope.engine.ood.inference.exported import is_exported, read_exported
from noisescope.engine.ood.inference.running import run_model, with_patches
from noisescope.engine.phrases import listed, quoted
from noisescope.engine.progress import UNWATCHED, Progress


def evaluate(request: Request, progress: Progress = UNWATCHED) -> Evaluation:
    """Score familiar and unfamiliar images with each detector, and measure how well they separate.

    Parameters
    ----------
    request : Request
        The model, the images and the detectors.
    progress : Progress, optional
        Receives reports, and can cancel the run.

    Returns
    -------
    Evaluation
        Its `results` have one `Result` for each unfamiliar set and each detector that applies.

    Raises
    ------
    InputError
        If the model or the images cannot be read, or if no detector applies.

    References
    ----------
    D. Hendrycks and K. Gimpel, "A Baseline for Detecting Misclassified and Out-of-Distribution
    Examples in Neural Networks", ICLR 2017. docs/methods.md has each detector's source.
    """
    wanted = detectors_called(request.detectors, request.settings)
    run = _run(request, wanted, progress)
    progress.report("Scoring")
    run, unseen_notes = without_training_images(run)
    if scores := run.description.scores:
        wanted, classes = scorers_among(wanted) or [SCORERS[key] for key in scores], Classes(())
    else:
        classes = classes_of(run.familiar, run.description, request)
    familiar, fit, fit_notes = for_fitting(run)
    obstacles = {d.key: why for d in wanted if (why := _obstacle(d, familiar, fit))}
    usable = [detector for detector in wanted if detector.key not in obstacles]
    if not usable:
        raise InputError(" ".join(obstacle_sentences(obstacles)))
    if not any(detector.needs_fit for detector in usable):
        familiar, fit_notes = run.familiar, ()

    sets, fitted = [familiar, *_named_apart(run.unfamiliar)], {}
    settings, tuning_notes = request.settings, list[str]()
    if request.tune:
        sets, settings, tuning_notes = tuned(usable, fit.outputs, sets, settings, progress)
    for detector in usable:
        progress.report(f"Fitting {detector.label}")
        if detector.reads_patches:
            bank, sets = with_patches(request, run, fit, sets, progress)
            fitted[detector.key] = with_bank(bank)
        else:
            fitted[detector.key] = detector.fitted(fit.outputs, settings)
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
    skipped = tuple(dict.fromkeys(each for seen in every for each in seen.skipped))
    notes = [
        f"Scored {len(sets[0]):,} familiar and {sum(map(len, sets[1:])):,} unfamiliar images.",
        *_about_the_model(run, classes),
        *unseen_notes,
        *fit_notes,
        *tuning_notes,
        *filter(None, (each.note for each in fitted.values())),
        *obstacle_sentences(obstacles),
    ]
    warnings = [
        *run.description.warnings,
        *cautions.about_accuracy(run, classes),
        *cautions.about_sets(run.familiar, run.unfamiliar),
        *cautions.about_skipped(skipped),
        *cautions.about_ties({each.label: first.scores[each.key] for each in usable}),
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
        gives_chances=run.gives_chances,
        familiar=first,
        unfamiliar={other.name: other for other in others},
        fitted=fitted,
        obstacles=obstacles,
        results=results,
        skipped=skipped,
        notes=tuple(notes),
        warnings=tuple(warnings),
        tuned={name: settings[name] for name in settings if request.tune},
    )


def _run(request: Request, wanted: list[Detector], progress: Progress) -> Run:
    if is_exported(request):
        return read_exported(request)
    steps = (d.perturbation(d.chosen(request.settings)) for d in wanted if d.perturbation)
    needs_fit = any(detector.needs_fit for detector in wanted)
    return run_model(request, next(steps, None), progress, needs_fit=needs_fit)


def obstacle_sentences(obstacles: dict[str, str]) -> list[str]:
    by_reason = defaultdict(list)
    for key, reason in obstacles.items():
        by_reason[reason].append(KNOWN[key].label)
    return [f"{listed(labels, 99)} cannot be used: {why}." for why, labels in by_reason.items()]


def _obstacle(detector: Detector, familiar: SetOutputs, fit: SetOutputs) -> str | None:
    if not detector.needs_fit:
        return detector.obstacle(familiar.outputs)
    if detector.reads_patches and fit.images is None:
        return "it needs the model, and not its outputs"
    if len(fit) < FEWEST_FIT_IMAGES and fit.outputs.features is not None:
        return f"fewer than {FEWEST_FIT_IMAGES} images, other than scored ones, are left to fit on"
    return detector.obstacle(fit.outputs)


def _named_apart(sets: tuple[SetOutputs, ...]) -> list[SetOutputs]:
    names = [each.name for each in sets]
    return [
        each if names.count(each.name) == 1 else replace(each, name=f"{each.name} ({number})")
        for number, each in enumerate(sets, 1)
    ]


def _about_the_model(run: Run, classes: Classes) -> Iterator[str]:
    if run.description.scorer:
        yield "This model has no classes. It gives the scores itself, at its own preprocessing."
    elif classes.accuracy is not None:
        yield (
            f"The model gets {classes.accuracy:.1%} of the familiar images right, with their "
            f"classes matched to its outputs {classes.how}."
        )
        if classes.how == BY_ANSWERS:
            pairs = sorted(zip(classes.outputs, run.familiar.classes, strict=True))
            order = listed([quoted(folder) for _, folder in pairs], 30)
            yield f"Its outputs are, in order, {order}. If that is wrong, set the class order."
    elif run.familiar.classes and classes.names:
        yield "Accuracy is not shown, as the familiar images' classes do not match the model's."
    yield from run.description.notes
    if run.preprocessing is not None:
        yield f"Images were prepared as {run.preprocessing}."
