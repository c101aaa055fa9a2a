"""The preview for a table of points: which columns, and how their numbers and dates are written."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from noisescope.app.widgets.controls.choosers import Choice
from noisescope.app.widgets.controls.layouts import form, row
from noisescope.app.widgets.tables.dialog import TableDialog
from noisescope.app.widgets.theme import Space
from noisescope.engine.jobs import Lane
from noisescope.engine.phrases import quoted
from noisescope.engine.regression.data.columns import ROW_NUMBER
from noisescope.engine.regression.data.dataset import Columns, Dataset
from noisescope.engine.regression.data.points import spell_date
from noisescope.engine.regression.data.reading import HEADER_NAMES
from noisescope.engine.tables import Source, Table

_AUTOMATIC = (None, "Work it out")


class PointsDialog(TableDialog):
    chosen = Signal(Dataset)

    def __init__(
        self,
        parent: QWidget,
        lane: Lane,
        source: Source,
        table: Table,
        question: str,
        chosen: Columns,
    ) -> None:
        super().__init__(parent, lane, source, table, HEADER_NAMES)
        self._data: Dataset | None = None
        self._given = chosen
        self.accepted.connect(lambda: self.chosen.emit(self._data))
        self.x_column, self.y_column = (
            Choice("x", "The column for x"),
            Choice("y", "The column for y"),
        )
        marks = [_AUTOMATIC, ("point", "Point: 1,234.5"), ("comma", "Comma: 1.234,5")]
        self.decimal = Choice("Decimal mark", "What separates the decimals", marks)
        orders = [
            _AUTOMATIC,
            ("day-first", "Day first: 31/12"),
            ("month-first", "Month first: 12/31"),
        ]
        self.dates = Choice("Dates", "Whether the day or the month comes first", orders)
        columns = form(("x", self.x_column), ("y", self.y_column))
        spelling = form(("Decimal mark", self.decimal), ("Dates", self.dates))
        self.arrange(question, row((columns, 1), (spelling, 1), spacing=Space.PAGE))
        self.decimal.select(table.options.decimal)
        self.dates.select(table.options.dates)
        self._offer_columns(chosen.x, chosen.y)
        for choice in (self.x_column, self.y_column, self.decimal, self.dates):
            choice.chosen.connect(self._try)

    def table_changed(self) -> None:
        self._offer_columns(self.x_column.value, self.y_column.value)

    def _offer_columns(self, x: str | None, y: str | None) -> None:
        for choice, column, more in ((self.x_column, x, [ROW_NUMBER]), (self.y_column, y, [])):
            names = dict.fromkeys([*self.table.columns, *more])
            choice.offer([_AUTOMATIC, *((name, name) for name in names)])
            choice.select(column)
        self.controls.setEnabled(True)
        self._try()

    def _try(self) -> None:
        options = replace(self.table.options, decimal=self.decimal.value, dates=self.dates.value)
        source, table = self.source, replace(self.table, options=options)
        x, y, given = self.x_column.value, self.y_column.value, self._given
        free = set(table.columns) - {x, y}  # Another sheet may lack the other columns.
        also = [each for each in given.also if each in free]
        label = given.label if given.label in free else None
        replicates = [each for each in given.replicates if each in free and y == given.y]
        columns = Columns(x, y, also, given.by if given.by in free else "", label, replicates)
        self.await_answer()
        self.lane.replace(
            lambda progress: Dataset.read(source, table, columns), self._read_back, self.fail
        )

    def _read_back(self, data: Dataset) -> None:
        self._data, points = data, data.points
        assert points.rows is not None
        x = spell_date(points.x[0]) if points.x_is_date else f"{points.x[0]:.12g}"
        number = points.rows[0]
        self.show_preview({points.x_label: "x", points.y_label: "y"})
        self.approve(
            f"Row {number}: {quoted(points.x_label)} is {x}, and {quoted(points.y_label)} is "
            f"{points.y[0]:.12g}.",
            str(points.tally),
        )
