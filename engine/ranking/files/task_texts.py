"""The columns that hold a task's prompt and its two texts, and the tasks that those tell apart."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from noisescope.engine.phrases import counted, quoted
from noisescope.engine.ranking.data.votes import Votes
from noisescope.engine.ranking.files.columns import vocabulary
from noisescope.engine.ranking.files.columns.pairs import ColumnPair, find_pairs
from noisescope.engine.ranking.files.merged_votes import MergedVotes
from noisescope.engine.ranking.files.vote_file import VoteFile
from noisescope.engine.tables.values.names import MISSING
from noisescope.engine.tables.values.numbers import holds_numbers

# The earlier wins. Only these words count, as any long text may be a judge's own remark.
_PROMPTS = "prompt question instruction query input context".split()
_TEXTS = """response completion output answer summary translation essay conversation text content
    image img url file path""".split()
_PLAIN = frozenset("text user model full the".split())  # As in `user_prompt` and `prompt_text`.
_SHORTEST_PROMPT, _LONG_ITEM = 12, 25  # Mean lengths. Anything shorter is an id or a name.
_SIGNED_ADDRESS = r"^(https?://[^?\s]*)\?\S*$"


@dataclass(frozen=True)
class TextColumns:
    """`sides` are of the first and the second item. `unmatched` could be of either."""

    prompt: str | None = None
    sides: tuple[str, ...] = ()
    unmatched: tuple[str, ...] = ()

    @property
    def used(self) -> list[str]:
        return [*filter(None, [self.prompt]), *self.sides]


@lru_cache(maxsize=8)
def text_columns(file: VoteFile) -> TextColumns:
    if file.round_key:
        return TextColumns()
    items = (*file.reading.first[:1], *file.reading.second[:1])
    others = [c for c in file.other_columns if vocabulary.prefix(c) in ("", "input", "data")]
    prompts = [
        c for word in _PROMPTS for c in others if set(vocabulary.words(c)) - _PLAIN == {word}
    ]
    prompts = [column for column in prompts if _length(file, column)]
    prompt = min(prompts, key=lambda c: _length(file, c) < _SHORTEST_PROMPT, default=None)
    unmatched: tuple[str, ...] = ()
    # Only columns that are paired as the items' own are can be matched to them.
    for markers in (vocabulary.OUTCOMES, vocabulary.SIDES):
        pairs = [pair for pair in find_pairs(others, markers) if _length(file, pair.first)]
        best = next((pair for word in _TEXTS for pair in pairs if _is_about(pair, word)), None)
        if best is not None:
            own, sides = find_pairs(items, markers), (best.first, best.second)
            if own or (not items and markers is vocabulary.SIDES and file.layout.has_sides):
                return TextColumns(
                    prompt, sides[::-1] if own and own[0].first != items[0] else sides
                )
            unmatched = sides
    if len(items) == 2 and not file.reading.texts:
        is_named_so = not set(_TEXTS).isdisjoint(vocabulary.words(items[0]))
        if _length(file, items[0]) > (0 if is_named_so else _LONG_ITEM):
            return TextColumns(prompt, items)  # The items are the texts themselves.
    return TextColumns(prompt, unmatched=unmatched)


def _is_about(pair: ColumnPair, word: str) -> bool:
    return set(vocabulary.words(pair.first)) - _PLAIN.difference([word]) - {pair.markers[0]} == {
        word
    }


def _length(file: VoteFile, column: str) -> float:
    cells = file.table.sample(column)
    is_text = cells and not holds_numbers(file.table, column)
    return sum(map(len, cells)) / len(cells) if is_text else 0


def with_tasks_by_text(votes: MergedVotes) -> MergedVotes:
    """Votes on one pair are of one task only if the judges saw the same prompt and texts.

    Two turns of a conversation may share an id, and so may the tasks of two batches.
    """
    found = [text_columns(file) for file in votes.files]
    votes = votes.with_notes(dict.fromkeys(filter(None, map(_note, found))))
    if not any(_beside_the_items(file) for file in votes.files):
        return votes
    key = ["task", "low", "high"]
    low, high = np.minimum(votes.left, votes.right), np.maximum(votes.left, votes.right)
    own = np.where(votes.is_collected, MISSING - 1, votes.task)  # Kept apart, and so never renamed.
    table = pl.DataFrame({"task": own, "low": low, "high": high, "seen": _digests(votes)})
    table = table.with_row_index().with_columns(first=pl.col("index").min().over(*key, "seen"))
    version = table.select(pl.col("first").rank("dense").over(key)).to_series().to_numpy()
    is_renamed = (version > 1) | (own == MISSING)
    if not (version > 1).any():
        return votes
    firsts, places = np.unique(table["first"].to_numpy()[is_renamed], return_inverse=True)
    names = [
        f"{votes.tasks[votes.task[vote]]} ({version[vote]})"
        if votes.task[vote] != MISSING
        else _place(votes, vote)
        for vote in firsts.tolist()
    ]
    tasks = tuple(dict.fromkeys([*votes.tasks, *names]))
    code, task = {name: number for number, name in enumerate(tasks)}, votes.task.copy()
    task[is_renamed] = np.array([code[name] for name in names])[places]
    parted = counted(int(np.sum(version[firsts] > 1)), "more task")
    note = f"Votes on other texts were told apart, which made {parted}, such as"
    example = quoted(names[int(np.argmax(version[firsts] > 1))])
    return replace(votes, task=task, tasks=tasks).with_notes([f"{note} {example}."])


def has_texts_by_task(votes: Votes) -> bool:
    """What a judge sees is then more than the two items."""
    files = votes.files if isinstance(votes, MergedVotes) else ()
    return any(map(_beside_the_items, files))


def _beside_the_items(file: VoteFile) -> list[str]:
    named = (*file.reading.first, *file.reading.second, file.reading.task)
    return [column for column in text_columns(file).used if column not in named]


def _digests(votes: MergedVotes) -> NDArray[np.uint64]:
    """Sums, so that it does not matter which text was on which side."""
    found = np.zeros(len(votes), np.uint64)
    for index, file in enumerate(votes.files):
        own = votes.batch == index
        for column in _beside_the_items(file):
            cells = file.table.text(column).str.replace(_SIGNED_ADDRESS, "$1")
            digests = cells.str.replace_all(r"\s+", "").fill_null("").hash().to_numpy()
            found[own] += digests[file.place[votes.entry[own]]]
    return found


def _place(votes: MergedVotes, vote: int) -> str:
    file = votes.files[votes.batch[vote]]
    row = f"row {file.tally.rows[votes.entry[vote]]}"
    is_one_file = sum(not each.round_key for each in votes.files) == 1
    return row if is_one_file else f"{votes.batches[votes.batch[vote]]}, {row}"


def _note(columns: TextColumns) -> str | None:
    if columns.unmatched:
        one, other = map(quoted, columns.unmatched)
        return (
            f"{one} and {other} are not shown or exported with the labels, since the votes do not "
            "say which item had which."
        )
    parts = [f"prompts from {quoted(columns.prompt)}"] if columns.prompt else []
    parts += [f"texts from {' and '.join(map(quoted, columns.sides))}"] if columns.sides else []
    return f"Tasks take their {', and their '.join(parts)}." if parts else None
