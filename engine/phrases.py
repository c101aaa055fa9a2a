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
