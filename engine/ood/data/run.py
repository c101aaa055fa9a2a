"""A model's outputs for every set of images in a request."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noisescope.engine.arrays import Ints, Mask
from noisescope.engine.images import ImageSet, Preprocessing
from noisescope.engine.ood.data.description import Description
from noisescope.engine.ood.data.outputs import Outputs, Skipped


@dataclass(frozen=True, eq=False)
class SetOutputs:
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

    def take(self, kept: Ints) -> "SetOutputs":
        facts = None if self.facts is None else self.facts[kept]
        known = None if self.trained_on is None else self.trained_on[kept]
        outputs, rows = self.outputs.take(kept), self.rows[kept]
        return replace(self, outputs=outputs, rows=rows, facts=facts, trained_on=known)

    @classmethod
    def joined(cls, parts: Sequence["SetOutputs"]) -> "SetOutputs":
        """Of parts of one set."""
        arrays: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts])
            for name in ("rows", "facts", "trained_on")
            if getattr(parts[0], name) is not None
        }
        outputs = Outputs.joined([part.outputs for part in parts])
        skipped = tuple(each for part in parts for each in part.skipped)
        return replace(parts[0], outputs=outputs, skipped=skipped, **arrays)


def copies_in(seen: SetOutputs, others: Sequence[SetOutputs]) -> Mask:
    """Which of the images the model also saw, pixel for pixel, in one of the other sets."""
    digests = [other.facts["digest"] for other in others if other.facts is not None]
    if seen.facts is None or not digests:
        return np.zeros(len(seen), bool)
    return np.isin(seen.facts["digest"], np.concatenate(digests))


@dataclass(frozen=True, eq=False)
class Run:
    """Exported outputs have no preprocessing, and no model to identify."""

    model_name: str
    device: str
    familiar: SetOutputs
    unfamiliar: tuple[SetOutputs, ...]
    fit: SetOutputs | None
    description: Description
    preprocessing: Preprocessing | None = None
    fingerprint: str = ""
    gives_chances: bool | None = None  # Rather than logits.
