"""Start-up: a subcommand, or the window. Each imports only what it needs."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from noisescope.app.cli.commands import COMMANDS, run_command, tolerate_any_text
from noisescope.engine.version import version

# An installer's launcher answers these itself.
_SETUP_FLAGS = """

  noisescope --get-torch  download PyTorch, which running a model needs
  noisescope --repair     check every installed file, and fetch what is damaged"""


def main(words: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    _supply_missing_streams()
    tolerate_any_text()
    if words and words[0] in COMMANDS:
        return run_command(words[0], words[1:])
    files = _parser().parse_args(words).files if words else []

    from noisescope.app.shell.display import display_problem

    if problem := display_problem():
        print(f"{problem}\n\n{_subcommands()}", file=sys.stderr)
        return 2

    from noisescope.app.shell.launch import launch

    return launch(files)


def _supply_missing_streams() -> None:
    """Without a console they are None, and any library that writes to one would crash."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115


def _subcommands() -> str:
    lines = [f"  noisescope {name:<6} {summary}" for name, (_, summary) in COMMANDS.items()]
    return "\n".join(["These subcommands need no display; each takes --help:", *lines])


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "noisescope",
        description="See what noise does to your data. Without a subcommand, opens the window.",
        epilog=_subcommands() + _SETUP_FLAGS * ("NOISESCOPE_RUNTIME" in os.environ),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="a workspace, tables or a model"
    )
    parser.add_argument("--version", action="version", version=f"Noisescope {version()}")
    return parser
