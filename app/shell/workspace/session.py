"""The tabs, the courses and any work that is set aside, taken together as one workspace."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from noisescope.app.shell.tabs import Tabs
from noisescope.app.widgets.page.tab import Tab
from noisescope.engine.workspace.contents import Workspace
from noisescope.engine.workspace.courses import Course, Snapshot


class Session(QObject):
    """A lesson, an example or a scene only borrows a tab. The user's work waits, and is saved."""

    courses_changed, set_aside_changed = Signal(), Signal()

    def __init__(self, tabs: Tabs, pages: Sequence[Tab]) -> None:
        super().__init__(tabs)
        self.tabs, self.pages = tabs, pages
        self.courses: tuple[Course, ...] = ()
        self.course: Course | None = None  # The one of them that is being presented.
        self._set_aside: dict[Tab, list[Snapshot]] = {page: [] for page in pages}  # Newest first.
        self._lent: set[Tab] = set()
        self._before_lecture: dict[Tab, Snapshot] | None = None
        for page in pages:
            page.making_way.connect(partial(self.lend, page))
            page.history_changed.connect(self.review, Qt.ConnectionType.QueuedConnection)

    @property
    def page(self) -> Tab:
        return self.pages[self.tabs.index]

    def bring(self, page: Tab) -> Tab:
        self.tabs.select(self.pages.index(page))
        return page

    def page_of(self, snapshot: Snapshot) -> Tab:
        return next(page for page in self.pages if type(page.snapshot()) is type(snapshot))

    def workspace(self) -> Workspace:
        work = [self._work_of(page) for page in self.pages]
        tabs: Any = tuple(each[0] for each in work)
        earlier = tuple(snapshot for each in work for snapshot in each[1:])
        places = (place for place, each in enumerate(self.courses) if each is self.course)
        return Workspace(tabs, self.tabs.index, self.courses, earlier, next(places, None))

    def restore(self, workspace: Workspace) -> None:
        self._lent.clear()
        if self._before_lecture:
            self._before_lecture.clear()
        for page, snapshot in zip(self.pages, workspace.tabs, strict=True):
            self._set_aside[page] = [s for s in workspace.set_aside if type(s) is type(snapshot)]
            page.begin_with(snapshot)
        self.tabs.select(workspace.front)
        self.review()
        self.courses, place = workspace.courses, workspace.presenting
        self.present(None if place is None else self.courses[place])

    def mark_saved(self, workspace: Workspace) -> None:
        for page, snapshot in zip(self.pages, workspace.tabs, strict=True):
            page.mark_saved(snapshot)

    def swap_course(self, old: Course, new: Course | None) -> None:
        """If `old` is not among the workspace's own, `new` is added to them."""
        self.review()
        courses = [new if each is old else each for each in self.courses]
        is_own = any(each is old for each in self.courses)
        self.courses = tuple(filter(None, courses if is_own else [*courses, new]))
        self.present(new if self.course is old else self.course)

    def present(self, course: Course | None) -> None:
        self.course = course
        self.courses_changed.emit()

    # Work that is set aside.

    def lend(self, page: Tab) -> None:
        """Before a lesson, an example or a scene takes the tab over."""
        if self._is_work(page, now := page.snapshot()):
            self._set_aside[page].insert(0, now)
            if self._before_lecture is not None:
                self._before_lecture.setdefault(page, now)
        self._lent.add(page)
        self.set_aside_changed.emit()

    def waiting(self, page: Tab) -> Snapshot | None:
        """The latest of the tab's work that is set aside. A lecture's audience is not told."""
        is_told = self._before_lecture is None
        return next(iter(self._set_aside[page]), None) if is_told else None

    def go_back_to(self, work: Snapshot) -> None:
        """It stays set aside until it is on show, since its fit may be cancelled."""
        self.lend(page := self.page_of(work))
        self._set_aside[page].sort(key=lambda each: each is not work)
        page.begin_with(work)
        self.review()

    def reclaim(self, page: Tab) -> Tab:
        """Bring the tab to the front, with the user's work in it rather than a lesson."""
        if self._set_aside[page] and not self._is_work(page, page.snapshot()):
            self.go_back_to(self._set_aside[page][0])
        return self.bring(page)

    def discard(self, work: Snapshot) -> None:
        page = self.page_of(work)
        self._set_aside[page] = [each for each in self._set_aside[page] if each is not work]
        self.set_aside_changed.emit()

    def review(self) -> None:
        """A loan ends when the tab has new work, or its old work again, as after an undo."""
        for page in [*self._lent]:
            now, set_aside = page.snapshot(), self._set_aside[page]
            if not now.is_settled:
                continue
            if self._before_lecture is None:
                self._set_aside[page] = [each for each in set_aside if each.work != now.work]
            if self._is_work(page, now) or len(self._set_aside[page]) < len(set_aside):
                self._lent.remove(page)
        self.set_aside_changed.emit()

    def begin_lecture(self) -> None:
        self._before_lecture = {}
        self.set_aside_changed.emit()

    def end_lecture(self) -> None:
        displaced, self._before_lecture = self._before_lecture or {}, None
        for work in displaced.values():
            self.go_back_to(work)
        self.review()

    def _work_of(self, page: Tab) -> list[Snapshot]:
        now, set_aside = page.snapshot(), self._set_aside[page]
        return [now, *set_aside] if self._is_work(page, now) or not set_aside else set_aside

    def _is_work(self, page: Tab, now: Snapshot) -> bool:
        """Playing with a lesson or a scene is not, but opening data or taking a decision is."""
        if page not in self._lent:
            return now.is_own
        known = (*self._set_aside[page], *(s for course in self.courses for s in course.scenes))
        return now.substance not in (None, *(each.substance for each in known))
