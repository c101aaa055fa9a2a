"""The Parameters view: each with its interval under each loss, and x read back from a y."""

import re

from noisescope.app.regression.curves.state import CurvesState
from noisescope.app.regression.curves.views.details.detail import Detail
from noisescope.app.regression.curves.views.details.texts import text_columns
from noisescope.app.regression.curves.views.plot.canvas import Canvas
from noisescope.app.widgets.controls.basic import ElidedLabel, label, line_edit
from noisescope.app.widgets.controls.layouts import at_most, column, panel, row
from noisescope.app.widgets.tables.data_table import DataTable
from noisescope.engine.errors import InputError
from noisescope.engine.progress import Progress
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.diagnostics.readback import read_back
from noisescope.engine.regression.explanations.equations import (
    parameters_of,
    r_squared,
    reading_in_words,
    with_interval,
)

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class ParametersView(Detail):
    def __init__(self, state: CurvesState, canvas: Canvas) -> None:
        super().__init__(state, canvas)
        self._typed, self._losses = "", list[str]()
        self.table = DataTable("Parameters")
        self.height = line_edit("y to read back", "One measured y, whose x is wanted", "y")
        at_most(12, self.height)
        self.reading, self.doubt = ElidedLabel(), ElidedLabel(role="muted")
        self.reading.is_preview = self.doubt.is_preview = True
        reader = row(label("Read x back from"), self.height, (self.reading, 1))
        self.below = panel(column(self.doubt, (self.table, 1), reader))
        self.height.textEdited.connect(self._ask)
        self.table.picked.connect(lambda key: state.select_loss(self._losses[key]))

    def _ask(self, text: str) -> None:
        self._typed = text.strip().replace("−", "-")
        self.asked.emit()

    def prepare(self, outcome: Outcome, progress: Progress) -> tuple[Outcome, list[list[str]], str]:
        rows = [
            [
                fit.loss.label,
                *map(with_interval, parameters_of(fit, outcome)),
                r_squared(fit, outcome),
            ]
            for fit in outcome.shown
        ]
        return outcome, rows, _read(self._typed, outcome) if self._typed else ""

    def show(self, prepared: tuple[Outcome, list[list[str]], str] | None) -> None:
        if prepared is None:
            self.table.fill([], 0)
            self.reading.setText("")
            self.doubt.setText("")
            return
        outcome, rows, reading = prepared
        focus, self._losses = outcome.focus, [fit.loss.key for fit in outcome.shown]
        titles = ["Loss", *(each.name for each in parameters_of(focus, outcome)), "R²"]
        columns = text_columns(titles, rows, [fit.loss.tone for fit in outcome.shown])
        selected = [key for key, fit in enumerate(outcome.shown) if fit is focus]
        self.table.fill(columns, len(rows), selected)
        self.reading.setText(reading)
        usual = f"95% intervals. The band is {focus.loss.label}'s; click another loss for its own."
        self.doubt.setText(outcome.uncertainty(focus).doubt or usual)


def _read(typed: str, outcome: Outcome) -> str:
    if _EITHER_WAY.fullmatch(typed):
        return f"Type {typed.replace(',', '')} or {typed.replace(',', '.')}."
    if not _NUMBER.fullmatch(typed):
        return "Type a number."
    fit, y = outcome.focus, float(typed.replace(",", "."))
    try:
        readings = read_back(y, outcome.uncertainty(fit), outcome.screening)
    except InputError as error:
        return str(error)
    return f"{fit.loss.label}: x = {reading_in_words(readings, outcome.scene.points)}"
