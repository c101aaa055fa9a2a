"""The main window: three tabs, and the way from a dropped file to the right one."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QTabWidget

from noisescope.app.ood.tab import OodTab
from noisescope.app.ranking.tab import JudgesTab
from noisescope.app.regression.tab import OutliersTab
from noisescope.app.shell.appearance import Appearance
from noisescope.app.shell.menus import Menus
from noisescope.app.shell.status import StatusBar
from noisescope.app.widgets.drops import dropped_paths
from noisescope.app.widgets.tab import Claim, Tab
from noisescope.engine.errors import InputError
from noisescope.engine.jobs import JobRunner
from noisescope.engine.progress import Progress
from noisescope.engine.tables import Pasted, Source


class Window(QMainWindow):
    def __init__(self, settings_folder: Path) -> None:
        super().__init__()
        self.setWindowTitle("Noisescope")
        self.setAcceptDrops(True)
        self.appearance = Appearance(self)
        self.jobs = JobRunner(self)
        self._routing = self.jobs.new_lane()
        self.outliers = OutliersTab(self.jobs)
        self.judges = JudgesTab(self.jobs, settings_folder)
        self.ood = OodTab(self.jobs)
        self.pages: tuple[Tab, ...] = (self.outliers, self.judges, self.ood)

        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Tabs")
        self.status = StatusBar(
            [self._routing, *(lane for page in self.pages for lane in page.lanes)]
        )
        for page in self.pages:
            self.tabs.addTab(page, page.title)
            page.device_found.connect(self.status.name_device)
        self.setCentralWidget(self.tabs)
        self.setStatusBar(self.status)
        self.menus = Menus(
            self, self.tabs, self.pages, self.appearance, self.paste, self.status.cancel
        )
        self.tabs.currentChanged.connect(lambda: self.page.activate())
        self.page.activate()

        room = self.screen().availableGeometry()
        self.resize(min(1280, room.width()), min(780, room.height() - 40))

    @property
    def page(self) -> Tab:
        return self.pages[self.tabs.currentIndex()]

    def open(self, sources: Sequence[Source], *, dropped: bool = True) -> None:
        """Open files in the tab that they suit."""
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
        event.setAccepted(all(page.may_close() for page in self.pages))
        if event.isAccepted():
            self.jobs.discard_all()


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
