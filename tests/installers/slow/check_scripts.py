"""The workflow and the shell scripts, by their own linters."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
SCRIPTS = ["deb/noisescope", "deb/postrm", "macos/launcher", "macos/uninstaller"]


@pytest.mark.parametrize(
    "command",
    [
        ["actionlint", ".github/workflows/ci.yml"],
        ["shellcheck", *(f"installers/{name}" for name in SCRIPTS)],
    ],
    ids=lambda command: command[0],
)
def test_the_linter_finds_nothing(command):
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
