"""The inputs of the Out of distribution tab."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from noisescope.app.ood.inputs.detector_fields import DetectorFields
from noisescope.app.ood.inputs.model_fields import ModelFields
from noisescope.app.ood.inputs.model_settings import ModelSettings
from noisescope.app.ood.inputs.path_card import IMAGES, PathCard, PathCards
from noisescope.app.widgets.controls.basic import Fold, button
from noisescope.app.widgets.controls.choosers import Choice
from noisescope.app.widgets.controls.layouts import column, form, panel
from noisescope.app.widgets.theme import Space
from noisescope.engine.ood import Evaluation, Request, Screening
from noisescope.engine.ood.data.request import (
    BACKBONE,
    DEVICES,
    EXAMPLE_ARRIVALS,
)
from noisescope.engine.ood.evaluation.results import Scored
from noisescope.engine.ood.inference.exported import sets_in
from noisescope.engine.ood.model_files.location import is_model, short_name
from noisescope.engine.ood.screening.detector_file import is_saved_detector
from noisescope.engine.ood.snapshot import is_of_the_example
from noisescope.engine.ood.training import model_cache
from noisescope.engine.phrases import counted


class Sidebar(QWidget):
    """`adjusted` is for a change that an evaluation on show should follow at once."""

    changed, adjusted = Signal(), Signal()
    run_requested, screen_requested = Signal(), Signal()
    example_left = Signal(Request)  # As it stood before the user's own input took its place.

    def __init__(self) -> None:
        super().__init__()
        self.model_fields = ModelFields()
        self.model, hint = self.model_fields.card, "Or drop a folder here"
        tip = "In-distribution: like those the model was trained on"
        self.familiar = PathCard("Familiar images", tip, IMAGES, hint)
        tip = "Out-of-distribution: what the model should notice"
        self.unfamiliar = PathCards("Unfamiliar images", tip, hint)
        tip = "A folder that is not sorted, in which to find the unfamiliar images"
        self.screened = PathCard("Images to screen", tip, IMAGES, hint)
        tip = "Familiar images for detectors and training to learn from. None is ever scored"
        self.fit = PathCard("Images to learn from", tip, IMAGES, "Or half of the familiar")
        self.detectors, self.settings = DetectorFields(), ModelSettings(self)
        self.preprocessing, self.labels = self.settings.preprocessing, self.settings.labels
        for layout in self.preprocessing.findChildren(QFormLayout):  # Too wide for the sidebar.
            layout.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
            layout.setVerticalSpacing(Space.NONE)
        devices = [(name, "Automatic" if name == "auto" else name.upper()) for name in DEVICES]
        self.device = Choice("Device", "Automatic is CUDA, else Apple's MPS, else the CPU", devices)
        self.run_button = button("Run", "Run the model on the images", self._run, "primary")
        fields = self.model_fields.architecture, self.settings.output, self.settings.order
        own = form(*zip(("Network", "Output", "Classes"), fields, strict=True))
        self.detector_fold = Fold("Detectors", "Which to run, and their settings", self.detectors)
        self.preprocessing_fold = Fold("Preprocessing", "Size, mean and std", self.preprocessing)
        folds = column(self.detector_fold, self.preprocessing_fold)
        self._of_a_model = panel(column(folds, self.fit, self.labels, own, spacing=Space.CARD))
        experts = column(
            Space.HAIR, self._of_a_model, form(("Device", self.device)), spacing=Space.TIGHT
        )
        self.more = Fold("More", "Detectors, preprocessing, class names and device", panel(experts))
        parts = self.model_fields, self.familiar, self.unfamiliar, self.screened, self.more
        self.setLayout(column(*parts, None, spacing=Space.WIDE))
        self._detectors_are_preset = False  # By a lesson, and so not for the next model.
        self._keeps_example = False  # Beside the user's own inputs, because they said so.
        self._learned_example = False  # The model was trained here, on the example's images.
        self.is_screening = self.has_saved_detector = False
        self._connect()
        self._arrange()

    def _connect(self) -> None:
        self.model.changed.connect(self._forget_model)
        self.familiar.changed.connect(lambda: self.model.tell(""))  # Its accuracy was on others.
        self.model.dropped = self._drop_on_model
        self.model.chosen.connect(lambda: self.settings.follow(self.model.text))
        for card in (self.model, self.familiar, self.unfamiliar, self.screened):
            card.chosen.connect(self._part_with_example)
        for card in (self.model, self.model_fields.weights, self.familiar, self.fit):
            card.changed.connect(self.changed)
        self.unfamiliar.changed.connect(self.changed)
        self.screened.changed.connect(self.changed)
        self.settings.changed.connect(self.changed)
        for edit in self.findChildren(QLineEdit):
            edit.textChanged.connect(self.changed)
            edit.returnPressed.connect(self._run)
        for choice in self.findChildren(Choice):
            choice.chosen.connect(self.changed)
        for choice in (self.model_fields.candidates, self.model_fields.variant):
            choice.chosen.connect(self._run)
        self.detectors.changed.connect(self.changed)
        self.detectors.changed.connect(self.adjusted)

    def set_screening(self, is_screening: bool) -> None:
        """Screening shares the model and the familiar images with the other views."""
        if is_screening != self.is_screening:
            self.is_screening = is_screening
            self._arrange()

    def _arrange(self) -> None:
        is_screening = self.is_screening
        for part in (self.unfamiliar, self.detector_fold, self.fit):
            part.setVisible(not is_screening)
        for brought in (self.familiar, self._of_a_model):
            brought.setVisible(not (is_screening and self.has_saved_detector))
        self.screened.setVisible(is_screening)
        self.familiar.set_hint("Optional" if is_screening else "Or drop a folder here")
        self.model.set_hint("Or a saved detector" if is_screening else "Or drop its file here")
        self.run_button.setText(action := "Screen" if is_screening else "Run")
        self.run_button.setAccessibleName(action)

    def _run(self) -> None:
        (self.screen_requested if self.is_screening else self.run_requested).emit()

    @property
    def missing(self) -> list[PathCard]:
        """Exported outputs may name their own sets."""
        if self.is_screening:
            return [card for card in (self.model, self.screened) if not card.text]
        if self.model.text.lower().endswith(".npz"):
            return []
        return [
            card for card in (self.model, self.familiar, self.unfamiliar.first) if not card.text
        ]

    def request(self) -> Request:
        """Raises InputError for what is mistyped."""
        return Request(
            familiar=self.familiar.path,
            unfamiliar=self.unfamiliar.paths,
            fit=self.fit.path,
            detectors=self.detectors.detectors,
            settings=self.detectors.settings,
            device=self.device.value,
            tune=self.detectors.tune.isChecked(),
            **self.model_fields.values(),
            **self.settings.values(),
        )

    def show_request(self, request: Request) -> None:
        """Every field, so that nothing stays that was set for another model."""
        with self._as_one_change():
            self.unfamiliar.set(request.unfamiliar)
            for name in ("familiar", "fit"):
                getattr(self, name).set(getattr(request, name))
            self.model_fields.show_request(request)
            self.settings.show_request(request)
            self.detectors.tune.setChecked(request.tune)
            self.detectors.show_choices(request.detectors, request.settings)
            self.detectors.grey_out({})
        self._detectors_are_preset, self._keeps_example = request.detectors is not None, False
        self.settings.assign(
            self.model.text, are_taken=bool(request.model) and not self.model.is_example
        )

    def show_screening(self, found: Screening) -> None:
        """What a screening has shown of each input, unless the form names another by now."""
        if self.model.text == found.request.model:
            self.settings.note_run(found.request)
            if self.has_saved_detector:
                self.model.tell(f"{found.detector.label} · {short_name(found.model_name)}")
            else:
                classes = counted(len(found.classes), "class", "classes")
                self.model.tell(classes if found.classes else "Needs no labels")
        if self.screened.path == found.path:
            self.screened.tell(counted(found.total, "image"))
        if found.familiar and not found.is_alone and self.familiar.path == found.request.familiar:
            self.familiar.tell(counted(len(found.familiar.images or found.familiar.rows), "image"))

    def show_findings(self, evaluation: Evaluation) -> None:
        """What a run has shown of each input, unless the form names another by now."""
        request, classes = evaluation.request, evaluation.classes
        if self.model.text == request.model:
            with self._as_one_change():
                found = evaluation.description
                self.model_fields.offer(found.architectures, found.variants)
            self.detectors.grey_out(evaluation.obstacles)
            self.settings.note_run(request)
            fact = (
                counted(len(classes.names), "class", "classes") if classes.names else "No classes"
            )
            self.model.tell(
                fact if classes.accuracy is None else f"{classes.accuracy:.0%} accurate"
            )
        sets = dict(zip(request.unfamiliar, evaluation.unfamiliar.values(), strict=False))
        for card in self.unfamiliar.cards:
            if card.path in sets:
                card.tell(_size(sets[card.path]))
        if self.familiar.path == request.familiar:
            self.familiar.tell(_size(evaluation.familiar))

    def take(self, paths: Sequence[Path]) -> None:
        """A model goes to its card, and images to the first that is empty."""
        for path in sorted(paths, key=lambda path: (not is_model(path), path.suffix != ".py")):
            outputs = sets_in(path)
            if is_saved_detector(path):
                self.model.choose(path)
            elif self.is_screening and not is_model(path):
                self._take_to_screen(path, paths)
            elif outputs and (any(outputs) or not self.model.text.endswith(".npz")):
                self.show_request(Request(str(path)))
            elif is_model(path):
                self.model_fields.take(path)
            elif outputs or (self.familiar.text and not self._gives_way(self.familiar, path)):
                self.unfamiliar.add(path)
            else:
                self.familiar.choose(path)

    def _take_to_screen(self, path: Path, paths: Sequence[Path]) -> None:
        """Of two sets, the first is the familiar one. Exported outputs are their own model."""
        sets = [each for each in paths if not (is_model(each) or is_saved_detector(each))]
        if sets_in(path) and not self.has_saved_detector:
            self.model.choose(path)
        (self.screened if path == sets[-1] else self.familiar).choose(path)

    def use_backbone(self) -> None:
        """It was trained on none of the example's images, and so may serve for any."""
        kept, self._keeps_example = self._keeps_example, True
        self.model.choose(BACKBONE)
        self._keeps_example = kept

    def use_model(self, path: Path) -> None:
        """One that was trained here, and so brings its own classes and preprocessing."""
        with self._as_one_change():
            self.model.set(path)
            self.settings.show_request(Request(""))
        self.settings.assign(self.model.text, are_taken=True)

    def keep_example(self, left: Request) -> None:
        """Put its inputs back, wherever the user has given none."""
        self._keeps_example = True
        self.model.set(self.model.text or left.model)
        if not self.familiar.text:
            self.familiar.set(left.familiar)
            self.fit.set(self.fit.path or left.fit)
        self.unfamiliar.set(self.unfamiliar.paths or left.unfamiliar)
        self.screened.set(self.screened.path or EXAMPLE_ARRIVALS)

    def _drop_on_model(self, paths: list[Path]) -> None:
        if len(paths) > 1:  # Such as a Python file and its weights.
            self.take(paths)
        else:
            self.model_fields.take(paths[0])

    def _gives_way(self, card: PathCard, path: Path) -> bool:
        return card.is_example and not (self._keeps_example or is_of_the_example(path))

    def _part_with_example(self) -> None:
        """The user's own input must never be run with the example's unawares."""
        every = self.model, self.familiar, *self.unfamiliar.cards, self.screened
        cards = [card for card in every if card.text]
        lent = [c for c in cards if c.is_example or (c is self.model and self._learned_example)]
        left = Request(self.model.text, self.familiar.path, self.unfamiliar.paths, self.fit.path)
        if self.fit.is_example and not self.familiar.is_example:
            self.fit.set(None)
        if 0 < len(lent) < len(cards) and not self._keeps_example:
            for card in (*lent, self.fit) if self.fit.is_example else lent:
                card.set(None)
            self.unfamiliar.set(self.unfamiliar.paths)
            self.example_left.emit(left)

    def _forget_model(self) -> None:
        self.has_saved_detector = self.model.path is not None and is_saved_detector(self.model.path)
        self._arrange()
        self._learned_example = self.familiar.is_example and model_cache.holds(
            Path(self.model.text)
        )
        if self._detectors_are_preset:
            self._detectors_are_preset = False
            self.detectors.show_choices(None)
        self.detectors.grey_out({})

    @contextmanager
    def _as_one_change(self) -> Iterator[None]:
        with QSignalBlocker(self):
            yield
        self.changed.emit()


def _size(scored: Scored) -> str:
    """Some of the familiar images may have been held out, to fit detectors on."""
    if scored.images is None:
        return f"{len(scored.rows):,} scored"
    return counted(len(scored.images), "image")
