"""The plan for the next round, beside the rounds that are under way."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from noisescope.app.ranking.state import JudgesState
from noisescope.app.ranking.views.next_round.forecast import ForecastPanel
from noisescope.app.ranking.views.next_round.turnout import TurnoutPanel
from noisescope.app.widgets.controls.layouts import row
from noisescope.engine.jobs import Lane
from noisescope.engine.ranking.analysis import Analysis


class NextRoundView(QWidget):
    answered = Signal()

    def __init__(self, state: JudgesState, lane: Lane) -> None:
        super().__init__()
        self._state = state
        self.forecast, self.turnout = ForecastPanel(state, lane), TurnoutPanel()
        for pane in (self.forecast, self.turnout):
            pane.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.setLayout(row((self.forecast, 56), (self.turnout, 44)))
        for signal in (self.forecast.answered, self.turnout.turned):
            signal.connect(self.answered)

    @staticmethod
    def is_offered(analysis: Analysis) -> bool:
        return True

    @property
    def answer(self) -> tuple[str, str]:
        """A round that is under way comes before the one after it."""
        if waiting := self.turnout.waiting_for:
            return waiting, "Drop the files that come back on this tab, or let judges vote here."
        return self.forecast.answer

    def show_analysis(self, analysis: Analysis | None, search: str) -> None:
        """None stands for a study that has no votes yet."""
        study = analysis.study if analysis else self._state.study
        self.turnout.show_study(study, search)
        self.forecast.show_study(study, analysis)
