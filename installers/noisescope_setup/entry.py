"""Run the application, inside the finished environment."""

import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

from noisescope_setup.runtime import Layer, Runtime


class TorchGate(MetaPathFinder, Loader):
    """Refuses to import torch until its layer is complete.

    Importing half of it would fail in a way that only a restart cures.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname == "torch" and self._runtime.valid_receipt(Layer.TORCH) is None:
            return ModuleSpec(fullname, self)
        return None

    def exec_module(self, module: ModuleType) -> None:
        raise ModuleNotFoundError(
            "it has not been downloaded yet. Press Download PyTorch in the third tab (in a "
            "terminal: noisescope --get-torch)",
            name="torch",
        )


def run_application(runtime: Runtime, words: Sequence[str]) -> int:
    sys.meta_path.insert(0, TorchGate(runtime))
    from noisescope.app.main import main

    return main(words)
