"""In lecture mode, a strip that borrows the few controls that a scene needs from its sidebar."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from noisescope.app.widgets.controls.layouts import row
from noisescope.app.widgets.theme import Space

_PLACES = 5  # Fewer controls than this are no wider for it.


class LectureStrip(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self._row = row(spacing=Space.PAGE)
        self._stand_ins: dict[QWidget, QWidget] = {}
        self._whole = row(self._row, None)
        self.setLayout(self._whole)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def borrow(self, controls: Sequence[QWidget]) -> None:
        """Those that it had go back first."""
        if list(controls) == list(self._stand_ins):
            return
        for control, stand_in in self._stand_ins.items():
            self._row.removeWidget(control)
            _swap(stand_in, control)
            stand_in.deleteLater()
        self._stand_ins = {control: QWidget() for control in controls}
        for control, stand_in in self._stand_ins.items():
            _swap(control, stand_in)
            self._row.addWidget(control, 1)
            control.show()
        self._whole.setStretch(0, len(controls))
        self._whole.setStretch(1, max(0, _PLACES - len(controls)))
        self.setVisible(bool(controls))


def _swap(old: QWidget, new: QWidget) -> None:
    owner = old.parentWidget()
    layout = owner.layout() if owner else None
    assert layout is not None
    layout.replaceWidget(old, new)
    old.hide()
    new.show()
