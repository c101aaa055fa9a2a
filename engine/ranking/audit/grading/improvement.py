"""Whether a retraining worked. A verdict pools the votes from before it with those after."""

from dataclasses import replace

import numpy as np

from noisescope.engine.arrays import Ints, Mask
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.audit.grading.verdicts import WEAK
from noisescope.engine.ranking.models.quality import GradedVotes, estimate_quality


def improved(graded: GradedVotes, batch: Ints, among: Mask, progress: Progress) -> Mask:
    """The judges whose last batch is reliable by itself, and clearly better than their others."""
    rows = among[graded.judge] & (graded.weight > 0)
    graded, batch, last = graded.take(rows), batch[rows], np.zeros(len(among), np.int64)
    if not len(batch) or not np.ptp(batch):
        return np.zeros_like(among)
    np.maximum.at(last, graded.judge, batch)
    parts = replace(graded, judge=2 * graded.judge + (batch == last[graded.judge]))
    quality = estimate_quality(parts, 2 * len(among), progress)
    return among & (quality.low[1::2] > np.maximum(quality.high[::2], WEAK))
