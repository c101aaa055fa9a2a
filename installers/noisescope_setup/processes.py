"""Run a program with its output in the log, and keep two setups out of each other's way."""

import errno
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from noisescope_setup.reports import SetupError

if sys.platform == "win32":
    import msvcrt

    NO_CONSOLE = subprocess.CREATE_NO_WINDOW

    def _take(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
else:
    import fcntl

    NO_CONSOLE = 0

    def _take(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


_POLL_SECONDS = 0.05


def run_logged(
    command: Sequence[str | Path], log: Path, watch: Callable[[str], None]
) -> tuple[bool, str]:
    """Whether it succeeded, and its output. `watch` gets the output so far, and may raise."""
    with log.open("ab", buffering=0) as sink, log.open("rb") as source:
        sink.write(f"\n$ {' '.join(map(str, command))}\n".encode(errors="replace"))
        source.seek(0, os.SEEK_END)
        try:
            process = subprocess.Popen(
                command,
                # uv reads a space in some paths as a separator, so the lock files go by bare name.
                cwd=log.parent,
                stdin=subprocess.DEVNULL,
                stdout=sink,
                stderr=sink,
                creationflags=NO_CONSOLE,
            )
        except OSError as error:
            raise SetupError(
                f"{command[0]} could not be started: {error.strerror}. Install Noisescope again."
            ) from error
        output = b""
        try:
            while process.poll() is None:
                output += source.read()
                watch(output.decode(errors="replace"))
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
        finally:
            process.kill()
            process.wait()
        output += source.read()
    if process.returncode and not output.strip():
        output = f"{Path(command[0]).name} ended with status {process.returncode}".encode()
    return process.returncode == 0, output.decode(errors="replace")


@contextmanager
def alone_in(folder: Path, while_waiting: Callable[[], None]) -> Iterator[None]:
    """The system frees the lock when its holder dies, so a crash never leaves it stuck."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "setup.lock").open("ab") as lock:
        while True:
            try:
                _take(lock.fileno())
                break
            except OSError as error:
                if error.errno not in (errno.EAGAIN, errno.EACCES):
                    break  # Some network drives have no locks.
                while_waiting()
                time.sleep(_POLL_SECONDS)
        yield
