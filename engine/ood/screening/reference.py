"""All that is learned from the familiar images, before any other is screened."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noisescope.engine.arrays import Floats, Ints
from noisescope.engine.errors import InputError
from noisescope.engine.images import ImageSet
from noisescope.engine.ood.data.outputs import PatchBank
from noisescope.engine.ood.data.request import Request
from noisescope.engine.ood.data.run import SetOutputs
from noisescope.engine.ood.detectors.detector import Detector
from noisescope.engine.ood.evaluation.cautions import about_skipped
from noisescope.engine.ood.evaluation.classes import classes_of
from noisescope.engine.ood.evaluation.splitting import FEWEST_FIT_IMAGES
from noisescope.engine.ood.screening.calibration import USUAL_RATE, Calibration, fewest_for, spelled
from noisescope.engine.ood.screening.familiar import FamiliarIndex, directions_of
from noisescope.engine.ood.screening.fitting import (
    applicable,
    cross_fitted,
    usual_detector,
    usual_settings,
)
from noisescope.engine.ood.screening.saved_detector import SavedDetector
from noisescope.engine.ood.screening.sources import Source, distinct
from noisescope.engine.phrases import counted, quoted
from noisescope.engine.progress import Progress

_FEWEST_UNSEEN = 19


@dataclass(frozen=True, eq=False)
class Reference:
    """`own` has the outputs, scores and neighbours of images that are both learned and screened."""

    saved: SavedDetector
    images: ImageSet | None
    applicable: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()  # A warning of familiar images that were skipped.
    own: tuple[SetOutputs, Floats, Ints] | None = None
    facts: NDArray[Any] | None = None  # The familiar images' sizes and formats.


def learn(
    request: Request,
    source: Source,
    wanted: Detector | None,
    bank: PatchBank | None,
    parts: Sequence[SetOutputs],
    notes: tuple[str, ...],
    progress: Progress,
    *,
    is_alone: bool,
) -> Reference:
    """Copies count once, or each would vouch for the other and the threshold come out too low."""
    images, every = source.sets[0], _in_order(parts)
    firsts, members = distinct(every)
    seen = every if len(firsts) == len(every) else every.take(firsts)
    if len(seen) < FEWEST_FIT_IMAGES:
        reason = f" {every.skipped[0].reason}" if every.skipped and not len(seen) else ""
        raise InputError(
            f"At least {FEWEST_FIT_IMAGES} different images are needed to learn from, and "
            f"{quoted(images.name)} has {len(seen)} that can be read.{reason}"
        )
    detector, about = wanted or usual_detector(seen.outputs), source.description
    chosen = {name: value for name, value in request.settings.items() if value != "auto"}
    settings = usual_settings(len(seen), is_alone=is_alone) | chosen
    fitted, scores = cross_fitted(detector, seen.outputs, settings, bank, progress)
    held, warnings = _of_unseen(seen, scores) if not is_alone else (scores, [])
    calibration = Calibration(held, is_alone, detector.needs_fit)
    rate = max(USUAL_RATE, calibration.lowest_rate)
    if rate > USUAL_RATE:
        few = counted(len(held), "image" if is_alone else "familiar image")
        lowest = (
            f"the lowest {'share to flag' if is_alone else 'false-alarm rate'} is {spelled(rate)}"
        )
        needed = fewest_for(USUAL_RATE, is_own=is_alone)
        warnings.insert(
            0, f"With only {few}, {lowest}: {spelled(USUAL_RATE)} needs at least {needed}."
        )
    index = None
    if not about.scorer:  # A score alone does not tell which images are alike.
        index = FamiliarIndex(images.path, images.signature, seen.rows, directions_of(seen.outputs))
    saved = SavedDetector(
        fitted,
        calibration.threshold(rate),
        source.preprocessing,
        () if about.scorer else classes_of(seen, about, request).names,
        request,
        source.fingerprint,
        seen.outputs.head,
        source.passes.chances if source.passes else None,
        calibration,
        rate,
        index,
        about.imports_digest,
    )
    own, unread = None, tuple[str, ...]()
    if is_alone:
        nearest = np.zeros((len(seen), 0), np.int64)
        if index is not None:
            nearest = index.nearest(seen.outputs, np.arange(len(seen)))
        own = every, scores[members], nearest[members]
    elif every.skipped:
        unread = tuple(about_skipped(every.skipped, "familiar image"))
        notes += tuple(map(str, every.skipped))
    notes = *_notes(saved, seen, len(every) - len(seen), is_alone), *notes
    offered = about.scores or applicable(seen.outputs, has_model=bool(source.passes))
    facts = None if is_alone else seen.facts
    return Reference(saved, images, offered, notes, tuple(warnings), unread, own, facts)


def _in_order(parts: Sequence[SetOutputs]) -> SetOutputs:
    """So that the folds do not depend on which images the cache had."""
    filled = [part for part in parts if len(part)] or parts
    skipped = tuple(each for part in parts for each in part.skipped)
    whole = replace(SetOutputs.joined(filled), skipped=skipped)
    return whole if (np.diff(whole.rows) > 0).all() else whole.take(np.argsort(whole.rows))


def _of_unseen(seen: SetOutputs, scores: Floats) -> tuple[Floats, list[str]]:
    """A model finds the images that it was trained on more familiar than new ones like them."""
    if (known := seen.trained_on) is None or not known.any():
        return scores, []
    if np.count_nonzero(~known) >= _FEWEST_UNSEEN:
        return scores[~known], []
    return scores, [
        "The model was trained on these familiar images, so more new ones may be flagged than the "
        "rate says. Choose familiar images that it has not seen."
    ]


def _notes(saved: SavedDetector, seen: SetOutputs, copies: int, is_alone: bool) -> Iterator[str]:
    fitted, calibration = saved.fitted, saved.calibration
    assert calibration is not None
    names = [each.key for each in fitted.detector.settings]
    settings = ", ".join(f"{name} = {fitted.state[name]}" for name in names)
    detector = f"{fitted.detector.label} ({settings})" if names else fitted.detector.label
    if is_alone:
        yield f"{detector} compared each image with the rest of {seen.name}."
    else:
        yield (
            f"{detector} learned from {counted(len(seen), 'image')} of {seen.name}. The threshold "
            f"rests on {len(calibration.scores):,} of them, each scored as if it were new."
        )
        yield (
            "The rate holds for new images that come about as the familiar ones did. Near-copies "
            "among those, or a model that was trained on them, make it too hopeful."
        )
    if copies:
        yield f"{counted(copies, 'exact copy', 'exact copies')} in {seen.name} did not count twice."
    if fitted.note:
        yield fitted.note
