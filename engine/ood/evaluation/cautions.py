"""Signs that the figures are wrong, or better than they should be."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noisescope.engine.arrays import Floats
from noisescope.engine.ood.data.outputs import Skipped
from noisescope.engine.ood.data.run import Run, SetOutputs, copies_in
from noisescope.engine.ood.evaluation.classes import SPLITS, Classes
from noisescope.engine.ood.evaluation.metrics import Roc
from noisescope.engine.ood.evaluation.results import Result
from noisescope.engine.phrases import counted, listed, quoted

BACKWARDS = "AUROC is below 0.5"
FEW_IMAGES = 100
_TIED_SHARE, _FEWEST_TIED = 0.25, 10
_LOSSY = {b"JPEG", b"MPO", b"WEBP", b"AVIF", b"HEIF"}


def about_accuracy(run: Run, classes: Classes) -> Iterator[str]:
    about = run.description
    if not classes.is_poor:
        return
    poor = f"The model gets only {classes.accuracy:.0%} of the familiar images right"
    is_as_trained = about.preprocessing_is_stated and about.preprocessing == run.preprocessing
    if about.trained_on and is_as_trained:
        yield f"{poor}. Train it on more images like these, or for more epochs."
    else:
        yield (
            f"{poor}, so the preprocessing is probably wrong, or else the order of the classes, "
            f"which were matched {classes.how}. Check its size, mean and std."
        )


def about_sets(familiar: SetOutputs, unfamiliar: Sequence[SetOutputs]) -> Iterator[str]:
    if familiar.classes and SPLITS.issuperset(map(str.lower, familiar.classes)):
        yield (
            f"{quoted(familiar.name)} holds the folders {listed(familiar.classes)}. Images that "
            "the model was trained on flatter it: choose only the test folder."
        )
    for one, other in combinations((familiar, *unfamiliar), 2):
        if shared := int(copies_in(other, [one]).sum()):
            yield (
                f"{quoted(one.name)} and {quoted(other.name)} hold "
                f"{counted(shared, 'identical image')}, which distorts these figures."
            )
    for each in unfamiliar:
        if difference := differences(familiar.facts, each.facts):
            yield (
                f"{quoted(familiar.name)} and {quoted(each.name)} differ in {difference}. A "
                "detector may be noticing that alone, and not what the images show."
            )


def differences(one: NDArray[Any] | None, other: NDArray[Any] | None) -> str:
    """Between two sets' facts, in what has nothing to do with what the images show."""
    if one is None or other is None:
        return ""
    both, found = (one, other), []
    sides = [np.minimum(facts["width"], facts["height"]).astype(np.float64) for facts in both]
    usual = [float(np.median(each)) for each in sides]
    if abs(Roc.of(*sides).area.value - 0.5) > 0.45 and max(usual) > 1.1 * min(usual):
        found.append(f"size (about {usual[0]:.0f} pixels against {usual[1]:.0f})")
    lossy = [np.mean([kind in _LOSSY for kind in facts["format"].tolist()]) for facts in both]
    kinds = [Counter(facts["format"].tolist()).most_common(1)[0][0].decode() for facts in both]
    if abs(lossy[0] - lossy[1]) > 0.8 and all(kinds):
        found.append(f"format ({kinds[0]} against {kinds[1]})")
    return listed(found)


def about_skipped(skipped: Sequence[Skipped], noun: str = "image") -> Iterator[str]:
    if skipped:
        yield f"{counted(len(skipped), noun)} could not be read; the notes list them."


def about_ties(scores: Mapping[str, Floats]) -> Iterator[str]:
    """By detector. A model that ends in softmax has rounded its confident answers already."""
    tied = [
        label
        for label, each in scores.items()
        if np.unique(each, return_counts=True)[1].max() > max(_TIED_SHARE * len(each), _FEWEST_TIED)
    ]
    if tied:
        yield (
            f"Many images have the very same score under {listed(tied)}, which cannot order them. "
            "They are copies, or the model saturates: if it ends in softmax, give its logits."
        )


def about_results(results: Sequence[Result], sets: Sequence[SetOutputs]) -> Iterator[str]:
    if (fewest := min(map(len, sets))) < FEW_IMAGES:
        yield f"With only {counted(fewest, 'image')} in a set, these figures are very rough."
    if backwards := dict.fromkeys(
        result.detector.label for result in results if result.auroc < 0.5
    ):
        most = 2 * len(backwards) > len({result.detector for result in results})
        advice = (
            "Check the preprocessing, and that the folders are not swapped."
            if most
            else "Not every detector suits every model."
        )
        own = (result.detector.advice_below_chance for result in results if result.auroc < 0.5)
        advice = next(filter(None, own), advice)
        yield (
            f"{BACKWARDS} for {listed([*backwards])}: the unfamiliar images score as the "
            f"more familiar. {advice}"
        )
