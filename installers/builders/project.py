"""What the checkout says about itself."""

import tomllib
from pathlib import Path
from typing import Any

INSTALLERS = Path(__file__).resolve().parents[1]
ROOT = INSTALLERS.parent
LOCKS = INSTALLERS / "locks"


def metadata() -> dict[str, Any]:
    return dict(tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"])


def filled(template: str, **values: object) -> bytes:
    """A file under installers/, with each @NAME@ replaced, and with Unix line ends."""
    text = (INSTALLERS / template).read_text(encoding="utf-8")
    for name, value in values.items():
        text = text.replace(f"@{name}@", str(value))
    return text.encode()


def place(path: Path, content: bytes, *, executable: bool = False) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    path.chmod(0o755 if executable else 0o644)
