"""What a user asks for: a model, images, and anything that the model does not say itself."""

import csv
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from noisescope.engine.archive.encoding import MAYBE_A_PATH, UNSAVED
from noisescope.engine.errors import InputError
from noisescope.engine.images import Preprocessing
from noisescope.resources import OOD_EXAMPLE

Value = float | str  # Of a detector's setting.

MODEL_SUFFIXES = (
    ".safetensors",
    ".pt",
    ".pth",
    ".pt2",
    ".ckpt",
    ".bin",
    ".ts",
    ".tar",
    ".py",
    ".onnx",
)
DEVICES = ("auto", "cpu", "cuda", "mps")
OUTPUTS = ("logits", "embedding")
BACKBONE, BACKBONE_SIZE = "facebook/dinov2-small", "88 MB"  # For users with no model.


class NeedsTrust(InputError):
    """Opening this model would run code from its file. `fingerprint` identifies its content."""

    def __init__(self, name: str, kind: str, fingerprint: str) -> None:
        super().__init__(
            f"{name} is {kind}, which can run any code on this computer when it is opened. "
            "Go on only if you trust where it came from."
        )
        self.fingerprint = fingerprint


class NeedsArchitecture(InputError):
    """The file holds only weights. `candidates` are the networks that they fit, likeliest first."""

    def __init__(self, message: str, candidates: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.candidates = tuple(candidates)


@dataclass(frozen=True)
class Request:
    """A model, the images to test it on, and the detectors to try.

    Parameters
    ----------
    model : str
        A model file or folder, a name on the Hugging Face hub, or an `.npz` of exported outputs.
    familiar : Path, optional
        In-distribution images, as a folder or an `.npz`. Exported outputs may name their own sets.
    unfamiliar : tuple of Path, default=()
        One or more sets of out-of-distribution images.
    fit : Path, optional
        Familiar images to fit detectors on. By default half of `familiar` is held out, if needed.
    detectors : tuple of str, optional
        Keys such as "msp" and "knn". By default, all that need only one pass.
    settings : mapping, default={}
        The detectors' settings, such as {"knn.k": 10}.
    architecture : str, optional
        For bare weights: a torchvision or timm name, or a Python file.
    weights : Path, optional
        For a model that is a Python file.
    arguments : mapping, default={}
        Keyword arguments for that file's class or function.
    variant : str, optional
        Which of a checkpoint's sets of weights, such as "raw" or "ema".
    trust : bool or frozenset of str, default=False
        Whether code in the model's files may run, or the fingerprints of the models that may.
    labels : Path, optional
        A file of the classes' names.
    size, channels, mean, std, stretch : optional
        Preprocessing, in place of the model's. `size` is a side, or (width, height). `mean` and
        `std` are for pixels from 0 to 1. Without `stretch`, an image's centre is cut out.
    white_level : int, optional
        The value that is white in 16-bit images, such as 4095 for 12 bits. By default the model's,
        or else the smallest usual range that holds all the images.
    device : {"auto", "cpu", "cuda", "mps"}, default="auto"
    batch_size : int, optional
        By default, it suits the device and the images' size.
    cache : bool, default=True
        Whether outputs are kept on disk, and earlier ones used.
    output : {"logits", "embedding"}, optional
        What the model returns. By default it is told from the model's last layer.
    class_order : tuple of str, default=()
        The class folders, in the order of the model's outputs. By default they are matched by name,
        or else by the model's own answers.
    tune : bool, default=False
        Whether settings that are left at their defaults are chosen on a fifth of each set, which
        is then not scored.
    """

    model: str = field(metadata=MAYBE_A_PATH)
    familiar: Path | None = None
    unfamiliar: tuple[Path, ...] = ()
    fit: Path | None = None
    detectors: tuple[str, ...] | None = None
    settings: Mapping[str, Value] = field(default_factory=dict)
    architecture: str | None = field(default=None, metadata=MAYBE_A_PATH)
    weights: Path | None = None
    arguments: Mapping[str, Any] = field(default_factory=dict)
    variant: str | None = None
    trust: bool | frozenset[str] = field(default=False, metadata=UNSAVED)
    labels: Path | None = None
    size: int | tuple[int, int] | None = None
    channels: int | None = None
    mean: tuple[float, ...] | None = None
    std: tuple[float, ...] | None = None
    stretch: bool | None = None
    device: str = "auto"
    batch_size: int | None = None
    cache: bool = True
    white_level: int | None = None
    output: str | None = None
    tune: bool = False
    class_order: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.batch_size is not None and self.batch_size < 1:
            raise InputError("The batch size must be 1 or more.")
        if self.output not in (None, *OUTPUTS):
            raise InputError("A model's output is either “logits” or “embedding”.")

    def trusts(self, fingerprint: str) -> bool:
        return self.trust if isinstance(self.trust, bool) else fingerprint in self.trust

    @property
    def states_preprocessing(self) -> bool:
        return bool(self.mean and self.std and self.size)

    def adjust(self, base: Preprocessing) -> Preprocessing:
        """With the user's values in place."""
        if max(*(self.mean or ()), *(self.std or ()), 0, 0) > 2:
            raise InputError("The mean and std are for pixels from 0 to 1. Divide them by 255.")
        if self.size is not None:
            base = base.resized(*((self.size,) * 2 if isinstance(self.size, int) else self.size))
        if self.stretch is not None:
            base = replace(base, stretch=self.stretch, crop=1.0 if self.stretch else base.crop)
        base = base.with_channels(self.channels or base.channels)
        base = replace(base, mean=self.mean or base.mean, std=self.std or base.std)
        return self.adjust_white_level(base)

    def adjust_white_level(self, base: Preprocessing) -> Preprocessing:
        return base if self.white_level is None else replace(base, white_level=self.white_level)


def read_arguments(text: str) -> dict[str, Any]:
    """Keyword arguments, from a JSON object."""
    with suppress(ValueError, RecursionError):
        if isinstance(arguments := json.loads(text.strip() or "{}"), dict):
            return arguments
    raise InputError('The arguments must be a JSON object, such as {"width": 32}.')


def read_order(text: str) -> tuple[str, ...]:
    """Names between commas. One that holds a comma goes in double quotes."""
    return tuple(filter(None, map(str.strip, next(csv.reader([text], skipinitialspace=True), []))))


EXAMPLE_ARRIVALS = OOD_EXAMPLE / "arrivals.npz"  # To screen.


def example_request() -> Request:
    """A small network trained on Fashion-MNIST's garments, against its shoes and bags."""
    model = str(OOD_EXAMPLE / "garment-net.safetensors")
    return Request(model, OOD_EXAMPLE / "garments.npz", (OOD_EXAMPLE / "shoes-and-bags.npz",))
