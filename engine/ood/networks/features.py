"""Get logits and features from one forward pass of a model of any form."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from noisescope.engine.errors import InputError

_aten = torch.ops.aten
# For each operation that a linear layer can become, which argument is the layer's input.
_LINEAR_INPUT = {_aten.linear.default: 0, _aten.addmm.default: 1, _aten.mm.default: 0}


class _LastLinear(TorchDispatchMode):
    """Records the last linear operation. Hooks would never fire in TorchScript or `.pt2`."""

    seen: tuple[torch.Tensor, torch.Tensor] | None = None

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if func in _LINEAR_INPUT:
            self.seen = args[_LINEAR_INPUT[func]], result
        return result


def logits_and_features(
    module: torch.nn.Module, batch: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor | None]:
    """The last linear layer's input counts as the features only if that layer gave the output."""
    with torch.no_grad(), _LastLinear() as recorder:  # type: ignore[no-untyped-call]
        output = _first_tensor(module(batch))
    if (
        output.ndim == 0
        or len(output) != len(batch)
        or output.numel() != max(output.shape[1:], default=1) * len(batch)
    ):
        raise InputError(
            f"The model is not an image classifier: for {len(batch)} images it returns an array of "
            f"shape {tuple(output.shape)}, rather than one row of class scores for each."
        )
    output = output.reshape(len(batch), -1).float()
    if recorder.seen is not None:
        features, logits = (each.float() for each in recorder.seen)
        if logits.shape == output.shape and features.ndim == 2:
            endings = (logits, logits.softmax(1), logits.log_softmax(1), logits.sigmoid())
            if any(torch.allclose(ending, output, atol=1e-5, equal_nan=True) for ending in endings):
                return logits, features
    return output, None


def _first_tensor(output: object) -> torch.Tensor:
    if isinstance(output, torch.Tensor):
        return output
    if isinstance(output, Mapping) and output:
        return _first_tensor(output.get("logits", next(iter(output.values()))))
    if isinstance(output, Sequence) and not isinstance(output, str) and output:
        return _first_tensor(output[0])
    raise InputError(f"The model returns a {type(output).__name__}, rather than class scores.")
