"""The losses. Each is written for u = r/σ; those without a σ take the residual r itself."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from noisescope.engine.arrays import Floats

Function = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Loss:
    """`weight` is ρ′(u)/2u and `curvature` is ρ″(u)/2: both are 1 at u = 0 where ρ is smooth.

    `tuning` is σ in noise standard deviations, for 85% efficiency under Gaussian noise. The usual
    95% constants give the wrong slope on the CYG OB1 stars, and fail more often under leverage.
    """

    key: str
    label: str
    summary: str
    rho: Function
    weight: Function
    curvature: Function
    tuning: float | None = None
    convex: bool = True

    @property
    def tone(self) -> int:
        """The number of its colour, which is the same in every picture."""
        return list(LOSSES).index(self.key)


def _cauchy_curvature(u: Floats) -> Floats:
    weight = 1 / (1 + u * u)
    return weight * (2 * weight - 1)


def _bell(u: Floats) -> Floats:
    """exp(−u²), cut off before it underflows, where exp is a hundred times slower."""
    return np.exp(-np.minimum(u * u, 200))


def _huber(u: Floats) -> Floats:
    inner = np.minimum(np.abs(u), 1)
    return np.asarray(inner * (2 * np.abs(u) - inner))


def _dome(u: Floats) -> Floats:
    return np.maximum(1 - u * u, 0)


def _tukey(u: Floats) -> Floats:
    """(1 − (1 − u²)³)/3, multiplied out so that a small u loses no digits."""
    square = np.minimum(u * u, 1)
    return square * (1 - square * (1 - square / 3))


SQUARED = Loss(
    "squared", "Squared", "A far point pulls hardest.", np.square, np.ones_like, np.ones_like
)
ABSOLUTE = Loss(
    "absolute",
    "Absolute",
    "Every point pulls equally, however far.",
    np.abs,
    lambda u: 0.5 / np.maximum(np.abs(u), 1e-12),
    np.zeros_like,
)
CAUCHY = Loss(
    "cauchy",
    "Cauchy",
    "A point's pull fades with distance.",
    lambda u: np.log1p(u * u),
    lambda u: 1 / (1 + u * u),
    _cauchy_curvature,
    tuning=1.3737,
    convex=False,
)
WELSCH = Loss(
    "welsch",
    "Welsch",
    "A far point is ignored.",
    lambda u: -np.expm1(-u * u),
    _bell,
    lambda u: (1 - 2 * np.minimum(u * u, 200)) * _bell(u),
    tuning=2.0595,
    convex=False,
)

HUBER = Loss(
    "huber",
    "Huber",
    "Squared for near points, and absolute for far ones.",
    _huber,
    lambda u: 1 / np.maximum(np.abs(u), 1),
    lambda u: (np.abs(u) <= 1).astype(np.float64),
    tuning=0.7317,
)
TUKEY = Loss(
    "tukey",
    "Tukey",
    "A point further than σ has no pull at all.",
    _tukey,
    lambda u: _dome(u) ** 2,
    lambda u: _dome(u) * (5 * _dome(u) - 4),
    tuning=3.4437,
    convex=False,
)

LOSSES = {loss.key: loss for loss in (SQUARED, ABSOLUTE, CAUCHY, WELSCH, HUBER, TUKEY)}
USUAL = ("squared", "absolute", "cauchy", "welsch")
