"""Figures of an evaluation, as plain data."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from noisescope.engine.arrays import Floats, Ints
from noisescope.engine.chart import Limits, padded
from noisescope.engine.errors import InputError
from noisescope.engine.images import Preprocessing
from noisescope.engine.ood.data.batches import Pixels
from noisescope.engine.ood.evaluation.results import Result, Scored
from noisescope.engine.progress import Progress

_BINS = 44


@dataclass(frozen=True, eq=False)
class Histograms:
    """Each set's share of images in each bin. The end bins hold the scores beyond them too."""

    is_log: bool
    limits: Limits
    centres: Floats
    familiar: Floats
    unfamiliar: Floats

    @classmethod
    def of(cls, result: Result) -> "Histograms":
        return cls.between(result.familiar, result.unfamiliar)

    @classmethod
    def between(cls, one: Floats, other: Floats, reach: Sequence[float] = ()) -> "Histograms":
        """The axis leaves out a few extreme scores, but not those to `reach`."""
        scores = np.concatenate([one, other])
        low, middle, high = np.quantile(scores, (0.01, 0.5, 0.99))
        is_log = bool(low > 0 and high > 300 * low and middle - low < (high - middle) / 2)

        def placed(values: Floats) -> Floats:
            return np.log10(np.maximum(values, 1e-300)) if is_log else values

        ends = np.quantile(placed(scores), (0.003, 0.997))
        limits = padded(np.append(ends, placed(np.array(reach))), 0.04)
        edges = np.linspace(*limits, _BINS + 1)
        familiar, unfamiliar = (
            np.histogram(placed(each).clip(*limits), edges)[0] / len(each) for each in (one, other)
        )
        return cls(is_log, limits, (edges[1:] + edges[:-1]) / 2, familiar, unfamiliar)

    def share_from(self, scores: Floats, threshold: float) -> Floats:
        """Of the scores in each bin, the share that reaches the threshold."""
        places = np.log10(np.maximum(scores, 1e-300)) if self.is_log else scores
        every, reaching = (
            np.histogram(each.clip(*self.limits), _BINS, self.limits)[0]
            for each in (places, places[scores >= threshold])
        )
        return np.asarray(reaching / np.maximum(every, 1))

    def place_of(self, score: float) -> float:
        return float(np.clip(np.log10(max(score, 1e-300)) if self.is_log else score, *self.limits))

    def score_at(self, place: float) -> float:
        return float(10**place if self.is_log else place)


@dataclass(frozen=True, eq=False)
class Pairs:
    """Random pairs of a familiar and an unfamiliar image. The first few never change."""

    familiar: Ints
    unfamiliar: Ints
    right: Floats  # 1 where the unfamiliar image scores higher, and ½ for a tie.

    @classmethod
    def drawn(cls, result: Result, count: int) -> "Pairs":
        sizes = len(result.familiar), len(result.unfamiliar)
        one, other = (np.random.default_rng(1).random((count, 2)) * sizes).astype(np.int64).T
        return cls(one, other, (1 + np.sign(result.unfamiliar[other] - result.familiar[one])) / 2)


def spread(scored: Scored) -> Ints:
    """A few places from all over a set."""
    return np.unique(np.linspace(0, len(scored.rows) - 1, 24).astype(np.int64))


def spread_first(scored: Scored) -> Ints:
    """Every place. A set is often sorted by class, so its own first images would show only one."""
    first = spread(scored)
    return np.append(first, np.delete(np.arange(len(scored.rows)), first))


def thumbnails(
    scored: Scored, places: Ints, how: Preprocessing | None, progress: Progress
) -> list[Pixels | None]:
    """As the model saw them, before normalising. None where there is no image, or no longer one."""
    if (kept := scored.stored_images) is not None:
        by_place = dict(zip(kept.places.tolist(), kept.pixels, strict=True))
        return [by_place.get(place) for place in places.tolist()]
    found: list[Pixels | None] = [None] * len(places)
    if scored.images is not None and how is not None:
        for number, row in enumerate(scored.rows[places].tolist()):
            progress.report("Reading images", number / len(places))
            with suppress(InputError):
                picture = scored.images.picture(row, how.least_side, how.white_level)
                found[number] = how.pixels(picture)
    return found
