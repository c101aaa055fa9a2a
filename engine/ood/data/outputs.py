"""What a model made of a set of images."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noisescope.engine.archive.encoding import MAYBE_A_PATH
from noisescope.engine.arrays import Floats, Ints
from noisescope.engine.errors import InputError

Rows = NDArray[np.floating]
Perturbation = tuple[float, float]  # ODIN's step ε and temperature.


@dataclass(frozen=True, eq=False)
class Head:
    """The last linear layer: logits = features @ weights.T + bias."""

    weights: Floats
    bias: Floats

    def logits(self, features: Floats) -> Floats:
        return np.asarray(two_sided(features @ self.weights.T + self.bias), np.float64)


@dataclass(frozen=True, eq=False)
class PatchBank:
    """Features of familiar patches. `owners` has the digest of the image that each came from."""

    patches: NDArray[np.float16]
    owners: NDArray[np.uint64]


@dataclass(frozen=True, eq=False)
class Outputs:
    """One row per image, of logits, features or both.

    A classifier's features are the input of its last linear layer. An encoder has no logits.
    """

    logits: Rows | None = None
    features: Rows | None = None
    labels: Ints | None = None
    layers: tuple[Rows, ...] = ()  # The channel means at earlier stages.
    perturbed: Rows | None = None  # After ODIN's step.
    head: Head | None = None
    normalised: bool = False  # The model ends in softmax, so the logits' overall level is lost.
    patch_distances: Rows | None = None  # Images × rows × columns, to a bank's nearest patch.
    scores: NDArray[np.void] | None = (
        None  # From a model without classes: a field for each detector.
    )

    def __post_init__(self) -> None:
        if self.logits is None and self.features is None:
            raise InputError("A model's outputs need logits, features or both.")
        if self.features is not None and len(self.features) != len(self):
            raise InputError("The logits and features differ in their number of rows.")

    def __len__(self) -> int:
        return next(len(rows) for rows in (self.logits, self.features) if rows is not None)

    @property
    def has_classes(self) -> bool:
        """Whether each image has a label, or else a prediction."""
        return self.labels is not None or self.logits is not None

    def take(self, rows: Ints | slice) -> "Outputs":
        return Outputs(
            None if self.logits is None else self.logits[rows],
            None if self.features is None else self.features[rows],
            None if self.labels is None else self.labels[rows],
            tuple(layer[rows] for layer in self.layers),
            None if self.perturbed is None else self.perturbed[rows],
            self.head,
            self.normalised,
            None if self.patch_distances is None else self.patch_distances[rows],
            None if self.scores is None else self.scores[rows],
        )

    @classmethod
    def joined(cls, parts: Sequence["Outputs"]) -> "Outputs":
        arrays: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts])
            for name in ("logits", "features", "labels", "perturbed", "patch_distances", "scores")
            if getattr(parts[0], name) is not None
        }
        layers = zip(*(part.layers for part in parts), strict=True)
        return replace(parts[0], layers=tuple(map(np.concatenate, layers)), **arrays)


@dataclass(frozen=True)
class Skipped:
    file: str = field(metadata=MAYBE_A_PATH)
    reason: str

    def __str__(self) -> str:
        return f"Skipped {self.file}. {self.reason}"


def two_sided(logits: Rows) -> Rows:
    """A single logit l is the two classes (−l/2, l/2)."""
    return np.hstack([-logits / 2, logits / 2]) if logits.shape[1] == 1 else logits


def gives_chances(rows: Rows) -> bool:
    """Whether the rows are probabilities: each sums to 1, or is one number from 0 to 1."""
    within = rows.min() >= 0 and rows.max() <= 1
    return bool(within and (rows.shape[1] == 1 or np.allclose(rows.sum(axis=1), 1, atol=1e-2)))


def hides_level(rows: Rows) -> bool:
    """Whether the rows came through softmax or log-softmax."""
    if rows.shape[1] == 1:
        return False
    return gives_chances(rows) or np.allclose(np.logaddexp.reduce(rows, axis=1), 0, atol=1e-2)


def finite(rows: Rows) -> Rows:
    if not np.isfinite(rows).all():
        raise InputError(
            "The model's output is not a finite number. Check its weights, mean and std."
        )
    return rows


def as_logits(rows: Rows, *, chances: bool) -> Rows:
    rows = finite(rows)
    if chances:
        logs = np.log(np.maximum(rows, 1e-38))
        rows = logs - np.log(np.maximum(1 - rows, 1e-38)) if rows.shape[1] == 1 else logs
    return two_sided(rows)


def checked_rows(array: NDArray[Any], what: str) -> Rows:
    if array.dtype.kind not in "fiu" or not array.ndim or not array.size:
        raise InputError(f"{what} must be an array of numbers, with one row for each image.")
    if array.size != len(array) * max(array.shape[1:], default=1):
        raise InputError(f"{what} must have two dimensions, and not the shape {array.shape}.")
    if not np.isfinite(array).all():
        raise InputError(f"{what} must be finite numbers, but some are NaN or infinite.")
    return array.reshape(len(array), -1).astype(np.result_type(array.dtype, np.float32))
