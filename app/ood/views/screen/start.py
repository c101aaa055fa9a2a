"""What stands in place of a screening before there is one: the three ways in."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from noisescope.app.ood.commands import USE_BACKBONE, USE_BACKBONE_TIP
from noisescope.app.widgets.controls.basic import button, label
from noisescope.app.widgets.controls.layouts import card, column, panel, row
from noisescope.app.widgets.theme import Space

_WAYS = {
    "With familiar images": "Choose images that you know to be good. They set the threshold, at "
    "the false-alarm rate that you ask for. No unfamiliar ones are needed.",
    "One folder alone": "Leave the familiar images empty, and each image is compared with the "
    "rest of its folder, to find the odd ones out.",
    "With a saved detector": "Choose its file as the model. It brings its own model and threshold.",
}


class StartCard(QWidget):
    def __init__(self, use_backbone: Callable[[], object]) -> None:
        super().__init__()
        self.backbone_button = button(USE_BACKBONE, USE_BACKBONE_TIP, use_backbone)
        text = "A general-purpose backbone needs no training and no labels. It is downloaded once."
        words = column(
            label("No model of your own?", "heading"), label(text, wrap=True), spacing=Space.TIGHT
        )
        self.offer = panel(row((words, 1), self.backbone_button, margin=Space.WIDE), "notice")
        ways = (
            card(label(title, "heading"), label(text, "muted", wrap=True), None)
            for title, text in _WAYS.items()
        )
        across = row(*((each, 1) for each in ways), spacing=Space.CARD)
        self.setLayout(column(across, self.offer, None, spacing=Space.CARD))
