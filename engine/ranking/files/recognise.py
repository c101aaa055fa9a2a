"""Propose how a table should be read, and say so where that is not certain."""

from collections import Counter
from dataclasses import replace
from itertools import combinations
from typing import Any

import polars as pl

from noisescope.engine.phrases import listed, quoted
from noisescope.engine.ranking.files import vocabulary
from noisescope.engine.ranking.files.entries import (
    is_yes_or_no,
    matrix_names,
    pair_in_title,
    survey_pairs,
)
from noisescope.engine.ranking.files.pairs import Pair, find_pairs, flagged_side
from noisescope.engine.ranking.files.reading import NotVotes, Proposal, Reading
from noisescope.engine.ranking.files.second_thoughts import second_thoughts
from noisescope.engine.tables import Table, column_key
from noisescope.engine.tables.names import tidy_name
from noisescope.engine.tables.numbers import holds_numbers

_TOP_ROWS = 5000
_MOST_COLUMNS = 40  # Of a table without known names, only these are compared with one another.


def recognise(table: Table) -> Proposal:
    """Raises NotVotes for a table of another kind. The answers' meanings are checked later."""
    if len(table.columns) < 2:
        raise NotVotes(f"{table.name} has only one column. A vote needs the two items compared.")
    matrix = _matrix(table)
    if matrix and not matrix.doubt:
        return matrix
    named = _named_columns(table) if table.has_header else None
    if named and not named.doubt:
        return second_thoughts(table, named.reading)
    if named and not named.far_fetched and named.reading.answer:
        return named
    return _survey(table) or matrix or named or _by_content(table)


def first_guess(table: Table) -> Proposal:
    """Something for a person to start from, even for a table that seems to hold no votes."""
    try:
        proposal = recognise(table)
    except NotVotes as error:
        return Proposal(
            Reading("left-right", **optional_roles(table)), str(error), far_fetched=True
        )
    return proposal


def optional_roles(table: Table) -> dict[str, Any]:
    """The columns whose names give them a role besides the items and the answer."""
    columns = [c for c in table.columns if vocabulary.prefix(c) not in ("answer", "output")]
    roles = {role: _first_named(columns, names) for role, names in vocabulary.ROLES.items()}
    roles["judge"] = roles["judge"] if roles["judge"] and table.sample(roles["judge"]) else None
    for role in ("count", "time"):
        column = roles[role]
        roles[role] = column if column and holds_numbers(table, column) else None
    status = roles["status"]
    if status and "status" not in status.casefold() and not is_yes_or_no(table, status):
        roles["status"] = None
    return roles


def _first_named(columns: list[str], names: list[str]) -> str | None:
    by_key = {vocabulary.bare_key(column): column for column in reversed(columns)}
    return next((by_key[name] for name in names if name in by_key), None)


def _top(table: Table, column: str) -> list[str]:
    return [tidy_name(cell or "") for cell in table.text(column).head(_TOP_ROWS)]


def _named_columns(table: Table) -> Proposal | None:
    inputs = [c for c in table.columns if vocabulary.prefix(c) in ("", "input", "data")]
    boxes = _tick_boxes(table)
    sides = find_pairs([column for column in inputs if column not in boxes], vocabulary.SIDES)
    # What a requester showed as "chosen" and "rejected" is the question, not the judge's answer.
    own = [column for column in table.columns if vocabulary.prefix(column) not in ("input", "data")]
    outcomes = find_pairs(own, vocabulary.OUTCOMES)
    with_sides = _left_right(table, sides, boxes) if sides else None
    if with_sides and not (with_sides.doubt and outcomes):
        return with_sides
    return _winner_loser(table, outcomes) if outcomes else None


def _tick_boxes(table: Table) -> tuple[str, ...]:
    """Columns that together hold the answer: tick boxes, or counts as in `wins_a, wins_b`."""
    named = [
        column
        for column in table.columns
        if flagged_side(column)
        or vocabulary.prefix(column) == "answer"
        or vocabulary.bare_key(column).removeprefix("winner") in vocabulary.TIE_FLAGS
    ]
    boxes = [column for column in named if table.sample(column) and is_yes_or_no(table, column)]
    counts = [c for c in named if vocabulary.prefix(c) != "answer" and holds_numbers(table, c)]
    return next((tuple(columns) for columns in (counts, boxes) if len(columns) > 1), ())


def _left_right(table: Table, pairs: list[Pair], boxes: tuple[str, ...]) -> Proposal:
    best = pairs[0]
    paired = {column for pair in pairs for column in (pair.first, pair.second)}
    candidates = _answer_columns(table, [c for c in table.columns if c not in paired], best)
    answer = boxes or tuple(candidates[:1])
    alike = [pair for pair in pairs if pair.markers == best.markers]
    # pwcmp's files describe one item in several columns, such as a method and its level.
    is_pwcmp = _first_named(table.columns, ["observer"]) is not None
    parts = alike if is_pwcmp or not best.merit else [best]
    parts = sorted(parts, key=lambda pair: table.columns.index(pair.first))
    first, second = tuple(pair.first for pair in parts), tuple(pair.second for pair in parts)

    reading = Reading("left-right", first, second, answer, **optional_roles(table))
    far_fetched = not answer and _overlap(table, best.first, best.second) == 0
    if len(parts) > 1 and (best.merit or not is_pwcmp):
        doubt = (
            "The items could be named by any or all of "
            f"{listed([quoted(column) for column in first])}."
        )
    elif best.second in {
        pair.first for pair in find_pairs(table.columns, [("2", "3"), ("b", "c")])
    }:
        doubt = "The rows seem to hold more than two items."
    elif boxes or len(candidates) == 1:
        return Proposal(reading)
    else:
        doubt = "No column's name says that it holds the answer."
        if candidates:
            doubt = f"The answer could be in {listed([quoted(column) for column in candidates])}."
        return Proposal(reading, doubt, about_answer=True, far_fetched=far_fetched)
    return Proposal(reading, doubt, far_fetched=far_fetched)


def _answer_columns(table: Table, columns: list[str], items: Pair) -> list[str]:
    """The columns that could hold the answer: just one, if its name or its values settle it."""
    columns = [
        c for c in columns if vocabulary.prefix(c) not in ("golden", "hint", "input", "data")
    ]
    candidates = [
        column
        for column in columns
        if flagged_side(column)
        or vocabulary.prefix(column) in ("answer", "output")
        or vocabulary.bare_key(column) in vocabulary.ANSWERS
    ]
    if winner := _first_named(candidates, ["winner"]):
        return [winner]
    # A comment box has many different values, and an answer has few, or names an item.
    plausible = [
        column
        for column in candidates
        if _names_winner(table, column, items.first, items.second) or _is_choice(table, column)
    ]
    return plausible or candidates


def _names_winner(table: Table, column: str, first: str, second: str) -> bool:
    rows = zip(_top(table, column), _top(table, first), _top(table, second), strict=True)
    hits = [answer in pair for answer, *pair in rows if answer]
    return 2 * sum(hits) > len(hits)


def _is_choice(table: Table, column: str) -> bool:
    cells = _top(table, column)
    filled = [cell for cell in cells if cell]
    return 2 * len(filled) > len(cells) and len(set(filled)) <= 6 and max(map(len, filled)) < 30


def _winner_loser(table: Table, pairs: list[Pair]) -> Proposal:
    usable = [pair for pair in pairs if not _is_one_off_text(table, pair)]
    if not usable:
        raise NotVotes(
            f"{table.name} holds pairs of texts ({quoted(pairs[0].first)} and "
            f"{quoted(pairs[0].second)}) in which no text comes up twice, so there is nothing to "
            "rank. To rank the models or authors behind the texts, give their names as the items."
        )
    best = usable[0]
    others = [column for column in table.columns if column not in (best.first, best.second)]
    tie = _first_named(others, vocabulary.TIE_FLAGS) or next(
        (
            c
            for c in others
            if vocabulary.bare_key(c) in vocabulary.ANSWERS and _mentions_ties(table, c)
        ),
        None,
    )
    roles = optional_roles(table)
    reading = Reading("winner-loser", (best.first,), (best.second,), (tie,) if tie else (), **roles)
    doubt = None
    if len(usable) > 1 and not best.merit:
        doubt = f"The winner could be in {listed([quoted(pair.first) for pair in usable])}."
    return Proposal(reading, doubt)


def _mentions_ties(table: Table, column: str) -> bool:
    values = table.text(column).drop_nulls().unique().head(50)
    return any(column_key(value) in vocabulary.TIES for value in values)


def _is_one_off_text(table: Table, pair: Pair) -> bool:
    """Preference data for training language models: each text is judged once."""
    cells = pl.concat([table.text(pair.first), table.text(pair.second)]).drop_nulls()
    is_prose = len(cells) > 0 and int(cells.head(200).str.len_chars().sum()) > 40 * len(cells[:200])
    suspect = is_prose or pair.markers == ("chosen", "rejected")
    return suspect and len(cells) > 2 and cells.n_unique() > 0.98 * len(cells)


def _matrix(table: Table) -> Proposal | None:
    if matrix_names(table) is None:
        return None
    labelled = table.has_header and len(table.columns) > len(table)
    if labelled and vocabulary.NEGATIVE_QUESTION.match(column_key(table.columns[0])):
        return Proposal(
            Reading("matrix-transposed"), "It looks like a matrix with losers down the side."
        )
    counts = table.columns[-len(table) :]
    diagonal = {(table.text(column)[row] or "").strip("0., ") for row, column in enumerate(counts)}
    if not labelled and any(cell.isdecimal() for cell in diagonal):
        return None
    doubt = "It looks like a matrix of win counts, but lacks names along the top or down the side."
    return Proposal(Reading("matrix"), None if labelled else doubt)


def _survey(table: Table) -> Proposal | None:
    if not table.has_header or len(table.columns) > 1000:
        return None
    reading = _survey_reading(table)
    if any(map(pair_in_title, table.columns)):
        return second_thoughts(table, reading)
    # Without telling titles: several columns of two answers each, which recur between columns.
    pairs = {frozenset(pair) for pair in survey_pairs(table, reading.judge).values()}
    uses = Counter(item for pair in pairs for item in pair)
    if len(pairs) > 2 and 2 * sum(count > 1 for count in uses.values()) > len(uses):
        return Proposal(
            reading, "It looks like a survey, with each column's two answers as its pair."
        )
    return None


def _survey_reading(table: Table) -> Reading:
    roles = optional_roles(table)
    judge = roles["judge"] or _first_named(table.columns, vocabulary.RESPONDENTS)
    return Reading("survey", judge=judge, status=roles["status"])


def _overlap(table: Table, one: str, other: str) -> float:
    return _shared(set(_top(table, one)), set(_top(table, other)))


def _shared(one: set[str], other: set[str]) -> float:
    return len((one & other) - {""}) / len(one | other)


def _by_content(table: Table) -> Proposal:
    """With no telling names, the items are the two columns that share the most values."""
    roles = optional_roles(table)
    _refuse_ratings(table)
    columns = [c for c in table.columns[:_MOST_COLUMNS] if c not in roles.values()]
    columns = columns if len(columns) > 1 else table.columns[:_MOST_COLUMNS]
    doubt = "The column names are not ones that Noisescope knows."
    if not table.has_header:
        doubt = "The file has no header that says what its columns hold."

    cells = {column: _top(table, column) for column in columns}
    values = {column: set(each) for column, each in cells.items()}

    def likeness(pair: tuple[str, str]) -> tuple[bool, float]:
        same = sum(a == b for a, b in zip(cells[pair[0]], cells[pair[1]], strict=True))
        return 5 * same < len(cells[pair[0]]), _shared(values[pair[0]], values[pair[1]])

    first, second = max(reversed(list(combinations(columns, 2))), key=likeness)
    rest = [column for column in columns if column not in (first, second)]
    later = [column for column in rest if columns.index(column) > columns.index(second)]
    answers = [column for column in rest if _names_winner(table, column, first, second)][-1:]
    answers = [column for column in answers if column in later or table.has_header]
    answers = answers or [column for column in later if _is_choice(table, column)][:1]
    reading = Reading("winner-loser", (first,), (second,), **roles)
    if answers:
        reading = replace(reading, layout="left-right", answer=tuple(answers))
    if reading.judge is None:
        spare = (c for c in rest if c not in answers and len(values[c]) < len(cells[c]))
        reading = replace(reading, judge=next(spare, None))
    return Proposal(reading, doubt, far_fetched=likeness((first, second))[1] < 0.2)


def _refuse_ratings(table: Table) -> None:
    for column in table.columns if table.has_header else ():
        if vocabulary.RATINGS.search(vocabulary.bare_key(column)) and holds_numbers(table, column):
            others = [other for other in table.columns[:_MOST_COLUMNS] if other != column]
            texts = [set(_top(table, o)) for o in others if not holds_numbers(table, o)]
            if all(_shared(*pair) < 0.5 for pair in combinations(texts, 2)):
                raise NotVotes(
                    f"{table.name} holds a rating of one item in each row ({quoted(column)}), not "
                    "comparisons. Noisescope needs rows that name two items and say which won."
                )
