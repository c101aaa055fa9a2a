"""Refit on fresh samples, and split the error into bias and variance."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.chart import Axis, Chart, Mark, Scale, Series, Tone, floats
from noisescope.engine.phrases import figure
from noisescope.engine.progress import Progress
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.explanations.explanation import Explanation, across
from noisescope.engine.regression.fitting.fit import MAX_DEGREE, Settings, fit_losses

AGAINST = {
    "ridge": ("Ridge λ", "λ"),
    "degree": ("Degree", "degree"),
    "points": ("Number of points", "n"),
}
_MOST_POINTS, _TEST_POINTS = 1000, 200
_CLEAR = 8  # How many times chance's own share a bias must be, to be drawn.
_LINES: dict[str, tuple[str, Mark, Tone]] = {
    "test": ("Test", "solid", "text"),
    "training": ("Train", "dashes", "muted"),
    "bias": ("Bias²", "line", 4),
    "variance": ("Variance", "line", 5),
}


@dataclass(frozen=True, eq=False)
class Errors:
    """Mean squared errors, over many samples. `curves` are the refits across the plot.

    `bias` is NaN where so many samples cannot tell it from 0.
    """

    training: float
    test: float
    bias: float
    variance: float
    curves: Floats


_MOST_REMEMBERED = 16  # Enough for the lessons, which a lecture works out ahead.
_swept: dict[Hashable, tuple[Floats, list[Errors]]] = {}


class Resampler:
    """Where fresh samples come from: the generator, or else the points' own residuals, redrawn."""

    def __init__(self, outcome: Outcome) -> None:
        self._scene, self._loss = outcome.scene, outcome.scene.view.focus
        generator = self._scene.data.generator
        self.truth = generator.truth if generator else outcome.welsch
        self.generator = self._scene.exact_generator
        self.samples = 60 if self._loss == "squared" else 20  # The others take longer to fit.

    @property
    def law(self) -> Hashable:
        """All that its samples depend on, or None if they depend on the points too."""
        data = self._scene.data
        return self.generator and (self.generator, data.generator, data.span, self._loss)

    @cached_property
    def _residuals(self) -> Floats:
        """Of the points where samples are drawn. One far along x says nothing of the noise."""
        (x, y), (low, high) = (self._scene.points.x, self._scene.points.y), self._scene.data.span
        inside = (low <= x) & (x <= high)
        return np.sort((y - self.truth(x))[inside if inside.any() else ~inside])

    def observe(self, x: Floats, rng: np.random.Generator) -> Floats:
        if self.generator is not None:
            return self.truth(x) + self.generator.errors(x, rng, rng)
        return np.asarray(self.truth(x) + rng.choice(self._residuals, len(x)))

    def expected(self, x: Floats) -> Floats:
        """The mean of `observe`."""
        errors = self.generator.mean_errors(x) if self.generator else self._residuals.mean()
        return np.asarray(self.truth(x) + errors)

    def errors(self, count: int, settings: Settings, progress: Progress) -> Errors:
        """Every setting meets the same random numbers, so that differences are not luck."""
        span, settings = self._scene.data.span, replace(settings, losses=(self._loss,))
        test_x = np.interp((np.arange(_TEST_POINTS) + 0.5) / _TEST_POINTS, (0, 1), span)
        fits, tests, means = [], [], []
        for rng in np.random.default_rng(0).spawn(self.samples):
            tests.append(self.observe(test_x, rng))
            x = np.interp((np.arange(count) + rng.uniform(0.2, 0.8, count)) / count, (0, 1), span)
            fits.append(fit_losses(x, self.observe(x, rng), settings, progress).by_loss[self._loss])
            if self._loss == "squared":
                means.append(fit_losses(x, self.expected(x), settings).by_loss[self._loss](test_x))
            progress.check()
        predicted = np.array([fit(test_x) for fit in fits])
        return Errors(
            float(np.mean([fit.error**2 for fit in fits])),
            float(np.mean(np.square(predicted - np.array(tests)))),
            _bias(np.array(means) if means else predicted, self.truth(test_x), bool(means)),
            float(predicted.var(axis=0, ddof=1).mean()),
            np.array([fit(across(self._scene)) for fit in fits[:20]]),
        )


def _bias(curves: Floats, truth: Floats, are_noiseless: bool) -> float:
    """The squared fit is linear in y, so its mean is its fit to the mean of y, with no noise.

    A mean of M noisy curves is off by their variance over M, even where there is no bias.
    """
    apparent = float(np.mean(np.square(curves.mean(axis=0) - truth)))
    chance = float(curves.var(axis=0, ddof=1).mean()) / len(curves)
    return max(apparent - chance, 0) if are_noiseless or apparent > _CLEAR * chance else np.nan


def sweep(
    resampler: Resampler, count: int, settings: Settings, against: str, progress: Progress
) -> tuple[Floats, list[Errors]]:
    """The errors as one of the ridge, the degree and the number of points varies."""
    if (key := (resampler.law, count, settings, against)) in _swept:
        return _swept[key]
    values: Floats
    if against == "ridge":
        values = np.logspace(-8, 1, 10)
        cases = [(count, replace(settings, ridge=value)) for value in values]
    elif against == "degree":
        values = np.arange(min(MAX_DEGREE + 1.0, count))
        cases = [(count, replace(settings, degree=int(value))) for value in values]
    else:
        values = np.unique(np.geomspace(min(settings.degree + 2, count), _MOST_POINTS, 10).round())
        cases = [(int(value), settings) for value in values]
    found = []
    for number, case in enumerate(cases):
        progress.report("Refitting on fresh samples", number / len(cases))
        found.append(resampler.errors(*case, progress))
    if resampler.law is not None and len(_swept) < _MOST_REMEMBERED:
        _swept[key] = values, found
    return values, found


def explain(outcome: Outcome, marked_point: int, progress: Progress) -> Explanation:
    scene, loss, resampler = outcome.scene, outcome.focus.loss, Resampler(outcome)
    settings, against, x = scene.settings, scene.view.against, across(scene)
    count = min(len(scene.points), _MOST_POINTS)
    now = resampler.errors(count, settings, progress)
    values, found = sweep(resampler, count, settings, against, progress)

    # Errors far below the best test error are as good as 0, and would squash the rest.
    best = max(min(each.test for each in found), 1e-200)
    low, high = np.log10(best) - 2.5, np.log10(best) + 2.5
    scale: Scale = "number" if against == "degree" else "log"
    current = {"ridge": settings.ridge or values[0], "degree": settings.degree, "points": count}
    places, here = values, floats(current[against], current[against])
    if scale == "log":
        places, here = np.log10(places), np.log10(here)
    series = [Series("", here, floats(low, high), "dashes", "neutral", 1.2)]
    for field, (label, mark, tone) in _LINES.items():
        errors = np.log10(np.maximum([getattr(each, field) for each in found], best / 1e9))
        known = np.flatnonzero(~np.isnan(errors))
        for number, run in enumerate(np.split(known, np.flatnonzero(np.diff(known) > 1) + 1)):
            look: tuple[Mark, Tone, float] = ("dots", tone, 6) if len(run) == 1 else (mark, tone, 2)
            series.append(Series("" if number else label, places[run], errors[run], *look))
    name = "Truth" if scene.data.generator and not scene.view.truth else ""
    fan = (
        Series("", x, now.curves, "solid", loss.tone, 0.6, 0.75),
        Series("", x, resampler.truth(x), "dashes", "text", 1.5, end_label=name),
    )
    axes = Axis(AGAINST[against][0], None, scale), Axis("Squared error", (low, high), "log")
    noise = "the generator" if resampler.generator else "these residuals, shuffled"
    truth = "" if scene.data.generator else " The Welsch fit stands in for the truth."
    bias = "0" if now.bias < 1e-15 * now.test else figure(now.bias, 2)
    if np.isnan(now.bias):
        bias = "too small to measure"
    return Explanation(
        f"{loss.label}, refitted on {resampler.samples} fresh samples: {count:,} evenly spread "
        f"x, with noise from {noise}. Now: "
        f"test {figure(now.test, 2)}, training {figure(now.training, 2)}, bias² "
        f"{bias}, variance {figure(now.variance, 2)}.{truth}",
        (Chart("", *axes, tuple(series)),),
        fan,
    )
