"""Read a saved detector, of this release or an earlier one."""

import json
import math
import os
import zipfile
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from noisescope.engine.errors import InputError
from noisescope.engine.images import Preprocessing
from noisescope.engine.images.arrays import read_arrays
from noisescope.engine.ood.data.outputs import (
    Head,
)
from noisescope.engine.ood.data.request import Request
from noisescope.engine.ood.detectors.detector import KNOWN, Fitted
from noisescope.engine.ood.model_files.location import file_of
from noisescope.engine.ood.screening.calibration import Calibration
from noisescope.engine.ood.screening.familiar import FamiliarIndex
from noisescope.engine.ood.screening.saved_detector import (
    HEADER,
    MODEL_CHOICES,
    VERSION,
    SavedDetector,
)
from noisescope.engine.origin import is_there


def is_saved_detector(path: Path) -> bool:
    if is_there(path):  # Under any name, since any can be given when it is saved.
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            return f"{HEADER}.npy" in archive.namelist()
    return False


def load_detector(path: str | os.PathLike[str]) -> SavedDetector:
    """Open a detector that the window or `--save-detector` saved.

    Parameters
    ----------
    path : path-like
        The `.npz` file. Nothing in it is run. A model that has moved is looked for beside it.

    Returns
    -------
    SavedDetector
        Its `check` takes image files, and its `score` outputs that you computed.
    """
    path = Path(path)
    arrays = read_arrays(path)
    try:
        header = json.loads(str(arrays[HEADER]))
        if header["version"] > VERSION:
            raise InputError(f"{path.name} was saved by a newer Noisescope. Update to open it.")
        learned = {k.removeprefix("state."): v for k, v in arrays.items() if k.startswith("state.")}
        header = _from_version_1(header) if header["version"] == 1 else header
        choices = {name: header["source"][name] for name in MODEL_CHOICES}
        if (file := file_of(choices["model"])) and (found := _found(file, path)) != file:
            _, colon, maker = choices["model"].partition(".py:")
            choices["model"] = f"{found}{colon[-1:]}{maker}"
        calibration, index = None, None
        if "calibration" in arrays:
            calibration = Calibration(arrays["calibration"], False, header["cross_fitted"])
        if about := header.get("familiar"):
            rows, features = arrays["familiar.rows"], arrays["familiar.features"].astype(np.float32)
            index = FamiliarIndex(Path(about["path"]), about["signature"], rows, features)
        return SavedDetector(
            Fitted(KNOWN[header["detector"]], header["state"] | learned),
            float(header["threshold"]),
            header["preprocessing"] and Preprocessing.from_dict(header["preprocessing"]),
            tuple(header["classes"]),
            Request(**choices, weights=header["weights"] and _found(Path(header["weights"]), path)),
            header["fingerprint"],
            Head(arrays["weights"], arrays["bias"]) if "bias" in arrays else None,
            header.get("gives_chances"),
            calibration,
            header.get("false_alarms"),
            index,
            header.get("imports_digest", ""),
        )
    except (KeyError, ValueError, TypeError) as error:
        raise InputError(f"{path.name} is damaged, or is not a saved detector.") from error


def _found(file: Path, detector: Path) -> Path:
    """One that is no longer where it was may be beside the detector."""
    beside = detector.absolute().with_name(PureWindowsPath(file).name)
    return beside if not is_there(file) and is_there(beside) else file


def _from_version_1(header: dict[str, Any]) -> dict[str, Any]:
    """Every output was taken for logits then, and a score that underflowed stayed at 0."""
    flags_all = header["detector"] in ("msp", "entropy", "gen", "odin") and header["threshold"] <= 0
    threshold = -math.inf if flags_all else header["threshold"]
    return header | {"source": header["source"] | {"output": "logits"}, "threshold": threshold}
