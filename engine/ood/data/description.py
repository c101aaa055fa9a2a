"""What is known of a model once it has been opened. Plain data, so the cache can keep it."""

import io
import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from noisescope.engine.archive.encoding import UNSAVED
from noisescope.engine.images import Preprocessing
from noisescope.engine.ood.data.outputs import Head

# A model without classes gives its own detector's score, and then these. The first is the usual.
_OF_A_DENSITY = ("input-complexity", "likelihood-ratio", "typicality")
CORRECTIONS = {
    "self-supervised": (),
    "likelihood": ("likelihood-regret",),
    "flow": _OF_A_DENSITY,
    "autoregressive": _OF_A_DENSITY,
    "energy-model": ("typicality",),
}


@dataclass(frozen=True)
class Description:
    """From the file alone."""

    preprocessing: Preprocessing | None = None
    preprocessing_is_stated: bool = False  # By the file itself, rather than usual for its kind.
    channels: int | None = None  # As its first convolution shows.
    classes: tuple[str, ...] = ()
    class_codes: tuple[str, ...] = ()  # Other names by which folders may know them.
    architectures: tuple[str, ...] = ()  # For bare weights: all that fit.
    variants: tuple[str, ...] = ()  # A checkpoint's sets of weights, if it has several.
    code: str | None = None  # What kind of program the file is, if it can run code.
    # For a model whose Python code may read other files: a digest of the weights it ended with.
    live_digest: str = ""
    imports_digest: str = ""  # Of the files beside it that its code imported.
    output: str | None = None  # "logits" or "embedding", where the file or the user says which.
    scorer: str | None = None  # For a model without classes: the detector whose score it gives.
    # Digests of the images that Noisescope trained it on.
    trained_on: tuple[int, ...] = field(default=(), metadata=UNSAVED)
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def scores(self) -> tuple[str, ...]:
        """For a model without classes: the detector of each of its outputs."""
        return (self.scorer, *CORRECTIONS[self.scorer]) if self.scorer else ()

    def packed(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def unpack(cls, packed: bytes) -> "Description":
        fields = _fields(packed)
        stated = fields.pop("preprocessing")
        return cls(stated and Preprocessing.from_dict(stated), **fields)


@dataclass(frozen=True, eq=False)
class Behaviour:
    """From probe images. A row of outputs is the logits, the features, then earlier layers.

    A backbone's logits have width 0.
    """

    widths: tuple[int, ...]
    head: Head | None
    depends_on_batch: bool
    device: str
    rival_widths: tuple[int, ...]  # Of other outputs that could have been the class scores.
    digest: str  # Of its answer to the probe images.

    def packed(self) -> bytes:
        content, plain = io.BytesIO(), json.dumps(asdict(replace(self, head=None)))
        np.savez(content, plain=plain, **(asdict(self.head) if self.head else {}))
        return content.getvalue()

    @classmethod
    def unpack(cls, packed: bytes) -> "Behaviour":
        with np.load(io.BytesIO(packed)) as arrays:
            head = Head(arrays["weights"], arrays["bias"]) if "bias" in arrays else None
            return replace(cls(**_fields(str(arrays["plain"]))), head=head)


def _fields(text: str | bytes) -> dict[str, Any]:
    return {k: tuple(v) if isinstance(v, list) else v for k, v in json.loads(text).items()}
