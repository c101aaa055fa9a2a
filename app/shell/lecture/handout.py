"""A course as a PDF. Its slides are shown in turn, since only the tabs can draw their scenes."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from noisescope.app.report.handout import Sheet, handout_pdf
from noisescope.app.shell.appearance import Appearance
from noisescope.app.shell.lecture.mode import Lecture
from noisescope.app.shell.lecture.syllabus import Syllabus
from noisescope.app.shell.status import StatusBar
from noisescope.app.shell.workspace.session import Session
from noisescope.app.widgets.controls.formula import typeset
from noisescope.app.widgets.page.headline import Headline
from noisescope.app.widgets.page.lesson_card import LessonCard
from noisescope.engine.jobs import Lane
from noisescope.engine.storage import save
from noisescope.engine.workspace.courses import Course

_LOOK_MS = 30
_WIDEST = 1600  # Pixels, which is some 230 to the inch on paper.


class Handout(QObject):
    """Leaving lecture mode gives it up."""

    def __init__(
        self,
        session: Session,
        syllabus: Syllabus,
        lecture: Lecture,
        appearance: Appearance,
        status: StatusBar,
        lane: Lane,
    ) -> None:
        super().__init__(lecture)
        self._session, self._syllabus, self._lecture = session, syllabus, lecture
        self._appearance, self._status, self._lane = appearance, status, lane
        self._timer = QTimer(self, interval=_LOOK_MS)
        self._timer.timeout.connect(self._look)
        self._sheets: list[Sheet] = []
        self._was_idle = False
        self._course, self._path, self._was_on = Course("", ()), Path(), False

    @property
    def is_running(self) -> bool:
        return self._timer.isActive()

    def make(self, course: Course, path: Path) -> None:
        self._course, self._path, self._sheets = course, path, []
        self._was_on = self._lecture.is_on
        self._appearance.set_printing(True)
        self._lecture.set_on(True)
        self._lecture.show(course, 0, may_ask=False)
        self._timer.start()

    def _look(self) -> None:
        lecture, course = self._lecture, self._course
        if not lecture.is_on or lecture.course is not course:
            self._stop()
            self._status.mention("The handout was cancelled.")
        elif lecture.place != len(self._sheets):
            lecture.show(course, len(self._sheets), may_ask=False)
        elif self._status.is_busy or not self._was_idle:  # Layouts settle between two looks.
            self._was_idle = not self._status.is_busy
        else:
            self._was_idle = False
            self._sheets.append(self._sheet())
            if len(self._sheets) == len(course.slides):
                self._stop()
                self._save()

    def _sheet(self) -> Sheet:
        """The picture is of all that lies under the slide's words, which are set as text."""
        slide, front = self._course.slides[len(self._sheets)], self._session.tabs.front
        words, part = self._syllabus.words(slide), front.rect()
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        shown = [each for each in front.findChildren(QWidget) if each.isVisible()]
        headline = "".join(each.text() for each in shown if isinstance(each, Headline))
        for each in shown:
            if isinstance(each, Headline | LessonCard):
                part.setTop(max(part.top(), each.mapTo(front, QPoint(0, each.height())).y()))
            if isinstance(each, LessonCard) and slide.text is None and each.lesson:
                words = replace(words, text=each.lesson.text, formulas=each.lesson.formulas)
        image = front.grab(part).toImage()
        if image.width() > _WIDEST:
            image = image.scaledToWidth(_WIDEST, Qt.TransformationMode.SmoothTransformation)
        formulas = tuple(map(typeset, words.formulas))
        return Sheet(words.title, slide.question, words.text, formulas, headline, image)

    def _stop(self) -> None:
        self._timer.stop()
        self._appearance.set_printing(False)
        self._lecture.set_on(self._was_on and self._lecture.is_on)

    def _save(self) -> None:
        title, sheets, path = self._course.title, self._sheets, self._path
        self._sheets = []
        self._lane.follow(
            lambda progress: save(path, handout_pdf(title, sheets, progress)),
            lambda _: self._status.mention(f"Saved {path}."),
            self._session.page.show_error,
        )
