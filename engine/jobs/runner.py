"""Owns the lanes, and sets the interpreter up so that threads and Qt get along."""

import gc
import os
import sys

from PySide6.QtCore import QDeadlineTimer, QObject, QTimer
from threadpoolctl import threadpool_limits

from noisescope.engine.arrays import keep_freed_memory
from noisescope.engine.jobs.lane import Lane

# At Python's default of 5 ms, a Python loop on a worker slows a repaint fifty-fold.
_SWITCH_INTERVAL_SECONDS = 0.0005
_COLLECTION_INTERVAL_MS = 500
_LARGE_IMPORT = 40  # Modules.


class JobRunner(QObject):
    """Hands out lanes. Call `shut_down` before the process ends."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._lanes: list[Lane] = []
        sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)
        # BLAS threads spin while they wait for each other, and crawl if one has to share its core.
        threadpool_limits(max(1, (os.cpu_count() or 1) // 2), "blas")
        keep_freed_memory()
        # A collection on a worker would destroy Qt objects on the wrong thread and crash.
        gc.disable()
        self._modules = len(sys.modules)
        self._collector = QTimer(self, interval=_COLLECTION_INTERVAL_MS)
        self._collector.timeout.connect(self._collect_garbage)
        self._collector.start()

    @property
    def busy(self) -> bool:
        return any(lane.busy for lane in self._lanes)

    def new_lane(self) -> Lane:
        """A lane of its own for one purpose, so that it never waits for other work."""
        lane = Lane(self)
        self._lanes.append(lane)
        return lane

    def discard_all(self) -> None:
        for lane in self._lanes:
            lane.discard()

    def shut_down(self, patience_ms: int) -> bool:
        """Cancel everything and wait. False if some job is stuck in a call that cannot stop."""
        self._collector.stop()
        self.discard_all()
        deadline = QDeadlineTimer(patience_ms)
        return all(lane.wait(deadline) for lane in self._lanes)

    def _collect_garbage(self) -> None:
        """Do what the automatic collector would have done by now: the oldest generation due."""
        if len(sys.modules) > self._modules + _LARGE_IMPORT:
            # torch's many objects live for good, and walking them stalls the window for 0.5 s.
            self._modules = len(sys.modules)
            gc.freeze()
        counts, thresholds = gc.get_count(), gc.get_threshold()
        due = [age for age in range(3) if counts[age] > thresholds[age]]
        if 0 in due:
            gc.collect(max(due))
