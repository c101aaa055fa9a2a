"""Which method to train, and its settings."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QSpinBox, QWidget

from noisescope.app.ood.inputs.path_card import IMAGES, PathCard
from noisescope.app.widgets.controls.basic import button, check_box, describe, label
from noisescope.app.widgets.controls.choosers import Choice, Slider
from noisescope.app.widgets.controls.layouts import column, form, panel, scrolling
from noisescope.app.widgets.theme import Space
from noisescope.engine.ood import Request
from noisescope.engine.ood.training.methods import METHODS
from noisescope.engine.ood.training.settings import LIKELIHOODS, OUTLIERS, TrainingSettings

_TASKS = {
    "rotation": ("Rotation", "Guess which of four ways the image was turned"),
    "horizontal": ("Horizontal shift", "Guess whether it was moved left or right"),
    "vertical": ("Vertical shift", "Guess whether it was moved up or down"),
}
_WEIGHTS = (0.0, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 5.0)
_EPOCHS = (1, 2, 5, 10, 20, 50, 100)
_RATES = (1e-5, 1e-4, 1e-3, 1e-2, 1e-1)


class TrainingForm(QFrame):
    started, method_changed = Signal(), Signal()

    def __init__(self, fit: PathCard) -> None:
        """`fit` is the sidebar's card for the images to learn from, which this form repeats."""
        super().__init__()
        self.setProperty("role", "card")
        self.method = Choice("Method", "What to train", ((k, m.label) for k, m in METHODS.items()))
        self.summary = label(role="muted", wrap=True)
        self.estimate, self._estimates = label(role="small", wrap=True), dict[str, str]()
        self.images = fit.twin()
        tip = "Unfamiliar images that are in no test set"
        self.auxiliary = PathCard("Auxiliary outliers", tip, IMAGES, "Or drop a folder here")
        self.outliers = Choice("Outliers", "How the outliers are made", OUTLIERS.items())
        self.weight = Slider("Weight λ", "How much the outliers count", _WEIGHTS, "{:g}".format)
        self.tasks = {key: check_box(*texts) for key, texts in _TASKS.items()}
        self.likelihood = Choice(
            "Likelihood",
            "How each pixel is modelled",
            ((key, f"{key.title()} pixels") for key in LIKELIHOODS),
        )
        self.epochs = Choice(
            "Epochs",
            "How many times to go through the images",
            [(None, "Automatic"), *((n, str(n)) for n in _EPOCHS)],
        )
        self.rate = Choice(
            "Rate", "The learning rate", [(None, "Automatic"), *((r, f"{r:g}") for r in _RATES)]
        )
        self.seed = QSpinBox(maximum=9999)
        describe(self.seed, "Seed", "The same seed gives the same model")
        self.start_button = button(
            "Train", "Train it, and add its curve", self.started.emit, "primary"
        )
        self._choices: dict[str, QWidget] = {
            "auxiliary": self.auxiliary,
            "outliers": self.outliers,
            "weight": self.weight,
            "tasks": panel(column(*self.tasks.values(), spacing=Space.HAIR)),
            "likelihood": self.likelihood,
        }
        common = form(("Epochs", self.epochs), ("Rate", self.rate), ("Seed", self.seed))
        fields = column(
            column(label("METHOD", "section"), self.method, self.summary, spacing=Space.TIGHT),
            *(self.images, *self._choices.values(), common, None),
            spacing=Space.CARD,
            margin=Space.USUAL,
        )
        action = column(self.estimate, self.start_button, spacing=Space.TIGHT, margin=Space.USUAL)
        self.setLayout(
            column((scrolling(fields), 1), action, spacing=Space.NONE, margin=Space.TIGHT)
        )
        self.method.chosen.connect(self._show_choices)
        self.weight.select(TrainingSettings.weight)
        for box in self.tasks.values():
            box.setChecked(True)
        self._show_choices()

    def settings(self, request: Request) -> TrainingSettings:
        """Raises InputError for what is missing."""
        return TrainingSettings(
            self.method.value,
            request,
            self.auxiliary.path,
            self.weight.value,
            tuple(key for key, box in self.tasks.items() if box.isChecked()),
            self.likelihood.value,
            self.epochs.value,
            self.rate.value,
            self.seed.value(),
            outliers=self.outliers.value,
        )

    def show_estimates(self, estimates: Mapping[str, str]) -> None:
        self._estimates = dict(estimates)
        self._show_estimate()

    def _show_estimate(self) -> None:
        time = self._estimates.get(self.method.value)
        self.estimate.setText(f"On one core: {time}" if time else "")

    def choose_method(self, key: str) -> None:
        self.method.select(key)
        self._show_choices()

    def show_settings(self, settings: TrainingSettings | None) -> None:
        if settings is None:
            return
        for name in ("method", "outliers", "weight", "likelihood", "epochs", "rate"):
            getattr(self, name).select(getattr(settings, name))
        self.auxiliary.set(settings.auxiliary)
        for key, box in self.tasks.items():
            box.setChecked(key in settings.tasks)
        self.seed.setValue(settings.seed)
        self._show_choices()

    def _show_choices(self) -> None:
        method = METHODS[self.method.value]
        self.summary.setText(method.summary)
        self._show_estimate()
        for name, field in self._choices.items():
            field.setVisible(name in method.choices)
        self.method_changed.emit()
