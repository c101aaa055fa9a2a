"""Each scene shows what its text says."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from noisescope.engine.progress import UNWATCHED
from noisescope.engine.regression.data.noise import NOISE_LAWS
from noisescope.engine.regression.diagnostics.headline import find
from noisescope.engine.regression.diagnostics.outcome import examine
from noisescope.engine.regression.explanations.bias_variance import Resampler
from noisescope.engine.regression.explanations.loss_shapes import influence
from noisescope.engine.regression.explanations.optimality import slope_terms
from noisescope.engine.regression.explanations.panels import PANELS
from noisescope.engine.regression.fitting.fit import other_minima
from noisescope.engine.regression.lessons import lessons
from noisescope.engine.regression.nmf import compare
from noisescope.engine.regression.nmf.lessons import lessons as image_lessons


def steps(key):
    return {name: examine(scene) for name, scene in lessons()[key].steps.items()}


def panel(outcome):
    return PANELS[outcome.scene.view.panel].explain(outcome, outcome.furthest, UNWATCHED)


def test_one_outlier():
    (outcome,) = steps("outlier").values()
    fits = outcome.fits.by_loss
    assert (len(outcome.scene.points), outcome.furthest) == (21, 20)
    assert fits["squared"].coefficients[1] < 0.6 < 0.7 < fits["welsch"].coefficients[1]
    pulls = np.abs(influence(fits["absolute"], outcome.residuals(fits["absolute"]), 1))
    assert pulls[20] == pytest.approx(np.median(pulls))
    for key in ("cauchy", "welsch"):
        assert fits[key].weights(outcome.residuals(fits[key]))[20] < 0.02


def test_the_first_chart_draws_its_formulas_at_its_sigma():
    (outcome,) = steps("outlier").values()
    explanation, sigma = panel(outcome), outcome.scene.settings.sigma
    squared, absolute, cauchy, welsch = explanation.charts[0].series[:4]
    r = squared.x
    assert explanation.text.startswith(f"σ = {sigma:g}.")
    assert (squared.y, absolute.y) == (pytest.approx(r**2), pytest.approx(abs(r)))
    assert cauchy.y == pytest.approx(np.log(1 + r**2 / sigma**2))
    assert welsch.y == pytest.approx(1 - np.exp(-(r**2) / sigma**2))


def test_leverage():
    middle, far = steps("leverage").values()
    squared, welsch = (middle.fits.by_loss[key] for key in ("squared", "welsch"))
    assert squared(5) < welsch(5)
    assert middle.distances["squared"] < 0.5
    assert min(far.distances["squared"], far.distances["absolute"]) > 2
    assert max(far.distances["cauchy"], far.distances["welsch"]) < 0.3


def test_anscombe():
    noise, curve, outlier, lever = outcomes = list(steps("anscombe").values())
    for outcome in outcomes:
        x, y = outcome.scene.points.x, outcome.scene.points.y
        statistics = [
            x.mean(),
            x.var(ddof=1),
            y.mean(),
            y.var(ddof=1),
            np.corrcoef(x, y)[0, 1] ** 2,
        ]
        assert statistics == pytest.approx([9, 11, 7.5, 4.125, 0.67], abs=0.005)
        assert outcome.fits.by_loss["squared"].coefficients == pytest.approx([3, 0.5])
    assert find(noise).headline.startswith("No point is a clear outlier")
    assert np.sort(np.abs(outlier.residuals(outlier.welsch)))[-2] < 1e-6
    assert all(fit.error > 1 for fit in curve.shown)
    assert all(abs(lever.residuals(fit)[-1]) < 1e-6 for fit in lever.shown)


def test_heavy_tails():
    outcomes = steps("tails")
    for law, outcome in outcomes.items():
        (winner,) = (line for line in panel(outcome).text.splitlines() if "likeliest" in line)
        assert winner.startswith(NOISE_LAWS[law].label)
        assert outcome.scene.data.generator.outlier_share == 0
    distances = outcomes["cauchy"].distances
    assert max(distances, key=distances.get) == "squared"


def test_the_balance():
    terms = {}
    for name, outcome in steps("balance").items():
        terms[name] = slope_terms(outcome.focus, outcome.scene.points, 0)[0]
        assert abs(terms[name].sum()) < 1e-6
        assert "= 0. " in panel(outcome).text
    assert np.abs(terms["squared"]).argmax() == 20
    assert abs(terms["welsch"][20]) < 1e-9


def test_a_local_minimum():
    low, high = steps("minimum").values()

    def through_cluster(outcome, fit):
        return np.abs(outcome.residuals(fit)[20:]).max() < fit.sigma

    for outcome, first in ((low, False), (high, True)):
        points = outcome.scene.points
        second = other_minima(points.x, points.y, outcome.scene.settings, outcome.welsch)[0]
        assert through_cluster(outcome, outcome.welsch) == first
        assert through_cluster(outcome, second) != first
    slopes = []
    for rise in np.linspace(0, 5, 51):
        points = low.scene.points
        raised = replace(points, y=points.y + rise * (np.arange(29) >= 20))
        slopes.append(examine(replace(low.scene, points=raised)).welsch.coefficients[1])
    assert np.abs(np.diff(slopes)).max() > 0.3


def test_overfitting():
    few, many = steps("overfitting").values()
    settings = few.scene.settings
    nine, line = (Resampler(few).errors(12, replace(settings, degree=d), UNWATCHED) for d in (9, 1))
    safe = Resampler(many).errors(200, many.scene.settings, UNWATCHED)
    assert nine.test > 5 * nine.training
    assert nine.variance > 10 * nine.bias
    assert line.bias > 5 * line.variance
    assert safe.test < 1.2 * safe.training
    assert few.distances["squared"] > 3 * many.distances["squared"]


def test_ridge_as_a_prior():
    moderate, flat, strong = steps("prior").values()
    assert moderate.distances["squared"] < flat.distances["squared"] / 2
    x = np.linspace(0.5, 9.5)
    assert np.ptp(strong.focus(x)) < np.ptp(moderate.focus(x)) / 2
    assert "prior is flat" in panel(flat).text
    assert "τ = 0.012" in panel(moderate).text  # λnβ = 0.001 × 12 × 1.


def told_apart(comparison):
    """The share of truncated Cauchy's images that are nearest to their own clean one."""
    rebuilt = comparison.factors["truncated"].rebuilt
    clean = comparison.scene.pictures.pixels.reshape(rebuilt.shape)
    return np.mean(cdist(rebuilt, clean).argmin(axis=1) == np.arange(len(clean)))


def test_occluded_images():
    small, large, none = (compare(scene) for scene in image_lessons()["occlusion"].steps.values())
    assert [each.best for each in (small, large, none)] == ["welsch", "truncated", "l2"]
    blocked = (small.scene.spoiled != small.scene.pictures.pixels).reshape(300, -1)
    clean = small.scene.pictures.pixels.reshape(300, -1)
    assert small.factors["welsch"].weights[blocked].mean() < 0.02
    assert np.abs(small.factors["welsch"].rebuilt - clean)[blocked].mean() < 0.05
    assert small.factors["l2"].rebuilt[blocked].mean() > clean[blocked].mean() + 0.3
    assert large.errors["truncated"] < 0.15 < 0.4 < large.errors["welsch"]
    assert told_apart(large) > 0.5
