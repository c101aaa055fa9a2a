"""A threshold from familiar scores alone, by conformal prediction, and what it promises."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betaincinv

from noisescope.engine.arrays import Floats
from noisescope.engine.errors import InputError
from noisescope.engine.ood.evaluation.metrics import Estimate, Roc

USUAL_RATE, HIGHEST_RATE = 0.05, 0.5
_FEWEST_FOR_DRIFT, _ORDINARY, _LEAST_DRIFT, _DRIFT_Z = 15, 0.9, 0.56, 2.576


@dataclass(frozen=True, eq=False)
class Calibration:
    """Scores of familiar images, each from a detector that had not been fitted on it.

    With `is_own`, they are the screened images' own, so that each is ranked among the others.
    Cross-fitted scores depend on one another, as each image helped to score the rest.
    """

    scores: Floats
    is_own: bool = False
    is_cross_fitted: bool = False

    @cached_property
    def _sorted(self) -> Floats:
        return np.sort(self.scores)

    @property
    def _ranks(self) -> int:
        """The number of places that a screened image can take, all equally likely if familiar."""
        return len(self.scores) + (not self.is_own)

    @property
    def lowest_rate(self) -> float:
        return rounded_up(1 / self._ranks)

    def threshold(self, rate: float) -> float:
        """At most this share of familiar images reach it, on average. Infinite with too few."""
        if (flagged := math.floor(checked_rate(rate) * self._ranks + 1e-9)) < 1:
            return math.inf
        return float(np.nextafter(self._sorted[self._ranks - flagged - 1], np.inf))

    def rate_at(self, threshold: float) -> Estimate:
        """For independent scores, the true rate has a beta distribution, whatever theirs is.

        That interval is too narrow for cross-fitted ones, so they count half. And the true rate
        may be a whole rank lower, since each was scored with one image fewer than a new one is.
        """
        passed = min(max(int(self._sorted.searchsorted(threshold)), 1), self._ranks - 1)
        # A threshold that was set by hand lies anywhere between two ranks.
        is_between = threshold > np.nextafter(self._sorted[passed - 1], np.inf)
        flagged, lost = self._ranks - passed, int(self.is_cross_fitted or is_between)
        weight = 0.5 if self.is_cross_fitted else 1
        low = (
            betaincinv(weight * (flagged - lost), weight * (passed + lost), 0.025)
            if flagged > lost
            else 0
        )
        high = betaincinv(weight * flagged, weight * passed, 0.975)
        return Estimate(flagged / self._ranks, float(low), float(high))

    def has_drifted(self, scores: Floats) -> bool | None:
        """Whether even the ordinary images score higher, as strays do not cause. None if unknown.

        Those are the ones up to the familiar images' 90th percentile, by Mann and Whitney's test.
        """
        if self.is_own or min(len(self.scores), len(scores)) < _FEWEST_FOR_DRIFT:
            return None
        limit = np.quantile(self.scores, _ORDINARY, method="higher")
        familiar, ordinary = (each[each <= limit] for each in (self.scores, scores))
        if 2 * len(ordinary) < len(scores):
            return True
        n, m = len(familiar), len(ordinary)
        noise = math.sqrt((n + m + 1) / (12 * n * m))
        return Roc.of(familiar, ordinary).area.value >= max(_LEAST_DRIFT, 0.5 + _DRIFT_Z * noise)


def checked_rate(rate: float) -> float:
    if not 0 < rate <= HIGHEST_RATE:
        raise InputError(
            f"The false-alarm rate is a share above 0 and up to {HIGHEST_RATE}: 0.05 is 5%."
        )
    return rate


def rounded_up(rate: float) -> float:
    """To two significant digits, so that the rate that is shown is the rate that is used."""
    digits = 1 - math.floor(math.log10(rate))
    return float(math.ceil(rate * 10**digits - 1e-9) / 10**digits)


def spelled(rate: float, digits: int = 3) -> str:
    return f"{float(f'{100 * rate:.{digits}g}'):g}%"


def spelled_interval(rate: Estimate) -> str:
    return f"{spelled(rate.low, 2).removesuffix('%')} to {spelled(rate.high, 2)}"


def fewest_for(rate: float, *, is_own: bool) -> int:
    return math.ceil(1 / checked_rate(rate) - 1e-9) - (not is_own)


def too_few(count: int, rate: float, *, is_own: bool) -> str | None:
    """Why so many images cannot give this rate, if they cannot."""
    if count >= (needed := fewest_for(rate, is_own=is_own)):
        return None
    lowest = Calibration(np.zeros(count), is_own).lowest_rate
    need = f"{spelled(rate)} false alarms needs at least {needed:,} familiar images"
    if is_own:
        need = f"Flagging {spelled(rate)} needs at least {needed:,} images"
    return f"{need}, and there are {count:,}. The lowest rate that they allow is {spelled(lowest)}."
