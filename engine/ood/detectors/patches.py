"""The detector for small defects, which vanish in a feature that is pooled over the image."""

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.ood.data.outputs import Outputs, PatchBank
from noisescope.engine.ood.detectors.detector import Detector, Fitted, State


def _worst_patch(state: State, outputs: Outputs) -> Floats:
    if outputs.patch_distances is None:
        raise ValueError("it needs the model's feature maps")
    return np.asarray(outputs.patch_distances.max(axis=(1, 2)), np.float64)


PATCHES = Detector(
    "patches",
    "Patches",
    "The largest distance from a patch of the image to its nearest familiar patch. It finds small "
    "defects, and takes further passes.",
    _worst_patch,
    aliases=("patchcore",),
    reads_patches=True,
    tone=8,
)


def with_bank(bank: PatchBank) -> Fitted:
    return Fitted(PATCHES, {"patches": bank.patches, "owners": bank.owners})


def bank_of(fitted: Fitted) -> PatchBank | None:
    state = fitted.state
    return PatchBank(state["patches"], state["owners"]) if fitted.detector.reads_patches else None
