"""X ≈ codes @ parts with both non-negative, by multiplicative updates that reweigh each pixel."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from noisescope.engine.arrays import Singles
from noisescope.engine.regression.nmf.weighting import Weigh, Weighting

UPDATES = 300
_STRIDE = 1.4  # Any power of Lee and Seung's step up to 2 still descends, and this one is quicker.
_TINY = 1e-7  # A factor never reaches 0, where it would stick, nor the slow numbers just above.
_SAMPLE = 8000
_FLAT = 0.03


@dataclass(frozen=True, eq=False)
class Factors:
    """`codes` is images × rank, `parts` rank × pixels, and `weights` images × pixels in 0–1."""

    codes: Singles
    parts: Singles
    weights: Singles

    @property
    def rebuilt(self) -> Singles:
        return self.codes @ self.parts

    @property
    def parts_to_show(self) -> Singles:
        """The most used first, each as bright as can be."""
        order = np.argsort(-self.codes.sum(axis=0) * self.parts.sum(axis=1))
        return np.asarray(self.parts[order] / self.parts[order].max(axis=1, keepdims=True))


# BLAS now and then reports an invalid value in a tiny product whose result is sound.
@np.errstate(invalid="ignore")
def factorise(
    images: Singles, weighting: Weighting, rank: int, on_update: Callable[[int], None]
) -> Factors:
    """`images` has one row of pixels in 0–1 for each image. Every loss has the same start."""
    rng, size = np.random.default_rng(0), float(np.sqrt(max(images.mean(), _TINY) / rank))
    # A nearly flat start: the first weights must not depend on the luck of the draw.
    codes = size * (0.5 + rng.random((len(images), rank), np.float32))
    parts = size * (0.5 + rng.random((rank, images.shape[1]), np.float32))
    if weighting.start is None:
        return _unweighted(images, codes, parts, on_update)
    weigh = _weight_function(images, weighting.start(), rng)
    for update in range(UPDATES):
        on_update(update)
        rebuilt = codes @ parts
        weights = weigh(rebuilt)
        target = weights * images
        codes = _scaled(codes, target @ parts.T, (weights * rebuilt) @ parts.T)
        parts = _scaled(parts, codes.T @ target, codes.T @ (weights * (codes @ parts)))
    return Factors(codes, parts, weigh(codes @ parts))


def _unweighted(
    images: Singles, codes: Singles, parts: Singles, on_update: Callable[[int], None]
) -> Factors:
    """The same updates with every weight 1, regrouped so that no image is ever rebuilt."""
    for update in range(UPDATES):
        on_update(update)
        codes = _scaled(codes, images @ parts.T, codes @ (parts @ parts.T))
        parts = _scaled(parts, codes.T @ images, (codes.T @ codes) @ parts)
    return Factors(codes, parts, np.ones_like(images))


def _weight_function(
    images: Singles, weigh: Weigh, rng: np.random.Generator
) -> Callable[[Singles], Singles]:
    """Gives each pixel's weight in a reconstruction, at a scale judged from a fixed sample."""
    sampled = np.sort(rng.permutation(images.size)[:_SAMPLE])
    background = _background(images.ravel()[sampled])
    marked = np.abs(images.ravel()[sampled] - background) > _FLAT

    def weights(rebuilt: Singles) -> Singles:
        errors = np.abs(images - rebuilt)
        # A flat background is fitted for nothing, and would shrink the scale until all else was
        # taken for an outlier.
        telling = sampled[marked | (np.abs(rebuilt.ravel()[sampled] - background) > _FLAT)]
        return weigh(errors, telling if len(telling) else sampled)

    return weights


def _background(pixels: Singles) -> float:
    """The grey that over a third of the pixels have, or else black."""
    counts = np.bincount(np.rint(255 * pixels).astype(np.int64))
    return float(counts.argmax() / 255) if 3 * counts.max() > len(pixels) else 0.0


def _scaled(factor: Singles, wanted: Singles, present: Singles) -> Singles:
    """Where no pixel has any weight, the ratio is 1 and the factor stays."""
    # `clip` is four times as fast as `minimum` and `maximum` are with a number.
    ratio = ((wanted + _TINY**2) / (present + _TINY**2)).clip(0, 100)
    return np.asarray(factor * ratio**_STRIDE).clip(_TINY, np.inf)
