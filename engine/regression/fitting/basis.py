"""Polynomials orthogonal on the data (Vandermonde with Arnoldi; Brubeck et al., 2021).

Raw powers lose every digit at high degree, and a fixed basis degrades as soon as one point is
dragged far out of range. This one stays orthogonal wherever the points are. Further predictors
follow the powers, each made orthogonal to all before it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import listed, quoted

_COLLINEAR = 1e-7  # The share of a predictor's spread that must be its own.
_NEARLY_COLLINEAR = 0.05


@dataclass(frozen=True)
class Predictor:
    """One beside x, mapped to u = (value − centre)/half_width in [−1, 1]."""

    name: str
    centre: float
    half_width: float
    mean: float


@dataclass(frozen=True, eq=False)
class Basis:
    """Polynomials q₀…q_d in t = (x − centre)/half_width, with t·q_k = Σⱼ recurrence[j, k]·qⱼ.

    Past the degree, the next predictor's u stands in place of t·q_k.
    """

    centre: float
    half_width: float
    recurrence: Floats
    also: tuple[Predictor, ...] = ()

    @classmethod
    def on(cls, x: Floats, degree: int, names: tuple[str, ...] = ()) -> tuple["Basis", Floats]:
        """The basis for sorted x, and its values there: a row each, with mean square 1.

        With `names` of further predictors, x has a row for each under its own.
        """
        x, *others = np.atleast_2d(x)
        centre, half_width = x[0] / 2 + x[-1] / 2, x[-1] / 2 - x[0] / 2 or 1.0
        t, size = (x - centre) / half_width, degree + 1 + len(names)
        also = tuple(map(_predictor, names, others))
        values, recurrence = np.ones((size, len(x))), np.zeros((size, size - 1))
        for k in range(size - 1):
            vector = t * values[k] if k < degree else _mapped(also[k - degree], others[k - degree])
            for _ in range(2):  # The second pass restores what cancellation cost the first.
                overlap = values[: k + 1] @ vector / len(x)
                vector -= overlap.dot(values[: k + 1])  # With one row, @ is far slower.
                recurrence[: k + 1, k] += overlap
            recurrence[k + 1, k] = own = np.sqrt(vector @ vector / len(x))
            if k < degree and own < 1e-13:
                raise InputError(
                    "The x values are too close together, for their range, to fit "
                    f"degree {degree}. Lower the degree."
                )
            if k >= degree and own <= _COLLINEAR * np.linalg.norm(recurrence[1:, k]):
                before = cls(centre, half_width, recurrence[: k + 1, :k], also[: k - degree])
                raise InputError(
                    f"{quoted(names[k - degree])} follows exactly from "
                    f"{before._causes(recurrence[: k + 1, k], 1e-5)}, so their effects cannot be "
                    "told apart. Take one of them out."
                )
            values[k + 1] = vector / own
        return cls(float(centre), float(half_width), recurrence, also), values

    def _causes(self, overlap: Floats, least: float) -> str:
        """The terms that make up at least a share of this sum of the first few of the basis."""
        shares = np.abs(overlap @ self.powers[: len(overlap)])[1:]
        titles = np.array(["x"] * self.degree + [quoted(each.name) for each in self.also])
        return listed([*dict.fromkeys(titles[shares >= least * shares.max(initial=0)].tolist())])

    @property
    def doubts(self) -> list[str]:
        return [
            f"{quoted(each.name)} nearly follows from {self._causes(column[: k + 1], 0.1)}, so "
            "their slopes can hardly be told apart."
            for k, each in enumerate(self.also, self.degree)
            if (column := self.recurrence[:, k])[k + 1]
            < _NEARLY_COLLINEAR * np.linalg.norm(column[1:])
        ]

    @property
    def degree(self) -> int:
        return len(self.recurrence) - 1 - len(self.also)

    def at(self, x: Floats) -> Floats:
        """Where only x is given, the other predictors are at their means."""
        others = x[1:] if x.ndim > 1 else [each.mean for each in self.also]
        t, degree = ((x[0] if x.ndim > 1 else x) - self.centre) / self.half_width, self.degree
        values = np.ones((len(self.recurrence), len(t)))
        for k, column in enumerate(self.recurrence.T):
            new = (
                t * values[k] if k < degree else _mapped(self.also[k - degree], others[k - degree])
            )
            values[k + 1] = (new - column[: k + 1].dot(values[: k + 1])) / column[k + 1]
        return values

    @cached_property
    def powers(self) -> Floats:
        """Row k holds q_k's coefficients on ascending powers of t, and then on each u."""
        rows = np.eye(len(self.recurrence))
        for k, column in enumerate(self.recurrence.T):
            new = np.roll(rows[k], 1) if k < self.degree else rows[k + 1]
            rows[k + 1] = (new - column[: k + 1] @ rows[: k + 1]) / column[k + 1]
        return rows

    def penalty(self, ridge: float) -> Floats:
        """‖penalty @ weights‖² is λ times the sum of the squared coefficients on t, t², …."""
        size = len(self.recurrence)
        return np.sqrt(ridge) * self.powers.T[1:] if ridge else np.zeros((size - 1, size))

    def raw_coefficients(self, weights: Floats, origin: float = 0.0) -> Floats:
        """On ascending powers of x − origin, by Horner's rule, and then on each predictor."""
        raw, mapped = np.zeros(self.degree + 1), weights @ self.powers
        with np.errstate(over="ignore", invalid="ignore"):
            for coefficient in mapped[self.degree :: -1]:
                raw = (np.roll(raw, 1) - (self.centre - origin) * raw) / self.half_width
                raw[0] += coefficient
            slopes = mapped[len(raw) :] / [each.half_width for each in self.also]
            raw[0] -= slopes @ [each.centre for each in self.also]
        return np.append(raw, slopes)

    # As a Model.

    @property
    def names(self) -> tuple[str, ...]:
        powers = ("intercept", "x", *(f"x^{power}" for power in range(2, self.degree + 1)))
        return *powers[: self.degree + 1], *(each.name for each in self.also)

    @property
    def logarithmic(self) -> frozenset[str]:
        return frozenset()

    def values(self, estimate: Floats, x: Floats) -> Floats:
        return estimate @ self.at(x)

    def gradient(self, estimate: Floats, x: Floats) -> Floats:
        return self.at(x)

    def parameters(self, estimate: Floats) -> Floats:
        return self.raw_coefficients(estimate)

    def jacobian(self, estimate: Floats) -> Floats:
        return self._jacobian

    @cached_property
    def _jacobian(self) -> Floats:
        return np.array([*map(self.raw_coefficients, np.eye(len(self.recurrence)))]).T


def _predictor(name: str, values: Floats) -> Predictor:
    low, high = float(values.min()), float(values.max())
    if low == high:
        raise InputError(
            f"{quoted(name)} has the same value in every row that is fitted, so its effect cannot "
            "be measured. Take it out."
        )
    return Predictor(name, low / 2 + high / 2, high / 2 - low / 2, float(values.mean()))


def _mapped(predictor: Predictor, values: Floats | float) -> Floats:
    return np.asarray((values - predictor.centre) / predictor.half_width)
