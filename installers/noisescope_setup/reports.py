"""How setup tells of its progress, and of its failures."""

import json
import sys
from collections.abc import Callable

# Takes the step's name, a detail, and the share done if that is known. It is called many times a
# second, and stops the work by raising.
Report = Callable[[str, str, float | None], None]


class SetupError(Exception):
    """The message names the cause, and says what to do."""


def say(text: str) -> None:
    if sys.stderr is not None:
        print(text, file=sys.stderr, flush=True)


class TerminalReport:
    """A line for each step and each tenth of it, on standard error so that `--json` stays clean."""

    def __init__(self) -> None:
        self._last: tuple[str, int | None] | None = None

    def __call__(self, step: str, detail: str, share: float | None) -> None:
        stage = (step, None if share is None else int(10 * share))
        if stage != self._last:
            self._last = stage
            say(f"Noisescope: {step}" + (f": {detail}" if detail else ""))


def report_to_application(step: str, detail: str, share: float | None) -> None:
    """The application cancels by closing the pipe, which makes this raise. So does its death."""
    tell_application(step=step, detail=detail, share=share)


def tell_application(**message: object) -> None:
    print(json.dumps(message), flush=True)
