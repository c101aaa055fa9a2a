"""The settings under More that are true of one model only, and so must not reach the next."""

from typing import Any

from PySide6.QtCore import QObject, Signal

from noisescope.app.ood.inputs.path_card import TEXT, PathCard
from noisescope.app.ood.inputs.preprocessing_fields import PreprocessingFields
from noisescope.app.widgets.controls.basic import line_edit
from noisescope.app.widgets.controls.choosers import Choice
from noisescope.engine.errors import InputError
from noisescope.engine.ood import Request
from noisescope.engine.ood.data.request import OUTPUTS, read_order

_NAMES = "size stretch channels mean std white_level labels output class_order".split()


class ModelSettings(QObject):
    """Its fields are left for the sidebar to place."""

    changed, cleared = Signal(), Signal(Request)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.preprocessing = PreprocessingFields()
        self.labels = PathCard(
            "Class names", "One name a line, or JSON", TEXT, "Or the model’s own"
        )
        outputs = [(None, "Automatic"), *((key, key.capitalize()) for key in OUTPUTS)]
        self.output = Choice("Output", "What the model returns: class scores, or features", outputs)
        tip = "The class folders, in the order of the model’s outputs, between commas"
        self.order = line_edit("Class order", tip, "Automatic")
        self._model, self._are_taken = "", False
        self.labels.changed.connect(self.changed)

    def values(self) -> dict[str, Any]:
        """As a Request takes them. Raises InputError for what is mistyped."""
        return {
            "labels": self.labels.path,
            "output": self.output.value,
            "class_order": read_order(self.order.text()),
            **self.preprocessing.values(),
        }

    def show_request(self, request: Request) -> None:
        self.labels.set(request.labels)
        self.preprocessing.show_request(request)
        self.output.select(request.output)
        names = (f'"{name}"' if "," in name else name for name in request.class_order)
        self.order.setText(", ".join(names))
        self.changed.emit()

    def assign(self, model: str, *, are_taken: bool) -> None:
        """Until they are taken, they are meant for the first model that the user chooses."""
        self._model, self._are_taken = model, are_taken

    def note_run(self, request: Request) -> None:
        self._are_taken |= _has_any(request)

    def follow(self, model: str) -> None:
        """The user has chosen this model."""
        if model == self._model:
            return
        try:
            left = Request("", **self.values())
        except InputError:  # What is mistyped cannot run unnoticed.
            left = Request("")
        if self._are_taken and _has_any(left):
            self.show_request(Request(""))
            self.cleared.emit(left)
        self.assign(model, are_taken=bool(model))


def _has_any(request: Request) -> bool:
    return any(getattr(request, name) != getattr(Request(""), name) for name in _NAMES)
