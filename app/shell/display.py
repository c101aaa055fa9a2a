"""Find out, before Qt aborts over it, whether a window can open."""

import ctypes
import importlib.util
import os
import sys
from pathlib import Path


def display_problem() -> str | None:
    """Why no window can open, in plain words; None if one can."""
    if sys.platform != "linux":
        return None
    chosen = os.environ.get("QT_QPA_PLATFORM", "")
    uses_x11 = chosen == "xcb" or not (chosen or os.environ.get("WAYLAND_DISPLAY"))
    if uses_x11 and not os.environ.get("DISPLAY"):
        return "There is no display, so Noisescope cannot open its window."
    if missing := _missing_library("libqxcb.so" if uses_x11 else "libqoffscreen.so"):
        return (
            f"Noisescope cannot open its window, because Qt lacks a system library ({missing}). "
            "On Debian or Ubuntu, this installs all that Qt needs:\n\n"
            "  sudo apt-get install libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 "
            "libxkbcommon0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 "
            "libxkbcommon-x11-0"
        )
    if uses_x11 and not _x_server_answers():
        return (
            f"The display {os.environ['DISPLAY']} does not answer, so Noisescope cannot "
            "open its window."
        )
    return None


def _missing_library(plugin: str) -> str | None:
    """Qt blames libxcb-cursor0 whatever is missing. The system's loader names the real one."""
    package = importlib.util.find_spec("PySide6")
    if package is None or package.origin is None:
        return "PySide6 is not installed"
    path = Path(package.origin).parent / "Qt" / "plugins" / "platforms" / plugin
    try:
        if path.exists():
            ctypes.CDLL(str(path))
    except OSError as error:
        return str(error).partition(":")[0]
    return None


def _x_server_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # The connection is left open: a server started for this one program resets when its last
    # client leaves, and would then turn Qt away.
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))
