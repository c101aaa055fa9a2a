"""Where a table of numbers begins, below the prose and the settings that instruments write."""

import re
from bisect import bisect
from itertools import accumulate

from noisescope.engine.tables.cleaning.cells import (
    COMMENT_MARK,
    Row,
    are_units,
    fill,
    is_comment,
    is_word,
    width,
)
from noisescope.engine.tables.cleaning.number_block import NumberBlock, find_block
from noisescope.engine.tables.cleaning.titles import joined_words

# How many rows that are neither titles nor data may lie between the two.
_STRAY_ROWS = 2
_SMALL_TABLE = 30
_TITLE_WORDS = 5  # A longer comment is a sentence.
_SETTING = re.compile(r"[:=,;] *\S")


def find_top(rows: list[Row], spaced: bool) -> tuple[int, bool] | None:
    """The table's first row, and whether that is surely its header. None if numbers do not tell.

    `spaced` says that spaces separate the cells, so that a title may lie in several.
    """
    block = find_block(rows)
    if block is None:
        return None
    fitting = [index for index, row in enumerate(rows) if block.fits(row)]
    start = _first_of_many(fitting, rows, block)
    top, is_header = _climb(rows, start, block, spaced)
    above = [row for row in rows[:top] if any(row)]
    if _may_be_data(above, [rows[index] for index in fitting], block, is_header):
        return None
    return top, is_header


def _climb(rows: list[Row], start: int, block: NumberBlock, spaced: bool) -> tuple[int, bool]:
    """Up from the numbers, over rows with some missing, to a header if one is near."""
    top, strays = start, 0
    for index in reversed(range(start)):
        row = rows[index]
        if _gives_titles(row, block, spaced) and _can_head(rows, index, top, block):
            return _first_header_row(rows, index, block, spaced), True
        if not any(row):
            continue
        if not (_could_be_data(row, block) or _is_replicate(rows, index, block)):
            strays += 1
        elif not strays:
            top = index
        if strays > _STRAY_ROWS:
            break
    return top, False


def _may_be_data(above: list[Row], body: list[Row], block: NumberBlock, has_header: bool) -> bool:
    """Whether rows that would be skipped could belong to the table. Names recur; settings do not.

    With no header to mark the start, each must begin with a word where the table has numbers, or
    be narrower than the table.
    """
    if _recurs(*above, among=body):
        return True
    if has_header:
        return False
    alike = [row for row in above if width(row) >= min(block.width, block.columns[-1] + 1)]
    labels = [row[0] for row in alike if fill(row) == block.fill]
    is_labelled = 0 in block.columns and all(is_word(row[0]) for row in alike[-_STRAY_ROWS - 1 :])
    return bool(alike) and not (is_labelled and len(labels) < len(body))


def _recurs(*rows: Row, among: list[Row]) -> bool:
    """Whether some word of the rows is found again in its column, not counting whole repeats."""
    cells = {cell for row in set(among) - set(rows) for cell in enumerate(row)}
    return any((at, cell) in cells and is_word(cell) for row in rows for at, cell in enumerate(row))


def _first_of_many(fitting: list[int], rows: list[Row], block: NumberBlock) -> int:
    """The row that fits, from which those that fit outnumber the others by the most.

    Settings may be a small table of their own. So a new row of titles outweighs one row of numbers
    above it; and after an empty row, as many as half of those below it.
    """
    fits = set(fitting)

    def gain(index: int) -> float:
        row = rows[index]
        if index in fits:
            return 1
        if not _gives_titles(row, block, spaced=False) or row in rows[:index]:
            return -any(row)
        below = len(fitting) - bisect(fitting, index)
        return -1.5 if any(rows[index - 1]) else -max(1.5, min(_SMALL_TABLE, below / 2))

    before = [*accumulate(map(gain, range(len(rows))), initial=0)]
    return min(fitting, key=before.__getitem__)


def _could_be_data(row: Row, block: NumberBlock) -> bool:
    numbers, words = block.count(row)
    if COMMENT_MARK.fullmatch(row[0]) or (width(row) < min(2, block.width) and is_word(row[0])):
        return False
    if numbers > words or not words:
        return True
    return numbers == words and not is_word(row[block.columns[0]])  # As in "3, too low".


def _is_replicate(rows: list[Row], index: int, block: NumberBlock) -> bool:
    """As controls called "vehicle" are. No setting has the name of the one beside it."""
    beside = (rows[each][0] for each in (index - 1, index + 1) if each >= 0)
    return is_word(rows[index][0]) and block.count(rows[index])[0] > 0 and rows[index][0] in beside


def _gives_titles(row: Row, block: NumberBlock, spaced: bool) -> bool:
    if spaced:
        titles = joined_words(row, block.width)
        if not block.width - 1 <= len(titles) <= block.width:
            return False
        row = (*titles, *[""] * len(row))
    elif is_comment(row) and (width(row) != block.width or len(row[0].split()) > _TITLE_WORDS):
        return False
    numbers, words = block.count(row)
    return not numbers and 2 * words > len(block.columns) - (not row[0])


def _can_head(rows: list[Row], index: int, top: int, block: NumberBlock) -> bool:
    """The last of several settings is no header, if it is too short or stands apart."""
    above, between = rows[index - 1] if index else (), rows[index + 1 : top]
    if block.has_names and _recurs(rows[index], among=rows[top:]):
        return False
    is_apart = not all(map(any, between))
    if is_apart and any(map(any, between)) and not all(map(are_units, filter(any, between))):
        return False
    is_last_of_several = fill(above) > 1 and not COMMENT_MARK.match(above[0])
    return not (is_last_of_several and (is_apart or width(rows[index]) < block.width))


def _first_header_row(rows: list[Row], lowest: int, block: NumberBlock, spaced: bool) -> int:
    """Of several rows of words above the numbers, the one that names the columns."""

    def names_all(index: int) -> bool:
        row = joined_words(rows[index], block.width) if spaced else rows[index]
        is_full = len(set(row) - {""}) == fill(row) >= block.fill and width(row) == block.width
        return is_full and not _SETTING.search(row[0]) and _gives_titles(rows[index], block, spaced)

    first = lowest
    while first and names_all(first - 1):
        first -= 1
    # Settings have two cells, so wider rows that nothing else precedes are all the table's own.
    if block.fill > 2 and (first == 0 or fill(rows[first - 1]) != 2) and lowest - first < 3:
        return first
    return lowest - 1 if first < lowest and are_units(rows[lowest]) else lowest
