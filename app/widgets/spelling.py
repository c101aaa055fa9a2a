"""Numbers and names as table cells show them."""

from collections.abc import Iterable


def signed(value: float, digits: int = 2) -> str:
    """With a true minus sign, and never as −0.00."""
    return f"{round(value, digits) + 0.0:.{digits}f}".replace("-", "−")


def with_interval(value: float, low: float, high: float, digits: int = 2) -> str:
    return f"{signed(value, digits)} ({signed(low, digits)} to {signed(high, digits)})"


def widest(names: Iterable[str], most: int) -> str:
    """A text as wide as the longest name, up to `most` letters."""
    return max(names, key=len, default="")[:most] + " "
