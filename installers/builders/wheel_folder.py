"""A folder from which a computer without a network can complete its installation."""

import json
import shutil
import urllib.parse
import urllib.request
from pathlib import Path

from builders.locks import pins_for
from builders.payload import unpack_uv
from builders.targets import Target
from builders.tools import PIP, BuildError, run


def build(target: Target, work: Path, out: Path, *, with_torch: bool) -> Path:
    uv, folder, pins = unpack_uv(work), out / "noisescope-wheels", work / "pins.txt"
    for python in target.python_versions:
        pins.write_text(pins_for(uv, target, python, with_torch=with_torch))
        system = [*target.pip_flags, "--python-version", python]
        run(*PIP, "download", "--no-deps", *system, "--dest", folder, "--requirement", pins)
    if target.python_key is not None:
        _fetch_python(uv, target.python_key, folder / "python")
    return folder


def _fetch_python(uv: Path, key: str, mirror: Path) -> None:
    """Lay the archive out as `uv python install --mirror` expects. uv checks its hash then."""
    every = ["--only-downloads", "--all-platforms", "--all-arches", "--all-versions"]
    builds = json.loads(run(uv, "python", "list", "--no-config", *every, "--output-format=json"))
    url = next((each["url"] for each in builds if each["key"] == key), None)
    if url is None:
        raise BuildError(f"The pinned uv does not know {key}.")
    path = mirror.joinpath(*urllib.parse.unquote(url).split("/")[-2:])
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        request = urllib.request.Request(url, headers={"User-Agent": "noisescope-build"})
        with urllib.request.urlopen(request, timeout=60) as source, path.open("wb") as sink:
            shutil.copyfileobj(source, sink)
    except OSError as error:
        path.unlink(missing_ok=True)
        raise BuildError(f"Python could not be downloaded from {url}: {error}") from error
