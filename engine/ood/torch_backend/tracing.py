"""Copy a network of any form into a Program, by watching what it does to a batch."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor
from torch._decomp import core_aten_decompositions
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils._python_dispatch import TorchDispatchMode

from noisescope.engine.errors import InputError
from noisescope.engine.images import Preprocessing
from noisescope.engine.ood.torch_backend.device import channels_last
from noisescope.engine.ood.torch_backend.features import ask
from noisescope.engine.ood.torch_backend.network import Network, Weights
from noisescope.engine.ood.torch_backend.program import Program, Step, operation
from noisescope.engine.phrases import first_line
from noisescope.engine.progress import Progress

_REFUSAL = "This model cannot be fine-tuned"


class _Tracer(TorchDispatchMode):
    def __init__(self, batch: Tensor, learned: set[int]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._learned, self._simpler = learned, core_aten_decompositions()
        self.steps: list[Step] = []
        self.weights: Weights = {}
        self.mutating: set[int] = set()
        # Each tensor is held beside its name, so that no other can take its id.
        self._known: dict[int, tuple[Tensor, Any]] = {id(batch): (batch, {"step": [0, 0]})}

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func.__name__ == "as_strided_.default" and _moves_nothing(*args):
            return func(*args, **kwargs)
        func = torch.ops.aten.clone.default if func.__name__ == "lift_fresh.default" else func
        if operation(func.__name__) is None and func in self._simpler:
            with self:
                if (result := self._simpler[func](*args, **kwargs)) is not NotImplemented:
                    return result
        keywords = {key: self.plain(each) for key, each in kwargs.items()}
        self.steps.append([func.__name__, self.plain(args), keywords])
        if func._schema.is_mutable:
            self.mutating.add(len(self.steps))
        # As the copy will run it: an exported view may not suit the plain attention's layout.
        result = (operation(func.__name__) or func)(*args, **kwargs)
        for place, each in enumerate(result if isinstance(result, list | tuple) else [result]):
            if isinstance(each, Tensor):
                self._known[id(each)] = each, {"step": [len(self.steps), place]}
        return result

    def plain(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [self.plain(each) for each in value]
        if isinstance(value, torch.device):
            return {"torch": "device"}
        if isinstance(value, torch.dtype | torch.layout | torch.memory_format):
            return {"torch": str(value).removeprefix("torch.")}
        if not isinstance(value, Tensor):
            return value
        if id(value) not in self._known:
            # A frozen TorchScript model has turned its parameters into constants.
            is_matrix = value.is_floating_point() and value.ndim > 1
            learns = id(value) in self._learned if self._learned else is_matrix
            name = f"{'learned' if learns else 'fixed'}{len(self.weights)}"
            self.weights[name], self._known[id(value)] = value, (value, {"weight": name})
        return self._known[id(value)][1]


def _moves_nothing(tensor: Tensor, size: list[int], strides: list[int], *offset: int) -> bool:
    """Global pooling restates the strides of dimensions of length 1, which mean nothing."""
    pairs = zip(size, strides, tensor.stride(), strict=False)
    return (
        [*tensor.shape] == size and not any(offset) and all(n == 1 or a == b for n, a, b in pairs)
    )


def trace(network: Network, how: Preprocessing, progress: Progress) -> Program:
    """A copy that shares no weight with the network, which must be on the CPU."""
    if network.feature_maps is not None:
        raise InputError(f"{_REFUSAL}: an ONNX model has no gradients. Give it in PyTorch's form.")
    noise, fixed = torch.Generator().manual_seed(0), network.batch_size

    def batch(count: int) -> Tensor:
        return torch.randn(count, how.channels, how.height, how.width, generator=noise)

    try:
        steps, weights = _record(network, batch(fixed or 2), progress)
        if fixed is None:
            try:
                steps = _for_any_count(steps, _record(network, batch(3), progress)[0])
            except ValueError:
                fixed = 2
        if unknown := [name for name, _, _ in steps if operation(name) is None]:
            raise InputError(f"{_REFUSAL}: Noisescope cannot save its operation {unknown[0]}.")
        program = Program(steps, {k: each.detach().clone() for k, each in weights.items()}, fixed)
        program = channels_last(program)
        probe = batch(network.batch_size or 4) / 2 + 0.5
        with torch.no_grad():
            wanted = ask(network.module, probe.to(network.dtype), progress).plain_logits[:1].float()
            got = program(torch.cat([probe[:1], batch(4)]).to(memory_format=torch.channels_last))[
                :1
            ]
    except (RuntimeError, ValueError, AssertionError) as error:
        raise InputError(
            f"The model failed on images of {how}. Check the size and the channels. "
            f"({first_line(error)})"
        ) from error
    if not (got - wanted).abs().max() <= 1e-3 * max(1e-3, float(wanted.abs().max())):
        raise InputError(
            f"{_REFUSAL}: what it does depends on chance, or on the images themselves. If it was "
            "saved in training mode, call eval() first."
        )
    return program


def _record(network: Network, batch: Tensor, progress: Progress) -> tuple[list[Step], Weights]:
    parameters = list(network.module.parameters())
    tracer = _Tracer(batch.requires_grad_(), set(map(id, parameters)))
    # Wanting gradients, and the plain attention, keep out kernels that only one device has.
    with torch.enable_grad(), sdpa_kernel(SDPBackend.MATH), tracer:
        ask(network.module, batch.to(network.dtype), progress).plain_logits.float().clone()
    steps = _needed(tracer.steps, tracer.mutating)
    used = {each["weight"] for each in _references(steps) if "weight" in each}
    return steps, {name: each for name, each in tracer.weights.items() if name in used}


def _references(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and value.keys() in ({"step"}, {"weight"}):
        if isinstance(next(iter(value.values())), list | str):
            yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _references(each)


def _needed(steps: list[Step], mutating: set[int]) -> list[Step]:
    """Those that lead to the last one's result, or change a tensor in place; numbered anew."""
    needed = {0, len(steps), *mutating}
    for number in range(len(steps), 0, -1):
        if number in needed:
            needed |= {each["step"][0] for each in _references(steps[number - 1]) if "step" in each}
    places = {old: new for new, old in enumerate(sorted(needed))}
    kept = [steps[number - 1] for number in sorted(needed)[1:]]
    for each in {id(each): each for each in _references(kept) if "step" in each}.values():
        each["step"][0] = places[each["step"][0]]
    return kept


def _for_any_count(for_two: Any, for_three: Any) -> Any:
    """Numbers that differ between two images and three grow with the count. Else ValueError."""
    if for_two == for_three:
        return for_two
    match for_two, for_three:
        case int(), int():
            return {"count": [for_three - for_two, 3 * for_two - 2 * for_three]}
        case list(), list():
            return [_for_any_count(*pair) for pair in zip(for_two, for_three, strict=True)]
    raise ValueError
