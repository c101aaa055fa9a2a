"""The Out of distribution tab: a model and folders in, ROC curves out."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from noisescope.app.ood.exports import Exports
from noisescope.app.ood.one_class_view import OneClassView
from noisescope.app.ood.results_view import ResultsView
from noisescope.app.ood.sidebar import Sidebar
from noisescope.app.ood.summary import summarise
from noisescope.app.ood.torch_offer import TorchOffer
from noisescope.app.ood.verdict_card import VerdictCard
from noisescope.app.widgets import file_dialogs
from noisescope.app.widgets.controls import button, label
from noisescope.app.widgets.layouts import column, panel, row
from noisescope.app.widgets.lesson_card import LessonCard, lesson_examples, lessons_button
from noisescope.app.widgets.messages import Remedy
from noisescope.app.widgets.page import Page
from noisescope.app.widgets.tab import Claim
from noisescope.engine.errors import InputError
from noisescope.engine.images import open_images
from noisescope.engine.images.sets import is_image
from noisescope.engine.jobs import JobRunner, Lane
from noisescope.engine.lesson import Lesson
from noisescope.engine.ood import Evaluation, NeedsArchitecture, NeedsTrust, Request
from noisescope.engine.ood.lessons import Focus, Scene, lessons
from noisescope.engine.ood.location import is_model
from noisescope.engine.ood.model import device_name
from noisescope.engine.ood.request import example_request
from noisescope.engine.ood.snapshot import OodSnapshot
from noisescope.engine.ood.survey import Survey
from noisescope.engine.ood.training.course import Course
from noisescope.engine.ood.training.trial import Trial
from noisescope.engine.progress import Progress
from noisescope.engine.tables import Source

_LESSONS = "ood.toml"


class OodTab(Page):
    title, manual_page = "Out of distribution", "out-of-distribution"

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self._jobs = jobs
        self._running, judging, self._saving = (self._new_lane() for _ in range(3))
        self.survey = Survey()
        self._again = self.run  # What a remedy does once it has removed an obstacle.
        self._courses = deque[Course](maxlen=1)  # Filled by the worker.
        self._trusted = frozenset[str]()
        self._asked_for_device = False
        self._lesson: tuple[str, str] | None = None
        self._saved: object = None
        self._probing = jobs.new_lane()  # Nobody waits for it, so the status bar does not show it.
        self._warnings: tuple[str, ...] = ()
        self.exports = Exports(self, lambda: self.survey, lambda: self.view.selection)
        self.sidebar = Sidebar(self, lessons_button(_LESSONS, self.teach))
        self.view, self.card, self.verdict = (
            ResultsView(self._new_lane, self.exports.entries),
            LessonCard(),
            VerdictCard(judging),
        )
        self.example_button = button(
            "Open example",
            "A small network that knows garments, against shoes and bags",
            self.open_example,
            "primary",
        )
        self._body = QStackedWidget()
        self._empty = self._drop_zone()
        self._body.addWidget(self._empty)
        self._body.addWidget(self.view)
        self.one_class = OneClassView(self.exports.one_class)
        self._body.addWidget(self.one_class)
        self.torch_offer = TorchOffer(self._new_lane())
        self.torch_offer.installed.connect(self.problem.clear)
        self.torch_offer.installed.connect(self.activate)
        parts = (self.torch_offer, self.card, self.verdict, (self._body, 1))
        self.arrange(self.sidebar.layout, panel(column(*parts, spacing=8)))
        self._follow()
        self.sidebar.run_requested.connect(self.run)
        self.sidebar.training.started.connect(self.train)
        self.view.training.save_asked.connect(lambda trial: self.exports.model(trial, self._moved))
        self.view.training.use_asked.connect(self._use_model)
        self._running.progressed.connect(self._show_course)
        self.sidebar.adjusted.connect(self._adjust)
        self.sidebar.image_asked.connect(self._browse_image)
        self.view.changed.connect(self._follow)
        self.card.steps.chosen.connect(
            lambda step: self._lesson and self.teach(self._lesson[0], step)
        )
        self.card.closed.connect(lambda: self._show_lesson(None))
        self._running.cancelled.connect(self._cancelled)
        self.verdict.failed.connect(self.show_error)

    @property
    def evaluation(self) -> Evaluation | None:
        return self.survey.evaluation

    def _new_lane(self) -> Lane:
        self.lanes.append(self._jobs.new_lane())
        return self.lanes[-1]

    def _drop_zone(self) -> QWidget:
        lines = (
            label(
                "Drop a model here, then its familiar images, then unfamiliar ones",
                "heading",
                wrap=True,
            ),
            label("Or choose them on the left. The example works offline.", "muted", wrap=True),
        )
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        layout = column(None, *lines, 10, row(None, self.example_button, None), None, margin=24)
        return panel(layout, "drop-zone")

    def claim(self, source: Source, progress: Progress) -> Claim:
        if not isinstance(source, Path):
            return Claim.NONE
        if is_model(source) or is_image(source) or source.suffix.lower() == ".npz":
            return Claim.SURE
        try:
            return Claim.LIKELY if open_images(source, progress) else Claim.NONE
        except InputError:
            return Claim.NONE

    def activate(self) -> None:
        """PyTorch takes seconds to start, so it does that while the form is being filled in."""
        if self.torch_offer.pending:
            return
        if not (self._asked_for_device or self.survey.evaluations or self._running.busy):
            self._probing.follow(device_name, self.device_found.emit, self.show_error)
            self._asked_for_device = True

    def examples(self) -> dict[str, Callable[[], None]]:
        example = {"Garments against shoes and bags": self.open_example}
        return example | lesson_examples(_LESSONS, self.teach)

    def open_example(self) -> None:
        if self.may_replace():
            self.sidebar.show_request(example_request())
            self._start(Survey(), Scene(example_request(), Focus()))

    def teach(self, key: str, step: str | None = None) -> None:
        if not self.may_replace():
            return
        step = step or next(iter(lessons()[key].steps))
        scene = lessons()[key].steps[step]
        self.sidebar.show_request(scene.request)
        if scene.recipe is not None:
            self.sidebar.training.show_recipe(scene.recipe)
        self.sidebar.training_fold.set_open(scene.recipe is not None)
        goes_on = self._lesson is not None and self._lesson[0] == key
        self._start(self.survey if goes_on else Survey(), scene, (key, step))
        self.taught.emit((key, step))

    def lessons(self) -> Mapping[str, Lesson[Any]]:
        return lessons()

    def _show_lesson(self, lesson: tuple[str, str] | None) -> None:
        self._lesson, (key, step) = lesson, lesson or ("", "")
        self.card.show_lesson(lessons().get(key), step)

    def stage(self, lecturing: bool) -> None:
        super().stage(lecturing)
        self.view.stage(lecturing)
        self.one_class.export_button.setVisible(not lecturing)

    def snapshot(self) -> OodSnapshot:
        """A field that is mistyped just now is taken as it was last run."""
        request, recipe = self.evaluation.request if self.evaluation else Request(""), None
        with suppress(InputError):
            request = self.sidebar.request()
            recipe = self.sidebar.training.recipe(request)
        return self.view.remember(OodSnapshot(request, recipe, self.survey, lesson=self._lesson))

    def restore(self, snapshot: OodSnapshot) -> None:
        self._running.discard()
        for message in (self.problem, self.lesson, self.verdict):
            message.clear()
        self.sidebar.show_request(snapshot.request)
        if snapshot.recipe is not None:
            self.sidebar.training.show_recipe(snapshot.recipe)
        self._show_lesson(snapshot.lesson)
        self._show(snapshot.survey, snapshot.focus)
        self.view.restore(snapshot)

    def mark_saved(self, snapshot: OodSnapshot) -> None:
        self._saved = snapshot.substance

    def may_replace(self) -> bool:
        is_safe = self.lecturing or self.snapshot().substance in (None, self._saved)
        return is_safe or self.confirm_discarding("The results for your own images")

    def read_again(self, paths: Sequence[Path]) -> None:
        if self.sidebar.is_complete:
            self.run()
        else:
            self.train()

    def browse(self) -> None:
        fields = (self.sidebar.model, self.sidebar.familiar, self.sidebar.unfamiliar.first)
        next((field for field in fields if not field.text), self.sidebar.model).browse()

    def open(self, sources: Sequence[Source]) -> None:
        """A full form runs."""
        paths, sidebar = [each for each in sources if isinstance(each, Path)], self.sidebar
        if len(paths) < len(sources):
            self.problem.say("This tab takes a model and folders of images, not pasted text.")
            return
        if any(is_image(path) and not path.is_dir() for path in paths):
            self._judge(paths)
            return
        sidebar.take(paths)
        if sidebar.is_complete:
            self.run()

    # Running.

    def run(self) -> None:
        self._again = self.run
        try:
            if not self.sidebar.is_complete:
                raise InputError("Choose a model, familiar images and unfamiliar images first.")
            self._start(self.survey, Scene(self.sidebar.request()))
        except InputError as error:
            self.show_error(error)

    def train(self) -> None:
        self._again, selection = self.train, self.view.selection
        try:
            recipe = self.sidebar.training.recipe(self.sidebar.request())
        except InputError as error:
            self.show_error(error)
        else:
            focus = Focus("Training", selection.result.ood_set if selection else None, recipe.curve)
            self._start(self.survey, Scene(recipe.request, focus, recipe))

    def _adjust(self) -> None:
        if self.evaluation is not None and not self.view.running:
            self.run()

    def _start(self, survey: Survey, scene: Scene, lesson: tuple[str, str] | None = None) -> None:
        """First the model's own results, and then any training."""
        self.problem.clear()
        self.lesson.clear()
        self._end_training()
        request = replace(scene.request, trust=self._trusted)
        recipe = scene.recipe and replace(scene.recipe, request=request)
        stands_alone = recipe is not None and recipe.method in ("classifier", "one-class")
        if stands_alone:
            request = replace(request, model="")

        def renewed(survey: Survey) -> None:
            self._show_lesson(lesson)
            if stands_alone:  # What was found before comes back if this is cancelled.
                self.view.show_survey(Survey())
            else:
                self._show(survey, scene.focus)
            self.lesson.say(" ".join(survey.dropped))
            if recipe is not None:
                self._courses = courses = deque[Course](maxlen=1)
                self._body.setCurrentWidget(self.view)
                self.view.show_training(recipe)
                work = partial(survey.extended, recipe, watch=courses.append)
                self._running.replace(work, partial(self._trained, scene.focus), self._fail)

        self._running.replace(partial(survey.renewed, request), renewed, self._fail)

    def _show_course(self) -> None:
        if self._courses:
            self.view.show_course(self._courses.pop())

    def _trained(self, focus: Focus | None, survey: Survey) -> None:
        recipe = self.view.running
        if recipe is not None and recipe.method == "classifier":
            self.sidebar.use_model(survey.trials[-1].trained.path)
        self._show(survey, focus)

    def _use_model(self, trial: Trial) -> None:
        self.sidebar.use_model(trial.trained.path)
        self.run()

    def _moved(self, trial: Trial, path: Path) -> None:
        if self.sidebar.model.text == str(trial.trained.path):
            self.sidebar.use_model(path)
        if trial in self.survey.trials and not self._running.busy:
            self._show(self.survey.moved(trial, path), None)

    def _end_training(self) -> None:
        if self.view.running is not None:
            self._show(self.survey, None)

    def _cancelled(self) -> None:
        resumes = " Run goes on from where it stopped." * (self.view.running is None)
        self.lesson.say(f"Cancelled.{resumes}")
        self._end_training()

    def _fail(self, error: Exception) -> None:
        remedy = None
        self._end_training()
        if isinstance(error, NeedsTrust):
            trust = partial(self._trust, error.fingerprint)
            remedy = Remedy("I trust it: run", "Open the model and run its code", trust)
        elif isinstance(error, NeedsArchitecture):
            self.sidebar.offer(error.candidates)
            self.sidebar.wants_code = not error.candidates
            if len(error.candidates) > 1 and not self.sidebar.architecture.text():
                tip = "Or choose another under the model, on the left"
                remedy = Remedy(f"Run as {self.sidebar.candidates.value}", tip, self._again)
        if remedy is None:
            self.show_error(error)
        else:
            self.problem.say(str(error), remedy)

    def _trust(self, fingerprint: str) -> None:
        """For as long as the window is open, and the model's files stay as they are."""
        self._trusted |= {fingerprint}
        self._again()

    def _show(self, survey: Survey, focus: Focus | None) -> None:
        self.survey, evaluation, self._warnings = survey, survey.evaluation, ("",)
        self.view.show_survey(survey, focus)
        if survey.one_class is not None:
            self.one_class.show_benchmark(survey.one_class)
        self._choose_body()
        if evaluation is not None and self.sidebar.model.text == evaluation.request.model:
            description = evaluation.description
            self.sidebar.offer(description.architectures, description.variants)
            self.sidebar.detectors.grey_out(evaluation.obstacles)
        if survey.evaluations and not survey.evaluations[-1].is_restored:
            self.device_found.emit(survey.evaluations[-1].device)

    def _choose_body(self) -> None:
        has_results = self.survey.evaluations or self.survey.trials
        body = (
            self.one_class if self.survey.one_class else self.view if has_results else self._empty
        )
        self._body.setCurrentWidget(body)

    def _follow(self) -> None:
        selection = None if self.survey.one_class else self.view.selection
        trial = self.view.training.trial if self.view.view == "Training" else None
        summary = summarise(self.survey, selection, trial, self.view.running)
        self.headline.setText(summary.headline)
        self.caption.setText(summary.caption)
        self.notes.set_notes(summary.notes)
        if summary.warnings != self._warnings:  # Or one that was dismissed would come back.
            self._warnings = summary.warnings
            self.caution.say_each(summary.warnings)
        can_judge = selection is not None and selection.evaluation.preprocessing is not None
        self.sidebar.image_button.setEnabled(can_judge)
        self.verdict.follow(selection)

    # One image.

    def _browse_image(self) -> None:
        if path := file_dialogs.ask_file(self, "Try one image"):
            self._judge([path])

    def _judge(self, files: list[Path]) -> None:
        if (selection := self.view.selection) is None or len(files) > 1:
            self.problem.say(
                "For a verdict on one image, first run a model on folders of familiar and "
                "unfamiliar images. Then drop that image alone."
            )
            return

        self.problem.clear()
        self.verdict.judge(files[0], selection)
