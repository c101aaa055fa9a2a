"""Uses the window as a person does: with mouse, key and drop events."""

from PySide6.QtCore import QDeadlineTimer, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from noisescope.engine.jobs import Lane

LEFT = Qt.MouseButton.LeftButton
NONE = Qt.KeyboardModifier.NoModifier


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window

    def settle(self):
        def is_idle():
            QApplication.processEvents()
            return not self.window.jobs.busy

        self.qtbot.waitUntil(is_idle, timeout=120_000)
        QApplication.processEvents()  # The last result's widgets are shown by a posted event.
        self.qtbot.waitUntil(is_idle, timeout=120_000)

    def deliver(self):
        """Hand over the running jobs' results, but not those of the jobs that they start."""
        for lane in self.window.findChildren(Lane):
            assert lane.wait(QDeadlineTimer(120_000))
        QApplication.processEvents()

    def click(self, widget, point=None, button=LEFT):
        assert widget.isVisible()
        assert widget.isEnabled()
        QTest.mouseClick(widget, button, NONE, point or widget.rect().center())
        self.settle()

    def tick(self, box):
        self.click(box, box.rect().topLeft() + QPointF(7, box.height() / 2).toPoint())

    def go_to(self, page):
        bar = self.window.tabs.bar
        self.click(bar, bar.tabRect(self.window.pages.index(page)).center())
        return page

    def choose(self, choice, text):
        """Open a drop-down, walk to an entry, and press Enter."""
        assert choice.isVisible()
        target = choice.findText(text)
        assert target >= 0, f"{text} is not offered"
        QTest.mouseClick(choice, LEFT)
        for key in (Qt.Key.Key_Home, *[Qt.Key.Key_Down] * target, Qt.Key.Key_Return):
            QTest.keyClick(choice.view(), key)
        self.settle()

    def menu(self, text):
        self._trigger(self.window.menuBar().findChildren(QAction), text)

    def pick(self, menu, text):
        self._trigger(menu.actions(), text)

    def _trigger(self, actions, text):
        (action,) = (a for a in actions if a.text().replace("&", "").startswith(text))
        assert action.isEnabled()
        action.trigger()
        self.settle()

    def drop(self, *paths, on=None):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        target = on or self.window
        place = target.rect().center()
        for kind, at in ((QDragEnterEvent, place), (QDropEvent, QPointF(place))):
            QApplication.sendEvent(target, kind(at, Qt.DropAction.CopyAction, data, LEFT, NONE))
        self.settle()

    def press(self, widget, point):
        QTest.mousePress(widget, LEFT, NONE, point.toPoint())

    def move(self, widget, point):
        kind, nothing = QMouseEvent.Type.MouseMove, Qt.MouseButton.NoButton
        QApplication.sendEvent(
            widget, QMouseEvent(kind, point, widget.mapToGlobal(point), nothing, LEFT, NONE)
        )
        self.settle()

    def release(self, widget, point):
        QTest.mouseRelease(widget, LEFT, NONE, point.toPoint())
        self.settle()

    def drag(self, widget, start, end):
        self.press(widget, start)
        self.move(widget, (start + end) / 2)
        self.move(widget, end)
        self.release(widget, end)

    def key(self, widget, key):
        assert widget.isVisible()
        QTest.keyClick(widget, key)
        self.settle()

    def pick_row(self, table, key, modifier=NONE):
        index = table.model().index(table.keys.tolist().index(key), 0)
        table.scrollTo(index)
        assert table.isVisible()
        QTest.mouseClick(table.viewport(), LEFT, modifier, table.visualRect(index).center())
        self.settle()

    @property
    def dialog(self):
        return next((each for each in self.window.findChildren(QDialog) if each.isVisible()), None)


def texts(table, title):
    """A column as a screen reader would read it."""
    model, spoken = table.model(), Qt.ItemDataRole.AccessibleTextRole
    titles = [
        model.headerData(n, Qt.Orientation.Horizontal, spoken) for n in range(model.columnCount())
    ]
    return [model.index(row, titles.index(title)).data(spoken) for row in range(model.rowCount())]


def tile_text(tiles, place):
    """One in a gallery's first row, as a screen reader would read it."""
    return tiles.model().index(0, place).data(Qt.ItemDataRole.AccessibleTextRole)
