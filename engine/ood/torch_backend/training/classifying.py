"""Train a classifier, or teach one to be unsure about outliers."""

import math
from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn import functional

from noisescope.engine.arrays import Floats, Ints
from noisescope.engine.ood.data.batches import Pixels
from noisescope.engine.ood.torch_backend.features import both_sides
from noisescope.engine.ood.torch_backend.program import Change, Program
from noisescope.engine.ood.torch_backend.small_net import SmallNet
from noisescope.engine.ood.torch_backend.training.learner import (
    SAMPLES,
    Learner,
    Losses,
    TrainingContext,
)


class Classifier(Learner):
    def __init__(self, context: TrainingContext, labels: Ints, classes: int) -> None:
        self._context, self._labels = context, torch.from_numpy(labels)
        self.model = context.fresh(SmallNet(context.how.channels, classes))
        self.plan, self.rates = {"architecture": "small"}, {self.model: 1e-2}

    def turns(self, pixels: Pixels, rows: Tensor) -> Iterator[Losses]:
        logits = self.model(self._context.inputs(pixels))
        yield {"Classes": functional.cross_entropy(logits, self._labels[rows].to(logits.device))}


class FineTuning(Learner):
    """`targets` are labels, or a row of probabilities for each image.

    Batch normalisation keeps the statistics that it came with.
    """

    def __init__(
        self, context: TrainingContext, model: Program, targets: Ints | Floats, weight: float
    ) -> None:
        self._context, self._weight, self._targets = context, weight, torch.from_numpy(targets)
        self._targets = self._targets.float() if targets.ndim == 2 else self._targets
        self.model = model.to(context.device)
        self.plan = {
            "architecture": "program",
            "steps": model.steps,
            "batch_size": model.batch_size,
        }
        # The larger a network, the smaller the step that undoes what it has learned.
        size = sum(each.numel() for each in model.parameters())
        self.rates = {model: min(max(300 / size, 1e-5), 4e-3)}

    def _logits(self, unit: Tensor, change: Change | None = None) -> Tensor:
        return both_sides(self.model(self._context.normalised(unit), change))

    def _exposed(self, familiar: Tensor, rows: Tensor, outliers: Tensor) -> Losses:
        logits = self._logits(torch.cat([familiar, outliers]))
        return self._losses(logits[: len(rows)], rows, logits[len(rows) :])

    def _losses(self, known: Tensor, rows: Tensor, unknown: Tensor) -> Losses:
        return {
            "Classes": functional.cross_entropy(known, self._targets[rows].to(known.device)),
            "Outliers": self._weight * sureness(unknown),
        }


def sureness(logits: Tensor) -> Tensor:
    """KL(uniform ‖ p): the cross-entropy to uniform, less its least value."""
    return -logits.log_softmax(1).mean() - math.log(logits.shape[1])


class Exposure(FineTuning):
    """Outlier Exposure (Hendrycks, Mazeika and Dietterich, 2019)."""

    def __init__(
        self,
        context: TrainingContext,
        model: Program,
        targets: Ints | Floats,
        weight: float,
        auxiliary: Pixels,
    ) -> None:
        super().__init__(context, model, targets, weight)
        self._outliers = auxiliary

    def turns(self, pixels: Pixels, rows: Tensor) -> Iterator[Losses]:
        drawn = torch.randint(len(self._outliers), (len(rows),), generator=self._context.chance)
        outliers = self._context.unit(self._outliers[drawn.numpy()])
        yield self._exposed(self._context.unit(pixels), rows, outliers)

    def samples(self, pixels: Pixels) -> Pixels:
        return self._outliers[:: max(1, len(self._outliers) // SAMPLES)][:SAMPLES]
