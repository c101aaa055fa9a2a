"""Detectors that reshape the features, and take the energy of the logits that follow."""

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.ood.data.outputs import Outputs
from noisescope.engine.ood.detectors.confidence import energy
from noisescope.engine.ood.detectors.detector import (
    Detector,
    Setting,
    State,
    features_of,
    lacks_head,
)

_SHARES = (5, 10, 15, 20, 25, 30, 35)
_KEEP = Setting("keep", "Keep top %", 35, (*_SHARES, 50), (0.1, 100), _SHARES)


def _energy_of(features: Floats, outputs: Outputs) -> Floats:
    assert outputs.head is not None
    return energy(outputs.head.logits(features))


def _kept_and_scale(features: Floats, percent: float) -> tuple[Floats, Floats]:
    """The largest features with the rest at 0, and exp(Σ all / Σ kept)."""
    dropped = min(round(features.shape[1] * (1 - percent / 100)), features.shape[1] - 1)
    kept = features.copy()
    np.put_along_axis(kept, np.argsort(features, kind="stable")[:, :dropped], 0, axis=1)
    total, largest = (each.sum(axis=1, keepdims=True) for each in (features, kept))
    return kept, np.exp(np.clip(total / np.where(largest == 0, 1, largest), -50, 50))


def _ash(state: State, outputs: Outputs) -> Floats:
    kept, scale = _kept_and_scale(features_of(outputs), state["keep"])
    return _energy_of(kept * scale, outputs)


def _scale(state: State, outputs: Outputs) -> Floats:
    features = features_of(outputs)
    return _energy_of(features * _kept_and_scale(features, state["keep"])[1], outputs)


REACT = Detector(
    "react",
    "ReAct",
    "Energy, after clipping unusually strong features.",
    lambda state, outputs: _energy_of(np.minimum(features_of(outputs), state["ceiling"]), outputs),
    lambda settings, fit: {"ceiling": np.percentile(features_of(fit), settings["percentile"])},
    lacks_head,
    (Setting("percentile", "Percentile", 90, (80, 85, 90, 95, 99), (0, 100), (85, 90, 95, 99)),),
    tone=7,
)
ASH = Detector(
    "ash",
    "ASH-S",
    "Energy, from only the strongest features, scaled up.",
    _ash,
    obstacle=lacks_head,
    settings=(_KEEP,),
    aliases=("ash-s",),
    tone=5,
)
SCALE = Detector(
    "scale",
    "SCALE",
    "Energy, from all the features, scaled as ASH-S scales them.",
    _scale,
    obstacle=lacks_head,
    settings=(_KEEP,),
    tone=8,
)
