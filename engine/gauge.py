"""An estimate with its interval, and the scale that a table's column draws it on."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Scale:
    """The range that a column shows. Bars grow from 0; without `bars`, estimates are dots."""

    low: float
    high: float
    ticks: tuple[tuple[float, str], ...] = ()
    bars: bool = True

    def position(self, value: float, left: float, width: float) -> float:
        """Across a cell, within its margins. A value beyond the range lies at the end."""
        share = min(max((value - self.low) / (self.high - self.low), 0), 1)
        return left + 8 + share * (width - 16)

    def overshoot(self, value: float) -> int:
        """−1 below the range, 1 above it, and otherwise 0."""
        return int(value > self.high) - int(value < self.low)


@dataclass(frozen=True)
class Mark:
    value: float
    low: float = math.nan
    high: float = math.nan
    tone: str = "accent"
    truth: float = math.nan
