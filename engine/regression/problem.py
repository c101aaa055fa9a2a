"""A regression in the form that the solvers take."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from noisescope.engine.arrays import Floats


@dataclass(frozen=True, eq=False)
class Problem:
    """Fit y ≈ w @ design, paying mean loss + ‖penalty @ w‖².

    Methods take one w, or a stack of them to work on all at once.
    """

    design: Floats  # Coefficients × points.
    y: Floats
    penalty: Floats

    def __len__(self) -> int:
        return len(self.y)

    @property
    def size(self) -> int:
        return len(self.design)

    @cached_property
    def ridge(self) -> Floats:
        """The penalty as a quadratic form, against the summed rather than the mean loss."""
        return len(self) * self.penalty.T @ self.penalty

    def residuals(self, w: Floats) -> Floats:
        return self.y - w @ self.design

    def ridge_cost(self, w: Floats) -> Floats:
        return np.asarray(((w @ self.ridge) * w).sum(axis=-1))

    def gram(self, weights: Floats) -> Floats:
        """design · diag(weights) · designᵀ."""
        if weights.ndim == 1 or len(weights) < self.size:
            return (self.design * weights[..., None, :]) @ self.design.T
        return (weights @ self._products).reshape(len(weights), self.size, self.size)

    @cached_property
    def _products(self) -> Floats:
        return (self.design[:, None] * self.design).reshape(-1, len(self)).T

    def step(self, w: Floats, pulls: Floats, curvatures: Floats) -> Floats:
        """Solve for the move that balances the points' pulls, given their curvatures."""
        matrix = self.gram(curvatures) + self.ridge
        # Keeps the system solvable when too few points have any weight. Fixed points are unchanged.
        damping = 1e-13 * np.abs(matrix).max(axis=(-2, -1), keepdims=True) + 1e-100
        force = pulls @ self.design.T - w @ self.ridge
        return np.linalg.solve(matrix + damping * np.eye(self.size), force[..., None])[..., 0]

    @cached_property
    def is_stiff(self) -> bool:
        """Whether one far point has a basis function to itself.

        Once it loses its weight, the others' share of that function is lost in the rounding of the
        normal equations.
        """
        return bool(np.square(self.design).sum(axis=0).max() > (1 - 1e-7) * len(self))

    def reweighted(self, w: Floats, residuals: Floats, weights: Floats) -> Floats:
        """The weighted least-squares fit, for each of a stack of weights."""
        if not self.is_stiff:
            return w + self.step(w, weights * residuals, weights)
        roots, penalty = np.sqrt(weights), np.sqrt(len(self)) * self.penalty
        penalties = np.broadcast_to(penalty, (len(w), *penalty.shape))
        matrices = np.concatenate([roots[..., None] * self.design.T, penalties], axis=1)
        targets = np.concatenate([roots * residuals, -w @ penalty.T], axis=1)
        return np.asarray(w + (np.linalg.pinv(matrices, 1e-14) @ targets[..., None])[..., 0])

    def sample(self, most: int) -> "Problem":
        """At most `most` points: one at random, with a fixed seed, from each stretch of x."""
        if len(self) <= most:
            return self
        places = (np.arange(most) + np.random.default_rng(0).random(most)) * len(self) / most
        rows = places.astype(np.int64)
        return replace(self, design=self.design[:, rows], y=self.y[rows])
