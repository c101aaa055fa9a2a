"""Fetch PyTorch through the installer, which leaves it out until a model is to be run."""

import importlib
import json
import os
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from noisescope.engine.errors import InputError
from noisescope.engine.progress import Progress

_SECONDS_TO_STOP = 2


@dataclass(frozen=True)
class TorchDownload:
    command: list[str]
    size: str
    partly_there: bool

    @classmethod
    def on_offer(cls) -> "TorchDownload | None":
        """None where torch is there already, or where no installer started Noisescope."""
        offer = os.environ.get("NOISESCOPE_TORCH_OFFER")
        return cls(**json.loads(offer)) if offer else None

    def run(self, wheels: Path | None, progress: Progress) -> None:
        """The command prints a line of JSON many times a second, and stops if nobody reads it."""
        try:
            setup = subprocess.Popen(
                [*self.command, *([] if wheels is None else [wheels])],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise InputError(
                f"The download could not be started: {error.strerror}. Restart Noisescope."
            ) from error
        assert setup.stdout is not None
        problem = "The download stopped unexpectedly. Try again: the finished parts are kept."
        try:
            for message in map(json.loads, setup.stdout):
                if "error" in message:
                    problem = message["error"]
                else:
                    text = ": ".join(filter(None, [message["step"], message["detail"]]))
                    progress.report(text, message["share"])
        finally:
            setup.stdout.close()
            with suppress(subprocess.TimeoutExpired):
                setup.wait(_SECONDS_TO_STOP)
            setup.kill()
        if setup.wait() != 0:
            raise InputError(problem)
        importlib.invalidate_caches()
