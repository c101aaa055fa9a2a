"""Copying and saving a figure, from its own menu or from the menu bar."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Protocol, cast, runtime_checkable

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from noisescope.app.widgets.controls import file_dialogs
from noisescope.app.widgets.controls.basic import add_command, menu_text
from noisescope.app.widgets.figures.drawing import Drawing
from noisescope.engine.phrases import quoted
from noisescope.engine.progress import Progress
from noisescope.engine.storage import save

_MESSAGE_MS = 4000


class Figure(Protocol):
    """Any widget that has these is offered in the menus. An empty name withdraws it."""

    @property
    def figure_name(self) -> str: ...

    def drawing(self) -> Drawing: ...


@runtime_checkable
class _Resizable(Protocol):
    def drawing_at(self, width: float, height: float) -> Drawing: ...


@runtime_checkable
class _FileSaver(Protocol):
    """The page that a figure is on."""

    def save_file(
        self, write: Callable[[Path, Progress], None], path: Path, *, say: Callable[[str], None]
    ) -> None: ...


def copy_figure(widget: QWidget) -> None:
    from noisescope.app.widgets.figures.files import image_of

    figure = cast(Figure, widget)
    QGuiApplication.clipboard().setImage(image_of(figure.drawing()))
    _mention(widget, f"Copied the figure {quoted(figure.figure_name)}.")


def save_figure(widget: QWidget) -> None:
    _save(widget, cast(Figure, widget).drawing)


def save_figure_at_size(widget: QWidget) -> None:
    """For a figure that has `drawing_at`, by which it lays itself out again."""
    from noisescope.app.widgets.figures.size_dialog import SizeDialog

    dialog = SizeDialog(widget, cast(_Resizable, widget).drawing_at)
    dialog.accepted.connect(partial(_save, widget, dialog.drawing))
    dialog.open()


def _save(widget: QWidget, draw: Callable[[], Drawing]) -> None:
    """It is painted here and now, as it stands. Only packing and writing it are left to a job."""
    from noisescope.app.widgets.figures.files import image_of, pdf_of, png_of, svg_of

    title, page = cast(Figure, widget).figure_name, _page_of(widget)
    name = re.sub(r"\W+", " ", title).strip()[:60]
    if not (
        path := file_dialogs.ask_target(widget, "Save the figure", name, ".png", ".svg", ".pdf")
    ):
        return
    vector = {".svg": svg_of, ".pdf": pdf_of}.get(path.suffix.lower())
    painted = vector(draw(), title) if vector else image_of(draw())

    def write(target: Path, progress: Progress) -> None:
        progress.report("Saving the figure")
        save(target, painted if isinstance(painted, bytes) else png_of(painted))

    page.save_file(write, path, say=partial(_mention, widget))


def _mention(widget: QWidget, text: str) -> None:
    """In the status bar. A message above the figure would change its size for the next copy."""
    if isinstance(window := widget.window(), QMainWindow):
        window.statusBar().showMessage(text, _MESSAGE_MS)


def _page_of(widget: QWidget) -> _FileSaver:
    holder: QWidget | None = widget
    while not isinstance(holder, _FileSaver):
        assert holder is not None
        holder = holder.parentWidget()
    return holder


def show_figure_menu(widget: QWidget, place: QPoint) -> None:
    """For a right click or the Menu key. `place` is on the screen."""
    if cast(Figure, widget).figure_name:
        menu = QMenu(widget)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for text, act in (("&Copy figure", copy_figure), ("&Save figure…", save_figure)):
            add_command(menu, text, partial(act, widget))
        if isinstance(widget, _Resizable):
            add_command(menu, "Save at a si&ze…", partial(save_figure_at_size, widget))
        menu.popup(place)


def figures_in(page: QWidget) -> list[QWidget]:
    """Those on show, from left to right and then downwards."""
    found = [
        each
        for each in page.findChildren(QWidget)
        if each.isVisible() and hasattr(each, "figure_name") and each.figure_name
    ]
    return sorted(found, key=lambda each: each.mapTo(page, QPoint()).toTuple())


class FigureMenu(QMenu):
    """Lists the figures of the tab in front, and so reaches those that take no keyboard focus."""

    def __init__(
        self,
        title: str,
        parent: QWidget,
        front: Callable[[], QWidget],
        act: Callable[[QWidget], None],
    ) -> None:
        super().__init__(title, parent)
        self._front, self._act = front, act
        self.aboutToShow.connect(self._list)

    def _list(self) -> None:
        self.clear()
        for each in figures_in(self._front()):
            add_command(self, menu_text(cast(Figure, each).figure_name), partial(self._act, each))
        if self.isEmpty():
            self.addAction("No figure is on show").setEnabled(False)
