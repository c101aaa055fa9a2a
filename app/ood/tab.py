"""The Out of distribution tab: a model and two folders in, ROC curves out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from noisescope.app.ood.roc_view import RocView
from noisescope.app.ood.sidebar import Sidebar
from noisescope.app.widgets.controls import button, label
from noisescope.app.widgets.layouts import column, panel, row
from noisescope.app.widgets.messages import Remedy
from noisescope.app.widgets.page import Page
from noisescope.app.widgets.tab import Claim
from noisescope.engine.errors import InputError
from noisescope.engine.images import open_images
from noisescope.engine.jobs import JobRunner
from noisescope.engine.ood import Evaluation, NeedsTrust, Request, evaluate
from noisescope.engine.ood.evaluation import device_name
from noisescope.engine.ood.request import MODEL_SUFFIXES, NeedsArchitecture, example_request
from noisescope.engine.progress import Progress
from noisescope.engine.tables import Source

_EXAMPLE = "Example: a small network trained on Fashion-MNIST garments, shown shoes and bags"


class OodTab(Page):
    title = "Out of distribution"

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self._lane = jobs.new_lane()
        self.lanes = [self._lane]
        self.evaluation: Evaluation | None = None
        self._asked_for_device = False
        self.sidebar = Sidebar(self)
        self.view = RocView()
        self.example_button = button(
            "Open example",
            "A small network that knows garments, against shoes and bags",
            self.open_example,
            "primary",
        )
        self._body = QStackedWidget()
        self._body.addWidget(self._drop_zone())
        self._body.addWidget(self.view)
        self.arrange(self.sidebar.layout, self._body)
        self.headline.setText("Does your image model notice what it was never trained on?")
        self.sidebar.run_requested.connect(self.run)
        self.view.chosen.connect(lambda result: self.headline.setText(result.sentence))

    def _drop_zone(self) -> QWidget:
        lines = (
            label(
                "Drop a model here, then its familiar images, then unfamiliar ones",
                "heading",
                wrap=True,
            ),
            label(
                "Or choose them on the left. The example works offline.",
                "muted",
                wrap=True,
            ),
        )
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        return panel(
            column(None, *lines, 10, row(None, self.example_button, None), None, margin=24),
            "drop-zone",
        )

    def claim(self, source: Source, progress: Progress) -> Claim:
        if not isinstance(source, Path):
            return Claim.NONE
        if _is_model(source) or source.suffix.lower() == ".npz":
            return Claim.SURE
        try:
            return Claim.LIKELY if open_images(source, progress) else Claim.NONE
        except InputError:
            return Claim.NONE

    def activate(self) -> None:
        if not self._asked_for_device:
            self._asked_for_device = True
            self._lane.follow(device_name, self.device_found.emit, self.show_error)

    def examples(self) -> dict[str, Callable[[], None]]:
        return {"Garments against shoes and bags": self.open_example}

    def open_example(self) -> None:
        self.sidebar.show_request(example_request())
        self.run()

    def browse(self) -> None:
        next(
            (field for field in self.sidebar.required if not field.text), self.sidebar.model
        ).browse()

    def open(self, sources: Sequence[Source]) -> None:
        """A model goes to its field, and images to the first that is empty. A full form runs."""
        model, familiar, unfamiliar = self.sidebar.required
        for source in sources:
            if not isinstance(source, Path):
                self.problem.say("This tab takes a model and folders of images, not pasted text.")
                return
            if _is_model(source) and model.text == example_request().model:
                familiar.edit.clear()
                unfamiliar.edit.clear()
            field = model if _is_model(source) else unfamiliar if familiar.text else familiar
            field.edit.setText(str(source))
        if all(field.text for field in self.sidebar.required):
            self.run()

    def run(self) -> None:
        try:
            self._start(self.sidebar.request())
        except InputError as error:
            self.show_error(error)

    def _start(self, request: Request) -> None:
        self.problem.clear()
        self._lane.replace(
            partial(evaluate, request), partial(self._show, request), partial(self._fail, request)
        )

    def _show(self, request: Request, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        model = Path(request.model).name
        names = (
            f"{model}, with {request.familiar.name} as familiar and {request.unfamiliar[0].name} "
            "as unfamiliar"
        )
        example = example_request()
        is_example = (request.model, request.familiar, request.unfamiliar) == (
            example.model,
            example.familiar,
            example.unfamiliar,
        )
        self.caption.setText(_EXAMPLE if is_example else names)
        self.view.set_evaluation(evaluation)
        self._body.setCurrentWidget(self.view)
        skipped = [f"Skipped {each.file}. {each.reason}" for each in evaluation.skipped]
        self.notes.set_notes([*evaluation.notes, *evaluation.warnings, *skipped])
        self.caution.say("\n".join(evaluation.warnings))
        self.device_found.emit(evaluation.device)

    def _fail(self, request: Request, error: Exception) -> None:
        if isinstance(error, NeedsTrust):
            trust = partial(self._start, replace(request, trust=True))
            self.problem.say(
                str(error), Remedy("I trust it: run", "Open the model and run its code", trust)
            )
            return
        self.show_error(error)
        if isinstance(error, NeedsArchitecture):
            self.sidebar.more.set_open(True)
            self.sidebar.architecture.setFocus()


def _is_model(path: Path) -> bool:
    return (
        path.suffix.lower() in MODEL_SUFFIXES
        or path.name == "config.json"
        or (path / "config.json").is_file()
    )
