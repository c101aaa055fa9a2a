"""The detectors. Each gives every image a float64 score: the higher, the more unfamiliar."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.ood.gaussians import Gaussians
from noisescope.engine.ood.outputs import Outputs

FEWEST_PER_CLASS = 5


@dataclass(frozen=True)
class Scorer:
    score: Callable[[Outputs], Floats]
    note: str | None = None


@dataclass(frozen=True)
class Detector:
    """`prepare` takes the fit images' outputs; `obstacle` says why a model rules it out, if so."""

    key: str
    label: str
    summary: str
    prepare: Callable[[Outputs], Scorer]
    obstacle: Callable[[Outputs], str | None] = lambda outputs: None
    needs_fit: bool = False


def _top_and_rest(outputs: Outputs) -> tuple[Floats, Floats]:
    """Each largest logit, and Σ exp(l − largest) over the other classes."""
    logits = outputs.logits.astype(np.float64)
    top = logits.max(axis=1)
    ratios = np.exp(logits - top[:, None])
    ratios[np.arange(len(top)), logits.argmax(axis=1)] = 0
    return top, ratios.sum(axis=1)


def softmax_doubt(outputs: Outputs) -> Floats:
    """1 − max p, computed so that confident images do not all round to the same score."""
    rest = _top_and_rest(outputs)[1]
    return rest / (1 + rest)


def energy(outputs: Outputs) -> Floats:
    top, rest = _top_and_rest(outputs)
    return -(top + np.log1p(rest))


def _features(outputs: Outputs, unit_length: bool = False) -> Floats:
    assert outputs.features is not None
    features = outputs.features.astype(np.float64)
    if unit_length:
        features /= np.maximum(np.linalg.norm(features, axis=1, keepdims=True), 1e-12)
    return features


def _mahalanobis(fit: Outputs) -> Scorer:
    labels = fit.logits.argmax(axis=1) if fit.labels is None else fit.labels
    if len(fit) >= FEWEST_PER_CLASS * len(np.unique(labels)):
        classes = Gaussians.fit(_features(fit), labels)
        return Scorer(lambda outputs: classes.distance(_features(outputs)))
    one = Gaussians.fit(_features(fit, unit_length=True), np.zeros_like(labels))
    return Scorer(
        lambda outputs: one.distance(_features(outputs, unit_length=True)),
        f"With under {FEWEST_PER_CLASS} fit images per class, Mahalanobis uses one "
        "Gaussian for all "
        "classes, on features of unit length.",
    )


def _lacks_logits(outputs: Outputs) -> str | None:
    return "the model ends in softmax, which hides the logits" if outputs.normalised else None


def _lacks_features(outputs: Outputs) -> str | None:
    return "the model does not end in a linear layer" if outputs.features is None else None


DETECTORS = {
    detector.key: detector
    for detector in (
        Detector(
            "msp",
            "MSP",
            "Maximum softmax probability: how unsure the model says it is.",
            lambda fit: Scorer(softmax_doubt),
        ),
        Detector(
            "energy",
            "Energy",
            "How weakly all the classes together respond.",
            lambda fit: Scorer(energy),
            _lacks_logits,
        ),
        Detector(
            "mahalanobis",
            "Mahalanobis",
            "How far the image's features lie from the nearest familiar class.",
            _mahalanobis,
            _lacks_features,
            needs_fit=True,
        ),
    )
}
