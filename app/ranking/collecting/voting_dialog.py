"""A judge votes in the window, one pair at a time."""

from collections.abc import Callable
from functools import partial
from time import monotonic

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeySequence, QMouseEvent, QShortcut
from PySide6.QtWidgets import QAbstractSlider, QDialog, QStackedWidget, QWidget

from noisescope.app.ranking.views.tasks.side_by_side import SideBySide
from noisescope.app.widgets.controls.basic import ProgressBar, button, label
from noisescope.app.widgets.controls.choosers import Choice
from noisescope.app.widgets.controls.layouts import at_most, card, column, row
from noisescope.app.widgets.theme import Space
from noisescope.engine.errors import InputError
from noisescope.engine.jobs import Lane
from noisescope.engine.ranking.collecting.journal import Journal
from noisescope.engine.ranking.files.contents import Pair

Finder = Callable[[str, str, str | None], Pair]
_SCROLLING = {
    Qt.Key.Key_Up: QAbstractSlider.SliderAction.SliderSingleStepSub,
    Qt.Key.Key_Down: QAbstractSlider.SliderAction.SliderSingleStepAdd,
    Qt.Key.Key_PageUp: QAbstractSlider.SliderAction.SliderPageStepSub,
    Qt.Key.Key_PageDown: QAbstractSlider.SliderAction.SliderPageStepAdd,
}


class VotingDialog(QDialog):
    """A vote is in the journal before the next pair is asked for."""

    def __init__(
        self, parent: QWidget, lane: Lane, journal: Journal, question: str, find: Finder, judge: str
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(journal.round.name)
        self._lane, self._journal, self._find = lane, journal, find
        self.slot: int | None = None  # The one that can be answered now.
        self._shown_at = 0.0
        self._cast: list[int] = []  # By this judge, since they sat down.
        names = journal.round.pairs["judge"].unique(maintain_order=True).to_list()
        self.judge = Choice("Judge", "Who is voting", zip(names, names, strict=True))
        self.judge.select(judge if judge in names else self._next_judge())
        at_most(28, self.judge)
        self.place, self.bar = label(role="muted"), ProgressBar("Pairs done")
        self.sides = SideBySide(lane, is_blind=True)
        self.buttons = [
            button(text, f"Choose this item ({key} arrow)", partial(self._vote, outcome))
            for text, key, outcome in (("←  This one", "left", 1.0), ("This one  →", "right", 0.0))
        ]
        for each, below in zip(self.buttons, self.sides.below, strict=True):
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            below.addWidget(each)
        self.thanks = label(role="figure", wrap=True)
        self.thanks.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.next_button = button("Next judge", "Hand over", self._hand_over, "primary")
        self._stack = QStackedWidget()
        self._stack.addWidget(card(label(question, "figure", wrap=True), (self.sides, 1)))
        self._stack.addWidget(card(None, self.thanks, row(None, self.next_button, None), None))
        self.undo_button = button("Undo", "Take the last vote back (Backspace)", self._undo)
        self.problem = label(role="error", wrap=True)
        self.close_button = button("Close", f"Votes are kept in {journal.path}", self.accept)
        top = row((self.judge, 1), (self.bar, 2), self.place, spacing=Space.CARD)
        foot = row(self.undo_button, (self.problem, 1), self.close_button, spacing=Space.CARD)
        self.setLayout(column(top, (self._stack, 1), foot, spacing=Space.CARD, margin=Space.WIDE))
        self.resize(parent.window().size())  # It hides the ranking from whoever votes.
        self._connect()
        self._sit_down()

    def _connect(self) -> None:
        keys: dict[Qt.Key | QKeySequence.StandardKey, Callable[[], None]] = {
            Qt.Key.Key_Left: partial(self._vote, 1.0),
            Qt.Key.Key_Right: partial(self._vote, 0.0),
            Qt.Key.Key_Backspace: self._undo,
            QKeySequence.StandardKey.Undo: self._undo,
        }
        for key, act in keys.items():
            QShortcut(QKeySequence(key), self, act, autoRepeat=False)
        for key, action in _SCROLLING.items():
            QShortcut(QKeySequence(key), self, partial(self.sides.scroll_both, action))
        self._faces = {
            face: outcome
            for pane, outcome in zip(self.sides.panes, (1.0, 0.0), strict=True)
            for face in pane.faces
        }
        for each in (*self._faces, *self.buttons):
            each.installEventFilter(self)
            each.setCursor(Qt.CursorShape.PointingHandCursor)
        self.judge.chosen.connect(self._sit_down)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The second half of a double click would answer a pair that nobody has seen."""
        if event.type() == QEvent.Type.MouseButtonPress and watched in self._faces:
            if isinstance(event, QMouseEvent) and event.button() == Qt.MouseButton.LeftButton:
                self._vote(self._faces[watched])
            return True
        return event.type() == QEvent.Type.MouseButtonDblClick

    def done(self, result: int) -> None:
        self._lane.discard()
        super().done(result)

    def _next_judge(self) -> str | None:
        round_ = self._journal.round
        waiting = round_.slots.join(round_.votes, ["slot", "judge"], "anti").sort("slot")
        return waiting["judge"][0] if len(waiting) else None

    def _hand_over(self) -> None:
        self.judge.select(self._next_judge())
        self._sit_down()

    def _sit_down(self) -> None:
        self._cast = []
        self._show_next()
        self.setFocus()

    def _show_next(self) -> None:
        judge, pairs = self.judge.value, self._journal.round.pairs
        waiting, total = self._journal.waiting(judge), int((pairs["judge"] == judge).sum())
        done, self.slot = total - len(waiting), None
        self.place.setText(f"{done + 1:,} of {total:,}" if waiting else f"All {total:,} done")
        self.bar.show_fraction(done / total)
        self.undo_button.setEnabled(bool(self._cast))
        self._stack.setCurrentIndex(not waiting)
        if waiting:
            asked = pairs.select("left", "right", "task").row(waiting[0])
            self.sides.show_pair(partial(self._find, *asked), partial(self._take_votes, waiting[0]))
        else:
            self._lane.discard()
            self.thanks.setText(f"Thank you, {judge}. Your votes are saved.")
            self.next_button.setVisible(self._next_judge() is not None)

    def _take_votes(self, slot: int, is_whole: bool) -> None:
        self.slot, self._shown_at = slot if is_whole else None, monotonic()
        for each in self.buttons:
            each.setEnabled(is_whole)

    def _vote(self, outcome: float) -> None:
        if (slot := self.slot) is not None and self._record(
            slot, outcome, monotonic() - self._shown_at
        ):
            self._cast.append(slot)
            self._show_next()

    def _undo(self) -> None:
        if self._cast and self._record(self._cast[-1], None, None):
            self._cast.pop()
            self._show_next()

    def _record(self, slot: int, outcome: float | None, seconds: float | None) -> bool:
        try:
            self._journal.record(slot, outcome, seconds)
        except InputError as error:
            self.problem.setText(str(error))
            return False
        self.problem.clear()
        return True
