"""The panels' numbers, against independent answers."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example as example_of
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from noisescope.engine.errors import InputError
from noisescope.engine.progress import UNWATCHED
from noisescope.engine.regression import Points, Settings, read_points
from noisescope.engine.regression.data.dataset import Dataset
from noisescope.engine.regression.data.generator import PointGenerator
from noisescope.engine.regression.data.noise import NOISE_LAWS
from noisescope.engine.regression.diagnostics.headline import find
from noisescope.engine.regression.diagnostics.outcome import examine
from noisescope.engine.regression.diagnostics.scene import CurveScene, ViewOptions
from noisescope.engine.regression.explanations.bias_variance import Resampler, sweep
from noisescope.engine.regression.explanations.noise_models import log_likelihood
from noisescope.engine.regression.explanations.optimality import scaled_objective, slope_terms
from noisescope.engine.regression.explanations.panels import PANELS, breakdown, loss_shapes
from noisescope.engine.regression.explanations.posterior import infer
from noisescope.engine.regression.fitting.fit import other_minima
from noisescope.engine.regression.fitting.losses import LOSSES
from noisescope.engine.regression.lessons import example, lessons

EVERY = Settings(losses=tuple(LOSSES))


def generated(settings=EVERY, focus="squared", **generator):
    data = Dataset.generated(PointGenerator(**generator))
    return examine(CurveScene(data, data.points, settings, ViewOptions(focus)))


@pytest.mark.parametrize(
    ("key", "peer"),
    [("gaussian", stats.norm), ("laplace", stats.laplace), ("cauchy", stats.cauchy)],
)
def test_noise_laws_are_scipys(key, peer):
    residuals = np.random.default_rng(0).standard_t(3, 300)
    expected = peer.logpdf(residuals, *peer.fit(residuals, floc=0)).sum()
    assert log_likelihood(NOISE_LAWS[key], residuals) == pytest.approx(expected, abs=1e-4)
    generator = PointGenerator(points=100_000, noise=key, noise_level=2)
    points = generator.generate()
    scale = np.sqrt(2) if key == "laplace" else 2
    assert stats.kstest(points.y - generator.truth(points.x), peer(0, scale).cdf).statistic < 0.01


def test_more_outliers_leave_the_other_points_alone():
    none, some, more = (
        PointGenerator(points=50, outlier_share=s).generate().y for s in (0, 0.1, 0.3)
    )
    assert [(some != none).sum(), (more != none).sum(), (more != some).sum()] == [5, 15, 10]


def test_influence_is_the_slope_of_the_loss():
    r = np.linspace(0.01, 5, 2000)
    for fit in generated().shown:
        slope = np.gradient(loss_shapes.loss(fit, r, 0.7), r / 0.7)
        assert loss_shapes.influence(fit, r, 0.7)[1:-1] == pytest.approx(slope[1:-1], abs=0.02)


@pytest.mark.parametrize("ridge", [0, 0.02])
def test_the_terms_add_up_to_the_slope_of_g(ridge):
    outcome = generated(replace(EVERY, degree=2, ridge=ridge), outlier_share=0.2)
    points, t = outcome.scene.points, 1 + np.array([-1e-7, 1e-7])
    for fit in outcome.shown:
        terms, prior = slope_terms(fit, points, ridge)
        assert terms.sum() + prior == pytest.approx(0, abs=1e-5)
        astray = replace(fit, estimate=1.05 * fit.estimate)
        terms, prior = slope_terms(astray, points, ridge)
        slope = np.diff(scaled_objective(astray, points, ridge, t))[0] / 2e-7
        assert terms.sum() + prior == pytest.approx(slope, rel=1e-5)
        assert slope > 0.1


def test_rivals_are_local_minima_and_the_map_is_deepest_at_the_fit():
    outcome = examine(lessons()["minimum"].steps["cluster-low"])
    x, y = outcome.scene.points.x, outcome.scene.points.y

    def objective(w):
        return (1 - np.exp(-(((y - w[0] - w[1] * x) / 1.5) ** 2))).sum()

    others = other_minima(x, y, outcome.scene.settings, outcome.welsch)
    assert others
    for rival in others:
        assert optimize.minimize(objective, rival.coefficients).fun == pytest.approx(
            rival.objective
        )
        assert rival.objective > outcome.welsch.objective
    (chart,) = PANELS["landscape"].explain(outcome, 0, UNWATCHED).charts
    deepest = (np.argwhere(chart.shading == chart.shading.max()) + 0.5) / len(chart.shading)
    place = [
        np.interp(deepest[:, n], (0, 1), axis.limits) for n, axis in enumerate((chart.x, chart.y))
    ]
    assert np.mean(place, axis=1) == pytest.approx(outcome.welsch.coefficients[::-1], abs=0.3)


def test_the_squared_fit_breaks_down_first_and_all_do_past_half():
    outcome = examine(example())
    shares, errors = breakdown.errors(outcome, 31, UNWATCHED)
    fifth = np.abs(shares - 0.2).argmin()
    assert errors["squared"][fifth] > 5 * errors["welsch"][fifth]
    assert all(each[0] < 0.3 and each[-1] > 3 for each in errors.values())


def test_the_posterior_is_the_textbooks():
    outcome = generated(Settings(5, ridge=0.003), curve="wave", points=15, noise_level=0.5)
    x, y, posterior = outcome.scene.points.x, outcome.scene.points.y, infer(outcome)
    assert (posterior.beta, posterior.tau) == pytest.approx((4, 0.003 * 15 * 4))
    places = np.linspace(-1, 11, 7)
    design, new = (np.vander(2 * (each - x.min()) / np.ptp(x) - 1, 6, True) for each in (x, places))
    covariance = np.linalg.inv(4 * design.T @ design + posterior.tau * np.diag([0, 1, 1, 1, 1, 1]))
    assert posterior.mean(places) == pytest.approx(4 * new @ covariance @ design.T @ y)
    assert posterior.deviation(places) == pytest.approx(np.sqrt(np.diag(new @ covariance @ new.T)))


def test_without_a_prior_the_band_is_the_standard_error():
    outcome = generated(noise="laplace")
    line = stats.linregress(outcome.scene.points.x, outcome.scene.points.y)
    assert infer(outcome).deviation(np.zeros(1)) == pytest.approx(line.intercept_stderr)


def test_bias_and_variance_follow_the_theory():
    """With p coefficients and noise 1: variance p/n, training error 1 − p/n."""
    outcome = generated(Settings(3), points=40, noise_level=1)
    resampler, settings = Resampler(outcome), outcome.scene.settings
    errors = resampler.errors(40, settings, UNWATCHED)
    assert (errors.variance, errors.training) == pytest.approx((0.1, 0.9), rel=0.2)
    assert errors.test == pytest.approx(1 + errors.bias + errors.variance, rel=0.05)
    by_ridge = sweep(resampler, 40, settings, "ridge", UNWATCHED)[1]
    assert by_ridge[-1].bias > 100 * by_ridge[0].bias
    assert by_ridge[-1].variance < by_ridge[0].variance / 2
    counts, by_count = sweep(resampler, 40, settings, "points", UNWATCHED)
    assert by_count[-1].variance == pytest.approx(4 / counts[-1], rel=0.2)


def test_bias_is_not_the_noise_of_the_refits():
    outcome = examine(lessons()["overfitting"].steps["12-points"])
    found = sweep(Resampler(outcome), 12, outcome.scene.settings, "degree", UNWATCHED)[1]
    x, rng = (np.arange(200) + 0.5) / 20, np.random.default_rng(1)
    designs = (np.arange(12) + rng.uniform(0.2, 0.8, (200, 12))) / 1.2
    truth = outcome.scene.data.generator.truth
    for degree in (1, 3, 5, 9):
        curves = [np.polynomial.Polynomial.fit(each, truth(each), degree)(x) for each in designs]
        expected = np.mean(np.square(np.mean(curves, axis=0) - truth(x)))
        assert found[degree].bias == pytest.approx(expected, rel=0.2 if degree < 9 else 0.5)
    assert found[11].bias < 1e-8 < 100 < found[11].variance


def test_a_robust_fits_bias_is_given_only_where_it_can_be_measured():
    resampler = Resampler(generated(focus="absolute", curve="wave", points=20, noise_level=1))
    line, free = (resampler.errors(20, Settings(degree), UNWATCHED) for degree in (1, 9))
    assert line.bias == pytest.approx(3.5**2 * (0.5 - 3 / np.pi**2), rel=0.2)
    assert np.isnan(free.bias)


_VALUES = st.floats(-1e12, 1e12) | st.integers(-2, 2)


@given(
    st.lists(st.tuples(_VALUES, _VALUES), min_size=1, max_size=14),
    st.integers(0, 2),
    st.sampled_from([0, 1e-3]),
    st.sampled_from(list(LOSSES)),
)
@example_of([(0, 2e-313)], 0, 0, "squared")
@example_of([(0, 0), (0, 4e-284)], 0, 0, "squared")
def test_any_points_give_each_quick_panel_finite_charts_or_a_message(points, degree, ridge, focus):
    points = Points(*np.array(points, float).T)
    scene = CurveScene(
        Dataset("", points), points, replace(EVERY, degree=degree, ridge=ridge), ViewOptions(focus)
    )
    for panel in PANELS.values():
        try:
            charts = () if panel.slow else panel.explain(examine(scene), 0, UNWATCHED).charts
        except InputError:
            continue
        for chart in charts:
            assert not any(np.isnan(series.y).any() for series in chart.series)
            for low, high in filter(None, (chart.x.limits, chart.y.limits)):
                assert -np.inf < low < high < np.inf


def opened(data, name, focus, **settings):
    points = read_points(data / "regression" / f"{name}.csv")
    return examine(
        CurveScene(Dataset(name, points), points, Settings(**settings), ViewOptions(focus))
    )


def test_the_headline_does_not_take_a_captured_fits_word(data):
    assert "Cauchy" not in find(opened(data, "starsCYG", "cauchy")).caution
    lever = lessons()["leverage"].steps["far-out"]
    assert find(examine(lever)).caution.startswith("Cauchy and Welsch stay with the other 20.")
    held = opened(data, "nist_Norris", "welsch", ridge=1e-4)
    assert find(held).headline.startswith("No point is a clear outlier, yet the fits differ")


def test_the_likeliest_law_does_not_depend_on_the_selected_loss(data):
    for focus in ("squared", "welsch"):
        text = PANELS["noise"].explain(opened(data, "phones", focus), 0, UNWATCHED).text
        assert "Gaussian −129.7" in text
        assert "Cauchy loss: likeliest" in text


def test_panels_say_when_they_have_nothing_to_show():
    x = np.arange(20.0)
    steps = Points(x, 1.0 * (x > 13))
    assert (
        "no noise"
        in PANELS["noise"]
        .explain(examine(CurveScene(Dataset("", steps), steps)), 0, UNWATCHED)
        .text
    )
    assert "not far from" in PANELS["breakdown"].explain(generated(), 0, UNWATCHED).text


def test_outliers_widen_the_posterior():
    outcome = examine(example())
    assert infer(outcome).beta == pytest.approx(
        30 / 32 / outcome.fits.by_loss["squared"].error ** 2
    )


def test_a_point_moved_only_sideways_is_no_longer_the_generators():
    scene = generated().scene
    moved = scene.points.moved(np.array([0]), np.array([9.0]), scene.points.y[:1])
    assert scene.exact_generator == PointGenerator()
    assert replace(scene, points=moved).exact_generator is None
