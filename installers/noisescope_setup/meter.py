"""Turn uv's output into megabytes done and megabytes in all."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

_STARTED = re.compile(r"^Downloading (\S+) \(([\d.]+)([KMG])iB\)", re.MULTILINE)
_FINISHED = re.compile(r"^ *Downloaded (\S+)", re.MULTILINE)
_UNITS = {"K": 2**10, "M": 2**20, "G": 2**30}
_SWELLING = 3.3  # Unpacked bytes for each byte downloaded, measured on the base layer.
_SECONDS_BETWEEN_WALKS = 0.4
_SECONDS_TO_SETTLE = 1.0  # uv names its downloads one by one, and a growing total sets a bar back.


class Meter:
    """Without a terminal, uv tells only of a download's start and end.

    On a slow line the bar would stand still for minutes, so the part in between is estimated from
    what uv has unpacked so far.
    """

    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._done = 0.0
        self.share = 0.0  # For a bar. It waits, rather than fall, when a late download is named.
        self._walked = -_SECONDS_BETWEEN_WALKS
        self._total, self._total_since = 0.0, 0.0

    def read(self, output: str) -> tuple[float, float] | None:
        """Bytes done and in all, or None while nothing is being downloaded."""
        sizes = {name: float(size) * _UNITS[unit] for name, size, unit in _STARTED.findall(output)}
        finished = set(_FINISHED.findall(output))
        pending = sum(size for name, size in sizes.items() if name not in finished)
        if sum(sizes.values()) != self._total:
            self._total, self._total_since = sum(sizes.values()), time.monotonic()
        is_settling = not self._done and time.monotonic() - self._total_since < _SECONDS_TO_SETTLE
        if is_settling or not pending:
            return None
        if time.monotonic() - self._walked >= _SECONDS_BETWEEN_WALKS:
            unpacked = sum(map(_bytes_in, self._cache.glob(".tmp*")))
            self._walked = time.monotonic()
            estimate = min(unpacked / _SWELLING, 0.95 * pending)
            self._done = max(self._done, self._total - pending + estimate)
        self.share = max(self.share, self._done / self._total)
        return self._done, self._total


def amount(done: float, total: float) -> str:
    if total >= 1e9:
        return f"{done / 1e9:.2f} of {total / 1e9:.2f} GB"
    return f"{done / 1e6:.0f} of {total / 1e6:.0f} MB"


def _bytes_in(folder: Path) -> int:
    total = 0
    for parent, _, files in os.walk(folder):
        for file in files:
            with suppress(OSError):  # uv moves each folder away as it finishes.
                total += Path(parent, file).stat().st_size
    return total
