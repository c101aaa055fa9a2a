"""A field for one input: type it, browse for it, or drop it."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QWidget

from noisescope.app.widgets.controls import button, label, line_edit
from noisescope.app.widgets.drops import dropped_paths
from noisescope.app.widgets.layouts import column, row


class PathField(QWidget):
    """With `file_filter`, Browse asks for a file; without, for a folder."""

    changed = Signal()

    def __init__(
        self, title: str, tip: str, placeholder: str, file_filter: str = "", role: str = "heading"
    ) -> None:
        super().__init__(acceptDrops=True)
        self._title, self._filter = title, file_filter
        self.edit = line_edit(title, tip, placeholder)
        self.browse_button = button("…", f"Browse for: {title}", self.browse)
        self.setLayout(
            column(
                label(title, role), row((self.edit, 1), self.browse_button, spacing=4), spacing=4
            )
        )
        self.edit.textChanged.connect(self.changed)

    @property
    def text(self) -> str:
        return self.edit.text().strip().strip('"')  # Windows' "Copy as path" adds the quotes.

    @property
    def path(self) -> Path | None:
        return Path(self.text).expanduser() if self.text else None

    def browse(self) -> None:
        if self._filter:
            name = QFileDialog.getOpenFileName(self, self._title, self.text, self._filter)[0]
        else:
            name = QFileDialog.getExistingDirectory(self, self._title, self.text)
        if name:
            self.edit.setText(name)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(len(dropped_paths(event.mimeData())) == 1)

    def dropEvent(self, event: QDropEvent) -> None:
        event.accept()
        self.edit.setText(str(dropped_paths(event.mimeData())[0]))
