"""Detectors that ask how far an image's features lie from those of the fit images."""

import numpy as np

from noisescope.engine.arrays import Floats, Ints, Singles
from noisescope.engine.ood.data.outputs import Outputs, Rows
from noisescope.engine.ood.detectors.confidence import energy
from noisescope.engine.ood.detectors.detector import (
    Detector,
    Setting,
    State,
    features_of,
    lacks_features,
    lacks_head,
    lacks_logits,
    lacks_raw_logits,
    logits_of,
    require_width,
    unit_length,
)
from noisescope.engine.ood.detectors.gaussians import Gaussians
from noisescope.engine.ood.detectors.nearest import largest, nearest

FEWEST_PER_CLASS = 5
_SPACES = ("plain", "unit-length")
_KS = (1, 2, 5, 10, 20, 50, 100, 200)
_SHRINKAGE = Setting("shrinkage", "Shrinkage", "ledoit-wolf", ("ledoit-wolf", "none"))


def _classes(fit: Outputs) -> Ints | None:
    """The labels, or else the predictions. None without either, or where classes are too small."""
    if (labels := fit.labels) is None:
        if fit.logits is None:
            return None
        labels = fit.logits.argmax(axis=1)
    return labels if len(fit) >= FEWEST_PER_CLASS * len(np.unique(labels)) else None


def _spaces(form: str, outputs: Outputs) -> list[Floats]:
    last = features_of(outputs)
    if form == "layers":
        return [*(layer.astype(np.float64) for layer in outputs.layers), last]
    return [unit_length(last) if form == "unit-length" else last]


def _learn_mahalanobis(settings: State, fit: Outputs) -> State:
    labels, state = _classes(fit), dict(settings)
    if labels is None:
        labels = np.zeros(len(fit), np.int64)
        state["features"] = "unit-length"
        lack = f"under {FEWEST_PER_CLASS} fit images per class" if fit.has_classes else "no labels"
        state["note"] = (
            f"With {lack}, Mahalanobis uses one Gaussian for all classes, on features of unit "
            "length."
        )
    elif settings["features"] == "layers" and not fit.layers:
        state["note"] = "No earlier layers could be read, so Mahalanobis uses only the last."
    for number, space in enumerate(_spaces(state["features"], fit)):
        state |= Gaussians.fit(space, labels, settings["shrinkage"] != "none").stored(str(number))
    return state


def _mahalanobis(state: State, outputs: Outputs) -> Floats:
    spaces = _spaces(state["features"], outputs)
    if Gaussians.is_stored(state, str(len(spaces))):
        raise ValueError("the earlier layers are missing")
    return np.asarray(
        sum(Gaussians.restore(state, str(n)).distance(z) for n, z in enumerate(spaces))
    )


def _lacks_classes(fit: Outputs) -> str | None:
    labels = _classes(fit)
    if labels is None or len(np.unique(labels)) < 2:
        return f"it needs two or more classes, with about {FEWEST_PER_CLASS} fit images each"
    return None


def _learn_relative(settings: State, fit: Outputs) -> State:
    features, labels, shrink = features_of(fit), _classes(fit), settings["shrinkage"] != "none"
    assert labels is not None
    classes, whole = Gaussians.fit_with_whole(features, labels, shrink)
    return classes.stored("classes") | whole.stored("whole")


def _relative(state: State, outputs: Outputs) -> Floats:
    classes, whole = (Gaussians.restore(state, name) for name in ("classes", "whole"))
    return classes.distance(features_of(outputs)) - whole.distance(features_of(outputs))


def _learn_neighbours(settings: State, fit: Outputs) -> State:
    """The usual k of 50 is for 50,000 images. With few, it would reach into other classes."""
    k = np.clip(len(fit) // 100, 1, 50) if settings["k"] == "auto" else int(settings["k"])
    bank = unit_length(features_of(fit)).astype(np.float32)
    note = (
        {"note": f"KNN's k is {len(fit)}, as there are no more fit images."} if k > len(fit) else {}
    )
    return {"k": int(min(k, len(fit))), "bank": bank, **note}


def _neighbours(state: State, outputs: Outputs) -> Floats:
    features = unit_length(features_of(outputs))
    require_width(features, state["bank"].shape[1])
    return _kth_distance(features, state["bank"], int(state["k"]))


def _neighbours_left_out(state: State) -> Floats:
    bank = state["bank"]
    return _kth_distance(bank, bank, min(int(state["k"]), len(bank) - 1), np.arange(len(bank)))


def _kth_distance(features: Rows, bank: Singles, k: int, own: Ints | None = None) -> Floats:
    """Single precision finds the neighbour, and double precision measures the way to it."""
    neighbour = nearest(features, bank, k, own)[:, -1]
    return np.asarray(np.linalg.norm(features - bank[neighbour].astype(np.float64), axis=1))


def _learn_guide(settings: State, fit: Outputs) -> State:
    bank = unit_length(features_of(fit)) * -energy(logits_of(fit))[:, None]
    return {"k": min(int(settings["k"]), len(fit)), "bank": bank.astype(np.float32)}


def _guided(state: State, outputs: Outputs) -> Floats:
    features = unit_length(features_of(outputs)).astype(np.float32)
    require_width(features, state["bank"].shape[1])
    products = features @ state["bank"].T
    guidance = np.take_along_axis(products, largest(products, int(state["k"])), 1)
    return np.asarray(guidance.mean(axis=1, dtype=np.float64) * energy(logits_of(outputs)))


def _learn_vim(settings: State, fit: Outputs) -> State:
    assert fit.head is not None
    origin = -np.linalg.lstsq(fit.head.weights, fit.head.bias)[0]
    centred = features_of(fit) - origin
    # The fit images must leave a residual, or α would divide by rounding error.
    most = min(centred.shape) - 1
    wanted = min(centred.shape) // 2 if settings["directions"] == "auto" else settings["directions"]
    kept = min(int(wanted), most)
    rest = np.linalg.eigh(centred.T @ centred)[1][:, : centred.shape[1] - kept]
    residual = np.linalg.norm(centred @ rest, axis=1).mean()
    # A negative mean would turn the residual's evidence upside down.
    alpha = abs(float(logits_of(fit).max(axis=1).mean(dtype=np.float64))) / max(residual, 1e-9)
    note = {"note": f"ViM keeps {kept} directions, the most that it can."} if wanted > most else {}
    return {"directions": kept, "origin": origin, "rest": rest, "alpha": alpha, **note}


def _vim(state: State, outputs: Outputs) -> Floats:
    residual = np.linalg.norm((features_of(outputs) - state["origin"]) @ state["rest"], axis=1)
    return np.asarray(energy(logits_of(outputs)) + state["alpha"] * residual)


MAHALANOBIS = Detector(
    "mahalanobis",
    "Mahalanobis",
    "How far the image's features lie from the nearest familiar class.",
    _mahalanobis,
    _learn_mahalanobis,
    lacks_features,
    (Setting("features", "Features", "plain", (*_SPACES, "layers"), tried=_SPACES), _SHRINKAGE),
    tone=3,
)
RELATIVE = Detector(
    "relative-mahalanobis",
    "Rel. Mahalanobis",
    "Relative Mahalanobis: the distance from the nearest class, less that from all together.",
    _relative,
    _learn_relative,
    lambda fit: lacks_features(fit) or _lacks_classes(fit),
    (_SHRINKAGE,),
    aliases=("rmd",),
    tone=6,
)
KNN = Detector(
    "knn",
    "KNN",
    "The distance to the k-th nearest familiar image.",
    _neighbours,
    _learn_neighbours,
    lacks_features,
    (Setting("k", "Neighbour k", "auto", ("auto", *_KS), (1, 1e6), (1, 5, 20, 50)),),
    tone=1,
    left_out=_neighbours_left_out,
)
NNGUIDE = Detector(
    "nnguide",
    "NNGuide",
    "Energy, weighted by the likeness to the most confident familiar images nearby.",
    _guided,
    _learn_guide,
    lambda fit: lacks_raw_logits(fit) or lacks_features(fit),
    (Setting("k", "Neighbour k", 10, _KS, (1, 1e6), (1, 10, 100)),),
    tone=11,
)
VIM = Detector(
    "vim",
    "ViM",
    "Energy, plus how far the features stray from the familiar images' main directions.",
    _vim,
    _learn_vim,
    lambda fit: lacks_logits(fit) or lacks_head(fit),
    (
        Setting(
            "directions", "Directions", "auto", ("auto", *(2**n for n in range(2, 11))), (0, 1e6)
        ),
    ),
    tone=2,
)
