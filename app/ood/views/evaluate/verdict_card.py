"""The verdict on one image that the user has dropped in."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QFrame, QLabel

from noisescope.app.ood.selection import EVALUATE, Selection
from noisescope.app.ood.state import OodState
from noisescope.app.ood.views.roc_plot import RocPlot
from noisescope.app.widgets.controls import file_dialogs
from noisescope.app.widgets.controls.basic import ElidedLabel, icon_button, label
from noisescope.app.widgets.controls.layouts import column, row
from noisescope.app.widgets.gallery import image_of
from noisescope.app.widgets.theme import Space
from noisescope.engine.errors import InputError
from noisescope.engine.jobs import Lane
from noisescope.engine.ood.data.batches import Pixels
from noisescope.engine.ood.screening.saved_detector import SavedDetector, Verdict
from noisescope.engine.phrases import figure, percent, quoted
from noisescope.engine.progress import Progress

_LETTERS, _PICTURE_LINES = 46, 4


class VerdictCard(QFrame):
    """It floats over the plot's lower right corner, and so moves nothing.

    It follows the threshold. A score belongs to one detector, so another must be asked anew.
    """

    failed = Signal(Exception)

    def __init__(self, state: OodState, lane: Lane, plot: RocPlot) -> None:
        super().__init__(plot)
        self.setProperty("role", "notice")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self._state, self._lane, self._plot = state, lane, plot
        self._case: tuple[Path, Selection] | None = None
        self._verdict: Verdict | None = None
        self._picture, self.text = QLabel(), label(wrap=True)
        self.fate, self.file = label(role="heading"), ElidedLabel(role="muted")
        self.close_button = icon_button("x-mark", "Dismiss this verdict", self.clear)
        top = row(column(self.fate, self.file, spacing=Space.NONE), None, self.close_button)
        self._layout = column(
            top, row(column(self._picture, None), (self.text, 1)), margin=Space.USUAL
        )
        self.setLayout(self._layout)
        lane.cancelled.connect(self.clear)
        plot.installEventFilter(self)
        plot.cover = self
        self.hide()

    def browse(self) -> None:
        if path := file_dialogs.ask_file(self, "Try an image"):
            self.ask([path])

    def ask(self, files: Sequence[Path]) -> None:
        if self._state.selection is None or self._state.is_stale or len(files) > 1:
            advice = (
                "For a verdict on one image, first run a model on folders of familiar and "
                "unfamiliar images. Then drop that image alone."
            )
            self.failed.emit(InputError(advice))
        else:
            self._state.look_at(view=EVALUATE)
            self._state.with_the_model(partial(self._judge, files[0]))

    def clear(self) -> None:
        self._case = self._verdict = None
        self._lane.discard()
        self.hide()
        self._plot.update()

    def _judge(self, file: Path) -> None:
        selection = self._state.selection
        assert selection is not None
        self._case, self._verdict = (file, selection), None
        self._picture.clear()
        self.file.setText(file.name)
        self._say("Scoring…", "")
        self._lane.replace(partial(_verdict_on, file, selection), self._take, self._fail)

    def follow(self, selection: Selection) -> None:
        if self._case is None:
            return
        file, before = self._case
        if (before.evaluation, before.result.key) != (selection.evaluation, selection.result.key):
            self._judge(file)
        else:
            self._case = file, selection
            self._spell_out()

    def _take(self, found: tuple[Verdict, Pixels]) -> None:
        self._verdict = found[0]
        ratio = self.devicePixelRatioF()
        side = round(ratio * _PICTURE_LINES * self.fontMetrics().lineSpacing())
        picture = image_of(found[1]).scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio)
        picture.setDevicePixelRatio(ratio)
        self._picture.setPixmap(QPixmap.fromImage(picture))
        self._spell_out()

    def _fail(self, error: Exception) -> None:
        self.clear()
        self.failed.emit(error)

    def _spell_out(self) -> None:
        if self._case is None or (verdict := self._verdict) is None:
            return
        selection = self._case[1]
        result, threshold = selection.result, selection.threshold.value
        fate = "Flagged as unfamiliar" if verdict.score >= threshold else "Passes as familiar"
        above = percent((result.familiar < verdict.score).mean())
        answer = (
            f" The model calls it {quoted(verdict.predicted)}, with "
            f"{percent(verdict.confidence)} confidence."
            if verdict.predicted
            else ""
        )
        self._say(
            fate,
            f"{result.detector.label} scores it {figure(verdict.score)}, above {above} of the "
            f"familiar images. The threshold is {figure(threshold)}.{answer}",
        )

    def _say(self, fate: str, text: str) -> None:
        self.fate.setText(fate)
        self.text.setText(text)
        self.show()
        self._place()

    def _place(self) -> None:
        room = self._plot.area.toRect().adjusted(Space.USUAL, 0, -Space.USUAL, -Space.USUAL)
        width = min(_LETTERS * self.fontMetrics().horizontalAdvance("x"), room.width())
        self._layout.activate()  # It has not yet heard of the new text.
        self.resize(width, max(self.heightForWidth(width), self.minimumSizeHint().height()))
        self.move(room.bottomRight() - self.rect().bottomRight())
        self._plot.update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and not self.isHidden():
            self._place()
        return False


def _verdict_on(file: Path, selection: Selection, progress: Progress) -> tuple[Verdict, Pixels]:
    saved = SavedDetector.of(selection.evaluation, selection.threshold)
    try:
        view = saved.view_of(file)
    except InputError as error:
        raise InputError(f"{file} could not be read. {error}") from error
    return saved.check([file], progress=progress)[0], view
