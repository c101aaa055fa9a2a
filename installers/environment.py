"""Keep a checkout's `.venv` complete.

A receipt, written only after pip succeeds, records what was asked for and what was installed.
While it matches, a start costs one directory listing.
"""

import hashlib
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import system_packages


class InstallError(Exception):
    """The environment could not be completed; the message says what to do."""


def prepare(root: Path, *, with_tests: bool) -> Path:
    """Return the environment's Python, after installing what is missing."""
    venv = root / ".venv"
    python = venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    receipt = venv / "noisescope-receipt.json"
    request = _fingerprint(root)
    if python.exists() and (root / ".dev").is_dir() and _satisfied(receipt, request, with_tests):
        return python

    receipt.unlink(missing_ok=True)
    if not _has_pip(python):
        _say("Step 1 of 2: making a private Python environment in .venv")
        _create(venv)
    _forget_unfinished(venv)
    _say("Step 2 of 2: installing what is missing. PyTorch is large: allow several minutes.")
    target = ".[dev]" if with_tests else "."
    install = [str(python), "-m", "pip", "install", "--disable-pip-version-check", "-e", target]
    if subprocess.call(install, cwd=root, stdout=sys.stderr) != 0:
        raise InstallError(
            "The installation stopped; pip's reason is above. Check the network and the free disk "
            "space, then run the same command again: finished packages are kept."
        )
    packages = [folder.name for folder in _package_records(venv)]
    receipt.write_text(json.dumps({"request": request, "tests": with_tests, "packages": packages}))
    return python


def _say(text: str) -> None:
    print(f"Noisescope: {text}", file=sys.stderr, flush=True)


def _fingerprint(root: Path) -> str:
    """Change when the requirements do, or when the checkout moves, but not with tool settings."""
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return hashlib.sha256(json.dumps([str(root), project], sort_keys=True).encode()).hexdigest()


def _satisfied(receipt: Path, request: str, with_tests: bool) -> bool:
    try:
        done = json.loads(receipt.read_text())
    except (OSError, ValueError):
        return False
    present = {folder.name for folder in _package_records(receipt.parent)}
    return bool(
        done["request"] == request
        and (done["tests"] or not with_tests)
        and present.issuperset(done["packages"])
    )


def _package_records(venv: Path) -> list[Path]:
    sites = [*venv.glob("lib/python*/site-packages"), *venv.glob("Lib/site-packages")]
    return [record for site in sites for record in site.glob("*.dist-info")]


def _has_pip(python: Path) -> bool:
    probe = [str(python), "-m", "pip", "show", "pip"]
    try:
        return subprocess.run(probe, capture_output=True).returncode == 0
    except OSError:
        return False


def _create(venv: Path) -> None:
    if importlib.util.find_spec("ensurepip") is None:  # Debian and Ubuntu package it apart.
        package = f"python{sys.version_info.major}.{sys.version_info.minor}-venv"
        if not system_packages.install([package], "Python's venv module"):
            raise InstallError("Python cannot make an environment without its venv module.")
    if subprocess.call([sys.executable, "-m", "venv", "--clear", str(venv)], stdout=sys.stderr):
        raise InstallError(f"Could not make {venv}. Is the folder writable, and the disk not full?")


def _forget_unfinished(venv: Path) -> None:
    """Make pip redo any package that it was killed in the middle of.

    pip takes a package for installed once its record folder exists, but it writes INSTALLER only
    after every file is in place. A leading `~` marks a record that it was about to replace.
    """
    for record in _package_records(venv):
        if record.name.startswith("~") or not (record / "INSTALLER").exists():
            shutil.rmtree(record)
