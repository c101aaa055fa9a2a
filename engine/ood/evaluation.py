"""From a model and folders to ROC curves: one pass over the images serves every detector."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.errors import InputError
from noisescope.engine.images import ImageSet, Preprocessing, open_images
from noisescope.engine.ood.detectors import DETECTORS, Detector
from noisescope.engine.ood.metrics import Roc
from noisescope.engine.ood.outputs import Outputs, Skipped
from noisescope.engine.ood.request import Request
from noisescope.engine.phrases import counted, first_line, listed, quoted
from noisescope.engine.progress import UNWATCHED, Progress

FEWEST_FIT_IMAGES = 5
MOST_HELD_OUT = 10_000
FEW_IMAGES = 100


@dataclass(frozen=True, eq=False)
class Result:
    """One detector on one unfamiliar set."""

    ood_set: str
    detector: Detector
    roc: Roc
    fpr95_id_positive: float

    @classmethod
    def of(cls, ood_set: str, detector: Detector, familiar: Floats, unfamiliar: Floats) -> "Result":
        mirrored = Roc.of(-unfamiliar, -familiar)
        return cls(ood_set, detector, Roc.of(familiar, unfamiliar), mirrored.point_at(0.95)[0])

    @property
    def auroc(self) -> float:
        return self.roc.area

    @property
    def fpr95(self) -> float:
        """The share of familiar images flagged when 95% of the unfamiliar ones are."""
        return self.roc.point_at(0.95)[0]

    @property
    def sentence(self) -> str:
        share = f"{self.fpr95:.0%}" if not 0 < self.fpr95 < 0.01 else "under 1%"
        return (
            f"To catch 95% of the unfamiliar images, {self.detector.label} wrongly flags {share} "
            "of the familiar ones."
        )


@dataclass(frozen=True, eq=False)
class Evaluation:
    device: str
    preprocessing: Preprocessing
    results: tuple[Result, ...]
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]  # How the numbers came about.
    warnings: tuple[str, ...]  # Reasons to doubt them.

    @property
    def best(self) -> Result:
        return min(self.results, key=lambda result: (result.fpr95, -result.auroc))


def device_name(progress: Progress = UNWATCHED) -> str:
    """Where models would run. Imports torch, which takes seconds."""
    progress.report("Starting PyTorch")
    with _needing_torch():
        from noisescope.engine.ood.networks.device import choose_device, describe
    return describe(choose_device("auto"))


def evaluate(request: Request, progress: Progress = UNWATCHED) -> Evaluation:
    wanted = _detectors(request.detectors)
    progress.report("Listing the images")
    familiar = open_images(request.familiar, progress)
    unfamiliar = [open_images(path, progress) for path in request.unfamiliar]
    needs_fit = any(detector.needs_fit for detector in wanted)
    fit = [open_images(request.fit, progress)] if request.fit and needs_fit else []
    _refuse_shared_files(familiar, unfamiliar, fit)

    progress.report("Starting PyTorch")
    with _needing_torch():
        from noisescope.engine.ood.networks.forward import run_model
    run = run_model(request, [familiar, *unfamiliar, *fit], progress)
    progress.report("Scoring")
    scored, *others = run.outputs
    warnings = list(run.warnings)
    usable = _usable(wanted, scored, others[-1] if fit else None, warnings)

    notes = [f"Images were prepared as {run.preprocessing}."]
    fitting = others.pop() if fit else scored
    if not fit and (fitted := [detector.label for detector in usable if detector.needs_fit]):
        fitting, scored = _hold_out(scored)
        notes.append(
            f"{counted(len(fitting), 'familiar image')} were held out to fit {listed(fitted)}, and "
            "no detector was scored on them."
        )
    sets = dict(zip(_distinct_names(unfamiliar), others, strict=True))
    results = []
    for detector in usable:
        progress.check()
        scorer = detector.prepare(fitting)
        notes += filter(None, [scorer.note])
        baseline = scorer.score(scored)
        results += [Result.of(name, detector, baseline, scorer.score(sets[name])) for name in sets]

    sizes = [len(each) for each in others]
    notes.insert(0, f"Scored {len(scored):,} familiar and {sum(sizes):,} unfamiliar images.")
    warnings += _warnings(results, min(len(scored), *sizes), run.skipped)
    results.sort(key=lambda result: list(sets).index(result.ood_set))
    return Evaluation(
        run.device, run.preprocessing, tuple(results), run.skipped, tuple(notes), tuple(warnings)
    )


@contextmanager
def _needing_torch() -> Iterator[None]:
    try:
        yield
    except (ImportError, OSError) as error:
        raise InputError(
            f"Running a model needs PyTorch, which could not be loaded: {first_line(error)}. "
            "Outliers and Judges work without it."
        ) from error


def _detectors(keys: Sequence[str] | None) -> list[Detector]:
    if keys is None:
        return list(DETECTORS.values())
    unknown = [quoted(key) for key in keys if key not in DETECTORS]
    if unknown or not keys:
        problem = f"There is no detector {listed(unknown)}. " if unknown else ""
        raise InputError(f"{problem}Choose one or more of {listed([*DETECTORS])}.")
    return [DETECTORS[key] for key in dict.fromkeys(keys)]


def _refuse_shared_files(
    familiar: ImageSet, unfamiliar: list[ImageSet], fit: list[ImageSet]
) -> None:
    if not unfamiliar:
        raise InputError("Choose a folder of unfamiliar images.")
    pairs = [(familiar, each, "cannot be both familiar and unfamiliar") for each in unfamiliar]
    reason = "cannot be both fitted on and scored, which would flatter the detector"
    pairs += [(each, other, reason) for each in fit for other in (familiar, *unfamiliar)]
    for one, other, why in pairs:
        if shared := set(one.files).intersection(other.files):
            raise InputError(
                f"{quoted(one.name)} and {quoted(other.name)} share "
                f"{counted(len(shared), 'image')}. An image {why}."
            )


def _usable(
    wanted: list[Detector], familiar: Outputs, fit: Outputs | None, warnings: list[str]
) -> list[Detector]:
    """The detectors that can apply. Why the others cannot is added to `warnings`."""
    available = len(familiar) // 2 if fit is None else len(fit)
    usable, reasons = [], []
    for detector in wanted:
        obstacle = detector.obstacle(familiar)
        if not obstacle and detector.needs_fit and available < FEWEST_FIT_IMAGES:
            obstacle = f"it needs at least {FEWEST_FIT_IMAGES} familiar images to fit on"
        if obstacle:
            reasons.append(f"{detector.label} cannot be used: {obstacle}.")
        else:
            usable.append(detector)
    if not usable:
        raise InputError(" ".join(reasons))
    warnings += reasons
    return usable


def _hold_out(outputs: Outputs) -> tuple[Outputs, Outputs]:
    """Half for fitting and half for scoring, at random with a fixed seed, class by class."""
    order = np.random.default_rng(0).permutation(len(outputs))
    if outputs.labels is not None:
        order = order[np.argsort(outputs.labels[order], kind="stable")]
    held = np.zeros(len(outputs), dtype=bool)
    held[order[1 :: max(2, len(outputs) // MOST_HELD_OUT)]] = True
    return outputs.take(held), outputs.take(~held)


def _distinct_names(sets: list[ImageSet]) -> list[str]:
    names = [each.name for each in sets]
    return [name if names.count(name) == 1 else f"{name} ({n})" for n, name in enumerate(names, 1)]


def _warnings(results: list[Result], fewest: int, skipped: Sequence[Skipped]) -> list[str]:
    found = []
    if skipped:
        found.append(f"{counted(len(skipped), 'image')} could not be read and went unscored.")
    if fewest < FEW_IMAGES:
        found.append(
            f"With only {counted(fewest, 'image')} in a set, these figures are very rough."
        )
    if backwards := dict.fromkeys(
        result.detector.label for result in results if result.auroc < 0.5
    ):
        found.append(
            f"AUROC is below 0.5 for {listed([*backwards])}: the unfamiliar images look "
            "more familiar "
            "than the familiar ones. Check the preprocessing, and that the folders are not swapped."
        )
    return found
