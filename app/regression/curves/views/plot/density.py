"""Very many points, as one picture."""

import numpy as np

from noisescope.engine.arrays import Floats, Ints, Mask
from noisescope.engine.chart import Limits
from noisescope.engine.regression import Points
from noisescope.engine.regression.explanations.fit_chart import FAINTEST, MOST_MARKS

MOST_DOTS = 5000  # Past this, points are drawn as a density.
_CELLS = 240
_FAINTEST_OUTLIER = 0.8


def density(
    points: Points, hidden: Mask, is_outlier: Mask, limits: tuple[Limits, Limits]
) -> tuple[Floats, Mask, Ints]:
    """Each cell's shade, the cells of outliers, and the points that would be mere specks."""
    from scipy.ndimage import uniform_filter  # Late, for a quick start.

    (left, right), (bottom, top) = limits
    across = (points.x - left) / (right - left) * _CELLS
    up = (points.y - bottom) / (top - bottom) * _CELLS
    inside = (across >= 0) & (across < _CELLS) & (up >= 0) & (up < _CELLS) & ~hidden
    places = across[inside].astype(np.int64) * _CELLS + up[inside].astype(np.int64)
    counts, outliers = (
        np.bincount(each, minlength=_CELLS**2).reshape(_CELLS, _CELLS)
        for each in (places, places[is_outlier[inside]])
    )
    depth, far = np.log1p(counts) / np.log1p(counts.max() or 1), 2 * outliers > counts
    shades = np.maximum((counts > 0) * (FAINTEST + (1 - FAINTEST) * depth), far * _FAINTEST_OUTLIER)
    around = uniform_filter(counts.astype(np.float64), 5, mode="constant")
    neighbours = np.zeros(len(points))
    neighbours[inside] = around.ravel()[places]
    alone = np.flatnonzero(25 * neighbours < 3.5)  # Those beyond the limits too.
    alone = alone[np.argsort(neighbours[alone], kind="stable")[:MOST_MARKS]]
    if np.count_nonzero(is_outlier) <= MOST_MARKS:
        alone = np.union1d(alone, np.flatnonzero(is_outlier))
    return shades, far, alone
