"""The user's whole table with fitted values, residuals, weights and flags added; and the fits."""

import math
import re
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noisescope.engine.errors import InputError
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.regression.data.points import Points, moment_of
from noisescope.engine.regression.explanations.equations import fitted_equation, parameters_of
from noisescope.engine.regression.explanations.groups import Group
from noisescope.engine.regression.explanations.rows import statuses
from noisescope.engine.tables import Table
from noisescope.engine.tables.values.numbers import read_numbers
from noisescope.engine.tables.writing import Sheet, write_sheets

Cells = NDArray[Any]
_PLAIN_NUMBER = re.compile(r"(?!.{16})-?(0|[1-9]\d*)([.,]\d+)?([eE][-+]?\d+)?")


def export_fits(groups: list[Group], path: Path, progress: Progress = UNWATCHED) -> None:
    """A workbook has the fits and their parameters too."""
    by = [groups[0].scene.data.by] if groups[0].name else []
    fits = "Loss", "Equation", "σ", "Ridge λ", "Objective", "R²", "Median miss", "Note"
    parameters = "Loss", "Parameter", "Value", "95% low", "95% high", "Note"
    sheets = {
        "Points": _points(groups),
        "Fits": Sheet([*by, *fits], (row[not by :] for row in _fits(groups))),
        "Parameters": Sheet([*by, *parameters], (row[not by :] for row in _parameters(groups))),
    }
    write_sheets(path, sheets, progress)


def _points(groups: list[Group]) -> Sheet:
    """The file's own cells stay as they were measured. Added points follow its rows.

    A row with replicates side by side is repeated for each of them.
    """
    data = groups[0].scene.data
    table = data.table if data.points.rows is not None else None
    own = {name: _own_cells(table, name) for name in table.columns} if table else {}
    replicates = data.points.y_columns if table else ()
    repeats = len(replicates) or 1
    count = measured = repeats * len(table) if table else 0
    stacked = np.stack([own[name] for name in replicates], 1).ravel() if replicates else None
    own = {name: cells.repeat(repeats) for name, cells in own.items() if name not in replicates}
    if stacked is not None:
        pair = {"Column": np.resize(np.array(replicates, object), count), "Value": stacked}
        own |= {_fresh(title, own): cells for title, cells in pair.items()}
    lines = []
    for points in (group.scene.points for group in groups):
        is_new = np.ones(len(points), bool)
        places = np.zeros(len(points), np.int64)
        if table is not None and points.rows is not None:
            is_new, places = points.rows == 0, repeats * table.rows.searchsorted(points.rows)
            places += 0 if points.y_column is None else points.y_column
        places[is_new] = count + np.arange(is_new.sum())
        count += int(is_new.sum())
        lines.append(places)

    is_edited = any(group.scene.changed.any() for group in groups)
    added: dict[str, Cells] = {}
    for group, places in zip(groups, lines, strict=True):
        for title, cells in _results(group, with_places=is_edited or table is None).items():
            blank = "not used" if title == "Flag" else ""
            added.setdefault(title, np.full(count, blank, object))[places] = cells
    own = {name: np.append(cells, [""] * (count - len(cells))) for name, cells in own.items()}
    for group, places in zip(groups, lines, strict=True):
        if group.name and table:
            own[data.by][places[places >= measured]] = group.name
    titles = [_fresh(title, own) for title in added]
    return Sheet([*own, *titles], zip(*own.values(), *added.values(), strict=True))


def _fresh(title: str, taken: Container[str]) -> str:
    return f"{title} (new)" if title in taken else title


def _own_cells(table: Table, column: str) -> Cells:
    """Numbers become numbers only where nothing is lost: 007 and 12% stay as they are."""
    cells = np.array(table.text(column).fill_null("").to_list(), object)
    is_plain = np.array([bool(_PLAIN_NUMBER.fullmatch(cell.strip())) for cell in cells])
    try:
        values = read_numbers(table, column).values if is_plain.any() else np.nan
    except InputError:
        return cells
    return np.where(is_plain & np.isfinite(values), values, cells)


def _results(group: Group, *, with_places: bool) -> dict[str, Iterable[Any]]:
    scene, outcome, points = group.scene, group.outcome, group.scene.points
    results: dict[str, Iterable[Any]] = {}
    if with_places:
        prefix = "Edited " if scene.data.source else ""
        results = {prefix + points.x_label: _x(points), prefix + points.y_title: points.y}
        results |= {prefix + name: values for name, values in points.predictors.items()}
    if outcome is None:
        return results | {"Flag": ["not fitted"] * len(points)}
    for fit in outcome.shown:
        residuals = outcome.residuals(fit)
        weights = np.where(points.is_left_out, 0, fit.weights(residuals.clip(-1e100, 1e100)))
        columns = {"fit": fit(points.inputs), "residual": residuals, "weight": weights}
        results |= {f"{fit.loss.label} {what}": values for what, values in columns.items()}
    measures = outcome.measures
    return results | {"t": measures.t, "Leverage": measures.leverage, "Flag": statuses(outcome)}


def _x(points: Points) -> Iterable[Any]:
    return [moment_of(days).isoformat(" ") for days in points.x] if points.x_is_date else points.x


def _fits(groups: list[Group]) -> Iterator[list[Any]]:
    for group in groups:
        if (outcome := group.outcome) is None:
            yield [group.name, *[""] * 7, group.problem]
            continue
        for fit in outcome.shown:
            known = outcome.uncertainty(fit)
            figures = (
                fit.sigma or "",
                fit.ridge,
                fit.objective,
                known.r_squared,
                fit.median_residual,
            )
            yield [group.name, fit.loss.label, fitted_equation(fit, outcome), *figures, known.doubt]


def _parameters(groups: list[Group]) -> Iterator[list[Any]]:
    for group in groups:
        if (outcome := group.outcome) is not None:
            for fit in outcome.shown:
                for each in parameters_of(fit, outcome):
                    value, note = (
                        (each.value, "") if each.is_determined else (math.nan, "not determined")
                    )
                    yield [group.name, fit.loss.label, each.name, value, each.low, each.high, note]
