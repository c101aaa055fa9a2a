"""Work out another library's preprocessing from what it does to test pictures."""

from collections.abc import Callable

import numpy as np
from PIL import Image

from noisescope.engine.arrays import Floats
from noisescope.engine.images.preprocessing import Preprocessing

_WIDTH, _HEIGHT = 900, 600


def measure_preprocessing(
    prepare: Callable[[Image.Image], Floats], resample: int
) -> Preprocessing | None:
    """`prepare` gives channels × height × width. None if it does what Preprocessing cannot."""
    black, white = (
        prepare(Image.new("RGB", (_WIDTH, _HEIGHT), colour)) for colour in ("black", "white")
    )
    if len(black) != 3 or np.ptp(white, axis=(1, 2)).max() > 1e-3 * np.abs(white).max():  # Padded.
        return None
    std = 1 / (white - black).mean(axis=(1, 2), dtype=np.float64)
    mean = -black.mean(axis=(1, 2), dtype=np.float64) * std
    # Red grows to the right and green downwards, so their slopes show how much is kept.
    down, across = np.mgrid[0 : 255 : _HEIGHT * 1j, 0 : 255 : _WIDTH * 1j]
    ramps = Image.fromarray(np.dstack([across, down, 0 * down]).round().astype(np.uint8))
    seen = prepare(ramps) * std[:, None, None] + mean[:, None, None]
    blue_first = bool(seen[2].mean() > seen[0].mean())
    wide, high = _kept(seen[2 * blue_first].mean(axis=0)), _kept(seen[1].mean(axis=1))
    height, width = seen.shape[1:]
    stretch = abs(wide - high) < 0.02
    # A little is added so that the size, which is rounded down, comes out whole.
    crop = (
        height / (round(height / high) + 0.01)
        if stretch or high > wide
        else width / (round(width / wide) + 0.01)
    )
    means, stds = (
        tuple(float(f"{value + 0.0:.5g}") for value in each.round(7)) for each in (mean, std)
    )
    name = Image.Resampling(resample).name.lower()
    found = Preprocessing(height, width, 3, means, stds, crop, name, stretch, blue_first)
    ours = found.pixels(ramps).transpose(2, 0, 1)[:: -1 if blue_first else 1] / 255
    return found if np.abs(ours - seen).mean() < 0.005 else None


def _kept(ramp: Floats) -> float:
    """The share of a ramp from 0 to 1 that is left in it."""
    return float(np.polyfit(np.arange(len(ramp)), ramp, 1)[0] * len(ramp))
