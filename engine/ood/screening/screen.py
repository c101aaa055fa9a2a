"""From a model or a saved detector, and a folder, to its images in order of unfamiliarity."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from noisescope.engine.arrays import Ints
from noisescope.engine.errors import InputError
from noisescope.engine.images import ImageSet, open_images
from noisescope.engine.ood.data.outputs import PatchBank
from noisescope.engine.ood.data.request import Request
from noisescope.engine.ood.data.run import SetOutputs
from noisescope.engine.ood.detectors import detectors_called
from noisescope.engine.ood.detectors.detector import Detector
from noisescope.engine.ood.detectors.patches import bank_of
from noisescope.engine.ood.detectors.scorers import usual_scorer
from noisescope.engine.ood.model_files.location import path_of
from noisescope.engine.ood.screening.calibration import too_few
from noisescope.engine.ood.screening.detector_file import is_saved_detector, load_detector
from noisescope.engine.ood.screening.reference import Reference, learn
from noisescope.engine.ood.screening.results import Screening
from noisescope.engine.ood.screening.saved_detector import SavedDetector
from noisescope.engine.ood.screening.sources import Source, opened, opened_for
from noisescope.engine.ood.screening.tally import Tally
from noisescope.engine.phrases import counted, quoted
from noisescope.engine.progress import UNWATCHED, Progress

Watcher = Callable[[Screening], object]
MOST_FAMILIAR = 20_000  # So many are learned from, so that time and memory grow no faster.
_FIRST_LOOK = 32


def screen(
    request: Request,
    images: str | os.PathLike[str],
    false_alarms: float | None = None,
    progress: Progress = UNWATCHED,
    watch: Watcher | None = None,
) -> Screening:
    """Find the images in a folder that are unlike the familiar ones, or unlike the rest of it.

    Parameters
    ----------
    request : Request
        Its `model` may also be a saved detector. Its `familiar` images are learned from; without
        any, each image is compared with the rest of `images`. It may name one of the `detectors`,
        and KNN is the default. Its `unfamiliar` sets are not read.
    images : path-like
        A folder, a list of files, an `.npz`, or a set of exported outputs.
    false_alarms : float, optional
        The share of familiar images that may be flagged. By default a saved detector's own, or
        0.05, or the lowest that so few familiar images allow.
    progress : Progress, optional
        Receives reports, and can cancel the run. A later run goes on from there.
    watch : callable, optional
        Receives the screening so far, about twice a second.

    Returns
    -------
    Screening

    Raises
    ------
    InputError
        If the inputs cannot be read, or there are too few familiar images for the rate.

    References
    ----------
    S. Bates and others, "Testing for Outliers with Conformal p-values", Annals of Statistics 2023.
    """
    path = Path(images)
    if is_saved_detector(file := path_of(request.model)):
        return screen_with(load_detector(file), request, path, false_alarms, progress, watch)
    return _at(_with_model(request, path, false_alarms, progress, watch), false_alarms)


def screen_with(
    saved: SavedDetector,
    request: Request,
    path: Path,
    false_alarms: float | None,
    progress: Progress,
    watch: Watcher | None = None,
) -> Screening:
    """The request says only how to run it: with what trust, on which device."""
    running = ("trust", "device", "batch_size", "cache")
    how_to_run = {name: getattr(request, name) for name in running}
    if replace(request, unfamiliar=()) != Request(request.model, **how_to_run):
        raise InputError(
            "A saved detector brings its own model, familiar images, settings and preprocessing. "
            "Give it only the images to screen."
        )
    saved = replace(saved, source=replace(saved.source, **how_to_run))
    if false_alarms is not None and saved.calibration is not None:
        _require_enough(len(saved.calibration.scores), false_alarms, is_own=False)
    with opened_for(saved, path, progress) as source:
        tally = Tally(request, path, source, _reference_of(saved, progress), len(source.sets[0]))
        found = _finished(tally, source, np.arange(tally.total), watch)
    return _at(found, false_alarms)


def _with_model(
    request: Request, path: Path, rate: float | None, progress: Progress, watch: Watcher | None
) -> Screening:
    wanted = _wanted(request)
    familiar = request.fit or request.familiar
    is_alone = familiar is None or os.path.realpath(familiar) == os.path.realpath(path)
    paths = [path] if familiar is None or is_alone else [familiar, path]
    with opened(
        request, paths, progress, whole_image=bool(wanted and wanted.reads_patches)
    ) as source:
        if (scorer := source.description.scorer) and not (wanted and wanted.reads_score):
            wanted = usual_scorer(scorer)
        learned, screened, notes = _divided(source.sets[0], source.sets[-1])
        if rate is not None:
            _require_enough(len(learned), rate, is_own=is_alone)
        job = _Job(request, path, source, wanted, learned, progress)
        if is_alone:
            return job.alone(screened, notes, watch)
        reference = job.learn([*job.familiar_parts()], notes, is_alone=False)
        return _finished(
            Tally(request, path, source, reference, len(screened)), source, screened, watch
        )


@dataclass(eq=False)
class _Job:
    """Learning from some rows of the source's first set."""

    request: Request
    path: Path
    source: Source
    wanted: Detector | None
    rows: Ints
    progress: Progress
    bank: PatchBank | None = None

    def familiar_parts(self) -> Iterator[SetOutputs]:
        images, detector, step = self.source.sets[0], self.wanted, None
        if detector and detector.reads_patches:
            self.bank = self.source.patch_bank(images.take(self.rows))
        if detector and detector.perturbation:
            step = detector.perturbation(detector.chosen(self.request.settings))
        return self.source.stream(images, self.rows, step, self.bank)

    def learn(self, parts: list[SetOutputs], notes: Iterable[str], *, is_alone: bool) -> Reference:
        given = self.request, self.source, self.wanted, self.bank
        return learn(*given, parts, tuple(notes), self.progress, is_alone=is_alone)

    def alone(self, screened: Ints, notes: list[str], watch: Watcher | None) -> Screening:
        """Every score depends on all the images, so it is worked out anew whenever they double."""

        def tally_of(parts: list[SetOutputs]) -> Tally:
            reference = self.learn(parts, notes, is_alone=True)
            return Tally(self.request, self.path, self.source, reference, len(screened))

        parts, next_look = list[SetOutputs](), _FIRST_LOOK
        for part in self.familiar_parts():
            parts.append(part)
            if watch and next_look <= (count := sum(map(len, parts))) < len(self.rows):
                next_look = 2 * count
                with suppress(InputError):  # These few may not suffice, where all of them will.
                    watch(tally_of(parts).so_far())
        tally = tally_of(parts)
        parts.clear()
        return _finished(tally, self.source, np.setdiff1d(screened, self.rows), watch)


def _finished(tally: Tally, source: Source, rows: Ints, watch: Watcher | None) -> Screening:
    saved = tally.reference.saved
    for part in source.stream(source.sets[-1], rows, saved.perturbation, bank_of(saved.fitted)):
        tally.add(part)
        if watch and tally.count:
            watch(tally.so_far())
    if not tally.count:
        name, reason = source.sets[-1].name, tally.skipped[0].reason
        raise InputError(f"None of the images in {name} could be read. {reason}")
    return tally.so_far()


def _wanted(request: Request) -> Detector | None:
    first, *others = detectors_called(request.detectors, request.settings)
    if request.detectors is not None and others:
        raise InputError("Screening takes one detector, since it has one threshold.")
    if request.tune:
        raise InputError("Tuning needs unfamiliar images, which a screening does not have.")
    return None if request.detectors is None else first


def _divided(familiar: ImageSet, images: ImageSet) -> tuple[Ints, Ints, list[str]]:
    """The rows to learn from, and those to screen. Of two sets, no file serves in both."""
    learned, screened, notes = np.arange(len(familiar)), np.arange(len(images)), []
    if familiar is not images and (shared := set(familiar.files) & set(images.files)):
        if len(shared) < len(familiar):
            learned, role = np.flatnonzero([f not in shared for f in familiar.files]), "screened"
        elif len(shared) < len(images):
            screened, role = np.flatnonzero([f not in shared for f in images.files]), "learned from"
        else:
            raise InputError(
                f"{quoted(familiar.name)} and {quoted(images.name)} are the same images. To find "
                "their odd ones out, give no familiar images."
            )
        notes.append(f"Both sets have {counted(len(shared), 'file')}, which were only {role}.")
    if len(learned) > MOST_FAMILIAR:
        notes.append(f"Of {len(learned):,} images, {MOST_FAMILIAR:,} at random were learned from.")
        learned = np.sort(np.random.default_rng(0).permutation(learned)[:MOST_FAMILIAR])
    return learned, screened, notes


def _reference_of(saved: SavedDetector, progress: Progress) -> Reference:
    notes = [f"The detector is a saved {saved.fitted.detector.label}."]
    if (index := saved.familiar) is not None:
        with suppress(InputError):
            if (images := open_images(index.path, progress)).signature == index.signature:
                return Reference(saved, images, notes=tuple(notes))
        notes.append(f"No nearest images are shown, as {index.path} has moved or changed.")
    return Reference(saved, None, notes=tuple(notes))


def _require_enough(count: int, rate: float, *, is_own: bool) -> None:
    if shortage := too_few(count, rate, is_own=is_own):
        raise InputError(shortage)


def _at(found: Screening, rate: float | None) -> Screening:
    if rate is not None and (shortage := (found := found.at(rate)).shortage):
        raise InputError(f"{shortage} Copies and unreadable files do not count.")
    return found
