"""The model, and what only some models need: weights for its code, or a choice of network."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from noisescope.app.ood.inputs.path_card import MODEL, WEIGHTS, PathCard
from noisescope.app.widgets.controls.basic import line_edit
from noisescope.app.widgets.controls.choosers import Choice
from noisescope.app.widgets.controls.layouts import column, panel
from noisescope.app.widgets.theme import Space
from noisescope.engine.ood import Request
from noisescope.engine.ood.data.request import BACKBONE_SIZE, read_arguments
from noisescope.engine.ood.model_files.location import is_code

USE_BACKBONE = f"Use DINOv2 ({BACKBONE_SIZE})"
USE_BACKBONE_TIP = "A general-purpose backbone, downloaded once from the Hugging Face hub"


class ModelFields(QWidget):
    """`architecture` is left for the sidebar to place, under More."""

    def __init__(self) -> None:
        super().__init__()
        tip = "A model file or folder, a hub name such as timm/resnet18.a1_in1k, or exported logits"
        self.card = PathCard("Model", tip, MODEL, "Or drop its file here")
        self.weights = PathCard(
            "Weights", "For the network in the Python file", WEIGHTS, "Or the file beside it"
        )
        self.arguments = line_edit(
            "Arguments", "For its class, as JSON", 'Arguments: {"width": 32}'
        )
        self.architecture = line_edit(
            "Network", "For bare weights: a torchvision or timm name", "Recognised"
        )
        self.candidates = Choice(
            "Architecture", "The networks that the weights fit, likeliest first"
        )
        self.variant = Choice("Weights", "The checkpoint has several sets, such as raw and EMA")
        self._code = panel(column(Space.TIGHT, self.weights, self.arguments, spacing=Space.TIGHT))
        parts = self.card, self._code, self.candidates, self.variant
        self.setLayout(column(*parts, spacing=Space.TIGHT))
        self.card.changed.connect(self._forget)
        self._forget()

    def values(self) -> dict[str, Any]:
        """As a Request takes them. Raises InputError for what is mistyped."""
        has_code = is_code(self.card.text)
        return {
            "model": self.card.text,
            "architecture": self.architecture.text().strip() or self.candidates.value,
            "weights": self.weights.path if has_code else None,
            "arguments": read_arguments(self.arguments.text() if has_code else ""),
            "variant": self.variant.value,
        }

    def show_request(self, request: Request) -> None:
        self.card.set(request.model)
        self._forget()
        self.weights.set(request.weights)
        self.arguments.setText(json.dumps(request.arguments) if request.arguments else "")
        self.architecture.setText(request.architecture or "")
        self.variant.offer((name, name) for name in filter(None, [request.variant]))

    def offer(self, architectures: Sequence[str], variants: Sequence[str] = ()) -> None:
        """The choices that opening the model has turned up."""
        for choice, names in ((self.candidates, architectures), (self.variant, variants)):
            chosen = choice.value
            choice.offer((name, name) for name in (names if len(names) > 1 else ()))
            choice.select(chosen)
            choice.setVisible(len(names) > 1)
        if len(architectures) > 1 and self.architecture.text() in architectures:
            self.candidates.select(self.architecture.text())  # Or the text would overrule the list.
            self.architecture.clear()

    def take(self, path: Path) -> None:
        """A Python file and its weights may be dropped in either order."""
        if is_code(self.card.text) and not is_code(str(path)) and not self.weights.text:
            self.weights.choose(path)
            return
        awaited = self.card.path if is_code(str(path)) and self.wants_code else None
        self.card.choose(path)
        self.weights.set(awaited)

    def _forget(self) -> None:
        self.wants_code = False  # The model's weights fit no known network.
        self._code.setVisible(is_code(self.card.text))
        self.architecture.clear()
        self.weights.set(None)
        self.offer(())
