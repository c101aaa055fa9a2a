"""Start Noisescope from a checkout, installing whatever it still needs.

    python3 installers/run.py [ARGUMENTS]    the application, or one of its subcommands
    python3 installers/run.py test [...]     the tests; further arguments go to pytest

It uses the standard library alone, and writes only to standard error, so that `--json` output
stays clean on a first run too.
"""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036 - this is the file that an older Python meets first
    sys.exit("Noisescope needs Python 3.11 or newer. This is Python " + sys.version.split()[0])

import environment
import system_packages

ROOT = Path(__file__).resolve().parent.parent
NO_WINDOW = {"fit", "rank", "plan", "ood", "screen", "train", "doctor", "-h", "--help", "--version"}


def main(arguments: list[str]) -> int:
    command = arguments[0] if arguments else ""
    testing = command == "test"
    try:
        python = environment.prepare(ROOT, with_tests=testing)
    except environment.InstallError as error:
        print(error, file=sys.stderr)
        return 1
    if sys.platform == "linux" and command not in NO_WINDOW:
        on_screen = bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
        if (testing or on_screen) and not system_packages.ensure_qt_libraries(on_screen):
            return 1
    if testing:
        os.chdir(ROOT)
        return hand_over([str(python), "-m", "pytest", *arguments[1:]])
    return hand_over([str(python), "-P", "-m", "noisescope.app", *arguments])


def hand_over(command: list[str]) -> int:
    """Become the command where the system allows it, so that signals reach it directly."""
    if os.name == "posix":
        os.execv(command[0], command)
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("\nStopped. Run the same command again to carry on.")
