"""Every lesson, with a picture and a line."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QWidget

from noisescope.app.shell.lecture.syllabus import Syllabus
from noisescope.app.shell.workspace.session import Session
from noisescope.app.widgets import theme
from noisescope.app.widgets.controls.basic import describe, label
from noisescope.app.widgets.controls.layouts import column, scrolling
from noisescope.app.widgets.page.tab import Tab
from noisescope.app.widgets.theme import Space
from noisescope.engine.lesson import Listing
from noisescope.resources import LESSONS

_NARROWEST_LETTERS = 33


class LessonGallery(QWidget):
    """Its tiles are made when it is first opened."""

    def __init__(self, session: Session, syllabus: Syllabus) -> None:
        super().__init__()
        self._session, self._syllabus = session, syllabus
        self.tiles: dict[str, _Tile] = {}
        self._grids: dict[Tab, QGridLayout] = {}
        self._across = 0

    def toggle(self) -> None:
        session = self._session
        if session.tabs.front is self:
            session.tabs.uncover()
            return
        if not self.tiles:
            self._build(session.pages)
        session.tabs.cover_with(self, is_gallery=True)
        self._flow()
        first = next(tile for tile in self.tiles.values() if tile.page is session.page)
        first.setFocus()
        self._area.widget().layout().activate()  # type: ignore[union-attr]
        self._area.verticalScrollBar().setValue(self._headings[session.page].y() - Space.CARD)

    def _build(self, pages: Sequence[Tab]) -> None:
        self._headings = {page: label(page.title, "figure") for page in pages}
        layout = column(margin=Space.WIDE)
        for page in pages:
            self._grids[page] = grid = QGridLayout()
            grid.setSpacing(Space.CARD)
            layout.addLayout(column(self._headings[page], grid, Space.CARD))
            for key, listing in self._syllabus.listings(page).items():
                self.tiles[key] = tile = _Tile(page, key, listing)
                tile.clicked.connect(partial(self._teach, key))
        layout.addStretch(1)
        self._area = scrolling(layout)
        self.setLayout(column(self._area))

    def _teach(self, key: str) -> None:
        self._syllabus.teach(key)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._flow()

    def _flow(self) -> None:
        narrowest = _NARROWEST_LETTERS * self.fontMetrics().horizontalAdvance("x")
        before, across = self._across, max(1, self.width() // (narrowest + Space.WIDE))
        if across == before or not self.tiles:
            return
        self._across = across
        for page, grid in self._grids.items():
            for place, tile in enumerate(t for t in self.tiles.values() if t.page is page):
                grid.removeWidget(tile)
                grid.addWidget(tile, *divmod(place, across))
            for number in range(max(before, across)):
                grid.setColumnStretch(number, int(number < across))


class _Tile(QPushButton):
    def __init__(self, page: Tab, key: str, listing: Listing) -> None:
        super().__init__(autoDefault=False)
        self.page = page
        self.setProperty("role", "input")
        describe(self, listing.title, listing.line)
        words = label(listing.title, "heading", wrap=True), label(listing.line, "muted", wrap=True)
        for each in words:
            each.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        parts = _Picture(key), Space.TIGHT, *words, None
        self.setLayout(column(*parts, spacing=Space.HAIR, margin=Space.CARD))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return QWidget.sizeHint(self)


class _Picture(QWidget):
    def __init__(self, key: str) -> None:
        super().__init__()
        self._key = key
        self.setFixedHeight(8 * self.fontMetrics().lineSpacing())

    def paintEvent(self, event: QPaintEvent) -> None:
        shade = "dark" if theme.current() is theme.DARK else "light"
        picture = QPixmap(LESSONS / "pictures" / f"{self._key}-{shade}.webp")  # Qt caches it.
        place = QRect()
        place.setSize(picture.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio))
        place.moveCenter(self.rect().center())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawPixmap(QRectF(place), picture, QRectF(picture.rect()))
