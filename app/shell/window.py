"""The main window, which puts the tabs and the parts of the shell together."""

import importlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QPaintEvent
from PySide6.QtWidgets import QMainWindow

from noisescope.app.regression.tab import OutliersTab
from noisescope.app.shell.appearance import Appearance
from noisescope.app.shell.faults import FaultBar
from noisescope.app.shell.status import StatusBar
from noisescope.app.shell.tabs import Tabs
from noisescope.app.widgets.controls.drops import dropped_paths
from noisescope.app.widgets.controls.formula import typeset
from noisescope.app.widgets.controls.messages import Remedy
from noisescope.app.widgets.page.tab import Tab
from noisescope.app.widgets.preferences import Preferences
from noisescope.engine.jobs import JobRunner
from noisescope.engine.progress import Progress
from noisescope.engine.tables import Source

_LATER_TABS = {"ranking": "Judges", "ood": "Out of distribution"}
_MENUS = ("&File", "&Edit", "&View", "E&xamples", "&Lecture", "&Help")


class Window(QMainWindow):
    """It can be shown with only its first tab, and `complete`d while the user takes that in."""

    def __init__(self, settings_folder: Path, *, is_whole: bool = True) -> None:
        super().__init__()
        self.setWindowTitle("Noisescope")
        self.setAcceptDrops(True)
        self._settings_folder = settings_folder
        self.preferences = Preferences(settings_folder, self)
        self.appearance, self.jobs = Appearance(self, self.preferences), JobRunner(self)
        self._starting = self.jobs.new_lane()
        self.outliers = OutliersTab(self.jobs)
        self.pages: tuple[Tab, ...] = (self.outliers,)
        self.tabs = Tabs([self.outliers.title, *_LATER_TABS.values()])
        self.faults, self.status = FaultBar(), StatusBar()
        self.tabs.add(self.outliers)
        self.tabs.messages.add(self.faults)
        self.setCentralWidget(self.tabs)
        self.setStatusBar(self.status)
        self._menus = [self.menuBar().addMenu(title) for title in _MENUS]
        self._may_close = self._is_asking = False
        for signal in (self.tabs.changed, *(menu.aboutToShow for menu in self._menus)):
            signal.connect(self.complete)
        self.tabs.lessons_asked.connect(self._show_lessons)
        self.tabs.lecture_asked.connect(self._present)
        if is_whole:
            self.complete()
        self._welcome()
        self.tabs.setFocus()  # Or the first control would look picked.
        self.appearance.apply()  # Last, as each move of a styled widget into a layout restyles it.

        room = self.screen().availableGeometry()
        self.resize(min(1280, room.width()), min(780, room.height() - 40))
        self.restoreGeometry(QByteArray.fromHex(self.preferences.text("geometry").encode()))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if len(self.pages) == 1 and not self._starting.busy:
            QTimer.singleShot(0, self, self._import_the_rest)

    def event(self, event: QEvent) -> bool:
        """A command's key that comes before the menus do must not be lost."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            is_held = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            if is_held or Qt.Key.Key_F1 <= event.key() <= Qt.Key.Key_F12:
                self.complete()
        return super().event(event)

    def _import_the_rest(self) -> None:
        if not self._starting.busy:
            self._starting.follow(
                _import_engines, lambda _: self.complete(), self.faults.show_error
            )

    def complete(self) -> None:
        """Add the other tabs and the menus, and all that needs every tab."""
        if len(self.pages) > 1:
            return
        from noisescope.app.ood.tab import OodTab
        from noisescope.app.ranking.tab import JudgesTab
        from noisescope.app.shell.lecture.gallery import LessonGallery
        from noisescope.app.shell.lecture.mode import Lecture
        from noisescope.app.shell.menus import Menus, Shell
        from noisescope.app.shell.routing import Router
        from noisescope.app.shell.workspace.file import WorkspaceFile
        from noisescope.app.shell.workspace.recovery import Recovery
        from noisescope.app.shell.workspace.session import Session
        from noisescope.app.shell.workspace.set_aside import SetAsideBar
        from noisescope.app.shell.workspace.sources import SourcesBar

        self.judges, self.ood = JudgesTab(self.jobs, self._settings_folder), OodTab(self.jobs)
        self.pages = self.outliers, self.judges, self.ood
        for later in self.pages[1:]:
            self.tabs.add(later)
        routing, saving, checking, copying = (self.jobs.new_lane() for _ in range(4))
        self.status.watch([routing, saving, checking])
        for page in self.pages:
            self.status.watch(page.lanes)
            page.device_found.connect(self.status.name_device)
            page.opened.connect(self._note_recent)
        self.session = Session(self.tabs, self.pages)
        self.file = WorkspaceFile(self, self.session, saving)
        self.router = Router(self.session, self.file, routing)
        self.lecture = Lecture(self, self.session, self.appearance)
        self.sources, self.set_aside = SourcesBar(self.session, checking), SetAsideBar(self.session)
        unsaved = self._settings_folder / "unsaved"
        self.recovery = Recovery(unsaved, self.session, self.file, copying)
        self.tabs.messages.add(self.recovery, self.sources, self.set_aside)
        self.gallery = LessonGallery(self.session)
        self.tabs.add(self.gallery)
        self.menus = Menus(
            self,
            self._menus,
            Shell(
                self.session,
                self.file,
                self.router,
                self.lecture,
                self.appearance,
                self.preferences,
                self.status,
                self.jobs.new_lane(),
            ),
        )
        self._connect()
        self._name()
        self.page.activate()
        prepare = partial(_prepare_lessons, self.pages)
        self._starting.follow(prepare, lambda _: None, self.faults.show_error)

    def _show_lessons(self) -> None:
        self.complete()
        self.gallery.toggle()

    def _present(self) -> None:
        self.complete()
        self.lecture.set_on(True)

    def _welcome(self) -> None:
        """At the first start only."""
        if not self.preferences.text("geometry"):
            self.outliers.curves.notice.say(
                "Welcome. Drag a point on the plot, or drop a file of your own anywhere in this "
                "window. Each tab opens on an example.",
                Remedy("See the lessons", "Prepared scenes, with short texts", self._show_lessons),
            )

    def _connect(self) -> None:
        self.tabs.changed.connect(lambda: self.page.activate())
        self.lecture.changed.connect(lambda: self.status.set_caption(self.lecture.caption))
        self.faults.caught.connect(self.recovery.keep)
        self.recovery.looked.connect(self._name)
        self.recovery.looked.connect(self.session.review)
        self.file.failed.connect(self.faults.show_error)
        self.file.opened.connect(lambda: self.sources.check(self.file.path))
        self.file.saved.connect(lambda: self.status.mention(f"Saved {self.file.path}."))
        for signal in (self.file.opened, self.file.saved):
            signal.connect(self.faults.clear)
            signal.connect(self._name)
            signal.connect(lambda: self._note_recent(self.file.path))

    @property
    def page(self) -> Tab:
        return self.pages[min(self.tabs.index, len(self.pages) - 1)]

    def _name(self) -> None:
        path = self.file.path
        self.setWindowTitle(f"{path.stem}[*] – Noisescope" if path else "Noisescope[*]")
        self.setWindowModified(self.file.has_unsaved_work)

    def _note_recent(self, source: object) -> None:
        if isinstance(source, Path):
            self.preferences.note_recent(source)

    def open(self, sources: Sequence[Source], *, dropped: bool = True) -> None:
        """Open a workspace, or files in the tab that they suit."""
        self.complete()
        self.router.open(sources, dropped=dropped)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := dropped_paths(event.mimeData()):
            event.accept()
            self.open(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        """Where work is to be saved first, the window stays until that has succeeded."""
        self.complete()
        if not self._may_close:
            self._is_asking = True
            self.file.before_leaving(self._leave)
            self._is_asking = False
        event.setAccepted(self._may_close)

    def _leave(self) -> None:
        self._may_close = True
        self.lecture.set_on(False)
        self.preferences.setValue("geometry", bytes(self.saveGeometry().data()).hex())
        self.preferences.sync()
        self.jobs.discard_all()
        self.recovery.end()
        if not self._is_asking:
            self.close()


def _import_engines(progress: Progress) -> None:
    """Most of the time goes on SciPy."""
    for subject in _LATER_TABS:
        importlib.import_module(f"noisescope.engine.{subject}.snapshot")


def _prepare_lessons(pages: Sequence[Tab], progress: Progress) -> None:
    """Their scenes and formulas are kept once made, and making them would stall the window."""
    for page in pages:
        for lesson in page.lessons().values():
            for latex in lesson.formulas:
                progress.check()
                typeset(latex)
