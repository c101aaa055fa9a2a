"""The report of a fit, for a reader who has never seen the program."""

import math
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
from noisescope.engine.regression.diagnostics.hints import hint_for
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.explanations import fit_chart, rows
from noisescope.engine.regression.explanations.equations import (
    fitted_equation,
    parameters_of,
    r_squared,
    with_interval,
)
from noisescope.engine.regression.explanations.explanation import thinned
from noisescope.engine.regression.explanations.groups import (
    MOST_DRAWN,
    Group,
    groups_caption,
    groups_chart,
    groups_finding,
)
from noisescope.engine.regression.explanations.residuals import residual_charts
from noisescope.engine.regression.fitting.fit import Fit

_MOST_ROWS, _MOST_POINTS = 200, 1500
_PAGE_WIDTH = 132  # In figures, of which many are narrow.
_KEYS = {"outliers": "Outlier", "left out": "Left out", "changed": "Added or moved"}
_SHARES = 1, 2, 2.7, 2.2, 1.4, 1.1, 1.4, 1.7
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
    if hint := hint_for(data):
        blocks.append(Finding(hint.text, warns=True))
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
    title = f"{points.y_title} against {listed([points.x_label, *points.also_labels], 4)}"
    return Document(shortened(title), f"{shortened(data.name)} · {today()}", blocks)


def _overview(groups: list[Group]) -> Iterator[Block]:
    fitted = [(each.name, each.outcome) for each in groups if each.outcome]
    chart = groups_chart(groups)
    named = (replace(each, label=each.end_label) for each in chart.series)
    yield Heading(
        f"{counted(len(groups), 'group')}, under the {fitted[0][1].focus.loss.label} loss"
    )
    finding = groups_finding(groups)
    yield Finding(f"{finding.headline}. {finding.caution}")
    yield Charts([replace(chart, series=tuple(named))])
    yield Paragraph(groups_caption(groups), quiet=True)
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
        shares, names = dict(zip(rows.TITLES, _SHARES, strict=True)), rows.headings(outcome)
        titles = [each for each in rows.TITLES if names.get(each, each)]
        fields = [
            Field(shortened(names.get(t, t), 30), shares[t], t not in ("Label", "Flag"))
            for t in titles
        ]
        cells = [
            [shortened(rows.cell(outcome, p, t), 40) for t in titles] for p in order[:_MOST_ROWS]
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
    """As many columns to a table as a page has room for."""
    names = [each.name for each in parameters_of(fits[0][2], fits[0][1])]
    lines = [
        (shortened(name, 40), [*map(with_interval, parameters_of(fit, of)), r_squared(fit, of)])
        for name, of, fit in fits
    ]
    heads = [*(shortened(name, 30) for name in names), "R²"]
    columns = zip(heads, *(cells for _, cells in lines), strict=True)
    fields = [Field(column[0], 4 + max(map(len, column)), True) for column in columns]
    first = Field(title, 5 + min(max(len(name) for name, _ in lines), 20))
    tables = math.ceil(sum(each.share for each in fields) / (_PAGE_WIDTH - first.share))
    for part in np.array_split(np.arange(len(fields)), min(tables, len(fields))):
        own = [[name, *(cells[n] for n in part)] for name, cells in lines]
        yield Listing([first, *(fields[n] for n in part)], own)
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
