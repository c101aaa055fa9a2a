"""How long a training run is, and how it has gone so far."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.chart import Axis, Chart, Series, Tone
from noisescope.engine.ood.data.batches import Pixels

BITS_PER_DIMENSION = "Bits per dimension"  # The name of a density's loss.
_POINTS = 60
_TONES: tuple[Tone, ...] = ("muted", 2, 4)


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch_size: int
    rate: float | None = None  # None is each network's usual one.


@dataclass(frozen=True, eq=False)
class TrainingHistory:
    """Each loss at each step so far, out of `steps`, and pictures of what the method works with."""

    losses: Mapping[str, Floats]
    steps: int
    samples: Pixels

    @property
    def chart(self) -> Chart:
        """Each point is the mean of a run of steps, since one batch's loss is mostly noise."""
        series = []
        for (name, losses), tone in zip(self.losses.items(), _TONES, strict=False):
            starts = np.arange(0, len(losses), max(1, self.steps // _POINTS))
            ends = np.append(starts[1:], len(losses))
            means = np.add.reduceat(losses, starts) / (ends - starts)
            series.append(Series(name, ends.astype(np.float64), means, tone=tone, size=2))
        title = "Bits/dim" if BITS_PER_DIMENSION in self.losses else "Loss"
        return Chart("", Axis("Step", (0, self.steps)), Axis(title), tuple(series))


Watcher = Callable[[TrainingHistory], None]


def unwatched(history: TrainingHistory) -> None:
    pass
