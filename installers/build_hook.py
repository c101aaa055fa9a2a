"""Make an editable install importable as `noisescope`.

A wheel moves the three source folders under `noisescope/`. An editable install cannot, so it
imports them through `.dev/noisescope/`, which this hook lays out.
"""

import shutil
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

FOLDERS = ("app", "engine", "resources")


class LinkSources(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            return
        root = Path(self.root)
        package = root / ".dev" / "noisescope"
        shutil.rmtree(package, ignore_errors=True)
        package.mkdir(parents=True)
        try:
            for folder in FOLDERS:
                (package / folder).symlink_to(Path("..", "..", folder), target_is_directory=True)
        except OSError:  # Windows refuses links to most users.
            (package / "__init__.py").write_text(f"__path__ = [{str(root)!a}]\n")
