"""Teach a classifier to be unsure about outliers that are made from its own training images."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from noisescope.engine.arrays import Floats, Ints
from noisescope.engine.errors import InputError
from noisescope.engine.ood.data.batches import Pixels
from noisescope.engine.ood.torch_backend.program import Program
from noisescope.engine.ood.torch_backend.training.classifying import FineTuning, sureness
from noisescope.engine.ood.torch_backend.training.learner import (
    SAMPLES,
    Learner,
    Losses,
    TrainingContext,
    as_pixels,
)
from noisescope.engine.ood.torch_backend.training.spoiling import spoiled

_CODE, _SIDE = 32, 32  # The generator's input, and the side at which it draws.
_SWAPPED_SHARE = 0.3


def generated(context: TrainingContext, outliers: str, **inputs: Any) -> Learner:
    return {"spoiled": Spoiled, "features": InFeatureSpace, "gan": Gan}[outliers](context, **inputs)


def _half(unit: Tensor) -> Tensor:
    return unit[: max(1, len(unit) // 2)]


class Spoiled(FineTuning):
    def turns(self, pixels: Pixels, rows: Tensor) -> Iterator[Losses]:
        real = self._context.unit(pixels)
        yield self._exposed(real, rows, spoiled(_half(real), self._context))

    def samples(self, pixels: Pixels) -> Pixels:
        apart = TrainingContext(self._context.how, self._context.device, 0)
        return as_pixels(spoiled(apart.unit(pixels), apart))


class InFeatureSpace(FineTuning):
    """An outlier is an image whose first hidden features have some channels in each other's place.

    Outliers among the last features, as VOS makes them, could teach only the last layer.
    """

    def __init__(
        self, context: TrainingContext, model: Program, targets: Ints | Floats, weight: float
    ) -> None:
        super().__init__(context, model, targets, weight)
        if not model.hidden_features:
            raise InputError(
                "Outliers in feature space need a model with a hidden layer, and this one has "
                "none. Choose spoiled images instead."
            )
        self._change = model.hidden_features[0], self._swapped

    def _swapped(self, features: Tensor) -> Tensor:
        count, channels, *rest = features.shape
        swaps = self._context.uniform(count, channels, *[1] * len(rest)) < _SWAPPED_SHARE
        order = torch.randperm(channels, generator=self._context.chance).to(features.device)
        return torch.where(swaps, features.index_select(1, order), features)

    def turns(self, pixels: Pixels, rows: Tensor) -> Iterator[Losses]:
        real = self._context.unit(pixels)
        yield self._losses(self._logits(real), rows, self._logits(_half(real), self._change))


class Gan(FineTuning):
    """Lee and others (2018): a GAN draws images near the data, and seeks those that leave the
    classifier unsure. The classifier learns to be unsure about them.
    """

    momentum = 0.5

    def __init__(
        self, context: TrainingContext, model: Program, targets: Ints | Floats, weight: float
    ) -> None:
        super().__init__(context, model, targets, weight)
        channels = context.how.channels
        self._generator = context.fresh(
            nn.Sequential(
                *(nn.Linear(_CODE, 64 * 16), nn.Unflatten(1, (64, 4, 4)), *_rectified(64)),
                *(nn.ConvTranspose2d(64, 32, 4, 2, 1), *_rectified(32)),
                *(nn.ConvTranspose2d(32, 16, 4, 2, 1), *_rectified(16)),
                *(nn.ConvTranspose2d(16, channels, 4, 2, 1), nn.Sigmoid()),
            )
        )
        self._critic = context.fresh(
            nn.Sequential(
                *(nn.Conv2d(channels, 16, 4, 2, 1), nn.LeakyReLU(0.2)),
                *(nn.Conv2d(16, 32, 4, 2, 1), nn.LeakyReLU(0.2)),
                *(nn.Conv2d(32, 64, 4, 2, 1), nn.LeakyReLU(0.2), nn.Flatten(), nn.Linear(1024, 1)),
            )
        )
        self._shown = context.normal(SAMPLES, _CODE)
        self.rates = {self._critic: 1e-3, self._generator: 1e-3} | self.rates

    def _drawn(self, codes: Tensor) -> Tensor:
        return _resized(self._generator(codes), self._context.how.height, self._context.how.width)

    def _realness(self, unit: Tensor) -> Tensor:
        logit: Tensor = self._critic(2 * _resized(unit, _SIDE, _SIDE) - 1)
        return logit

    def turns(self, pixels: Pixels, rows: Tensor) -> Iterator[Losses]:
        real = self._context.unit(pixels)
        fake = self._drawn(self._context.normal(max(2, len(rows) // 2), _CODE))
        doubted, believed = -self._realness(real), self._realness(fake.detach())
        yield {"": functional.softplus(doubted).mean() + functional.softplus(believed).mean()}
        seen_through = functional.softplus(-self._realness(fake)).mean()
        yield {"": seen_through + self._weight * sureness(self._logits(fake))}
        yield self._exposed(real, rows, fake.detach())

    def samples(self, pixels: Pixels) -> Pixels:
        return as_pixels(self._drawn(self._shown))


def _rectified(channels: int) -> tuple[nn.Module, nn.Module]:
    return nn.BatchNorm2d(channels, track_running_stats=False), nn.ReLU()


def _resized(unit: Tensor, height: int, width: int) -> Tensor:
    return functional.interpolate(unit, (height, width), mode="bilinear")
