"""Work out what each answer in a table means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from noisescope.engine.arrays import Ints, Mask
from noisescope.engine.ranking.files import vocabulary
from noisescope.engine.ranking.files.pairs import find_pairs, flagged_side, side_named
from noisescope.engine.ranking.files.reading import MEANINGS, Meaning, Reading
from noisescope.engine.tables import column_key
from noisescope.engine.tables.names import MISSING, Coded

# Each row's verdict is a position in MEANINGS, or one of the last three.
LEFT, RIGHT, TIE, SKIP, BLANK, NEITHER, UNKNOWN = range(7)

_WORD = re.compile(r"[^\W\d_]+|\d+")
_SIGNS: dict[str, Meaning] = {"=": "tie", ">": "left", "<": "right", "a>b": "left", "b>a": "right"}
_SIGNS |= {"a<b": "right", "a=b": "tie"}
_DIGITS = {"0", "1", "2"}


@dataclass(frozen=True, eq=False)
class Answers:
    """`meanings` lists the answers that are not item names; None marks one that needs asking."""

    verdicts: Ints
    meanings: dict[str, Meaning | None]
    by_name: bool = False

    @property
    def unknown(self) -> list[str]:
        return [answer for answer, meaning in self.meanings.items() if meaning is None]


def interpret(answer: Coded, first: Coded, second: Coded, reading: Reading) -> Answers:
    """The three columns share one list of names, so that an answer can name an item."""
    given = answer.used()
    glossary = _Glossary(reading, given)
    meanings = {each: reading.meanings.get(each) or glossary.meaning(each) for each in given}
    names_first, names_second = _names_an_item(answer, first, second)
    explicit = _rows_with(answer, list(reading.meanings))
    named = (names_first | names_second) & ~explicit

    by_name = False
    if named.any() and not glossary.is_flag and reading.layout != "winner-loser":
        no_side = [each for each in given if meanings[each] in ("tie", "skip")]
        decisive = (answer.codes != MISSING) & ~explicit & (named | ~_rows_with(answer, no_side))
        choices = set(answer.take(np.flatnonzero(decisive)).used())
        could_be_sides = all(meanings[each] or each in _DIGITS for each in choices)
        # Sides called 1 and 2 match items called 1 and 2 by accident, but not in every row.
        by_name = named.sum() >= (1.0 if could_be_sides else 0.8) * decisive.sum()
        if by_name and could_be_sides and _is_ambiguous(first, second, glossary, meanings):
            by_name = False
            meanings |= dict.fromkeys(choices)

    otherwise = NEITHER if by_name else UNKNOWN
    verdict_of = dict.fromkeys(answer.names, otherwise)
    verdict_of |= {each: MEANINGS.index(meaning) for each, meaning in meanings.items() if meaning}
    if by_name:
        items = set(first.used()) | set(second.used())
        verdict_of |= {each: NEITHER for each in items if each not in reading.meanings}
    blank = LEFT if reading.layout == "winner-loser" else BLANK
    verdicts = np.array([*verdict_of.values(), blank])[answer.codes]
    if by_name:
        verdicts[named] = np.where(names_first[named], LEFT, RIGHT)
        others = answer.take(np.flatnonzero(~named)).used()
        meanings = {
            each: meanings[each] if verdict_of[each] != NEITHER else "skip"
            for each in others
            if each not in items or each in reading.meanings
        }
    return Answers(verdicts, meanings, by_name)


def _rows_with(column: Coded, names: Sequence[str]) -> Mask:
    wanted = set(names)
    return np.array([name in wanted for name in column.names] + [False])[column.codes]


def _names_an_item(answer: Coded, first: Coded, second: Coded) -> tuple[Mask, Mask]:
    """Rows whose answer is their first, or their second, item. Capitals count only if they must."""
    answered = answer.codes != MISSING
    is_first, is_second = answer.codes == first.codes, answer.codes == second.codes
    folded: dict[str, int] = {}
    fold = np.array(
        [folded.setdefault(name.casefold(), len(folded)) for name in answer.names] + [-1]
    )
    if len(folded) < len(answer.names):
        distinct = fold[first.codes] != fold[second.codes]
        is_first |= distinct & (fold[answer.codes] == fold[first.codes])
        is_second |= distinct & (fold[answer.codes] == fold[second.codes])
    return is_first & answered, is_second & answered


def _is_ambiguous(
    first: Coded, second: Coded, glossary: "_Glossary", meanings: dict[str, Meaning | None]
) -> bool:
    """Whether the items are themselves called 0 and 1, or A and B under headings A and B."""
    items = set(first.used()) | set(second.used())
    if len(items) > 2:
        return False
    if items <= _DIGITS:
        return True
    as_headed = {item.casefold() for item in items} == set(glossary.markers)
    return as_headed and any(meanings.get(item) == "right" for item in first.used())


class _Glossary:
    """The meanings that answers have by their wording and by the columns' names."""

    def __init__(self, reading: Reading, given: Sequence[str]) -> None:
        self.reading = reading
        ends = [*reading.first[:1], *reading.second[:1]]
        pair = next(iter(find_pairs(ends, vocabulary.SIDES)), None)
        self.markers = pair.markers if pair else ()
        self.swapped = pair is not None and pair.first != ends[0]
        column = reading.answer[0] if len(reading.answer) == 1 else ""
        key = vocabulary.bare_key(column)
        self.flag = flagged_side(column)
        self.flags_ties = key in vocabulary.TIE_FLAGS
        self.is_flag = self.flags_ties or self.flag is not None

        # 1 and 2 are sides only where nothing counts from 0. Bare, they also need a heading that
        # says so: 1 and 2 could as well be ranks or ratings.
        words = {word for answer in given[:100] for word in _WORD.findall(answer)}
        self.counts_from_one = "0" not in words and "0" not in self.markers
        says_so = key in ("selected", "selection") or (
            self.markers == ("1", "2") and key in ("winner", "choice", "chosen", "preferred")
        )
        numbers = {answer for answer in given if answer.lstrip("-").isdecimal()}
        self.bare_digits = says_so and "2" in numbers and numbers <= {"1", "2"}

    def meaning(self, answer: str) -> Meaning | None:
        text, key = answer.casefold(), column_key(answer)
        if self.is_flag and (text in vocabulary.YES or text in vocabulary.NO):
            if self.flags_ties:
                return "tie" if text in vocabulary.YES else self._outright()
            side = self._side(self.flag or "")
            return None if side is None else self._meaning_of(side ^ (text in vocabulary.NO))
        if self.flag and text in ("0.5", "0,5"):
            return "tie"
        if key in map(vocabulary.bare_key, self.reading.first) and not key.isdecimal():
            return "left"
        if key in map(vocabulary.bare_key, self.reading.second) and not key.isdecimal():
            return "right"
        words = [word for word in _WORD.findall(text) if word not in vocabulary.FILLER]
        if key in vocabulary.TIES or "".join(words) in vocabulary.TIES:
            return "tie"
        if key in vocabulary.SKIPS:
            return "skip"
        if sign := _SIGNS.get(text.replace(" ", "")):
            return sign if sign == "tie" else self._meaning_of(int(sign == "right"))
        is_bare_number = not any(character.isalpha() for character in text)
        if len(words) != 1 or (is_bare_number and not (self.bare_digits and text == words[0])):
            return None
        side = self._side(words[0])
        return None if side is None else self._meaning_of(side)

    def _outright(self) -> Meaning | None:
        return "left" if self.reading.layout == "winner-loser" else None

    def _side(self, word: str) -> int | None:
        if word in ("1", "2"):
            usable = self.counts_from_one or (self.is_flag and self.markers == ("1", "2"))
            return int(word) - 1 if usable else None
        if word in self.markers and not word.isdecimal():
            return self.markers.index(word)
        return side_named({"l": "left", "r": "right"}.get(word, word))

    def _meaning_of(self, side: int) -> Meaning:
        return "right" if side ^ self.swapped else "left"
