"""The fits in words and symbols."""

import numpy as np

from noisescope.engine.regression import Fit, Fits, Points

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


def headline(fits: Fits, points: Points) -> str:
    """Whether outliers are pulling the squared fit away from the one that ignores them."""
    squared, welsch = fits.by_loss["squared"], fits.by_loss["welsch"]
    sigma = welsch.sigma or 0
    ignored = int(np.count_nonzero(np.abs(points.y - welsch(points.x)) > 2 * sigma))
    x = np.linspace(points.x.min(), points.x.max(), 50)
    gap = float(np.abs(squared(x) - welsch(x)).max())
    if not ignored:
        apart = gap > sigma / 2
        return (
            "The fits differ, though no point is far from Welsch's."
            if apart
            else "No point stands out, so the fits agree."
        )
    some = "1 outlier" if ignored == 1 else f"{ignored:,} outliers"
    amount = f"{gap:,.0f}" if 100 <= gap < 1e9 else f"{gap:.2g}"
    return f"Welsch ignores {some}. The squared fit lies up to {amount} from it."
