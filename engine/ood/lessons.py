"""The prepared scenes. Their texts are in resources/lessons/ood.toml."""

from dataclasses import dataclass, replace
from functools import cache

from noisescope.engine.lesson import Lesson, read_lessons
from noisescope.engine.ood.request import Request, example_request
from noisescope.resources import OOD_EXAMPLE


@dataclass(frozen=True)
class Focus:
    """What to look at in an evaluation. None is the first set, and the best detector.

    The threshold catches the `catching` share of the unfamiliar images, or with None it passes
    95% of the familiar ones.
    """

    view: str = "Compare"
    ood_set: str | None = None
    detector: str | None = None
    catching: float | None = 0.95


@cache
def lessons() -> dict[str, Lesson[tuple[Request, Focus]]]:
    shoes, patterns = example_request(), OOD_EXAMPLE / "patterns.npz"
    both = replace(
        shoes, unfamiliar=(*shoes.unfamiliar, patterns), detectors=("msp", "mahalanobis", "knn")
    )
    focuses = {
        "sure": {
            name: Focus("Mistakes", key, "msp", None)
            for name, key in (("Patterns", "patterns"), ("Shoes and bags", None))
        },
        "thresholds": {
            name: Focus("Threshold", None, "msp", share)
            for name, share in (("Catch 50%", 0.5), ("Catch 95%", 0.95))
        },
        "pairs": {name: Focus("Pairs", None, name.lower()) for name in ("MSP", "Mahalanobis")},
        "distance": {
            name: Focus("Compare", key, "mahalanobis")
            for name, key in (("Near", None), ("Far", "patterns"))
        },
    }
    steps = {
        key: {name: (both, focus) for name, focus in each.items()} for key, each in focuses.items()
    }
    return read_lessons("ood.toml", steps)
