"""The system's file dialogs. Each starts in the folder where it was last used."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from noisescope.app.widgets.preferences import Preferences

_KINDS = {
    ".xlsx": "Excel workbook",
    ".csv": "CSV",
    ".json": "JSON",
    ".jsonl": "JSON Lines",
    ".npz": "NumPy arrays",
    ".pdf": "PDF",
    ".html": "Web page",
    ".png": "PNG image",
    ".svg": "SVG drawing",
    ".safetensors": "Model",
    ".noisescope": "Workspace",
}


def ask_file(parent: QWidget, title: str, kinds: str = "", start: str = "") -> Path | None:
    name = QFileDialog.getOpenFileName(parent, title, start or _folder(parent, title), kinds)[0]
    return _noted(parent, title, name)


def ask_files(parent: QWidget, title: str, kinds: str) -> list[Path]:
    names = QFileDialog.getOpenFileNames(parent, title, _folder(parent, title), kinds)[0]
    return [path for name in names if (path := _noted(parent, title, name))]


def ask_folder(parent: QWidget, title: str, start: str = "") -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, start or _folder(parent, title))
    return _noted(parent, title, name)


def ask_target(parent: QWidget, title: str, name: str, *kinds: str) -> Path | None:
    """Where to save. `kinds` are suffixes, of which the first is the usual one."""
    filters = {f"{_KINDS[kind]} (*{kind})": kind for kind in kinds}
    start = str(Path(_folder(parent, title), name))
    typed, chosen = QFileDialog.getSaveFileName(parent, title, start, ";;".join(filters))
    if not typed:
        return None
    full = typed if typed.lower().endswith(kinds) else typed + filters.get(chosen, kinds[0])
    # The dialog has asked about replacing the name as typed, but not with its suffix added.
    if full != typed and Path(full).exists():
        answer = QMessageBox.question(parent, title, "A file of that name exists. Replace it?")
        if answer != QMessageBox.StandardButton.Yes:
            return None
    return _noted(parent, title, full)


def _keys(title: str) -> tuple[str, str]:
    """A dialog that has not been used starts where the last one of any kind was."""
    return f"folders/{''.join(filter(str.isalnum, title))}", "folders/any"


def _folder(parent: QWidget, title: str) -> str:
    preferences = Preferences.of(parent)
    folders = map(preferences.text, _keys(title)) if preferences else ()
    return next((each for each in folders if each and Path(each).is_dir()), "")


def _noted(parent: QWidget, title: str, name: str) -> Path | None:
    if name and (preferences := Preferences.of(parent)):
        for key in _keys(title):
            preferences.setValue(key, str(Path(name).parent))
    return Path(name) if name else None
