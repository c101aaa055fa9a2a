"""How each loss weighs a pixel by its error."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from noisescope.engine.arrays import Ints, Singles
from noisescope.engine.regression.fitting.losses import ABSOLUTE, CAUCHY, SQUARED, WELSCH

Weigh = Callable[[Singles, Ints], Singles]

_GREY_LEVEL = 1 / 255  # No scale goes below this, or an exact fit would divide by 0.
_SEARCH = 60  # Updates in which the truncated loss finds the damage.
_CUT = 2.2
_LEAST_CUT = 1 / 6  # Of black to white. Flat areas must not make every feature look like damage.


@dataclass(frozen=True)
class Weighting:
    """`start` gives the function that weighs one run's pixels, and is None where all weigh 1.

    That takes every absolute error, and the places of a sample from which to judge the scale.
    """

    label: str
    summary: str
    tone: int
    start: Callable[[], Weigh] | None


def _absolute(errors: Singles, places: Ints) -> Singles:
    near = max(float(errors.take(places).mean()) / 12, _GREY_LEVEL)
    return np.asarray(near / np.maximum(errors, near))


def _cauchy(errors: Singles, places: Ints) -> Singles:
    """At the scale for which the mean weight is ½."""
    sample = errors.take(places)
    squares, scale = np.square(sample), float(sample.mean()) ** 2
    for _ in range(8):
        scale = max(scale, _GREY_LEVEL**2)
        scale *= 1 / float(np.mean(scale / (scale + squares))) - 1
    scale = max(scale, _GREY_LEVEL**2)
    return np.asarray(scale / (scale + np.square(errors)))


def _welsch(errors: Singles, places: Ints) -> Singles:
    """σ is the root mean square error. The cap keeps products of weights from underflowing."""
    scale = max(float(np.square(errors.take(places)).mean()), _GREY_LEVEL**2)
    return np.exp(np.maximum(np.square(errors) * (-1 / scale), -20))


class _Truncation:
    """Cauchy's weights, and 0 past a cut.

    The damage is found by Guan et al.'s (2019) cut, at 3 sd from the mean of the smaller half of
    the errors. Kept up, so hard a cut discards all that sets an image apart from the mean one. So
    it gives way to a wider cut that stays put, with Cauchy's σ as wide.
    """

    def __init__(self) -> None:
        self._updates, self._cut = 0, 0.0

    def __call__(self, errors: Singles, places: Ints) -> Singles:
        self._updates += 1
        if self._updates <= _SEARCH:
            half = len(places) // 2
            smaller = np.partition(errors.take(places), half)[: half + 1]
            cut = max(float(smaller.mean() + 3 * smaller.std()), _GREY_LEVEL)
            weights = _cauchy(errors, places)
        else:
            cut = self._cut = self._cut or _clipped(errors.take(places))
            weights = np.asarray(cut**2 / (cut**2 + np.square(errors)))
        # An error over 1 is the fit's own overshoot, which would grow without limit if ignored.
        return np.maximum(weights * (errors <= cut), errors > 1)


def _clipped(sample: Singles) -> float:
    """The cut that is a multiple of the root mean square of the errors within it."""
    cut = float(np.median(sample))
    for _ in range(30):
        cut = max(_CUT * float(np.sqrt(np.square(sample[sample <= cut]).mean())), _LEAST_CUT)
    return cut


WEIGHTINGS = {
    "l2": Weighting("L2", SQUARED.summary, SQUARED.tone, None),
    "l1": Weighting("L1", ABSOLUTE.summary, ABSOLUTE.tone, lambda: _absolute),
    "cauchy": Weighting("Cauchy", CAUCHY.summary, CAUCHY.tone, lambda: _cauchy),
    "welsch": Weighting("Welsch", WELSCH.summary, WELSCH.tone, lambda: _welsch),
    "truncated": Weighting("Truncated Cauchy", "The worse pixels are cut off.", 5, _Truncation),
}
