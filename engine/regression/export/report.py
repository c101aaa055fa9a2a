"""The report of a fit, for a reader who has never seen the program."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from noisescope.engine.chart import Chart
from noisescope.engine.document import (
    Block,
    Charts,
    Document,
    Facts,
    Field,
    Finding,
    Heading,
    Listing,
    Paragraph,
    Points,
    maker,
    shortened,
    today,
)
from noisescope.engine.phrases import counted, figure, listed
from noisescope.engine.regression.diagnostics.headline import find
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.explanations import fit_chart, rows
from noisescope.engine.regression.explanations.equations import (
    fitted_equation,
    parameters_of,
    r_squared,
    with_interval,
)
from noisescope.engine.regression.explanations.explanation import thinned
from noisescope.engine.regression.explanations.groups import MOST_DRAWN, Group, groups_chart
from noisescope.engine.regression.explanations.residuals import residual_charts
from noisescope.engine.regression.fitting.fit import Fit

_MOST_ROWS, _MOST_POINTS = 200, 1500
_KEYS = {"outliers": "Outlier", "left out": "Left out", "changed": "Added or moved"}
_SHARES = 1, 2.4, 2, 1.6, 1.5, 1.1, 1.5, 2.2
_METHOD = (
    "The squared loss is ordinary least squares. The others give far points less pull, and so "
    "follow the bulk of the points.",
    "Intervals and the band are at 95%. They assume the right curve, and independent noise of one "
    "size. R² counts each point at its weight, so it cannot rank the losses.",
    f"{rows.RULE} Each is tested against least squares on the points that are not outliers: "
    "t is its residual there, in standard errors. An outlier need not be a mistake.",
    "Leverage, from 0 to 1, is how far the point can bend the curve towards itself.",
)


def fit_report(groups: list[Group]) -> Document:
    scene = groups[0].scene
    data, points = scene.data, scene.points
    blocks: list[Block] = []
    if data.groups:
        blocks += _overview(groups)
    for number, group in enumerate(groups):
        if group.name:
            blocks.append(Heading(shortened(f"{data.by}: {group.name}")))
        if group.outcome is None:
            blocks.append(Finding(group.problem, warns=True))
        else:
            blocks += _findings(group.outcome, bool(group.name), with_charts=number < MOST_DRAWN)
    settings = scene.settings
    facts = [
        ("σ", figure(settings.sigma) if settings.sigma else "Automatic"),
        *([("Ridge λ", figure(settings.ridge))] if settings.ridge else []),
        ("Made with", maker()),
    ]
    blocks += [Heading("Method"), Points(_METHOD), Facts(facts)]
    if notes := [*points.warnings, *points.notes]:
        blocks += [Heading("How the table was read"), Points(notes)]
    title = f"{points.y_label} against {listed([points.x_label, *points.also_labels], 4)}"
    return Document(shortened(title), f"{shortened(data.name)} · {today()}", blocks)


def _overview(groups: list[Group]) -> Iterator[Block]:
    fitted = [(each.name, each.outcome) for each in groups if each.outcome]
    chart = groups_chart(groups)
    named = (replace(each, label=each.end_label) for each in chart.series)
    yield Heading(
        f"{counted(len(groups), 'group')}, under the {fitted[0][1].focus.loss.label} loss"
    )
    yield Charts([replace(chart, series=tuple(named))])
    yield from _parameters("Group", [(name, each, each.focus) for name, each in fitted])


def _findings(outcome: Outcome, is_minor: bool, *, with_charts: bool) -> Iterator[Block]:
    scene, finding = outcome.scene, find(outcome)
    yield Finding(f"{finding.headline}. {finding.caution}".strip())
    if changed := int(scene.changed.sum()):
        edits = f"{counted(changed, 'point was', 'points were')} added or moved by hand"
        yield Finding(f"{edits}, so these are not the data as measured.", warns=True)
    if with_charts:
        yield Charts([_fit_chart(outcome)])
        yield from (Paragraph(note, quiet=True) for note in outcome.axes.notes(scene.points))
    yield Heading("Parameters", is_minor)
    yield Paragraph(f"{outcome.focus.loss.label}: {fitted_equation(outcome.focus, outcome)}")
    yield from _parameters("Loss", [(fit.loss.label, outcome, fit) for fit in outcome.shown])
    yield Heading("Outliers, and rows that were left out or changed", is_minor)
    order = rows.by_suspicion(outcome)
    order = order[(outcome.is_outlier | scene.points.is_left_out | scene.changed)[order]]
    if len(order):
        shares = zip(rows.TITLES, _SHARES, strict=True)
        fields = [
            Field(t, s, t not in ("Label", "Flag"))
            for t, s in shares
            if t != "Label" or scene.data.label
        ]
        cells = [
            [shortened(rows.cell(outcome, p, f.title), 40) for f in fields]
            for p in order[:_MOST_ROWS]
        ]
        yield Listing(fields, cells)
    if not 0 < len(order) <= _MOST_ROWS:
        more = f"{len(order) - _MOST_ROWS:,} more are in the exported table."
        yield Paragraph(more if len(order) else "There are none.")
    residuals = residual_charts(outcome, room=np.inf)
    yield Heading("Residuals", is_minor)
    yield Paragraph(residuals.text)
    if with_charts:
        yield Charts(residuals.charts[::2])


def _parameters(title: str, fits: list[tuple[str, Outcome, Fit]]) -> Iterator[Block]:
    """Three columns to a table, which is what a page has room for."""
    names = [each.name for each in parameters_of(fits[0][2], fits[0][1])]
    fields = [*(Field(shortened(name, 30), 3, True) for name in names), Field("R²", 1, True)]
    lines = [
        (shortened(name, 40), [*map(with_interval, parameters_of(fit, of)), r_squared(fit, of)])
        for name, of, fit in fits
    ]
    for start in range(0, len(names), 3):
        part = slice(start, start + 3 + (start + 3 == len(names)))
        yield Listing([Field(title, 1.5), *fields[part]], [[n, *cells[part]] for n, cells in lines])
    doubts = {name: of.uncertainty(fit).doubt for name, of, fit in fits}
    for doubt in dict.fromkeys(filter(None, doubts.values())):
        which = listed([shortened(name, 40) for name in doubts if doubts[name] == doubt])
        yield Paragraph(f"{which}: {doubt}", quiet=True)


def _fit_chart(outcome: Outcome) -> Chart:
    scene, axes = outcome.scene, outcome.axes
    points, limits = scene.points, axes.around(scene.points, (0.04, 0.08))
    special = np.flatnonzero(outcome.is_outlier | points.is_left_out | scene.changed)
    some = np.union1d(thinned(points, _MOST_POINTS), special[:_MOST_POINTS])
    drawn = replace(points, y=axes.heights(points)).take(some)
    marks = fit_chart.dots(drawn, outcome.is_outlier[some], scene.changed[some], len(some), outcome)
    keys = dict(_KEYS)  # Each is named once.
    series = [
        replace(
            fit_chart.band(outcome, axes, limits[0]), label=f"95% band, {outcome.focus.loss.label}"
        ),
        *(
            replace(each, label=each.end_label, size=1.6)
            for each in fit_chart.curves(outcome, axes, limits[0])
            if each.mark != "halo"
        ),
        *(
            replace(each, label=keys.pop(each.label, ""), size=0.6 * (each.size or 9))
            for each in marks
        ),
    ]
    title = f"{len(some):,} of the {len(points):,} points" if len(some) < len(points) else ""
    placed = (each for each in map(axes.drawn, series) if len(each.x))
    return Chart(title, *axes.titled(points, limits), tuple(placed))
