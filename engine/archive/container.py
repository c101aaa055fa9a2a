"""The zip: `contents.json` has the format's version, the objects and the root among them."""

import io
import json
import zipfile
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from noisescope.engine.archive.decoding import Decoder
from noisescope.engine.archive.encoding import Encoder
from noisescope.engine.errors import InputError
from noisescope.engine.progress import Cancelled, Progress

T = TypeVar("T")

FORMAT, VERSION = "noisescope-workspace", 1
MOST_BYTES = 8 * 10**9
_CONTENTS = "contents.json"


def pack(roots: Mapping[str, object], progress: Progress) -> bytes:
    encoder = Encoder(progress)
    contents = {"format": FORMAT, "version": VERSION, **encoder.plain(roots)}
    text = json.dumps(contents | {"objects": encoder.objects}, allow_nan=False)
    members, packed = {_CONTENTS: text.encode(), **encoder.members}, io.BytesIO()
    if sum(map(len, members.values())) > MOST_BYTES:
        raise InputError(f"A workspace can hold {MOST_BYTES // 10**9} GB, and this is more.")
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for done, (name, content) in enumerate(members.items()):
            progress.report("Saving", done / len(members))
            archive.writestr(name, content)
    return packed.getvalue()


def unpack(
    packed: bytes,
    name: str,
    root: tuple[str, type[T]],
    progress: Progress,
    moved: Callable[[str], str] = str,
) -> T:
    """One root, given by its key and its class. Every path passes through `moved`."""
    if not packed.startswith(b"PK"):
        raise InputError(f"{name} is {'not a Noisescope workspace' if packed else 'empty'}.")
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:

            def member(path: str) -> bytes:
                progress.report(f"Opening {name}")
                return archive.read(path)

            contents = _contents(archive, name)
            value: T = Decoder(contents["objects"], member, moved).value(contents[root[0]], root[1])
            return value
    except (Cancelled, MemoryError, KeyboardInterrupt, _Refused):
        raise
    except BaseException as error:  # Each library has its own, and Polars may panic.
        raise damaged(name) from error


def damaged(name: str) -> InputError:
    return InputError(f"{name} is damaged or cut short, and cannot be opened. Try another copy.")


class _Refused(InputError):
    pass


def _contents(archive: zipfile.ZipFile, name: str) -> Any:
    if sum(each.file_size for each in archive.infolist()) > MOST_BYTES:
        raise _Refused(f"{name} would unpack to more than {MOST_BYTES // 10**9} GB.")
    contents = json.loads(archive.read(_CONTENTS)) if _CONTENTS in archive.namelist() else {}
    if contents.get("format") != FORMAT:
        raise _Refused(f"{name} is not a Noisescope workspace.")
    if contents["version"] > VERSION:
        raise _Refused(f"{name} was saved by a newer Noisescope. Update to open it.")
    return contents
