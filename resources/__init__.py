"""Files that ship with the application."""

from pathlib import Path

ARCHITECTURES = Path(__file__).parent / "architectures" / "index.json"
ICONS = Path(__file__).parent / "icons"
LESSONS = Path(__file__).parent / "lessons"
MANUAL = Path(__file__).resolve().parents[1] / "docs"
OOD_EXAMPLE = Path(__file__).parent / "ood_example"
STYLE_SHEET = Path(__file__).parent / "style.qss"
VOTING = Path(__file__).parent / "voting"
