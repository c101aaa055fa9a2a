"""Set a method's learner up, run it, and pack what it has learned."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pkgutil import resolve_name
from typing import Any, TypeVar

import numpy as np
from scipy.special import softmax

from noisescope.engine.arrays import Floats
from noisescope.engine.images import Preprocessing
from noisescope.engine.ood.data.batches import Pixels
from noisescope.engine.ood.data.description import Description
from noisescope.engine.ood.data.history import Schedule, Watcher
from noisescope.engine.ood.data.outputs import Outputs, two_sided
from noisescope.engine.ood.data.run import SetOutputs
from noisescope.engine.ood.evaluation.classes import BY_ANSWERS, Classes, classes_of, named_by
from noisescope.engine.ood.inference.model import CachedModel, about_assuming
from noisescope.engine.ood.torch_backend.device import (
    CPU,
    choose_device,
    describe,
    exclusively,
    failure_of,
    passed_over,
)
from noisescope.engine.ood.torch_backend.loading.saved import pack
from noisescope.engine.ood.torch_backend.network import Model
from noisescope.engine.ood.torch_backend.tracing import trace
from noisescope.engine.ood.torch_backend.training import loop
from noisescope.engine.ood.torch_backend.training.learner import Learner, TrainingContext
from noisescope.engine.ood.training.datasets import Datasets, DecodedImages
from noisescope.engine.ood.training.settings import TrainingSettings
from noisescope.engine.ood.training.time_left import Timed
from noisescope.engine.ood.training.trained import Trained
from noisescope.engine.phrases import counted, listed, quoted
from noisescope.engine.progress import Progress

T = TypeVar("T")

_OWN_ANSWERS = (
    "The training images have no classes that surely match the model's, so it was held to its own "
    "earlier answers on them."
)
_SCORED_AT_ONCE, _STEPS_FOR_THE_FULL_RATE = 256, 300


class Training:
    """`about` describes the model to fine-tune, or has only a new one's preprocessing."""

    def __init__(
        self, settings: TrainingSettings, datasets: Datasets, about: Description, progress: Progress
    ) -> None:
        assert about.preprocessing is not None
        self._settings, self._datasets, self._about = settings, datasets, about
        self._progress = progress
        self._schedule = settings.schedule(len(datasets.training), about.preprocessing)
        self._notes = list(datasets.notes)
        if not about.preprocessing_is_stated:
            self._notes.append(about_assuming(about.preprocessing))
        self._accuracy_before: float | None = None

    def run(self, base: CachedModel | None, watch: Watcher) -> tuple[Trained, bytes]:
        assert self._about.preprocessing is not None
        work = partial(self._run, base, watch)
        (trained, content), why = _on_a_device(
            self._settings, self._about.preprocessing, work, self._progress
        )
        notes = [f"{why}, so it was trained on the CPU."] if why else []
        return replace(trained, notes=(*dict.fromkeys(trained.notes), *notes)), content

    def _run(
        self, base: CachedModel | None, watch: Watcher, context: TrainingContext
    ) -> tuple[Trained, bytes]:
        datasets, schedule, self._context = self._datasets, self._schedule, context
        learner = self._from_scratch() if base is None else self._fine_tuning(base)
        pixels, timed = datasets.training.pixels, Timed(self._progress)
        history = loop.run(learner, context, pixels, schedule, timed, watch)
        has_classes = base is not None or bool(self._about.classes)
        accuracies = self._accuracy_before, self._accuracy(learner.model) if has_classes else None
        origin = f"{self._settings.label}{f', from {base.location.name}' if base else ''}"
        summary = (
            f"{origin}: trained on {counted(len(pixels), 'image')} of "
            f"{datasets.training.images.name} for {counted(schedule.steps, 'step')} of "
            f"{schedule.batch_size}, with {self._settings.spelled_choices}."
        )
        trained_on = (*self._about.trained_on, *datasets.digests)
        about = replace(self._about, trained_on=trained_on, notes=(summary,))
        notes = summary, *self._notes
        return (
            Trained(self._settings, history, describe(context.device), *accuracies, notes),
            pack(learner.model, learner.plan, about),
        )

    def _from_scratch(self) -> Learner:
        if not self._settings.kind.becomes_model:
            return _learner(self._settings, self._context)
        labels, names = (
            self._datasets.training.required_labels,
            self._datasets.training.images.classes,
        )
        self._about = replace(self._about, classes=names)
        return _learner(self._settings, self._context, labels=labels, classes=len(names))

    def _fine_tuning(self, base: CachedModel) -> Learner:
        datasets, context, settings = self._datasets, self._context, self._settings
        if names := named_by(settings.request)[0]:
            self._about = replace(self._about, classes=names)
        with base.network() as network:
            self._progress.report("Copying the model")
            copy = trace(network, context.how, self._progress).to(context.device)
        self._accuracy_before = self._accuracy(copy)
        (classes, logits), labels = self._answers(copy, datasets.training), datasets.training.labels
        if labels is None or not classes.is_sure:
            targets = softmax(logits, axis=1)
            self._notes.append(_OWN_ANSWERS)
        else:
            targets = np.array(classes.outputs)[labels]
            if classes.how == BY_ANSWERS:
                folders = datasets.training.images.classes
                order = tuple(folders[each] for each in np.argsort(classes.outputs))
                self._about = replace(self._about, classes=self._about.classes or order)
                shown = listed([*map(quoted, order)], 30)
                self._notes.append(f"By the model's own answers, its outputs are {shown}.")
        images = {} if datasets.auxiliary is None else {"auxiliary": datasets.auxiliary.pixels}
        learner = _learner(settings, context, model=copy, targets=targets, **images)
        # A short run has no time to win back the accuracy that large steps cost at first.
        learner.rates[copy] *= min(1, self._schedule.steps / _STEPS_FOR_THE_FULL_RATE)
        return learner

    def _accuracy(self, model: Model) -> float | None:
        test = self._datasets.test
        return self._answers(model, test)[0].accuracy if len(test) else None

    def _answers(self, model: Model, decoded: DecodedImages) -> tuple[Classes, Floats]:
        size = 2 * self._schedule.batch_size
        logits = two_sided(loop.outputs(model, self._context, decoded.pixels, size, self._progress))
        seen = SetOutputs(
            decoded.images.name,
            Outputs(logits, None, decoded.labels),
            decoded.rows,
            decoded.images.classes,
        )
        request = self._settings.request if self._settings.kind.fine_tunes else None
        return classes_of(seen, self._about, request), logits.astype(np.float64)


def learn_and_score(
    settings: TrainingSettings,
    how: Preprocessing,
    schedule: Schedule,
    sets: tuple[Pixels, Pixels],
    progress: Progress,
    watch: Watcher,
) -> Floats:
    """Train a network that needs no labels on the first set, and score the second."""

    def work(context: TrainingContext) -> Floats:
        learner = _learner(settings, context)
        loop.run(learner, context, sets[0], schedule, progress, watch)
        return loop.outputs(learner.model, context, sets[1], _SCORED_AT_ONCE, progress)[:, 0]

    return _on_a_device(settings, how, work, progress)[0]


def _on_a_device(
    settings: TrainingSettings,
    how: Preprocessing,
    work: Callable[[TrainingContext], T],
    progress: Progress,
) -> tuple[T, str]:
    """Its result, and why it had to be done on the CPU, if it had."""
    device, why = choose_device(settings.request.device), passed_over(settings.request.device)
    if device != CPU:
        try:
            with exclusively(device, progress):
                return work(TrainingContext(how, device, settings.seed)), why
        except RuntimeError as error:
            why = failure_of(device, error)
    return work(TrainingContext(how, CPU, settings.seed)), why


def _learner(settings: TrainingSettings, context: TrainingContext, **inputs: Any) -> Learner:
    make = resolve_name(f"{loop.__package__}.{settings.kind.learner}")
    learner: Learner = make(context, **settings.choices | inputs)
    return learner
