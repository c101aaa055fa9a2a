"""The built-in courses, and every figure and sentence of the demonstrations and stored lessons."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.spatial import distance
from sklearn.metrics import roc_auc_score, roc_curve

from noisescope.engine.chart import Chart
from noisescope.engine.ood import demonstrations as ood
from noisescope.engine.ood import evaluate
from noisescope.engine.ood.data.request import example_request
from noisescope.engine.ood.lessons import lessons as ood_lessons
from noisescope.engine.ranking import demonstrations as ranking
from noisescope.engine.ranking import read_votes
from noisescope.engine.ranking.demonstrations import experiments
from noisescope.engine.ranking.lessons import lessons as ranking_lessons
from noisescope.engine.regression import demonstrations as regression
from noisescope.engine.regression.lessons import lessons as curve_lessons
from noisescope.engine.regression.nmf.lessons import lessons as image_lessons
from noisescope.engine.workspace.courses import built_in_courses
from noisescope.engine.workspace.ood_example import stored_lesson
from noisescope.resources import OOD_EXAMPLE

SHOWN = regression.demonstrations() | ranking.demonstrations() | ood.demonstrations()
# For each of the three texts, a slide for each of its headings.
HEADINGS = {
    "learning-with-noisy-data": """definitions=bayes; linear regression with Gaussian noise=tails
        ; example: given some prior=prior; bias and variance=overfitting
        ; robustness of surrogate loss functions=weights; laplacian regression=tails
        ; cauchy regression=tails; optimality criterion=own-line; robustness in NMF=occlusion""",
    "rank-aggregation": """Introduction and=circle; Related Work=rivals; GBTL: Algorithm=noisy
        ; Problem Setup=scores; Simple Bradley Terry=gumbel; Crowd BT Model=crowd-bt
        ; Generalized BT Model=noisy; Relaxed Generalized BT=relaxed; gbtl-inverse=reversed
        ; Initialization=start; Optimization=routes; Experiments=thin; Synthetic data=synthetic
        ; Reading Level data=reading-level""",
    "ood-detection": """Introduction=sure; Problem=problem; Metrics=rare; Prerequisites=rates
        ; FPR 95=thresholds; AUROC=pairs; Benchmarks=one-class; Image Classification=distance
        ; Approaches=approaches; Maximum Softmax Probability=softmax; Outlier Exposure=exposure
        ; Generative Modeling=likelihood; Self Supervised Learning=self-supervised
        ; Statistical=mahalanobis; Other Frameworks=frameworks; Conclusion=choosing; References=papers""",
}


def board(key, step="", /, **values):
    shown = SHOWN[key].steps[step]
    return shown.draw({**shown.start, **values})


def numbers(text):
    return [
        float(each)
        for each in re.findall(r"-?\d+(?:\.\d+)?", text.replace("−", "-").replace(",", ""))
    ]


def cells(listing, column):
    return [numbers(row[column])[0] for row in listing.rows]


def test_each_course_has_every_step_of_its_tabs_lessons_once():
    tabs = (
        curve_lessons() | image_lessons() | regression.demonstrations(),
        ranking_lessons() | ranking.demonstrations(),
        ood_lessons() | ood.demonstrations(),
    )
    assert sum(map(len, tabs)) == len({key for each in tabs for key in each})
    for course, lessons in zip(built_in_courses(), tabs, strict=True):
        steps = [(key, step) for key, lesson in lessons.items() for step in lesson.steps]
        assert sorted((slide.lesson, slide.step) for slide in course.slides) == sorted(steps)


def test_every_heading_of_the_three_texts_has_a_slide(data):
    for course, (name, pairs) in zip(built_in_courses(), HEADINGS.items(), strict=True):
        text = (data.parent / "background" / f"{name}.txt").read_text("utf-8")
        for heading, key in (each.strip().split("=") for each in pairs.split(";")):
            assert re.search(rf"(^|section\{{){heading}", text, re.M), heading
            assert key in {slide.lesson for slide in course.slides}


@pytest.mark.parametrize("key", SHOWN)
def test_a_demonstration_draws_at_the_ends_of_all_its_controls(key):
    for shown in SHOWN[key].steps.values():
        assert all(shown.start[dial.key] in dial.stops for dial in shown.dials)
    ends = {dial.key: (dial.stops[0], dial.stops[-1]) for dial in shown.dials}
    for handle in shown.handles:
        chart = shown.draw(shown.start).figures[0]
        ends |= handle.moved_to(chart.x.limits, chart.y.limits)
    for corner in product(*ends.values()):
        found = shown.draw(shown.start | dict(zip(ends, corner, strict=True)))
        assert not re.search(r"\bnan\b", found.headline)
        for chart in (each for each in found.figures if isinstance(each, Chart)):
            assert all(np.isfinite(series.y).all() for series in chart.series)


# Regression.

RHO = {
    "squared": np.square,
    "absolute": np.abs,
    "cauchy": lambda r: 2.25 * np.log(1 + r**2 / 2.25),
    "welsch": lambda r: 2.25 * (1 - np.exp(-(r**2) / 2.25)),
}


def mean_loss(rho, heights, t=1.0):
    line = heights[0] + (regression.X - 1) * (heights[1] - heights[0]) / 8
    return rho(regression.with_stray() - t * line).mean()


def test_a_line_of_ones_own_is_scored_as_the_formulas_say():
    table = board("own-line", "anywhere").figures[1]
    for rho, own, least, slope in zip(
        RHO.values(), *(cells(table, n) for n in (1, 2, 3)), strict=True
    ):
        assert own == pytest.approx(mean_loss(rho, (6, 4)), abs=0.006)
        assert slope == pytest.approx(
            (mean_loss(rho, (6, 4), 1 + 1e-6) - mean_loss(rho, (6, 4), 1 - 1e-6)) / 2e-6, abs=0.006
        )
        best = optimize.brute(
            lambda heights, rho=rho: mean_loss(rho, heights), [(0, 10)] * 2, full_output=True
        )[1]
        assert least == pytest.approx(best, abs=0.006)
    for step, row in (("squared", 0), ("welsch", 3), ("level", 0)):
        assert cells(board("own-line", step).figures[1], 3)[row] == 0
    assert board("own-line", "level").headline == "Every loss can do better."


@pytest.mark.parametrize("loss", ["squared", "cauchy", "welsch"])
def test_the_weights_that_are_drawn_give_the_fit_by_least_squares(loss):
    points, bars = board("weights", loss).figures
    (line, dots, _), weights = points.series, bars.series[0].y
    again = np.polyfit(dots.x, dots.y, 1, w=np.sqrt(weights))
    assert np.polyval(again, line.x) == pytest.approx(line.y, abs=1e-4)


def test_the_posterior_is_the_product_of_the_likelihood_and_the_prior():
    found = board("bayes", "few", beta=2, tau=5)
    (x, y), (prior, likelihood, posterior) = regression.sample(6), found.figures[1].series
    product_ = np.prod(stats.norm.pdf(y, np.outer(prior.x, x), 2**-0.5), axis=1) * stats.norm.pdf(
        prior.x, 0, 5**-0.5
    )
    assert posterior.y == pytest.approx(product_ / np.trapezoid(product_, prior.x), abs=1e-4)
    peaks = [each.x[each.y.argmax()] for each in (likelihood, posterior)]
    assert numbers(found.headline) == pytest.approx(peaks, abs=0.011)
    for step in ("flat", "many"):
        likeliest, believed = numbers(board("bayes", step).headline)
        assert believed == pytest.approx(likeliest, rel=0.07)


# Ranking.


def test_the_scores_of_a_circle_give_each_item_its_expected_wins():
    ranked = board("circle").figures[1]
    assert [row[0] for row in ranked.rows] == ["Apple", "Banana", "Cherry"]
    scores = np.array([row[1].value for row in ranked.rows])
    expected = 10 * (stats.logistic.cdf(np.subtract.outer(scores, scores)).sum(axis=1) - 0.5)
    assert expected == pytest.approx([8 + 4, 2 + 8, 2 + 6], abs=0.01)


def test_the_models_curves_say_what_their_lessons_do():
    assert board("scores", shift=3).figures[1] == board("scores").figures[1]
    assert numbers(board("crowd-bt").headline) == [6, 20, round(100 / (1 + np.e**3))]
    assert [numbers(board("relaxed", step).headline)[1] for step in ("positive", "negative")] == [
        88,
        12,
    ]


def test_the_experiments_come_out_as_their_lessons_say():
    honest, careless = (
        cells(board("rivals", step).figures[0], 2) for step in ("honest", "careless")
    )
    assert np.ptp(honest) < 0.05
    assert max(careless[:3]) + 0.3 < min(careless[3:])
    assert [each.y[-1] for each in board("routes").figures[0].series] == pytest.approx(
        [-8, -8], abs=1.5
    )
    (plain, general), (ruined, spared) = (
        [each.y for each in board("synthetic", step).figures[0].series]
        for step in ("honest", "reversed")
    )
    assert (general > plain + 0.1).all()
    assert (ruined < plain - 0.2).all()
    assert spared == pytest.approx(general, abs=0.03)
    (point, _, posterior), (thick, *_) = (
        numbers(board("thin", step).headline) for step in ("thin", "thick")
    )
    assert point > 15 > 3 > max(posterior, thick)
    assert (np.diff(board("reading-level").figures[1].series[0].y) > 0).all()


def test_the_facts_of_the_reading_level_study_are_those_of_its_votes(data):
    votes = read_votes(data / "ranking" / "reading_level" / "votes.csv")
    pairs = {frozenset(each) for each in zip(votes.left, votes.right, strict=True)}
    assert (len(votes.items), len(votes.judges)) == (experiments.PASSAGES, experiments.JUDGES)
    # Its file has two more votes, each of a passage against itself.
    assert (len(votes) + 2, len(pairs)) == (experiments.VOTES, experiments.PAIRS)


# Out of distribution.


def test_the_rates_are_those_of_drawn_scores():
    familiar = np.random.default_rng(0).normal(size=200_000)
    for step in ("strict", "eager"):
        line = SHOWN["rates"].steps[step].start["threshold"]
        drawn = [100 * np.mean(each > line) for each in (familiar + 2.5, familiar)]
        assert numbers(board("rates", step).headline) == pytest.approx(drawn, abs=0.6)
    assert (
        numbers(board("rates", "strict").headline)[1],
        numbers(board("rates", "eager").headline)[0],
    ) == (1, 95)
    assert cells(board("rare").figures[0], 2) == [99, 95]
    assert [numbers(board("softmax", step).headline) for step in ("strong", "faint")] == [
        [94, 4],
        [94, -6],
    ]


def test_a_point_along_a_class_is_further_in_a_straight_line_and_nearer_in_its_spread():
    nearest = {}
    for step, shown in SHOWN["mahalanobis"].steps.items():
        table, point = board("mahalanobis", step).figures[1], [[shown.start["x"], shown.start["y"]]]
        true = distance.cdist(point, ood.CENTRES, "mahalanobis", VI=np.linalg.inv(ood.COVARIANCE))[
            0
        ]
        assert cells(table, 2) == pytest.approx(true, abs=0.051)
        nearest[step] = min(cells(table, 1)), true.min()
    assert nearest["along"][0] > nearest["across"][0]
    assert nearest["along"][1] < 2 < 4 < nearest["across"][1]


def area(familiar, unfamiliar):
    return roc_auc_score(
        [0] * len(familiar) + [1] * len(unfamiliar), np.append(familiar, unfamiliar)
    )


def test_odins_stored_scores_are_todays_and_show_what_the_lesson_says():
    familiar, unfamiliar = ood.odin_scores()
    settings = {"odin.temperature": 1000, "odin.epsilon": 0.02}
    (result,) = evaluate(replace(example_request(), detectors=("odin",), settings=settings)).results
    assert unfamiliar[-1, 3] == pytest.approx(result.unfamiliar[::2], abs=1e-4)
    plain, warm, nudged = (
        numbers(board("odin", step).headline)[0] for step in ("plain", "warm", "nudged")
    )
    assert nudged == pytest.approx(area(familiar[-1, 3], unfamiliar[-1, 3]), abs=0.006)
    assert warm <= plain < nudged - 0.04
    assert numbers(board("odin", "nudged", step=0.2).headline)[0] < nudged - 0.04
    gains = [np.mean(each[-1, 0] - each[-1, 3]) for each in (familiar, unfamiliar)]
    assert gains[0] > gains[1] > 0


def stored(key, step=""):
    return stored_lesson(ood_lessons()[key].steps[step])


def areas(evaluation, detector=None):
    results = (each for each in evaluation.results if detector in (None, each.detector.key))
    return {each.ood_set: area(each.familiar, each.unfamiliar) for each in results}


def test_every_stored_result_is_of_its_lessons_present_settings_and_names_no_computer():
    for lesson in ood_lessons().values():
        for plan in lesson.steps.values():
            found = stored_lesson(plan)
            settings = [each.trained.settings for each in found.trials] + [
                found.one_class and found.one_class.settings
            ]
            assert plan.training in settings
            assert found.answers(plan.request) or plan.training.kind.becomes_model
            assert all(each.trained.path.parent == OOD_EXAMPLE for each in found.trials)


def test_the_stored_results_show_what_their_lessons_say():
    plain = stored("sure", "patterns").evaluation
    assert plain.unfamiliar["patterns"].confidence.max() > 0.99
    assert plain.unfamiliar["shoes-and-bags"].confidence.max() > 0.95
    msp = next(
        each for each in plain.results if (each.key, each.ood_set) == ("msp", "shoes-and-bags")
    )
    false, true, _ = roc_curve(
        [0] * len(msp.familiar) + [1] * len(msp.unfamiliar), np.append(msp.familiar, msp.unfamiliar)
    )
    assert np.interp([0.5, 0.95], true, false) == pytest.approx([0.2, 0.5], abs=0.05)
    for detector, is_far_easier in (("msp", False), ("mahalanobis", True), ("knn", True)):
        found = areas(plain, detector)
        assert (found["patterns"] > found["shoes-and-bags"]) == is_far_easier

    exposed = areas(stored("exposure", "digits").trials[0].after)
    assert exposed["digits"] > exposed["shoes-and-bags"] > exposed["patterns"]
    assert min(areas(stored("self-supervised", "digits").trials[0].after).values()) > 0.5
    bernoulli, gaussian = (
        areas(stored("likelihood", step).trials[0].after, "likelihood")["digits"]
        for step in ("bernoulli", "gaussian")
    )
    regret = areas(stored("likelihood", "regret").trials[0].after, "likelihood-regret")["digits"]
    assert bernoulli < 0.5 < min(gaussian, regret)
    raw, complexity, *others = (
        areas(stored("paradox", "ratio").trials[0].after, key)["digits"]
        for key in ("autoregressive", "input-complexity", "likelihood-ratio", "typicality")
    )
    assert raw < 0.5 < min(others) <= max(others) < complexity
    before = area(msp.familiar, msp.unfamiliar)
    gan, features, spoiled = (
        areas(stored("generated", step).trials[0].after)["shoes-and-bags"] - before
        for step in ("gan", "features", "spoiled")
    )
    assert gan < 0.02 < features < spoiled
    for results in stored("one-class").one_class.results.values():
        by_class = {each.ood_set.lower(): each.auroc for each in results}
        assert max(by_class, key=by_class.get).startswith("trouser")
        assert min(by_class, key=by_class.get).startswith("shirt")
