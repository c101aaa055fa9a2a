"""A network as plain data: a list of tensor operations, and their weights.

This is how a fine-tuned model of any origin opens again with no code of its own. Only the
operations named here, and those that work element by element, can be run.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

# A step is [operation, arguments, keyword arguments]. An argument is a JSON value, or one of:
#   {"step": [s, k]}   the k-th result of step s, where step 0 is the input
#   {"weight": name}   {"count": [a, b]}, which is a × images + b
#   {"torch": name}    a type or layout, or "device"
Step = list[Any]
Change = tuple[Sequence[int], Callable[[Tensor], Tensor]]  # A result [s, k], and its change.

_OPERATIONS = frozenset(
    """
    convolution _convolution addmm mm bmm baddbmm linalg_vector_norm
    native_batch_norm _native_batch_norm_legit_no_training native_layer_norm native_group_norm
    max_pool2d_with_indices avg_pool2d _adaptive_avg_pool2d adaptive_max_pool2d
    upsample_nearest2d upsample_bilinear2d upsample_bicubic2d constant_pad_nd reflection_pad2d
    mean sum var var_mean amax amin max min any all cumsum _softmax _safe_softmax _log_softmax
    gelu hardtanh hardtanh_ hardswish hardswish_ hardsigmoid hardsigmoid_ leaky_relu leaky_relu_
    relu_ silu_ sigmoid_ tanh_ elu elu_ add_ sub_ mul_ div_ clamp_ copy_ fill_ masked_fill_
    view _unsafe_view reshape permute transpose transpose_ t expand squeeze squeeze_ unsqueeze
    slice select split split_with_sizes unbind cat stack roll flip repeat unfold alias detach
    detach_ index index_select gather embedding clone _to_copy
    arange full full_like zeros zeros_like ones ones_like new_zeros new_ones scalar_tensor
    """.split()
)
# A view needs the memory layout that it was recorded with, which another device may not give.
_IN_PLACE_OF = {"view.default": "reshape.default", "_unsafe_view.default": "reshape.default"}
_LAYERS = {"convolution": 0, "_convolution": 0, "mm": 0, "addmm": 1}  # Which argument is the input.
_TORCH_VALUES = (torch.dtype, torch.layout, torch.memory_format)


def operation(name: str) -> Any:
    """The operation called such as "add.Tensor", or None if it may not be run."""
    base, _, overload = _IN_PLACE_OF.get(name, name).partition(".")
    found = getattr(getattr(torch.ops.aten, base, None), overload, None)
    is_allowed = base in _OPERATIONS or torch.Tag.pointwise in getattr(found, "tags", ())
    return found if is_allowed and isinstance(found, torch._ops.OpOverload) else None


class Program(nn.Module):
    """The last step gives the logits. With a `batch_size`, the steps take no other."""

    def __init__(
        self, steps: Sequence[Step], weights: Mapping[str, Tensor], batch_size: int | None
    ) -> None:
        super().__init__()
        self.steps, self.batch_size = steps, batch_size
        self._operations = [operation(name) for name, _, _ in steps]
        if None in self._operations:
            raise ValueError(f"{steps[self._operations.index(None)][0]} is not allowed")
        for name, tensor in weights.items():
            if name.startswith("learned"):
                self.register_parameter(name, nn.Parameter(tensor))
            else:
                self.register_buffer(name, tensor)

    @property
    def hidden_features(self) -> list[Sequence[int]]:
        """The results that go into a convolution or a linear layer, after the first."""
        inputs = [
            arguments[_LAYERS[kind]].get("step", (0, 0))
            for name, arguments, _ in self.steps
            if (kind := name.partition(".")[0]) in _LAYERS
        ]
        return [result for result in inputs[1:] if result[0]]

    def forward(self, images: Tensor, change: Change | None = None) -> Tensor:
        if (size := self.batch_size) is None:
            return self._run(images, change)
        padded = torch.cat([images, images[-1:].expand(-len(images) % size, -1, -1, -1)])
        return torch.cat([self._run(part, change) for part in padded.split(size)])[: len(images)]

    def _run(self, images: Tensor, change: Change | None) -> Tensor:
        results: list[Sequence[Tensor]] = [[images]]
        for run, (_, arguments, keywords) in zip(self._operations, self.steps, strict=True):
            named = {key: self._value(each, results) for key, each in keywords.items()}
            result = run(*self._value(arguments, results), **named)
            results.append([result] if isinstance(result, Tensor) else result)
            if change is not None and change[0][0] == len(results) - 1:
                (_, place), alter = change
                results[-1] = [alter(t) if n == place else t for n, t in enumerate(results[-1])]
        return results[-1][0]

    def _value(self, given: Any, results: list[Sequence[Tensor]]) -> Any:
        """Not a closure: one that calls itself would hold every result until it is collected."""
        match given:
            case list():
                return [self._value(each, results) for each in given]
            case {"step": [step, place]}:
                return results[step][place]
            case {"weight": name}:
                return self._parameters[name] if name in self._parameters else self._buffers[name]
            case {"count": [factor, rest]}:
                return factor * len(results[0][0]) + rest
            case {"torch": "device"}:
                return results[0][0].device
            case {"torch": name} if isinstance(vars(torch).get(name), _TORCH_VALUES):
                return vars(torch)[name]
        return given
