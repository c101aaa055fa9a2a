"""A trained model put to the test, and what came of it in plain words."""

from dataclasses import dataclass, replace

import numpy as np

from noisescope.engine.arrays import Ints
from noisescope.engine.ood.evaluation.evaluate import evaluate
from noisescope.engine.ood.evaluation.metrics import Estimate, area_gain
from noisescope.engine.ood.evaluation.results import Evaluation, Result
from noisescope.engine.ood.training.settings import TrainingSettings
from noisescope.engine.ood.training.trained import Trained
from noisescope.engine.progress import UNWATCHED, Progress


@dataclass(frozen=True, eq=False)
class Trial:
    """`after` is None without unfamiliar images. `before` is of the model that was copied."""

    trained: Trained
    after: Evaluation | None = None
    before: tuple[Result, ...] = ()
    accuracy_before: float | None = None  # On the images that `after` scored.

    def outcome(self, ood_set: str | None) -> str:
        parts = self.detection(ood_set) if ood_set else "", self.accuracy
        return " ".join(filter(None, parts)) or "Trained. Choose unfamiliar images to test it on."

    @property
    def accuracy(self) -> str:
        before, after = self.trained.accuracy_before, self.trained.accuracy
        if self.after is not None:
            before, after = self.accuracy_before, self.after.classes.accuracy
        if after is None:
            return ""
        if before is None:
            return f"It gets {after:.1%} of the test images right."
        return f"Accuracy: {before:.1%} → {after:.1%}."

    def bits(self, ood_set: str) -> str:
        """What a density makes of both sets, which is where its paradox shows."""
        ranked = self.after.ranked(ood_set) if self.after else []
        for result in (each for each in ranked if each.detector.unit):
            return (
                f"{result.detector.unit.capitalize()}: familiar {result.familiar.mean():.2f}, "
                f"{ood_set} {result.unfamiliar.mean():.2f}."
            )
        return ""

    def detections(self, ood_set: str) -> list[str]:
        """The usual result, and then any others of a method that has several."""
        assert self.after is not None
        keys = [None, *(result.method or None for result in self.after.results)]
        return [*dict.fromkeys(self.detection(ood_set, key) for key in keys)]

    def detection(self, ood_set: str, curve: str | None = None) -> str:
        """Of a method's own results, the one with this key, or else its usual one."""
        assert self.after is not None
        ranked = self.after.ranked(ood_set)
        own = {result.method: result for result in ranked if result.method}
        result = own.get(curve or "") or own.get(self.trained.settings.curve, ranked[0])
        now, where = result.roc.area, f"on {result.ood_set}"
        for earlier in (each for each in self.before if each.ood_set == ood_set):
            gain = area_gain(*((each.familiar, each.unfamiliar) for each in (earlier, result)))
            verdict = ("did harm", "made no clear difference", "helped")[_side(gain, 0)]
            return (
                f"{self.trained.settings.label} {verdict} {where}: {earlier.detector.label}'s "
                f"AUROC went from {earlier.auroc:.3f} to {now.value:.3f}."
            )
        if not result.method:
            return f"Its best detector {where}, {result.detector.label}, has AUROC {now.value:.3f}."
        easier = result.detector.low_score_means
        verdict = (
            f"worse than chance, as these images come out {easier} than the familiar ones",
            "not clearly different from chance",
            "better than chance",
        )[_side(now, 0.5)]
        return f"{result.detector.label} has AUROC {now.value:.3f} {where}: {verdict}."


def _side(estimate: Estimate, mark: float) -> int:
    """0 where its interval lies wholly below the mark, 2 where above, and else 1."""
    return 1 + (estimate.low > mark) - (estimate.high < mark)


def try_out(trained: Trained, progress: Progress = UNWATCHED) -> Trial:
    settings = trained.settings
    if not settings.request.unfamiliar:
        return Trial(trained)
    after = evaluate(trained.request, progress)
    if settings.kind.becomes_model:
        return Trial(trained, after)
    before, accuracy = tuple[Result, ...](), None
    if settings.kind.fine_tunes:
        plain = evaluate(replace(settings.request, detectors=trained.request.detectors), progress)
        before = tuple(_on_the_same_images(plain, after, name) for name in after.unfamiliar)
        accuracy = _accuracy(plain, after.familiar.rows)
    results = tuple(_as_a_curve_of(settings, each) for each in after.results)
    return Trial(
        trained, replace(after, results=results, model_name=settings.label), before, accuracy
    )


def _as_a_curve_of(settings: TrainingSettings, result: Result) -> Result:
    detector, key = result.detector, settings.curve_of(result.detector.key)
    if settings.kind.fine_tunes:
        label = f"{detector.label} after {settings.label}"
    elif key == settings.key:
        label = settings.label
    else:
        label = f"{settings.label} with {(*detector.aliases, detector.key)[0]}"
    return replace(result, detector=replace(detector, label=label), method=key)


def _accuracy(plain: Evaluation, rows: Ints) -> float | None:
    scored, outputs = plain.familiar, np.array(plain.classes.outputs)
    if scored.images is None or scored.images.labels is None or not len(outputs):
        return None
    right = outputs[scored.images.labels[rows]] == scored.predicted[scored.rows.searchsorted(rows)]
    return float(right.mean())


def _on_the_same_images(plain: Evaluation, after: Evaluation, name: str) -> Result:
    detector = plain.results[0].detector
    pairs = (plain.familiar, after.familiar), (plain.unfamiliar[name], after.unfamiliar[name])
    familiar, unfamiliar = (
        whole.scores[detector.key][whole.rows.searchsorted(part.rows)] for whole, part in pairs
    )
    return Result(name, detector, familiar, unfamiliar)
