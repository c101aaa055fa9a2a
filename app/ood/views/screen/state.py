"""The folder that is being screened, and what has been found in it so far."""

from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from noisescope.engine.jobs import Lane
from noisescope.engine.ood import Request, Screening, screen
from noisescope.engine.ood.screening.calibration import HIGHEST_RATE, rounded_up
from noisescope.engine.ood.snapshot import ScreeningForm


class ScreeningState(QObject):
    changed, started, cancelled = Signal(), Signal(), Signal()
    found, failed = Signal(object), Signal(Exception)

    def __init__(self, lane: Lane, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.lane, self.form = lane, ScreeningForm()
        self.request: Request | None = None  # None while a field is mistyped.
        self.screening: Screening | None = None
        self._coming = deque[Screening](maxlen=1)  # Filled by the worker.
        # For each folder, so that a new run has them: the marks, and their files' stamps.
        self._marks: dict[Path, tuple[Mapping[str, str], Mapping[str, str]]] = {}
        self._has_checked_marks = True
        lane.progressed.connect(self._take_so_far)
        lane.cancelled.connect(self.cancelled)
        lane.busy_changed.connect(self.changed)

    @property
    def is_stale(self) -> bool:
        if (found := self.screening) is None:
            return False
        asked = self.request and _bare(self.request), self.form.images
        return asked != (_bare(found.request), found.path)

    def ask(self, request: Request | None, images: Path | None) -> None:
        """What the form holds now."""
        self.request, self.form = request, replace(self.form, images=images)
        self.changed.emit()

    def choose_detector(self, key: str | None) -> None:
        self.form = replace(self.form, detector=key)

    def start(self, request: Request, images: Path) -> None:
        self.started.emit()
        self._coming, self._has_checked_marks = deque(maxlen=1), False
        work = partial(screen, request, images, None, watch=self._coming.append)
        self.lane.replace(work, self._finish, self.failed.emit)

    def set_rate(self, rate: float) -> None:
        self.form = replace(self.form, false_alarms=rate)
        if self.screening is not None:
            self._show(self.screening)

    def move_threshold(self, score: float) -> None:
        """To the rate at that score, so that a drag and a typed rate give one threshold."""
        if self.screening is not None and (calibration := self.screening.calibration):
            self.set_rate(min(rounded_up(calibration.rate_at(score).value), HIGHEST_RATE))

    def toggle_mark(self, place: int, mark: str) -> None:
        if (found := self.screening) is not None:
            self.screening = found.marked(place, "" if found.mark_of(place) == mark else mark)
            self._marks[found.path] = self.screening.marks, self.screening.stamps
            self.changed.emit()

    def restore(self, form: ScreeningForm, screening: Screening | None) -> None:
        self.lane.discard()
        self._coming = deque(maxlen=1)
        self.form, self.screening = form, screening
        if screening is not None:
            self._marks[screening.path] = screening.marks, screening.stamps
            self.found.emit(screening)
        self.changed.emit()

    def _take_so_far(self) -> None:
        if self._coming:
            self._take(self._coming.pop())

    def _finish(self, found: Screening) -> None:
        self._coming.clear()
        self._take(found)
        self.found.emit(found)

    def _take(self, found: Screening) -> None:
        if not self._has_checked_marks:
            kept = found.with_marks(*self._marks.get(found.path, ({}, {})))
            self._marks[found.path], self._has_checked_marks = (kept.marks, kept.stamps), True
        self._show(found)

    def _show(self, found: Screening) -> None:
        if (rate := self.form.false_alarms) is not None and found.calibration is not None:
            found = found.at(rate)
        marks, stamps = self._marks.get(found.path, ({}, {}))
        self.screening = replace(found, marks=marks, stamps=stamps)
        self.changed.emit()


def _bare(request: Request) -> Request:
    """Without what has no bearing on the result."""
    return replace(request, trust=False, device="auto")
