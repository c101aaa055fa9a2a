"""A workspace: the three tabs' snapshots and a lecturer's scenes, and its file."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from noisescope.engine import archive
from noisescope.engine.archive.container import damaged
from noisescope.engine.errors import InputError, unreadable
from noisescope.engine.ood.snapshot import OodSnapshot
from noisescope.engine.ood.training import shelf
from noisescope.engine.origin import Origin, is_there
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.snapshot import JudgesSnapshot
from noisescope.engine.ranking.study import Study
from noisescope.engine.regression.lessons import example
from noisescope.engine.regression.snapshot import OutliersSnapshot
from noisescope.engine.storage import save
from noisescope.resources import OOD_EXAMPLE

Snapshot = OutliersSnapshot | JudgesSnapshot | OodSnapshot


@dataclass(frozen=True)
class SavedScene:
    title: str
    snapshot: Snapshot


@dataclass(frozen=True)
class Workspace:
    tabs: tuple[OutliersSnapshot, JudgesSnapshot, OodSnapshot]
    front: int = 0
    scenes: tuple[SavedScene, ...] = ()

    @property
    def snapshots(self) -> list[Snapshot]:
        return [*self.tabs, *(scene.snapshot for scene in self.scenes)]

    def ready(self, progress: Progress) -> "Workspace":
        """With what the tabs need to show at once. Raises if its parts do not fit together."""
        tabs: Any = tuple(each.ready(progress) for each in self.tabs)
        return replace(self, tabs=tabs)

    def covers(self, other: "Workspace") -> bool:
        """Whether it has all the work that the other has."""
        return self.scenes == other.scenes and all(self.holds(each) for each in other.tabs)

    def holds(self, snapshot: Snapshot) -> bool:
        return any(type(s) is type(snapshot) and s.work == snapshot.work for s in self.snapshots)


@dataclass(frozen=True)
class Whereabouts:
    """Where the workspace and the example lay when it was saved, and the files that it encloses."""

    file: str = ""
    example: str = ""
    enclosed: Mapping[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Stray:
    """A source that is not as the workspace has it."""

    path: Path
    tab: int | None  # None where only a scene uses it.
    is_missing: bool
    is_folder: bool


def blank() -> Workspace:
    return Workspace((OutliersSnapshot(example()), JudgesSnapshot(Study()), OodSnapshot()))


def write(workspace: Workspace, path: Path, home: Path | None, progress: Progress) -> None:
    """`home` is the file that it belongs in. For a copy kept against a crash, it is not `path`."""
    save(path, _packed(workspace, home, progress))


def read(path: Path, progress: Progress) -> tuple[Workspace, Path | None]:
    """The workspace, and the file that it was saved as."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path.name} is not a Noisescope workspace.")
        return _unpacked(path.read_bytes(), path, {}, progress)
    except OSError as error:
        raise unreadable(path, error) from error


def relocated(workspace: Workspace, old: Path, new: Path, progress: Progress) -> Workspace:
    """Other missing files are looked for in the same place, relative to this one."""
    return _unpacked(_packed(workspace, None, progress), new, {old: new}, progress)[0]


def strays(workspace: Workspace, home: Path, progress: Progress) -> list[Stray]:
    found: dict[Path, Stray] = {}
    for tab, origin in _origins(workspace, progress):
        path = origin.path
        is_checked = path in found or _is_remote(path, home)
        if not is_checked and not origin.is_at(path, progress):
            is_missing = not is_there(path)
            if is_missing or tab is not None:  # A scene is meant to stay as it was.
                found[path] = Stray(path, tab, is_missing, origin.is_folder)
    return [*found.values()]


def _origins(workspace: Workspace, progress: Progress) -> Iterator[tuple[int | None, Origin]]:
    for place, snapshot in enumerate(workspace.snapshots):
        for origin in snapshot.portable(progress).origins():
            yield place if place < len(workspace.tabs) else None, origin


def _is_remote(path: Path, home: Path) -> bool:
    """On Windows, merely looking at another computer's share would send it the user's sign-in."""
    return path.as_posix().startswith("//") and path.anchor != home.anchor


def _packed(workspace: Workspace, home: Path | None, progress: Progress) -> bytes:
    tabs: Any = tuple(each.portable(progress) for each in workspace.tabs)
    scenes = (replace(s, snapshot=s.snapshot.portable(progress)) for s in workspace.scenes)
    kept = Workspace(tabs, workspace.front, tuple(scenes))
    enclosed = {
        path: content
        for snapshot in workspace.snapshots
        if isinstance(snapshot, OodSnapshot)
        for path, content in snapshot.enclosures().items()
    }
    where = Whereabouts(
        home.absolute().as_posix() if home else "", OOD_EXAMPLE.as_posix(), enclosed
    )
    return archive.pack({"whereabouts": where, "workspace": kept}, progress)


def _unpacked(
    packed: bytes, path: Path, located: dict[Path, Path], progress: Progress
) -> tuple[Workspace, Path | None]:
    where = archive.unpack(packed, path.name, ("whereabouts", Whereabouts), progress)
    home = Path(where.file) if where.file else None
    known = {Path(old): shelf.restock(old, content) for old, content in where.enclosed.items()}
    known |= located
    anchors = located | ({home: path.absolute()} if home else {})

    def moved(text: str) -> str:
        file, code, maker = text.partition(".py:")
        old = Path(file + code[:-1])
        if PurePosixPath(text).parent.as_posix() == where.example:
            return str(OOD_EXAMPLE / old.name)
        if old not in known:
            known[old] = old if _is_remote(old, path) else _beside(old, anchors)
        return text if known[old] == old else f"{known[old]}{code[-1:]}{maker}"

    workspace = archive.unpack(packed, path.name, ("workspace", Workspace), progress, moved)
    try:
        return workspace.ready(progress), home
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each part was of the right kind, but they do not fit together.
        raise damaged(path.name) from error


def _beside(old: Path, anchors: Mapping[Path, Path]) -> Path:
    """Where a missing file is now, if it moved together with one whose new place is known."""
    is_a_path = old.is_absolute() or ":" in old.parts[0][:2] if old.parts else False
    for before, now in anchors.items() if is_a_path and not is_there(old) else ():
        with suppress(ValueError):  # On another drive.
            inside, path = (
                Path(os.path.normpath(new / os.path.relpath(old, was)))
                for was, new in ((before, now), (before.parent, now.parent))
            )
            for candidate in filter(is_there, (inside, path, now.with_name(old.name))):
                return candidate
    return old
