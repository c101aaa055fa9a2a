"""A typed formula as a curve to fit. Its starts are drawn from sizes that the points suggest."""

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import figure
from noisescope.engine.regression.fitting.nonlinear.formula import Formula
from noisescope.engine.regression.fitting.nonlinear.separable import Separable

_DRAWS = (1, 60, 240, 500)  # By the number of parameters that are not linear.


class Typed(Separable):
    @np.errstate(all="ignore")
    def __init__(self, formula: Formula, x: Floats, y: Floats) -> None:
        """For points in order of x."""
        self._formula, self.equation = formula, formula.text
        self._others = tuple(name for name in formula.names if name not in formula.linear)
        self._order = [(*formula.linear, *self._others).index(name) for name in formula.names]
        self.names = tuple(name.removesuffix("_") for name in formula.names)
        self.linear, self.breadth = len(formula.linear), min(1 + 5 * len(self._others), 20)
        self._draws = self._drawn(x, y)
        self._smallest = 1e-4 * min(1, 1 / (np.abs(x).max() or 1), np.ptp(x) or 1)
        self._check_defined(x)

    def _drawn(self, x: Floats, y: Floats) -> Floats:
        """A parameter may be a pure number, a place or a length along x, a rate, or a height."""
        rng, count = np.random.default_rng(0), len(self._others)
        shape = _DRAWS[min(count, len(_DRAWS) - 1)], count
        places, heights = (each[(rng.random(shape) * len(x)).astype(int)] for each in (x, y))
        reach, factors = np.ptp(x) or 1, 10 ** rng.uniform(-1.5, 1, shape)
        kinds = (
            factors,
            factors,
            places,
            reach * factors / 5,
            5 * factors / reach,
            factors / np.where(places == 0, reach, places),
            heights * 10 ** rng.uniform(-0.2, 0.4, shape),
        )
        draws = np.choose(rng.integers(len(kinds), size=shape), kinds)
        draws *= np.where(rng.random(shape) < 0.25, -1, 1)
        for place, name in enumerate(self._others):
            draws[:, place] = self._formula.starts.get(name, draws[:, place])
        return np.asarray(draws)

    def _check_defined(self, x: Floats) -> None:
        some = np.unique(np.append(x[:: len(x) // 20 + 1], [x[-1], x[np.abs(x).argmin()]]))
        never = ~np.isfinite(self.terms(self._draws, some)).all(axis=1).any(axis=0)
        if never.any():
            raise InputError(
                f"The formula has no value at x = {figure(some[never][0])}, as when it divides by "
                "zero, or takes the logarithm of zero or the root of a negative number. Leave such "
                "rows out, or change the formula."
            )

    def mapped(self, x: Floats) -> Floats:
        return x

    def terms(self, theta: Floats, t: Floats) -> Floats:
        """The formula with one coefficient at 1, less the formula with all at 0."""
        given = dict(zip(self._others, theta.T[..., None, None], strict=True))
        units = np.eye(self.linear, self.linear + 1)[..., None]
        given |= zip(self._formula.linear, units, strict=True)
        terms = np.empty((len(theta), self.linear + 1, len(t)))
        terms[:] = self._formula.evaluate(t, given)
        terms[:, :-1] -= terms[:, -1:]
        return terms

    def curves(self, estimates: Floats, t: Floats) -> Floats:
        given = zip((*self._formula.linear, *self._others), estimates.T[..., None], strict=True)
        return np.asarray(self._formula.evaluate(t, dict(given)))

    def guesses(self, t: Floats, y: Floats) -> Floats:
        return self._draws

    def sizes(self, theta: Floats) -> Floats:
        return np.asarray(np.maximum(np.abs(theta), self._smallest))

    def parameters(self, estimate: Floats) -> Floats:
        return estimate[self._order]
