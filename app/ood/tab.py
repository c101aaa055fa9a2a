"""The Out of distribution tab: a model and folders in, ROC curves or flagged images out."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QStackedWidget

from noisescope.app.ood.commands import Commands
from noisescope.app.ood.exports import Exports
from noisescope.app.ood.inputs.sidebar import Sidebar
from noisescope.app.ood.inputs.torch_offer import TorchOffer
from noisescope.app.ood.screening_commands import ScreeningCommands
from noisescope.app.ood.selection import EVALUATE, SCREEN
from noisescope.app.ood.state import OodState
from noisescope.app.ood.views.evaluate.view import EvaluateView
from noisescope.app.ood.views.screen.state import ScreeningState
from noisescope.app.ood.views.screen.view import ScreenView
from noisescope.app.ood.views.table import TableView
from noisescope.app.ood.views.train.view import TrainView
from noisescope.app.ood.views.view import View
from noisescope.app.widgets.controls.basic import button, describe, label, set_state
from noisescope.app.widgets.controls.layouts import column
from noisescope.app.widgets.page.page import Page
from noisescope.app.widgets.page.tab import Claim
from noisescope.app.widgets.page.veil import Veil
from noisescope.engine.demonstration import Demonstration
from noisescope.engine.errors import InputError
from noisescope.engine.images import open_images
from noisescope.engine.images.sets import is_image
from noisescope.engine.jobs import JobRunner
from noisescope.engine.lesson import Lesson, Place
from noisescope.engine.ood import Evaluation, Request, Screening
from noisescope.engine.ood.data.request import EXAMPLE_ARRIVALS, example_request
from noisescope.engine.ood.demonstrations import demonstrations
from noisescope.engine.ood.experiment import Experiment, RunPlan
from noisescope.engine.ood.inference.model import device_name
from noisescope.engine.ood.lessons import lessons
from noisescope.engine.ood.model_files.location import is_model
from noisescope.engine.ood.screening.detector_file import is_saved_detector
from noisescope.engine.ood.snapshot import OodSnapshot, ScreeningForm
from noisescope.engine.progress import Progress
from noisescope.engine.tables import Source
from noisescope.engine.workspace.ood_example import stored_lesson


class OodTab(Page):
    title, manual_page, lessons_file = "Out of distribution", "out-of-distribution", "ood.toml"

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__(jobs)
        self._asked_for_device = False
        self._probing = jobs.new_lane()  # Nobody waits for it, so the status bar does not show it.
        self._warned: tuple[str, ...] = ()
        self.state = state = OodState(self.new_lane(), self)
        self.exports = Exports(self, state)
        self.sidebar, self.torch_offer = Sidebar(), TorchOffer(self.new_lane())
        self.view = EvaluateView(state, self.exports, self.new_lane(), jobs.new_lane)
        self.training = TrainView(state, self.exports, self.sidebar.fit, jobs.new_lane())
        self.commands = Commands(self, state, self.sidebar, self.training.form)
        self.screening = screening = ScreeningState(self.new_lane(), self)
        self.screener = ScreeningCommands(self, screening, self.sidebar, self.commands)
        self.screen_view = ScreenView(
            state, screening, self.screener.exports, self.sidebar, jobs.new_lane
        )
        self.table_view = TableView(state, self.notice.say)
        self._views: list[View] = [self.view, self.table_view, self.screen_view, self.training]
        self._stack = QStackedWidget()
        self.views.offer({view.key: view.title for view in self._views})
        for view in self._views:
            self._stack.addWidget(view)
            self.tools.addWidget(view.tools)
            describe(self.views.buttons[view.key], view.title, f"{view.tip} (F6 for the next view)")
        tip = "This result is a stored one. Watch it being trained on this computer (Ctrl+T)"
        self.train_now_button = button("Train it now", tip, self._train_now, "compact")
        self.train_now_button.setShortcut("Ctrl+T")
        self.card.tools.addWidget(self.train_now_button)
        self._headline_veil = Veil(self.headline)
        self._reminder = label("The dimmed result is of other inputs.", "small", wrap=True)
        action = column(self.torch_offer, self._reminder, self.sidebar.run_button)
        self.arrange(column(self.sidebar), action, self._stack)
        self._connect()
        self.restore(OodSnapshot())

    def _connect(self) -> None:
        self.views.chosen.connect(lambda key: self.state.look_at(view=key))
        self.torch_offer.installed.connect(self.problem.clear)
        self.torch_offer.installed.connect(self._start_torch)
        self.sidebar.example_left.connect(self._start_torch)
        self.view.verdict.failed.connect(self.show_error)
        self.training.use_asked.connect(self.commands.use_model)
        self.training.save_asked.connect(
            lambda trial: self.exports.model(trial, self.commands.follow_saved_model)
        )
        for each in (self.state, self.screening):
            each.changed.connect(self._show)
            each.started.connect(self.problem.clear)
            each.started.connect(self.notice.clear)
        self.screen_view.backbone_asked.connect(self.screener.use_backbone)
        self.screen_view.detector_chosen.connect(self.screener.choose_detector)
        self.screening.found.connect(self._take_note_of_screening)
        self.screening.cancelled.connect(
            lambda: self.notice.say("Cancelled. Screen goes on from where it stopped.")
        )
        self.state.found.connect(self._take_note_of)
        self.state.evaluated.connect(self._evaluated)
        self.state.cancelled.connect(self._cancelled)

    @property
    def experiment(self) -> Experiment:
        return self.state.experiment

    @property
    def evaluation(self) -> Evaluation | None:
        return self.experiment.evaluation

    def _start_torch(self) -> None:
        """It takes seconds, which pass while the user fills the other cards."""
        if not (self._asked_for_device or self.torch_offer.pending):
            self._probing.follow(device_name, self.device_found.emit, self.show_error)
            self._asked_for_device = True

    # Lecturing.

    def examples(self) -> dict[str, Callable[[], None]]:
        return {"Garments against shoes and bags": self.open_example}

    def open_example(self) -> None:
        self.making_way.emit()
        self.restore(OodSnapshot(pins=self.state.pins))

    def lessons(self) -> Mapping[str, Lesson[RunPlan]]:
        return lessons()

    def demonstrations(self) -> Mapping[str, Lesson[Demonstration]]:
        return demonstrations()

    def rehearse(self, progress: Progress) -> None:
        for lesson in lessons().values():
            for plan in lesson.steps.values():
                progress.check()
                stored_lesson(plan)

    def set_scene(self, plan: RunPlan, place: Place) -> None:
        self.sidebar.show_request(plan.request)
        self.sidebar.screened.set(EXAMPLE_ARRIVALS)
        self.screening.restore(ScreeningForm(EXAMPLE_ARRIVALS), None)
        self.training.form.show_settings(plan.training)
        self.state.show_lesson(plan, place)

    def _train_now(self) -> None:
        assert self.place is not None
        plan = lessons()[self.place[0]].steps[self.place[1]]
        self.sidebar.show_request(plan.request)
        self.state.start(plan, self.place)

    def stage(self, lecturing: bool) -> None:
        super().stage(lecturing)
        for view in self._views:
            view.stage(lecturing)
        self._show()

    # Workspaces.

    def snapshot(self) -> OodSnapshot:
        made, settings = self.state.snapshot(), None
        if (
            made.request == Request("")
            and self.sidebar.model.text
            and self.sidebar.screened.text
            and not self.sidebar.screened.is_example
        ):
            made = replace(made, request=example_request())  # The user's images, with its model.
        with suppress(InputError):
            settings = self.training.form.settings(made.request)
        form, found = self.screening.form, self.screening.screening
        is_usual = form in (ScreeningForm(), ScreeningForm(EXAMPLE_ARRIVALS))
        made = replace(made, to_screen=None if is_usual else form, screening=found)
        return replace(made, training=settings, lesson=self.place)

    def restore(self, snapshot: OodSnapshot) -> None:
        for message in (self.problem, self.notice, self.view.verdict):
            message.clear()
        request = snapshot.request
        images = snapshot.to_screen and snapshot.to_screen.images
        is_blank = not (request.model or request.familiar or request.unfamiliar)
        is_blank &= images in (None, EXAMPLE_ARRIVALS)
        self.sidebar.show_request(example_request() if is_blank else request)
        is_example = self.sidebar.model.is_example and self.sidebar.familiar.is_example
        form = snapshot.to_screen or ScreeningForm(EXAMPLE_ARRIVALS if is_example else None)
        self.sidebar.screened.set(form.images)
        self.screening.restore(form, snapshot.screening)
        self.screener.read_form()
        self.training.form.show_settings(snapshot.training)
        self.show_lesson(snapshot.lesson)
        self.state.restore(snapshot)

    # Files.

    def claim(self, source: Source, progress: Progress) -> Claim:
        if not isinstance(source, Path):
            return Claim.NONE
        if is_model(source) or is_image(source) or source.suffix.lower() == ".npz":
            return Claim.SURE
        try:
            # A table of votes on images begins like a list of them.
            return Claim.POSSIBLE if open_images(source, progress).root else Claim.LIKELY
        except InputError:
            return Claim.NONE

    def read_again(self, paths: Sequence[Path]) -> None:
        if self.screening.screening is not None and (
            self.state.is_stored or self.sidebar.is_screening
        ):
            self.state.look_at(view=SCREEN)
            self.screener.run()
        elif self.sidebar.missing:
            self.commands.train()
        else:
            self.commands.run()

    def browse(self) -> None:
        next(iter(self.sidebar.missing), self.sidebar.model).browse()

    def open(self, sources: Sequence[Source]) -> None:
        """A full form runs."""
        paths = [each for each in sources if isinstance(each, Path)]
        if len(paths) < len(sources):
            self.problem.say("This tab takes a model and folders of images, not pasted text.")
        elif self.sidebar.is_screening and any(is_image(p) and not p.is_dir() for p in paths):
            self.problem.say("To screen images, drop the folder that holds them.")
        elif any(is_image(path) and not path.is_dir() for path in paths):
            self.problem.clear()
            self.view.verdict.ask(paths)
        else:
            if any(map(is_saved_detector, paths)):
                self.state.look_at(view=SCREEN)
            self.sidebar.take(paths)
            if not self.sidebar.missing:
                self.sidebar.run_button.click()

    # Showing.

    def _show(self) -> None:
        offered = {view.key: view for view in self._views if view.is_offered}
        front = offered.get(self.state.look.view) or offered.get(EVALUATE, self.training)
        self.sidebar.set_screening(front is self.screen_view)
        for view in self._views:
            self.views.buttons[view.key].setVisible(view.is_offered)
            view.tools.setVisible(view is front and not self.lecturing)
        self.views.select(front.key)
        self.train_now_button.setVisible(self.state.has_stored_training)
        self._stack.setCurrentWidget(front)
        front.refresh()
        self.set_stale(front.is_stale and not front.has_form)
        self._headline_veil.set_drawn(front.is_stale and front.has_form)
        self._reminder.setVisible(front.is_stale)
        set_state(self.sidebar.run_button, "role", "" if front.has_form else "primary")
        summary = front.summary()
        self.headline.setText(summary.headline)
        self.caption.setText(summary.caption)
        self.notes.set_notes(summary.notes)
        if summary.warnings != self._warned:  # Or one that was dismissed would come back.
            self._warned = summary.warnings
            self.caution.say_each(summary.warnings)

    def _take_note_of(self, experiment: Experiment) -> None:
        if experiment.evaluation is not None:
            self.sidebar.show_findings(experiment.evaluation)
        if experiment.evaluations and not experiment.evaluations[-1].is_restored:
            self.device_found.emit(experiment.evaluations[-1].device)
        self.caution.say_each(self._warned)

    def _take_note_of_screening(self, found: Screening) -> None:
        self.sidebar.show_screening(found)
        if found.fitted is not None:
            self.device_found.emit(found.device)
        self.caution.say_each(self._warned)

    def _evaluated(self, place: Place | None, dropped: tuple[str, ...]) -> None:
        self.show_lesson(place)
        self.notice.say(" ".join(dropped))

    def _cancelled(self, was_training: bool) -> None:
        self.notice.say(
            "Cancelled." if was_training else "Cancelled. Run goes on from where it stopped."
        )
