"""A model's outputs for every set of images in a request."""

from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import NDArray

from noisescope.engine.arrays import Ints, Mask
from noisescope.engine.images import ImageSet, Preprocessing
from noisescope.engine.ood.description import Description
from noisescope.engine.ood.outputs import Outputs, Skipped


@dataclass(frozen=True, eq=False)
class Seen:
    """A set of images as the model saw it. `rows` are the images that have outputs."""

    name: str
    outputs: Outputs
    rows: Ints
    classes: tuple[str, ...] = ()  # The names of the labels.
    images: ImageSet | None = None
    facts: NDArray[Any] | None = None
    skipped: tuple[Skipped, ...] = ()
    trained_on: Mask | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, kept: Ints) -> "Seen":
        facts = None if self.facts is None else self.facts[kept]
        known = None if self.trained_on is None else self.trained_on[kept]
        outputs, rows = self.outputs.take(kept), self.rows[kept]
        return replace(self, outputs=outputs, rows=rows, facts=facts, trained_on=known)


@dataclass(frozen=True, eq=False)
class Run:
    """Exported outputs have no preprocessing, and no model to identify."""

    model_name: str
    device: str
    familiar: Seen
    unfamiliar: tuple[Seen, ...]
    fit: Seen | None
    description: Description
    preprocessing: Preprocessing | None = None
    fingerprint: str = ""
