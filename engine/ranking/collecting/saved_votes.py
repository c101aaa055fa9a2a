"""The small file of votes that a voting page saves. Its format is in docs/installing.md."""

import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from noisescope.engine.errors import InputError
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.rounds import ANSWERS, Collecting
from noisescope.engine.tables import Source
from noisescope.engine.tables.containers.encoding import to_utf8
from noisescope.engine.tables.containers.source import read_bytes

MARK, VERSION = "noisescope-votes", 1
_OPENING = re.compile(rf'(?:\{{\s*)?"{MARK}"')
_PAGE = f'{{"mark": "{MARK}"'
_LARGEST = 8 * 2**20  # Ample for a whole round by one judge.
_OUTCOMES = {1: 1.0, 0: 0.0, -1: None}
_LAST_MOMENT = 2**47  # In milliseconds. Dates can still be written at it.
# What mail programs do to a text that is sent or quoted. The checksum shows if this undid it.
_AS_TYPED = str.maketrans({"“": '"', "”": '"', "\xa0": " ", ">": " "})


def saved_text(source: Source, progress: Progress) -> str:
    """Its text if a voting page saved it, `_PAGE` for such a page itself, and else nothing."""
    try:
        if isinstance(source, Path) and not (source.is_file() and source.stat().st_size < _LARGEST):
            return ""
        data = read_bytes(source, progress)
        if MARK.encode() not in data.replace(b"\0", b""):
            return ""
        if _PAGE.encode() in data:
            return _PAGE
        text = to_utf8(data, source.name)[0].decode().translate(_AS_TYPED)
    except (InputError, OSError):
        return ""
    return text if _OPENING.search(text) else ""


def saved_answers(
    text: str, name: str, collecting: Collecting
) -> Iterator[tuple[str, pl.DataFrame]]:
    """By their round's key. There may be several, among the words of the messages around them."""
    damaged = InputError(
        f"{name} is damaged, so none of its votes was counted. Ask the judge to open their page "
        "again and save it anew: the page still has the votes."
    )
    if text == _PAGE:
        raise InputError(f"{name} is a voting page. Ask the judge for the file that it saves.")
    for opening in _OPENING.finditer(text):
        try:
            saved = json.JSONDecoder().raw_decode(text, opening.start())[0]
            if saved[MARK] > VERSION:
                raise InputError(f"{name} is from a later Noisescope. Update this one to read it.")
            key, votes = saved["round"], saved["votes"]
            content = key + json.dumps(votes, separators=(",", ":"))
            if zlib.crc32(content.encode()) != saved["check"]:
                raise damaged
            pairs = collecting.round_named_in(name, key).pairs
            if not all(0 <= slot < len(pairs) and 0 <= at < _LAST_MOMENT for slot, *_, at in votes):
                raise damaged
            rows = [
                (slot, pairs["judge"][slot], _OUTCOMES[choice], taken / 1000, when, when)
                for slot, choice, taken, when in votes
            ]
            yield key, pl.DataFrame(rows, ANSWERS, orient="row")
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
            raise damaged from error
