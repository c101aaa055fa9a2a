"""Runs what the forms ask for, and offers a way round obstacles."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from noisescope.app.ood.inputs.model_fields import USE_BACKBONE, USE_BACKBONE_TIP
from noisescope.app.ood.inputs.path_card import PathCard
from noisescope.app.ood.inputs.sidebar import Sidebar
from noisescope.app.ood.selection import TRAIN
from noisescope.app.ood.state import OodState
from noisescope.app.ood.views.train.form import TrainingForm
from noisescope.app.widgets.controls.messages import Remedy
from noisescope.app.widgets.page.page import Page
from noisescope.engine.errors import InputError
from noisescope.engine.ood import NeedsArchitecture, NeedsTrust, Request
from noisescope.engine.ood.experiment import Focus, RunPlan
from noisescope.engine.ood.training.methods import METHODS
from noisescope.engine.ood.training.trial import Trial
from noisescope.engine.phrases import listed


class Commands(QObject):
    def __init__(self, page: Page, state: OodState, sidebar: Sidebar, form: TrainingForm) -> None:
        super().__init__(page)
        self._page, self._state, self._sidebar, self._form = page, state, sidebar, form
        self._again = self.run  # What a remedy does once it has removed an obstacle.
        sidebar.changed.connect(self._read_form)
        sidebar.run_requested.connect(self.run)
        sidebar.adjusted.connect(self._adjust)
        sidebar.example_left.connect(self._offer_example)
        form.started.connect(self.train)
        state.model_replaced.connect(sidebar.show_request)
        state.failed.connect(lambda error: self.fail(error, self._again))
        sidebar.settings.cleared.connect(self._offer_settings)

    @property
    def trusted(self) -> frozenset[str]:
        return self._state.trusted

    def run(self) -> None:
        self._again, sidebar, trials = self.run, self._sidebar, self._state.experiment.trials
        # A method that needs no model can be tested without one.
        if missing := [card for card in sidebar.missing if not (trials and card is sidebar.model)]:
            self.lead_to(missing, self.run)
            return
        try:
            self._state.start(RunPlan(sidebar.request()))
        except InputError as error:
            self._page.show_error(error)

    def lead_to(
        self,
        missing: Sequence[PathCard],
        again: Callable[[], None],
        *,
        offers_backbone: bool = True,
    ) -> None:
        """Say what is missing, and offer to choose it. Once it is chosen, the run goes on."""

        def choose() -> None:
            first.browse()
            if first.text:
                again()

        first, names = missing[0], [f"the {card.title.lower()}" for card in missing]
        first.button.setFocus()
        remedies = [Remedy(f"Choose {names[0]}…", first.tip, choose)]
        if first is self._sidebar.model and offers_backbone:
            remedies.append(
                Remedy(USE_BACKBONE, USE_BACKBONE_TIP, partial(self.use_backbone, again))
            )
        self._page.problem.say(f"Choose {listed(names)} first.", *remedies)

    def use_backbone(self, again: Callable[[], None]) -> None:
        self._sidebar.use_backbone()
        again()

    def train(self) -> None:
        self._again, selection, sidebar = self.train, self._state.selection, self._sidebar
        method = METHODS[self._form.method.value]
        needed = [sidebar.familiar, *([sidebar.model] if method.fine_tunes else [])]
        needed += [self._form.auxiliary] if "auxiliary" in method.choices else []
        if missing := [card for card in needed if not card.text]:
            self.lead_to(missing, self.train, offers_backbone=False)
            return
        try:
            settings = self._form.settings(self._sidebar.request())
        except InputError as error:
            self._page.show_error(error)
        else:
            focus = Focus(TRAIN, selection.result.ood_set if selection else None, settings.curve)
            self._state.start(RunPlan(settings.request, focus, settings))

    def use_model(self, trial: Trial) -> None:
        self._sidebar.use_model(trial.trained.path)
        self.run()

    def follow_saved_model(self, trial: Trial, path: Path) -> None:
        if self._sidebar.model.text == str(trial.trained.path):
            self._sidebar.use_model(path)
        self._state.follow_saved_model(trial, path)

    def _read_form(self) -> None:
        try:
            self._state.ask(self._sidebar.request())
        except InputError:
            self._state.ask(None)

    def _adjust(self) -> None:
        state = self._state
        if state.experiment.evaluation and not (state.training or self._sidebar.missing):
            self.run()

    def _offer_example(self, left: Request) -> None:
        keep = partial(self._sidebar.keep_example, left)
        self._page.close_lesson()
        if self._form.auxiliary.is_example:
            self._form.auxiliary.set(None)
        action = self._sidebar.run_button.text()
        self._page.notice.say(
            f"Your input has replaced the example. Fill the empty cards, and press {action}.",
            Remedy("Fill from the example", "Fill the empty cards with the example’s files", keep),
        )

    def _offer_settings(self, left: Request) -> None:
        keep = partial(self._sidebar.settings.show_request, left)
        self._page.notice.say(
            "The preprocessing and class names under More were the last model’s, and were cleared.",
            Remedy("Put them back", "Use them for this model too", keep),
        )

    def fail(self, error: Exception, again: Callable[[], None]) -> None:
        if remedy := self._remedy_for(error, again):
            self._page.problem.say(str(error), remedy)
        else:
            self._page.show_error(error)

    def _remedy_for(self, error: Exception, again: Callable[[], None]) -> Remedy | None:
        fields = self._sidebar.model_fields
        if isinstance(error, NeedsTrust):
            trust = partial(self._trust, error.fingerprint, again)
            return Remedy("I trust it: run", "Open the model and run its code", trust)
        if isinstance(error, NeedsArchitecture):
            fields.offer(error.candidates)
            fields.wants_code = not error.candidates
            if len(error.candidates) > 1 and not fields.architecture.text():
                tip = "Or choose another under the model, on the left"
                return Remedy(f"Run as {fields.candidates.value}", tip, again)
        return None

    def _trust(self, fingerprint: str, again: Callable[[], None]) -> None:
        self._state.trust(fingerprint)
        again()
