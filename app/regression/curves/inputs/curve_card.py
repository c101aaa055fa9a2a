"""The curve that is fitted, and the axes that it is seen on. A click unfolds them."""

from PySide6.QtWidgets import QWidget

from noisescope.app.regression.curves.state import CurvesState
from noisescope.app.widgets.controls.basic import check_box, line_edit
from noisescope.app.widgets.controls.choosers import Choice, Slider
from noisescope.app.widgets.controls.input_card import InputCard
from noisescope.app.widgets.controls.layouts import column, panel, row
from noisescope.app.widgets.theme import Space
from noisescope.engine.phrases import counted, figure
from noisescope.engine.regression.fitting.fit import FORMULA, MAX_DEGREE, POLYNOMIAL, Settings
from noisescope.engine.regression.fitting.nonlinear.curves import CURVES, has_baseline, names_of

_NAMES = dict(enumerate(("Constant", "Straight line", "Parabola", "Cubic")))
_RIDGES = (0.0, *(float(f"{digit}e{power}") for power in range(-8, 2) for digit in (1, 3)))
_KINDS = {
    POLYNOMIAL: "Line or polynomial",
    **{key: curve.label for key, curve in CURVES.items()},
    FORMULA: "Your own formula",
}
_FORMULA_TIP = (
    "Arithmetic in x, in which every other name is a parameter. Starting values may follow a "
    "semicolon, as in a*exp(-k*x); k = 0.1. Press Enter to fit it."
)


class CurveCard(QWidget):
    def __init__(self, state: CurvesState) -> None:
        super().__init__()
        self._state, self._formula = state, ""
        self.card = InputCard("Curve", "Click to choose the curve and the axes", self._flip)
        self.kind = Choice("Kind of curve", "The form of the curve", _KINDS.items())
        self.degree = Slider("Degree", "1 is a line, 2 a parabola", range(MAX_DEGREE + 1))
        self.ridge = Slider("Ridge λ", "How strongly large weights are penalised", _RIDGES, figure)
        self.baseline = check_box(
            "With a baseline", "Add a constant", lambda on: state.set_setting("baseline", on)
        )
        self.formula = line_edit("Formula", _FORMULA_TIP, "a*exp(-k*x) + c")
        tip = "A logarithmic axis. It does not change the fit"
        self.log_x = check_box("Log x", tip, lambda on: state.set_view(log_x=on))
        self.log_y = check_box("Log y", tip, lambda on: state.set_view(log_y=on))
        own = self.degree, self.ridge, self.baseline, self.formula
        axes = row(self.log_x, self.log_y, None, spacing=Space.WIDE)
        self._controls = panel(column(self.kind, *own, axes, spacing=Space.TIGHT))
        self.setLayout(column(self.card, self._controls))
        self.set_open(False)
        self.kind.chosen.connect(lambda: state.set_curve(self.kind.value))
        self.degree.moved.connect(lambda: state.set_setting("degree", self.degree.value))
        self.ridge.moved.connect(lambda: state.set_setting("ridge", self.ridge.value))
        self.formula.editingFinished.connect(self._take_formula)
        state.changed.connect(self._show_scene)

    def set_open(self, is_open: bool) -> None:
        self._controls.setVisible(is_open)

    def _flip(self) -> None:
        self.set_open(self._controls.isHidden())

    def _take_formula(self) -> None:
        if self.formula.text() != self._state.scene.settings.formula:
            self._state.set_setting("formula", self.formula.text())

    def _show_scene(self) -> None:
        scene = self._state.scene
        settings, curve = scene.settings, CURVES.get(scene.settings.curve)
        self.card.show_input(*_described(settings))
        self.kind.select(settings.curve)
        self.degree.select(settings.degree)
        self.ridge.select(settings.ridge)
        for slider in (self.degree, self.ridge):
            slider.setVisible(settings.is_polynomial)
        self.baseline.setVisible(curve is not None and curve.baseline is not None)
        self.baseline.setChecked(curve is not None and has_baseline(curve, settings.baseline))
        self.formula.setVisible(settings.curve == FORMULA)
        if settings.formula != self._formula:  # Or what is being typed would be lost.
            self._formula = settings.formula
            self.formula.setText(settings.formula)
        self.log_x.setEnabled(not scene.points.x_is_date)
        self.log_x.setChecked(scene.axes.log_x)
        self.log_y.setChecked(scene.axes.log_y)


def _described(settings: Settings) -> tuple[str, str]:
    if settings.curve == FORMULA:
        return _KINDS[FORMULA], settings.formula or "None yet"
    if curve := CURVES.get(settings.curve):
        return curve.label, counted(len(names_of(curve, settings.baseline)), "parameter")
    ridge = f"λ = {figure(settings.ridge)}" if settings.ridge else "no ridge"
    return _NAMES.get(settings.degree, "Polynomial"), f"Degree {settings.degree} · {ridge}"
