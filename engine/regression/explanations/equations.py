"""A fit in words. Its equation has digits enough that it gives the curve that is drawn."""

import math
from dataclasses import replace

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.phrases import figure, signed
from noisescope.engine.regression.data.points import Points, spell_date
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.diagnostics.readback import Reading
from noisescope.engine.regression.diagnostics.uncertainty import Parameter
from noisescope.engine.regression.fitting.fit import Fit
from noisescope.engine.regression.fitting.nonlinear.curves import BuiltIn
from noisescope.engine.regression.fitting.nonlinear.separable import Separable

NOT_DETERMINED = "not determined"
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def key_figures(fit: Fit, outcome: Outcome) -> tuple[str, str, str]:
    """The figure by which the fits are best compared, its interval, and one more."""
    distance = _distance(fit, outcome)
    typical = f"median miss {_rounded(fit.median_residual, outcome)}"
    if (parameter := key_parameter(fit, outcome)) is None:
        return (distance, "", typical) if distance else (typical, "", "")
    name, (value, interval) = parameter.name, in_figures(parameter)
    if not parameter.is_determined:
        return f"{name} ?", value, distance or typical
    is_daily = outcome.scene.points.x_is_date and name == "slope"
    return f"{value} a day" if is_daily else f"{name} {value}", interval, distance or typical


def key_parameter(fit: Fit, outcome: Outcome) -> Parameter | None:
    place = _telling(fit)
    return None if place is None else parameters_of(fit, outcome)[place]


def _telling(fit: Fit) -> int | None:
    """No one number stands for a polynomial that bends. Of a formula's, a shape tells most."""
    if isinstance(model := fit.model, BuiltIn):
        return model.names.index(model.curve.telling)
    if isinstance(model, Separable):
        first_of_shape = min(model.linear, len(model.names) - 1)
        return int(np.abs(model.jacobian(fit.estimate)[:, first_of_shape]).argmax())
    if fit.basis.degree == 0:
        return min(1, len(fit.basis.also))
    return 1 if fit.basis.degree == 1 else None


def parameters_of(fit: Fit, outcome: Outcome) -> list[Parameter]:
    """Under the names that a reader knows, and with mere rounding error as 0."""
    found, points = list(outcome.uncertainty(fit).parameters), outcome.scene.points
    if fit.error < 1e-9 * fit.level:
        found = [replace(p, low=p.value, high=p.value) if p.low < p.high else p for p in found]
    if not fit.is_linear:
        return found
    degree, reach = fit.basis.degree, 1 + abs(fit.basis.centre) / fit.basis.half_width
    x = points.x_label if points.also_labels else "slope" if degree == 1 else "x"
    first = "intercept" if len(found) > 1 else "level"
    names = [first, x, *(f"x{str(n).translate(_RAISED)}" for n in range(2, degree + 1))]
    found[: degree + 1] = (
        replace(p, name=n) for p, n in zip(found[: degree + 1], names, strict=False)
    )
    if degree < 2:
        for place, size in enumerate((1 / reach, fit.basis.half_width)[: degree + 1]):
            if abs(found[place].value) * size < 10 * outcome.rounding:
                found[place] = replace(found[place], value=0.0)
    return found


def in_figures(parameter: Parameter) -> tuple[str, str]:
    """Its value and its interval, with digits enough to tell them apart."""
    if not parameter.is_determined:
        return NOT_DETERMINED, ""
    value, low, high = parameter.value, parameter.low, parameter.high
    if not high - low > 1e-12 * abs(value):
        return figure(value, 4), ""
    digits = 3 if math.isinf(high - low) else 2 + math.log10(abs(value) / (high - low) + 1e-9)
    digits = max(3, math.ceil(digits))
    ends = ("?" if math.isinf(end) else figure(end, digits) for end in (low, high))
    return figure(value, digits), " to ".join(ends)


def with_interval(parameter: Parameter) -> str:
    value, interval = in_figures(parameter)
    return f"{value} ({interval})" if interval else value


def reading_in_words(readings: list[Reading], points: Points) -> str:
    def spelled(each: Reading) -> str:
        text = with_interval(Parameter("x", each.x, each.low, each.high))
        if points.x_is_date:
            ends = (spell_date(end) if math.isfinite(end) else "?" for end in (each.low, each.high))
            text = f"{spell_date(each.x)} ({' to '.join(ends)})"
        return f"{text}, beyond the points" if each.is_extrapolated else text

    more = [f"{len(readings) - 2} more"] if len(readings) > 3 else []
    return " or ".join([*map(spelled, readings[: 3 - len(more)]), *more])


def r_squared(fit: Fit, outcome: Outcome) -> str:
    """With digits enough to show how far it is from 1."""
    if math.isnan(share := outcome.uncertainty(fit).r_squared):
        return ""
    return signed(share, min(max(3, 1 - math.floor(math.log10(max(1 - share, 1e-9)))), 8))


def _distance(fit: Fit, outcome: Outcome) -> str:
    """From the truth, or from the fit before the edits."""
    if (gap := outcome.distances.get(fit.loss.key)) is None:
        return ""
    amount = _rounded(gap, outcome)
    return f"{amount} off truth" if outcome.scene.data.generator else f"moved by {amount}"


def fit_in_words(fit: Fit, outcome: Outcome) -> tuple[str, str]:
    """Its equation, and its errors."""
    errors = f"Median miss {_rounded(fit.median_residual, outcome)}"
    if distance := _distance(fit, outcome):
        errors += f", {distance}"
    return fitted_equation(fit, outcome), errors


def _rounded(amount: float, outcome: Outcome) -> str:
    return figure(_beyond_rounding(amount, outcome), 3 if amount >= 1 else 2)


def _beyond_rounding(amount: float, outcome: Outcome) -> float:
    return amount if abs(amount) > 10 * outcome.rounding else 0.0


def fitted_equation(fit: Fit, outcome: Outcome, *, brief: bool = False) -> str:
    """A brief one may stop early, or be cut short, and so starts with what tells most."""
    if not isinstance(fit.model, Separable):
        return equation(fit, outcome.scene.points, outcome.rounding, brief=brief)
    found = parameters_of(fit, outcome)
    if brief:
        found.insert(0, found.pop(_telling(fit) or 0))
    values = ", ".join(
        f"{each.name} = {in_figures(each)[0] if each.is_determined else '?'}" for each in found
    )
    unit = ", and x in days since 1970" if outcome.scene.points.x_is_date else ""
    return values if brief else f"y = {fit.model.equation}, with {values}{unit}"


def equation(fit: Fit, points: Points, rounding: float, *, brief: bool = False) -> str:
    """Of a polynomial. Terms smaller than `rounding` over the data show as 0."""
    basis, degree = fit.basis, fit.basis.degree
    origin, variable, note = 0.0, "x", ""
    # Far from 0, or at a high degree, powers of x itself are large numbers that nearly cancel.
    if degree > 3 or abs(basis.centre) > (30 if degree == 1 else 3) * basis.half_width:
        origin = round(basis.centre, -math.floor(math.log10(basis.half_width)))
        variable = f"(x {'−' if origin > 0 else '+'} {abs(origin):.15g})" if origin else "x"
    if points.x_is_date and degree:
        origin = round(basis.centre)
        variable, note = "d", f", with d in days from {spell_date(origin)}"
    reach = abs(basis.centre - origin) + basis.half_width
    with np.errstate(over="ignore", invalid="ignore"):
        others = [abs(each.centre) + each.half_width for each in basis.also]
        sizes = np.append(reach ** np.arange(degree + 1.0), others)
        coefficients = basis.raw_coefficients(fit.estimate, origin)
        coefficients[np.abs(coefficients) * sizes < rounding] = 0
        swing = float(np.linalg.norm(fit.estimate[1:])) + min(fit.error, fit.unit)
        digits = _digits_for(coefficients, sizes, swing / 100)
    if points.x_is_date and degree == 1 and not basis.also:
        return f"{coefficients[1]:+.4g} a day".replace("-", "−", 1)
    terms = []
    for power, value in enumerate(coefficients):
        raised = variable if power else ""
        if power > degree:
            raised = basis.also[power - degree - 1].name
        elif power > 1:
            raised += str(power).translate(_RAISED)
        terms.append(f"{'−' if value < 0 else '+'} {abs(value):.{digits}g} {raised}".strip())
    if brief and len(terms) > 4:
        terms[3:] = ["+ …"]
    first = terms[0].removeprefix("+ ").replace("− ", "−")
    return " ".join(["y =", first, *terms[1:]]) + note


def _digits_for(coefficients: Floats, sizes: Floats, tolerance: float) -> int:
    for digits in range(4, 15):
        rounded = np.array([float(f"{value:.{digits}g}") for value in coefficients])
        if np.abs(rounded - coefficients) @ sizes <= tolerance:
            return digits
    return 15
