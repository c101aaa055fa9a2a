"""What the user is looking at in an evaluation."""

from dataclasses import dataclass, replace

import numpy as np

from noisescope.engine.ood import Evaluation, Result
from noisescope.engine.ood.detectors import BASELINE
from noisescope.engine.ood.evaluation.results import Scored, best_first
from noisescope.engine.ood.evaluation.threshold import Threshold
from noisescope.engine.ood.experiment import Focus

EVALUATE, SCREEN, TABLE, TRAIN = "evaluate", "screen", "table", "training"


@dataclass(frozen=True)
class Look:
    """Which view is in front, and how it is set. None of it depends on the result."""

    view: str = EVALUATE
    detail: str = Focus.view  # What stands beside the ROC curve.
    measure: str = "fpr95"  # By which the detectors are compared.
    tpr: float = 0.9  # Of the measure that lets the user choose one.
    side: str = "unfamiliar"  # Whose images the galleries show.

    def towards(self, focus: Focus) -> "Look":
        if focus.view in (SCREEN, TABLE, TRAIN):
            return replace(self, view=focus.view)
        return replace(self, view=EVALUATE, detail=focus.view, side=Look.side)


@dataclass(frozen=True)
class Selection:
    """The selected curve is always drawn, beside those in `plotted`.

    The evaluations are of the same sets: the model's, and those of the methods that train.
    """

    evaluations: tuple[Evaluation, ...]
    threshold: Threshold
    plotted: frozenset[str]
    pairs: int = 1  # How many random ones have been drawn.

    @classmethod
    def of(cls, evaluations: tuple[Evaluation, ...], focus: Focus) -> "Selection":
        sets = evaluations[0].unfamiliar
        ranked = _ranked(evaluations, focus.ood_set if focus.ood_set in sets else next(iter(sets)))
        result = next((each for each in ranked if each.key == focus.detector), ranked[0])
        # Other models' corrections would crowd the plot.
        own = next(each for each in evaluations if result in each.results).results
        trained = [r.key for r in ranked if r.method and (r in own or not r.is_correction)]
        best = [each.key for each in ranked if each.key != BASELINE][: 1 if trained else 3]
        share = focus.catching
        threshold = Threshold.catching(result, share) if share else Threshold.passing(result)
        return cls(evaluations, threshold, frozenset([BASELINE, *best, *trained]))

    @property
    def result(self) -> Result:
        return self.threshold.result

    @property
    def evaluation(self) -> Evaluation:
        """The one that the selected result belongs to."""
        return next(each for each in self.evaluations if self.result in each.results)

    @property
    def obstacles(self) -> dict[str, str]:
        return self.evaluations[0].obstacles

    @property
    def ranked(self) -> list[Result]:
        return _ranked(self.evaluations, self.result.ood_set)

    @property
    def drawn(self) -> list[Result]:
        return [r for r in self.ranked if r is self.result or r.key in self.plotted]

    @property
    def unfamiliar(self) -> Scored:
        return self.evaluation.unfamiliar[self.result.ood_set]

    def at(self, threshold: Threshold) -> "Selection":
        return replace(self, threshold=threshold)

    def with_detector(self, key: str) -> "Selection":
        result = next(each for each in self.ranked if each.key == key)
        if result is self.result:
            return self
        return replace(self, threshold=Threshold.catching(result), pairs=1)

    def carried_over(self, before: "Selection") -> "Selection":
        """With the curves and the threshold that the user had set, where they still apply."""
        old, new = before.result, self.result
        has_same_curves = {r.key for r in before.ranked} == {r.key for r in self.ranked}
        kept = replace(self, plotted=before.plotted) if has_same_curves else self
        is_moved = before.threshold.value != Threshold.catching(old).value
        # Another device, or another size of batch, changes a score's last digits.
        is_same = len(old.familiar) == len(new.familiar) and np.allclose(
            old.familiar, new.familiar, rtol=1e-3, atol=1e-4
        )
        return kept.at(Threshold(new, before.threshold.value)) if is_moved and is_same else kept


def _ranked(evaluations: tuple[Evaluation, ...], ood_set: str | None) -> list[Result]:
    return best_first(r for each in evaluations for r in each.results if r.ood_set == ood_set)
