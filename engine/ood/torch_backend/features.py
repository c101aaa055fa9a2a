"""Get logits, features and the last layer from one forward pass of a model of any form."""

import sys
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

from noisescope.engine.errors import InputError
from noisescope.engine.ood.data.outputs import gives_chances, hides_level
from noisescope.engine.ood.torch_backend.patches import FeatureMaps
from noisescope.engine.progress import Progress

_aten = torch.ops.aten
_EMBEDDINGS = ("emb", "feat", "proj", "hidden", "latent")
_NARROWEST_EMBEDDING = 32
POOLS_WRONGLY = {"mps"}  # Some releases give wrong maxima, and no error, for uneven windows.
_LAYER_NORMS = {_aten.native_layer_norm.default, _aten.layer_norm.default}
_CONVOLUTIONS = {_aten.convolution.default, _aten._convolution.default, _aten.conv2d.default}


@dataclass(frozen=True, eq=False)
class Linear:
    """result = features @ weights + bias, or with `weights` transposed."""

    features: Tensor
    weights: Tensor
    bias: Tensor | None
    result: Tensor
    transposed: bool = False


_LINEAR: dict[Any, Callable[[Any, Tensor], Linear]] = {
    _aten.addmm.default: lambda args, result: Linear(args[1], args[2], args[0], result),
    _aten.mm.default: lambda args, result: Linear(args[0], args[1], None, result),
    _aten.linear.default: lambda args, result: Linear(
        args[0], args[1], (*args, None)[2], result, True
    ),
}


@dataclass(frozen=True, eq=False)
class Answer:
    """`last` is the linear layer that gave the output, if one did."""

    output: Tensor
    last: Linear | None
    maps: FeatureMaps
    rival_widths: tuple[int, ...]  # Of other outputs that could have been the class scores.
    is_classified: bool  # The last layer with weights is of the kind that gives class scores.

    @property
    def is_embedding(self) -> bool:
        rows = self.output.detach().float().cpu().numpy()
        if rows.shape[1] < _NARROWEST_EMBEDDING or hides_level(rows):
            return False
        if self.last is not None:  # A ReLU in place has changed that layer's own result.
            return bool(rows.min() == 0 and _equal(self.output, self.last.result))
        return not self.is_classified or np.allclose(np.linalg.norm(rows, axis=1), 1, atol=1e-3)

    @property
    def logits(self) -> Tensor:
        return self.output if self.last is None else self.last.result

    @property
    def plain_logits(self) -> Tensor:
        """With gradients where there are any, and any final softmax or sigmoid undone."""
        logits = (
            self.logits
            if self.logits.requires_grad or not self.output.requires_grad
            else self.output
        )
        if self.last is None and gives_chances(logits.detach().float().cpu().numpy()):
            return logits.logit(1e-7) if logits.shape[1] == 1 else logits.clamp_min(1e-38).log()
        return logits


class _Recorder(TorchDispatchMode):
    """Watches the operations themselves. Hooks would never fire in TorchScript or `.pt2`."""

    def __init__(self, count: int, progress: Progress, keeps_tokens: bool) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._count, self._progress, self._keeps_tokens = count, progress, keeps_tokens
        self.linears: deque[Linear] = deque(maxlen=8)
        self.maps = FeatureMaps()
        self.scores: Tensor | None = None  # From the latest layer with weights, if it may classify.

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """Hiding from torch's compiler means importing it, which takes as long as torch does."""
        return False

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self._progress.check()  # One batch of a large model can take many seconds.
        if args and all(isinstance(each, int | float) for each in args):
            # TorchScript does sums on sizes as tensors, which arrive here as plain numbers.
            kinds = (each.type.kind() for each in func._schema.arguments)
            pairs = zip(args, kinds, strict=False)
            args = [torch.tensor(each) if kind == "TensorType" else each for each, kind in pairs]
        if func is _aten.adaptive_max_pool2d.default and args[0].device.type in POOLS_WRONGLY:
            _require_even_pooling(args[0], args[1])
        result = func(*args, **(kwargs or {}))
        if func in _CONVOLUTIONS:
            if args[0].ndim == 4 and len(result) == self._count:
                self.maps.add_convolution(args[0], result)
            is_dense = 1 in (max(args[1].shape[2:]), max(result.shape[2:]))
            self.scores = result if is_dense and (*args, None)[2] is not None else None
        elif func in _LINEAR:
            self.scores = result if result.ndim == 2 and len(result) == self._count else None
            if self.scores is not None:
                self.linears.append(_LINEAR[func](args, result))
        elif func in _LAYER_NORMS and self._keeps_tokens and args[0].ndim == 3:
            self.maps.tokens.append(result if isinstance(result, Tensor) else result[0])
        return result


class _HiddenRecorder(_Recorder):
    """For once the compiler is loaded, since only then can a model be using it."""

    __torch_dispatch__ = _Recorder.__torch_dispatch__

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return True


def _require_even_pooling(maps: Tensor, size: list[int]) -> None:
    if any(wanted and given % wanted for given, wanted in zip(maps.shape[-2:], size, strict=False)):
        raise NotImplementedError("adaptive max pooling needs sizes that divide evenly there")


def both_sides(logits: Tensor) -> Tensor:
    """A single logit l is the two classes (−l/2, l/2)."""
    return torch.cat([-logits / 2, logits / 2], 1) if logits.shape[1] == 1 else logits


def ask(
    module: torch.nn.Module, batch: Tensor, progress: Progress, keeps_tokens: bool = False
) -> Answer:
    """Of several outputs, embeddings are passed over, and the narrowest of the rest is taken."""
    kind = _HiddenRecorder if "torch._dynamo" in sys.modules else _Recorder
    with kind(count := len(batch), progress, keeps_tokens) as recorder:
        returned = module(batch)
    if not (tensors := _tensors(returned)):
        raise InputError(f"The model returns a {type(returned).__name__}, not class scores.")
    rows = [each.reshape(count, -1) for each in tensors if _has_a_row_each(each, count)]
    if not rows:
        raise InputError(
            f"The model is not an image classifier or a backbone: for {count} images it returns "
            f"an array of shape {tuple(tensors[0].shape)}, rather than one row for each."
        )
    if len(rows) > 1:
        inputs = [linear.features for linear in recorder.linears]
        rows = [each for each in rows if not any(_equal(each, z) for z in inputs)] or rows
    output, *rivals = sorted(rows, key=lambda each: (each.shape[1] == 1, each.shape[1]))
    last = next((each for each in reversed(recorder.linears) if _gave(each, output)), None)
    widths = tuple(each.shape[1] for each in rivals)
    return Answer(output, last, recorder.maps, widths, _classifies(recorder.scores, output))


def _classifies(scores: Tensor | None, output: Tensor) -> bool:
    """A linear layer that is followed by a ReLU is a hidden one."""
    if scores is None or scores.shape[1] != output.shape[1]:
        return False
    return not _equal(scores.relu(), output) or bool((output > 0).all())


def _gave(linear: Linear, output: Tensor) -> bool:
    logits = linear.result.detach()
    endings = (logits, logits.softmax(1), logits.log_softmax(1), logits.sigmoid())
    return any(_equal(output, ending) for ending in endings)


def _tensors(output: object) -> list[Tensor]:
    if isinstance(output, Mapping):
        plain = [v for k, v in output.items() if not any(w in str(k).lower() for w in _EMBEDDINGS)]
        output = output["logits"] if "logits" in output else plain or [*output.values()]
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
