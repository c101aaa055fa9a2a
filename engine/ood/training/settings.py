"""What a user may choose about a training run."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from noisescope.engine.errors import InputError
from noisescope.engine.images import Preprocessing
from noisescope.engine.ood.data.history import Schedule
from noisescope.engine.ood.data.request import Request
from noisescope.engine.ood.detectors import BASELINE
from noisescope.engine.ood.detectors.scorers import usual_scorer
from noisescope.engine.ood.training.methods import (
    GENERATED_OUTLIERS,
    LIKELIHOOD,
    METHODS,
    Method,
    Variant,
)
from noisescope.engine.phrases import listed, quoted
from noisescope.engine.version import version

TASKS = ("rotation", "horizontal", "vertical")
LIKELIHOODS = tuple(variant.key for variant in LIKELIHOOD.variants)
OUTLIERS = {variant.key: variant.label for variant in GENERATED_OUTLIERS.variants}
_MOST_EPOCHS, _FEWEST_STEPS = 30, 60
_BATCH_PIXELS = 8 * 224**2


@dataclass(frozen=True)
class TrainingSettings:
    """It trains on `request.fit`, or else on all but `test_share` of `request.familiar`.

    The request also has the model to fine-tune, the test sets, the preprocessing and the device.
    """

    method: str
    request: Request
    auxiliary: Path | None = None
    weight: float = 0.5
    tasks: tuple[str, ...] = TASKS
    likelihood: str = LIKELIHOODS[0]
    epochs: int | None = None
    rate: float | None = None
    seed: int = 0
    test_share: float = 0.5
    outliers: str = next(iter(OUTLIERS))

    def __post_init__(self) -> None:
        for noun, given, known in (
            ("method", [self.method], [*METHODS]),
            ("task", self.tasks, TASKS),
            ("likelihood", [self.likelihood], LIKELIHOODS),
            ("kind of outliers", [self.outliers], [*OUTLIERS]),
        ):
            for name in set(given).difference(known):
                raise InputError(
                    f"There is no {noun} {quoted(name)}. There are {listed(known, 99)}."
                )
        kind, request = self.kind, self.request
        for is_wrong, message in (
            (request.familiar is None, "Choose a folder of familiar images first."),
            (kind.fine_tunes and not request.model, f"{kind.label} needs a model to start from."),
            (
                "auxiliary" in kind.choices and self.auxiliary is None,
                f"{kind.label} needs a folder of auxiliary outliers, other than the test sets.",
            ),
            ("tasks" in kind.choices and not self.tasks, "Leave at least one task switched on."),
            (not 0 <= self.weight < math.inf, "The weight λ must be 0 or more."),
            (self.epochs is not None and self.epochs < 1, "The epochs must be 1 or more."),
            (not 0 < (1 if self.rate is None else self.rate) < 1e30, "The rate must be above 0."),
            (not 0 <= self.seed < 2**31, "The seed must be from 0 to 2,147,483,647."),
        ):
            if is_wrong:
                raise InputError(message)

    @property
    def kind(self) -> Method:
        return METHODS[self.method]

    @property
    def choices(self) -> dict[str, Any]:
        """Those that the method reads."""
        return {name: getattr(self, name) for name in self.kind.choices}

    @property
    def _variant(self) -> Variant | Method:
        return next((v for v in self.kind.variants if v.key in self.choices.values()), self.kind)

    @property
    def key(self) -> str:
        """A run takes the place of an earlier one with the same key."""
        return self._variant.key

    @property
    def curve(self) -> str:
        """The key of the result to look at first."""
        if (own := self.kind.detector) is None:
            return BASELINE if self.kind.becomes_model else self.key
        return self.curve_of(usual_scorer(own.key).key if own.reads_score else own.key)

    def curve_of(self, detector: str) -> str:
        """A correction's curve is told from the same correction of another model."""
        own = self.kind.detector
        return self.key if own is None or own.key == detector else f"{self.key}/{detector}"

    @property
    def shows(self) -> str:
        return self._variant.shows or self.kind.shows

    @property
    def label(self) -> str:
        return self._variant.label

    @property
    def fingerprint(self) -> object:
        """All that shapes the result, besides the images and the model."""
        request, steps = self.request, (self.kind.steps, self.epochs, self.request.batch_size)
        return version(), self.method, self.spelled_choices, steps, request.device

    @property
    def spelled_choices(self) -> str:
        spelled = {
            "outliers": f"the outliers “{self.outliers}”",
            "weight": f"λ = {self.weight!r}",
            "tasks": f"the tasks {', '.join(self.tasks)}",
            "likelihood": f"a {self.likelihood.title()} likelihood",
        }
        rate = [f"the rate {self.rate!r}"] if self.rate else []
        own = [text for name, text in spelled.items() if name in self.kind.choices]
        return listed([*own, *rate, f"seed {self.seed}"])

    def schedule(self, images: int, how: Preprocessing) -> Schedule:
        own = schedule_of(self.kind, images, how, self.epochs, self.request.batch_size)
        return replace(own, rate=self.rate)


def schedule_of(
    method: Method, images: int, how: Preprocessing, epochs: int | None, batch_size: int | None
) -> Schedule:
    """Unless the epochs are given: the method's usual steps, or fewer for a small set."""
    fitting = max(4, _BATCH_PIXELS // (how.height * how.width))
    size = min(max(batch_size or min(method.batch_size, fitting), 2), images)
    steps = math.ceil((epochs or _MOST_EPOCHS) * images / size)
    return Schedule(steps if epochs else min(max(steps, _FEWEST_STEPS), method.steps), size)
