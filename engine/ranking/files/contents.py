"""What the judges saw: a vote's prompt and its two sides, from the file's columns or a folder."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath, PureWindowsPath
from urllib.parse import unquote

import numpy as np

from noisescope.engine.archive.encoding import UNSAVED
from noisescope.engine.errors import InputError
from noisescope.engine.images.decoding import SUFFIXES
from noisescope.engine.origin import is_there
from noisescope.engine.phrases import counted, listed, quoted
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.data.votes import Votes
from noisescope.engine.ranking.files.merged_votes import MergedVotes
from noisescope.engine.ranking.files.task_texts import has_texts_by_task, text_columns
from noisescope.engine.ranking.files.vote_file import VoteFile
from noisescope.engine.tables.values.names import MISSING, tidy_name

TEXT_SUFFIXES = frozenset({".txt", ".md"})
_SHOWN = SUFFIXES | TEXT_SUFFIXES | {".pdf"}
_MOST_FILES, _SAMPLED = 200_000, 200


@dataclass(frozen=True)
class Item:
    """One that the study itself holds. `picture` is the content of a PNG file."""

    name: str
    text: str = ""
    picture: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Side:
    name: str
    text: str = ""
    file: Path | None = None
    picture: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Pair:
    prompt: str
    left: Side
    right: Side

    def turned(self) -> "Pair":
        return Pair(self.prompt, self.right, self.left)


@dataclass(frozen=True, eq=False)
class ItemFolder:
    """`files` gives a place in the folder for each file's name, with and without its suffix."""

    path: Path
    files: Mapping[str, str]
    is_chosen: bool = field(default=False, metadata=UNSAVED)  # Here, and not by a workspace.

    @property
    def may_be_read(self) -> bool:
        return self.is_chosen or not _is_shared(self.path)

    @classmethod
    def listed(cls, path: Path, progress: Progress) -> "ItemFolder":
        if not path.is_dir():
            raise InputError(f"{path.name} is not a folder. Choose one of images, PDFs or texts.")
        places: dict[str, set[str]] = {}
        for folder, _, names in os.walk(path):
            progress.report("Listing the items' files")
            for file in (Path(folder, n) for n in names if Path(n).suffix.lower() in _SHOWN):
                place = file.relative_to(path).as_posix()
                for key in (place, place.removesuffix(file.suffix), file.name, file.stem):
                    for spelling in (key, tidy_name(key)):
                        places.setdefault(spelling.casefold(), set()).add(place)
            if len(places) > 3 * _MOST_FILES:
                raise InputError(f"{path.name} has over {_MOST_FILES:,} files. Choose a part.")
        return cls(path, {key: min(each) for key, each in places.items() if len(each) == 1}, True)

    @classmethod
    def read(cls, path: Path, votes: Votes, progress: Progress) -> "ItemFolder":
        found = cls.listed(path, progress)
        if len(lacking := found.lacking(votes)) == len(votes.items):
            raise InputError(
                f"No image, PDF or text in {path.name} is named after an item. It has none for "
                f"{listed([quoted(name, 40) for name in lacking])}."
            )
        return found

    def find(self, name: str) -> Path | None:
        """A name that fits several files finds none. A path must end in a file's whole place."""
        parts = unquote(name.partition("?")[0]).replace("\\", "/").casefold().split("/")
        place = self.files.get(name.casefold())
        for start in range(len(parts)) if place is None else ():
            found = self.files.get(ending := "/".join(parts[start:]))
            if found and found.casefold().startswith(ending):
                place = found
                break
        return self.path / place if place and _is_inside(place) and self.may_be_read else None

    def lacking(self, votes: Votes) -> list[str]:
        """The items with no file. Where the votes' own columns name the files, none is listed."""
        names = [item for item in votes.items if self.find(item) is None]
        if len(names) == len(votes.items):
            pairs = (
                pair_of(votes, vote, Contents(self)) for vote in range(min(len(votes), _SAMPLED))
            )
            if any(pair.left.file for pair in pairs):
                return []
        return names

    def account(self, votes: Votes) -> str | None:
        if not self.may_be_read:
            return f"{self.path.name} is on another computer. To see the items, choose it again."
        if not (names := self.lacking(votes)):
            return None
        some = listed([quoted(name, 40) for name in names])
        return f"{self.path.name} has no single file for {counted(len(names), 'item')}: {some}."


@dataclass(frozen=True, eq=False)
class Contents:
    """Where items are found, besides in the columns of the votes."""

    folder: ItemFolder | None = None
    items: Mapping[str, Item] = field(default_factory=dict)

    def side(self, name: str, text: str = "", beside: Path | None = None) -> Side:
        own = self.items.get(name, Item(name))
        text, folder = text or own.text, self.folder
        for clue in filter(None, (text[:1000].strip(), name)):
            if file := (folder and folder.find(clue)) or (beside and _under(beside, clue)):
                return Side(name, text, file)
        return Side(name, text, picture=own.picture)


_NOWHERE = Contents()


def pair_of(votes: Votes, vote: int, contents: Contents = _NOWHERE) -> Pair:
    """With the sides as `votes.left` and `votes.right` have them."""
    prompt, texts, beside = "", ["", ""], None
    names = votes.items[votes.left[vote]], votes.items[votes.right[vote]]
    if isinstance(votes, MergedVotes):
        file, entry = votes.files[votes.batch[vote]], int(votes.entry[vote])
        if file.round_key:
            task = None if votes.task[vote] == MISSING else votes.tasks[votes.task[vote]]
            return pair_asked(votes, *names, task, contents)
        beside = file.source.parent if isinstance(file.source, Path) else None
        columns, row = text_columns(file), int(file.place[entry])
        cells = [file.table.frame[column][row] or "" for column in columns.sides]
        if cells:
            (prompt, _), *_ = spoken = [*map(_spoken, cells)]
            texts = [text for _, text in (spoken[::-1] if _is_turned(file, entry) else spoken)]
        prompt = (columns.prompt and file.table.frame[columns.prompt][row]) or prompt
    left, right = (contents.side(*each, beside) for each in zip(names, texts, strict=True))
    if left.file == right.file:  # Two names that differ only in their folders, and one file.
        left, right = replace(left, file=None), replace(right, file=None)
    return Pair(prompt, left, right)


def pair_asked(
    votes: Votes | None, left: str, right: str, task: str | None, contents: Contents
) -> Pair:
    """A round's pair, as the user's own files show that task, or else each of its items."""
    if not isinstance(votes, MergedVotes):
        return Pair("", contents.side(left), contents.side(right))
    if (vote := votes.first_votes.on_task(left, right, task)) is not None:
        pair = pair_of(votes, vote, contents)
        return pair if pair.left.name == left else pair.turned()

    def side(name: str) -> Side:
        if has_texts_by_task(votes) or (vote := votes.first_votes.on_item(name)) is None:
            return contents.side(name)
        pair = pair_of(votes, vote, contents)
        return pair.left if pair.left.name == name else pair.right

    return Pair("", side(left), side(right))


def pair_between(votes: Votes, item: int, other: int, contents: Contents) -> Pair:
    """As they were first shown together, if they ever were."""
    ends = item, other
    if len(met := np.flatnonzero(np.isin(votes.left, ends) & np.isin(votes.right, ends))):
        pair = pair_of(votes, int(met[0]), contents)
        return pair if votes.left[met[0]] == item else pair.turned()
    return pair_asked(votes, votes.items[item], votes.items[other], None, contents)


def _under(folder: Path, name: str) -> Path | None:
    """A cell may name a file beside the votes, but never one elsewhere."""
    place = PurePosixPath(name.replace("\\", "/"))
    if place.suffix.lower() not in _SHOWN or not _is_inside(name) or _is_shared(folder):
        return None
    return folder / place if is_there(folder / place) else None


def _is_inside(name: str) -> bool:
    place = PureWindowsPath(name)  # Which knows both kinds of slash.
    return not (place.drive or place.root or ".." in place.parts)


def _is_shared(folder: Path) -> bool:
    """On Windows, merely looking at another computer's share would send it the user's sign-in."""
    return folder.as_posix().startswith("//")


def _spoken(text: str) -> tuple[str, str]:
    """A chat in JSON as its opening prompt and the rest; any other text as it is."""
    try:
        turns = [(each["role"], each["content"]) for each in json.loads(text)]
    except (ValueError, TypeError, KeyError, RecursionError):
        return "", text
    roles = [role for role, _ in turns]
    if "user" not in roles or not all(isinstance(part, str) for turn in turns for part in turn):
        return "", text
    (_, prompt), *rest = turns[roles.index("user") :]
    if len(rest) == 1:
        return prompt, rest[0][1]
    return prompt, "\n\n".join(f"{role.capitalize()}: {said}" for role, said in rest)


def _is_turned(file: VoteFile, entry: int) -> bool:
    """As in the second of two games, which shows a row's items the other way round."""
    if not file.reading.first:
        return False
    cell = file.table.text(file.reading.first[0])[int(file.place[entry])] or ""
    return bool(tidy_name(cell) == file.right.names[file.right.codes[entry]])
