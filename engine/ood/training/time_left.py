"""Progress that says how long is left."""

import time
from collections.abc import Callable

from noisescope.engine.progress import Progress

_SECONDS_BEFORE_A_GUESS = 1.0


class Timed(Progress):
    """Passes on the fraction of a job's part, as one of the whole, and with the time left."""

    def __init__(self, progress: Progress, clock: Callable[[], float] = time.monotonic) -> None:
        super().__init__()
        self._progress, self._clock = progress, clock
        self._first: tuple[float, float] | None = None
        self.part = "", 0.0, 1.0  # Its name, and the shares of the whole at its start and end.

    def check(self) -> None:
        self._progress.check()

    def report(self, text: str, fraction: float | None = None) -> None:
        name, start, end = self.part
        done, now = start + (1 if fraction is None else fraction) * (end - start), self._clock()
        if self._first is None and done > 0:  # The first step is slow, and would mislead.
            self._first = now, done
        then, before = self._first or (now, done)
        text = name or text
        if now - then > _SECONDS_BEFORE_A_GUESS and done > before:
            text += f", about {duration((now - then) * (1 - done) / (done - before))} left"
        self._progress.report(text, done)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} hours"
