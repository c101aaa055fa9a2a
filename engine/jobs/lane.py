"""A lane runs one job at a time off the GUI thread, and never delivers a stale result."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QDeadlineTimer, QObject, QThread, Signal, Slot

from noisescope.engine.progress import Cancelled, Progress

T = TypeVar("T")

_SECONDS_BETWEEN_REPORTS = 0.05
_STACK_BYTES = 16 * 2**20  # macOS gives a thread 512 kB, too little for LAPACK and torch.


@dataclass(frozen=True)
class _Job(Generic[T]):
    work: Callable[[Progress], T]
    on_done: Callable[[T], None]
    on_failed: Callable[[Exception], None]


class _Worker(QThread):
    reported = Signal(str, object)

    def __init__(self, job: _Job[Any], parent: QObject) -> None:
        super().__init__(parent)
        self.setStackSize(_STACK_BYTES)
        self.job = job
        self.progress = Progress(self._report)
        self.result: object = None
        self.error: Exception | None = None
        self._last_report = ("", 0.0)

    def run(self) -> None:
        try:
            self.result = self.job.work(self.progress)
        except Cancelled:
            self.progress.cancel()
        except Exception as error:
            self.error = error
        except BaseException as error:  # A panic in a Rust library, or a model's sys.exit().
            self.error = RuntimeError(f"{type(error).__name__}: {error}")

    def _report(self, text: str, fraction: float | None) -> None:
        last_text, last_time = self._last_report
        now = time.monotonic()
        if text != last_text or now - last_time >= _SECONDS_BETWEEN_REPORTS:
            self._last_report = (text, now)
            self.reported.emit(text, fraction)


class Lane(QObject):
    """Jobs of one purpose. Callbacks run on the GUI thread."""

    busy_changed = Signal(bool)
    progressed = Signal(str, object)
    cancelled = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._worker: _Worker | None = None
        self._next: _Job[Any] | None = None

    @property
    def busy(self) -> bool:
        return self._worker is not None

    def replace(
        self,
        work: Callable[[Progress], T],
        on_done: Callable[[T], None],
        on_failed: Callable[[Exception], None],
    ) -> None:
        """Run `work` in place of whatever is running or waiting, whose result is dropped."""
        self.discard()
        self.follow(work, on_done, on_failed)

    def follow(
        self,
        work: Callable[[Progress], T],
        on_done: Callable[[T], None],
        on_failed: Callable[[Exception], None],
    ) -> None:
        """Let the running job finish and deliver, then run the newest request.

        For drags: cancelling on every mouse move would mean that no fit ever finishes.
        """
        self._next = _Job(work, on_done, on_failed)
        if self._worker is None:
            self._start_next()
            self.busy_changed.emit(True)

    def discard(self) -> None:
        """Drop the running and the waiting job, whose input no longer stands."""
        self._next = None
        if self._worker is not None:
            self._worker.progress.cancel()

    def cancel(self) -> None:
        """Stop at the user's request."""
        if self.busy:
            self.discard()
            self.cancelled.emit()

    def wait(self, deadline: QDeadlineTimer) -> bool:
        """Block until the thread has ended; False if the deadline came first."""
        return self._worker is None or self._worker.wait(deadline)

    def _start_next(self) -> None:
        job, self._next = self._next, None
        self._worker = None if job is None else _Worker(job, self)
        if self._worker is not None:
            self._worker.reported.connect(self._relay)
            self._worker.finished.connect(self._deliver)
            self._worker.start()

    @Slot(str, object)
    def _relay(self, text: str, fraction: float | None) -> None:
        if self._worker is not None and not self._worker.progress.cancelled:
            self.progressed.emit(text, fraction)

    @Slot()
    def _deliver(self) -> None:
        worker = self._worker
        assert worker is not None
        worker.wait()  # `finished` is sent just before the thread really ends.
        worker.deleteLater()
        self._start_next()
        if self._worker is None:
            self.busy_changed.emit(False)
        if worker.progress.cancelled:
            return
        if worker.error is not None:
            worker.job.on_failed(worker.error)
        else:
            worker.job.on_done(worker.result)
