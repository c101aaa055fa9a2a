"""The list of a course's slides, from which any is shown."""

from PySide6.QtCore import Qt, Signal, SignalInstance
from PySide6.QtWidgets import QDialog, QListWidget, QWidget

from noisescope.app.shell.lecture.mode import Lecture
from noisescope.app.shell.lecture.syllabus import Syllabus
from noisescope.app.shell.workspace.session import Session
from noisescope.app.widgets.controls.basic import button
from noisescope.app.widgets.controls.choosers import Choice
from noisescope.app.widgets.controls.layouts import column, panel, row
from noisescope.app.widgets.theme import Space
from noisescope.engine.workspace.courses import Course, built_in_courses


class ContentsDialog(QDialog):
    edit_asked, handout_asked = Signal(Course), Signal(Course)

    def __init__(
        self, parent: QWidget, session: Session, syllabus: Syllabus, lecture: Lecture
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Contents")
        self._syllabus, self._lecture = syllabus, lecture
        self._courses = *built_in_courses(), *session.courses
        titles = enumerate(each.title for each in self._courses)
        self.choice, self.list = Choice("Course", "The course to list", titles), QListWidget()
        self.choice.select(next(n for n, c in enumerate(self._courses) if c is lecture.course))
        self.list.setAccessibleName("Slides")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        tip = "Reorder, drop and add slides, and write your own text"
        self.edit_button = button("Edit a copy…", tip, lambda: self._hand_over(self.edit_asked))
        tip = "Every slide with its text, as a PDF"
        self.handout_button = button("Handout…", tip, lambda: self._hand_over(self.handout_asked))
        self.show_button = button("Present", "From this slide on", self._present, "primary")
        self.show_button.setDefault(True)
        cancel = button("Close", "Stay where you are", self.reject)
        self.setLayout(
            column(
                *(self.choice, (panel(column(self.list, margin=Space.TIGHT), "card"), 1)),
                row(self.edit_button, self.handout_button, None, cancel, self.show_button),
                spacing=Space.CARD,
                margin=Space.WIDE,
            )
        )
        self.resize(70 * self.fontMetrics().horizontalAdvance("x"), round(0.85 * parent.height()))
        self.choice.chosen.connect(self._fill)
        self.list.itemDoubleClicked.connect(self._present)
        self._fill()
        self.list.setFocus()

    @property
    def course(self) -> Course:
        return self._courses[self.choice.currentIndex()]

    def _fill(self) -> None:
        """Each line begins with its number, so that typing the number goes to it."""
        course, lecture = self.course, self._lecture
        titles = (self._syllabus.words(slide).title for slide in course.slides)
        self.list.clear()
        self.list.addItems([f"{number}.  {title}" for number, title in enumerate(titles, 1)])
        self.list.setCurrentRow((course is lecture.course and lecture.place) or 0)
        is_own = self.choice.currentIndex() >= len(built_in_courses())
        self.edit_button.setText("Edit…" if is_own else "Edit a copy…")
        for each in (self.show_button, self.handout_button):
            each.setEnabled(bool(course.slides))

    def _present(self) -> None:
        course, place = self.course, self.list.currentRow()
        self.accept()
        self._lecture.set_on(True)
        self._lecture.show(course, place)

    def _hand_over(self, signal: SignalInstance) -> None:
        course = self.course
        self.accept()
        signal.emit(course)
