"""A fitted detector with its threshold and preprocessing, to save and to apply to new images."""

import io
import json
import math
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path, PureWindowsPath

import numpy as np
from numpy.typing import ArrayLike

from noisescope.engine.arrays import Floats
from noisescope.engine.errors import InputError
from noisescope.engine.images import Preprocessing
from noisescope.engine.images.decoding import decode
from noisescope.engine.images.sets import of_files
from noisescope.engine.ood.data.batches import Pixels
from noisescope.engine.ood.data.outputs import (
    Head,
    Outputs,
    Perturbation,
    Rows,
    checked_rows,
    two_sided,
)
from noisescope.engine.ood.data.request import Request
from noisescope.engine.ood.detectors.confidence import top_class
from noisescope.engine.ood.detectors.detector import Fitted
from noisescope.engine.ood.detectors.patches import bank_of
from noisescope.engine.ood.evaluation.results import Evaluation
from noisescope.engine.ood.evaluation.threshold import Threshold
from noisescope.engine.ood.inference.model import CachedModel
from noisescope.engine.ood.inference.passes import Passes
from noisescope.engine.ood.model_files.location import file_of, from_anywhere, is_code
from noisescope.engine.ood.screening.calibration import Calibration
from noisescope.engine.ood.screening.familiar import FamiliarIndex
from noisescope.engine.origin import is_there
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.storage import save

VERSION = 2
HEADER = "noisescope_detector"
MODEL_CHOICES = ("model", "architecture", "arguments", "variant", "output")


@dataclass(frozen=True)
class Verdict:
    """What a saved detector made of one image.

    Attributes
    ----------
    file : str
    score : float
        The higher, the more unfamiliar.
    unfamiliar : bool
        Whether the score reaches the threshold.
    predicted : str
        The model's class. Empty for a model without classes.
    confidence : float
        That class's softmax probability.
    skipped : str
        Why the file could not be read, if so. Its score is then NaN, and it is not flagged.
    """

    file: str
    score: float
    unfamiliar: bool
    predicted: str
    confidence: float
    skipped: str = ""


@dataclass(frozen=True, eq=False)
class SavedDetector:
    """A fitted detector, ready for new images.

    Attributes
    ----------
    threshold : float
        An image is flagged as unfamiliar from this score up.
    source : Request
        How to open the model.
    fingerprint : str
        Of the model's content, by which another in its place is refused.
    false_alarms : float or None
        The rate that the threshold was set for, unless it was set by hand.
    """

    fitted: Fitted
    threshold: float
    preprocessing: Preprocessing | None
    classes: tuple[str, ...]
    source: Request
    fingerprint: str
    head: Head | None
    gives_chances: bool | None = None  # One image cannot show whether its 0.7 is a logit.
    calibration: Calibration | None = None
    false_alarms: float | None = None
    familiar: FamiliarIndex | None = None
    imports_digest: str = ""  # Of the user's files that the model's code imported.

    @classmethod
    def of(cls, evaluation: Evaluation, threshold: Threshold) -> "SavedDetector":
        if evaluation.is_restored:
            raise InputError("These results come from a workspace. Press Run to open the model.")
        fitted = evaluation.fitted[threshold.result.detector.key]
        model = (
            evaluation.request,
            evaluation.fingerprint,
            evaluation.head,
            evaluation.gives_chances,
        )
        return cls(
            *(fitted, threshold.value, evaluation.preprocessing, evaluation.classes.names, *model),
            calibration=Calibration(threshold.result.familiar),
            imports_digest=evaluation.description.imports_digest,
        )

    @property
    def perturbation(self) -> Perturbation | None:
        step_of = self.fitted.detector.perturbation
        return step_of(self.fitted.state) if step_of else None

    def moved(
        self, model: str | os.PathLike[str] | None, weights: str | os.PathLike[str] | None
    ) -> "SavedDetector":
        """With its model or weights in another place, where one is given."""
        source = replace(
            self.source,
            model=self.source.model if model is None else os.fspath(model),
            weights=self.source.weights if weights is None else Path(weights),
        )
        return replace(self, source=source)

    @contextmanager
    def opened(self, count: int, progress: Progress) -> Iterator[tuple[CachedModel, Passes]]:
        """Its model, for so many images."""
        if self.preprocessing is None:
            raise InputError(
                "This detector was fitted on exported outputs, so it has no model to run."
            )
        for file in filter(None, (file_of(self.source.model), self.source.weights)):
            if not is_there(file):
                raise InputError(
                    f"The detector needs its model, but {file} was not found. Put "
                    f"{PureWindowsPath(file).name} back, or beside the detector's file."
                )
        with closing(CachedModel(self.source, progress)) as model:
            name = model.location.name
            if model.identity != self.fingerprint:
                raise InputError(f"{name} is not the model that the detector was fitted on.")
            if self.imports_digest not in ("", model.description.imports_digest):
                raise InputError(
                    f"{name} is not the model that the detector was fitted on: a Python file that "
                    "it imports has changed."
                )
            total = count * (2 if self.perturbation else 1)
            yield model, Passes(model, self.preprocessing, total, progress, self.gives_chances)

    def adopted(self, outputs: Outputs) -> Outputs:
        """Outputs from elsewhere, with its own last layer."""
        width = len(self.classes) if outputs.logits is None else outputs.logits.shape[1]
        if self.classes and width != len(self.classes):
            raise InputError(
                f"These outputs have {width:,} logits an image, and the detector's model has "
                f"{len(self.classes):,}."
            )
        return replace(outputs, head=self.head)

    def check(
        self,
        files: Iterable[str | os.PathLike[str]],
        model: str | os.PathLike[str] | None = None,
        *,
        weights: str | os.PathLike[str] | None = None,
        trust: bool = False,
        progress: Progress = UNWATCHED,
    ) -> list[Verdict]:
        """Run the model on images, and say of each whether it is unfamiliar.

        Parameters
        ----------
        files : iterable of path-like
            The images.
        model, weights : path-like, optional
            Where they are now, if they have moved since the detector was saved.
        trust : bool, default=False
            Whether code in the model's files may run.
        progress : Progress, optional
            Receives reports, and can cancel the run.

        Returns
        -------
        list of Verdict
            One for each file, in order. A file that cannot be read is also named in a warning.
        """
        images, here = of_files([Path(file) for file in files]), self.moved(model, weights)
        here = replace(here, source=replace(here.source, trust=trust or self.source.trust))
        names, found, reasons = self.classes or ("",), dict[int, Verdict](), dict[str, str]()
        if not len(images):
            return []
        with here.opened(len(images), progress) as (_, passes):
            for part in passes.stream(images, self.perturbation, bank_of(self.fitted)):
                reasons |= {each.file: each.reason for each in part.skipped}
                scores = self.fitted.score(part.outputs).tolist() if len(part) else []
                columns = part.rows.tolist(), scores, *top_class(part.outputs)
                for row, score, top, sure in zip(*columns, strict=True):
                    is_flagged = score >= self.threshold
                    found[row] = Verdict(
                        images.files[row], score, is_flagged, names[top], float(sure)
                    )
        for file, reason in reasons.items():
            warnings.warn(f"Skipped {file}. {reason}", stacklevel=2)
        return [
            found.get(row) or Verdict(file, math.nan, False, "", math.nan, reasons[file])
            for row, file in enumerate(images.files)
        ]

    def view_of(self, file: Path) -> Pixels:
        """The image as the model sees it."""
        how = self.preprocessing
        assert how is not None
        return how.pixels(decode(file, how.least_side, how.white_level))

    def score(self, logits: ArrayLike | None = None, features: ArrayLike | None = None) -> Floats:
        """Score outputs that you computed yourself. Give those that the detector reads.

        Parameters
        ----------
        logits : array-like of shape (n_images, n_classes), optional
        features : array-like of shape (n_images, n_features), optional

        Returns
        -------
        ndarray of shape (n_images,)
            To compare with `threshold`.

        Raises
        ------
        InputError
            If the detector reads what was not given, or the values are not finite numbers.
        """
        outputs = Outputs(
            _as_rows(logits, "logits"), _as_rows(features, "features"), head=self.head
        )
        if outputs.logits is not None and not self.fitted.detector.reads_score:
            outputs = replace(outputs, logits=two_sided(outputs.logits))
        try:
            return self.fitted.score(outputs)
        except ValueError as error:
            label = self.fitted.detector.label
            raise InputError(f"{label} cannot score these outputs: {error}.") from error

    def save(self, path: Path) -> None:
        """Plain arrays and JSON. Trust is not saved."""
        state, source = self.fitted.state, self.source
        arrays = {f"state.{k}": v for k, v in state.items() if isinstance(v, np.ndarray)}
        choices = {name: getattr(source, name) for name in MODEL_CHOICES}
        choices["model"] = from_anywhere(source.model)
        if source.architecture and is_code(source.architecture):
            choices["architecture"] = from_anywhere(source.architecture)
        header = {
            "version": VERSION,
            "detector": self.fitted.detector.key,
            "threshold": self.threshold,
            "state": {key: value for key, value in state.items() if f"state.{key}" not in arrays},
            "preprocessing": self.preprocessing and asdict(self.preprocessing),
            "classes": self.classes,
            "source": choices,
            "weights": source.weights and str(source.weights.absolute()),
            "fingerprint": self.fingerprint,
            "gives_chances": self.gives_chances,
            "false_alarms": self.false_alarms,
            "imports_digest": self.imports_digest,
        }
        if self.calibration is not None:
            arrays["calibration"] = self.calibration.scores
            header["cross_fitted"] = self.calibration.is_cross_fitted
        if (index := self.familiar) is not None and self.preprocessing is not None:
            header["familiar"] = {"path": str(index.path), "signature": index.signature}
            arrays["familiar.rows"] = index.rows
            arrays["familiar.features"] = index.features.astype(np.float16)
        plain = json.dumps(header, default=lambda number: number.item())  # Such as a float32.
        arrays |= {HEADER: np.array(plain)} | (asdict(self.head) if self.head else {})
        content = io.BytesIO()
        np.savez_compressed(content, allow_pickle=False, **arrays)
        save(path, content.getvalue())


def _as_rows(values: ArrayLike | None, kind: str) -> Rows | None:
    if values is None:
        return None
    try:
        rows = np.atleast_2d(np.asarray(values, np.float64))
    except (TypeError, ValueError) as error:
        raise InputError(f"The {kind} must be numbers, with one row for each image.") from error
    return checked_rows(rows, f"The {kind}")
