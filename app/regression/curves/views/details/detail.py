"""What the views beside Fit have in common."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from noisescope.app.regression.curves.state import CurvesState
from noisescope.app.regression.curves.views.plot.canvas import Canvas
from noisescope.engine.progress import Progress
from noisescope.engine.regression.diagnostics.headline import Finding
from noisescope.engine.regression.diagnostics.outcome import Outcome


class Detail(QObject):
    """`above` takes the place of the plot, and `below` that of the losses' cards.

    `asked` is sent when it wants its work done again, and `found` gives a headline of its own.
    """

    asked = Signal()
    found = Signal(Finding)
    above: QWidget | None = None
    below: QWidget | None = None

    def __init__(self, state: CurvesState, canvas: Canvas) -> None:
        super().__init__(state)
        self._state, self._canvas = state, canvas

    def work(self) -> Callable[[Progress], Any] | None:
        """For a worker to do, if there is anything to show."""
        outcome = self._state.outcome
        return None if outcome is None else partial(self.prepare, outcome)

    def prepare(self, outcome: Outcome, progress: Progress) -> Any:
        """Runs on a worker, and so must not touch a widget."""
        raise NotImplementedError

    def show(self, prepared: Any) -> None:
        """With None, there is no fit to show."""
        raise NotImplementedError
