"""What a model made of a set of images."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from noisescope.engine.arrays import Ints, Mask


@dataclass(frozen=True, eq=False)
class Outputs:
    """One row per image. `features` is the input of the last linear layer, where there is one."""

    logits: NDArray[np.floating]
    features: NDArray[np.floating] | None = None
    labels: Ints | None = None
    normalised: bool = False  # The model ends in softmax, so the logits' overall level is lost.

    def __len__(self) -> int:
        return len(self.logits)

    def take(self, rows: Ints | Mask) -> "Outputs":
        features = None if self.features is None else self.features[rows]
        labels = None if self.labels is None else self.labels[rows]
        return Outputs(self.logits[rows], features, labels, self.normalised)


@dataclass(frozen=True)
class Skipped:
    file: str
    reason: str
