"""What the Out of distribution tab holds and looks at, and the runs that change it."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from noisescope.app.ood.selection import EVALUATE, SCREEN, TRAIN, Look, Selection
from noisescope.engine.errors import InputError
from noisescope.engine.jobs import Lane
from noisescope.engine.lesson import Place
from noisescope.engine.ood.data.history import TrainingHistory
from noisescope.engine.ood.data.request import Request, example_request
from noisescope.engine.ood.evaluation.results import Evaluation, Pin
from noisescope.engine.ood.evaluation.threshold import Threshold
from noisescope.engine.ood.experiment import Experiment, Focus, RunPlan
from noisescope.engine.ood.reports.table import far_by_name
from noisescope.engine.ood.snapshot import OodSnapshot
from noisescope.engine.ood.training.settings import TrainingSettings
from noisescope.engine.ood.training.trial import Trial
from noisescope.engine.workspace.ood_example import is_at_hand, stored_example, stored_lesson

MOST_PINS = 3


class OodState(QObject):
    """With no result of its own, it holds the example's stored one."""

    changed = Signal()  # Anything that a view shows.
    asked = Signal()  # The form has changed, if only from one stale request to another.
    started, failed = Signal(), Signal(Exception)
    found = Signal(Experiment)
    evaluated = Signal(object, tuple)  # The lesson's place, and what had to be dropped.
    model_replaced = Signal(Request)
    cancelled = Signal(bool)  # Whether it was training that stopped.

    def __init__(self, lane: Lane, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.lane, self.experiment, self.look = lane, stored_example(), Look()
        self.request: Request | None = example_request()  # None while a field is mistyped.
        self.selection: Selection | None = Selection.of(self.experiment.evaluations, Focus())
        self.pins: tuple[Pin, ...] = ()
        self.rival: Evaluation | None = None  # Another model's, for the table.
        self._far: frozenset[str] | None = None  # Until the user chooses, their names decide.
        self.training: TrainingSettings | None = None  # While it runs.
        self.history: TrainingHistory | None = None
        self._chosen: str | None = None  # The detector that the user picked, if they have.
        self._histories = deque[TrainingHistory](maxlen=1)  # Filled by the worker.
        self.trusted = frozenset[str]()
        self._stored: Experiment | None = None  # The latest lesson's, which lacks its models.
        lane.progressed.connect(self._take_history)
        lane.cancelled.connect(self._cancelled)

    @property
    def is_stored(self) -> bool:
        return self.experiment is stored_example()

    @property
    def is_stale(self) -> bool:
        return self.request is None or not self.experiment.answers(self.request)

    @property
    def trial(self) -> Trial | None:
        """The selected curve's, or else the latest."""
        own = self.experiment.trial_of(self.selection.evaluation if self.selection else None)
        return own or next(reversed(self.experiment.trials), None)

    # Looking.

    def look_at(self, **changes: Any) -> None:
        self.look = replace(self.look, **changes)
        self.changed.emit()

    def choose_detector(self, key: str) -> None:
        self._chosen = key
        self._select(lambda now: now.with_detector(key))

    def choose_set(self, name: str) -> None:
        focus = Focus(ood_set=name, detector=self._chosen)
        self._select(lambda now: Selection.of(now.evaluations, focus))

    def move_threshold(self, to: Threshold) -> None:
        """A drag may outlast the result that it began on."""
        self._select(lambda now: now.at(to) if to.result is now.result else now)

    def toggle_curve(self, key: str) -> None:
        self._select(lambda now: replace(now, plotted=now.plotted ^ {key}))

    def draw_pairs(self, count: int) -> None:
        self._select(lambda now: replace(now, pairs=count))

    def pin(self) -> None:
        if (now := self.selection) is not None:
            names = now.result.detector.label, now.evaluation.model_name, now.result.ood_set
            others = [pin for pin in self.pins if pin.result is not now.result]
            self.pins = (*others, Pin(f"{', '.join(names)} (pinned)", now.result))[-MOST_PINS:]
            self.changed.emit()

    def unpin(self) -> None:
        self.pins = ()
        self.changed.emit()

    @property
    def far_sets(self) -> frozenset[str]:
        return far_by_name(self.experiment.evaluations[0]) if self._far is None else self._far

    def toggle_far(self, name: str) -> None:
        self._far = self.far_sets ^ {name}
        self.changed.emit()

    def toggle_rival(self) -> None:
        self.rival = None if self.rival else self.experiment.overview
        self.changed.emit()

    def _select(self, change: Callable[[Selection], Selection]) -> None:
        if self.selection is not None:
            self.selection = change(self.selection)
            self.changed.emit()

    # Running.

    def ask(self, request: Request | None) -> None:
        """What the form holds now."""
        was_stale, self.request = self.is_stale, request
        self.asked.emit()
        if self.is_stale != was_stale:
            self.changed.emit()

    def start(self, plan: RunPlan, place: Place | None = None) -> None:
        """First the model's own results, and then any training."""
        self.started.emit()
        self._end_training()
        request = replace(plan.request, trust=self.trusted)
        training = plan.training and replace(plan.training, request=request)
        stands_alone = training is not None and training.kind.stands_alone
        if stands_alone:
            request = replace(request, model="")

        def evaluated(experiment: Experiment) -> None:
            self.evaluated.emit(place, experiment.dropped)
            if not (stands_alone or experiment.is_empty):  # Or a cancel would leave nothing.
                self._show(experiment, plan.focus)
            if training is not None:
                self._train(experiment, training, plan.focus)
            elif experiment.is_empty:
                self.failed.emit(InputError("Choose a model for these images, or train one."))

        earlier = Experiment() if self.experiment is self._stored else self.experiment
        self.lane.replace(partial(earlier.renewed, request), evaluated, self._fail)

    @property
    def has_stored_training(self) -> bool:
        found = self.experiment
        return found is self._stored and bool(found.trials or found.one_class) and not self.training

    def show_lesson(self, plan: RunPlan, place: Place) -> None:
        """Its stored result, unless the one on show has just been trained for another step."""
        live, request = self.experiment, replace(plan.request, trust=self.trusted)
        asked = plan.training and replace(plan.training, request=request)
        is_live = live is not self._stored and [t.trained.settings for t in live.trials] == [asked]

        def show(experiment: Experiment) -> None:
            self._stored = None if is_live else experiment
            self.evaluated.emit(place, ())
            if plan.training is not None and plan.training.kind.becomes_model:
                self.model_replaced.emit(experiment.trials[-1].trained.request)
            self._show(experiment, plan.focus)

        self.started.emit()
        if is_at_hand(plan) and not (is_live or self.lane.busy):
            show(stored_lesson(plan))  # At once, or the last slide would be painted first.
        else:
            self.lane.replace(lambda _: live if is_live else stored_lesson(plan), show, self._fail)

    def with_the_model(self, then: Callable[[], object]) -> None:
        """The stored result lacks what its detectors had learned, so the example is run first."""

        def evaluated(experiment: Experiment) -> None:
            self._show(experiment)
            then()

        if not self.is_stored:
            then()
        elif self.lane.busy:
            self.failed.emit(InputError("Wait for the run to end, and then try again."))
        else:
            work = partial(Experiment().renewed, example_request())
            self.lane.replace(work, evaluated, self._fail)

    def trust(self, fingerprint: str) -> None:
        """For as long as the window is open, and the model's files stay as they are."""
        self.trusted |= {fingerprint}

    def follow_saved_model(self, trial: Trial, path: Path) -> None:
        if trial in self.experiment.trials and not self.lane.busy:
            self._show(self.experiment.moved(trial, path))

    def _show(self, experiment: Experiment, focus: Focus | None = None) -> None:
        """Without a focus, the user's choices stay for as long as the model does."""
        before, evaluations = self.selection, experiment.evaluations
        models = (
            each[0].fingerprint for each in (evaluations, self.experiment.evaluations) if each
        )
        goes_on = focus is None and before is not None and len(set(models)) == 1
        if focus is not None:
            self.look = self.look.towards(focus)
        elif self.look.view == TRAIN and not (experiment.trials or experiment.one_class):
            self.look = replace(self.look, view=EVALUATE)
        if not goes_on:
            self._chosen = focus.detector if focus else None
        if not evaluations:
            view = SCREEN if self.look.view == SCREEN else TRAIN
            self.selection, self.look = None, replace(self.look, view=view)
        elif before and goes_on:
            focus = Focus(ood_set=before.result.ood_set, detector=self._chosen)
            self.selection = Selection.of(evaluations, focus).carried_over(before)
        else:
            self.selection = Selection.of(evaluations, focus or Focus())
        self.experiment, self.training = experiment, None
        self.found.emit(experiment)
        self.changed.emit()

    def _train(self, base: Experiment, settings: TrainingSettings, focus: Focus | None) -> None:
        def trained(experiment: Experiment) -> None:
            if settings.kind.becomes_model:
                self.model_replaced.emit(experiment.trials[-1].trained.request)
            self._show(experiment, focus)

        self.training, self.history, self._histories = settings, None, deque(maxlen=1)
        self.look_at(view=TRAIN)
        work = partial(base.extended, settings, watch=self._histories.append)
        self.lane.replace(work, trained, self._fail)

    def _take_history(self) -> None:
        if self._histories and self.training is not None:
            self.history = self._histories.pop()
            if self.look.view == TRAIN:
                self.changed.emit()

    def _end_training(self) -> None:
        if self.training is not None:
            self.training = None
            self.changed.emit()

    def _cancelled(self) -> None:
        self.cancelled.emit(self.training is not None)
        self._end_training()

    def _fail(self, error: Exception) -> None:
        self._end_training()
        self.failed.emit(error)

    # Workspaces.

    def snapshot(self) -> OodSnapshot:
        """A form that is mistyped just now is taken as it was last run."""
        evaluation, now = self.experiment.evaluation, self.selection
        request = self.request or (evaluation.request if evaluation else Request(""))
        made = OodSnapshot(request, experiment=self.experiment, pins=self.pins)
        if self.is_stored:
            request = Request("") if self.experiment.answers(request) else request
            made = OodSnapshot(request, pins=self.pins)
        view = self.look.detail if self.look.view == EVALUATE else self.look.view
        made = replace(made, far=self._far, rival=self.rival, focus=Focus(view))
        if now is None:
            return made
        focus = Focus(view, now.result.ood_set, now.result.key)
        return replace(made, focus=focus, threshold=now.threshold.value, plotted=now.plotted)

    def restore(self, snapshot: OodSnapshot) -> None:
        self.lane.discard()
        self.pins, experiment = snapshot.pins, snapshot.experiment
        self._far, self.rival = snapshot.far, snapshot.rival
        self._show(stored_example() if experiment.is_empty else experiment, snapshot.focus)
        if (value := snapshot.threshold) is not None:
            plotted = snapshot.plotted
            self._select(lambda now: replace(now.at(Threshold(now.result, value)), plotted=plotted))
