"""The manual, offline: the same pages that are in docs/."""

import re

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QImage,
    QTextCursor,
    QTextDocument,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from noisescope.app.widgets import theme
from noisescope.app.widgets.controls.basic import line_edit
from noisescope.app.widgets.controls.layouts import column, panel, row
from noisescope.app.widgets.theme import Space
from noisescope.resources import MANUAL

PAGES = (
    *("outliers", "measurements", "judges", "rounds", "screening", "out-of-distribution"),
    *("training", "lecturing", "workspaces", "reports"),
    *("files", "models", "glossary", "methods", "command-line", "installing", "benchmarks"),
    "architecture",
)
_PICTURE = re.compile(r"!\[[^]]*\]\(([^)]+)\)")
_PICTURE_WIDTH = 640


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Noisescope's manual")
        self.page = ""
        self.contents, self.text = QListWidget(), QTextBrowser(openLinks=False)
        self.search = line_edit("Find", "Enter finds the next place, on any page", "Find")
        self.contents.setAccessibleName("Pages")
        self.contents.setSpacing(Space.HAIR)
        self.text.setAccessibleName("Manual")
        self.text.setFrameShape(QTextBrowser.Shape.NoFrame)
        self.contents.addItems([_source(page).partition("\n")[0].lstrip("# ") for page in PAGES])
        side = panel(
            column(self.search, (panel(column(self.contents, margin=Space.TIGHT), "card"), 1))
        )
        side.setFixedWidth(self.contents.sizeHintForColumn(0) + 24)
        self.setLayout(
            row(side, (panel(column(self.text, margin=Space.TIGHT), "card"), 1), margin=Space.CARD)
        )
        self.contents.currentRowChanged.connect(lambda place: self.show_page(PAGES[place]))
        self.text.anchorClicked.connect(self._follow)
        self.search.returnPressed.connect(self._find)
        self.resize(min(980, parent.width()), min(700, parent.height()))

    def show_page(self, page: str, heading: str = "") -> None:
        if page != self.page:
            self.page = page
            self.contents.setCurrentRow(PAGES.index(page))
            self._lay_out(_source(page))
        block = self.text.document().begin()
        while heading and block.isValid():
            if block.blockFormat().headingLevel() and anchor_of(block.text()) == heading:
                top = self.text.document().documentLayout().blockBoundingRect(block).top()
                self.text.verticalScrollBar().setValue(round(top))
            block = block.next()

    def _lay_out(self, source: str) -> None:
        document, ratio = QTextDocument(self.text), self.devicePixelRatioF()
        document.setDefaultFont(self.font())
        document.setMarkdown(source)
        document.setDocumentMargin(14)
        for name in _PICTURE.findall(source):
            smoothly = Qt.TransformationMode.SmoothTransformation
            picture = QImage(MANUAL / name).scaledToWidth(round(_PICTURE_WIDTH * ratio), smoothly)
            picture.setDevicePixelRatio(ratio)
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), picture)
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                look = frame.format()
                look.setBorderBrush(theme.current().colour("border"))
                look.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
                look.setCellPadding(5)
                look.setBottomMargin(10)
                frame.setFormat(look)
        block = document.begin()
        while block.isValid():
            if (shape := block.blockFormat()).headingLevel() > 1:
                shape.setTopMargin(16)
                QTextCursor(block).setBlockFormat(shape)
            block = block.next()
        before = self.text.document()
        is_ours = before.parent() is self.text
        self.text.setDocument(document)
        if is_ours:
            before.deleteLater()

    def _follow(self, link: QUrl) -> None:
        page = link.path().removesuffix(".md") or self.page
        if link.scheme() == "https":
            QDesktopServices.openUrl(link)
        elif page in PAGES:
            self.show_page(page, link.fragment())

    def _find(self) -> None:
        wanted, after = self.search.text().strip(), PAGES.index(self.page) + 1
        if not wanted or self.text.find(wanted):
            return
        for page in PAGES[after:] + PAGES[:after]:
            if wanted.casefold() in _source(page).casefold():
                self.show_page(page)
                self.text.moveCursor(QTextCursor.MoveOperation.Start)
                if self.text.find(wanted):
                    return


def anchor_of(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _source(page: str) -> str:
    return (MANUAL / f"{page}.md").read_text(encoding="utf-8")
