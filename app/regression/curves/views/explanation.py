"""The panel beside the plot. It follows the fits at its own pace, so that a drag never waits."""

from functools import partial

from PySide6.QtCore import QElapsedTimer, QTimer, Signal
from PySide6.QtWidgets import QFrame, QSizePolicy

from noisescope.app.widgets.controls.basic import label
from noisescope.app.widgets.controls.choosers import Choice
from noisescope.app.widgets.controls.layouts import column, row
from noisescope.app.widgets.controls.messages import explain
from noisescope.app.widgets.page.veil import Veil
from noisescope.app.widgets.plots.chart_view import ChartView
from noisescope.app.widgets.theme import Space
from noisescope.engine.chart import Limits
from noisescope.engine.jobs import Lane
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.diagnostics.scene import ViewOptions
from noisescope.engine.regression.explanations import panels
from noisescope.engine.regression.explanations.bias_variance import AGAINST
from noisescope.engine.regression.explanations.explanation import Explanation
from noisescope.engine.regression.explanations.panels import PANELS, Panel

_PAUSE_MS = 200  # The least between updates in a drag, and the rest that a slow panel waits for.
_PAINT_MS = 10  # For each chart, roughly.
_SHARE_OF_DRAG = 0.07  # Of the time. A panel's work holds the interpreter, and so slows the fits.


class PanelView(QFrame):
    """`overlaid` gives the series that the panel adds to the main plot."""

    overlaid = Signal(object)

    def __init__(self, lane: Lane) -> None:
        super().__init__()
        self._lane = lane
        self._key: str | None = None
        self._wanted: tuple[Panel, Outcome, int | None, tuple[Limits, Limits]] | None = None
        self.explanation = Explanation("")
        self.setProperty("role", "card")
        self.text = label(role="muted", wrap=True)
        titles = ((key, each.title) for key, each in PANELS.items())
        self.choice = Choice("Panel", "What to explain", titles)
        options = ((key, f"By {symbol}") for key, (_, symbol) in AGAINST.items())
        self.against = Choice("Against", "What to vary", options)
        self.against.setMinimumContentsLength(8)
        self.against.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.charts: list[ChartView] = []
        self._charts = column(spacing=Space.TIGHT)
        top = row((self.choice, 1), self.against)
        self.setLayout(
            column(top, (self._charts, 1), self.text, spacing=Space.TIGHT, margin=Space.USUAL)
        )
        self.veil, self._dragging = Veil(self), False
        self._pause = QTimer(self, singleShot=True)
        self._clock, self._took_ms = QElapsedTimer(), 0
        self._pause.timeout.connect(self._start)
        lane.cancelled.connect(
            lambda: self._show(Explanation("Cancelled. Any change restarts it."))
        )
        self.hide()

    def show_view(self, view: ViewOptions) -> None:
        if view.panel != self._key:
            self._key = view.panel
            self.clear("Working…")
        self.choice.select(view.panel)
        self.against.setVisible(view.panel is not None and PANELS[view.panel].varies)
        self.against.select(view.against)
        self.setVisible(view.panel is not None)

    def clear(self, reason: str) -> None:
        self._wanted = None
        self._lane.discard()
        self._show(Explanation(reason))

    def follow(
        self,
        outcome: Outcome,
        marked_point: int | None,
        frame: tuple[Limits, Limits],
        *,
        dragging: bool,
    ) -> None:
        if self._key is None or outcome.scene.view.panel != self._key:
            return
        panel = PANELS[self._key]
        self._wanted, self._dragging = (panel, outcome, marked_point, frame), dragging
        self.veil.set_drawn(bool(self.explanation.charts) and not dragging)
        if panel.slow:
            self._lane.discard()
        if not dragging:
            self._start()
        elif panel.slow:
            self._pause.start(_PAUSE_MS)
        elif not self._pause.isActive():
            self._pause.start(min(max(_PAUSE_MS, round(self._took_ms / _SHARE_OF_DRAG)), 1000))

    def _start(self) -> None:
        wanted, self._wanted = self._wanted, None
        if wanted is not None:
            work = partial(panels.explain, *wanted)
            self._clock.start()
            self._lane.follow(work, self._finish, lambda e: self._show(Explanation(explain(e))))

    def _finish(self, explanation: Explanation) -> None:
        self._show(explanation)
        self.veil.set_drawn(self._lane.busy and not self._dragging)
        self._took_ms = self._clock.elapsed() + _PAINT_MS * len(explanation.charts)

    def _show(self, explanation: Explanation) -> None:
        self.explanation = explanation
        self.text.setText(explanation.text)
        self.veil.set_drawn(False)
        while len(self.charts) < len(explanation.charts):
            self.charts.append(ChartView())
            self._charts.addWidget(self.charts[-1], 1)
        for place, view in enumerate(self.charts):
            view.setVisible(place < len(explanation.charts))
            if place < len(explanation.charts):
                view.set_chart(chart := explanation.charts[place])
                self._charts.setStretch(place, 2 if chart.x.scale == "bare" else 3)
        self.overlaid.emit(explanation.overlay)
