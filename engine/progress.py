"""The token through which long work reports progress and learns that it should stop."""

import threading
from collections.abc import Callable

Listener = Callable[[str, float | None], None]


class Cancelled(BaseException):
    """Raised inside cancelled work. Like KeyboardInterrupt, it passes `except Exception`."""


class Progress:
    """Passes reports to `listener(text, fraction)`; a fraction of None means "unknown"."""

    def __init__(self, listener: Listener | None = None) -> None:
        self._listener = listener
        self._stop = threading.Event()

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set()

    def cancel(self) -> None:
        """Ask the work to stop at its next report or check. Any thread may call this."""
        self._stop.set()

    def check(self) -> None:
        if self._stop.is_set():
            raise Cancelled

    def report(self, text: str, fraction: float | None = None) -> None:
        self.check()
        if self._listener is not None:
            self._listener(text, fraction)


# The default for callers who neither watch nor cancel.
UNWATCHED = Progress()
