"""What the training loop needs to know of a method, and the tools that all methods share."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from noisescope.engine.images import Preprocessing
from noisescope.engine.ood.data.batches import Pixels
from noisescope.engine.ood.torch_backend.device import Module, channels_last, send
from noisescope.engine.ood.torch_backend.loading.saved import Plan

Losses = dict[str, Tensor]

SAMPLES = 24


class TrainingContext:
    """A device, a way to prepare images, and all the chance that a run uses.

    Numbers are drawn on the CPU from the run's own generator, so that neither the device nor
    another thread changes them.
    """

    def __init__(self, how: Preprocessing, device: torch.device, seed: int) -> None:
        self.how, self.device = how, device
        self.chance = torch.Generator().manual_seed(seed)
        self._mean, self._std = (
            torch.tensor(each).reshape(1, -1, 1, 1).to(device) for each in (how.mean, how.std)
        )

    def fresh(self, module: Module) -> Module:
        """With new random weights, on the device."""
        for layer in module.modules():
            if isinstance(layer, nn.Linear | nn.Conv2d | nn.ConvTranspose2d):
                nn.init.kaiming_uniform_(layer.weight, math.sqrt(5), generator=self.chance)
                if layer.bias is not None:
                    nn.init.zeros_(layer.bias)
        return channels_last(module).to(self.device)

    def normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self.chance).to(self.device)

    def uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self.chance).to(self.device)

    def rows(self, count: int, size: int) -> Iterator[Tensor]:
        """Endless batches of row numbers. Every row comes once before any comes again."""
        waiting = torch.zeros(0, dtype=torch.int64)
        while True:
            if len(waiting) < size:
                waiting = torch.cat([waiting, torch.randperm(count, generator=self.chance)])
            batch, waiting = waiting[:size], waiting[size:]
            yield batch

    def unit(self, pixels: Pixels) -> Tensor:
        """Images × channels × height × width, from 0 to 1."""
        return send(torch.from_numpy(pixels), self.device).permute(0, 3, 1, 2).float() / 255

    def normalised(self, unit: Tensor) -> Tensor:
        return ((unit.flip(1) if self.how.blue_first else unit) - self._mean) / self._std

    def inputs(self, pixels: Pixels) -> Tensor:
        return self.normalised(self.unit(pixels))


def as_pixels(unit: Tensor) -> Pixels:
    levels = 255 * unit.detach().nan_to_num().clamp(0, 1)  # A run may be about to diverge.
    return levels.permute(0, 2, 3, 1).cpu().numpy().astype(np.uint8)


class Learner:
    """`model` is what is saved. `rates` has each network that learns, with its learning rate.

    It is made from a TrainingContext and, by name, its method's `choices`. One that fine-tunes also
    takes `model` and `targets`, and a new classifier `labels` and the number of `classes`.
    """

    model: nn.Module
    plan: Plan
    rates: dict[nn.Module, float]
    momentum = 0.9
    most_rise = math.inf  # It has diverged if its shown losses end this far above their start.

    def turns(self, pixels: Pixels, rows: Tensor) -> Iterator[Losses]:
        """For each network of `rates` in turn, the losses whose sum it is to lower on a batch.

        A network has taken its step by the time that the next one's losses are asked for. Losses
        with a name are shown.
        """
        raise NotImplementedError

    def finish(self, pixels: Pixels) -> None:
        """After the last step, given the training images."""

    def samples(self, pixels: Pixels) -> Pixels:
        """Pictures of what the method works with, or makes, given some training images.

        They are asked for by the clock, so they must take nothing from the run's chance.
        """
        return pixels
