"""An evaluation: the ROC plot, and beside or under it the view that the user has chosen."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDoubleSpinBox, QFrame

from noisescope.app.ood.detector_table import DetectorTable
from noisescope.app.ood.image_views import InputsView, MistakesView, PairsView
from noisescope.app.ood.roc_plot import PIN_TONES, RocPlot
from noisescope.app.ood.selection import Pin, Selection
from noisescope.app.ood.threshold_view import ThresholdView
from noisescope.app.widgets.controls import Choice, Segments, button, describe, label, menu_button
from noisescope.app.widgets.layouts import column, panel, row, scrolling
from noisescope.engine.jobs import Lane
from noisescope.engine.ood import Evaluation
from noisescope.engine.ood.evaluation import obstacle_sentences
from noisescope.engine.ood.lessons import Focus

_READING = (
    "Each dot is an FPR95: the share of familiar images flagged at the threshold that catches 95% "
    "of the unfamiliar. Lower is better. In brackets are 95% intervals."
)


class ResultsView(QFrame):
    changed = Signal(Selection)

    def __init__(
        self, new_lane: Callable[[], Lane], exports: Mapping[str, Callable[[], None]]
    ) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.selection: Selection | None = None
        self.view = "Compare"
        self._chosen: str | None = None  # The detector that the user picked, if they have.
        self.roc, self.table, self.threshold = RocPlot(), DetectorTable(), ThresholdView()
        self.mistakes = MistakesView((new_lane(), new_lane()))
        self.pairs = PairsView((new_lane(), new_lane()))
        self.inputs = InputsView((new_lane(), new_lane()))
        self.about = label(role="muted", wrap=True)
        self.pin_button = button(
            "Pin this curve", "Keep it, to compare another model with", self._pin
        )
        self.unpin_button = button("Unpin", "Remove the pinned curves", self._unpin, "quiet")
        self.tpr = QDoubleSpinBox(decimals=1, minimum=1, maximum=100, value=95, suffix="%")
        self.tpr.setKeyboardTracking(False)
        for part in (self.tpr, self.tpr.lineEdit()):
            describe(part, "FPR at", "Add a column for the FPR at another share caught")
        controls = row(self.pin_button, self.unpin_button, None, label("FPR at"), self.tpr)
        self._details: dict[str, ThresholdView | MistakesView | PairsView | InputsView] = {
            "Threshold": self.threshold,
            "Mistakes": self.mistakes,
            "Pairs": self.pairs,
            "Inputs": self.inputs,
        }
        about = panel(column((scrolling(column(6, self.about, None)), 1), controls, 4))
        self._sides = {"Compare": about, **self._details}
        for side in self._details.values():
            side.hide()
        self.views = Segments("What to look at", self._sides)
        self.detector = Choice("Detector", "The detector to look at")
        self.ood_set = Choice("Unfamiliar set", "The unfamiliar images to look at")
        self.export_button = menu_button("Export", "Save scores, metrics or the detector", exports)
        self.export_button.setProperty("role", "menu")
        self.ood_set.setMinimumContentsLength(12)
        top = row(self.views, 6, (self.ood_set, 1), (self.detector, 1), None, self.export_button)
        self._middle = row((self.roc, 2), *((side, 3) for side in self._sides.values()), spacing=10)
        self.setLayout(column(top, (self._middle, 3), (self.table, 2), spacing=4, margin=8))

        self.views.chosen.connect(self._choose_view)
        self.detector.chosen.connect(lambda: self._choose_detector(self.detector.value))
        self.table.detector_chosen.connect(self._choose_detector)
        self.table.plot_toggled.connect(self._toggle)
        self.ood_set.chosen.connect(self._choose_set)
        self.tpr.valueChanged.connect(lambda: self._change(lambda selection: selection))
        for mover in (self.roc, self.threshold):
            mover.threshold_moved.connect(lambda to: self._change(lambda now: now.at(to)))

    def show_evaluation(self, evaluation: Evaluation, focus: Focus | None = None) -> None:
        """Without a focus, the view stays, and for the same model so do the user's choices."""
        before, pins = self.selection, self.selection.pins if self.selection else ()
        if focus is not None:
            self.view, self._chosen, before = focus.view, focus.detector, None
        elif before is not None and before.evaluation.fingerprint == evaluation.fingerprint:
            focus = Focus(self.view, before.result.ood_set, self._chosen)
        else:
            self._chosen = None
        selection = Selection.of(evaluation, focus or Focus(), pins)
        if before is not None and np.array_equal(before.result.familiar, selection.result.familiar):
            selection = selection.at(replace(selection.threshold, value=before.threshold.value))
        self._show(selection)

    def _change(self, how: Callable[[Selection], Selection]) -> None:
        if self.selection is not None:
            self._show(how(self.selection))

    def _choose_view(self, view: str) -> None:
        self.view = view
        self._change(lambda selection: selection)

    def _choose_detector(self, key: str) -> None:
        self._chosen = key
        self._change(lambda selection: selection.with_detector(key))

    def _choose_set(self) -> None:
        focus = Focus(self.view, self.ood_set.value, self._chosen)
        self._change(lambda now: Selection.of(now.evaluation, focus, now.pins))

    def _toggle(self, key: str) -> None:
        self._change(lambda now: replace(now, plotted=now.plotted ^ {key}))

    def _pin(self) -> None:
        def pinned(now: Selection) -> Selection:
            result = now.result
            name = (
                f"{result.detector.label}, {now.evaluation.model_name}, {result.ood_set} (pinned)"
            )
            others = [pin for pin in now.pins if pin.result is not result]
            return replace(now, pins=(*others, Pin(name, result))[-len(PIN_TONES) :])

        self._change(pinned)

    def _unpin(self) -> None:
        self._change(lambda selection: replace(selection, pins=()))

    def _show(self, selection: Selection) -> None:
        self.selection, view, evaluation = selection, self.view, selection.evaluation
        self.views.select(view)
        self.ood_set.offer((name, name) for name in evaluation.unfamiliar)
        self.ood_set.select(selection.result.ood_set)
        self.ood_set.setVisible(len(evaluation.unfamiliar) > 1)
        self.detector.offer((r.detector.key, r.detector.label) for r in selection.ranked)
        self.detector.select(selection.result.detector.key)
        self.detector.setVisible(view != "Compare")
        for name, side in self._sides.items():
            side.setVisible(name == view)
        self.table.setVisible(view == "Compare")
        self.roc.setVisible(view != "Inputs")
        self._middle.setStretch(0, 4 if view == "Compare" else 2)
        self.roc.show_selection(
            selection, with_threshold=view in ("Threshold", "Mistakes"), alone=view != "Compare"
        )
        if view == "Compare":
            self._compare(selection)
        else:
            self._details[view].show_selection(selection)
        self.changed.emit(selection)

    def _compare(self, selection: Selection) -> None:
        tpr, detector = self.tpr.value() / 100, selection.result.detector
        self.table.show_selection(selection, None if tpr == 0.95 else tpr)
        self.unpin_button.setVisible(bool(selection.pins))
        paragraphs = [f"{detector.label}. {detector.summary}", _READING]
        paragraphs += obstacle_sentences(selection.evaluation.obstacles)
        self.about.setText("\n\n".join(paragraphs))
