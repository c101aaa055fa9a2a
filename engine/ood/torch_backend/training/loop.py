"""The one training loop."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

import numpy as np
import torch
from torch import Tensor, nn

from noisescope.engine.arrays import Floats, keep_freed_memory
from noisescope.engine.errors import InputError
from noisescope.engine.ood.data.batches import Pixels
from noisescope.engine.ood.data.history import Schedule, TrainingHistory, Watcher
from noisescope.engine.ood.torch_backend.device import out_of_memory
from noisescope.engine.ood.torch_backend.training.learner import SAMPLES, Learner, TrainingContext
from noisescope.engine.progress import Progress

_WARM_UP, _SETTLING_BATCHES = 0.1, 16
_SECONDS_BETWEEN_LOOKS, _SHARE_FOR_LOOKS = 0.25, 0.05
_LAST_STEPS = 5


def run(
    learner: Learner,
    context: TrainingContext,
    pixels: Pixels,
    schedule: Schedule,
    progress: Progress,
    watch: Watcher,
) -> TrainingHistory:
    """Adam, at a rate that rises for a tenth of the steps and then falls along a cosine."""
    keep_freed_memory()
    betas, fused = (learner.momentum, 0.999), context.device.type in ("cpu", "cuda")
    optimisers = [
        torch.optim.Adam(network.parameters(), schedule.rate or rate, betas, fused=fused)
        for network, rate in learner.rates.items()
    ]
    paces = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda step: _pace((step + 0.5) / schedule.steps))
        for each in optimisers
    ]
    by_step: dict[str, list[float]] = defaultdict(list)
    some = pixels[np.unique(np.linspace(0, len(pixels) - 1, SAMPLES).astype(int))]

    def history() -> TrainingHistory:
        with torch.no_grad():
            samples = learner.samples(some)
        return TrainingHistory(
            {k: np.array(each) for k, each in by_step.items()}, schedule.steps, samples
        )

    batches, next_look = context.rows(len(pixels), schedule.batch_size), 0.0
    with _explaining_memory():
        for step in range(schedule.steps):
            progress.report("Training", step / schedule.steps)
            rows = next(batches)
            turns = learner.turns(pixels[rows.numpy()], rows)
            for losses, optimiser, pace in zip(turns, optimisers, paces, strict=True):
                total = torch.stack([*losses.values()]).sum()
                if not math.isfinite(total.item()):
                    raise _diverged(step + 1)
                optimiser.zero_grad()
                total.backward(inputs=optimiser.param_groups[0]["params"])
                optimiser.step()
                pace.step()
                for name in filter(None, losses):
                    by_step[name].append(losses[name].item())
            if (start := time.monotonic()) > next_look:
                watch(history())
                spent = time.monotonic() - start
                next_look = start + max(_SECONDS_BETWEEN_LOOKS, spent / _SHARE_FOR_LOOKS)
        _measure_batch_norms(learner, pixels, islice(batches, _SETTLING_BATCHES))
        with torch.no_grad():
            learner.finish(pixels)
    totals = np.sum([*by_step.values()], axis=0)
    if totals[-_LAST_STEPS:].mean() > totals[0] + learner.most_rise:
        raise _diverged(schedule.steps, "has ended far above where it began")
    if not np.isfinite(outputs(learner.model.eval(), context, some, len(some), progress)).all():
        raise _diverged(schedule.steps)
    return history()


def outputs(
    model: nn.Module, context: TrainingContext, pixels: Pixels, batch_size: int, progress: Progress
) -> Floats:
    """A row for each image, from a model that is not in training mode."""
    parts = []
    with torch.no_grad(), _explaining_memory():
        for start in range(0, len(pixels), batch_size):
            progress.report("Running the model")
            parts.append(model(context.inputs(pixels[start : start + batch_size])).cpu().numpy())
    return np.concatenate(parts).astype(np.float64)


def _measure_batch_norms(learner: Learner, pixels: Pixels, batches: Iterator[Tensor]) -> None:
    """Their running means lag behind the weights, and after a short run far behind."""
    layers = [each for each in learner.model.modules() if isinstance(each, nn.BatchNorm2d)]
    with torch.no_grad():
        for count, rows in enumerate(batches if layers else (), 1):
            for layer in layers:
                layer.momentum = 1 / count
            next(learner.turns(pixels[rows.numpy()], rows))


def _pace(share: float) -> float:
    return min(share / _WARM_UP, (1 + math.cos(math.pi * share)) / 2)


def _diverged(step: int, sign: str = "is no longer a number") -> InputError:
    return InputError(
        f"Training diverged by step {step:,}: the loss {sign}. Nothing was saved. Try a lower "
        "learning rate, or a lower weight λ if the method has one."
    )


@contextmanager
def _explaining_memory() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if not out_of_memory(error):
            raise
        raise InputError(
            "There is not enough memory to train this. Try a smaller size, or the CPU."
        ) from error
