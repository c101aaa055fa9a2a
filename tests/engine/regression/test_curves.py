"""Curves that are not polynomials, and the user's own formula."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

from noisescope.engine.errors import InputError
from noisescope.engine.regression import Points, Settings, fit_losses, read_points, uncertainty_of
from noisescope.engine.regression.data.dataset import Dataset
from noisescope.engine.regression.diagnostics.headline import find
from noisescope.engine.regression.diagnostics.outcome import examine
from noisescope.engine.regression.diagnostics.scene import CurveScene
from noisescope.engine.regression.explanations.equations import key_figures
from noisescope.engine.regression.explanations.residuals import residual_charts
from noisescope.engine.regression.fitting.losses import LOSSES
from noisescope.engine.regression.fitting.nonlinear.curves import CURVES
from support.curves import KNOWN_CURVES, measured

X = np.linspace(1, 10, 30)


def typed(formula, x=X, y=None, loss="squared"):
    y = 3 * np.exp(-0.5 * x) + 0.01 * np.sin(9 * x) if y is None else y
    return fit_losses(x, y, Settings(curve="formula", formula=formula, losses=(loss,))).by_loss[
        loss
    ]


@pytest.mark.parametrize("name", ["DanWood", "Eckerle4", "Misra1a", "Rat42", "Thurber"])
def test_nists_models_as_printed_give_the_certified_values(data, name):
    path = data / "regression" / "nonlinear" / f"{name}.dat"
    text, points = path.read_text(), read_points(path)
    fit = typed(re.search(r" y +=[^=]*?\+  e", text, re.DOTALL)[0], points.x, points.y)
    assert fit.objective == pytest.approx(float(re.search(r"Squares: +(\S+)", text)[1]), rel=1e-8)
    certified = {b: (v, sd) for b, v, sd in re.findall(r"(b\d) = +\S+ +\S+ +(\S+) +(\S+)", text)}
    t = stats.t.isf(0.025, len(points) - len(certified))
    for each in uncertainty_of(fit).parameters:
        value, deviation = map(float, certified[each.name])
        assert (each.value, each.high - each.value) == pytest.approx(
            (value, t * deviation), rel=1e-4
        )
    if curve := {"DanWood": "power", "Eckerle4": "peak"}.get(name):
        built_in = fit_losses(points.x, points.y, Settings(curve=curve)).by_loss["squared"]
        assert built_in.objective == pytest.approx(fit.objective, rel=1e-8)


@pytest.mark.parametrize("curve", CURVES)
def test_each_loss_finds_a_curve_as_good_as_a_search_from_the_truth(curve):
    function, truth, _ = KNOWN_CURVES[curve]
    x, y = measured(curve, 40, np.random.default_rng(1), 0.1)
    chosen = Settings(curve=curve, losses=tuple(LOSSES))
    fits = fit_losses(x, y, chosen).by_loss
    for fit in fits.values():

        def cost(scale, fit=fit):
            return fit.loss.rho((y - function(x, *(scale * truth))) / (fit.sigma or 1)).sum()

        assert cost(fit.coefficients / truth) == pytest.approx(fit.objective)
        best = optimize.minimize(cost, np.ones(len(truth)), method="Nelder-Mead")
        assert fit.objective <= best.fun * (1 + 1e-4)
    assert fits["welsch"].coefficients == pytest.approx(truth, rel=0.3)
    backwards = fit_losses(x[::-1], y[::-1], chosen).by_loss
    assert all(np.array_equal(fits[key].estimate, backwards[key].estimate) for key in fits)


def test_an_ec50s_interval_is_even_in_its_logarithm_and_controls_have_no_dose():
    x, y = measured("dose-response", 30, np.random.default_rng(0))
    x[:3] = 0

    def curve(x, bottom, top, log_ec50, hill):
        with np.errstate(divide="ignore"):
            return bottom + (top - bottom) / (1 + (np.exp(log_ec50) / x) ** hill)

    values, covariance = optimize.curve_fit(curve, x, y, (1, 11, -16, -1))
    ends = np.exp(values[2] + np.sqrt(covariance[2, 2]) * np.array(stats.t.interval(0.95, 26)))
    fit = fit_losses(x, y, Settings(curve="dose-response")).by_loss["squared"]
    ec50 = uncertainty_of(fit).parameters[2]
    assert (ec50.name, [ec50.low, ec50.high]) == ("ec50", pytest.approx(ends, rel=1e-3, abs=0))


def test_an_exponential_in_years_counts_from_the_first():
    fit = fit_losses(1990 + X, 5 * np.exp(0.4 * X), Settings(curve="exponential", baseline=False))
    assert fit.by_loss["welsch"].model.equation == "a·exp(rate·(x − 1991))"
    assert fit.by_loss["welsch"].coefficients == pytest.approx([5 * np.exp(0.4), 0.4])


@pytest.mark.parametrize("far", [1e3, 1e20])
def test_a_wild_value_does_not_spoil_a_robust_curve(far):
    x, y = measured("saturation", 30, np.random.default_rng(0))
    fits = fit_losses([*x, 5], [*y, far], Settings(curve="saturation")).by_loss
    for loss in ("absolute", "cauchy", "welsch"):
        assert fits[loss].coefficients == pytest.approx(KNOWN_CURVES["saturation"][1], rel=0.25)


@pytest.mark.parametrize(
    ("curve", "y", "loose"),
    [
        ("saturation", X, {"top", "half"}),
        ("dose-response", 5 + 0 * X, {"bottom", "top", "ec50", "hill"}),
        ("dose-response", 9.0 * (X > 5), {"ec50", "hill"}),
        ("peak", 0 * X, {"height", "centre", "width"}),
    ],
)
def test_what_the_points_do_not_determine_has_no_interval(curve, y, loose):
    y = y + np.random.default_rng(0).normal(0, 0.2, len(X))
    known = uncertainty_of(fit_losses(X, y, Settings(curve=curve)).by_loss["squared"])
    assert {each.name for each in known.parameters if np.isnan(each.low)} == loose
    assert ("level line" if len(loose) > 2 else "do not determine") in known.doubt


def test_parameters_that_only_appear_together_are_not_determined():
    assert uncertainty_of(typed("a*b*exp(-k*x)")).doubt == "These points do not determine a and b."


@pytest.mark.parametrize(
    "formula",
    [
        "y = A*EXP(-k*X)",
        "signal = a*exp(-k*x)",
        "f(x) = a · e^(−k·x)",
        "a×exp[-lambda*x]  +  e",
        "a/exp(x*τ); τ = 0.4",
        "a*2^(-x*k/ln(2))",
    ],
)
def test_a_formula_as_people_write_it(formula):
    assert typed(formula).coefficients == pytest.approx([3, 0.5], rel=0.01)


def test_a_starting_value_finds_what_no_guess_would():
    assert typed("a*sin(w*x); w = 47", X, 2 * np.sin(47.1 * X)).coefficients == pytest.approx(
        [2, 47.1]
    )


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("", "Type a formula"),
        ("a x + b", "Write every *"),
        ("a*(x + b", "brackets do not match"),
        ("a*t + b", "has no x"),
        ("a*x^2 + bx + c", "write b*x"),
        ("a*x + y", "give y from x"),
        ("2*x", "needs 1 to 12 parameters"),
        ("a(x + 1)", "To multiply"),
        ("a*exp", "needs brackets"),
        ("0,5*a*x", "decimals with a point"),
        ("a*x; b = 1", "not a starting value"),
        ("a*log(x - 1)", "no value at x = 1"),
        ("a*x + 9^9^9^9", "no value at x"),
        ("a*x.real", "not arithmetic"),
        ("a*x + 'text'", "not arithmetic"),
        ("a*x + open('notes')", "not a function"),
    ],
)
def test_a_formula_that_cannot_be_used_is_explained(formula, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        typed(formula)


@pytest.mark.parametrize(
    ("x", "chosen", "cause"),
    [
        (X - 3, Settings(curve="power"), "logarithm of x, which cannot be −2"),
        (X // 4, Settings(curve="dose-response"), "4 different x values; these data have only 3"),
        (X, Settings(curve="peak", ridge=1), "Only a straight line or a polynomial"),
        (X, Settings(curve="spline"), "no curve called spline"),
    ],
)
def test_a_curve_that_cannot_be_fitted_is_explained(x, chosen, cause):
    with pytest.raises(InputError, match=cause):
        fit_losses(x, X, chosen)


_VALUES = st.floats(-1e12, 1e12) | st.integers(-2, 9)


@settings(max_examples=settings().max_examples // 2)
@given(
    st.lists(st.tuples(_VALUES.map(abs), _VALUES), min_size=4, max_size=14),
    st.sampled_from([*CURVES, "formula"]),
)
def test_any_points_give_words_and_charts_or_a_message(points, curve):
    points = Points(*np.array(points, float).T)
    chosen = Settings(curve=curve, formula="a/(x - b) + c")
    try:
        outcome = examine(CurveScene(Dataset("", points), points, chosen))
    except InputError:
        return
    words = [find(outcome).headline, *(w for f in outcome.shown for w in key_figures(f, outcome))]
    assert not re.search(r"\b(nan|inf)\b", " ".join(words))
    assert all(np.isfinite(chart.y.limits).all() for chart in residual_charts(outcome).charts)
