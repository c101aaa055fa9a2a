"""All that has been found about one familiar set: by a model, and by the methods that train."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from noisescope.engine.archive.encoding import UNSAVED
from noisescope.engine.errors import InputError
from noisescope.engine.ood.data.history import Watcher
from noisescope.engine.ood.data.request import Request
from noisescope.engine.ood.detectors import ONE_PASS, SETTINGS
from noisescope.engine.ood.evaluation.evaluate import evaluate
from noisescope.engine.ood.evaluation.results import Evaluation
from noisescope.engine.ood.inference.exported import is_exported
from noisescope.engine.ood.training.one_class import OneClass, benchmark
from noisescope.engine.ood.training.settings import TrainingSettings
from noisescope.engine.ood.training.train import train
from noisescope.engine.ood.training.trial import Trial, try_out
from noisescope.engine.progress import Progress

_SHAPE_THE_MODEL = (
    *("model", "architecture", "weights", "arguments", "variant", "output"),
    *("size", "channels", "mean", "std", "stretch", "white_level"),
)


@dataclass(frozen=True)
class Focus:
    """What to look at in an evaluation. None is the first set, and the best detector.

    The threshold catches the `catching` share of the unfamiliar images, or with None it passes
    95% of the familiar ones.
    """

    view: str = "compare"
    ood_set: str | None = None
    detector: str | None = None
    catching: float | None = 0.95


@dataclass(frozen=True)
class RunPlan:
    """With `training`, the model's results show first, and then it is trained."""

    request: Request
    focus: Focus | None = None
    training: TrainingSettings | None = None


@dataclass(frozen=True, eq=False)
class Experiment:
    """Every evaluation in it is of the same sets. The latest trial comes last."""

    evaluation: Evaluation | None = None
    trials: tuple[Trial, ...] = ()
    one_class: OneClass | None = None
    dropped: tuple[str, ...] = field(default=(), metadata=UNSAVED)  # Why trials have just gone.

    @property
    def evaluations(self) -> tuple[Evaluation, ...]:
        every = (self.evaluation, *(trial.after for trial in self.trials))
        return tuple(dict.fromkeys(filter(None, every)))

    @property
    def is_empty(self) -> bool:
        return not (self.evaluation or self.trials or self.one_class)

    def answers(self, request: Request) -> bool:
        """Whether it is what these inputs give, on whichever device."""
        if self.evaluation is not None:
            variants = self.evaluation.description.variants
            return _spelled_out(request, variants) == _spelled_out(
                self.evaluation.request, variants
            )
        if self.one_class is not None:
            own = self.one_class.settings.request
        elif self.trials:
            trained = self.trials[-1].trained
            own = (
                trained.request if trained.settings.kind.becomes_model else trained.settings.request
            )
        else:
            return False
        return _spelled_out(request) == _spelled_out(own)

    @property
    def overview(self) -> Evaluation:
        """The first evaluation, with the others' results and notes added, to be reported as one."""
        first, notes = self.evaluations[0], list[str]()
        for trial in (each for each in self.trials if each.after is not None):
            notes += (*trial.trained.notes, *map(trial.detection, first.unfamiliar), trial.accuracy)
        results = tuple(result for each in self.evaluations for result in each.results)
        notes = [*dict.fromkeys(filter(None, (*first.notes, *notes)))]
        return replace(first, results=results, notes=tuple(notes))

    def ready(self, progress: Progress) -> "Experiment":
        """With every figure worked out, so that the window does not stall on showing them."""
        for evaluation in self.evaluations:
            for result in evaluation.results:
                progress.check()
                _ = result.figures
        return self

    def trial_of(self, evaluation: Evaluation | None) -> Trial | None:
        return next((each for each in self.trials if evaluation and each.after is evaluation), None)

    def renewed(self, request: Request, progress: Progress) -> "Experiment":
        """For other inputs, perhaps with no model. Trials that still bear on them are rerun."""
        is_complete = request.model and (request.unfamiliar or is_exported(request))
        evaluation = evaluate(request, progress) if is_complete else None
        trials, dropped = [], []
        for trained in (
            trial.trained for trial in self.trials if _bears_on(trial, request, evaluation)
        ):
            sets = replace(
                trained.settings.request, unfamiliar=request.unfamiliar, trust=request.trust
            )
            moved = replace(trained, settings=replace(trained.settings, request=sets))
            if trained.settings.kind.becomes_model:
                trials.append(Trial(moved, evaluation))
            else:
                try:
                    trials.append(try_out(moved, progress))
                except InputError as error:
                    dropped.append(f"{trained.settings.label} is no longer shown. {error}")
        return Experiment(evaluation, tuple(trials), dropped=tuple(dropped)).ready(progress)

    def extended(
        self, settings: TrainingSettings, progress: Progress, watch: Watcher
    ) -> "Experiment":
        """A new classifier becomes the model."""
        if settings.kind.compares:
            return replace(self, one_class=benchmark(settings, progress, watch))
        trial = try_out(train(settings, progress, watch), progress)
        others = (each for each in self.trials if each.trained.settings.key != settings.key)
        evaluation = trial.after if settings.kind.becomes_model else self.evaluation
        return Experiment(evaluation, (*others, trial)).ready(progress)

    def moved(self, trial: Trial, path: Path) -> "Experiment":
        """After a trial's model has been saved."""
        after = trial.after
        after = after and replace(after, request=replace(after.request, model=str(path)))
        saved = replace(trial, trained=replace(trial.trained, path=path), after=after)
        trials = tuple(saved if each is trial else each for each in self.trials)
        is_the_model = self.evaluation is trial.after
        return replace(self, evaluation=after if is_the_model else self.evaluation, trials=trials)


def _spelled_out(request: Request, variants: tuple[str, ...] = ()) -> Request:
    """With its defaults filled in, and without what has no bearing on the result."""
    defaults = {name: setting.default for name, setting in SETTINGS.items()}
    return replace(
        request,
        detectors=tuple(sorted(ONE_PASS if request.detectors is None else request.detectors)),
        settings=defaults | dict(request.settings),
        variant=request.variant or next(iter(variants), None),
        size=(request.size, request.size) if isinstance(request.size, int) else request.size,
        trust=False,
        device="auto",
        batch_size=None,
        cache=True,
    )


def _bears_on(trial: Trial, request: Request, evaluation: Evaluation | None) -> bool:
    settings, is_the_model = trial.trained.settings, request.model == str(trial.trained.path)
    if settings.kind.becomes_model or is_the_model:
        return settings.kind.becomes_model and is_the_model
    if settings.kind.fine_tunes and evaluation and evaluation.fingerprint != trial.trained.original:
        return False  # Another model has taken its original's place.
    names = ("familiar", "fit", *(_SHAPE_THE_MODEL if settings.kind.fine_tunes else ()))
    return all(getattr(settings.request, name) == getattr(request, name) for name in names)
