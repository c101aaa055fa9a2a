"""What a judge is shown: a pair's prompt, and each item's text or pictures, without its name."""

import base64
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import polars as pl
from PIL import Image

from noisescope.engine.errors import InputError
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.data.votes import Votes
from noisescope.engine.ranking.files.contents import TEXT_SUFFIXES, Contents, Side, pair_asked
from noisescope.engine.ranking.files.previews import preview

_FEW_COLOURS = 128  # A drawing, which JPEG would blur.


@dataclass(frozen=True, eq=False)
class Picture:
    content: bytes
    kind: str

    @classmethod
    def of(cls, image: Image.Image) -> "Picture":
        """Drawn anew, so that nothing of the file's name or metadata goes out with it."""
        bare = Image.frombytes(image.mode, image.size, image.tobytes())
        kind = "png" if bare.getcolors(_FEW_COLOURS) else "jpeg"
        bare.save(content := io.BytesIO(), kind, quality=88)
        return cls(content.getvalue(), kind)

    @classmethod
    def stacked(cls, pictures: "Sequence[Picture]") -> "Picture":
        """A document's pages, one under another."""
        if len(pictures) == 1:
            return pictures[0]
        pages = [Image.open(io.BytesIO(each.content)) for each in pictures]
        tops = [0, *accumulate(page.height for page in pages)]
        whole = Image.new("RGB", (max(page.width for page in pages), tops[-1]), "white")
        for page, top in zip(pages, tops, strict=False):
            whole.paste(page, (0, top))
        return cls.of(whole)

    @property
    def address(self) -> str:
        return f"data:image/{self.kind};base64,{base64.b64encode(self.content).decode()}"


@dataclass(frozen=True, eq=False)
class Exhibit:
    """An item's name is its text only where it has nothing else to show."""

    text: str
    pictures: tuple[Picture, ...]
    remark: str
    is_document: bool


@dataclass(frozen=True)
class Ballot:
    prompt: str
    left: Exhibit
    right: Exhibit


def has_pictures(votes: Votes | None, pairs: pl.DataFrame, contents: Contents) -> bool:
    """Without opening any file."""
    rows = pairs.select("left", "right", "task").unique().iter_rows()
    asked = (pair_asked(votes, left, right, task, contents) for left, right, task in rows)
    return any(
        side.picture or (side.file and side.file.suffix.lower() not in TEXT_SUFFIXES)
        for pair in asked
        for side in (pair.left, pair.right)
    )


class Ballots:
    """Prepares each item once, however many pairs it is in."""

    def __init__(self, votes: Votes | None, contents: Contents, progress: Progress) -> None:
        self._votes, self._contents, self._progress = votes, contents, progress
        self._exhibits: dict[Side, Exhibit] = {}

    def of(self, pairs: pl.DataFrame) -> Iterator[Ballot]:
        for left, right, task in pairs.select("left", "right", "task").iter_rows():
            self._progress.report("Preparing the pairs")
            pair = pair_asked(self._votes, left, right, task, self._contents)
            yield Ballot(pair.prompt, self._exhibit(pair.left), self._exhibit(pair.right))

    def _exhibit(self, side: Side) -> Exhibit:
        if side not in self._exhibits:
            found = preview(side, self._progress)
            if found.has_failed:
                raise InputError(f"Nothing was saved. {found.remark}")
            text = "" if found.pictures else found.text if found.text.strip() else side.name
            pictures = tuple(map(Picture.of, found.pictures))
            self._exhibits[side] = Exhibit(text, pictures, found.remark, found.is_document)
        return self._exhibits[side]
