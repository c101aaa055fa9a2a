"""The menu bar. Its commands go to the tab in front."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox, QTabWidget

from noisescope.app.shell.appearance import Appearance
from noisescope.app.widgets import theme
from noisescope.app.widgets.figures import FigureMenu, copy_figure, save_figure
from noisescope.app.widgets.tab import Tab

_Key = QKeySequence.StandardKey
_ABOUT = """Noisescope {version} shows what noise does to data: outliers, unreliable judges and \
unfamiliar images. MIT licence.

It is built with Qt for Python (LGPL 3), pyqtgraph, NumPy, SciPy, Polars and PyTorch.

The image example is made from Fashion-MNIST, © 2017 Zalando SE, MIT licence."""


class Menus(QObject):
    def __init__(
        self,
        window: QMainWindow,
        tabs: QTabWidget,
        pages: Sequence[Tab],
        appearance: Appearance,
        paste: Callable[[], None],
        cancel: Callable[[], None],
    ) -> None:
        super().__init__(window)
        self._window, self._tabs, self._pages = window, tabs, pages
        bar = window.menuBar()

        file = bar.addMenu("&File")
        _add(file, "&Open…", lambda: self._page.browse(), _Key.Open)
        file.addMenu(FigureMenu("Save a fi&gure", file, lambda: self._page, save_figure))
        file.addSeparator()
        _add(file, "&Quit", window.close, "Ctrl+Q")

        edit = bar.addMenu("&Edit")
        self._undo = _add(edit, "&Undo", lambda: self._page.step_history(-1), _Key.Undo)
        self._redo = _add(edit, "&Redo", lambda: self._page.step_history(1), _Key.Redo)
        edit.addSeparator()
        edit.addMenu(FigureMenu("Copy a fi&gure", edit, lambda: self._page, copy_figure))
        _add(edit, "&Paste a table", paste, _Key.Paste)
        _add(edit, "&Cancel the running work", cancel, "Esc")

        view = bar.addMenu("&View")
        for index, page in enumerate(pages):
            _add(view, page.title, partial(tabs.setCurrentIndex, index), f"Ctrl+{index + 1}")
            page.history_changed.connect(self._enable_history)
        view.addSeparator()
        themes = QActionGroup(view)
        for text, chosen in (
            ("Colours of the &system", None),
            ("&Light", theme.LIGHT),
            ("&Dark", theme.DARK),
        ):
            action = themes.addAction(_add(view, text, partial(appearance.choose, chosen)))
            action.setCheckable(True)
            action.setChecked(chosen is None)

        examples = bar.addMenu("E&xamples")
        for page in pages:
            submenu = examples.addMenu(page.title)
            for title, start in page.examples().items():
                _add(submenu, title, partial(self._start_example, page, start))

        _add(bar.addMenu("&Help"), "&About Noisescope", self._about)
        tabs.currentChanged.connect(self._enable_history)
        self._enable_history()

    @property
    def _page(self) -> Tab:
        return self._pages[self._tabs.currentIndex()]

    def _enable_history(self) -> None:
        history = self._page.history
        self._undo.setEnabled(history is not None and history.can_undo)
        self._redo.setEnabled(history is not None and history.can_redo)

    def _start_example(self, page: Tab, start: Callable[[], None]) -> None:
        self._tabs.setCurrentWidget(page)
        start()

    def _about(self) -> None:
        text = _ABOUT.format(version=version("noisescope"))
        QMessageBox.about(self._window, "About Noisescope", text)


def _add(
    menu: QMenu, text: str, act: Callable[[], object], key: _Key | str | None = None
) -> QAction:
    action = menu.addAction(text)
    action.triggered.connect(lambda: act())
    if isinstance(key, str):
        action.setShortcut(key)
    elif key is not None:
        action.setShortcuts(key)
    return action
