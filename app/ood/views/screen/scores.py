"""The screened images' scores, and the false-alarm rate: to type, or to drag among them."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QAbstractSpinBox, QDoubleSpinBox, QFrame

from noisescope.app.ood.views.screen.state import ScreeningState
from noisescope.app.widgets.controls.basic import describe, label, plain_tip
from noisescope.app.widgets.controls.layouts import column, panel, row, with_the_text
from noisescope.app.widgets.figures.drawing import Key
from noisescope.app.widgets.plots.plot import Plot
from noisescope.app.widgets.theme import Space
from noisescope.engine.chart import Series, floats
from noisescope.engine.ood import Screening
from noisescope.engine.ood.evaluation.pictures import Histograms
from noisescope.engine.ood.screening.calibration import HIGHEST_RATE, spelled, spelled_interval
from noisescope.engine.ood.screening.pictures import histograms, smoothed

_PASSED, _FLAGGED = "accent", "problem"
_LINES, _LETTERS = 10, 16
_STEPS = {Qt.Key.Key_Left: 1, Qt.Key.Key_Right: -1}


class ScoresPlot(Plot):
    """Its bars are as high as the square root of their share, so that a lone stray shows."""

    threshold_moved, stepped = Signal(float), Signal(int)

    def __init__(self) -> None:
        super().__init__("Scores of the screened images")
        how = "Drag the threshold, or use the left and right arrow keys."
        self.setAccessibleDescription(how)
        self.setToolTip(plain_tip(f"{how} Heights are square roots, so that rare scores show."))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self._shown: tuple[object, Histograms] | None = None

    def show_screening(self, found: Screening) -> None:
        if self._shown is None or self._shown[0] is not found.images:
            self._shown = found.images, histograms(found)
        bins, has_familiar = self._shown[1], found.calibration is not None and not found.is_alone
        known = len(found.calibration.scores if found.calibration else found)
        heights, familiar = np.sqrt(bins.unfamiliar), np.sqrt(smoothed(bins.familiar, known))
        top, place = 1.35 * max(heights.max(), familiar.max()), bins.place_of(found.threshold)
        others = "the rest" if found.is_alone else "the familiar images"
        title = f"Score by {found.detector.label}: further right is less like {others}"
        title += " (dashed)" if has_familiar else ""
        self.title_axes(title, "", "log" if bins.is_log else "number", "bare")
        self.set_limits(bins.limits, (0, top))
        # The bin that the threshold cuts has both kinds, one on top of the other.
        flagged = heights * bins.share_from(found.scores, found.threshold)
        series = [
            Series(
                "", floats(place, bins.limits[1]), floats(top, top), "band", _FLAGGED, opacity=0.08
            ),
            Series("passed", bins.centres, heights, "bars", _PASSED, opacity=0.5, base=flagged),
            Series("flagged", bins.centres, flagged, "bars", _FLAGGED),
        ]
        self.keys = Key("Passed", _PASSED, "bars"), Key("Flagged", _FLAGGED, "bars")
        if has_familiar:
            series.append(Series("familiar", bins.centres, familiar, "dashes", "muted", 1.2))
            self.keys += (Key("Familiar", "muted", "dashes"),)
        if not found.shortage:
            series += [
                Series("threshold", floats(place), floats(0.93 * top), "sticks", "text", 2),
                Series("", floats(place), floats(0.93 * top), "dots", "text", 13),
                Series("Flag from here", floats(place), floats(0.93 * top), "text", "text"),
            ]
        self.draw(*series)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._shown is not None and event.buttons() & Qt.MouseButton.LeftButton:
            self.threshold_moved.emit(self._shown[1].score_at(self.to_data(event.position())[0]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _STEPS.get(Qt.Key(event.key())):
            self.stepped.emit(step)
        else:
            event.ignore()


class _RateBox(QDoubleSpinBox):
    def textFromValue(self, value: float) -> str:
        return self.locale().toString(float(value), "g", 4)


class ScoresCard(QFrame):
    def __init__(self, state: ScreeningState) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.plot, self.interval = ScoresPlot(), label(role="small", wrap=True)
        self.rate = _RateBox(decimals=3, minimum=0.001, maximum=100 * HIGHEST_RATE, suffix="%")
        self.rate.setKeyboardTracking(False)
        self.rate.setStepType(QAbstractSpinBox.StepType.AdaptiveDecimalStepType)
        describe(self.rate, "False alarms", "The share of familiar images that may be flagged")
        self.title = label(role="heading")
        side = panel(column(self.title, self.rate, self.interval, None, margin=Space.TIGHT))
        self.setLayout(row(side, (self.plot, 1), margin=Space.USUAL))

        def resize(x: int, line: int) -> None:
            side.setFixedWidth(_LETTERS * x)
            self.setFixedHeight(_LINES * line + 2 * Space.USUAL)

        with_the_text(self, resize)
        self.rate.valueChanged.connect(lambda value: state.set_rate(round(value / 100, 8)))
        self.plot.threshold_moved.connect(state.move_threshold)
        self.plot.stepped.connect(lambda step: self.rate.stepBy(5 * step * self.rate.isEnabled()))

    def show_screening(self, found: Screening) -> None:
        self.plot.show_screening(found)
        self.title.setText("Share to flag" if found.is_alone else "False alarms")
        rate, calibration = found.rate, found.calibration
        self.rate.setEnabled(calibration is not None)
        self.rate.setSpecialValueText("Unknown" if calibration is None else "")
        value = 100 * (found.false_alarms or (rate.value if rate else 0))
        if abs(value - self.rate.value()) > 1e-3:  # Or a running job would wipe what is typed.
            with QSignalBlocker(self.rate):
                self.rate.setValue(value)
        if calibration is None:
            self.interval.setText("This detector’s threshold is fixed.")
        elif rate is None:
            self.interval.setText(f"These images allow {spelled(calibration.lowest_rate)} or more.")
        elif found.is_alone:
            self.interval.setText("Of the folder itself.")
        else:
            self.interval.setText(
                f"The true rate is {spelled_interval(rate)}, with 95% confidence."
            )
