"""The training form, and beside it the methods, a run's progress, or what came of it."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QStackedWidget

from noisescope.app.ood.exports import Exports
from noisescope.app.ood.inputs.path_card import PathCard
from noisescope.app.ood.selection import TRAIN
from noisescope.app.ood.state import OodState
from noisescope.app.ood.summary import Summary, of_training
from noisescope.app.ood.views.roc_card import RocCard
from noisescope.app.ood.views.train.form import TrainingForm
from noisescope.app.ood.views.train.methods import MethodCards
from noisescope.app.ood.views.train.one_class import OneClassView
from noisescope.app.ood.views.train.progress import ProgressCard
from noisescope.app.ood.views.view import View
from noisescope.app.widgets.controls.basic import button
from noisescope.app.widgets.controls.layouts import panel, row, with_the_text
from noisescope.app.widgets.page.veil import Veil
from noisescope.app.widgets.theme import Space
from noisescope.engine.jobs import Lane
from noisescope.engine.ood.training.estimates import estimates
from noisescope.engine.ood.training.trial import Trial

_FORM_LETTERS, _SIDE_BY_SIDE_LETTERS = 32, 100


class TrainView(View):
    key, title, tip = TRAIN, "Train", "Methods that learn from your images"
    has_form = True
    save_asked, use_asked = Signal(Trial), Signal(Trial)

    def __init__(self, state: OodState, exports: Exports, fit: PathCard, quiet: Lane) -> None:
        super().__init__(state)
        self._is_lecturing, self._quiet = False, quiet
        self._estimated: object = None  # What the estimates of time are for.
        self.form = TrainingForm(fit)
        self.methods, self.one_class = MethodCards(self.form.choose_method), OneClassView()
        self.card, self.progress = RocCard(state), ProgressCard()
        self.use_button = button(
            "Use as the model",
            "Run every detector on it",
            lambda: self.use_asked.emit(state.trial),
            "compact",
        )
        self.save_button = button(
            "Save the model…",
            "As a file that opens here, with its preprocessing",
            lambda: self.save_asked.emit(state.trial),
            "compact",
        )
        self.export_button = button("Export…", "Save this table", exports.one_class, "compact")
        self.tools = panel(row(self.use_button, self.save_button, self.export_button))
        self._pair = row((self.card, 3), (self.progress, 2), spacing=Space.CARD)
        self._run, self._stack = panel(self._pair), QStackedWidget()
        for each in (self.methods, self._run, self.one_class):
            self._stack.addWidget(each)
        self.veil = Veil(self._stack)
        with_the_text(self, lambda x, _: self.form.setFixedWidth(_FORM_LETTERS * x))
        self.setLayout(row(self.form, (self._stack, 1), spacing=Space.CARD))
        self.form.method_changed.connect(lambda: self.methods.select(self.form.method.value))
        self.methods.select(self.form.method.value)
        self.form.epochs.chosen.connect(self._estimate)
        state.asked.connect(self._estimate)

    def refresh(self) -> None:
        state, front = self.state, self._run
        running, found = state.training, None if state.training else state.experiment.one_class
        trial = None if running or found else state.trial
        if running is not None:
            self.progress.show_history(running, state.history)
        elif found is not None:
            self.one_class.show_benchmark(found)
            front = self.one_class
        elif trial is not None:
            self.progress.show_history(trial.trained.settings, trial.trained.history)
        self._stack.setCurrentWidget(front if running or found or trial else self.methods)
        is_unrelated = running is not None and (running.kind.stands_alone or state.is_stale)
        self.card.setVisible(state.selection is not None and not is_unrelated)
        if state.selection is not None:
            self.card.refresh()
        self.form.setVisible(not self._is_lecturing or self._stack.currentWidget() is self.methods)
        self._arrange()
        self._estimate()
        self.veil.set_drawn(self.is_stale)
        trial = None if state.has_stored_training else trial  # Its model is not stored.
        self.save_button.setVisible(trial is not None)
        self.use_button.setVisible(trial is not None and trial.trained.settings.kind.fine_tunes)
        self.export_button.setVisible(found is not None)

    def _estimate(self) -> None:
        """Images that cannot be read get no estimate. Training them says why."""
        request, evaluation = self.state.request, self.state.experiment.evaluation
        how = evaluation.preprocessing if evaluation and not self.state.is_stale else None
        given = request, self.form.epochs.value, how
        if self.state.look.view != TRAIN or self.form.isHidden() or given == self._estimated:
            return
        self._estimated = given
        if request is None:
            self._quiet.discard()
            self._show_estimates({})
        else:
            work = partial(estimates, request, self.form.epochs.value, how)
            self._quiet.replace(work, self._show_estimates, lambda _: self._show_estimates({}))

    def _show_estimates(self, found: Mapping[str, str]) -> None:
        self.methods.show_estimates(found)
        self.form.show_estimates(found)

    @property
    def is_stale(self) -> bool:
        state = self.state
        has_result = state.trial or state.experiment.one_class
        return state.is_stale and bool(has_result) and state.training is None

    def summary(self) -> Summary:
        return of_training(self.state)

    def stage(self, lecturing: bool) -> None:
        self._is_lecturing = lecturing

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        room = self.width() - (0 if self.form.isHidden() else self.form.width())
        is_wide = room >= _SIDE_BY_SIDE_LETTERS * self.fontMetrics().horizontalAdvance("x")
        is_wide |= self._is_lecturing  # A slide's words leave no height for two rows.
        across, down = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom
        for pair in (self._pair, self.one_class.pair):
            pair.setDirection(across if is_wide else down)
        is_low = not (is_wide or self.card.isHidden())
        self.progress.pair.setDirection(across if is_low else down)
