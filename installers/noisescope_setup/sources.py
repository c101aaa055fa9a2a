"""Where packages come from: a folder of wheels, or the network, and which build of torch."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from noisescope_setup.reports import SetupError
from noisescope_setup.runtime import Runtime

_REMEMBERED = "wheels.txt"
_FOR_ALL_USERS = "wheels"


def named_folder() -> Path | None:
    name = os.environ.get("NOISESCOPE_WHEELS")
    return Path(name).absolute() if name else None


def known_folder(runtime: Runtime) -> Path | None:
    """A folder that served before, or one that an administrator put beside the program."""
    candidates = [runtime.payload / _FOR_ALL_USERS]
    with suppress(OSError):
        candidates.insert(0, Path(os.fsdecode((runtime.folder / _REMEMBERED).read_bytes())))
    return next(filter(_holds_wheels, candidates), None)


def remember(runtime: Runtime, wheels: Path) -> None:
    (runtime.folder / _REMEMBERED).write_bytes(os.fsencode(wheels))


def folder_flags(wheels: Path) -> list[str]:
    if not _holds_wheels(wheels):
        problem = "holds no packages (.whl files)" if wheels.is_dir() else "was not found"
        raise SetupError(f"The folder {wheels} {problem}.")
    return ["--offline", "--no-index", "--find-links", wheels.absolute().as_uri()]


def torch_build() -> str:
    """A value of uv's --torch-backend, or "index" for the ordinary package index's build."""
    if chosen := os.environ.get("NOISESCOPE_TORCH"):
        return chosen
    if sys.platform == "darwin":
        return "index"  # There is only one, and it has MPS.
    # Left to itself, uv also takes an Intel GPU's large build, which Noisescope would not use.
    drivers = ("nvidia-smi", "rocm_agent_enumerator")
    return "auto" if any(map(shutil.which, drivers)) else "cpu"


def torch_size() -> str:
    build = torch_build()
    if build == "cpu" or (build == "index" and sys.platform != "linux"):
        return "about 0.2 GB"
    return "about 3 GB with its graphics card libraries"


def _holds_wheels(folder: Path) -> bool:
    try:
        return any(folder.glob("*.whl"))
    except OSError:
        return False
