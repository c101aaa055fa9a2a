"""Every lesson of every tab, by its key: a scene in the tab, or a demonstration on the board."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Signal

from noisescope.app.shell.lecture.blackboard import Blackboard
from noisescope.app.shell.workspace.session import Session
from noisescope.app.widgets.controls.formula import typeset
from noisescope.app.widgets.page.tab import Tab
from noisescope.engine.demonstration import Demonstration, Values
from noisescope.engine.lesson import DEMONSTRATIONS, Lesson, Listing, listings
from noisescope.engine.progress import Progress
from noisescope.engine.workspace.courses import Slide, built_in_courses


@dataclass(frozen=True)
class Words:
    title: str
    text: str = ""
    notes: str = ""
    formulas: tuple[str, ...] = ()


class Syllabus(QObject):
    taught = Signal(object)  # A place in a lesson, however it was asked for.

    def __init__(self, session: Session, board: Blackboard) -> None:
        super().__init__(session)
        self._session, self.board = session, board
        self._pages = {key: page for page in session.pages for key in self.listings(page)}
        for page in session.pages:
            page.taught.connect(self.taught)
        board.step_asked.connect(self.teach)

    def listings(self, page: Tab) -> dict[str, Listing]:
        """In the order of the tab's course. It does not wait for the scenes to be made."""
        found = listings(page.lessons_file) | listings(DEMONSTRATIONS + page.lessons_file)
        course = built_in_courses()[self._session.pages.index(page)]
        return {slide.lesson: found[slide.lesson] for slide in course.slides}

    def lessons(self, page: Tab) -> Mapping[str, Lesson[Any]]:
        return {**page.lessons(), **page.demonstrations()}

    def lesson_of(self, slide: Slide) -> Lesson[Any] | None:
        """None for a scene, and for a lesson of another release that this one lacks."""
        page = self._pages.get(slide.lesson)
        lesson = page and self.lessons(page)[slide.lesson]
        return lesson if lesson and slide.step in lesson.steps else None

    def page_of(self, slide: Slide) -> Tab:
        if slide.snapshot is not None:
            return self._session.page_of(slide.snapshot)
        return self._pages.get(slide.lesson, self._session.page)

    def words(self, slide: Slide) -> Words:
        usual = Words(slide.lesson or "A scene")
        if lesson := self.lesson_of(slide):
            title = " · ".join(filter(None, [lesson.title, lesson.step_names.get(slide.step)]))
            usual = Words(title, lesson.text, lesson.caption, lesson.formulas)
        return Words(
            usual.title if slide.title is None else slide.title,
            usual.text if slide.text is None else slide.text,
            usual.notes if slide.notes is None else slide.notes,
            usual.formulas,
        )

    def teach(self, key: str, step: str | None = None, values: Values | None = None) -> None:
        page = self._session.bring(self._pages[key])
        if key in page.lessons():
            page.teach(key, step)
            return
        lesson = page.demonstrations()[key]
        place = key, step or next(iter(lesson.steps))
        self.board.show_lesson(lesson, place, page, values or {})
        self._session.tabs.cover_with(self.board)
        self.taught.emit(place)

    def prepare(self, progress: Progress) -> None:
        """On a worker. Scenes and formulas are kept once made, and making them would stall."""
        for page in self._session.pages:
            for lesson in self.lessons(page).values():
                for latex in lesson.formulas:
                    progress.check()
                    typeset(latex)

    def rehearse(self, first: Tab, progress: Progress) -> None:
        """On a worker: all that slides would otherwise work out while the room waits."""
        for page in sorted(self._session.pages, key=lambda each: each is not first):
            page.rehearse(progress)
            for lesson in page.demonstrations().values():
                each: Demonstration
                for each in lesson.steps.values():
                    progress.check()
                    each.draw(each.start)
