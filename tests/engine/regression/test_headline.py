import numpy as np
import pytest

from noisescope.engine.regression import Points, Settings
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
    assert np.mean([len(each.outliers) > 0 for each in outcomes]) <= 0.1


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
