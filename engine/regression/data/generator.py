"""Generated points, whose true curve is known."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.regression.data.noise import NOISE_LAWS
from noisescope.engine.regression.data.points import Points

FRAME = ((-0.7, 10.7), (-2.5, 14.5))  # Holds every true curve, and its outliers.


@dataclass(frozen=True)
class TrueCurve:
    label: str
    degree: int  # The lowest that follows it closely.
    at: Callable[[Floats], Floats]


TRUE_CURVES = {
    "line": TrueCurve("Line", 1, lambda x: 2 + 0.8 * x),
    "parabola": TrueCurve("Parabola", 2, lambda x: 3 + 0.2 * (x - 4) ** 2),
    "wave": TrueCurve("Wave", 5, lambda x: 6 + 3.5 * np.sin(np.pi * x / 5)),
}


@dataclass(frozen=True)
class PointGenerator:
    """`noise_level` is the standard deviation, or for Cauchy noise, which has none, its γ."""

    curve: str = "line"
    points: int = 30
    noise: str = "gaussian"
    noise_level: float = 0.5
    outlier_share: float = 0.0
    seed: int = 1

    def truth(self, x: Floats) -> Floats:
        return TRUE_CURVES[self.curve].at(x)

    def generate(self) -> Points:
        """Each part has its own random stream, so that one setting changes nothing else."""
        places, noise, outliers = np.random.default_rng(self.seed).spawn(3)
        x = 10 * (np.arange(self.points) + places.uniform(0.2, 0.8, self.points)) / self.points
        return Points(x, self.truth(x) + self.errors(x, noise, outliers))

    def errors(
        self, x: Floats, noise: np.random.Generator, outliers: np.random.Generator
    ) -> Floats:
        """An outlier lies 4 to 8 from the truth, towards the roomier side of the plot."""
        errors = self.noise_level * NOISE_LAWS[self.noise].draw(noise, len(x))
        jumps = outliers.uniform(4, 8, len(x)) * self._roomier_side(x)
        chosen = outliers.permutation(len(x))[: round(self.outlier_share * len(x))]
        errors[chosen] = jumps[chosen]
        return errors

    def mean_errors(self, x: Floats) -> Floats:
        """Cauchy noise has no mean, and counts at its centre."""
        return 6 * self._roomier_side(x) * round(self.outlier_share * len(x)) / len(x)

    def _roomier_side(self, x: Floats) -> Floats:
        return np.where(self.truth(x) < 6, 1.0, -1.0)
