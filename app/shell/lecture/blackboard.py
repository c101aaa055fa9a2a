"""Where a demonstration is shown, in place of the tab that it belongs to."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QStackedWidget, QWidget

from noisescope.app.widgets.controls.choosers import Slider
from noisescope.app.widgets.controls.layouts import clear, column, row
from noisescope.app.widgets.page.headline import Headline
from noisescope.app.widgets.page.lesson_card import LessonCard
from noisescope.app.widgets.page.tab import Tab
from noisescope.app.widgets.plots.chart_view import ChartView
from noisescope.app.widgets.tables.column import Column
from noisescope.app.widgets.tables.data_table import DataTable
from noisescope.app.widgets.theme import Space
from noisescope.engine.chart import Chart
from noisescope.engine.demonstration import Board, Demonstration, Handle, Values
from noisescope.engine.document import Field, Listing
from noisescope.engine.gauge import Mark
from noisescope.engine.jobs import Lane
from noisescope.engine.lesson import Lesson, Place
from noisescope.engine.progress import Progress

_MOST_FIGURES, _DIAL_PLACES, _KEY_STEPS = 2, 3, 40
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class Blackboard(QWidget):
    step_asked, closed = Signal(str, str), Signal()

    def __init__(self, lane: Lane) -> None:
        super().__init__()
        self._lane = lane
        self._shown: tuple[Demonstration, Place, Tab] | None = None
        self.values: Values = {}
        self.board: Board | None = None
        self._held = 0  # The handle that a drag or an arrow key moves.
        self.headline, self.card = Headline(), LessonCard()
        self.panes = [_Pane() for _ in range(_MOST_FIGURES)]
        self.dials: dict[str, Slider] = {}
        self._dials = row(spacing=Space.ROOM)
        figures = row(*((pane, 1) for pane in self.panes))
        self.setLayout(column(self.headline, self.card, (figures, 1), self._dials))
        self.setContentsMargins(Space.WIDE, Space.USUAL, Space.WIDE, Space.TIGHT)
        self.plot = self.panes[0].chart.plot
        self.plot.installEventFilter(self)
        self.card.closed.connect(self.closed)
        self.card.steps.chosen.connect(self._ask_for)

    @property
    def place(self) -> Place:
        assert self._shown is not None
        return self._shown[1]

    def _ask_for(self, step: str) -> None:
        self.step_asked.emit(self.place[0], step)

    def show_lesson(
        self, lesson: Lesson[Demonstration], place: Place, page: Tab, values: Values
    ) -> None:
        """`values` take the place of those that the step starts with."""
        shown = lesson.steps[place[1]].at(**values)
        if lesson is not self.card.lesson:  # The old figures must not stand under the new words.
            self._show(Board("", ()))
            self._offer(shown)
        self._shown, self.values, self._held = (shown, place, page), shown.start, 0
        self.card.show_lesson(lesson, place[1])
        for key, slider in self.dials.items():
            slider.select(shown.start[key])
        can_drag = bool(shown.handles)
        self.plot.setFocusPolicy(Qt.FocusPolicy.StrongFocus if can_drag else Qt.FocusPolicy.NoFocus)
        self.plot.setCursor(
            Qt.CursorShape.OpenHandCursor if can_drag else Qt.CursorShape.ArrowCursor
        )
        self.plot.setToolTip("Drag a ringed point, or use the arrows and Space" if can_drag else "")
        self._lane.discard()
        self._set({})

    def _offer(self, shown: Demonstration) -> None:
        clear(self._dials)
        self.dials = {d.key: Slider(d.title, d.title, d.stops, d.spell) for d in shown.dials}
        for key, slider in self.dials.items():
            slider.moved.connect(partial(self._follow, key))
            self._dials.addWidget(slider, 1)
        self._dials.addStretch(max(0, _DIAL_PLACES - len(self.dials)))

    def _follow(self, key: str) -> None:
        self._set({key: self.dials[key].value})

    def _set(self, changes: Values) -> None:
        assert self._shown is not None
        shown, _, page = self._shown
        self.values = values = {**self.values, **changes}
        self._lane.follow(lambda progress: shown.draw(values), self._show, page.show_error)

    def _show(self, board: Board) -> None:
        self.board = board
        self.headline.setText(board.headline)
        for place, pane in enumerate(self.panes):
            pane.setVisible(place < max(len(board.figures), 1))
            pane.show_figure(board.figures[place] if place < len(board.figures) else None)

    def save_file(
        self, write: Callable[[Path, Progress], None], path: Path, *, say: Callable[[str], None]
    ) -> None:
        assert self._shown is not None
        page = self._shown[2]
        self._lane.follow(partial(write, path), lambda _: say(f"Saved {path}."), page.show_error)

    # Dragging.

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (handles := self._shown[0].handles if self._shown else ()):
            return False
        if isinstance(event, QMouseEvent) and event.buttons() & Qt.MouseButton.LeftButton:
            if event.type() != QEvent.Type.MouseMove:
                self._held = self._nearest(handles, event.position())
            self._set(handles[self._held].moved_to(*self.plot.to_data(event.position())))
            return True
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            return self._press(handles, Qt.Key(event.key()))
        return False

    def _nearest(self, handles: Sequence[Handle], pixel: QPointF) -> int:
        places = (self.plot.to_pixel(*each.place(self.values)) for each in handles)
        return int(np.argmin([(place - pixel).manhattanLength() for place in places]))

    def _press(self, handles: Sequence[Handle], key: Qt.Key) -> bool:
        if key == Qt.Key.Key_Space:
            self._held = (self._held + 1) % len(handles)
        elif key in _ARROWS:
            held, limits = handles[self._held], np.array(self.plot.limits)
            step = np.multiply(_ARROWS[key], np.diff(limits).ravel() / _KEY_STEPS)
            self._set(held.moved_to(*np.clip(held.place(self.values) + step, *limits.T).tolist()))
        return key == Qt.Key.Key_Space or key in _ARROWS


class _Pane(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.chart, self.table, self._blank = ChartView(), DataTable("Table"), QWidget()
        self.table.setProperty("role", "board")
        self._stack = QStackedWidget()
        for each in (self._blank, self.chart, self.table):
            self._stack.addWidget(each)
        self.setLayout(column(self._stack, margin=Space.USUAL))

    def show_figure(self, figure: Chart | Listing | None) -> None:
        if isinstance(figure, Chart):
            self.chart.set_chart(figure)
            self._stack.setCurrentWidget(self.chart)
        elif figure is not None:
            cells = zip(figure.fields, zip(*figure.rows, strict=True), strict=True)
            self.table.fill([_column(*each) for each in cells], len(figure.rows))
            self._stack.setCurrentWidget(self.table)
            self._spread_rows()
        else:
            self._stack.setCurrentWidget(self._blank)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._spread_rows()

    def _spread_rows(self) -> None:
        """A few rows fill the height, as a chart would."""
        line = self.table.fontMetrics().lineSpacing()
        room = (self.height() - 3 * line) // max(len(self.table.keys), 1)
        self.table.verticalHeader().setDefaultSectionSize(min(max(room, line), 4 * line))


def _column(field: Field, cells: Sequence[str | Mark]) -> Column:
    texts = [cell if isinstance(cell, str) else f"{cell.value:.3g}" for cell in cells]
    marks = [cell for cell in cells if isinstance(cell, Mark)]
    return Column(
        *(field.title, texts.__getitem__, max(texts, key=len)),
        numeric=field.numeric,
        stretch=round(field.share),
        scale=field.scale,
        mark=marks.__getitem__ if marks else None,
    )
