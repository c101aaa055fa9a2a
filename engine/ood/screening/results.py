"""What a screening found."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from noisescope.engine.archive.encoding import UNSAVED
from noisescope.engine.arrays import Floats, Ints
from noisescope.engine.errors import InputError
from noisescope.engine.images import Preprocessing
from noisescope.engine.ood.data.outputs import Skipped
from noisescope.engine.ood.data.request import Request
from noisescope.engine.ood.detectors.detector import Detector
from noisescope.engine.ood.evaluation.metrics import Estimate
from noisescope.engine.ood.evaluation.results import Scored
from noisescope.engine.ood.screening.calibration import (
    Calibration,
    spelled,
    spelled_interval,
    too_few,
)
from noisescope.engine.ood.screening.files import name_in, stamp_of
from noisescope.engine.ood.screening.saved_detector import SavedDetector, Verdict
from noisescope.engine.phrases import counted

UNFAMILIAR, FAMILIAR = "unfamiliar", "familiar"


@dataclass(frozen=True, eq=False)
class Screening:
    """What `screen` found.

    Attributes
    ----------
    verdicts : list of Verdict
        One for each image that could be read, the most unfamiliar first.
    threshold : float
        An image is flagged from this score up.
    false_alarms : float or None
        The rate that the threshold was set for. None for a saved detector's that was set by hand.
    rate : Estimate or None
        The share of familiar images that reach the threshold: `value`, and a 95% interval from
        `low` to `high`. None for a detector that was saved without its familiar scores.
    drifted : bool or None
        Whether the folder as a whole scores above the familiar images. None if that is unknown.
    skipped : tuple of Skipped
        Each has the `file` and the `reason`.
    notes, warnings : tuple of str
        How the scores came about, and reasons to doubt them.
    """

    request: Request
    path: Path  # Of the screened images.
    model_name: str
    fingerprint: str
    device: str
    preprocessing: Preprocessing | None
    classes: tuple[str, ...]
    detector: Detector
    applicable: tuple[str, ...]  # The detectors that the model allows.
    images: Scored  # The most unfamiliar first.
    total: int  # Of the images to screen, of which some may be still to come.
    familiar: Scored | None
    nearest: Ints  # For each image, places in `familiar`.
    heat: NDArray[np.float16] | None  # For each image, its patches' distances.
    calibration: Calibration | None
    threshold: float
    false_alarms: float | None
    drifted: bool | None
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    marks: Mapping[str, str] = field(default_factory=dict)  # The user's, by `name`.
    stamps: Mapping[str, str] = field(default_factory=dict)  # Of the files that were marked.
    fitted: SavedDetector | None = field(default=None, metadata=UNSAVED)

    def __len__(self) -> int:
        return len(self.images.rows)

    @property
    def scores(self) -> Floats:
        return self.images.scores[self.detector.key]

    @property
    def flagged(self) -> int:
        """So many of the first images reach the threshold."""
        return int(np.count_nonzero(self.scores >= self.threshold))

    @property
    def is_alone(self) -> bool:
        return self.calibration is not None and self.calibration.is_own

    @property
    def is_complete(self) -> bool:
        return len(self) + len(self.skipped) >= self.total

    @property
    def rate(self) -> Estimate | None:
        if self.calibration is None or self.threshold == math.inf:
            return None
        return self.calibration.rate_at(self.threshold)

    @property
    def shortage(self) -> str | None:
        """Says so, if there are too few familiar images for the rate."""
        if self.calibration is None or self.false_alarms is None:
            return None
        return too_few(len(self.calibration.scores), self.false_alarms, is_own=self.is_alone)

    @property
    def verdicts(self) -> list[Verdict]:
        images, names = self.images, self.classes or ("",)
        columns = self.scores.tolist(), images.predicted.tolist(), images.confidence.tolist()
        return [
            Verdict(images.file(place), score, score >= self.threshold, names[predicted], sure)
            for place, (score, predicted, sure) in enumerate(zip(*columns, strict=True))
        ]

    def check(self) -> None:
        """Raises if its parts do not fit together, as in a damaged workspace."""
        images, known = self.images, len(self.familiar.rows) if self.familiar else 0
        files = images.stored_images.files if images.stored_images else images.rows
        parts = (
            images.rows,
            files,
            self.scores,
            self.nearest,
            self.scores if self.heat is None else self.heat,
        )
        if {len(part) for part in parts} != {max(len(self), 1)} or (self.nearest >= known).any():
            raise ValueError(images.name)

    def peak_of(self, place: int) -> tuple[float, float]:
        """The worst patch's centre, as shares of the width and height of what the model saw."""
        assert self.heat is not None
        rows, columns = (heat := self.heat[place]).shape
        row, column = divmod(int(heat.argmax()), columns)
        return (column + 0.5) / columns, (row + 0.5) / rows

    def at(self, false_alarms: float) -> "Screening":
        """The same scores, with the threshold for another false-alarm rate, such as 0.01."""
        if self.calibration is None:
            raise InputError(
                "This detector was saved without its familiar scores, so its threshold is fixed. "
                "For another rate, screen with its model and the familiar images."
            )
        threshold = self.calibration.threshold(false_alarms)
        return replace(self, threshold=threshold, false_alarms=false_alarms)

    def require_verdicts(self) -> None:
        """An export that lacks images, or flags none for want of a threshold, would seem clean."""
        if not self.is_complete:
            raise InputError(
                "Some images have not been screened yet. Press Screen to finish first."
            )
        if self.shortage:
            raise InputError(self.shortage)

    def saved_detector(self) -> SavedDetector:
        """The fitted detector with this threshold. Its `save` writes it to a file."""
        if self.is_alone:
            raise InputError("A detector to keep needs familiar images. Choose a folder of them.")
        if self.fitted is None:
            raise InputError("These results come from a workspace. Press Screen to open the model.")
        if self.shortage:
            raise InputError(self.shortage)
        return replace(self.fitted, threshold=self.threshold, false_alarms=self.false_alarms)

    # The user's marks.

    def name(self, place: int) -> str:
        """The file's path within its set, which stays the same when that moves."""
        return name_in(self.images, place)

    def mark_of(self, place: int) -> str:
        return self.marks.get(self.name(place), "")

    def marked(self, place: int, mark: str) -> "Screening":
        """An empty mark removes the image's."""
        name, marks, stamps = self.name(place), dict(self.marks), dict(self.stamps)
        marks[name], stamps[name] = mark, stamp_of(self.images, name)
        if not mark:
            del marks[name], stamps[name]
        return replace(self, marks=marks, stamps=stamps)

    def with_marks(self, marks: Mapping[str, str], stamps: Mapping[str, str]) -> "Screening":
        """An earlier screening's, unless another image has since taken a marked one's name."""
        same = [n for n in marks if stamps.get(n, "") in ("", stamp_of(self.images, n))]
        return replace(
            self, marks={n: marks[n] for n in same}, stamps={n: stamps.get(n, "") for n in same}
        )

    @property
    def chosen(self) -> list[int]:
        """The flagged images, with the user's marks overruling the threshold."""
        flagged = self.flagged
        if not self.marks:
            return [*range(flagged)]
        marks = enumerate(map(self.mark_of, range(len(self))))
        return [n for n, mark in marks if (mark == UNFAMILIAR if mark else n < flagged)]

    # In words.

    @property
    def headline(self) -> str:
        flagged, count = self.flagged, counted(len(self), "image")
        if self.shortage and self.false_alarms:
            if self.is_alone:
                return f"Too few images to flag only {spelled(self.false_alarms)}"
            return f"Too few familiar images for {spelled(self.false_alarms)} false alarms"
        if self.is_alone:
            verb = "is" if flagged == 1 else "are"
            text = f"The least typical {flagged:,} of {count} {verb} flagged"
        else:
            text = f"{flagged:,} of {count} {'looks' if flagged == 1 else 'look'} unfamiliar"
        if not self.is_complete:
            return f"{text} so far, with {self.total - len(self) - len(self.skipped):,} to go"
        if self.drifted is None:
            return text
        if self.drifted:
            return f"{text}; the folder as a whole has drifted"
        return f"{text}; no sign of drift{' in the rest' if flagged else ''}"

    @property
    def caption(self) -> str:
        if shortage := self.shortage:
            return shortage
        if self.is_alone:
            return "Go by the order, and not the count: a clean folder has its least typical too."
        if (rate := self.rate) is None:
            return "The detector was saved with this threshold, and without its false-alarm rate."
        expected = rate.value * len(self)
        about = f"About {expected:,.0f}" if expected >= 1 else "Fewer than 1"
        return (
            f"{about} would be flagged if all were familiar: the threshold flags "
            f"{spelled(rate.value, 2)} of familiar images ({spelled_interval(rate)})."
        )
