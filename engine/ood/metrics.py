"""How well scores separate two sets. Higher means more unfamiliar, and unfamiliar is positive."""

from dataclasses import dataclass

import numpy as np

from noisescope.engine.arrays import Floats


@dataclass(frozen=True, eq=False)
class Roc:
    """One point per distinct score, from (0, 0) to (1, 1). Tied scores move together."""

    fpr: Floats
    tpr: Floats

    @classmethod
    def of(cls, negatives: Floats, positives: Floats) -> "Roc":
        thresholds = np.unique(np.concatenate([negatives, positives]))[::-1]

        def flagged(scores: Floats) -> Floats:
            counts = len(scores) - np.searchsorted(np.sort(scores), thresholds)
            return np.pad(counts / len(scores), (1, 0))

        return cls(flagged(negatives), flagged(positives))

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.tpr, self.fpr))

    def point_at(self, tpr: float) -> tuple[float, float]:
        """(FPR, TPR) at the first threshold that reaches `tpr`, with no interpolation."""
        index = int(np.argmax(self.tpr >= tpr - 1e-12))
        return float(self.fpr[index]), float(self.tpr[index])
