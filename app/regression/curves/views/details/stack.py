"""Puts a view's parts in the places of the plot and the cards, and keeps it up to date."""

from importlib import import_module

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from noisescope.app.regression.curves.state import CurvesState
from noisescope.app.regression.curves.views.details.detail import Detail
from noisescope.app.regression.curves.views.plot.canvas import Canvas
from noisescope.app.widgets.controls.layouts import column
from noisescope.app.widgets.controls.messages import explain
from noisescope.engine.errors import InputError
from noisescope.engine.jobs import Lane
from noisescope.engine.regression.diagnostics.headline import Finding

# Each is a module here with a class, imported late so that the first plot does not wait for it.
_VIEWS = {
    "parameters": "ParametersView",
    "residuals": "ResidualsView",
    "outliers": "OutliersView",
    "groups": "GroupsView",
}


class Details(QWidget):
    """`found` gives a headline in place of the usual one."""

    found = Signal(Finding)

    def __init__(
        self, state: CurvesState, canvas: Canvas, lane: Lane, plot: QWidget, cards: QWidget
    ) -> None:
        super().__init__()
        self._state, self._canvas, self._lane, self._usual = state, canvas, lane, (plot, cards)
        self.views: dict[str, Detail] = {}
        self._front: Detail | None = None
        self._column, self._parts = column((plot, 3), cards), [plot, cards]
        self.setLayout(self._column)
        lane.cancelled.connect(lambda: self._fail(InputError("Cancelled. Any change restarts it.")))

    def bring(self, key: str) -> None:
        if key in _VIEWS and key not in self.views:
            self._build(key)
        if (view := self.views.get(key)) is not self._front:
            self._front = view
            self._lane.discard()
            above, below = self._usual
            wanted = (view.above or above, view.below or below) if view else self._usual
            for part in sorted(self._parts, key=wanted.__contains__):
                part.setVisible(part in wanted)
            if view is not None:
                view.show(None)

    def _build(self, key: str) -> None:
        kind = getattr(import_module(f"{__package__}.{key}"), _VIEWS[key])
        self.views[key] = view = kind(self._state, self._canvas)
        for part, place, stretch in ((view.above, 0, 3), (view.below, -1, 2)):
            if part is not None:
                self._column.insertWidget(place, part, stretch)
                self._parts.append(part)
        view.asked.connect(self.refresh)
        view.found.connect(self.found)

    def refresh(self) -> None:
        if (view := self._front) is None:
            return
        if (work := view.work()) is None:
            self._lane.discard()
            view.show(None)
        else:
            self._lane.follow(work, view.show, self._fail)

    def _fail(self, error: Exception) -> None:
        if self._front is not None:
            self._front.show(None)
            self.found.emit(Finding(explain(error)))
