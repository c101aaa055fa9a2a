"""The check of this computer, as a text to paste into a bug report."""

from PySide6.QtGui import QFontDatabase, QHideEvent
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QWidget

from noisescope.app.widgets.controls.basic import ElidedLabel, ProgressBar, button
from noisescope.app.widgets.controls.layouts import column, panel, row
from noisescope.app.widgets.controls.messages import explain
from noisescope.app.widgets.theme import Space
from noisescope.engine.jobs import Lane
from noisescope.engine.progress import Progress


class Doctor(QDialog):
    def __init__(self, parent: QWidget, lane: Lane) -> None:
        super().__init__(parent)
        self.setWindowTitle("Check this computer")
        self._lane, self.status, self._bar = (
            lane,
            ElidedLabel(role="muted"),
            ProgressBar("Checking"),
        )
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setAccessibleName("The findings")
        self.text.setPlaceholderText("Running the example and a few steps of training…")
        family = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.text.setStyleSheet(f"font-family: '{family}'")
        self.copy_button = button("Copy", "Put this text on the clipboard", self._copy, "primary")
        close = button("Close", "Close this window", self.accept)
        foot = row((self.status, 2), (self._bar, 1), self.copy_button, close)
        card = panel(column(self.text, margin=Space.USUAL), "card")
        self.setLayout(column((card, 1), foot, spacing=Space.CARD, margin=Space.WIDE))
        self.resize(720, 520)
        lane.progressed.connect(self._show_progress)

    def check(self) -> None:
        self._show("")
        self._lane.replace(_diagnose, self._show, lambda error: self._show(explain(error)))
        self.open()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # Not when the window is only minimised.
            self._lane.discard()

    def _show_progress(self, text: str, fraction: float | None) -> None:
        self.status.setText(f"{text}…")
        self._bar.show_fraction(fraction)

    def _show(self, text: str) -> None:
        self.text.setPlainText(text)
        self.status.setText("")
        self._bar.setVisible(not text)
        self.copy_button.setEnabled(bool(text))

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.text.toPlainText())
        self.status.setText("Copied.")


def _diagnose(progress: Progress) -> str:
    from noisescope.engine.ood.reports.doctor import diagnose

    return diagnose("auto", progress).text
