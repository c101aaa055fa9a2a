"""Logits or features that the user exported to `.npz`, for a model that cannot be loaded.

A set is a file with `logits`, `features` or `embeddings`, or a name in one, as in `logits_NAME`.
"""

import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noisescope.engine.errors import InputError
from noisescope.engine.images import ImageSet
from noisescope.engine.images.arrays import read_arrays
from noisescope.engine.images.sets import of_files
from noisescope.engine.ood.data.batches import FACTS, digest_of
from noisescope.engine.ood.data.description import Description
from noisescope.engine.ood.data.outputs import (
    Head,
    Outputs,
    Rows,
    as_logits,
    checked_rows,
    gives_chances,
    hides_level,
)
from noisescope.engine.ood.data.request import Request
from noisescope.engine.ood.data.run import Run, SetOutputs
from noisescope.engine.ood.model_files.location import path_of
from noisescope.engine.phrases import listed, quoted

Arrays = dict[str, NDArray[Any]]
_FIT = ("fit", "train")
_KINDS = ("logits", "features", "embeddings", "labels", "files")


def _keys(path: Path) -> list[str]:
    try:
        with zipfile.ZipFile(path) as archive:
            return [name.removesuffix(".npy") for name in archive.namelist()]
    except (OSError, zipfile.BadZipFile):
        return []


def sets_in(path: Path) -> list[str]:
    """The names of the sets of outputs in a file: "" for one that has no name. Empty for others."""
    parts = (key.partition("_") for key in _keys(path))
    return [
        *dict.fromkeys(name for kind, _, name in parts if kind in _KINDS[:3] and name not in _FIT)
    ]


def is_exported(request: Request) -> bool:
    return request.model.lower().endswith(".npz")


def read_exported(request: Request) -> Run:
    path = path_of(request.model)
    keys, names = _keys(path), sets_in(path)
    if "noisescope_detector" in keys:
        raise InputError(f"{path.name} is a saved detector, which is for screening new images.")
    if not keys:
        read_arrays(path)  # Which says what is wrong with it.
    familiar = request.familiar or (path if "" in names else Path("id"))
    others = (Path(name) for name in names if name not in ("", str(familiar)))
    unfamiliar = request.unfamiliar or tuple(others)
    if not unfamiliar:
        raise InputError(
            f"{path.name} holds no outputs for unfamiliar images. Choose a file of them."
        )
    fit = request.fit or next((Path(name) for name in _FIT if _spellings(name).keys() & keys), None)
    if len({familiar, *unfamiliar, fit}) < len(unfamiliar) + 2:
        raise InputError("Each set of outputs can have only one role: familiar, unfamiliar or fit.")

    sources = familiar, *unfamiliar, *filter(None, [fit])
    found, description = read_sets(request, sources, 1 + len(unfamiliar))
    sets = [replace(each, images=None) for each in found]
    scored = tuple(sets[1 : 1 + len(unfamiliar)])
    return Run(path.name, "CPU", sets[0], scored, sets[-1] if fit else None, description)


def read_sets(
    request: Request, sources: Sequence[Path], scored: int
) -> tuple[list[SetOutputs], Description]:
    """So many of the first are scored, and the rest only learned from."""
    arrays = read_arrays(path := path_of(request.model))
    head = _head(arrays, path.name)
    sets = [_set(each, arrays, path, head, request.output) for each in sources]
    _require_logits_in_all_or_none(sets[:scored])
    classes = tuple(map(str, arrays["classes"].ravel())) if "classes" in arrays else ()
    return [*_read_alike(sets)], Description(classes=classes)


def _require_logits_in_all_or_none(scored: list[SetOutputs]) -> None:
    without = [quoted(each.name) for each in scored if each.outputs.logits is None]
    if 0 < len(without) < len(scored):
        raise InputError(
            f"There are no logits for {listed(without)}. Export them for every set that is scored, "
            "or for none."
        )


def _read_alike(sets: list[SetOutputs]) -> Iterator[SetOutputs]:
    """Every set must be of the same model, and end in the same way, as the first."""
    first = sets[0].outputs
    has_features = all(each.outputs.features is not None for each in sets)
    if not has_features and any(each.outputs.logits is None for each in sets):
        raise InputError("Some sets have only logits, and some only features. Export the same.")
    for each in sets:
        outputs = each.outputs
        for kind, rows, expected in (
            ("logits", outputs.logits, first.logits),
            ("features", outputs.features, first.features),
        ):
            if rows is not None and expected is not None and rows.shape[1] != expected.shape[1]:
                raise InputError(
                    f"{each.name} has {rows.shape[1]} {kind} an image, but {sets[0].name} has "
                    f"{expected.shape[1]}. They must come from the same model."
                )
        features = telling = outputs.features if has_features else None
        logits, normalised = None, False
        if outputs.logits is not None and first.logits is not None:
            chances, normalised = gives_chances(outputs.logits), hides_level(outputs.logits)
            if (chances, normalised) != (gives_chances(first.logits), hides_level(first.logits)):
                raise InputError(
                    f"Of {sets[0].name} and {each.name}, only one seems to have gone through "
                    "softmax. Export the logits of both."
                )
            logits = as_logits(outputs.logits, chances=chances)
            # Probabilities round to 0 and 1, and a single logit may repeat by chance.
            if features is None and not chances and outputs.logits.shape[1] > 1:
                telling = logits
        outputs = replace(outputs, logits=logits, features=features, normalised=normalised)
        yield replace(each, outputs=outputs, facts=None if telling is None else _digests(telling))


def _head(arrays: Arrays, name: str) -> Head | None:
    if "W" not in arrays:
        return None
    weights = checked_rows(arrays["W"], f"W in {name}").astype(np.float64)
    bias = arrays.get("b", np.zeros(len(weights))).ravel()
    if bias.dtype.kind not in "fiu" or len(bias) != len(weights):
        raise InputError(
            f"In {name}, W must be classes × features, and b one number for each class."
        )
    return Head(weights, bias.astype(np.float64))


def _spellings(name: str) -> dict[str, str]:
    """The keys that a set's arrays may have, each with its kind."""
    return {key: kind for kind in _KINDS for key in (f"{kind}_{name}", f"{name}_{kind}")}


def _named(arrays: Arrays, name: str) -> Arrays:
    return {kind: arrays[key] for key, kind in _spellings(name).items() if key in arrays}


def _digests(rows: Rows) -> NDArray[Any]:
    """Rows that are the same to the last bit come from the same image."""
    facts = np.zeros(len(rows), FACTS)
    facts["digest"] = [digest_of(row) for row in rows]
    return facts


def _set(
    source: Path, shared: Arrays, file: Path, head: Head | None, output: str | None
) -> SetOutputs:
    if source.suffix.lower() == ".npz":
        name, own = source.stem, shared if source == file else read_arrays(source)
        found = {kind: own[kind] for kind in _KINDS if kind in own}
    else:
        name, found = str(source), _named(shared, str(source))
    if "embeddings" in found:
        found = {"features": found.pop("embeddings"), **found}
    if output == "embedding" and "logits" in found:
        found = {"features": found.pop("logits"), **found}
    features = (
        checked_rows(found["features"], f"The features of {name}") if "features" in found else None
    )
    rebuilt = None
    if head is not None and features is not None:
        if features.shape[1] != head.weights.shape[1]:
            raise InputError(f"W in {file.name} must be classes × {features.shape[1]} features.")
        rebuilt = features @ head.weights.T + head.bias
    logits = (
        checked_rows(found["logits"], f"The logits of {name}") if "logits" in found else rebuilt
    )
    if logits is None and features is None:
        named = [quoted(each) for each in sets_in(file) if each]
        hint = f" {file.name} has {listed(named)}." if named else ""
        raise InputError(
            f"There are no logits or features for {quoted(name)}. With an .npz as the model, each "
            f"set needs one or both.{hint}"
        )
    if len({len(np.atleast_1d(each)) for each in found.values()}) > 1:
        raise InputError(
            f"The logits, features and labels of {name} differ in their number of rows."
        )
    outputs = Outputs(logits, features, head=head)
    if rebuilt is not None and logits is not None:
        tolerance = 1e-2 * max(1, float(np.abs(logits).max()))
        if rebuilt.shape != logits.shape or np.abs(rebuilt - logits).max() > tolerance:
            raise InputError(f"W and b do not turn the features of {name} into its logits.")
    classes, labels = tuple[str, ...](), None
    if "labels" in found and found["labels"].size == len(outputs):
        values, labels = np.unique(found["labels"].ravel(), return_inverse=True)
        classes = tuple(str(value).removesuffix(".0") for value in values)
    images = _images(name, source if source.suffix.lower() == ".npz" else file, found, len(outputs))
    outputs = replace(outputs, labels=labels)
    return SetOutputs(name, outputs, np.arange(len(outputs)), classes, images)


def _images(name: str, file: Path, found: Arrays, count: int) -> ImageSet:
    """Their names, and their pictures too if `files` has paths from the file's folder."""
    if "files" in found:
        root = file.absolute().parent
        paths = [root / each for each in found["files"].astype(str).ravel()]
        return replace(of_files(paths, name), path=file, root=root)
    start = f"{file}" if name == file.stem else f"{file}[{name}]"
    return replace(of_files([Path(f"{start}[{row}]") for row in range(count)], name), path=file)
