"""The words around the picture: what is on show, and what to know about it."""

from dataclasses import dataclass

from noisescope.app.ood.selection import Selection
from noisescope.app.ood.state import OodState
from noisescope.engine.ood import Evaluation
from noisescope.engine.ood.data.history import BITS_PER_DIMENSION, TrainingHistory
from noisescope.engine.ood.data.request import example_request
from noisescope.engine.ood.evaluation.cautions import BACKWARDS
from noisescope.engine.ood.evaluation.threshold import Threshold
from noisescope.engine.ood.training.trial import Trial
from noisescope.engine.phrases import percent

_REASON = ", as these images come out"  # Where a long verdict on a trial is cut in two.
_AT_THE_THRESHOLD = "threshold", "mistakes"


@dataclass(frozen=True)
class Summary:
    headline: str
    caption: str
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def of_evaluation(state: OodState) -> Summary:
    assert state.selection is not None
    selection = state.selection
    result, ranked, evaluation = selection.result, selection.ranked, selection.evaluation
    model = "The example" if _is_example(evaluation) else evaluation.model_name
    caption = f"{'The example’s stored result' if state.is_stored else model}: {_sets(selection)}."
    if len(ranked) > 1 and result is ranked[0]:
        caption = f"The best of {len(ranked)}, so a little optimistic. {caption}"
    notes = _notes(evaluation, state.experiment.trial_of(evaluation))
    headline, (false, true) = result.sentence, selection.threshold.rates
    is_elsewhere = selection.threshold.value != Threshold.catching(result).value
    if is_elsewhere and state.look.detail in _AT_THE_THRESHOLD:  # Or there would be two in sight.
        headline = (
            f"At this threshold, {result.detector.label} catches {percent(true)} and wrongly flags "
            f"{percent(false)}."
        )
    return Summary(headline, caption, notes, evaluation.warnings)


def of_training(state: OodState) -> Summary:
    trial, selection = state.trial, state.selection
    if (running := state.training) is not None:
        return Summary(f"{running.label}: training…", _bits(state.history) or running.kind.summary)
    if (found := state.experiment.one_class) is not None:
        return Summary(found.sentence, found.settings.kind.summary, found.notes)
    if trial is None:
        return Summary(
            "Train a model to notice unfamiliar images",
            "Choose a method, and press Train. No image that it learns from is ever scored.",
        )
    if selection is None or trial.after is None:
        caption = "Choose unfamiliar images to test it on, and press Run."
        headline = trial.accuracy or f"{trial.trained.settings.label}: trained."
        return Summary(headline, caption, _notes(None, trial))
    result = selection.result
    headline, has_reason, reason = trial.detection(result.ood_set, result.key).partition(_REASON)
    if has_reason:
        bits = trial.bits(result.ood_set) if result.detector.unit else ""
        headline, caption = f"{headline}.", f"These images come out{reason} {bits}"
    elif result.is_correction and result in trial.after.results:
        raw = next(r for r in trial.after.ranked(result.ood_set) if not r.is_correction)
        caption = f"Uncorrected, it has {raw.auroc:.3f}. {trial.bits(result.ood_set)}"
    else:
        caption = f"{trial.accuracy} One run, on {_sets(selection)}: another seed may differ."
    is_said = bool(trial.after.results[0].method)  # By the headline.
    warnings = (w for w in trial.after.warnings if not (is_said and w.startswith(BACKWARDS)))
    return Summary(headline, caption.strip(), _notes(trial.after, trial), tuple(warnings))


def _bits(history: TrainingHistory | None) -> str:
    if history is None or (bits := history.losses.get(BITS_PER_DIMENSION)) is None:
        return ""
    return f"It now needs {bits[-10:].mean():.2f} bits per dimension. Knowing nothing would take 8."


def _is_example(evaluation: Evaluation) -> bool:
    return evaluation.request.model == example_request().model


def _sets(selection: Selection) -> str:
    return f"{selection.evaluation.familiar.name} against {selection.result.ood_set}"


def _notes(evaluation: Evaluation | None, trial: Trial | None) -> tuple[str, ...]:
    notes = [*evaluation.notes] if evaluation else []
    if trial is not None:
        notes += *trial.trained.notes, *map(str, trial.trained.skipped)
    if evaluation is not None:
        notes += *evaluation.warnings, *map(str, evaluation.skipped)
    return tuple(dict.fromkeys(notes))
