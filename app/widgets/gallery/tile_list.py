"""A scrolling grid of tiles, which can be copied and saved as a figure."""

import math
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSignalBlocker,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QContextMenuEvent, QImage, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from noisescope.app.widgets import theme
from noisescope.app.widgets.controls.basic import plain_tip
from noisescope.app.widgets.controls.layouts import with_the_text
from noisescope.app.widgets.controls.messages import explain
from noisescope.app.widgets.figures.drawing import Drawing, captioned
from noisescope.app.widgets.figures.menu import show_figure_menu
from noisescope.app.widgets.gallery.pictures import Pictures
from noisescope.app.widgets.gallery.tiles import Tiles, paint_picture
from noisescope.app.widgets.theme import Space
from noisescope.engine.jobs import Lane

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class _Grid(QAbstractTableModel):
    """A table lays out any number of rows at once, where a list visits every item."""

    tiles: Tiles | None = None
    across = 1

    @property
    def count(self) -> int:
        return len(self.tiles.keys) if self.tiles else 0

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else math.ceil(self.count / self.across)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self.across

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        number, roles = index.row() * self.across + index.column(), Qt.ItemDataRole
        is_asked = role in (roles.AccessibleTextRole, roles.ToolTipRole)
        if not (is_asked and self.tiles and number < self.count):
            return None
        tip = self.tiles.caption(int(self.tiles.keys[number])).tip
        return plain_tip(tip) if role == roles.ToolTipRole else tip


class TileList(QTableView):
    """Its tiles grow to fill its width, with `across` in a row, or else as many as fit."""

    current_changed = Signal()

    def __init__(self, name: str, lane: Lane, across: int | None = None) -> None:
        super().__init__(showGrid=False)
        self.setAccessibleName(name)
        self.title = ""  # For a copy.
        self.least_lines = 7.5  # A tile's least height, in lines of text.
        self.marks_current = False  # Even without the focus, for buttons that act on it.
        self._current_key: int | None = None  # None until the user has chosen one.
        self._across, self._grid, self._pictures = across, _Grid(self), Pictures(lane, self)
        self._pictures.arrived.connect(self._show_more)
        self._pictures.failed.connect(lambda error: self.setToolTip(plain_tip(explain(error))))
        self.setModel(self._grid)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.hide()
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        with_the_text(self, lambda *_: self._lay_out(self.tiles))

    @property
    def tiles(self) -> Tiles | None:
        return self._grid.tiles

    def count(self) -> int:
        return self._grid.count

    @property
    def current(self) -> int:
        """The number of the tile that the user is at. It follows its picture through changes."""
        keys = self.tiles.keys if self.tiles else np.zeros(0)
        return int(next(iter(np.flatnonzero(keys == self._current_key)), 0))

    @current.setter
    def current(self, number: int) -> None:
        self.setCurrentIndex(self._grid.index(*divmod(number, self._grid.across)))

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if self.tiles and self.count() and current.isValid():
            number = min(current.row() * self._grid.across + current.column(), self.count() - 1)
            self._current_key = int(self.tiles.keys[number])
            self.viewport().update()
            self.current_changed.emit()

    def picture(self, number: int) -> QImage | None:
        """None until it has been read, and where there is none."""
        return self._pictures.by_key.get(int(self.tiles.keys[number])) if self.tiles else None

    def show_tiles(self, tiles: Tiles) -> None:
        is_same = self.tiles is not None and self.tiles.source == tiles.source
        if not is_same:
            self._pictures.forget()
            self._current_key = None
        starts_alike = self.tiles and np.array_equal(self.tiles.keys[:1], tiles.keys[:1])
        if not (is_same and (starts_alike or tiles.is_growing)):
            self.verticalScrollBar().setValue(0)
        self._lay_out(tiles)
        self._read_more()

    def _lay_out(self, tiles: Tiles | None) -> None:
        # Room is always kept for the scroll bar, so that the tiles do not shift when it appears.
        room = self.width() - (0 if self._across else self.verticalScrollBar().sizeHint().width())
        line, grid, bar = self.fontMetrics().lineSpacing(), self._grid, self.verticalScrollBar()
        aspect = tiles.aspect if tiles else 1
        across = self._across or max(1, int(room / (self.least_lines * aspect * line)))
        place = bar.value() / self.verticalHeader().defaultSectionSize() * grid.across
        if (across, len(tiles.keys) if tiles else 0) == (grid.across, grid.count):
            grid.tiles = tiles
        else:
            grid.beginResetModel()
            grid.tiles, grid.across = tiles, across
            grid.endResetModel()
        self.horizontalHeader().setDefaultSectionSize(room // across)
        height = round((room // across - 2 * Space.TIGHT) / aspect)
        self.verticalHeader().setDefaultSectionSize(pitch := height + line + 3 * Space.TIGHT)
        if self.marks_current:  # The arrow keys go on from there, and nothing scrolls.
            with QSignalBlocker(selection := self.selectionModel()):
                index = grid.index(*divmod(self.current, across))
                selection.setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
        self.updateGeometries()
        bar.setValue(round(place / across * pitch))
        self.viewport().update()

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self.verticalScrollBar().setSingleStep(2 * self.fontMetrics().lineSpacing())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out(self.tiles)

    @property
    def in_sight(self) -> range:
        pitch, top = self.verticalHeader().defaultSectionSize(), self.verticalOffset()
        rows = top // pitch, math.ceil((top + self.viewport().height()) / pitch)
        return range(*(min(row * self._grid.across, self.count()) for row in rows))

    def _show_more(self) -> None:
        self.viewport().update()
        self._read_more()

    def _read_more(self) -> None:
        """Those in sight first, and then a page on either side."""
        if (tiles := self.tiles) is None or not self.isVisible():
            return
        seen = self.in_sight
        after, before = seen.stop + len(seen), max(seen.start - len(seen), 0)
        near = tiles.keys[seen.start : after], tiles.keys[before : seen.start]
        self._pictures.want(tiles, np.concatenate(near).tolist())

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt's own painting calls the model many times a cell, each time waiting for the GIL."""
        with QPainter(self.viewport()) as painter:
            self._paint_tiles(painter, self.verticalOffset())
            if self.tiles and not self.count():
                painter.setPen(theme.current().colour("muted"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect(), flags, self.tiles.empty)
            elif self.hasFocus() or self.marks_current:
                painter.setPen(QPen(theme.current().colour("accent"), Space.HAIR))
                painter.drawRect(self.visualRect(self.currentIndex()).adjusted(1, 1, -1, -1))
        self._read_more()

    def _paint_tiles(self, painter: QPainter, top: int) -> None:
        width, pitch = (
            h.defaultSectionSize() for h in (self.horizontalHeader(), self.verticalHeader())
        )
        colours, metrics, flag = theme.current(), painter.fontMetrics(), Qt.AlignmentFlag
        for number in self.in_sight:
            assert self.tiles is not None
            key, (row, column) = int(self.tiles.keys[number]), divmod(number, self._grid.across)
            side, corner = width - 2 * Space.TIGHT, (column * width, row * pitch - top)
            box = QRect(*corner, side, round(side / self.tiles.aspect))
            box.translate(Space.TIGHT, Space.TIGHT)
            painter.fillRect(box, colours.colour("hover"))
            painter.setPen(colours.colour("muted"))
            if (picture := self._pictures.by_key.get(key)) is not None:
                paint_picture(painter, box, picture)
            elif key in self._pictures.by_key:
                painter.drawText(box, flag.AlignCenter, "No picture")
            caption = self.tiles.caption(key)
            under = QRect(box.left(), box.bottom() + Space.TIGHT, side, metrics.lineSpacing())
            room = side - metrics.horizontalAdvance(caption.value) - Space.TIGHT
            name = metrics.elidedText(
                " ".join(caption.name.split()), Qt.TextElideMode.ElideMiddle, room
            )
            painter.drawText(under, flag.AlignLeft, name)
            painter.setPen(colours.colour("text"))
            painter.drawText(under, flag.AlignRight, caption.value)
            if caption.badge:
                size = metrics.size(0, caption.badge) + QSize(2 * Space.TIGHT, Space.HAIR)
                painter.fillRect(badge := QRect(box.topLeft(), size), colours.colour(caption.tone))
                painter.setPen(colours.colour("on_accent"))
                painter.drawText(badge, flag.AlignCenter, caption.badge)

    @property
    def figure_name(self) -> str:
        return self.accessibleName() if self.count() else ""

    def drawing(self) -> Drawing:
        """The rows that are in sight, each of them whole."""
        seen, across = self.in_sight, self._grid.across
        pitch = self.verticalHeader().defaultSectionSize()
        paint = partial(self._paint_tiles, top=seen.start // across * pitch)
        height, foot = math.ceil(len(seen) / across) * pitch, ""
        if len(seen) < self.count():
            foot = f"Images {seen.start + 1:,} to {seen.stop:,} of {self.count():,}."
        body = Drawing(self.horizontalHeader().length(), height, self.font(), paint)
        return captioned(body, self.title, foot=foot)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        show_figure_menu(self, event.globalPos())
