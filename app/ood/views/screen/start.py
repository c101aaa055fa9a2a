"""What stands in place of a screening before there is one: the three ways in."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from noisescope.app.ood.commands import USE_BACKBONE, USE_BACKBONE_TIP
from noisescope.app.widgets.controls.basic import button, label
from noisescope.app.widgets.controls.layouts import column, panel, row
from noisescope.app.widgets.theme import Space

_WAYS = {
    "With familiar images": "Choose images that you know to be good. They set the threshold, at "
    "the false-alarm rate that you ask for. No unfamiliar ones are needed.",
    "One folder alone": "Leave the familiar images empty, and each image is compared with the "
    "rest of its folder, to find the odd ones out.",
    "With a saved detector": "Choose its file as the model. It brings its own model and threshold.",
}


class StartCard(QFrame):
    def __init__(self, use_backbone: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.backbone_button = button(USE_BACKBONE, USE_BACKBONE_TIP, use_backbone)
        text = "A general-purpose backbone needs no training and no labels. It is downloaded once."
        self.offer = panel(
            column(
                label("No model of your own?", "heading"),
                label(text, "muted", wrap=True),
                row(self.backbone_button, None),
            )
        )
        ways = (
            column(label(title, "heading"), label(text, "muted", wrap=True), spacing=Space.TIGHT)
            for title, text in _WAYS.items()
        )
        self.setLayout(column(*ways, self.offer, None, spacing=Space.PAGE, margin=Space.PAGE))
