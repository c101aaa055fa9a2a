"""Find a model's files and identify their content, without opening them as a model."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from noisescope.engine.errors import InputError, unreadable
from noisescope.engine.ood.cache import key_of
from noisescope.engine.ood.data.request import MODEL_SUFFIXES, Request
from noisescope.engine.ood.model_files.hub import (
    CONFIG,
    PREPROCESSOR,
    WEIGHT_FILES,
    download,
    read_config,
)
from noisescope.engine.origin import is_there
from noisescope.engine.progress import Progress

_HUB_NAME = re.compile(r"(hf[-_]hub:)?(?P<repository>\w[\w.-]*/\w[\w.-]*)")
_CODE = re.compile(r"(?P<file>.+\.py)(:(?P<maker>\w+))?", re.IGNORECASE)
_IN_A_FOLDER = (*WEIGHT_FILES, CONFIG)
_MOST_SIBLINGS = 2000
_digests: dict[tuple[object, ...], str] = {}


@dataclass(frozen=True)
class Location:
    """`path` is a model file, a folder with a config, or the weights for `code`, if it has any.

    `identity` is of the model's own files. `fingerprint` covers all that its code may import too.
    """

    name: str
    path: Path | None
    identity: str
    fingerprint: str
    code: Path | None = None
    maker: str | None = None  # The class or function in `code` that the user named.


def is_model(path: Path) -> bool:
    return path.suffix.lower() in MODEL_SUFFIXES or path.name == CONFIG or (path / CONFIG).is_file()


def is_code(text: str) -> bool:
    return _CODE.fullmatch(text) is not None


def path_of(text: str) -> Path:
    try:
        return Path(text).expanduser()
    except RuntimeError:  # There is no such user, so the ~ is part of a file's name.
        return Path(text)


def locate(request: Request, progress: Progress) -> Location:
    path = path_of(request.model)
    try:
        if code := _CODE.fullmatch(request.model):
            return _with_code(code, request.weights, progress)
        if code := _CODE.fullmatch(request.architecture or ""):
            return _with_code(code, path, progress)
        name, on_hub = path.name, _HUB_NAME.fullmatch(request.model)
        if on_hub and not path.exists() and path.suffix not in MODEL_SUFFIXES:
            name, path = request.model, download(on_hub["repository"], progress)
        elif path.name in _IN_A_FOLDER and _is_published(path.parent) and not request.architecture:
            name, path = path.absolute().parent.name, path.parent
        identity = _fingerprint(_files_of(path), progress)
        return Location(name, path, identity, identity)
    except OSError as error:
        raise unreadable(Path(error.filename or path), error) from error


def file_of(model: str) -> Path | None:
    """None for a name on the hub."""
    path = path_of(code["file"] if (code := _CODE.fullmatch(model)) else model)
    is_local = path.suffix in MODEL_SUFFIXES or not _HUB_NAME.fullmatch(model) or is_there(path)
    return path if is_local else None


def short_name(name: str) -> str:
    """Without its owner on the hub, or its file's suffix."""
    last = Path(name.rpartition("/")[2])
    return last.stem if last.suffix in (*MODEL_SUFFIXES, ".npz") else last.name


def from_anywhere(model: str) -> str:
    """A name for the same model that does not depend on the working folder."""
    return model if file_of(model) is None else str(path_of(model).absolute())


def identity_at(request: Request, path: Path, progress: Progress) -> str:
    """What the model's identity would be, if its file lay at `path`."""
    weights = request.weights
    if weights is not None and not weights.is_file():
        weights = path.with_name(weights.name)
    return locate(replace(request, model=str(path.absolute()), weights=weights), progress).identity


def _is_published(folder: Path) -> bool:
    """A training run may keep a config of its own beside its weights."""
    config = folder / CONFIG
    return config.is_file() and not read_config(config).keys().isdisjoint(
        ("architecture", "model_type")
    )


def _with_code(match: re.Match[str], weights: Path | None, progress: Progress) -> Location:
    code = path_of(match["file"]).absolute()
    beside = (code.with_suffix(suffix) for suffix in MODEL_SUFFIXES if suffix != ".py")
    weights = weights or next(filter(Path.is_file, beside), None)
    own = [code, *filter(None, [weights])]
    every = [*own, *islice(_python_files(code.parent, 3), _MOST_SIBLINGS)]
    name = f"{code.name} with {weights.name}" if weights else code.name
    prints = _fingerprint(own, progress), _fingerprint(every, progress)
    return Location(name, weights, *prints, code, match["maker"])


def _python_files(folder: Path, depth: int) -> Iterator[Path]:
    """Those that the model's code may import."""
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        return
    yield from (entry for entry in entries if entry.suffix == ".py" and entry.is_file())
    for entry in entries if depth > 1 else ():
        if entry.name.isidentifier() and entry.is_dir() and not (entry / "pyvenv.cfg").exists():
            yield from _python_files(entry, depth - 1)


def _files_of(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if not (path / CONFIG).is_file():
        raise InputError(f"{path.name} is not a timm or transformers model: it has no {CONFIG}.")
    return sorted(
        file
        for file in path.iterdir()
        if file.name in (CONFIG, PREPROCESSOR) or file.suffix in (".safetensors", ".bin")
    )


def _fingerprint(files: list[Path], progress: Progress) -> str:
    return key_of(*(_digest(file, progress) for file in files)).hex()


def _digest(file: Path, progress: Progress) -> str:
    status = file.stat()
    identity = file.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns
    if identity not in _digests:
        digest = hashlib.sha256()
        with file.open("rb") as stream:
            while block := stream.read(2**22):
                progress.report("Reading the model", stream.tell() / max(status.st_size, 1))
                digest.update(block)
        _digests[identity] = digest.hexdigest()
    return _digests[identity]
