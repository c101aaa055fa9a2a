"""The false-alarm rate, its interval and the test of drift, on scores whose truth is known."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.preprocessing import normalize

from noisescope.engine.errors import InputError
from noisescope.engine.ood.data.outputs import Outputs
from noisescope.engine.ood.detectors import DETECTORS
from noisescope.engine.ood.detectors.nearest import largest, nearest
from noisescope.engine.ood.screening.calibration import Calibration, too_few
from noisescope.engine.ood.screening.fitting import cross_fitted, usual_settings
from noisescope.engine.progress import UNWATCHED


@pytest.mark.parametrize(
    ("count", "rate", "rank"), [(19, 0.05, 19), (100, 0.05, 96), (299, 0.01, 297)]
)
def test_the_threshold_is_just_above_the_conformal_rank(count, rate, rank):
    calibration = Calibration(np.random.default_rng(0).permutation(count) + 1.0)
    assert calibration.threshold(rate) == np.nextafter(rank, np.inf)
    found, truth = (
        calibration.rate_at(calibration.threshold(rate)),
        stats.beta(count + 1 - rank, rank),
    )
    assert (found.value, found.low, found.high) == pytest.approx(
        (truth.mean(), *truth.interval(0.95))
    )


@given(st.integers(1, 400), st.floats(0.001, 0.5), st.booleans())
def test_too_few_is_said_exactly_where_there_is_no_threshold(count, rate, is_own):
    calibration = Calibration(np.arange(count + 1.0), is_own)
    threshold = calibration.threshold(rate)
    assert (too_few(count + 1, rate, is_own=is_own) is None) == math.isfinite(threshold)
    assert math.isfinite(calibration.threshold(calibration.lowest_rate))
    if math.isfinite(threshold):
        assert calibration.rate_at(threshold).value <= rate + 1e-9


def test_tied_scores_flag_no_more_than_was_asked():
    calibration = Calibration(np.repeat([0.0, 1.0], [80, 20]))
    assert calibration.threshold(0.05) > 1
    with pytest.raises(InputError, match=r"0\.05 is 5%"):
        calibration.threshold(5)


@pytest.mark.parametrize(("key", "count"), [("knn", 20), ("knn", 100), ("mahalanobis", 60)])
def test_cross_fitting_keeps_the_rate_and_its_interval(key, count):
    rng, rates, held = np.random.default_rng(0), [], []
    centres = 2 * rng.normal(size=(3, 12))

    def draw(n):  # Lopsided classes, with heavy tails.
        return Outputs(
            None, centres[rng.choice(3, n, p=[0.7, 0.2, 0.1])] + rng.standard_t(5, (n, 12))
        )

    for _ in range(200):
        settings = usual_settings(count, is_alone=False)
        fitted, scores = cross_fitted(DETECTORS[key], draw(count), settings, None, UNWATCHED)
        threshold = (calibration := Calibration(scores, is_cross_fitted=True)).threshold(0.05)
        rates.append(np.mean(fitted.score(draw(1000)) >= threshold))
        interval = calibration.rate_at(threshold)
        held.append(interval.low <= rates[-1] <= interval.high)
    assert 0.03 < np.mean(rates) < 0.05 + 2 * stats.sem(rates)
    assert np.mean(held) >= 0.93


@pytest.mark.parametrize(
    ("shift", "strays", "least", "most"),
    [(0, 0, 0, 0.02), (0, 0.2, 0, 0.02), (1, 0, 0.95, 1), (9, 0, 1, 1)],
)
def test_drift_is_of_the_whole_folder_and_not_of_its_strays(shift, strays, least, most):
    rng = np.random.default_rng(0)

    def drifts():
        scores = rng.normal(shift, 1, 150) + 9 * (rng.random(150) < strays)
        return Calibration(rng.normal(size=100)).has_drifted(scores)

    assert least <= np.mean([drifts() for _ in range(200)]) <= most
    assert Calibration(rng.normal(size=100)).has_drifted(np.full(3, 9.0)) is None


@given(st.integers(1, 700), st.integers(1, 12), st.integers(0, 9))
def test_the_largest_are_those_of_a_full_sort(width, k, seed):
    values = np.random.default_rng(seed).integers(60, size=(3, width)).astype(np.float32)
    columns = largest(values, k := min(k, width))
    assert np.array_equal(np.take_along_axis(values, columns, 1), -np.sort(-values)[:, :k])
    assert all(len(set(row)) == k for row in columns.tolist())


def test_neighbours_are_scipys_with_a_blank_row_and_without_ones_own():
    bank = normalize(np.random.default_rng(0).normal(size=(600, 30))).astype(np.float32)
    bank[7] = 0
    distances = cdist(bank, bank)[8:] + np.where(np.eye(600), np.inf, 0)[8:]
    assert np.array_equal(nearest(bank[8:], bank, 3, np.arange(8, 600)), distances.argsort()[:, :3])
