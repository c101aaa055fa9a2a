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


def _cauchy_curvature(u: Floats) -> Floats:
    weight = 1 / (1 + u * u)
    return weight * (2 * weight - 1)


def _bell(u: Floats) -> Floats:
    """exp(−u²), cut off before it underflows, where exp is a hundred times slower."""
    return np.exp(-np.minimum(u * u, 200))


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
)
WELSCH = Loss(
    "welsch",
    "Welsch",
    "A far point is ignored.",
    lambda u: -np.expm1(-u * u),
    _bell,
    lambda u: (1 - 2 * np.minimum(u * u, 200)) * _bell(u),
    tuning=2.0595,
)

LOSSES = {loss.key: loss for loss in (SQUARED, ABSOLUTE, CAUCHY, WELSCH)}
