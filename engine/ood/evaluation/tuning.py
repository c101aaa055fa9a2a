"""Choose the detectors' settings on images that are then not scored."""

from collections.abc import Mapping, Sequence

import numpy as np

from noisescope.engine.errors import InputError
from noisescope.engine.ood.data.outputs import Outputs
from noisescope.engine.ood.data.request import Value
from noisescope.engine.ood.data.run import SetOutputs, copies_in
from noisescope.engine.ood.detectors.detector import Detector
from noisescope.engine.ood.evaluation.metrics import Roc
from noisescope.engine.ood.evaluation.splitting import every_nth
from noisescope.engine.phrases import listed, quoted
from noisescope.engine.progress import Progress

_ONE_IN, _FEWEST = 5, 10


def tuned(
    detectors: Sequence[Detector],
    fit: Outputs,
    sets: Sequence[SetOutputs],
    given: Mapping[str, Value],
    progress: Progress,
) -> tuple[list[SetOutputs], dict[str, Value], list[str]]:
    """The sets that are left to score, the settings, and a note. The first set is the familiar.

    Each setting that is at its default takes the value with the best mean AUROC, in turn.
    """
    open_settings = [
        (detector, f"{detector.key}.{each.key}", each)
        for detector in detectors
        for each in detector.settings
        if each.tried and detector.chosen(given)[each.key] == each.default
    ]
    if not open_settings:
        return [*sets], dict(given), ["None of these detectors has a setting left to tune."]
    held, scored = zip(*map(_split, sets), strict=True)
    settings = dict(given)

    def merit(detector: Detector, name: str, value: Value) -> float:
        progress.report(f"Tuning {detector.label}")
        fitted = detector.fitted(fit, settings | {name: value})
        familiar, *others = (fitted.score(each.outputs) for each in held)
        return float(np.mean([Roc.of(familiar, each).area.value for each in others]))

    for detector, name, setting in open_settings:
        values = [*dict.fromkeys((setting.default, *setting.tried))]  # The default wins a tie.
        settings[name] = values[int(np.argmax([merit(detector, name, each) for each in values]))]
    chosen = listed([f"{name} = {settings[name]}" for _, name, _ in open_settings], 99)
    note = (
        f"Tuned on a fifth of each set, {sum(map(len, held)):,} images that were not scored: "
        f"{chosen}. Other kinds of unfamiliar image may call for other settings."
    )
    return [*scored], settings, [note]


def _split(seen: SetOutputs) -> tuple[SetOutputs, SetOutputs]:
    """The images to tune on, and the rest. A copy goes with its original."""
    if len(seen) < _ONE_IN * _FEWEST:
        raise InputError(
            f"Tuning needs at least {_ONE_IN * _FEWEST} images to score in each set, and "
            f"{quoted(seen.name)} has {len(seen)}."
        )
    held = every_nth(len(seen), seen.outputs.labels, _ONE_IN)
    held |= copies_in(seen, [seen.take(np.flatnonzero(held))])
    if held.all():
        raise InputError(f"{quoted(seen.name)} has too few different images to tune on.")
    return seen.take(np.flatnonzero(held)), seen.take(np.flatnonzero(~held))
