"""What an evaluation found."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from noisescope.engine.archive.encoding import UNSAVED
from noisescope.engine.arrays import Floats, Ints
from noisescope.engine.images import ImageSet, Preprocessing, open_images
from noisescope.engine.ood.data.description import CORRECTIONS, Description
from noisescope.engine.ood.data.outputs import Head, Skipped
from noisescope.engine.ood.data.request import Request, Value
from noisescope.engine.ood.data.run import SetOutputs
from noisescope.engine.ood.detectors.confidence import top_class
from noisescope.engine.ood.detectors.detector import FORGOTTEN, Detector, Fitted
from noisescope.engine.ood.evaluation.classes import Classes
from noisescope.engine.ood.evaluation.metrics import Estimate, Roc
from noisescope.engine.origin import Origin
from noisescope.engine.progress import Progress

# The titles of `Result.figures`.
FIGURES = {
    "auroc": "AUROC",
    "fpr95": "FPR95",
    "fpr95_id_positive": "FPR95 (ID positive)",
    "aupr": "AUPR",
    "aupr_id_positive": "AUPR (ID positive)",
}


@dataclass(frozen=True, eq=False)
class StoredImages:
    """What a workspace has of a set: the scored files' names after `path`, and some as pictures."""

    path: Path
    signature: str
    files: tuple[str, ...]
    places: Ints
    pixels: NDArray[np.uint8]
    root: Path | None = None  # In place of `path` before the names, where that is a list.

    def file(self, place: int) -> str:
        """A list may name files outside its root, which keep their whole path."""
        name = self.files[place]
        return f"{self.path}{name}" if self.root is None else str(self.root / name)

    @property
    def origin(self) -> Origin:
        is_folder = self.root is None and self.path.suffix.lower() != ".npz"
        return Origin(self.path, self._matches, is_folder)

    def _matches(self, path: Path, progress: Progress) -> bool:
        return open_images(path, progress).signature == self.signature


@dataclass(frozen=True, eq=False)
class Scored:
    """The scored images of one set. `rows` are their places in it, and `scores` are by detector."""

    name: str
    images: ImageSet | None = field(default=None, kw_only=True, metadata=UNSAVED)
    rows: Ints
    predicted: Ints
    confidence: Floats
    scores: dict[str, Floats]
    stored_images: StoredImages | None = None

    @classmethod
    def of(cls, seen: SetOutputs, scores: dict[str, Floats]) -> "Scored":
        if seen.images is not None:
            _ = seen.images.signature  # Taken now, so that it is of the files that were scored.
        return cls(seen.name, seen.rows, *top_class(seen.outputs), scores, images=seen.images)

    def file(self, place: int) -> str:
        if self.stored_images is not None:
            return self.stored_images.file(place)
        row = int(self.rows[place])
        return f"{self.name}[{row}]" if self.images is None else self.images.files[row]


@dataclass(frozen=True, eq=False)
class Result:
    """One detector on one unfamiliar set.

    Attributes
    ----------
    ood_set : str
        The unfamiliar set's name.
    detector : Detector
        Its `key` is such as "msp".
    familiar, unfamiliar : ndarray of shape (n_images,)
        The scores. The higher, the more unfamiliar.
    method : str
        The key of the training that it shows, if any.
    auroc : float
        The chance that an unfamiliar image scores above a familiar one.
    fpr95 : float
        The share of familiar images flagged when 95% of the unfamiliar ones are.
    fpr95_id_positive : float
        The share of unfamiliar images let through when 95% of the familiar ones are.
    """

    ood_set: str
    detector: Detector
    familiar: Floats
    unfamiliar: Floats
    method: str = ""

    @property
    def key(self) -> str:
        """Of its curve."""
        return self.method or self.detector.key

    @property
    def is_correction(self) -> bool:
        return any(self.detector.key in keys for keys in CORRECTIONS.values())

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


@dataclass(frozen=True)
class Pin:
    """A result that stays on the plot while other models are run."""

    label: str
    result: Result


def best_first(results: Iterable[Result]) -> list[Result]:
    return sorted(results, key=lambda result: (result.fpr95, -result.auroc))


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What `evaluate` found.

    Attributes
    ----------
    results : tuple of Result
        One for each unfamiliar set and each detector that applies.
    obstacles : dict of str to str
        By key, why each other detector that was asked for cannot apply.
    notes, warnings : tuple of str
        How the numbers came about, and reasons to doubt them.
    """

    request: Request
    model_name: str
    fingerprint: str
    description: Description
    device: str
    preprocessing: Preprocessing | None  # None for exported outputs.
    classes: Classes
    head: Head | None = field(default=None, kw_only=True, metadata=UNSAVED)
    gives_chances: bool | None = field(default=None, kw_only=True, metadata=UNSAVED)
    familiar: Scored
    unfamiliar: dict[str, Scored]
    fitted: dict[str, Fitted]
    obstacles: dict[str, str]
    results: tuple[Result, ...]
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    tuned: Mapping[str, Value] = field(default_factory=dict)  # The settings, if they were tuned.

    @property
    def is_restored(self) -> bool:
        """It came from a workspace, which does not keep what its detectors had learned."""
        return any(each.state is FORGOTTEN for each in self.fitted.values())

    def ranked(self, ood_set: str) -> list[Result]:
        """One set's results, best first."""
        return best_first(result for result in self.results if result.ood_set == ood_set)

    @property
    def best(self) -> Result:
        """On the first unfamiliar set."""
        return self.ranked(next(iter(self.unfamiliar)))[0]
