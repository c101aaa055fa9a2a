"""What is said of each row, in the list of outliers, the report and the exported table."""

import math

import numpy as np

from noisescope.engine.arrays import Ints
from noisescope.engine.phrases import figure, signed
from noisescope.engine.regression.data.points import spell_date
from noisescope.engine.regression.diagnostics.outcome import Outcome

RULE = "Outliers are named at a false discovery rate of 1%."
TITLES = "Row", "Label", "x", "y", "Residual", "t", "Leverage", "Flag"


def headings(outcome: Outcome) -> dict[str, str]:
    """The user's own names, for those of TITLES that have one."""
    data, points = outcome.scene.data, outcome.scene.points
    y = "Value" if points.y_columns else points.y_label
    return {"Label": data.label_title, "x": points.x_label, "y": y}


def by_suspicion(outcome: Outcome) -> Ints:
    """The outliers and the points that are left out, and then the rest; the furthest first."""
    is_special = outcome.is_outlier | outcome.scene.points.is_left_out
    return np.lexsort((-np.nan_to_num(np.abs(outcome.measures.t)), ~is_special))


def status(outcome: Outcome, place: int) -> str:
    points, words = outcome.scene.points, []
    if points.left_out is not None and points.left_out[place]:
        words.append("left out")
    if outcome.is_outlier[place]:
        words.append("outlier")
    if outcome.scene.changed[place]:
        words.append("added" if points.rows is not None and not points.rows[place] else "moved")
    return ", ".join(words)


def statuses(outcome: Outcome) -> list[str]:
    return [status(outcome, place) for place in range(len(outcome.scene.points))]


def cell(outcome: Outcome, place: int, title: str) -> str:
    """Under one of TITLES."""
    points, measures = outcome.scene.points, outcome.measures
    match title:
        case "Row":
            return str(place + 1 if points.rows is None else points.rows[place] or "new")
        case "Label":
            return outcome.scene.data.label_of(points, place)
        case "x":
            return (spell_date if points.x_is_date else _measured)(points.x[place])
        case "y":
            return _measured(points.y[place])
        case "Residual":
            residual = measures.residuals[place]
            return _known(figure(residual * (abs(residual) > 10 * outcome.rounding)), residual)
        case "t":
            t = measures.t[place]
            return _known(signed(t, 1) if abs(t) < 1000 else figure(t, 2), t)
        case "Leverage":
            return _known(f"{measures.leverage[place]:.2f}", measures.leverage[place])
    return status(outcome, place)


def _measured(value: float) -> str:
    """As it was typed, unless it has more digits than anyone types."""
    is_typed = float(f"{value:.11g}") == value
    return f"{value:.{11 if is_typed else 5}g}".replace("e-0", "e-").replace("-", "−")


def _known(text: str, value: float) -> str:
    return text if math.isfinite(value) else ""
