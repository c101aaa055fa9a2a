"""What one launch does: complete the environment if need be, then hand over to the application."""

import json
import os
import shutil
import signal
import subprocess
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from noisescope_setup import sources
from noisescope_setup.causes import last_line
from noisescope_setup.entry import run_application, wants_window
from noisescope_setup.installation import install, is_ready
from noisescope_setup.processes import NO_CONSOLE
from noisescope_setup.reports import (
    SetupError,
    TerminalReport,
    report_to_application,
    say,
    tell_application,
)
from noisescope_setup.runtime import Layer, Runtime

if TYPE_CHECKING:
    from noisescope_setup.window import SetupWindow

# The words with which setup calls itself.
_COMPLETE, _INSIDE = "--setup-complete", "--setup-inside"
_AFTER_CRASH, _SERVE_TORCH = "--setup-after-crash", "--setup-serve-torch"
_CRASHED = 75
_FIRST = (
    "Setting up Noisescope",
    "The first start downloads the parts that Noisescope is built on, about 200 MB. After that it "
    "needs no network.",
)
_UPDATE = ("Updating Noisescope", "Only the parts that have changed are downloaded.")
_REPAIR = (
    "Repairing Noisescope",
    "Some of the program is missing or damaged, and is being fetched again. Your own files are not "
    "affected.",
)


def main() -> None:
    runtime, words = Runtime.current(), sys.argv[1:]
    if words[:1] == [_INSIDE]:
        sys.exit(_inside(runtime, words[1:]))
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # Or uv would be left running.
    try:
        sys.exit(_dispatch(runtime, words))
    except SetupError as error:
        say(f"noisescope: {error}\nThe details are in {runtime.log}")
        sys.exit(1)
    except KeyboardInterrupt:
        say("\nStopped. The next start carries on from here.")
        sys.exit(130)


def _dispatch(runtime: Runtime, words: list[str]) -> int:
    first, rest = words[0] if words else "", words[1:]
    if first == _SERVE_TORCH:
        return _serve_torch(runtime, Path(rest[0]) if rest else None)
    if first == _COMPLETE:
        return _complete(runtime, rest)
    if first == _AFTER_CRASH:
        return _after_crash(runtime, rest)
    if first == "--get-torch":
        for layer in Layer:
            install(runtime, layer, None, TerminalReport())
    elif first == "--repair":
        _repair(runtime)
    else:
        return _launch(runtime, words)
    say("Noisescope is ready.")
    return 0


def _launch(runtime: Runtime, words: Sequence[str]) -> int:
    if not is_ready(runtime, Layer.BASE):
        # In a child: on macOS, a window in this process would swallow the file being opened.
        completing = [sys.executable, "-I", str(runtime.setup), _COMPLETE, *words]
        if subprocess.call(completing) != 0:
            return 1
    os.environ.pop("NOISESCOPE_TORCH_OFFER", None)
    if not is_ready(runtime, Layer.TORCH):
        # Even its repair waits for the button, so that Outliers and Judges never wait for torch.
        runtime.withdraw(Layer.TORCH)
        os.environ["NOISESCOPE_TORCH_OFFER"] = json.dumps(
            {
                "command": [sys.executable, "-I", str(runtime.setup), _SERVE_TORCH],
                "size": sources.torch_size(),
                "partly_there": (runtime.site / "torch").is_dir(),
            }
        )
    os.environ["NOISESCOPE_SETUP_PYTHON"] = sys.executable
    status = _hand_over([str(runtime.python), "-I", str(runtime.setup), _INSIDE, *words])
    return _after_crash(runtime, words) if status == _CRASHED else status


def _complete(runtime: Runtime, words: Sequence[str]) -> int:
    task = partial(install, runtime, Layer.BASE)
    if window := _window(runtime, words, *_occasion(runtime)):
        return 0 if window.work(task) else 1
    task(None, TerminalReport())
    return 0


def _occasion(runtime: Runtime) -> tuple[str, str]:
    if runtime.receipt(Layer.BASE) and not runtime.valid_receipt(Layer.BASE):
        return _UPDATE
    return _REPAIR if (runtime.site / "PySide6").is_dir() else _FIRST


def _hand_over(command: list[str]) -> int:
    """Become the command where the system allows it: macOS sends files to the process it began."""
    if sys.platform != "win32":
        os.execv(command[0], command)
    # A console that is never shown, rather than none: the programs that torch starts would each
    # open their own.
    from_the_menu = Path(sys.executable).stem == "pythonw"
    return subprocess.call(command, creationflags=NO_CONSOLE if from_the_menu else 0)


def _inside(runtime: Runtime, words: Sequence[str]) -> int:
    try:
        return run_application(runtime, words)
    except Exception:
        say(traceback.format_exc())
        with suppress(OSError), runtime.log.open("a", encoding="utf-8", errors="replace") as log:
            log.write(f"\n{traceback.format_exc()}")
    if sys.platform == "win32":  # Files in use cannot be replaced, so the waiting parent does it.
        return _CRASHED
    python = os.environ["NOISESCOPE_SETUP_PYTHON"]
    return _hand_over([python, "-I", str(runtime.setup), _AFTER_CRASH, *words])


def _after_crash(runtime: Runtime, words: Sequence[str]) -> int:
    """Damage that the quick check missed is mended. Any other crash must at least be seen."""
    if not is_ready(runtime, Layer.BASE, thorough=True):
        runtime.withdraw(Layer.BASE)
        return _launch(runtime, words)
    _forget_bytecode(runtime)
    reason = last_line(runtime.log.read_text(encoding="utf-8", errors="replace"))
    if window := _window(
        runtime, words, "Noisescope has stopped", f"Try starting it again. The error was: {reason}."
    ):
        window.tell()
    return 1


def _repair(runtime: Runtime) -> None:
    _forget_bytecode(runtime)
    for layer in Layer if (runtime.site / "torch").is_dir() else [Layer.BASE]:
        if not is_ready(runtime, layer, thorough=True):
            runtime.withdraw(layer)
            install(runtime, layer, None, TerminalReport())


def _forget_bytecode(runtime: Runtime) -> None:
    """It has no checksum to compare with, and Python writes it again."""
    for folder in list(runtime.site.rglob("__pycache__")):
        shutil.rmtree(folder, ignore_errors=True)


def _serve_torch(runtime: Runtime, wheels: Path | None) -> int:
    try:
        install(runtime, Layer.TORCH, wheels, report_to_application)
    except SetupError as error:
        tell_application(error=str(error))
        return 1
    return 0


def _window(
    runtime: Runtime, words: Sequence[str], heading: str, reason: str
) -> "SetupWindow | None":
    """None where no window is wanted, or none can open."""
    if not wants_window(words):
        return None
    try:
        from tkinter import TclError

        from noisescope_setup.window import SetupWindow
    except ImportError:
        return None
    try:
        return SetupWindow(runtime, heading, reason)
    except TclError:
        return None
