"""The Groups view: every group's curve on one plot, and its parameters in one table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from noisescope.app.regression.curves.state import CurvesState
from noisescope.app.regression.curves.views.details.detail import Detail
from noisescope.app.regression.curves.views.details.texts import text_columns
from noisescope.app.regression.curves.views.plot.canvas import Canvas
from noisescope.app.widgets.controls.basic import ElidedLabel
from noisescope.app.widgets.controls.layouts import column, panel
from noisescope.app.widgets.plots.chart_view import ChartView
from noisescope.app.widgets.tables.data_table import DataTable
from noisescope.app.widgets.theme import Space
from noisescope.engine.chart import Chart
from noisescope.engine.progress import Progress
from noisescope.engine.regression.diagnostics.headline import Finding
from noisescope.engine.regression.diagnostics.scene import CurveScene
from noisescope.engine.regression.explanations.equations import parameters_of, with_interval
from noisescope.engine.regression.explanations.groups import (
    MOST_DRAWN,
    fit_groups,
    groups_caption,
    groups_chart,
    groups_finding,
)


@dataclass(frozen=True)
class _Prepared:
    chart: Chart
    titles: list[str]
    rows: list[list[str]]
    finding: Finding
    foot: str


class GroupsView(Detail):
    def __init__(self, state: CurvesState, canvas: Canvas) -> None:
        super().__init__(state, canvas)
        self.chart, self.table, self._names = ChartView(), DataTable("Groups"), list[str]()
        self.above = panel(column(self.chart, margin=Space.TIGHT), "card")
        self._about = ElidedLabel(role="muted")
        self.below = panel(column(self._about, (self.table, 1)))
        self.table.on_opening(lambda key: state.show_group(self._names[key], page="fit"))

    def work(self) -> Callable[[Progress], _Prepared]:
        """Even where the group in front has no fit."""
        return partial(self._fit_all, self._state.scene)

    def _fit_all(self, scene: CurveScene, progress: Progress) -> _Prepared:
        groups, names, rows = fit_groups(scene, progress), list[str](), []
        for group in groups:
            cells = []
            if (own := group.outcome) is not None:
                parameters = parameters_of(own.focus, own)
                names = [each.name for each in parameters]
                cells = [f"{len(own.outliers):,}", *map(with_interval, parameters)]
            rows.append([group.name, f"{len(group.scene.used):,}", *cells])
        titles = [scene.data.by, "Points", "Outliers", *names]
        rows = [row + [""] * (len(titles) - len(row)) for row in rows]
        if any(doubts := [group.misfit for group in groups]):
            titles.append("Doubt")
            rows = [[*row, doubt] for row, doubt in zip(rows, doubts, strict=True)]
        chart = groups_chart(groups)
        return _Prepared(chart, titles, rows, groups_finding(groups), groups_caption(groups))

    def show(self, prepared: _Prepared | None) -> None:
        self.chart.setVisible(prepared is not None)
        if prepared is None:
            self.table.fill([], 0)
            return
        self._names = [row[0] for row in prepared.rows]
        tones = [n if n < MOST_DRAWN else None for n in range(len(self._names))]
        self.table.fill(text_columns(prepared.titles, prepared.rows, tones), len(self._names))
        self.chart.set_chart(prepared.chart)
        self.chart.plot.foot = prepared.foot
        self._about.setText("95% intervals are in brackets. Double-click a group to look into it.")
        self.found.emit(prepared.finding)
