"""Each loss's line, name and equation, under the plot."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from noisescope.app.regression.equations import equation
from noisescope.app.widgets.controls import ElidedLabel, label, plain_tip
from noisescope.app.widgets.layouts import column, row
from noisescope.app.widgets.legend import Swatch
from noisescope.engine.regression import Fits, Points
from noisescope.engine.regression.losses import LOSSES


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.equations = {key: ElidedLabel(role="muted") for key in LOSSES}
        entries = row(10, spacing=12)
        for tone, loss in enumerate(LOSSES.values()):
            name = label(loss.label, "heading")
            name.setToolTip(plain_tip(loss.summary))
            text = self.equations[loss.key]
            text.elide = Qt.TextElideMode.ElideRight
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            entries.addLayout(column(row(Swatch(tone), (name, 1)), text, spacing=2), 1)
        self.setLayout(entries)

    def set_fits(self, fits: Fits | None, points: Points) -> None:
        for key, text in self.equations.items():
            text.setText("" if fits is None else equation(fits.by_loss[key], points))
