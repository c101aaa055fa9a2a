"""The plot, the losses' cards, the panel and the other views, as they follow the state."""

import time
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from noisescope.app.regression.curves.state import CurvesState
from noisescope.app.regression.curves.views.details.stack import Details
from noisescope.app.regression.curves.views.explanation import PanelView
from noisescope.app.regression.curves.views.loss_cards import LossCards
from noisescope.app.regression.curves.views.plot.gestures import InteractiveCanvas
from noisescope.app.widgets.controls.basic import ElidedLabel, plain_tip
from noisescope.app.widgets.controls.layouts import column, panel, row
from noisescope.app.widgets.controls.messages import explain
from noisescope.app.widgets.theme import Space
from noisescope.engine.document import shortened
from noisescope.engine.jobs import Lane
from noisescope.engine.regression.diagnostics.headline import Finding, find
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.diagnostics.scene import CurveScene
from noisescope.engine.regression.explanations.equations import fitted_equation
from noisescope.engine.regression.explanations.fit_chart import focused_fit

_BETWEEN_TEXTS_MS = 200  # In a drag. Nobody reads faster, and the curves need the time.
_SHARE_OF_DRAG = 0.03  # The most of its time that the texts may take.


class FitsView(QObject):
    """`texts_due` is sent whenever the texts about the fits should be written."""

    texts_due = Signal(Finding)

    def __init__(self, state: CurvesState, panel_lane: Lane, details_lane: Lane) -> None:
        super().__init__(state)
        self._state, self._reason = state, ""
        self.canvas, self.panel = InteractiveCanvas(state.scene), PanelView(panel_lane)
        self.losses = LossCards(state)
        self.equation = ElidedLabel(role="muted")  # The selected loss's.
        self.equation.elide, self.equation.is_preview = Qt.TextElideMode.ElideRight, True
        plot = panel(column(self.canvas, margin=Space.TIGHT), "card")
        above = panel(row((plot, 5), (self.panel, 4)))
        self.details = Details(state, self.canvas, details_lane, above, self.losses)
        self.body: QWidget = self.details
        self._texts_timer = QTimer(self, singleShot=True, interval=_BETWEEN_TEXTS_MS)
        self._texts_timer.timeout.connect(self._write_texts)

        self.canvas.moving.connect(state.drag)
        self.canvas.edited.connect(state.set_points)
        self.canvas.selection_changed.connect(self._explain)
        self.canvas.reframed.connect(self._explain)
        self.canvas.dragging_changed.connect(self._follow_drag)
        self.panel.overlaid.connect(self.canvas.set_overlay)
        self.panel.choice.chosen.connect(lambda: state.set_view(panel=self.panel.choice.value))
        self.panel.against.chosen.connect(lambda: state.set_view(against=self.panel.against.value))
        self.details.found.connect(self.texts_due)
        state.changed.connect(self._show_scene)
        state.fitted.connect(self._show_outcome)
        state.unfitted.connect(self._show_no_fit)
        state.failed.connect(lambda error: self._show_no_fit(explain(error)))

    def reset(self) -> None:
        scene, axes = self._state.scene, self.canvas.axes
        self.canvas.set_frame(*(axes.around(scene.data.points) if axes.slopes else scene.frame))
        self._state.reset_points()

    def _show_scene(self, scene: CurveScene, is_new: bool) -> None:
        self.canvas.set_scene(scene, is_new)
        self.canvas.set_outcome(self._state.outcome)
        self.panel.show_view(scene.view)
        self.details.bring(scene.view.in_front)

    def _show_outcome(self, outcome: Outcome) -> None:
        self._draw()
        self._explain()

    def _show_no_fit(self, reason: str) -> None:
        self._reason = reason
        self._draw()
        self.panel.clear("")

    def _draw(self) -> None:
        self.canvas.set_outcome(self._state.outcome)
        if not self.canvas.dragging:
            self._write_texts()
        elif not self._texts_timer.isActive():
            self._texts_timer.start()

    def _write_texts(self) -> None:
        outcome, text, whole, start = self._state.outcome, "", "", time.thread_time()
        if outcome is not None and (fit := focused_fit(outcome)):
            spell = partial(fitted_equation, fit, outcome)
            text, whole = f"{fit.loss.label}: {spell(brief=True)}", spell()
        scene = self._state.scene
        self.equation.setText("" if scene.view.in_front == "groups" else text)
        self.equation.setToolTip(plain_tip(whole))
        self.losses.set_outcome(outcome)
        finding = find(outcome) if outcome else Finding(self._reason)
        if scene.view.in_front == "groups":
            finding = Finding("Fitting each group…")
        elif group := shortened(scene.data.group, 24):
            finding = replace(finding, headline=f"{group}: {finding.headline}")
        self.texts_due.emit(finding)
        self.details.refresh()
        if self.canvas.dragging:
            wait = round(1000 * (time.thread_time() - start) / _SHARE_OF_DRAG)
            self._texts_timer.setInterval(min(max(wait, _BETWEEN_TEXTS_MS), 2000))

    def _follow_drag(self, has_begun: bool) -> None:
        if has_begun:
            self._texts_timer.setInterval(_BETWEEN_TEXTS_MS)
            self._explain()

    def _explain(self) -> None:
        outcome, canvas = self._state.outcome, self.canvas
        if outcome is not None:
            held = int(canvas.selected[0]) if len(canvas.selected) else None
            self.panel.follow(outcome, held, canvas.in_sight, dragging=canvas.dragging)
