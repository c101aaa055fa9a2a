"""Ways to spoil images."""

from dataclasses import dataclass

import numpy as np

from noisescope.engine.arrays import Singles


@dataclass(frozen=True)
class Damage:
    """One white square of `block` pixels a side, and a `speckle` share of salt and pepper."""

    block: int = 8
    speckle: float = 0.0
    seed: int = 0

    def done_to(self, images: Singles) -> Singles:
        blocks, speckles = np.random.default_rng(self.seed).spawn(2)
        spoiled, (count, height, width) = images.copy(), images.shape
        side = min(self.block, height, width)
        corners = blocks.random((count, 2)) * (height - side + 1, width - side + 1)
        for image, (top, left) in zip(spoiled, corners.astype(int), strict=True):
            image[top : top + side, left : left + side] = 1
        hit, salt = speckles.random((2, *images.shape))
        return np.where(hit < self.speckle, salt < 0.5, spoiled)
