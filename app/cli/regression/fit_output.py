"""What `noisescope fit` prints."""

from typing import Any

from noisescope.app.cli.output import Output, printable, table
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import counted, listed, quoted
from noisescope.engine.regression.diagnostics.headline import find
from noisescope.engine.regression.diagnostics.hints import hint_for
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.diagnostics.readback import Reading, read_back
from noisescope.engine.regression.explanations import rows
from noisescope.engine.regression.explanations.equations import (
    parameters_of,
    r_squared,
    reading_in_words,
    with_interval,
)
from noisescope.engine.regression.explanations.groups import Group
from noisescope.engine.regression.fitting.fit import Fit
from noisescope.engine.regression.fitting.nonlinear.separable import Separable

_MOST_PRINTED = 50


def fit_output(groups: list[Group], heights: list[float]) -> Output:
    """`heights` are the values of y to read back."""
    scene = groups[0].scene
    points, count = scene.points, sum(len(group.scene.used) for group in groups)
    notes = [*points.warnings, *points.notes]
    if hint := hint_for(scene.data):
        notes.insert(0, f"{hint.text} To {hint.action.lower()}, give {hint.flags}.")
    against = listed([points.x_label, *points.also_labels], 12)
    paragraphs = [printable(f"{points.y_title} against {against}, {counted(count, 'point')}")]
    results = []
    for group in groups:
        own, problems = {"points": len(group.scene.used)}, [group.problem]
        if group.name:
            paragraphs.append(printable(f"{scene.data.by}: {group.name}. {group.problem}".strip()))
        if (outcome := group.outcome) is not None:
            problems = [*outcome.fits.notes, *_doubts(outcome)]
            readings = {fit: _readings(fit, outcome, heights, problems) for fit in outcome.shown}
            own |= _data(outcome, readings)
            paragraphs += _paragraphs(outcome, readings)
        results.append(own | {"group": group.name, "problem": group.problem or None})
        prefix = f"{quoted(group.name)}: " if group.name else ""
        notes += [prefix + problem for problem in dict.fromkeys(problems)]
    data = {"points": count, "x": points.x_label, "y": points.y_label, "also": points.also_labels}
    if scene.data.by:
        return Output(data | {"by": scene.data.by, "groups": results}, paragraphs, notes)
    whole = {key: value for key, value in results[0].items() if key not in ("group", "problem")}
    return Output(data | whole, paragraphs, notes)


def _doubts(outcome: Outcome) -> list[str]:
    doubts = {fit.loss.label: outcome.uncertainty(fit).doubt for fit in outcome.shown}
    return [
        f"{listed([loss for loss in doubts if doubts[loss] == doubt])}: {doubt}"
        for doubt in filter(None, doubts.values())
    ]


def _readings(
    fit: Fit, outcome: Outcome, heights: list[float], problems: list[str]
) -> dict[float, list[Reading]]:
    found: dict[float, list[Reading]] = {}
    for y in heights:
        try:
            found[y] = read_back(y, outcome.uncertainty(fit), outcome.screening)
        except InputError as error:
            found[y] = []
            problems.append(str(error))
    return found


def _data(outcome: Outcome, readings: dict[Fit, dict[float, list[Reading]]]) -> dict[str, Any]:
    finding, points, measures = find(outcome), outcome.scene.points, outcome.measures
    assert points.rows is not None
    return {
        "summary": finding.headline,
        "caution": finding.caution,
        "patterns": [each.sentence for each in outcome.patterns if each.sure],
        "sigma": {fit.loss.key: fit.sigma for fit in outcome.shown if fit.sigma is not None},
        "fits": {fit.loss.key: _fit(fit, outcome, readings[fit]) for fit in outcome.shown},
        "outliers": [
            {
                "row": int(points.rows[place]),
                "label": outcome.scene.data.label_of(points, place) or None,
                "residual": float(measures.residuals[place]),
                "t": float(measures.t[place]),
                "leverage": float(measures.leverage[place]),
            }
            for place in _outliers(outcome)
        ],
        "left_out": sorted({*points.rows[points.is_left_out].tolist()}),
    }


def _outliers(outcome: Outcome) -> list[int]:
    order = rows.by_suspicion(outcome)
    return list(order[outcome.is_outlier[order]].tolist())


def _fit(fit: Fit, outcome: Outcome, readings: dict[float, list[Reading]]) -> dict[str, Any]:
    known = outcome.uncertainty(fit)
    return {
        "coefficients": fit.coefficients.tolist(),
        "objective": fit.objective,
        "equation": fit.model.equation if isinstance(fit.model, Separable) else None,
        "parameters": [
            {
                "name": p.name,
                "value": p.value,
                "low": p.low,
                "high": p.high,
                "determined": p.is_determined,
            }
            for p in known.parameters
        ],
        "r_squared": known.r_squared,
        "median_miss": fit.median_residual,
        "read_back": [
            {
                "y": y,
                "x": each.x,
                "low": each.low,
                "high": each.high,
                "extrapolated": each.is_extrapolated,
            }
            for y, found in readings.items()
            for each in found
        ],
    }


def _paragraphs(outcome: Outcome, readings: dict[Fit, dict[float, list[Reading]]]) -> list[str]:
    finding, fits, model = find(outcome), outcome.shown, outcome.focus.model
    names = [each.name for each in parameters_of(outcome.focus, outcome)]
    heights = [f"x at y = {y:g}" for y in readings[fits[0]]]
    columns = [
        [
            *map(with_interval, parameters_of(fit, outcome)),
            r_squared(fit, outcome),
            f"{fit.objective:.7g}",
            f"{fit.sigma:.4g}" if fit.sigma else "",
            *(
                reading_in_words(each, outcome.scene.points) or "none"
                for each in readings[fit].values()
            ),
        ]
        for fit in fits
    ]
    lines = zip([*names, "R²", "objective", "σ", *heights], *columns, strict=True)
    paragraphs = [
        printable(f"{finding.headline}. {finding.caution}".strip()),
        *([printable(f"y = {model.equation}")] if isinstance(model, Separable) else []),
        table(["(95% interval)", *(fit.loss.label for fit in fits)], lines, [0]),
    ]
    if outliers := _outliers(outcome):
        titles = [t for t in rows.TITLES[:-1] if t != "Label" or outcome.scene.data.label_title]
        cells = ([rows.cell(outcome, p, t) for t in titles] for p in outliers[:_MOST_PRINTED])
        paragraphs.append(table(titles, cells, [1] if "Label" in titles else []))
    if len(outliers) > _MOST_PRINTED:
        paragraphs.append(f"--json and --export have all {len(outliers):,} outliers.")
    return paragraphs
