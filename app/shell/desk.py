"""The tabs and the saved scenes, taken together as one workspace."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QTabWidget

from noisescope.app.shell.workspace import SavedScene, Snapshot, Workspace
from noisescope.app.widgets.tab import Tab


class Desk(QObject):
    scenes_changed = Signal()

    def __init__(self, tabs: QTabWidget, pages: Sequence[Tab]) -> None:
        super().__init__(tabs)
        self._tabs, self.pages = tabs, pages
        self.scenes: tuple[SavedScene, ...] = ()
        self._set_aside: dict[Tab, Snapshot] = {}

    @property
    def page(self) -> Tab:
        return self.pages[self._tabs.currentIndex()]

    def bring(self, page: Tab) -> Tab:
        self._tabs.setCurrentWidget(page)
        return page

    def page_of(self, scene: SavedScene) -> Tab:
        return next(p for p in self.pages if type(p.snapshot()) is type(scene.snapshot))

    def workspace(self) -> Workspace:
        tabs: Any = tuple(self._set_aside.get(page) or page.snapshot() for page in self.pages)
        return Workspace(tabs, self._tabs.currentIndex(), self.scenes)

    def restore(self, workspace: Workspace) -> None:
        self._set_aside.clear()
        for page, snapshot in zip(self.pages, workspace.tabs, strict=True):
            page.restore(snapshot)
        self._tabs.setCurrentIndex(workspace.front)
        self.set_scenes(workspace.scenes)

    def mark_saved(self, workspace: Workspace) -> None:
        for page, snapshot in zip(self.pages, workspace.tabs, strict=True):
            page.mark_saved(snapshot)

    def set_scenes(self, scenes: Sequence[SavedScene]) -> None:
        self.scenes = tuple(scenes)
        self.scenes_changed.emit()

    def set_aside(self, page: Tab) -> None:
        """Before a lecture takes the tab over. Until `put_back`, a save has the user's own work."""
        snapshot = page.snapshot()
        is_a_scene = any(each.snapshot.work == snapshot.work for each in self.scenes)
        if snapshot.is_own and not is_a_scene:
            self._set_aside.setdefault(page, snapshot)

    def put_back(self) -> None:
        while self._set_aside:
            page, snapshot = self._set_aside.popitem()
            page.restore(snapshot)
