"""Check the files that a subcommand is to write, before its work, which may be long."""

import os
from collections.abc import Iterable
from pathlib import Path

from noisescope.engine.errors import InputError


def check_tables(*targets: Path | None) -> None:
    for target in filter(None, targets):
        if target.suffix.lower() not in (".csv", ".xlsx"):
            raise InputError(f"{target.name} must end in .xlsx or .csv.")


def check_overwriting(targets: Iterable[Path | None], inputs: Iterable[str | Path | None]) -> None:
    """No target may take the place of an input, or of another target."""
    # Path.resolve raises on a loop of links, which is for the file's reader to explain.
    roles = {os.path.realpath(each): "one of the inputs" for each in filter(None, inputs)}
    for target in filter(None, targets):
        if role := roles.get(os.path.realpath(target)):
            raise InputError(f"{target.name} is {role}. Save under another name.")
        roles[os.path.realpath(target)] = "named for two outputs"
