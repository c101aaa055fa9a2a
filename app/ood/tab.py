"""The Out of distribution tab: a model and folders in, ROC curves out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QStackedWidget, QWidget

from noisescope.app.ood.results_view import ResultsView
from noisescope.app.ood.selection import Selection
from noisescope.app.ood.sidebar import Sidebar
from noisescope.app.ood.verdict_card import VerdictCard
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
from noisescope.engine.ood import Evaluation, NeedsArchitecture, NeedsTrust, Request, evaluate
from noisescope.engine.ood.export import export_tables
from noisescope.engine.ood.exported import sets_in
from noisescope.engine.ood.guard import Guard
from noisescope.engine.ood.lessons import Focus, lessons
from noisescope.engine.ood.location import is_model
from noisescope.engine.ood.model import device_name
from noisescope.engine.ood.request import example_request
from noisescope.engine.progress import Progress
from noisescope.engine.tables import Source

_LESSONS = "ood.toml"
_EXAMPLE = "Fashion-MNIST example"


class OodTab(Page):
    title = "Out of distribution"

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self._jobs = jobs
        self._running, self._judging, self._saving = (self._new_lane() for _ in range(3))
        self.evaluation: Evaluation | None = None
        self._trusted = frozenset[str]()
        self._asked_for_device = False
        self._lesson: str | None = None
        self._judged_by: object = None
        exports: dict[str, Callable[[], None]] = {
            "Each image's scores…": partial(self._export_table, "Scores"),
            "The metrics…": partial(self._export_table, "Metrics"),
            "This detector and threshold…": self._export_detector,
        }
        self.sidebar = Sidebar(self, lessons_button(_LESSONS, self.teach))
        self.view, self.card, self.verdict = (
            ResultsView(self._new_lane, exports),
            LessonCard(),
            VerdictCard(),
        )
        self.example_button = button(
            "Open example",
            "A small network that knows garments, against shoes and bags",
            self.open_example,
            "primary",
        )
        self._body = QStackedWidget()
        self._body.addWidget(self._drop_zone())
        self._body.addWidget(self.view)
        self.arrange(
            self.sidebar.layout, panel(column(self.card, self.verdict, (self._body, 1), spacing=8))
        )
        self.headline.setText("Does your image model notice what it was never trained on?")
        self.sidebar.run_requested.connect(self.run)
        self.sidebar.adjusted.connect(self._adjust)
        self.sidebar.image_asked.connect(self._browse_image)
        self.view.changed.connect(self._follow)
        self.card.steps.chosen.connect(lambda step: self._lesson and self.teach(self._lesson, step))
        self.card.closed.connect(lambda: self.card.show_lesson(None))
        self._running.cancelled.connect(
            lambda: self.lesson.say("Cancelled. Run goes on from where it stopped.")
        )
        self._judging.cancelled.connect(self.verdict.clear)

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
        if not self._asked_for_device and not self._running.busy:
            self._running.follow(device_name, self.device_found.emit, self.show_error)
        self._asked_for_device = True

    def examples(self) -> dict[str, Callable[[], None]]:
        example = {"Garments against shoes and bags": self.open_example}
        return example | lesson_examples(_LESSONS, self.teach)

    def open_example(self) -> None:
        self.sidebar.show_request(example_request())
        self._start(example_request(), Focus())

    def teach(self, key: str, step: str | None = None) -> None:
        step = step or next(iter(lessons()[key].steps))
        request, focus = lessons()[key].steps[step]
        self.sidebar.show_request(request)
        self._start(request, focus, (key, step))

    def browse(self) -> None:
        fields = (self.sidebar.model, self.sidebar.familiar, self.sidebar.unfamiliar.first)
        next((field for field in fields if not field.text), self.sidebar.model).browse()

    def open(self, sources: Sequence[Source]) -> None:
        """A model goes to its field, and images to the first that is empty. A full form runs."""
        paths, sidebar = [each for each in sources if isinstance(each, Path)], self.sidebar
        if len(paths) < len(sources):
            self.problem.say("This tab takes a model and folders of images, not pasted text.")
            return
        if any(is_image(path) and not path.is_dir() for path in paths):
            self._judge(paths)
            return
        for path in sorted(paths, key=lambda path: (not is_model(path), path.suffix != ".py")):
            outputs = sets_in(path)
            starts_outputs = outputs and (any(outputs) or not sidebar.model.text.endswith(".npz"))
            if starts_outputs or (is_model(path) and sidebar.model.text == example_request().model):
                sidebar.show_request(Request(str(path)))
            elif is_model(path):
                sidebar.take_model(path)
            elif sidebar.familiar.text or outputs:
                sidebar.unfamiliar.add(path)
            else:
                sidebar.familiar.edit.setText(str(path))
        if sidebar.is_complete:
            self.run()

    # Running.

    def run(self) -> None:
        try:
            self._start(self.sidebar.request())
        except InputError as error:
            self.show_error(error)

    def _adjust(self) -> None:
        if self.evaluation is not None:
            self.run()

    def _start(
        self, request: Request, focus: Focus | None = None, lesson: tuple[str, str] | None = None
    ) -> None:
        self.problem.clear()
        self.lesson.clear()
        request = replace(request, trust=self._trusted)
        show = partial(self._show, focus, lesson)
        self._running.replace(partial(evaluate, request), show, self._fail)

    def _fail(self, error: Exception) -> None:
        remedy = None
        if isinstance(error, NeedsTrust):
            trust = partial(self._trust, error.fingerprint)
            remedy = Remedy("I trust it: run", "Open the model and run its code", trust)
        elif isinstance(error, NeedsArchitecture):
            self.sidebar.offer(error.candidates)
            self.sidebar.wants_code = not error.candidates
            if len(error.candidates) > 1 and not self.sidebar.architecture.text():
                tip = "Or choose another under the model, on the left"
                remedy = Remedy(f"Run as {self.sidebar.candidates.value}", tip, self.run)
        if remedy is None:
            self.show_error(error)
        else:
            self.problem.say(str(error), remedy)

    def _trust(self, fingerprint: str) -> None:
        """For as long as the window is open, and the model's files stay as they are."""
        self._trusted |= {fingerprint}
        self.run()

    def _show(
        self, focus: Focus | None, lesson: tuple[str, str] | None, evaluation: Evaluation
    ) -> None:
        self.evaluation, description = evaluation, evaluation.description
        self._lesson, step = lesson or (None, "")
        self.card.show_lesson(lessons()[self._lesson] if self._lesson else None, step)
        self.view.show_evaluation(evaluation, focus)
        self._body.setCurrentWidget(self.view)
        if self.sidebar.model.text == evaluation.request.model:
            self.sidebar.offer(description.architectures, description.variants)
            self.sidebar.detectors.grey_out(evaluation.obstacles)
        self.sidebar.image_button.setEnabled(evaluation.preprocessing is not None)
        skipped = [f"Skipped {each.file}. {each.reason}" for each in evaluation.skipped]
        self.notes.set_notes([*evaluation.notes, *evaluation.warnings, *skipped])
        self.caution.say_each(evaluation.warnings)
        self.device_found.emit(evaluation.device)

    def _follow(self, selection: Selection) -> None:
        evaluation, result, ranked = selection.evaluation, selection.result, selection.ranked
        self.headline.setText(result.sentence)
        is_example = evaluation.request.model == example_request().model
        best = f"The best of {len(ranked)}, so a little optimistic. "
        accuracy = evaluation.classes.accuracy
        self.caption.setText(
            best * (len(ranked) > 1 and result is ranked[0])
            + f"{_EXAMPLE if is_example else evaluation.model_name}"
            + ("" if accuracy is None else f" ({accuracy:.0%} accurate)")
            + f", {evaluation.familiar.name} against {result.ood_set}"
        )
        judged_by, self._judged_by = self._judged_by, evaluation.fitted[result.detector.key]
        if self.verdict.file is not None and judged_by is not self._judged_by:
            self._judge([self.verdict.file])
        self.verdict.follow(selection)

    # One image, and saving.

    def _browse_image(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Try one image")[0]:
            self._judge([Path(name)])

    def _judge(self, files: list[Path]) -> None:
        if (selection := self.view.selection) is None or len(files) > 1:
            self.problem.say(
                "For a verdict on one image, first run a model on folders of familiar and "
                "unfamiliar images. Then drop that image alone."
            )
            return

        def failed(error: Exception) -> None:
            self.verdict.clear()
            self.show_error(error)

        guard, file = Guard.of(selection.evaluation, selection.threshold), files[0]
        self.problem.clear()
        self.verdict.await_verdict(file)
        self._judging.replace(
            lambda progress: (guard.check([file], progress=progress)[0], guard.view_of(file)),
            lambda found: self.verdict.show_verdict(*found, self.view.selection or selection),
            failed,
        )

    def _export_table(self, sheet: str) -> None:
        if self.evaluation is not None:
            write = partial(export_tables, self.evaluation, sheet)
            self.pick_target("Export", sheet.lower(), partial(self._save, write), ".csv", ".xlsx")

    def _export_detector(self) -> None:
        if (selection := self.view.selection) is not None:
            guard = Guard.of(selection.evaluation, selection.threshold)
            save = partial(self._save, lambda path, _: guard.save(path))
            self.pick_target("Export the detector", selection.result.detector.key, save, ".npz")

    def _save(self, write: Callable[[Path, Progress], None], path: Path) -> None:
        self._saving.follow(
            partial(write, path), lambda _: self.lesson.say(f"Saved {path}."), self.show_error
        )
