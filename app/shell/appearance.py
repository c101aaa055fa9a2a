"""Light or dark: as the system says, live, unless the user chooses."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QApplication

from noisescope.app.widgets import theme


class Appearance(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._chosen: theme.Theme | None = None
        QApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    def choose(self, chosen: theme.Theme | None) -> None:
        """None follows the system."""
        self._chosen = chosen
        self._apply()

    def _apply(self) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
        theme.apply(application, self._chosen or (theme.DARK if dark else theme.LIGHT))
