"""What a detector is: one function that learns plain arrays, and one that scores with them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from noisescope.engine.archive.encoding import UNSAVED
from noisescope.engine.arrays import Floats
from noisescope.engine.errors import InputError
from noisescope.engine.ood.data.outputs import Outputs, Perturbation, Rows
from noisescope.engine.ood.data.request import Value
from noisescope.engine.phrases import quoted
from noisescope.engine.progress import UNWATCHED, Progress

State = Mapping[str, Any]  # A detector's settings and what it has learned: numbers, text, arrays.

FORGOTTEN: State = {}
# By key. The package's table fills it, so that a stored detector can be read back from here.
KNOWN: dict[str, "Detector"] = {}
_CHUNK = 512


@dataclass(frozen=True)
class Setting:
    """`offered` are for a drop-down. Any number within `limits` is accepted too.

    Tuning chooses among `tried`.
    """

    key: str
    label: str
    default: Value
    offered: tuple[Value, ...]
    limits: tuple[float, float] | None = None
    tried: tuple[Value, ...] = ()

    def checked(self, value: Value, owner: str) -> Value:
        if value in self.offered:
            return value
        allowed = [each for each in self.offered if isinstance(each, str)]
        if self.limits is not None:
            low, high = self.limits
            allowed.append(f"a number from {low:g} to {high:g}")
            try:
                if low <= float(value) <= high:
                    return float(value)
            except ValueError:
                pass
        options = " or ".join(allowed)
        raise InputError(f"{owner}.{self.key} must be {options}, not {quoted(str(value))}.")


@dataclass(frozen=True)
class Detector:
    """Scores are float64, and the higher, the more unfamiliar.

    `learn` takes the fit images' outputs; under "note" it may say what it had to do. `obstacle`
    takes the same, and says why the detector cannot apply, if so.
    """

    key: str
    label: str
    summary: str
    score: Callable[[State, Outputs], Floats]
    learn: Callable[[State, Outputs], State] | None = None
    obstacle: Callable[[Outputs], str | None] = lambda fit: None
    settings: tuple[Setting, ...] = ()
    aliases: tuple[str, ...] = ()
    tone: int = 9  # Its colour. MSP and the detectors that most often lead have the most distinct.
    # From its settings, the step that each image takes before a second pass through the model.
    perturbation: Callable[[State], Perturbation] | None = None
    reads_score: bool = False  # The model gives the score itself, and no logits.
    reads_patches: bool = False  # It learns a bank of them, through the model itself.
    # The fit images' own scores, each as if it had been left out, where that needs no new fit.
    left_out: Callable[[State], Floats] | None = None
    low_score_means: str = "easier"  # As in "these images come out easier".
    advice_below_chance: str = ""
    unit: str = ""  # Of a score that means something by itself.

    @property
    def needs_fit(self) -> bool:
        """Then the images that it learns from are held out of the scoring."""
        return self.learn is not None or self.reads_patches

    @property
    def needs_one_pass(self) -> bool:
        return self.perturbation is None and not self.reads_patches

    def saved_as(self) -> tuple[str, str]:
        return self.key, self.label

    @classmethod
    def from_saved(cls, saved: tuple[str, str]) -> "Detector":
        return replace(KNOWN[saved[0]], label=saved[1])

    def chosen(self, settings: Mapping[str, Value]) -> dict[str, Value]:
        """Its own settings, from those of all detectors, which are named like "knn.k"."""
        return {
            each.key: each.checked(settings.get(f"{self.key}.{each.key}", each.default), self.key)
            for each in self.settings
        }

    def fitted(self, fit: Outputs, settings: Mapping[str, Value] | None = None) -> "Fitted":
        chosen = self.chosen(settings or {})
        learned = self.learn(chosen, fit) if self.learn else {}
        return Fitted(self, {**chosen, **learned})


@dataclass(frozen=True, eq=False)
class Fitted:
    detector: Detector
    state: State = field(default_factory=lambda: FORGOTTEN, metadata=UNSAVED)

    @property
    def note(self) -> str | None:
        return self.state.get("note")

    def score(self, outputs: Outputs, progress: Progress = UNWATCHED) -> Floats:
        parts = []
        for start in range(0, len(outputs), _CHUNK):
            progress.report(f"Scoring with {self.detector.label}", start / len(outputs))
            parts.append(
                self.detector.score(self.state, outputs.take(slice(start, start + _CHUNK)))
            )
        return np.concatenate(parts)


def logits_of(outputs: Outputs) -> Rows:
    if outputs.logits is None:
        raise ValueError("it reads the logits")
    return outputs.logits


def features_of(outputs: Outputs) -> Floats:
    if outputs.features is None:
        raise ValueError("it reads the features")
    if outputs.head is not None:
        require_width(outputs.features, outputs.head.weights.shape[1])
    return outputs.features.astype(np.float64)


def require_width(features: Rows, width: int) -> None:
    """NumPy would stretch a single column to any width."""
    if features.shape[1] != width:
        raise ValueError(f"it reads {width:,} features an image, and not {features.shape[1]:,}")


def unit_length(features: Floats) -> Floats:
    return np.asarray(features / np.maximum(np.linalg.norm(features, axis=1, keepdims=True), 1e-12))


def lacks_logits(outputs: Outputs) -> str | None:
    return "the outputs have no logits" if outputs.logits is None else None


def lacks_raw_logits(outputs: Outputs) -> str | None:
    hidden = "the model ends in softmax, which hides the logits" if outputs.normalised else None
    return lacks_logits(outputs) or hidden


def lacks_features(outputs: Outputs) -> str | None:
    return "there are no features from a last linear layer" if outputs.features is None else None


def lacks_head(outputs: Outputs) -> str | None:
    unknown = "the last layer's weights are not known" if outputs.head is None else None
    return lacks_features(outputs) or unknown
