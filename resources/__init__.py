"""Files that ship with the application."""

from pathlib import Path

OOD_EXAMPLE = Path(__file__).parent / "ood_example"
