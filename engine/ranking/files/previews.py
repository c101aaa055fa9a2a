"""An item's file as a text or as pictures, to look at. Nothing in it is run or fetched."""

import io
import threading
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from noisescope.engine.errors import InputError, unreadable
from noisescope.engine.images.decoding import decode
from noisescope.engine.origin import is_there
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.files.contents import TEXT_SUFFIXES, Side
from noisescope.engine.tables.containers.encoding import to_utf8

_SIDE, _MOST_PAGES, _MOST_LETTERS, _MOST_TEXT_BYTES = 1200, 12, 100_000, 20 * 10**6
_PDFIUM = threading.Lock()  # It is not safe on two threads at once.


@dataclass(frozen=True, eq=False)
class Preview:
    """`remark` says what is not shown, or why."""

    text: str = ""
    pictures: tuple[Image.Image, ...] = ()
    remark: str = ""
    has_failed: bool = False
    is_document: bool = False  # Its pictures are pages, to be read rather than taken in whole.


def preview(side: Side, progress: Progress) -> Preview:
    try:
        if side.file is not None:
            return _of_file(side.file, progress)
        return _text(side.text) if side.picture is None else _of_picture(side.picture)
    except InputError as error:
        remark = f"{side.file.name if side.file else side.name} cannot be shown. {error}"
        return Preview(side.text, remark=remark, has_failed=True)


def _of_picture(content: bytes) -> Preview:
    try:
        return Preview(pictures=(Image.open(io.BytesIO(content), formats=["PNG"]).convert("RGB"),))
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError("It is damaged.") from error


def _text(text: str) -> Preview:
    remark = f"Only its first {_MOST_LETTERS:,} characters." if text[_MOST_LETTERS:] else ""
    return Preview(text[:_MOST_LETTERS], remark=remark)


def _of_file(path: Path, progress: Progress) -> Preview:
    if not is_there(path):
        raise InputError("It is no longer there.")
    if path.suffix.lower() == ".pdf":
        return _pages(path, progress)
    if path.suffix.lower() not in TEXT_SUFFIXES:
        (picture := decode(path, _SIDE)).thumbnail((_SIDE, _SIDE))
        return Preview(pictures=(picture,))
    try:
        if path.stat().st_size > _MOST_TEXT_BYTES:
            raise InputError("It is too long.")
        return _text(to_utf8(path.read_bytes(), path.name)[0].decode())
    except OSError as error:
        raise unreadable(path, error) from error


def _pages(path: Path, progress: Progress) -> Preview:
    import pypdfium2

    pictures = []
    try:
        with _PDFIUM, pypdfium2.PdfDocument(path) as document:
            for number in range(min(count := len(document), _MOST_PAGES)):
                progress.check()
                page = document[number]
                bitmap = page.render(scale=_SIDE / max(*page.get_size(), 1))
                pictures.append(bitmap.to_pil().copy())
                bitmap.close()  # Here, and not by a collection on another thread.
    except (pypdfium2.PdfiumError, OSError) as error:
        raise InputError("It is damaged, or needs a password.") from error
    remark = f"The first {_MOST_PAGES} of {count:,} pages." if count > _MOST_PAGES else ""
    return Preview(pictures=tuple(pictures), remark=remark, is_document=True)
