"""What the user is looking at in an evaluation."""

from dataclasses import dataclass, replace

from noisescope.engine.ood import Evaluation, Result
from noisescope.engine.ood.lessons import Focus
from noisescope.engine.ood.results import Scored
from noisescope.engine.ood.threshold import Threshold

# MSP, the baseline, and the detectors that most often lead have the most distinct colours.
_BY_TONE = (
    *("msp", "knn", "vim", "mahalanobis", "energy", "ash", "relative-mahalanobis"),
    *("react", "scale", "gen", "odin", "maxlogit", "entropy"),
)


def tone_of(key: str) -> int:
    """A detector keeps its colour whichever others are shown."""
    return _BY_TONE.index(key) if key in _BY_TONE else len(_BY_TONE)


@dataclass(frozen=True)
class Pin:
    """A result that stays on the plot while other models are run."""

    label: str
    result: Result


@dataclass(frozen=True)
class Selection:
    """The selected detector's curve is always drawn, beside those in `plotted`."""

    evaluation: Evaluation
    threshold: Threshold
    plotted: frozenset[str]
    pins: tuple[Pin, ...] = ()

    @classmethod
    def of(cls, evaluation: Evaluation, focus: Focus, pins: tuple[Pin, ...] = ()) -> "Selection":
        name = focus.ood_set if focus.ood_set in evaluation.unfamiliar else None
        ranked = evaluation.ranked(name or next(iter(evaluation.unfamiliar)))
        result = next((each for each in ranked if each.detector.key == focus.detector), ranked[0])
        best = [each.detector.key for each in ranked if each.detector.key != "msp"][:3]
        share = focus.catching
        threshold = Threshold.catching(result, share) if share else Threshold.passing(result)
        return cls(evaluation, threshold, frozenset(["msp", *best]), pins)

    @property
    def result(self) -> Result:
        return self.threshold.result

    @property
    def ranked(self) -> list[Result]:
        return self.evaluation.ranked(self.result.ood_set)

    @property
    def drawn(self) -> list[Result]:
        return [r for r in self.ranked if r is self.result or r.detector.key in self.plotted]

    @property
    def unfamiliar(self) -> Scored:
        return self.evaluation.unfamiliar[self.result.ood_set]

    def at(self, threshold: Threshold) -> "Selection":
        return replace(self, threshold=threshold)

    def with_detector(self, key: str) -> "Selection":
        result = next(each for each in self.ranked if each.detector.key == key)
        return self if result is self.result else self.at(Threshold.catching(result))
