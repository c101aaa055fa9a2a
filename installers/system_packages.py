"""Install the Linux libraries that Qt's wheel expects the system to have."""

import ctypes
import os
import shlex
import shutil
import subprocess
import sys

# Each library, with the Debian package that holds it.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
}
WINDOW_LIBRARIES = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def ensure_qt_libraries(on_screen: bool) -> bool:
    """Return whether Qt's libraries are there, after trying to install those that are not."""
    wanted = QT_LIBRARIES | WINDOW_LIBRARIES if on_screen else QT_LIBRARIES
    missing = [library for library in wanted if not _loads(library)]
    if not missing:
        return True
    if shutil.which("apt-get"):
        return install([wanted[library] for library in missing], "Qt's system libraries")
    # RPM systems find a package by the library that it provides.
    return install([f"{library}()(64bit)" for library in missing], "Qt's system libraries")


def install(packages: list[str], purpose: str) -> bool:
    """Install as root, or after asking; otherwise print the command for the user to run."""
    commands = _commands(packages)
    if not commands:
        names = ", ".join(package.removesuffix("()(64bit)") for package in packages)
        _say(f"Noisescope needs {purpose}. Install these with your package manager: {names}")
        return False
    is_root = os.geteuid() == 0
    if not is_root:
        commands = [["sudo", *command] for command in commands]
    spelled = " && ".join(shlex.join(command) for command in commands)
    _say(f"Noisescope needs {purpose}. This command installs what is missing:\n\n    {spelled}\n")
    if not (is_root or _user_agrees()):
        _say("Run it, then start Noisescope again.")
        return False
    quiet = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    # One unreachable source fails a refresh without hindering the install, so the last decides.
    statuses = [subprocess.call(command, stdout=sys.stderr, env=quiet) for command in commands]
    return statuses[-1] == 0


def _commands(packages: list[str]) -> list[list[str]]:
    if shutil.which("apt-get"):
        return [["apt-get", "update"], ["apt-get", "install", "-y", *packages]]
    for manager in ("dnf", "zypper"):
        if shutil.which(manager):
            return [[manager, "install", "-y", *packages]]
    return []


def _user_agrees() -> bool:
    if not (sys.stdin.isatty() and shutil.which("sudo")):
        return False
    print("Run it now? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in {"y", "yes"}


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
