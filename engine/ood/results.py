"""What an evaluation found."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from noisescope.engine.arrays import Floats, Ints
from noisescope.engine.images import ImageSet, Preprocessing
from noisescope.engine.ood.classes import Classes
from noisescope.engine.ood.description import Description
from noisescope.engine.ood.detectors.confidence import doubt
from noisescope.engine.ood.detectors.detector import Detector, Fitted
from noisescope.engine.ood.metrics import Estimate, Roc
from noisescope.engine.ood.outputs import Head, Skipped
from noisescope.engine.ood.request import Request
from noisescope.engine.ood.run import Seen


@dataclass(frozen=True, eq=False)
class Scored:
    """The scored images of one set. `rows` are their places in it, and `scores` are by detector."""

    name: str
    images: ImageSet | None
    rows: Ints
    predicted: Ints
    confidence: Floats
    scores: dict[str, Floats]

    @classmethod
    def of(cls, seen: Seen, scores: dict[str, Floats]) -> "Scored":
        logits = seen.outputs.logits
        return cls(
            seen.name, seen.images, seen.rows, logits.argmax(axis=1), 1 - doubt(logits), scores
        )

    def file(self, place: int) -> str:
        row = int(self.rows[place])
        return f"{self.name}[{row}]" if self.images is None else self.images.files[row]


@dataclass(frozen=True, eq=False)
class Result:
    """One detector on one unfamiliar set. `method` is the training that it shows, if any."""

    ood_set: str
    detector: Detector
    familiar: Floats
    unfamiliar: Floats
    method: str = ""

    @property
    def key(self) -> str:
        """Of its curve."""
        return self.method or self.detector.key

    @cached_property
    def roc(self) -> Roc:
        return Roc.of(self.familiar, self.unfamiliar)

    @cached_property
    def mirrored(self) -> Roc:
        """With the familiar images as positive."""
        return Roc.of(-self.unfamiliar, -self.familiar)

    @cached_property
    def figures(self) -> dict[str, Estimate]:
        return {
            "auroc": self.roc.area,
            "fpr95": self.roc.fpr_at(0.95),
            "fpr95_id_positive": self.mirrored.fpr_at(0.95),
            "aupr": self.roc.average_precision,
            "aupr_id_positive": self.mirrored.average_precision,
        }

    @property
    def auroc(self) -> float:
        return self.roc.area.value

    @property
    def fpr95(self) -> float:
        """The share of familiar images flagged when 95% of the unfamiliar ones are."""
        return float(self.roc.fpr[self.roc.reaching(0.95)])

    @property
    def fpr95_id_positive(self) -> float:
        return float(self.mirrored.fpr[self.mirrored.reaching(0.95)])

    @property
    def sentence(self) -> str:
        share = f"{self.fpr95:.0%}"
        if 0 < self.fpr95 < 0.01 or 0.99 < self.fpr95 < 1:
            share = "under 1%" if self.fpr95 < 0.5 else "over 99%"
        return (
            f"To catch 95% of the unfamiliar images, {self.detector.label} wrongly flags {share} "
            "of the familiar ones."
        )


def best_first(results: Iterable[Result]) -> list[Result]:
    return sorted(results, key=lambda result: (result.fpr95, -result.auroc))


@dataclass(frozen=True, eq=False)
class Evaluation:
    request: Request
    model_name: str
    fingerprint: str
    description: Description
    device: str
    preprocessing: Preprocessing | None  # None for exported outputs.
    classes: Classes
    head: Head | None
    familiar: Scored
    unfamiliar: dict[str, Scored]
    fitted: dict[str, Fitted]
    obstacles: dict[str, str]  # Why each other detector that was asked for cannot apply.
    results: tuple[Result, ...]
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]  # How the numbers came about.
    warnings: tuple[str, ...]  # Reasons to doubt them.

    def ranked(self, ood_set: str) -> list[Result]:
        """One set's results, best first."""
        return best_first(result for result in self.results if result.ood_set == ood_set)

    @property
    def best(self) -> Result:
        """On the first unfamiliar set."""
        return self.ranked(next(iter(self.unfamiliar)))[0]
