"""Run the application, inside the finished environment."""

import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

from noisescope_setup.runtime import Layer, Runtime


class TorchGate(MetaPathFinder, Loader):
    """Refuses to import torch until its layer is complete.

    Importing half of it would fail in a way that only a restart cures.
    """

    def __init__(self, runtime: Runtime, remedy: str) -> None:
        self._runtime, self._remedy = runtime, remedy

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname == "torch" and self._runtime.valid_receipt(Layer.TORCH) is None:
            return ModuleSpec(fullname, self)
        return None

    def exec_module(self, module: ModuleType) -> None:
        raise ModuleNotFoundError(f"it has not been downloaded yet. {self._remedy}", name="torch")


def wants_window(words: Sequence[str]) -> bool:
    """False for a subcommand or a flag."""
    return not words or Path(words[0]).exists()


def run_application(runtime: Runtime, words: Sequence[str]) -> int:
    remedy = "Press Download PyTorch" if wants_window(words) else "Run noisescope --get-torch"
    sys.meta_path.insert(0, TorchGate(runtime, remedy))
    from noisescope.app.main import main

    return main(words)
