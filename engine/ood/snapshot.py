"""The Out of distribution tab, as a workspace keeps it: whole, with no model and no image file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from noisescope.engine.ood.data.request import MODEL_SUFFIXES, Request
from noisescope.engine.ood.evaluation import stored_images
from noisescope.engine.ood.evaluation.results import Evaluation, Pin
from noisescope.engine.ood.experiment import Experiment, Focus
from noisescope.engine.ood.model_files.location import file_of, identity_at
from noisescope.engine.ood.screening import pictures
from noisescope.engine.ood.screening.results import Screening
from noisescope.engine.ood.training import model_cache
from noisescope.engine.ood.training.settings import TrainingSettings
from noisescope.engine.origin import Origin, is_there
from noisescope.engine.phrases import listed
from noisescope.engine.progress import Progress
from noisescope.resources import OOD_EXAMPLE

_MOST_ENCLOSED_BYTES = 200 * 10**6


@dataclass(frozen=True)
class ScreeningForm:
    """What screening asks for, besides the model and the familiar images."""

    images: Path | None = None
    detector: str | None = None
    false_alarms: float | None = None


@dataclass(frozen=True)
class OodSnapshot:
    """`request` and `training` are what the form holds, which may be ahead of the experiment.

    An empty experiment stands for the example's stored result, and an empty request for its inputs.
    """

    request: Request = field(default_factory=lambda: Request(""))
    training: TrainingSettings | None = None
    experiment: Experiment = field(default_factory=Experiment)
    focus: Focus = field(default_factory=Focus)
    threshold: float | None = None
    plotted: frozenset[str] = frozenset()
    pins: tuple[Pin, ...] = ()
    lesson: tuple[str, str] | None = None
    far: frozenset[str] | None = None  # The sets that the user has called far.
    rival: Evaluation | None = None  # Another model's, to compare with.
    to_screen: ScreeningForm | None = None
    screening: Screening | None = None

    @property
    def work(self) -> object:
        return self.request, self.training, self.far, self.to_screen, self._results

    @property
    def is_own(self) -> bool:
        return self._has_own_results or bool(self._own_inputs)

    @property
    def substance(self) -> object:
        return self._results if self._has_own_results else self._own_inputs or None

    @property
    def is_settled(self) -> bool:
        return True

    @property
    def name(self) -> str:
        paths = self._own_inputs or _own_paths(*self._requests)
        return listed([path.name for path in paths], most=2)

    @property
    def _results(self) -> object:
        experiment = self.experiment
        found = experiment.evaluation, experiment.trials, experiment.one_class
        return *found, self.pins, self.rival, self.screening

    @property
    def _own_inputs(self) -> list[Path]:
        images = self.to_screen.images if self.to_screen else None
        return _own_paths(Request("", images), self.request)

    @property
    def _requests(self) -> list[Request]:
        settings = [trial.trained.settings for trial in self.experiment.trials]
        settings += [self.experiment.one_class.settings] if self.experiment.one_class else []
        requests = [each.request for each in settings]
        requests += (each.request for each in self.experiment.evaluations)
        if (found := self.screening) is not None:
            requests.append(replace(found.request, unfamiliar=(found.path,)))
        return requests

    @property
    def _has_own_results(self) -> bool:
        return bool(_own_paths(*self._requests))

    def continues(self, earlier: "OodSnapshot") -> bool:
        """Whether it still has results for the same model on the same familiar images."""
        if not earlier._has_own_results:
            return self.is_own
        if (old_screening := earlier.screening) and not _is_ours(old_screening.path):
            if not self._still_screens(old_screening):
                return False
            if not _own_paths(*earlier._requests[:-1]):
                return True
        return self._results == earlier._results or any(
            (now.request.model, now.request.familiar) == (old.request.model, old.request.familiar)
            or np.array_equal(now.best.familiar, old.best.familiar)  # The files have only moved.
            for now in self.experiment.evaluations
            for old in earlier.experiment.evaluations
        )

    def _still_screens(self, old: Screening) -> bool:
        now = self.screening
        return now is not None and (now.path == old.path or np.array_equal(now.scores, old.scores))

    def portable(self, progress: Progress) -> "OodSnapshot":
        kept = cache(lambda each: each and stored_images.portable(each, progress))
        trials = tuple(replace(each, after=kept(each.after)) for each in self.experiment.trials)
        experiment = replace(
            self.experiment, evaluation=kept(self.experiment.evaluation), trials=trials
        )
        screening = self.screening and pictures.portable(self.screening, progress)
        return replace(self, experiment=experiment, screening=screening)

    def ready(self, progress: Progress) -> "OodSnapshot":
        """Raises if its parts do not fit together."""
        for evaluation in self.experiment.ready(progress).evaluations:
            for result in evaluation.results:
                sets = evaluation.familiar, evaluation.unfamiliar[result.ood_set]
                counts = [result.roc.negatives, result.roc.positives]
                if [len(each.rows) for each in sets] != counts:
                    raise ValueError(result.ood_set)
        if self.screening is not None:
            self.screening.check()
        return self

    def enclosures(self) -> Mapping[str, bytes]:
        """Models that were trained here, and that the user has not saved anywhere else."""
        paths = {Path(self.request.model), *(each.trained.path for each in self.experiment.trials)}
        return {
            str(path): path.read_bytes()
            for path in filter(is_there, filter(model_cache.holds, paths))
            if path.stat().st_size <= _MOST_ENCLOSED_BYTES
        }

    def origins(self) -> Iterator[Origin]:
        for evaluation in self.experiment.evaluations:
            found = [
                kept.origin
                for scored in (evaluation.familiar, *evaluation.unfamiliar.values())
                if (kept := scored.stored_images) is not None
            ]
            if evaluation.fingerprint and (model := file_of(evaluation.request.model)):
                is_folder = model.suffix.lower() not in (*MODEL_SUFFIXES, ".json")
                found.append(Origin(model, partial(_is_the_model, evaluation), is_folder))
            yield from (each for each in found if not _is_ours(each.path))
        if (screening := self.screening) is not None and screening.preprocessing is not None:
            for scored in filter(None, (screening.images, screening.familiar)):
                if (kept := scored.stored_images) is not None and not _is_ours(kept.path):
                    yield kept.origin


def _own_paths(*requests: Request) -> list[Path]:
    paths = (Path(p) for r in requests for p in (r.model, r.familiar, *r.unfamiliar) if p)
    return [path for path in dict.fromkeys(paths) if not _is_ours(path)]


def is_of_the_example(path: Path) -> bool:
    return path.parent in (OOD_EXAMPLE, OOD_EXAMPLE.resolve())


def _is_ours(path: Path) -> bool:
    return is_of_the_example(path) or model_cache.holds(path)


def _is_the_model(evaluation: Evaluation, path: Path, progress: Progress) -> bool:
    return evaluation.fingerprint.startswith(identity_at(evaluation.request, path, progress))
