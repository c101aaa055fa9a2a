"""Intervals, bands and x read back, with one predictor and with several."""

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import QuantileRegressor

from noisescope.engine.errors import InputError
from noisescope.engine.regression import Points, Settings, fit_losses, read_points, uncertainty_of
from noisescope.engine.regression.diagnostics.outliers import screen
from noisescope.engine.regression.diagnostics.readback import read_back
from noisescope.engine.regression.diagnostics.tails import log_f_tail, t_bound
from support.curves import measured

X = np.linspace(0, 10, 25)
Y = 2 + 0.8 * X + np.random.default_rng(0).normal(0, 0.5, 25)


def read(height, x=X, y=Y, **settings):
    fits = fit_losses(x, y, Settings(**settings)).by_loss
    return read_back(height, uncertainty_of(fits["squared"]), screen(Points(x, y), fits["welsch"]))


@pytest.mark.parametrize("freedom", [1, 2, 7, 300, 10**6])
def test_the_tails_are_scipys(freedom):
    for chance in (0.05, 1e-9):
        assert t_bound(chance, freedom) == pytest.approx(stats.t.isf(chance / 2, freedom), rel=1e-8)
    for f, terms in ((0.3, 4), (1, 200), (20, 2)):
        expected = stats.f.logsf(f, terms, freedom)
        assert log_f_tail(freedom, f * terms, freedom, terms) == pytest.approx(expected, rel=1e-6)


def test_the_squared_fits_intervals_and_band_are_the_classical_ones():
    known, line = uncertainty_of(fit_losses(X, Y).by_loss["squared"]), stats.linregress(X, Y)
    t, (intercept, slope) = stats.t.isf(0.025, 23), known.parameters
    assert (slope.low, slope.high) == pytest.approx(
        line.slope + t * line.stderr * np.array([-1, 1])
    )
    assert intercept.high - intercept.value == pytest.approx(t * line.intercept_stderr)
    assert known.margin([0, 5]) == pytest.approx(
        t * np.array([line.intercept_stderr, line.stderr * X.std()])
    )
    assert known.r_squared == pytest.approx(line.rvalue**2)


@pytest.mark.parametrize("outliers", [0, 3])
def test_robust_intervals_cover_the_truth(outliers):
    """The benchmarks have enough data sets to hold this to 92–98%."""
    covered = []
    for rng in np.random.default_rng(0).spawn(150):
        x = rng.uniform(0, 10, 30)
        y = 2 + 0.8 * x + rng.normal(size=30) + rng.uniform(6, 15, 30) * (np.arange(30) < outliers)
        fits = fit_losses(x, y, Settings(losses=("cauchy", "welsch"))).by_loss.values()
        found = (zip(uncertainty_of(fit).parameters, (2, 0.8), strict=True) for fit in fits)
        covered += [each.low < truth < each.high for pairs in found for each, truth in pairs]
    assert 0.91 < np.mean(covered) < 0.985


def test_an_ignored_point_far_along_x_does_not_narrow_the_interval():
    near, far = (fit_losses([*X, last], [*Y, -50]).by_loss["welsch"] for last in (5, 5000))
    assert uncertainty_of(far).margin(X) == pytest.approx(uncertainty_of(near).margin(X), rel=1e-3)


@pytest.mark.parametrize(
    ("x", "y", "settings", "doubt"),
    [
        (X, Y, Settings(ridge=0.1), "ridge"),
        (X[:4], Y[:4], Settings(), "too few points"),
        (X, 5.0 + (X > 8), Settings(), "exactly on the curve"),
    ],
)
def test_where_no_interval_holds_none_is_given(x, y, settings, doubt):
    known = uncertainty_of(fit_losses(x, y, settings).by_loss["welsch"])
    assert doubt in known.doubt
    assert np.isnan([each.low for each in known.parameters]).all()


def test_x_read_back_has_fiellers_interval():
    line, (reading,) = stats.linregress(X, Y), read(7)
    spread = (stats.t.isf(0.025, 23) * line.stderr) ** 2
    gap, slope = 7 - Y.mean(), line.slope
    ends = np.roots([slope**2 - spread, -2 * slope * gap, gap**2 - spread * X.var() * 26]) + 5
    assert reading.x == pytest.approx((7 - line.intercept) / slope)
    assert [reading.low, reading.high] == pytest.approx(sorted(ends))
    assert (reading.is_extrapolated, read(12)[0].is_extrapolated) == (False, True)


def test_a_peak_is_read_back_on_both_sides_and_a_plateau_has_an_open_end():
    x, y = measured("peak", 40, np.random.default_rng(0))
    assert [each.x for each in read(6.07, x, y, curve="peak")] == pytest.approx([2.9, 5.1], abs=0.1)
    with pytest.raises(InputError, match="not 12 at any one x"):
        read(12, x, y, curve="peak")
    x, y = measured("log-dose-response", 30, np.random.default_rng(0))
    assert read(11.6, x, y, curve="log-dose-response")[0].high == np.inf


def test_stack_loss(data):
    path = data / "regression" / "stackloss.csv"
    points = read_points(path, "Air.Flow", "stack.loss", also=["Water.Temp", "Acid.Conc."])
    fits = fit_losses(points.x, points.y, also=points.predictors).by_loss
    design = np.column_stack([np.ones(21), *points.inputs])
    expected, squares, *_ = np.linalg.lstsq(design, points.y)
    assert fits["squared"].coefficients == pytest.approx(expected, rel=1e-11)
    errors = np.sqrt(squares / 17 * np.diag(np.linalg.inv(design.T @ design)))
    highs = [each.high for each in uncertainty_of(fits["squared"]).parameters]
    assert highs == pytest.approx(expected + stats.t.isf(0.025, 17) * errors, rel=1e-9)
    median = QuantileRegressor(alpha=0).fit(design[:, 1:], points.y)
    assert fits["absolute"].coefficients[1:] == pytest.approx(median.coef_)
    sizes = np.abs(points.y - fits["welsch"](points.inputs))
    assert set(sizes.argsort()[-4:] + 1) == {1, 3, 4, 21}


def test_a_parabola_with_a_rare_switch_and_a_predictor_far_from_zero():
    rng = np.random.default_rng(0)
    also = {"switch": 1.0 * (np.arange(25) % 8 == 0), "clock": 1e9 + rng.normal(size=25)}
    y = 1 + X + 0.5 * X**2 + 4 * also["switch"] + 2 * (also["clock"] - 1e9)
    for fit in fit_losses(X, y, Settings(2), also=also).by_loss.values():
        assert fit.coefficients == pytest.approx([1 - 2e9, 1, 0.5, 4, 2], rel=1e-5)


@pytest.mark.parametrize(
    ("also", "cause"),
    [
        ({"a": 32 + 1.8 * X}, "“a” follows exactly from x,"),
        ({"a": Y, "b": X**2, "c": Y - X**2}, "“c” follows exactly from “a” and “b”,"),
        ({"a": 0 * X + 7}, "“a” has the same value in every row"),
    ],
)
def test_collinear_predictors_are_named(also, cause):
    with pytest.raises(InputError, match=cause):
        fit_losses(X, Y, also=also)


def test_a_predictor_that_is_another_but_for_rounding_is_doubted():
    (note,) = fit_losses(X, Y, also={"b": np.sin(X), "°F": np.round(32 + 1.8 * X, 1)}).notes
    assert note.startswith("“°F” nearly follows from x,")


DOSES = np.repeat([0, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30], 3)


def inhibited(ec50, rng):
    return 5 + 95 / (1 + DOSES / ec50) + rng.normal(0, 4, len(DOSES))


def squared(x, y, curve):
    return fit_losses(x, y, Settings(curve=curve, losses=("squared",))).by_loss["squared"]


def test_a_plateau_that_is_not_reached_gives_no_confident_wrong_number():
    """The tangent alone was sure and wrong of each in a fifth of these."""
    wrong = []
    for rng in np.random.default_rng(0).spawn(60):
        found = uncertainty_of(squared(DOSES, inhibited(45, rng), "dose-response")).parameters
        pairs = zip(found, (5, 100, 45, -1), strict=True)
        wrong.append([each.low > truth or each.high < truth for each, truth in pairs])
    assert np.mean(wrong, axis=0).max() < 0.1


def test_a_lopsided_interval_ends_where_the_sum_of_squares_says():
    x = np.repeat([1.0, 2, 4, 8], 2)
    y = 10 * x / (8 + x) + np.tile([-0.3, 0.3], 4)
    fit = squared(x, y, "saturation")
    top, half = uncertainty_of(fit).parameters
    limit = fit.objective * (1 + stats.t.isf(0.025, 6) ** 2 / 6)
    halves = np.geomspace(1, 100, 2000)[:, None]
    left = np.square(top.high * x / (halves + x) - y).sum(axis=1)
    assert left.min() == pytest.approx(limit, rel=0.06)
    assert (top.value, half.value) == pytest.approx((10, 8))
    assert top.high - 10 > 1.5 * (10 - top.low)


def test_a_robust_fit_without_intervals_gives_no_ec50_to_noise():
    y = np.random.default_rng(0).normal(100, 4, 7)
    for fit in fit_losses(DOSES[9::3], y, Settings(curve="dose-response")).by_loss.values():
        assert not any(each.is_determined for each in uncertainty_of(fit).parameters)


def test_a_standard_curve_without_its_plateau_is_read_among_its_points():
    y = inhibited(45, np.random.default_rng(2))
    assert "ec50" in uncertainty_of(squared(DOSES, y, "dose-response")).doubt
    (reading,) = read(76.25, DOSES, y, curve="dose-response")
    assert 5 < reading.low < 15 < reading.high < 30
    with pytest.raises(InputError, match="beyond the points"):
        read(55, DOSES, y, curve="dose-response")
