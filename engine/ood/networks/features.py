"""Get logits, features and the last layer from one forward pass of a model of any form."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

from noisescope.engine.errors import InputError
from noisescope.engine.progress import Progress

_aten = torch.ops.aten
_CONVOLUTIONS = {_aten.convolution.default, _aten._convolution.default, _aten.conv2d.default}


@dataclass(frozen=True, eq=False)
class Linear:
    """result = features @ weights + bias, or with `weights` transposed."""

    features: Tensor
    weights: Tensor
    bias: Tensor | None
    result: Tensor
    transposed: bool = False


@dataclass(frozen=True, eq=False)
class Answer:
    """`last` is the linear layer that gave the output, if one did. `stages` are feature maps."""

    output: Tensor
    last: Linear | None
    stages: list[Tensor]

    @property
    def logits(self) -> Tensor:
        return self.output if self.last is None else self.last.result


class _Recorder(TorchDispatchMode):
    """Watches the operations themselves. Hooks would never fire in TorchScript or `.pt2`."""

    def __init__(self, progress: Progress) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._progress = progress
        self.last: Linear | None = None
        self.stages: dict[torch.Size, Tensor] = {}  # The last feature map of each size.

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self._progress.check()  # One batch of a large model can take many seconds.
        result = func(*args, **(kwargs or {}))
        if func is _aten.addmm.default:
            self.last = Linear(args[1], args[2], args[0], result)
        elif func is _aten.mm.default:
            self.last = Linear(args[0], args[1], None, result)
        elif func is _aten.linear.default:
            self.last = Linear(
                args[0], args[1], args[2] if args[2:] else None, result, transposed=True
            )
        elif func in _CONVOLUTIONS and args[0].ndim == 4 and min(args[0].shape[1:3]) > 3:
            self.stages[args[0].shape[2:]] = args[0]
        return result


def ask(module: torch.nn.Module, batch: Tensor, progress: Progress) -> Answer:
    """Of several outputs, the one called logits, or else the first that is not the features."""
    with _Recorder(progress) as recorder:
        returned = module(batch)
    tensors, count, last = _tensors(returned), len(batch), recorder.last
    if not tensors:
        raise InputError(
            f"The model returns a {type(returned).__name__}, rather than class scores."
        )
    rows = [each.reshape(count, -1) for each in tensors if _has_a_row_each(each, count)]
    if not rows:
        raise InputError(
            f"The model is not an image classifier: for {count} images it returns an array of "
            f"shape {tuple(tensors[0].shape)}, rather than one row of class scores for each."
        )
    if last is not None and last.features.ndim == 2:
        output = next((each for each in rows if not _equal(each, last.features)), rows[0])
        logits = last.result.detach()
        endings = (logits, logits.softmax(1), logits.log_softmax(1), logits.sigmoid())
        if any(_equal(output, ending) for ending in endings):
            return Answer(output, last, [s for s in recorder.stages.values() if len(s) == count])
    return Answer(rows[0], None, [])


def _tensors(output: object) -> list[Tensor]:
    if isinstance(output, Mapping):
        output = output["logits"] if "logits" in output else list(output.values())
    if isinstance(output, list | tuple):
        return [tensor for part in output for tensor in _tensors(part)]
    return [output] if isinstance(output, Tensor) else []


def _has_a_row_each(output: Tensor, count: int) -> bool:
    """A model may have squeezed out the dimension of a single image, or of a single logit."""
    if count == 1 and output.ndim < 2:
        return output.is_floating_point()
    flat = output.numel() == count * max(output.shape[1:], default=1)
    return output.is_floating_point() and output.shape[:1] == (count,) and flat


def _equal(one: Tensor, other: Tensor) -> bool:
    return one.shape == other.shape and torch.allclose(
        one.detach(), other.detach(), atol=1e-5, equal_nan=True
    )
