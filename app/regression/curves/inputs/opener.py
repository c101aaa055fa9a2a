"""From a file to points, asking where it must."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from noisescope.app.regression.curves.state import CurvesState
from noisescope.app.widgets.controls.messages import Remedy
from noisescope.app.widgets.page.page import Page
from noisescope.engine.errors import InputError
from noisescope.engine.jobs import Lane
from noisescope.engine.progress import Progress
from noisescope.engine.regression.data.dataset import Columns, Dataset
from noisescope.engine.regression.data.reading import open_table
from noisescope.engine.regression.diagnostics.hints import hint_for
from noisescope.engine.tables import Question, Source, Table


class Opener(QObject):
    gave_up = Signal()

    def __init__(self, page: Page, state: CurvesState, lane: Lane) -> None:
        super().__init__(page)
        self._page, self._state, self._lane = page, state, lane
        lane.cancelled.connect(self.gave_up)

    def browse(self) -> None:
        self._page.pick_files("Open a table of points", self._page.open)

    def open(self, source: Source) -> None:
        take = partial(self._take, source)
        self._lane.replace(partial(open_table, source, None), take, self._page.show_error)

    def read_again(self) -> None:
        data = self._state.scene.data
        if data.source and data.table:
            take = partial(self._take, data.source, columns=data.chosen)
            work = partial(open_table, data.source, data.table.options)
            self._lane.replace(work, take, self._page.show_error)

    def review(self) -> None:
        data = self._state.scene.data
        if data.source and data.table:
            question = f"This is how {data.name} is read."
            self._ask(data.source, data.table, question, data.chosen)

    def change_columns(self, **changes: Any) -> None:
        self.use_columns(replace(self._state.scene.data.chosen, **changes))

    def use_columns(self, columns: Columns) -> None:
        data = self._state.scene.data
        if data.source and data.table:
            self._take(data.source, data.table, columns)

    def _take(self, source: Source, table: Table, columns: Columns | None = None) -> None:
        def failed(error: Exception) -> None:
            self.gave_up.emit()
            ask = partial(self._ask, source, table, str(error), columns or Columns())
            if isinstance(error, Question):
                ask()
            elif isinstance(error, InputError):
                remedy = Remedy("Look at it…", "Preview the table and choose", ask)
                self._page.problem.say(str(error), remedy)
            else:
                self._page.show_error(error)

        def read(_: Progress) -> Dataset:
            hint_for(data := Dataset.read(source, table, columns))
            return data

        self._lane.replace(read, self._deliver, failed)

    def _deliver(self, data: Dataset) -> None:
        self._page.opened.emit(data.source)
        self._state.open(data)

    def _ask(self, source: Source, table: Table, question: str, columns: Columns) -> None:
        from noisescope.app.regression.curves.inputs.points_dialog import PointsDialog  # Slow.

        dialog = PointsDialog(self._page, self._lane, source, table, question, columns)
        dialog.chosen.connect(self._deliver)
        dialog.open()
