"""The controls beside the plot of curves."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from noisescope.app.regression.curves.inputs.curve_card import CurveCard
from noisescope.app.regression.curves.inputs.generator import GeneratorControls
from noisescope.app.regression.curves.inputs.opener import Opener
from noisescope.app.regression.curves.inputs.outlier_button import OutlierButton
from noisescope.app.regression.curves.inputs.points_card import PointsCard
from noisescope.app.regression.curves.state import CurvesState
from noisescope.app.regression.curves.views.fits import FitsView
from noisescope.app.widgets.controls.basic import Fold, button, check_box, label, menu_button
from noisescope.app.widgets.controls.choosers import Slider
from noisescope.app.widgets.controls.layouts import column, panel, row
from noisescope.app.widgets.theme import Space
from noisescope.engine.phrases import figure
from noisescope.engine.regression.explanations.panels import PANELS
from noisescope.engine.regression.fitting.losses import WELSCH

_HINT = "Drag these onto the plot, or drag any point. A right click removes one."
_MEASURED_HINT = "Drag these, or any point. Diamonds mark what you add or move."


class Sidebar(QObject):
    def __init__(
        self,
        state: CurvesState,
        opener: Opener,
        view: FitsView,
        on_drop: Callable[[Sequence[Path]], None],
        exports: Mapping[str, Callable[[], None]],
    ) -> None:
        super().__init__(state)
        self._state, self._automatic = state, 1.0
        self._explained: tuple[str, ...] = ()  # The settings that the open panel is about.
        self.points = PointsCard(state, opener, on_drop, self._show_generator)
        self.curve = CurveCard(state)
        self.tray = OutlierButton(view.canvas, "One", "one outlier", 1)
        self.cluster_tray = OutlierButton(view.canvas, "Five", "a cluster of five outliers", 5)
        self.reset_button = button("Reset", "Put every point back where it was", view.reset)
        self.export_button = menu_button("Export", "Save the table, a report or the plot", exports)
        self.export_button.setProperty("role", "primary")
        self.unlock = check_box(
            "Edit the points",
            "Allow adding and moving points, each of which is then marked",
            lambda on: state.set_view(unlocked=on),
        )
        self.band = check_box(
            "95% band", "Show how sure the selected fit is", lambda on: state.set_view(band=on)
        )
        self.sigma = Slider(
            "σ",
            "The residual at which a loss begins to give way, in y's units",
            [None],
            lambda sigma: (
                f"Automatic: {figure(self._automatic)}" if sigma is None else figure(sigma)
            ),
        )
        self.sticks = check_box(
            "Residual sticks",
            "Join each point to the selected fit",
            lambda on: state.set_view(sticks=on),
        )
        self.truth = check_box(
            "True curve", "Show the curve that made the points", lambda on: state.set_view(truth=on)
        )
        self.generator = GeneratorControls()
        generate = column(label("GENERATE POINTS", "section"), self.generator, spacing=Space.TIGHT)
        more = panel(column(self.sigma, self.band, self.sticks, self.truth, Space.TIGHT, generate))
        self.more = Fold("More", "σ, what the plot draws, and generated points", more)
        self._hint = label("", "small", wrap=True)
        self._heading, trays = label("", "section"), (row(self.tray, self.cluster_tray), self._hint)
        self._outliers = panel(column(*trays, spacing=Space.TIGHT))
        editing = column(self._heading, self.unlock, self._outliers, spacing=Space.TIGHT)
        self.layout = column(self.points, self.curve, editing, self.more, None, spacing=Space.WIDE)
        self.action = row(self.reset_button, (self.export_button, 1))

        self.sigma.moved.connect(lambda: state.set_setting("sigma", self.sigma.value))
        self.generator.changed.connect(state.generate)
        state.changed.connect(self._show_scene)
        view.texts_due.connect(self._show_outcome)

    def scene_controls(self) -> Sequence[QWidget]:
        """Those that the present scene uses."""
        settings = self._state.scene.settings
        sliders = {
            self.sigma: "sigma" in self._explained or settings.sigma is not None,
            self.curve.degree: "degree" in self._explained or settings.degree != 1,
            self.curve.ridge: "ridge" in self._explained or settings.ridge > 0,
            self.unlock: self._state.scene.data.source is not None,
        }
        if not settings.is_polynomial:
            del sliders[self.curve.degree], sliders[self.curve.ridge]
        used = (slider for slider, is_used in sliders.items() if is_used)
        return self.tray, self.cluster_tray, self.reset_button, *used

    def _show_generator(self) -> None:
        self.more.set_open(True)
        self.generator.choices["curve"].setFocus()
        QTimer.singleShot(0, self.more, self.more.reveal)

    def _show_scene(self) -> None:
        scene = self._state.scene
        data, view = scene.data, scene.view
        self.generator.show_generator(data.generator)
        self.reset_button.setEnabled(scene.edited)
        self._offer_sigmas()
        self.unlock.setVisible(data.source is not None)
        self.unlock.setChecked(view.unlocked)
        self._outliers.setVisible(not scene.is_locked)
        self._heading.setText("ADD OUTLIERS" if data.source is None else "MEASUREMENTS")
        self._hint.setText(_HINT if data.source is None else _MEASURED_HINT)
        self.band.setChecked(view.band)
        self.sticks.setChecked(view.sticks)
        self.truth.setChecked(view.truth and data.generator is not None)
        self.truth.setEnabled(data.generator is not None)
        before, self._explained = self._explained, PANELS[view.panel].settings if view.panel else ()
        if "degree" in self._explained and "degree" not in before:
            self.curve.set_open(True)

    def _show_outcome(self) -> None:
        """Each loss has its own automatic σ. The selected one's is shown, or else Welsch's."""
        outcome = self._state.outcome
        self.export_button.setEnabled(outcome is not None or bool(self._state.scene.data.groups))
        if outcome is not None:
            share = (outcome.focus.loss.tuning or WELSCH.tuning or 1) / (WELSCH.tuning or 1)
            self._automatic = share * outcome.screening.welsch.unit
            self._offer_sigmas()

    def _offer_sigmas(self) -> None:
        """Round numbers, with the automatic σ in its place among them: a touch moves it little."""
        if self.sigma.track.isSliderDown():
            return
        scene, automatic = self._state.scene, self._automatic
        low, high = scene.data.frame[1]
        top = min(max(math.floor(math.log10(max(high - low, 10 * automatic))), -25), 28)
        bottom = max(min(math.floor(math.log10(automatic)) - 1, top - 3), top - 12, -29)
        stops = {float(f"{d}e{n}") for n in range(bottom, top + 1) for d in (1, 1.5, 2, 3, 5, 7)}
        ordered = sorted(stops | {*filter(None, [scene.settings.sigma])})
        place = sum(each < automatic for each in ordered)
        self.sigma.offer([*ordered[:place], None, *ordered[place:]])
        self.sigma.select(scene.settings.sigma)
