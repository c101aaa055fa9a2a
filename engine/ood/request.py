"""What a user asks for: a model, images, and anything that the model does not say itself."""

from dataclasses import dataclass, replace
from pathlib import Path

from noisescope.engine.errors import InputError
from noisescope.engine.images import Preprocessing
from noisescope.resources import OOD_EXAMPLE

MODEL_SUFFIXES = (".safetensors", ".pt", ".pth", ".pt2", ".ckpt", ".bin", ".ts", ".tar")
DEVICES = ("auto", "cpu", "cuda", "mps")


class NeedsTrust(InputError):
    """Opening this model would run code from its file."""

    def __init__(self, name: str, kind: str) -> None:
        super().__init__(
            f"{name} is {kind}, which can run any code on this computer when it is opened. "
            "Go on only if you trust where it came from."
        )


class NeedsArchitecture(InputError):
    """The file holds weights, but not the network that they belong to."""


@dataclass(frozen=True)
class Request:
    """`model` is a file, a timm folder or a hub name. Image sets are folders or `.npz` files."""

    model: str
    familiar: Path
    unfamiliar: tuple[Path, ...]
    fit: Path | None = None
    detectors: tuple[str, ...] | None = None  # None asks for all that apply.
    architecture: str | None = None
    trust: bool = False
    size: int | None = None
    channels: int | None = None
    mean: tuple[float, ...] | None = None
    std: tuple[float, ...] | None = None
    device: str = "auto"

    def adjust(self, stated: Preprocessing | None) -> Preprocessing:
        """The model's own preprocessing, or else ImageNet's, with the user's values in place."""
        if max(*(self.mean or ()), *(self.std or ()), 0, 0) > 2:
            raise InputError("The mean and std are for pixels from 0 to 1. Divide them by 255.")
        base = stated or Preprocessing()
        channels = self.channels or base.channels

        def fitting(values: tuple[float, ...]) -> tuple[float, ...]:
            return values if len(values) in (1, channels) else (sum(values) / len(values),)

        resized = self.size is not None and (stated is None or self.size != base.height)
        return replace(
            base,
            height=base.height if self.size is None else self.size,
            width=base.width if self.size is None else self.size,
            crop=1.0 if resized and self.size != 224 else base.crop,
            channels=channels,
            mean=self.mean or fitting(base.mean),
            std=self.std or fitting(base.std),
        )


def example_request() -> Request:
    """A small network trained on Fashion-MNIST's garments, against its shoes and bags."""
    model = str(OOD_EXAMPLE / "garment-net.safetensors")
    return Request(model, OOD_EXAMPLE / "garments.npz", (OOD_EXAMPLE / "shoes-and-bags.npz",))
