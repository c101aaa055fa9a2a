"""The Residuals view: whether the curve suits the points."""

from noisescope.app.regression.curves.state import CurvesState
from noisescope.app.regression.curves.views.details.detail import Detail
from noisescope.app.regression.curves.views.plot.canvas import Canvas
from noisescope.app.widgets.controls.basic import label
from noisescope.app.widgets.controls.layouts import column, panel, row, with_the_text
from noisescope.app.widgets.plots.chart_view import ChartView
from noisescope.app.widgets.theme import Space
from noisescope.engine.progress import Progress
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.explanations.explanation import Explanation
from noisescope.engine.regression.explanations.residuals import residual_charts


class ResidualsView(Detail):
    def __init__(self, state: CurvesState, canvas: Canvas) -> None:
        super().__init__(state, canvas)
        self.charts, self.text = [ChartView() for _ in range(3)], label(wrap=True)
        with_the_text(self.text, lambda _, line: self.text.setMinimumHeight(2 * line))
        charts = row(*((each, 1) for each in self.charts))
        self.above = panel(column((charts, 1), self.text, margin=Space.USUAL), "card")

    def prepare(self, outcome: Outcome, progress: Progress) -> Explanation:
        return residual_charts(outcome)

    def show(self, prepared: Explanation | None) -> None:
        self.text.setText(prepared.text if prepared else "")
        for place, view in enumerate(self.charts):
            view.setVisible(prepared is not None)
            if prepared is not None:
                view.set_chart(prepared.charts[place])
