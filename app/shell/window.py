"""The main window: three tabs, and the way from a dropped file to the right one."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QTabWidget

from noisescope.app.ood.tab import OodTab
from noisescope.app.ranking.tab import JudgesTab
from noisescope.app.regression.tab import OutliersTab
from noisescope.app.shell.about import About
from noisescope.app.shell.appearance import Appearance
from noisescope.app.shell.desk import Desk
from noisescope.app.shell.faults import FaultBar
from noisescope.app.shell.keeper import Keeper
from noisescope.app.shell.lecture import Lecture
from noisescope.app.shell.manual import Manual
from noisescope.app.shell.menus import Menus
from noisescope.app.shell.recovery import Recovery
from noisescope.app.shell.sources import SourcesBar
from noisescope.app.shell.status import StatusBar
from noisescope.app.shell.workspace import is_workspace
from noisescope.app.widgets.drops import dropped_paths
from noisescope.app.widgets.layouts import column, panel
from noisescope.app.widgets.remembered import Remembered
from noisescope.app.widgets.tab import Claim, Tab
from noisescope.engine.errors import InputError
from noisescope.engine.jobs import JobRunner
from noisescope.engine.progress import Progress
from noisescope.engine.tables import Pasted, Source


class Window(QMainWindow):
    def __init__(self, settings_folder: Path) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.remembered = Remembered(settings_folder, self)
        self.appearance = Appearance(self, self.remembered)
        self.jobs = JobRunner(self)
        self._routing, keeping, checking, copying = (self.jobs.new_lane() for _ in range(4))
        self.outliers = OutliersTab(self.jobs)
        self.judges = JudgesTab(self.jobs, settings_folder)
        self.ood = OodTab(self.jobs)
        self.pages: tuple[Tab, ...] = (self.outliers, self.judges, self.ood)

        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Tabs")
        lanes = (lane for page in self.pages for lane in page.lanes)
        self.status = StatusBar([self._routing, keeping, checking, *lanes])
        for page in self.pages:
            self.tabs.addTab(page, page.title)
            page.device_found.connect(self.status.name_device)
            page.opened.connect(self._note_recent)
        self.desk = Desk(self.tabs, self.pages)
        self.keeper = Keeper(self, self.desk, keeping)
        self.lecture = Lecture(self, self.tabs, self.desk, self.appearance)
        self.faults, self.sources = FaultBar(), SourcesBar(self.desk, checking)
        self.recovery = Recovery(settings_folder / "unsaved", self.desk, self.keeper, copying)
        bars = column(self.faults, self.recovery, self.sources, spacing=4)
        bars.setContentsMargins(8, 0, 8, 0)
        self.setCentralWidget(panel(column(bars, (self.tabs, 1), spacing=0)))
        self.setStatusBar(self.status)
        self.menus = Menus(self)
        self._manual: Manual | None = None
        self._may_close = self._is_asking = False
        self._connect()
        self._name()
        self.page.activate()

        room = self.screen().availableGeometry()
        self.resize(min(1280, room.width()), min(780, room.height() - 40))
        self.restoreGeometry(QByteArray.fromHex(self.remembered.text("geometry").encode()))

    def _connect(self) -> None:
        self.tabs.currentChanged.connect(lambda: self.page.activate())
        self.lecture.changed.connect(lambda: self.status.set_caption(self.lecture.caption))
        self.faults.caught.connect(self.recovery.keep)
        self.recovery.looked.connect(self._name)
        self.keeper.failed.connect(self.faults.show_error)
        self.keeper.opened.connect(lambda: self.sources.check(self.keeper.path))
        self.keeper.saved.connect(lambda: self.status.mention(f"Saved {self.keeper.path}."))
        for signal in (self.keeper.opened, self.keeper.saved):
            signal.connect(self.faults.clear)
            signal.connect(self._name)
            signal.connect(lambda: self._note_recent(self.keeper.path))

    @property
    def page(self) -> Tab:
        return self.desk.page

    def _name(self) -> None:
        path = self.keeper.path
        self.setWindowTitle(f"{path.stem}[*] – Noisescope" if path else "Noisescope[*]")
        self.setWindowModified(self.keeper.has_unsaved_work)

    def _note_recent(self, source: object) -> None:
        if isinstance(source, Path):
            self.remembered.note_recent(source)

    def escape(self) -> None:
        if self.status.is_busy:
            self.status.cancel()
        else:
            self.lecture.set_on(False)

    def show_manual(self, page: str, heading: str = "") -> None:
        self._manual = self._manual or Manual(self)
        self._manual.show()
        self._manual.show_page(page, heading)
        self._manual.activateWindow()

    def show_about(self) -> None:
        About(self).open()

    def open(self, sources: Sequence[Source], *, dropped: bool = True) -> None:
        """Open a workspace, or files in the tab that they suit."""
        if workspaces := [each for each in sources if is_workspace(each)]:
            self.keeper.open(workspaces[0])
            return
        claims = [page.claim for page in self.pages]
        choose = partial(_choose_tab, claims, self.tabs.currentIndex(), sources[0], dropped)
        self._routing.replace(choose, partial(self._open_in, sources), self.page.show_error)

    def paste(self) -> None:
        data = QApplication.clipboard().mimeData()
        if data is not None and (paths := dropped_paths(data)):
            self.open(paths)
        elif text := QApplication.clipboard().text():
            self.open([Pasted(text)])
        else:
            nothing = "There is nothing to paste. Copy a table, with its header, first."
            self.page.show_error(InputError(nothing))

    def _open_in(self, sources: Sequence[Source], tab: int) -> None:
        self.tabs.setCurrentIndex(tab)
        self.page.open(sources)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := dropped_paths(event.mimeData()):
            event.accept()
            self.open(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        """Where work is to be saved first, the window stays until that has succeeded."""
        if not self._may_close:
            self._is_asking = True
            self.keeper.before_leaving(self._leave)
            self._is_asking = False
        event.setAccepted(self._may_close)

    def _leave(self) -> None:
        self._may_close = True
        self.lecture.set_on(False)
        self.remembered.setValue("geometry", bytes(self.saveGeometry().data()).hex())
        self.remembered.sync()
        self.jobs.discard_all()
        self.recovery.end()
        if not self._is_asking:
            self.close()


def _choose_tab(
    claims: Sequence[Callable[[Source, Progress], Claim]],
    current: int,
    source: Source,
    dropped: bool,
    progress: Progress,
) -> int:
    """A file that is dropped on a tab stays there, unless it is surely another's."""
    least = Claim.SURE if dropped else Claim.LIKELY
    strengths = {tab: claim(source, progress) for tab, claim in enumerate(claims) if tab != current}
    best = max(strengths, key=strengths.__getitem__)
    if not strengths[best]:
        return current
    own = claims[current](source, progress)
    return best if not own or (strengths[best] >= least and own < strengths[best]) else current
