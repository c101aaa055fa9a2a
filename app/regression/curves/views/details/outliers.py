"""The Outliers view: every row, the suspects first. The table and the plot select together."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableView

from noisescope.app.regression.curves.state import CurvesState
from noisescope.app.regression.curves.views.details.detail import Detail
from noisescope.app.regression.curves.views.plot.canvas import Canvas
from noisescope.app.widgets.controls.basic import ElidedLabel, button
from noisescope.app.widgets.controls.layouts import column, panel, row
from noisescope.app.widgets.tables.column import Column
from noisescope.app.widgets.tables.data_table import DataTable
from noisescope.engine.arrays import Ints
from noisescope.engine.progress import Progress
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.explanations import rows

_TIPS = {
    "Row": "As a spreadsheet numbers it",
    "Residual": "From the squared fit without the outliers",
    "t": "The residual, in standard errors",
    "Leverage": "From 0 to 1: how far the point can bend the curve towards itself",
}


class OutliersView(Detail):
    def __init__(self, state: CurvesState, canvas: Canvas) -> None:
        super().__init__(state, canvas)
        self._outcome: Outcome | None = None
        self.table = DataTable("Rows")
        self.table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.table.commands[Qt.Key.Key_Delete] = self._flip
        self.flip_button = button(
            "Leave out", "Leave out the selected rows, or put them back", self._flip
        )
        self.all_button = button(
            "Leave out the outliers", "They stay in sight, as crosses", self._leave_all
        )
        self.back_button = button("Put all back", "Fit every row again", self._put_all_back)
        self.rule = ElidedLabel(rows.RULE, "muted")
        self.rule.is_preview = True
        top = row((self.rule, 1), self.flip_button, self.all_button, self.back_button)
        self.below = panel(column(top, (self.table, 1)))
        self.table.picked.connect(self._pick)
        canvas.selection_changed.connect(self._follow_plot)

    def prepare(self, outcome: Outcome, progress: Progress) -> tuple[Outcome, Ints]:
        return outcome, rows.by_suspicion(outcome)

    def show(self, prepared: tuple[Outcome, Ints] | None) -> None:
        self._outcome, order = prepared or (None, 0)
        columns = _columns(self._outcome) if self._outcome else []
        self.table.fill(columns, order, self._canvas.selected.tolist())
        self._offer()

    @property
    def _is_current(self) -> bool:
        """Whether the table's places are those of the scene's points."""
        points = self._state.scene.points
        return self._outcome is not None and self._outcome.scene.points.x is points.x

    def _pick(self) -> None:
        if self._is_current:
            self._canvas.select(np.array(self.table.selection))

    def _follow_plot(self) -> None:
        if self.table.isVisible():
            if self.table.selection != (selected := self._canvas.selected.tolist()):
                self.table.select(selected)
            self._offer()

    def _offer(self) -> None:
        is_out, selected = self._canvas.points.is_left_out, self._canvas.selected
        self.flip_button.setText(
            "Put back" if len(selected) and is_out[selected].all() else "Leave out"
        )
        self.flip_button.setEnabled(bool(len(selected)))
        self.all_button.setEnabled(self._outcome is not None and bool(len(self._outcome.outliers)))
        self.back_button.setEnabled(bool(is_out.any()))

    def _flip(self) -> None:
        if len(selected := self._canvas.selected) and not self._canvas.dragging:
            self._state.leave_out(
                selected, not self._state.scene.points.is_left_out[selected].all()
            )

    def _leave_all(self) -> None:
        if self._outcome is not None and self._is_current:
            self._state.leave_out(self._outcome.outliers, True)

    def _put_all_back(self) -> None:
        self._state.leave_out(np.arange(len(self._state.scene.points)), False)


def _columns(outcome: Outcome) -> list[Column]:
    scene, measures = outcome.scene, outcome.measures
    points, is_out = scene.points, scene.points.is_left_out
    orders = {
        "Row": np.arange(len(points)),
        "x": points.x,
        "y": points.y,
        "Residual": measures.residuals,
        "t": measures.t,
        "Leverage": measures.leverage,
    }
    widest = {"Row": "0000000", "Label": "Sample 000", "Flag": "left out, moved", "t": "−000.0"}
    widest |= {"Leverage": "0.00", "x": "30 September 2000, 00:00" if points.x_is_date else ""}
    names = rows.headings(outcome)

    def tone(key: int) -> str | None:
        return "muted" if is_out[key] else "problem" if outcome.is_outlier[key] else None

    return [
        Column(
            names.get(title, title),
            partial(rows.cell, outcome, title=title),
            widest.get(title) or "−0.00000e−00",
            _TIPS.get(title, ""),
            numeric=title in orders,
            stretch=2 if title in ("Label", "Flag") else 1,
            optional=int(title in "xy"),
            tone=tone,
            order=orders.get(title),
        )
        for title in rows.TITLES
        if title != "Label" or scene.data.label_title
    ]
