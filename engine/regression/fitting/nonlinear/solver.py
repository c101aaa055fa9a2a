"""The search for each loss's curve: guesses on a sample, then the S-estimate, then each descent."""

from functools import cached_property

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.errors import InputError
from noisescope.engine.progress import Progress
from noisescope.engine.regression.fitting.convex import least_absolute_step
from noisescope.engine.regression.fitting.losses import ABSOLUTE, CAUCHY, SQUARED, TUKEY, Loss
from noisescope.engine.regression.fitting.nonlinear.descent import Sample, Stack, total
from noisescope.engine.regression.fitting.nonlinear.separable import Separable
from noisescope.engine.regression.fitting.s_estimator import BISQUARE, SMALLEST, solve_scale
from noisescope.engine.regression.fitting.solver import location_and_spread

_MOST_GUESSED_ON, _MOST_SEARCHED_ON = 20_000, 1000  # Values of all guesses together; points.
_STEPS, _TOLERANCE = 60, 1e-9
_LENGTHS = 0.4 ** np.arange(9)[:, None]


class CurveSolver:
    """Takes points sorted by x, then y. What the losses share is done once, and only if needed."""

    def __init__(self, model: Separable, x: Floats, y: Floats, progress: Progress) -> None:
        centre, self._spread = location_and_spread(y)
        self.model, self.level = model, abs(centre) + self._spread
        self._all = Sample(model, model.mapped(x), y, progress)
        self._some = self._thinned(_MOST_SEARCHED_ON)

    def _thinned(self, most: int) -> Sample:
        whole = self._all
        if len(whole) <= most:
            return whole
        rows = np.linspace(0, len(whole) - 1, most).astype(int)
        return Sample(self.model, whole.t[rows], whole.y[rows], whole.progress)

    @property
    def noise(self) -> float:
        """The noise's standard deviation, whatever the outliers."""
        return self._s_estimate[0]

    @property
    def is_exact(self) -> bool:
        return self.noise <= SMALLEST * self._spread

    @np.errstate(all="ignore")
    def best(self, loss: Loss, sigma: float | None) -> tuple[Floats, Floats]:
        """The curve with the lowest objective, and its residuals."""
        if loss is SQUARED:
            stack = self._squared
        else:
            starts = np.concatenate([self._s_estimate[1], self._squared.estimates[:1]])
            stack = self._lowest(starts, loss, sigma) if sigma else self._absolute(starts)
        return stack.estimates[0], stack.residuals[0]

    def _lowest(self, starts: Floats, loss: Loss, sigma: float) -> Stack:
        for sample in dict.fromkeys([self._some, self._all]):
            stack, costs = sample.descend(sample.stack(starts), loss, sigma, _STEPS, _TOLERANCE)
            starts = stack.estimates[costs <= 1.1 * costs[0]][:2]
        if not np.isfinite(costs[0]):
            raise InputError(
                "No start was found at which this curve has a value at every point. Try another "
                "curve, or give a formula starting values after a semicolon."
            )
        return stack

    @cached_property
    def _guesses(self) -> tuple[Sample, Stack]:
        theta = self.model.guesses(self._some.t, self._some.y)
        sample = self._thinned(max(_MOST_GUESSED_ON // len(theta), 50))
        return sample, sample.stack(np.pad(theta, ((0, 0), (self.model.linear, 0))))

    @cached_property
    @np.errstate(all="ignore")
    def _squared(self) -> Stack:
        sample, stack = self._guesses
        stack = sample.projected(stack, stack.residuals, np.ones(len(sample)))
        best = total(SQUARED, stack.residuals, self._spread).argsort(kind="stable")
        stack = stack.take(best[: self.model.breadth])
        if self.model.breadth > 4:
            stack = sample.descend(stack, SQUARED, self._spread, 6, 1e-3)[0]
        return self._lowest(
            stack.estimates[: max(4, self.model.breadth // 2)], SQUARED, self._spread
        )

    @cached_property
    @np.errstate(all="ignore")
    def _s_estimate(self) -> tuple[float, Floats]:
        """The smallest scale of any curve's residuals, and the curves that come nearest to it."""
        sample, stack = self._guesses
        weights = self._trust(sample.y)
        for _ in range(2):
            stack = sample.projected(stack, weights * stack.residuals, weights)
            scale = self._rough_scale(stack)
            weights = CAUCHY.weight(stack.residuals * (0.5 / scale))
        best = total(TUKEY, stack.residuals, 3 * scale).argsort(kind="stable")
        starts = np.concatenate(
            [stack.estimates[best[: self.model.breadth]], self._squared.estimates[:1]]
        )
        sample = self._some
        stack = sample.descend(sample.stack(starts), TUKEY, 3 * scale, self.model.breadth, 1e-2)[0]
        # The curve with the lowest loss at the leader's scale can only have a smaller scale.
        stack, scale = stack.take(np.arange(min(3, len(starts)))), self._rough_scale(stack)
        scale = self._scale(stack.residuals[0], scale)
        for _ in range(20):
            stack = sample.descend(stack, TUKEY, BISQUARE * scale, 2, 1e-3)[0]
            before, scale = scale, self._scale(stack.residuals[0], scale)
            if scale > 0.997 * before:
                break
        if sample is not self._all:
            scale = self._scale(self._all.stack(stack.estimates[:1]).residuals[0], scale)
        return scale, stack.estimates[:2]

    def _trust(self, y: Floats) -> Floats:
        """A first weight, by how well each point agrees with its neighbours."""
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(y, 3, "reflect"), 7)
        gaps = y - np.sort(windows)[:, 3]
        usual = max(float(np.quantile(np.abs(gaps), 0.75)), 0.01 * self._spread)
        return CAUCHY.weight(gaps / (3 * usual))

    def _rough_scale(self, stack: Stack) -> float:
        count, size = stack.residuals.shape[1], stack.estimates.shape[1]
        middle = min((count + size) // 2, count - 1)
        medians = np.partition(np.abs(stack.residuals), middle)[:, middle]
        return max(float(np.fmin.reduce(medians)) / 0.6745, SMALLEST * self._spread)

    def _scale(self, residuals: Floats, start: float) -> float:
        squares, near = np.square(residuals[None] / self._spread), np.array([start / self._spread])
        return self._spread * float(solve_scale(squares, len(self.model.names), near, 30)[0])

    def _absolute(self, starts: Floats) -> Stack:
        """Each step is the exact fit of the curve's tangent, shortened until it helps."""
        sample = self._all
        stack = sample.stack(starts)
        stack = stack.take(total(ABSOLUTE, stack.residuals, 1).argsort(kind="stable")[:1])
        for _ in range(_STEPS // 2):
            gradient, residuals = sample.gradients(stack)[0], stack.residuals[0]
            if not np.isfinite(gradient).all():
                break
            move = least_absolute_step(gradient, residuals / self.noise, sample.progress)
            tried = sample.stack(stack.estimates + self.noise * move * _LENGTHS)
            # Point by point, or a wild value's own size would hide the others' gains.
            gains = np.nan_to_num((np.abs(residuals) - np.abs(tried.residuals)).sum(axis=1), nan=-1)
            if gains.max() > 0:
                stack = tried.take(gains.argmax(keepdims=True))
            if gains.max() < 1e-7 * self.noise * len(sample):
                break
        return stack
