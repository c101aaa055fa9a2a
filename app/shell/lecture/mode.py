"""Lecture mode: the full screen, large type, few controls, and a clicker's two keys."""

from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMainWindow

from noisescope.app.shell.appearance import Appearance
from noisescope.app.shell.lecture.curtain import Curtain
from noisescope.app.shell.lecture.notes import PresenterNotes
from noisescope.app.shell.lecture.syllabus import Syllabus, Words
from noisescope.app.shell.workspace.session import Session
from noisescope.app.widgets.page.lesson_card import LessonCard
from noisescope.app.widgets.page.tab import Tab
from noisescope.engine.jobs import Lane
from noisescope.engine.lesson import Place
from noisescope.engine.phrases import quoted
from noisescope.engine.workspace.courses import Course, Slide, built_in_courses


class Lecture(QObject):
    """It steps through the lecturer's chosen course, or else that of the tab in front."""

    changed = Signal()

    def __init__(
        self,
        window: QMainWindow,
        session: Session,
        syllabus: Syllabus,
        appearance: Appearance,
        lane: Lane,
    ) -> None:
        super().__init__(window)
        self._window, self._session, self._syllabus = window, session, syllabus
        self._appearance, self._lane = appearance, lane
        self.is_on, self.caption = False, ""
        self._at: tuple[Course, int] | None = None
        self._is_showing = False  # The lesson that is being taught is a slide's own.
        self._before = window.windowState(), window.geometry()
        self.curtain, self.notes = Curtain(session.tabs), PresenterNotes(window)
        self.curtain.clicked.connect(partial(self.step, 1))
        syllabus.taught.connect(self._arrive)
        session.tabs.changed.connect(self.digress)
        session.courses_changed.connect(self._describe)
        for page in session.pages:
            page.opened.connect(self.digress)

    @property
    def course(self) -> Course:
        return self._session.course or built_in_courses()[self._session.tabs.index]

    @property
    def place(self) -> int | None:
        """In `course`. None before its first slide has been shown."""
        return self._at[1] if self._at and self._at[0] is self.course else None

    @property
    def is_asking(self) -> bool:
        return not self.curtain.isHidden()

    def set_on(self, is_on: bool) -> None:
        if is_on == self.is_on:
            return
        window, session, self.is_on = self._window, self._session, is_on
        self._before = (window.windowState(), window.geometry()) if is_on else self._before
        window.menuBar().setVisible(not is_on)
        if not (is_on and session.tabs.front is self._syllabus.board):
            session.tabs.uncover()
        session.tabs.header.setVisible(not is_on)
        # Large text and the sidebars never show together, which would stretch the window.
        self._appearance.set_lecturing(False)
        if is_on:
            session.begin_lecture()
            rehearse = partial(self._syllabus.rehearse, session.page)
            self._lane.replace(rehearse, lambda _: None, session.page.show_error)
        else:
            self._lane.discard()
            self.digress()
            session.end_lecture()
        for page in session.pages:
            page.stage(is_on)
        self._syllabus.board.card.stage(is_on)
        self._appearance.set_lecturing(is_on)
        if layout := window.layout():
            layout.activate()
        window.setWindowState(Qt.WindowState.WindowFullScreen if is_on else self._before[0])
        if window.windowState() == Qt.WindowState.WindowNoState:
            window.setGeometry(self._before[1])
        self.notes.hide()
        if is_on and self.notes.other_screen:
            self.notes.open()
        session.tabs.front.setFocus()
        self._describe()

    def step(self, direction: int) -> None:
        """Going back asks no question again."""
        if self.is_asking and direction > 0:
            self.curtain.ask("")
            self._describe()
            return
        place = 0 if self.place is None else self.place + direction
        if 0 <= place < len(self.course.slides):
            self.show(self.course, place, may_ask=direction > 0)

    def show(self, course: Course, place: int, *, may_ask: bool = True) -> None:
        slide, session = course.slides[place], self._session
        page = self._syllabus.page_of(slide)
        self._is_showing = True
        if slide.snapshot is not None:
            session.lend(page)
            page.restore(slide.snapshot)
            session.bring(page)
        elif self._syllabus.lesson_of(slide):
            self._syllabus.teach(slide.lesson, slide.step, slide.values)
        self._is_showing = False
        session.present(None if any(course is each for each in built_in_courses()) else course)
        self._at = course, place
        self._write(slide)
        self.curtain.ask(slide.question if may_ask and self.is_on else "")
        self._settle(page)

    def digress(self) -> None:
        """Something other than the slide is about to show. The next key goes on from the slide."""
        if not self._is_showing:
            self._write(Slide())
            self.curtain.ask("")
            self._describe()

    def _arrive(self, place: Place) -> None:
        """At a lesson that was picked from a menu, the gallery or its own row of steps."""
        if self._is_showing:
            return
        self.digress()
        slides, now = self.course.slides, self.place or 0
        if found := [n for n, each in enumerate(slides) if (each.lesson, each.step) == place]:
            self._at = self.course, min(found, key=lambda number: abs(number - now))
            self._write(slides[self._at[1]])
        self._settle(self._session.page)

    def _write(self, slide: Slide) -> None:
        front = self._session.tabs.front
        for card in self._session.tabs.findChildren(LessonCard):
            card.reword(*((slide.title, slide.text) if front.isAncestorOf(card) else (None, None)))

    def _settle(self, page: Tab) -> None:
        if self.is_on:
            page.stage(True)
            self._session.tabs.front.setFocus()  # Rather than whichever button comes first.
        self._describe()

    def _describe(self) -> None:
        self.caption = ""
        if self.is_on:
            course, place, words = self.course, self.place, self._syllabus.words
            self.caption = f"Page Down starts {quoted(course.title, 30)}. Ctrl+G lists slides."
            now, following = Words(course.title), course.slides[:1]
            if place is not None:
                self.caption = f"{course.title} · {place + 1} of {len(course.slides)}"
                now, following = words(course.slides[place]), course.slides[place + 1 : place + 2]
            coming = (
                f"Next: {words(following[0]).title}" if following else "This is the last slide."
            )
            self.notes.show_words(now, "Next: the answer" if self.is_asking else coming)
        self.changed.emit()
