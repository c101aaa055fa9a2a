"""Light or dark, as the system says unless the user chooses; and how large the text is."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QFontInfo
from PySide6.QtWidgets import QApplication, QWidget

from noisescope.app.widgets import theme
from noisescope.app.widgets.controls.icons import refresh_icons
from noisescope.app.widgets.preferences import Preferences

THEMES = {"light": theme.LIGHT, "dark": theme.DARK}
_STEP, _SMALLEST = 1.1, 0.8
# The room that the tabs need at the usual size, in widths of an x and in lines of text.
_NEEDED, _NEEDED_IN_A_LECTURE = (128, 34), (100, 35)
_LETTERS_DOWN_A_SLIDE = 45  # Which makes them 24 pixels high on a screen of 1,080.


class Appearance(QObject):
    """The text has one size for working, and another for lecturing."""

    def __init__(self, window: QWidget, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._preferences, self._lecturing = window, preferences, False
        self._printing = False
        QApplication.styleHints().colorSchemeChanged.connect(self.apply)

    @property
    def chosen(self) -> str:
        """A key of THEMES, or anything else to follow the system."""
        return self._preferences.text("theme")

    def choose(self, key: str) -> None:
        self._preferences.setValue("theme", key)
        self.apply()

    def set_lecturing(self, lecturing: bool) -> None:
        self._lecturing = lecturing
        self.apply()

    def set_printing(self, printing: bool) -> None:
        """Paper is white, whatever the screen is."""
        self._printing = printing
        self.apply()

    def step_size(self, direction: int) -> None:
        """0 returns to the usual size."""
        size = self._size * _STEP**direction if direction else ""
        self._preferences.setValue(
            self._size_key, size and min(max(size, _SMALLEST), self._largest)
        )
        self.apply()

    @property
    def _size_key(self) -> str:
        return "lecture_text" if self._lecturing else "text"

    @property
    def _largest(self) -> float:
        """At which everything still fits on this screen."""
        room, (width, height) = self._window.screen().size(), theme.usual_letter()
        across, down = _NEEDED_IN_A_LECTURE if self._lecturing else _NEEDED
        return max(1, min(room.width() / (across * width), room.height() / (down * height)))

    @property
    def _size(self) -> float:
        usual = 1.0
        if self._lecturing:
            pixels = self._window.screen().size().height() / _LETTERS_DOWN_A_SLIDE
            usual = max(1, pixels / QFontInfo(theme.usual_font()).pixelSize())
        return min(self._preferences.number(self._size_key, usual, _SMALLEST, 10), self._largest)

    def apply(self) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
        colours = THEMES.get(self.chosen, theme.DARK if dark else theme.LIGHT)
        colours = theme.LIGHT if self._printing else colours
        theme.apply(application, colours, self._size, for_a_room=self._lecturing)
        refresh_icons()
