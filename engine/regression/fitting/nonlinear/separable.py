"""A curve as a sum of terms, whose shapes depend on the parameters that are not linear."""

from abc import ABC, abstractmethod

import numpy as np

from noisescope.engine.arrays import Floats

_STEP = 1e-5  # Of a central difference, as a share of the parameter's size.


class Separable(ABC):
    """An estimate has the `linear` coefficients first, and then θ. Methods take stacks of θ."""

    names: tuple[str, ...]
    logarithmic: frozenset[str] = frozenset()
    linear: int
    breadth: int  # How many guesses are worth improving.
    equation: str

    @abstractmethod
    def mapped(self, x: Floats) -> Floats:
        """x as `terms` takes it."""

    @abstractmethod
    def terms(self, theta: Floats, t: Floats) -> Floats:
        """Indexed by θ, term and point. The last term has no coefficient."""

    @abstractmethod
    def guesses(self, t: Floats, y: Floats) -> Floats:
        """Values of θ, from points in order of x."""

    @abstractmethod
    def sizes(self, theta: Floats) -> Floats:
        """For each entry, a change that counts as large."""

    @abstractmethod
    def parameters(self, estimate: Floats) -> Floats: ...

    def summed(self, estimates: Floats, terms: Floats) -> Floats:
        linear = estimates[..., None, : self.linear] @ terms[..., :-1, :]
        return np.asarray(linear[..., 0, :] + terms[..., -1, :])

    def curves(self, estimates: Floats, t: Floats) -> Floats:
        return self.summed(estimates, self.terms(estimates[:, self.linear :], t))

    def nudged(self, estimates: Floats, t: Floats, share: float) -> tuple[Floats, Floats]:
        """The curves after a small step in each entry of θ in turn, and those steps."""
        steps, size = share * self.sizes(estimates[:, self.linear :])[..., None], estimates.shape[1]
        moved = estimates[:, None] + steps * np.eye(size)[self.linear :]
        return self.curves(moved.reshape(-1, size), t).reshape(*steps.shape[:2], len(t)), steps

    @np.errstate(all="ignore")
    def values(self, estimate: Floats, x: Floats) -> Floats:
        return np.asarray(self.curves(estimate[None], self.mapped(x))[0])

    @np.errstate(all="ignore")
    def gradient(self, estimate: Floats, x: Floats) -> Floats:
        t, stack = self.mapped(x), estimate[None]
        (above, steps), (below, _) = (self.nudged(stack, t, way * _STEP) for way in (1, -1))
        linear = self.terms(stack[:, self.linear :], t)[0, :-1]
        return np.concatenate([linear, ((above - below) / (2 * steps))[0]])

    @np.errstate(all="ignore")
    def jacobian(self, estimate: Floats) -> Floats:
        coefficients = np.abs(estimate[: self.linear])
        largest = np.full_like(coefficients, coefficients.max(initial=0) or 1)
        steps = _STEP * np.append(largest, self.sizes(estimate[None, self.linear :]))
        changes = [
            self.parameters(estimate + step) - self.parameters(estimate - step)
            for step in np.diag(steps)
        ]
        return np.asarray(np.transpose(changes) / (2 * steps))
