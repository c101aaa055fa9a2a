"""Small pieces of English for messages."""

from collections.abc import Sequence

from noisescope.engine.arrays import Ints


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """As in "1 vote", "1,200 votes"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(parts: Sequence[str], most: int = 6, total: int | None = None) -> str:
    """As in "a, b and c", or "a, b and 5 more" past `most`."""
    total = len(parts) if total is None else total
    shown = list(parts[:most])
    if total > len(shown):
        shown.append(f"{total - len(shown):,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def quoted(text: str, longest: int = 60) -> str:
    """A user's text, set off from ours and cut to fit a line."""
    line = " ".join(text.split())
    return f"“{line if len(line) <= longest else line[: longest - 1] + '…'}”"


def row_list(rows: Ints, most: int = 6) -> str:
    """As in "row 5", "rows 5, 9 and 12"."""
    numbers = listed([str(row) for row in rows[:most]], most, len(rows))
    return f"row {numbers}" if len(rows) == 1 else f"rows {numbers}"


def first_line(error: BaseException, longest: int = 240) -> str:
    """The gist of a library's error, which may run to pages."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    return lines[0][:longest].rstrip(".") if lines else type(error).__name__


def signed(value: float, digits: int = 2) -> str:
    """With a true minus sign, and never as −0.00."""
    return f"{round(value, digits) + 0.0:.{digits}f}".replace("-", "−")


def figure(value: float, digits: int = 3) -> str:
    """To a few significant digits, with an exponent only for the very large or small."""
    text = f"{value:,.0f}" if 10**digits - 0.5 <= abs(value) < 1e9 else f"{value + 0.0:.{digits}g}"
    return text.replace("e-0", "e-").replace("e+0", "e").replace("e+", "e").replace("-", "−")


def signed_figure(value: float) -> str:
    return f"{'−' if value < 0 else '+'} {figure(abs(value))}"


def percent(share: float) -> str:
    """With a decimal where rounding would turn a few into none, or most into all."""
    return f"{share:.1%}" if 0.0005 <= min(share, 1 - share) < 0.0095 else f"{share:.0%}"
