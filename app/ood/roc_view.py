"""ROC curves with their FPR95 points, beside the figures for each detector."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from noisescope.app.widgets.controls import label
from noisescope.app.widgets.data_table import Column, DataTable
from noisescope.app.widgets.layouts import clear, column, panel, row
from noisescope.app.widgets.legend import Swatch
from noisescope.app.widgets.plot import Plot
from noisescope.engine.chart import Series, floats
from noisescope.engine.ood import Evaluation, Result
from noisescope.engine.ood.detectors import DETECTORS

_EXPLANATION = (
    "FPR95 is the share of familiar images flagged at the threshold that catches 95% of the "
    "unfamiliar ones: lower is better. AUROC is the chance that an unfamiliar image scores above a "
    "familiar one: 0.5 is guessing and 1 is perfect."
)


def tone_of(result: Result) -> int:
    """A detector keeps its colour whichever others are shown."""
    return (0, 2, 3, 1, 4, 5)[list(DETECTORS).index(result.detector.key) % 6]


class RocPlot(Plot):
    def __init__(self) -> None:
        super().__init__("ROC curves")
        self.results: tuple[Result, ...] = ()
        self.chosen: Result | None = None
        self.title_axes(
            "Familiar images wrongly flagged (false positive rate)",
            "Unfamiliar images caught (true positive rate)",
            "share",
            "share",
        )
        self.set_limits((-0.015, 1.035), (-0.015, 1.03))

    def redraw(self) -> None:
        ends = floats(0, 1)
        series = [
            Series("", ends, ends, "solid", "control", 1),
            Series("", ends, floats(0.95, 0.95), "solid", "neutral", 1),
        ]
        for result in sorted(self.results, key=lambda result: result is self.chosen):
            chosen, tone, roc = result is self.chosen, tone_of(result), result.roc
            corners = np.unique(np.linspace(0, len(roc.fpr) - 1, 600).astype(np.int64))
            series.append(
                Series("", roc.fpr[corners], roc.tpr[corners], "line", tone, 3 if chosen else 1.8)
            )
            fpr, tpr = roc.point_at(0.95)
            if chosen:
                text = f"{result.detector.label}: FPR95 {fpr:.1%}"
                series.append(Series("", floats(fpr), floats(tpr), "sticks", "neutral"))
                series.append(Series(text, floats(fpr), floats(0.02), "text", tone))
            series.append(Series("", floats(fpr), floats(tpr), "dots", tone, 14 if chosen else 10))
        self.draw(*series)


class RocView(QWidget):
    chosen = Signal(Result)

    def __init__(self) -> None:
        super().__init__()
        self.plot = RocPlot()
        self._legend = row()
        self.table = DataTable("Detectors")
        self.table.picked.connect(lambda key: self._choose(self.plot.results[key]))
        explanation = label(_EXPLANATION, "muted", wrap=True)
        self._figures = panel(row((self.table, 3), (explanation, 2), spacing=18, margin=8), "card")
        self.setLayout(
            column(
                (
                    panel(
                        column((self.plot, 1), row(None, self._legend, None), 2, margin=6), "card"
                    ),
                    1,
                ),
                self._figures,
                spacing=8,
            )
        )

    def set_evaluation(self, evaluation: Evaluation) -> None:
        self.plot.results = results = evaluation.results

        clear(self._legend)
        for result in results:
            self._legend.addWidget(
                panel(row(Swatch(tone_of(result)), label(result.detector.label), 12))
            )

        def figure(title: str, tip: str, values: list[float], form: str) -> Column:
            return Column(
                title,
                lambda key: format(values[key], form),
                "100.0%",
                tip,
                True,
                1,
                order=np.array(values),
            )

        names = [result.detector.label for result in results]
        columns = [
            Column(
                "Detector",
                names.__getitem__,
                max(names, key=len),
                stretch=1,
                tone=lambda key: tone_of(results[key]),
            ),
            figure("AUROC", "Area under the ROC curve", [r.auroc for r in results], ".3f"),
            figure(
                "FPR95",
                "Familiar images flagged when 95% of the unfamiliar are",
                [r.fpr95 for r in results],
                ".1%",
            ),
            figure(
                "FPR95, ID positive",
                "The convention of many papers: unfamiliar images let through when 95% of "
                "the familiar are",
                [r.fpr95_id_positive for r in results],
                ".1%",
            ),
        ]
        self.table.fill(columns, len(results), results.index(evaluation.best))
        self.table.setFixedHeight(
            (max(len(results), 3) + 1) * self.table.verticalHeader().defaultSectionSize() + 4
        )
        self._choose(evaluation.best)

    def _choose(self, result: Result) -> None:
        self.plot.chosen = result
        self.plot.redraw()
        self.chosen.emit(result)
