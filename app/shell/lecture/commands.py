"""What the Lecture menu does with courses."""

from dataclasses import replace

from PySide6.QtWidgets import QInputDialog, QWidget

from noisescope.app.shell.lecture.contents import ContentsDialog
from noisescope.app.shell.lecture.editor import CourseEditor
from noisescope.app.shell.lecture.handout import Handout
from noisescope.app.shell.lecture.mode import Lecture
from noisescope.app.shell.lecture.syllabus import Syllabus
from noisescope.app.shell.status import StatusBar
from noisescope.app.shell.workspace.session import Session
from noisescope.app.widgets.controls import file_dialogs
from noisescope.engine.phrases import quoted
from noisescope.engine.storage import file_stems
from noisescope.engine.workspace.courses import MY_SCENES, Course, Slide, built_in_courses


class CourseCommands:
    def __init__(
        self,
        window: QWidget,
        session: Session,
        syllabus: Syllabus,
        lecture: Lecture,
        handout: Handout,
        status: StatusBar,
    ) -> None:
        self._window, self._session, self._syllabus = window, session, syllabus
        self._lecture, self._handout, self._status = lecture, handout, status

    def list_contents(self) -> None:
        dialog = ContentsDialog(self._window, self._session, self._syllabus, self._lecture)
        dialog.edit_asked.connect(self.edit)
        dialog.handout_asked.connect(self.save_handout)
        dialog.open()

    def edit(self, course: Course) -> None:
        """A built-in course stays as it is, and the edits go into a copy."""
        session = self._session
        is_new = not any(course is each for each in session.courses)
        draft = replace(course, title=f"{course.title} (my copy)") if is_new else course
        others = *session.courses, *built_in_courses()
        dialog = CourseEditor(self._window, self._syllabus, draft, others, is_new=is_new)

        def keep() -> None:
            session.swap_course(course, edited := dialog.course)
            session.present(edited)
            if edited:
                self._status.mention(f"F5 now presents {quoted(edited.title)}.")

        dialog.accepted.connect(keep)
        dialog.open()

    def keep_scene(self) -> None:
        """At the end of the lecturer's chosen course, or else of one that collects their scenes."""
        session, board = self._session, self._syllabus.board
        collected = (each for each in session.courses if each.title == MY_SCENES)
        course = session.course or next(collected, Course(MY_SCENES, ()))
        slide = Slide(snapshot=session.page.snapshot())
        if session.tabs.front is board:
            slide = Slide(lesson=board.place[0], step=board.place[1], values=board.values)
        usual = f"{session.page.title} {len(course.slides) + 1}"
        title, is_given = QInputDialog.getText(
            self._window, "Keep this scene", "Its title:", text=usual
        )
        if is_given:
            slides = *course.slides, replace(slide, title=title.strip() or usual)
            session.swap_course(course, replace(course, slides=slides))
            self._status.mention(
                f"Kept as slide {len(slides)} of {quoted(course.title)}, in the workspace."
            )

    def save_handout(self, course: Course) -> None:
        (name,) = file_stems("Handout,", [course.title])
        if course.slides and (
            path := file_dialogs.ask_target(self._window, "Save the handout", name, ".pdf")
        ):
            self._handout.make(course, path)

    def toggle_notes(self) -> None:
        notes = self._lecture.notes
        if notes.isVisible():
            notes.hide()
        else:
            notes.open()
