"""Run a subcommand, and turn bad input into one message and exit status 2."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from noisescope.app.cli.output import StatusLine, say
from noisescope.engine.errors import InputError

# Each one's subject, whose folder has a module of its name with `add_flags` and `run`; and its use.
COMMANDS = {
    "fit": ("regression", "fit a line or a curve under several losses"),
    "rank": ("ranking", "rank items from pairwise votes, and audit the judges"),
    "plan": ("ranking", "plan the next round of pairwise votes"),
    "ood": ("ood", "measure how well a model notices unfamiliar images"),
    "screen": ("ood", "find the unfamiliar images in a folder"),
    "train": ("ood", "train a classifier, or a model that notices unfamiliar images"),
    "doctor": ("ood", "check this computer, and compare its GPU with its CPU"),
}


def parser_of(name: str) -> argparse.ArgumentParser:
    """The arguments that it gives have the subcommand's `run`."""
    subject, summary = COMMANDS[name]
    command = importlib.import_module(f"noisescope.app.cli.{subject}.{name}")
    description = f"{summary[0].upper()}{summary[1:]}."
    parser = argparse.ArgumentParser(
        f"noisescope {name}", description=description, allow_abbrev=False
    )
    command.add_flags(parser)
    parser.add_argument(
        "--json", action="store_true", help="print one JSON object instead of tables"
    )
    parser.set_defaults(run=command.run)
    return parser


def run_command(name: str, words: Sequence[str]) -> int:
    arguments = parser_of(name).parse_intermixed_args(words)
    try:
        with StatusLine() as progress:
            output = arguments.run(arguments, progress)
        output.show(arguments.json)
        sys.stdout.flush()
    except InputError as error:
        say(f"noisescope: {error}")
        if flags := getattr(error, "flags", None):
            say(f"Answer with {flags}.")
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # As under `| head`. Python would complain again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def tolerate_any_text() -> None:
    """A file or a pipe gets UTF-8, whatever the code page. A terminal escapes what it lacks."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_settled = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=None if is_settled else "utf-8", errors="backslashreplace")
