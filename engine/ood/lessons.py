"""What each lesson runs. Their texts are in resources/lessons/ood.toml."""

from dataclasses import replace
from functools import cache
from typing import Any

from noisescope.engine.lesson import Lesson, read_lessons
from noisescope.engine.ood.data.request import example_request
from noisescope.engine.ood.experiment import Focus, RunPlan
from noisescope.engine.ood.training.settings import TrainingSettings
from noisescope.resources import OOD_EXAMPLE


@cache
def lessons() -> dict[str, Lesson[RunPlan]]:
    return read_lessons("ood.toml", _detecting() | _training())


def _detecting() -> dict[str, dict[str, RunPlan]]:
    shoes, patterns = example_request(), OOD_EXAMPLE / "patterns.npz"
    both = replace(
        shoes, unfamiliar=(*shoes.unfamiliar, patterns), detectors=("msp", "mahalanobis", "knn")
    )
    focuses = {
        "sure": {
            name: Focus("mistakes", key, "msp")
            for name, key in (("patterns", "patterns"), ("shoes-and-bags", None))
        },
        "thresholds": {
            name: Focus("threshold", None, "msp", share)
            for name, share in (("catch-50", 0.5), ("catch-95", 0.95))
        },
        "pairs": {name: Focus("pairs", None, name) for name in ("msp", "mahalanobis")},
        "distance": {
            name: Focus("compare", key, "mahalanobis")
            for name, key in (("near", None), ("far", "patterns"))
        },
    }
    return {
        key: {name: RunPlan(both, focus) for name, focus in each.items()}
        for key, each in focuses.items()
    }


def _training() -> dict[str, dict[str, RunPlan]]:
    sets = tuple(OOD_EXAMPLE / f"{name}.npz" for name in ("shoes-and-bags", "digits", "patterns"))
    request = replace(
        example_request(),
        unfamiliar=sets,
        fit=OOD_EXAMPLE / "training-garments.npz",
        detectors=("msp", "mahalanobis"),
    )

    def plan(method: str, ood_set: str | None = None, **choices: Any) -> RunPlan:
        settings = TrainingSettings(method, request, **choices)
        return RunPlan(request, Focus("training", ood_set, settings.curve), settings)

    def scored_by(detector: str, method: str, **choices: Any) -> RunPlan:
        """On digits, and with no classifier's curves in the way."""
        settings = TrainingSettings(method, replace(request, model=""), **choices)
        return RunPlan(
            settings.request, Focus("training", "digits", settings.curve_of(detector)), settings
        )

    def on_each_set(method: str, **choices: Any) -> dict[str, RunPlan]:
        names = {"shoes-and-bags": None, "digits": "digits", "patterns": "patterns"}
        return {name: plan(method, key, **choices) for name, key in names.items()}

    return {
        "classifier": {"": plan("classifier")},
        "exposure": on_each_set(
            "outlier-exposure", auxiliary=OOD_EXAMPLE / "letters.npz", epochs=2
        ),
        "generated": {
            name: plan("generated-outliers", outliers=name)
            for name in ("gan", "features", "spoiled")
        },
        "self-supervised": on_each_set("self-supervised"),
        "likelihood": {
            "bernoulli": scored_by("likelihood", "likelihood", likelihood="bernoulli"),
            "regret": scored_by("likelihood-regret", "likelihood", likelihood="bernoulli"),
            "gaussian": scored_by("likelihood", "likelihood", likelihood="gaussian"),
        },
        "paradox": {
            "likelihood": scored_by("autoregressive", "autoregressive"),
            "complexity": scored_by("input-complexity", "autoregressive"),
            "ratio": scored_by("likelihood-ratio", "autoregressive"),
            "typicality": scored_by("typicality", "autoregressive"),
        },
        "one-class": {"": plan("one-class")},
    }
