"""Levenberg and Marquardt's method under any smooth loss, for a stack of curves at once.

After each step in θ the linear coefficients are solved for afresh (variable projection; Golub and
Pereyra, 1973), which straightens the long bent valleys that these curves have.
"""

from dataclasses import dataclass

import numpy as np

from noisescope.engine.arrays import Floats, Ints
from noisescope.engine.progress import Progress
from noisescope.engine.regression.fitting.losses import Loss
from noisescope.engine.regression.fitting.nonlinear.separable import Separable

_STEP = 1e-7  # Of a forward difference.
_LEAST_DAMPING = 1e-7


@dataclass(frozen=True, eq=False)
class Stack:
    """Curves, each with its terms and its residuals at the sample's points."""

    estimates: Floats
    terms: Floats
    residuals: Floats

    def take(self, rows: Ints) -> "Stack":
        return Stack(self.estimates[rows], self.terms[rows], self.residuals[rows])


@dataclass(frozen=True, eq=False)
class Sample:
    """Points, with x as the model has mapped it. A curve that fails on one has residuals of NaN."""

    model: Separable
    t: Floats
    y: Floats
    progress: Progress

    def __len__(self) -> int:
        return len(self.y)

    def stack(self, estimates: Floats) -> Stack:
        terms = self.model.terms(estimates[:, self.model.linear :], self.t)
        return Stack(estimates, terms, self.y - self.model.summed(estimates, terms))

    def projected(self, stack: Stack, pulls: Floats, curvatures: Floats) -> Stack:
        """With the linear coefficients moved so as to balance the pulls."""
        terms, estimates = stack.terms[:, :-1], stack.estimates.copy()
        move = _balance(terms, pulls, curvatures, np.zeros(1))
        estimates[:, : self.model.linear] += move
        return Stack(estimates, stack.terms, stack.residuals - (move[:, None] @ terms)[:, 0])

    def gradients(self, stack: Stack) -> Floats:
        above, steps = self.model.nudged(stack.estimates, self.t, _STEP)
        above -= (self.y - stack.residuals)[:, None]
        return np.concatenate([stack.terms[:, :-1], above / steps], axis=1)

    def descend(
        self, stack: Stack, loss: Loss, sigma: float, steps: int, tolerance: float
    ) -> tuple[Stack, Floats]:
        """The curves and their summed losses, lowest first. None is waited for that cannot lead."""
        costs = total(loss, stack.residuals, sigma)
        damping = np.full((len(costs), 1), _LEAST_DAMPING)
        is_bent = np.arange(stack.estimates.shape[1]) >= self.model.linear
        for _ in range(steps):
            self.progress.check()
            u = stack.residuals * (1 / sigma)
            weights = loss.weight(u)
            # After a failure the step is more like reweighting, which cannot overshoot the loss.
            caution = np.minimum(0.1 + 1e4 * damping, 1)
            curvatures = np.maximum(loss.curvature(u, weights), caution * weights)
            pulls = weights * stack.residuals
            move = _balance(self.gradients(stack), pulls, curvatures, damping * is_bent)
            moved = self.stack(stack.estimates + move)
            pulls += curvatures * (moved.residuals - stack.residuals)
            moved = self.projected(moved, pulls, curvatures)
            new_costs = total(loss, moved.residuals, sigma)
            gains, failed = costs - new_costs, ~(new_costs <= costs)
            if failed.any():
                for new, old in zip(vars(moved).values(), vars(stack).values(), strict=True):
                    new[failed] = old[failed]
            stack, costs = moved, np.where(failed, costs, new_costs)
            raised = np.maximum(30 * damping, 1e-3)
            damping = np.where(failed[:, None], raised, damping / 10)
            # One far point's loss must not make every gain look slight.
            is_slight = np.abs(gains) <= tolerance * np.minimum(costs, 1e4 * len(self))
            lowest = costs.min()
            is_behind = costs - 20 * np.where(failed, 0, gains) > lowest
            is_behind |= (lowest < costs) & (costs < lowest * (1 + 1e-3))  # On the leader's heels.
            if (is_slight | is_behind | (damping[:, 0] > 1e8)).all():
                break
        order = costs.argsort(kind="stable")
        return stack.take(order), costs[order]


def total(loss: Loss, residuals: Floats, sigma: float) -> Floats:
    """Infinite for a curve that has no value at some point, even under a bounded loss."""
    costs = loss.rho(residuals * (1 / sigma)).sum(axis=1)
    return np.where(np.abs(residuals).max(axis=1) < 1e140, costs, np.inf)


def _balance(gradients: Floats, pulls: Floats, curvatures: Floats, damping: Floats) -> Floats:
    matrix = (gradients * curvatures[..., None, :]) @ gradients.transpose(0, 2, 1)
    diagonal = np.einsum("...ii->...i", matrix)
    diagonal *= 1 + 1e-13 + damping
    diagonal += 1e-290
    return np.asarray(np.linalg.solve(matrix, gradients @ pulls[..., None])[..., 0])
