"""The inputs of the Out of distribution tab."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QLineEdit

from noisescope.app.ood.path_field import PathField
from noisescope.app.widgets.controls import Choice, Fold, button, check_box, label, line_edit
from noisescope.app.widgets.layouts import column, form, panel
from noisescope.engine.errors import InputError
from noisescope.engine.ood import Request
from noisescope.engine.ood.detectors import DETECTORS
from noisescope.engine.ood.request import DEVICES, MODEL_SUFFIXES
from noisescope.engine.phrases import quoted

_MODEL_FILES = (
    f"Models ({' '.join(f'*{suffix}' for suffix in MODEL_SUFFIXES)} config.json);;All files (*)"
)
_FROM_MODEL = "From the model"


class Sidebar(QObject):
    run_requested = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.model = PathField(
            "Model",
            "A model file, a timm folder, or a hub name such as timm/resnet18.a1_in1k",
            "File or hub name",
            _MODEL_FILES,
        )
        self.familiar = PathField(
            "Familiar images",
            "In-distribution: like those the model was trained on",
            "In-distribution folder",
        )
        self.unfamiliar = PathField(
            "Unfamiliar images", "Out-of-distribution: what the model should notice", "OOD folder"
        )
        self.detectors = {key: check_box(d.label, d.summary) for key, d in DETECTORS.items()}
        self.run_button = button(
            "Run", "Run the model on both sets of images", self.run_requested.emit, "primary"
        )

        self.fit = PathField(
            "Images to fit on",
            "Familiar images for Mahalanobis to learn from",
            "Half of the familiar",
            role="",
        )
        self.architecture = line_edit(
            "Architecture", "For bare weights: a torchvision or timm name", "e.g. resnet18"
        )
        self.side = line_edit("Size", "The side of the model's input, in pixels", _FROM_MODEL)
        self.channels = Choice(
            "Channels",
            "Grey or colour input",
            [(None, _FROM_MODEL), (1, "1: grey"), (3, "3: colour")],
        )
        self.mean = line_edit(
            "Mean", "Subtracted from pixels in 0–1: one number, or three", _FROM_MODEL
        )
        self.std = line_edit(
            "Std", "Divides the pixels after that: one number, or three", _FROM_MODEL
        )
        devices = [(name, "Automatic" if name == "auto" else name.upper()) for name in DEVICES]
        self.device = Choice("Device", "Automatic is CUDA, else Apple's MPS, else the CPU", devices)
        fields = form(
            ("Network", self.architecture),
            ("Size", self.side),
            ("Channels", self.channels),
            ("Mean", self.mean),
            ("Std", self.std),
            ("Device", self.device),
        )
        self.more = Fold(
            "More", "Preprocessing, architecture and device", panel(column(fields, self.fit))
        )

        self.required = (self.model, self.familiar, self.unfamiliar)
        detectors = column(label("Detectors", "heading"), *self.detectors.values(), spacing=4)
        self.layout = column(
            *self.required, detectors, self.run_button, self.more, None, spacing=12
        )
        for box in self.detectors.values():
            box.setChecked(True)
        for field in self.required:
            field.edit.returnPressed.connect(self.run_requested)

    def request(self) -> Request:
        """Raises InputError for what is missing or mistyped."""
        familiar, unfamiliar = self.familiar.path, self.unfamiliar.path
        if not (self.model.text and familiar and unfamiliar):
            raise InputError("Choose a model, familiar images and unfamiliar images first.")
        size = self.side.text().strip()
        if size and not size.isdecimal():
            raise InputError(f"The size must be a whole number of pixels, not {quoted(size)}.")
        return Request(
            self.model.text,
            familiar,
            (unfamiliar,),
            fit=self.fit.path,
            detectors=tuple(key for key, box in self.detectors.items() if box.isChecked()),
            architecture=self.architecture.text().strip() or None,
            size=int(size) if size else None,
            channels=self.channels.value,
            mean=_numbers(self.mean),
            std=_numbers(self.std),
            device=self.device.value,
        )

    def show_request(self, request: Request) -> None:
        """Fill in a model and its images, and clear whatever was set for another model."""
        for field, value in zip(
            self.required, (request.model, request.familiar, *request.unfamiliar), strict=True
        ):
            field.edit.setText(str(value))
        for edit in (self.fit.edit, self.architecture, self.side, self.mean, self.std):
            edit.clear()
        self.channels.select(None)
        for box in self.detectors.values():
            box.setChecked(True)


def _numbers(edit: QLineEdit) -> tuple[float, ...] | None:
    """Takes "0.5 0.5 0.5" or a pasted "[0.5, 0.5, 0.5]", and a decimal comma where there is no
    point."""
    text = edit.text().strip(" []()")
    text = text.replace(",", " ") if "." in text else text.replace(", ", " ").replace(",", ".")
    try:
        return tuple(map(float, text.split())) or None
    except ValueError:
        raise InputError(
            f"The {edit.accessibleName().lower()} must be numbers such as 0.485 0.456 0.406, "
            f"not {quoted(edit.text())}."
        ) from None
