"""The programs that a build calls."""

import shutil
import subprocess
import sys
from pathlib import Path

PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check")
_DEBIAN_PACKAGES = {"dpkg-deb": "dpkg", "makensis": "nsis", "rsvg-convert": "librsvg2-bin"}


class BuildError(Exception):
    """The message says what is missing, or what failed."""


def require(*programs: str) -> None:
    if missing := [program for program in programs if not shutil.which(program)]:
        packages = " ".join(_DEBIAN_PACKAGES[program] for program in missing)
        raise BuildError(
            f"This build needs {' and '.join(missing)}. On Debian or Ubuntu: "
            f"sudo apt-get install {packages}"
        )


def run(*command: str | Path, cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        said = (done.stderr or done.stdout).strip()
        raise BuildError(f"This failed: {' '.join(map(str, command))}\n{said}")
    return done.stdout
