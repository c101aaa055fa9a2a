import re

import numpy as np
import pytest

from noisescope.engine.regression import Points, Settings, read_points
from noisescope.engine.regression.data.dataset import Dataset
from noisescope.engine.regression.diagnostics.headline import find
from noisescope.engine.regression.diagnostics.outcome import examine
from noisescope.engine.regression.diagnostics.scene import CurveScene

X = np.arange(21.0)
WIGGLE = 0.3 * np.sin(2.4 * X)


def examined(x, y, **settings):
    points = Points(np.array(x, float), np.array(y, float))
    return examine(CurveScene(Dataset("", points), points, Settings(**settings)))


def headline(x, y, **settings):
    return find(examined(x, y, **settings)).headline


@pytest.mark.parametrize(
    ("degree", "count"), [(0, 8), (1, 6), (1, 11), (1, 30), (2, 15), (9, 20), (9, 50), (1, 50_000)]
)
def test_pure_noise_seldom_has_an_outlier(degree, count):
    rng, sets = np.random.default_rng(0), 60 if count < 100 else 10
    samples = ((rng.uniform(size=count), rng.normal(size=count)) for _ in range(sets))
    outcomes = [examined(x, y, degree=degree, losses=("welsch",)) for x, y in samples]
    assert np.mean([len(each.outliers) > 0 for each in outcomes]) <= 0.05


def test_fits_that_are_wrong_together_are_not_said_to_agree(data):
    path = data / "regression" / "anscombe.csv"
    sets = (read_points(path, f"x{n}", f"y{n}") for n in (1, 2, 3, 4))
    noise, curve, outlier, lever = (headline(each.x, each.y) for each in sets)
    assert noise == "No point is a clear outlier, and the fits agree"
    assert curve == "The points bend away from this curve"
    assert outlier.startswith("1 outlier")
    assert lever == "The fit rests on one point, at x = 19"


@pytest.mark.parametrize("count", [8, 30, 200])
@pytest.mark.parametrize("scale", [np.log10, np.asarray])
def test_a_line_through_a_dose_response_curve_is_doubted(count, scale):
    rng, dose = np.random.default_rng(0), np.resize(np.logspace(-9, -5, min(count, 10)), count)
    for _ in range(5):
        finding = find(examined(scale(dose), 100 / (1 + 1e-7 / dose) + rng.normal(0, 3, count)))
        assert "agree" not in finding.headline
        assert re.search("bend away|side by side", finding.headline + finding.caution)


def test_differences_within_the_intervals_raise_no_alarm(data):
    points = read_points(data / "regression" / "nist_Norris.csv")
    assert headline(points.x, points.y) == "No point is a clear outlier, and the fits agree"


def test_a_cluster_with_leverage_is_named(data):
    points = read_points(data / "regression" / "starsCYG.csv")
    assert (examined(points.x, points.y).outliers + 1).tolist() == [11, 20, 30, 34]


def test_one_step_of_a_coarse_scale_is_no_outlier():
    y = 5.0 + (X % 7 == 0) - (X % 8 == 1) + 9 * (X == 12)
    assert examined(X, y).outliers.tolist() == [12]


def test_each_row_has_the_textbooks_t_and_leverage():
    outcome = examined(X, y := X + WIGGLE + 9 * (X == 20))
    for place in (0, 7, 20):
        others = np.setdiff1d(np.arange(20), place)
        design = np.column_stack([np.ones(21), X, place == X])[[*others, place]]
        line, squares, *_ = np.linalg.lstsq(design, y[[*others, place]])
        variance = squares[0] / (len(design) - 3) * np.linalg.inv(design.T @ design)[2, 2]
        assert outcome.measures.t[place] == pytest.approx(line[2] / np.sqrt(variance))
        hat = design[:, :2] @ np.linalg.pinv(design[:, :2])
        assert outcome.measures.leverage[place] == pytest.approx(hat[-1, -1])


@pytest.mark.parametrize(
    ("noise", "sentence"),
    [
        (lambda rng, x: rng.normal(size=len(x)), None),
        (lambda rng, x: rng.normal(size=len(x)) * x, "The scatter grows as “x” rises"),
        (lambda rng, x: np.sin(4 * x) + rng.normal(0, 0.3, len(x)), "in long runs"),
        (lambda rng, x: rng.exponential(size=len(x)), "not that of normal noise"),
    ],
)
def test_a_pattern_in_the_residuals_is_put_in_words(noise, sentence):
    x = np.linspace(1, 10, 150)
    found = [p.sentence for p in examined(x, x + noise(np.random.default_rng(0), x)).patterns]
    assert sentence in found[0] if sentence else not found


@pytest.mark.parametrize("seed", range(4))
def test_a_wild_point_is_announced_in_spite_of_proportional_noise(seed):
    x = np.arange(60.0)
    y = np.exp(x / 14) * np.random.default_rng(seed).lognormal(0, 0.1, 60) + 60 * (x == 30)
    assert re.match(r"\d+ outliers? ", headline(x, y, curve="exponential"))


@pytest.mark.parametrize("seed", range(4))
def test_the_wide_end_of_proportional_noise_is_not_announced_as_outliers(seed):
    x = np.arange(60.0)
    y = np.exp(x / 14) * np.random.default_rng(seed).lognormal(0, 0.1, 60)
    finding = find(examined(x, y, curve="exponential"))
    assert finding.headline == "The scatter grows as “x” rises"


def test_replicates_make_no_runs():
    x = np.repeat(np.arange(6.0), 20)
    assert not examined(
        x, x + np.sort(np.random.default_rng(0).normal(size=(6, 20))).ravel()
    ).patterns


def test_its_numbers_are_what_deleting_the_outliers_gives():
    y = 2 * X + WIGGLE - 30 * (X > 18)
    before, after = np.polyfit(X[:19], y[:19], 1)[0], np.polyfit(X, y, 1)[0]
    assert headline(X, y).endswith(f"slope from {before:.2g} down to {after:.2g}")
    y = 1000 + WIGGLE + 42 * (X == 3)
    assert headline(X, y, degree=0) == "1 outlier pulls the mean from 1,000 up to 1,002"
    y = X + WIGGLE + 42 * (X == 10)
    assert headline(X, y) == "1 outlier moves the squared fit up by as much as 2"


def test_outliers_that_cancel_are_not_said_to_pull():
    x, y = [*X, 10, 10], [*X + WIGGLE, 30, -10]
    assert headline(x, y) == "2 outliers barely move the squared fit"


@pytest.mark.parametrize(("count", "degree"), [(1, 0), (3, 0), (3, 1), (3, 2), (12, 9)])
def test_too_few_points_have_no_outlier(count, degree):
    outcome = examined(X[:count], WIGGLE[:count] + 99 * (X[:count] == 1), degree=degree)
    assert find(outcome).headline == "Too few points to tell outliers from noise"
    assert not len(outcome.outliers)


@pytest.mark.parametrize("settings", [{"sigma": 100}, {"sigma": 1e-4}, {"ridge": 1.0}])
def test_no_setting_changes_who_is_named(settings):
    assert examined(X, X + WIGGLE + 9 * (X == 20), **settings).outliers.tolist() == [20]


@pytest.mark.parametrize(("x", "y"), [(30, -1e40), (1e9, 0), (25, 0)])
def test_a_wild_point_leaves_the_others_slope_exact(x, y):
    assert "slope from 2 down to" in headline([*X, x], [*2 * X + WIGGLE / 9, y])
