"""A fit as an equation."""

import numpy as np

from noisescope.engine.regression import Fit, Points

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def equation(fit: Fit, points: Points) -> str:
    coefficients = fit.coefficients
    if points.x_is_date and len(coefficients) == 2:
        return f"{coefficients[1]:+.4g} a day".replace("-", "−", 1)
    # Terms that are only rounding error, against the curve's size over the data, show as 0.
    noise = 1e-11 * np.abs(fit.basis_weights).max()
    reach = abs(fit.basis.centre) + fit.basis.half_width
    terms = []
    for power, value in enumerate(coefficients):
        negligible = power < 2 and len(coefficients) < 3 and abs(value) * reach**power < noise
        size = 0 if negligible else abs(value)
        variable = ("", "x")[power] if power < 2 else f"x{str(power).translate(_RAISED)}"
        terms.append(f"{'−' if value < 0 and size else '+'} {size:.4g} {variable}".strip())
    first = terms[0].removeprefix("+ ").replace("− ", "−")
    return " ".join(["y =", first, *terms[1:]])
