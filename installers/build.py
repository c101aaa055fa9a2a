"""Build Noisescope's installers. All three are built on Linux."""

import argparse
import os
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from builders import deb, locks, macos, wheel_folder, windows
from builders.targets import TARGETS
from builders.tools import BuildError

INSTALLERS = {"deb": deb.build, "windows": windows.build, "macos": macos.build}


def main() -> int:
    arguments = _parser().parse_args()
    os.umask(0o022)  # The installed files must be readable by every user.
    try:
        with TemporaryDirectory(prefix="noisescope-build-") as work:
            print(*_build(arguments, Path(work)), sep="\n")
    except (BuildError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


def _build(arguments: argparse.Namespace, work: Path) -> list[Path]:
    if arguments.what == "locks":
        return locks.write(work)
    out = arguments.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    if arguments.what != "wheels":
        return [INSTALLERS[arguments.what](work, out)]
    target = TARGETS[arguments.system]
    if arguments.python:
        if arguments.python not in target.python_versions:
            raise BuildError(f"That installer runs on Python {', '.join(target.python_versions)}.")
        target = replace(target, python_versions=(arguments.python,))
    return [wheel_folder.build(target, work, out, with_torch=not arguments.without_torch)]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="what", required=True)
    output = argparse.ArgumentParser(add_help=False)
    output.add_argument("--out", type=Path, default=Path("dist"), metavar="DIR")
    for name in INSTALLERS:
        commands.add_parser(name, parents=[output], help=f"the {name} installer")
    wheels = commands.add_parser("wheels", parents=[output], help="a folder for offline installs")
    wheels.add_argument("system", choices=TARGETS)
    wheels.add_argument("--python", metavar="3.N", help="for deb: only this Python's wheels")
    wheels.add_argument("--without-torch", action="store_true", help="only Outliers and Judges")
    commands.add_parser("locks", help="pin the versions that this Python has installed")
    return parser


if __name__ == "__main__":
    sys.exit(main())
