"""The two places: what the installer brought, and what each user's first launch makes of it."""

import hashlib
import json
import os
import re
import sys
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


class Layer(StrEnum):
    """A part that is downloaded as a whole. Its value names its lock file."""

    BASE = "base"
    TORCH = "torch"


@dataclass(frozen=True)
class Receipt:
    """Written once a layer is complete, and withdrawn before anything in it changes."""

    fingerprint: str
    packages: list[str]
    time: float


def canonical(package: str) -> str:
    return re.sub(r"[-_.]+", "-", package).lower()


@dataclass(frozen=True)
class Runtime:
    payload: Path
    folder: Path

    @classmethod
    def current(cls) -> "Runtime":
        """Each system's launcher names the folder. This file lies in the payload's setup.pyz."""
        return cls(Path(__file__).resolve().parents[2], Path(os.environ["NOISESCOPE_RUNTIME"]))

    @property
    def uv(self) -> Path:
        return self.payload / ("uv.exe" if os.name == "nt" else "uv")

    @property
    def setup(self) -> Path:
        return self.payload / "setup.pyz"

    @property
    def wheel(self) -> Path:
        return next(self.payload.glob("noisescope-*.whl"))

    @property
    def environment(self) -> Path:
        return self.folder / "env"

    @property
    def python(self) -> Path:
        return self.environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    @property
    def site(self) -> Path:
        inside = "Lib" if os.name == "nt" else "lib/python{}.{}".format(*sys.version_info)
        return self.environment / inside / "site-packages"

    @property
    def cache(self) -> Path:
        return self.folder / "cache"

    @property
    def log(self) -> Path:
        return self.folder / "setup.log"

    def lock_file(self, layer: Layer) -> Path:
        return self.payload / f"{layer}.txt"

    def pinned(self, layer: Layer) -> set[str]:
        text = self.lock_file(layer).read_text(encoding="utf-8")
        return {canonical(name) for name in re.findall(r"^([\w.-]+)==", text, re.MULTILINE)}

    def fingerprint(self, layer: Layer) -> str:
        """A new release of Noisescope leaves torch's layer as it is, unless its lock changed."""
        digest = hashlib.sha256(str(self.site).encode(errors="replace"))
        digest.update(self.lock_file(layer).read_bytes())
        if layer is Layer.BASE:
            digest.update(self.wheel.read_bytes() + os.fsencode(sys.base_prefix))
        return digest.hexdigest()

    def receipt_file(self, layer: Layer) -> Path:
        return self.environment / f"{layer}-receipt.json"

    def receipt(self, layer: Layer) -> Receipt | None:
        try:
            return Receipt(**json.loads(self.receipt_file(layer).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def valid_receipt(self, layer: Layer) -> Receipt | None:
        receipt = self.receipt(layer)
        return receipt if receipt and receipt.fingerprint == self.fingerprint(layer) else None

    def withdraw(self, layer: Layer) -> None:
        self.receipt_file(layer).unlink(missing_ok=True)
