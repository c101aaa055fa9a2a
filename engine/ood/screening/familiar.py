"""The familiar images that are shown beside a screened one."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from noisescope.engine.arrays import Ints, Singles
from noisescope.engine.ood.data.outputs import Outputs
from noisescope.engine.ood.detectors.detector import unit_length
from noisescope.engine.ood.detectors.nearest import nearest

NEIGHBOURS = 3


@dataclass(frozen=True, eq=False)
class FamiliarIndex:
    """Some rows of a set of images, by their features. The signature tells if it has changed."""

    path: Path
    signature: str
    rows: Ints
    features: Singles

    def nearest(self, outputs: Outputs, own: Ints | None = None) -> Ints:
        """Places among its rows, for each image."""
        count = min(NEIGHBOURS, len(self.rows) - 1)
        return nearest(directions_of(outputs), self.features, count, own)


def directions_of(outputs: Outputs) -> Singles:
    rows = outputs.logits if outputs.features is None else outputs.features
    assert rows is not None
    return unit_length(rows.astype(np.float64)).astype(np.float32)
