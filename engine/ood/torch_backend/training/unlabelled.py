"""Train the network that guesses how an image was turned and shifted."""

from collections.abc import Iterator, Sequence
from itertools import cycle

import torch
from torch import Tensor

from noisescope.engine.ood.data.batches import Pixels
from noisescope.engine.ood.torch_backend.training.learner import (
    Learner,
    Losses,
    TrainingContext,
    as_pixels,
)
from noisescope.engine.ood.torch_backend.unsupervised import TransformPredictor, transformed


class SelfSupervised(Learner):
    model: TransformPredictor

    def __init__(self, context: TrainingContext, tasks: Sequence[str]) -> None:
        self._context, self.model = context, context.fresh(TransformPredictor(context.how, tasks))
        self.plan = {"architecture": "self-supervised", "tasks": tasks}
        self.rates = {self.model: 3e-3}

    def turns(self, pixels: Pixels, rows: Tensor) -> Iterator[Losses]:
        transforms = self.model.transforms()
        order = torch.randperm(len(transforms), generator=self._context.chance).tolist()
        parts = self._context.inputs(pixels).tensor_split(min(len(transforms), len(pixels)))
        losses = self.model.losses(parts, [transforms[each] for each in order[: len(parts)]])
        names = map(str.capitalize, self.model.answers)
        yield {name: each.mean() for name, each in zip(names, losses, strict=True)}

    def samples(self, pixels: Pixels) -> Pixels:
        pairs = zip(self._context.unit(pixels).split(1), cycle(self.model.transforms()))
        return as_pixels(torch.cat([transformed(image, **transform) for image, transform in pairs]))
