"""Fit a detector on familiar images, and score each of them as if it were new."""

from collections.abc import Mapping

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.errors import InputError
from noisescope.engine.ood.data.outputs import Outputs, PatchBank
from noisescope.engine.ood.data.request import Value
from noisescope.engine.ood.detectors import DETECTORS
from noisescope.engine.ood.detectors.confidence import ENERGY, MSP
from noisescope.engine.ood.detectors.detector import Detector, Fitted
from noisescope.engine.ood.detectors.distances import KNN
from noisescope.engine.ood.detectors.patches import with_bank
from noisescope.engine.progress import Progress

_FOLDS, _MOST_NEIGHBOURS = 10, 50


def usual_detector(outputs: Outputs) -> Detector:
    return next(each for each in (KNN, ENERGY, MSP) if not each.obstacle(outputs))


def applicable(outputs: Outputs, *, has_model: bool) -> tuple[str, ...]:
    """The keys of the detectors that are worth offering."""

    def applies(detector: Detector) -> bool:
        if detector.perturbation:
            return has_model and outputs.logits is not None
        return has_model if detector.reads_patches else not detector.obstacle(outputs)

    return tuple(key for key, detector in DETECTORS.items() if applies(detector))


def usual_settings(count: int, *, is_alone: bool) -> dict[str, Value]:
    """Strays in one folder may resemble one another, so there KNN looks further."""
    return {"knn.k": min(round(count ** (1 / 2 if is_alone else 1 / 3)), _MOST_NEIGHBOURS)}


def cross_fitted(
    detector: Detector,
    familiar: Outputs,
    settings: Mapping[str, Value],
    bank: PatchBank | None,
    progress: Progress,
) -> tuple[Fitted, Floats]:
    """The detector to use, and the familiar images' scores. Halving would waste a small set.

    Where it must be fitted anew for each fold, one of those fits is the one to use. A fit on all
    the images would score new ones lower than the folds did, and so belie the interval.
    """

    def fitted(outputs: Outputs) -> Fitted:
        if why := detector.obstacle(outputs):
            raise InputError(f"{detector.label} cannot be used: {why}.")
        return detector.fitted(outputs, settings) if bank is None else with_bank(bank)

    progress.report(f"Fitting {detector.label}")
    if detector.learn is None or detector.left_out:
        whole = fitted(familiar)
        if detector.left_out:
            return whole, detector.left_out(whole.state)
        return whole, whole.score(familiar, progress)
    folds = np.random.default_rng(0).permutation(len(familiar)) % _FOLDS
    scores = np.zeros(len(familiar))
    for fold in np.unique(folds):
        progress.report(f"Fitting {detector.label}", fold / _FOLDS)
        last = fitted(familiar.take(np.flatnonzero(folds != fold)))
        scores[folds == fold] = last.score(familiar.take(np.flatnonzero(folds == fold)))
    return last, scores
