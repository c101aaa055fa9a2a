"""Detectors that ask where an image's features lie, relative to the last layer's classes."""

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.ood.data.outputs import Outputs
from noisescope.engine.ood.detectors.detector import (
    Detector,
    Setting,
    State,
    features_of,
    lacks_head,
)


def _class_weights(outputs: Outputs) -> Floats:
    assert outputs.head is not None
    weights = outputs.head.weights
    return np.vstack([-weights / 2, weights / 2]) if len(weights) == 1 else weights


def _learn_mean(settings: State, fit: Outputs) -> State:
    return {"mean": features_of(fit).mean(axis=0)}


def _centred(state: State, outputs: Outputs) -> tuple[Floats, Floats, Floats]:
    """The logits, the features less their mean, and the length of those."""
    assert outputs.head is not None
    centred = (features := features_of(outputs)) - state["mean"]
    return outputs.head.logits(features), centred, np.maximum(np.linalg.norm(centred, axis=1), 1e-8)


def _boundary_distance(state: State, outputs: Outputs) -> Floats:
    (logits, _, length), weights = _centred(state, outputs), _class_weights(outputs)
    top, squares = logits.argmax(axis=1), np.square(weights).sum(axis=1)
    apart = np.sqrt(np.maximum(squares[top, None] + squares - 2 * weights[top] @ weights.T, 1e-24))
    distances = (logits.max(axis=1, keepdims=True) - logits) / apart
    return np.asarray(-distances.sum(axis=1) / (len(weights) - 1) / length)


def _collapse(state: State, outputs: Outputs) -> Floats:
    logits, centred, length = _centred(state, outputs)
    along = np.einsum("ij,ij->i", centred, _class_weights(outputs)[logits.argmax(axis=1)]) / length
    return np.asarray(-along - state["alpha"] * np.abs(features_of(outputs)).sum(axis=1))


FDBD = Detector(
    "fdbd",
    "fDBD",
    "How near the features lie to the class boundaries, for their distance from the mean.",
    _boundary_distance,
    _learn_mean,
    lacks_head,
    tone=10,
)
_ALPHAS = (0, 1e-4, 1e-3, 1e-2, 0.1)
NCI = Detector(
    "nci",
    "NCI",
    "How badly the features line up with the weights of the predicted class.",
    _collapse,
    _learn_mean,
    lacks_head,
    (Setting("alpha", "Weight α", 0, _ALPHAS, (0, 1e3), tried=_ALPHAS),),
    tone=12,
)
