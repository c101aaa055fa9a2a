"""The verdict on one image that the user has dropped in."""

from pathlib import Path

from PySide6.QtWidgets import QFrame, QLabel

from noisescope.app.ood.gallery import pixmap_of
from noisescope.app.ood.selection import Selection
from noisescope.app.widgets.controls import button, label
from noisescope.app.widgets.layouts import row
from noisescope.engine.ood.decoded import Pixels
from noisescope.engine.ood.guard import Verdict
from noisescope.engine.phrases import figure, percent, quoted


class VerdictCard(QFrame):
    """It follows the threshold. A score belongs to one detector, so another must be asked anew."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "lesson")
        self.file: Path | None = None
        self._verdict: Verdict | None = None
        self._picture, self.text = QLabel(), label(wrap=True)
        self.close_button = button("✕", "Dismiss this verdict", self.clear, "quiet")
        self.setLayout(row(self._picture, 4, (self.text, 1), self.close_button, margin=6))
        self.hide()

    def clear(self) -> None:
        self.file = self._verdict = None
        self.hide()

    def await_verdict(self, file: Path) -> None:
        self.file, self._verdict = file, None
        self._picture.clear()
        self.text.setText(f"Scoring {file.name}…")
        self.show()

    def show_verdict(self, verdict: Verdict, pixels: Pixels, selection: Selection) -> None:
        if self.file is not None:
            self._verdict = verdict
            self._picture.setPixmap(pixmap_of(pixels, 44, self.devicePixelRatioF()))
            self.follow(selection)

    def follow(self, selection: Selection) -> None:
        if self.file is not None and (verdict := self._verdict) is not None:
            result, threshold = selection.result, selection.threshold.value
            fate = (
                "is flagged as unfamiliar" if verdict.score >= threshold else "passes as familiar"
            )
            above = percent((result.familiar < verdict.score).mean())
            answer = (
                f" The model calls it {quoted(verdict.predicted)}, with "
                f"{percent(verdict.confidence)} confidence."
            )
            self.text.setText(
                f"{self.file.name} {fate}. {result.detector.label} scores it "
                f"{figure(verdict.score)}, above {above} of the familiar images, and the threshold "
                f"is {figure(threshold)}.{answer if verdict.predicted else ''}"
            )
