"""Turn batches of pixels into rows of outputs."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from noisescope.engine.arrays import Singles
from noisescope.engine.errors import InputError
from noisescope.engine.images import Preprocessing
from noisescope.engine.ood.data.batches import Pixels, digest_of
from noisescope.engine.ood.data.description import Behaviour
from noisescope.engine.ood.data.outputs import Head, PatchBank, Perturbation
from noisescope.engine.ood.torch_backend.device import (
    CPU,
    batch_pixels,
    cause_of,
    describe,
    exclusively,
    failure_of,
    out_of_memory,
    send,
)
from noisescope.engine.ood.torch_backend.features import Answer, ask, both_sides
from noisescope.engine.ood.torch_backend.loading.load import Loaded
from noisescope.engine.ood.torch_backend.patches import PlacedBank
from noisescope.engine.progress import Progress

T = TypeVar("T")


class Runner:
    """On running out of memory it halves the batch. Where a GPU still fails, it takes the CPU."""

    def __init__(
        self, loaded: Loaded, how: Preprocessing, batch_size: int | None, progress: Progress
    ) -> None:
        self._loaded, self._how, self._progress = loaded, how, progress
        self._fixed = loaded.network.batch_size
        self._asked = batch_size
        self.batch_size = self._usual_batch_size()
        self._layout = torch.channels_last  # Up to twice as fast, where the model can take it.
        self._bank: PlacedBank | None = None
        self._may_leave = True  # For the CPU.

    @property
    def device_name(self) -> str:
        return describe(self._loaded.device)

    @property
    def warnings(self) -> list[str]:
        why = self._loaded.fell_back
        return [f"{why}, so the model ran on the CPU."] if why else []

    def _usual_batch_size(self) -> int:
        device, pixels = self._loaded.device, self._how.height * self._how.width
        with exclusively(device, self._progress):
            fitting = min(max(2, batch_pixels(device) // pixels), 256 if device == CPU else 1024)
        return self._fixed or self._asked or fitting

    def probe(self) -> Behaviour:
        """A model traced in training mode ignores eval(), and can score a false AUROC of 0.99."""
        noise, stated = self._noise(), self._loaded.network.description.output
        company = (np.zeros_like(noise), np.full_like(noise, 255))

        def look() -> tuple[Answer, bool, Head | None, tuple[int, ...]]:
            answer = self._ask(self._input([noise] * min(2, self.batch_size)))
            is_backbone = stated == "embedding" if stated else answer.is_embedding
            widths = tuple(part.shape[1] for part in _parts(answer, is_backbone))
            return answer, is_backbone, None if is_backbone else _head(answer), widths

        answer, is_backbone, head, widths = self._surviving(look)
        probe, again = (self.rows([noise, each], is_backbone) for each in company)
        one, other = (rows[0, : answer.output.shape[1]] for rows in (probe, again))
        with np.errstate(invalid="ignore"):
            varies = bool(np.abs(one - other).max() > 1e-2 * max(1e-3, np.abs(one).max()))
        digest = hashlib.sha1(probe.tobytes()).hexdigest()
        return Behaviour(widths, head, varies, self.device_name, answer.rival_widths, digest)

    def has_gradients(self) -> bool:
        """A model without any is no reason to leave the GPU."""
        self._may_leave = False
        try:
            self.perturbed([self._noise()] * 2, (0.0, 1.0))
        except InputError:
            return False
        finally:
            self._may_leave = True
        return True

    def patch_grid(self) -> tuple[int, ...]:
        return self.patches([self._noise()] * 2).shape[1:3]

    def rows(
        self, pixels: Sequence[Pixels], is_backbone: bool, bank: PatchBank | None = None
    ) -> Singles:
        """Logits, features, earlier layers and each patch's distance to the bank, side by side."""

        def work(some: Sequence[Pixels]) -> Tensor:
            answer = self._ask(batch := self._input(some), keeps_tokens=bank is not None)
            parts = [part.float() for part in _parts(answer, is_backbone) if part.shape[1]]
            if bank is not None:
                patches = self._patches(answer, batch)
                digests = [*map(digest_of, some), *[0] * (len(batch) - len(some))]
                parts.append(self._placed(bank).distances(patches, digests))
            return torch.cat(parts, 1)

        return self._in_batches(pixels, work)

    def patches(self, pixels: Sequence[Pixels]) -> Singles:
        """Images × rows × columns × features."""

        def work(some: Sequence[Pixels]) -> Tensor:
            return self._patches(self._ask(batch := self._input(some), keeps_tokens=True), batch)

        return self._in_batches(pixels, work)

    def perturbed(self, pixels: Sequence[Pixels], perturbation: Perturbation) -> Singles:
        """The logits after one signed step of ε, in pixels from 0 to 1, towards confidence."""
        epsilon, temperature = perturbation

        def work(some: Sequence[Pixels]) -> Tensor:
            batch = self._input(some).requires_grad_()
            logits = both_sides(self._ask(batch).plain_logits) / temperature
            # The top class's log-odds rise with its probability, but never round to a constant.
            top = logits.argmax(1, True)
            odds = logits.gather(1, top) - logits.scatter(1, top, -torch.inf).logsumexp(1, True)
            (gradient,) = torch.autograd.grad(odds.sum(), batch)
            step = epsilon * gradient.sign() / self._per_channel(self._how.std)
            return self._ask((batch.detach() + step).to(batch.dtype)).logits

        return self._in_batches(pixels, work)

    def _in_batches(
        self, pixels: Sequence[Pixels], work: Callable[[Sequence[Pixels]], Tensor]
    ) -> Singles:
        parts: list[Singles] = []

        def next_part() -> Singles:
            some = pixels[(done := sum(map(len, parts))) : done + self.batch_size]
            return _to_numpy(work(some))[: len(some)]

        while sum(map(len, parts)) < len(pixels):
            parts.append(self._surviving(next_part))
        if len({part.shape[1:] for part in parts}) > 1:
            raise InputError("The shape of the model's output changes between batches.")
        return np.concatenate(parts)

    def _patches(self, answer: Answer, batch: Tensor) -> Tensor:
        own = self._loaded.network.feature_maps
        return (own(batch) if own else answer.maps).patches(self._how.height)

    def _placed(self, bank: PatchBank) -> PlacedBank:
        placed, device = self._bank, self._loaded.device
        if placed is None or (placed.bank, placed.device) != (bank, device):
            placed = self._bank = PlacedBank(bank, device)
        return placed

    def _noise(self) -> Pixels:
        shape = self._how.height, self._how.width, self._how.channels
        return np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)

    def _surviving(self, work: Callable[[], T]) -> T:
        while True:
            try:
                with self._loaded.lock, exclusively(self._loaded.device, self._progress):
                    return work()
            except InputError:
                raise
            except Exception as error:  # A user's model may raise anything.
                self._progress.check()  # TorchScript turns a cancellation into its own error.
                self._get_round(error)

    def _get_round(self, error: Exception) -> None:
        """Raises once nothing is left to try."""
        loaded, is_short = self._loaded, out_of_memory(error)
        if is_short and self.batch_size > 1 and not self._fixed:
            self.batch_size //= 2
        elif not is_short and self._layout == torch.channels_last:
            self._layout = torch.contiguous_format
        elif loaded.device != CPU and (is_short or self._may_leave):
            # MPS, for one, lacks some sizes of adaptive pooling.
            why, network = failure_of(loaded.device, error), loaded.on_cpu()
            with loaded.lock, exclusively(loaded.device, self._progress):
                loaded.network, loaded.device, loaded.fell_back = network, CPU, why
            self.batch_size, self._layout = self._usual_batch_size(), torch.channels_last
        elif is_short:
            raise InputError("There is not enough memory to run this model. Try a smaller size.")
        else:
            raise InputError(
                f"The model failed on images of {self._how}. Check the size and the channels. "
                f"({cause_of(error)})"
            ) from error

    def _input(self, pixels: Sequence[Pixels]) -> Tensor:
        """Padded to the size that the model insists on, if it does."""
        padding = [pixels[-1]] * ((self._fixed or 0) - len(pixels))
        batch = send(torch.from_numpy(np.stack([*pixels, *padding])), self._loaded.device)
        batch = (batch.flip(3) if self._how.blue_first else batch).permute(0, 3, 1, 2).float() / 255
        batch = (batch - self._per_channel(self._how.mean)) / self._per_channel(self._how.std)
        return batch.to(self._loaded.network.dtype).contiguous(memory_format=self._layout)

    def _per_channel(self, values: tuple[float, ...]) -> Tensor:
        return send(torch.tensor(values).reshape(1, -1, 1, 1), self._loaded.device)

    def _ask(self, batch: Tensor, *, keeps_tokens: bool = False) -> Answer:
        with nullcontext() if batch.requires_grad else torch.no_grad():
            return ask(self._loaded.network.module, batch, self._progress, keeps_tokens)


def _head(answer: Answer) -> Head | None:
    if (last := answer.last) is None:
        return None
    weights = _to_numpy(last.weights).astype(np.float64)
    weights = weights if last.transposed else np.ascontiguousarray(weights.T)
    bias = np.zeros(len(weights)) if last.bias is None else _to_numpy(last.bias)
    return Head(weights, bias.astype(np.float64)) if bias.ndim == 1 else None


def _parts(answer: Answer, is_backbone: bool) -> list[Tensor]:
    """The logits, the features and the earlier layers. Either of the first two may have width 0."""
    nothing = answer.output.new_zeros(len(answer.output), 0)
    if is_backbone:
        first = [nothing, answer.output]
    elif answer.last is not None:
        first = [answer.logits, answer.last.features]
    else:
        return [answer.output, nothing]
    return [*first, *(stage.mean((2, 3)) for stage in answer.maps.stages.values())]


def _to_numpy(tensor: Tensor) -> Singles:
    return tensor.detach().float().cpu().numpy()
