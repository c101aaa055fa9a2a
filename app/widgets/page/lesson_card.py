"""A lesson's text, formulas and steps, above the scene that it speaks of."""

from itertools import pairwise
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame

from noisescope.app.widgets.controls.basic import ElidedLabel, icon_button, label
from noisescope.app.widgets.controls.choosers import Segments
from noisescope.app.widgets.controls.formula import Formula
from noisescope.app.widgets.controls.layouts import clear, column, row
from noisescope.app.widgets.theme import Space
from noisescope.engine.lesson import Lesson


class LessonCard(QFrame):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self.lesson: Lesson[Any] | None = None
        self._own: tuple[str | None, str | None] = None, None
        self._is_lecturing = False
        self.title, self.text = ElidedLabel(role="heading"), label(wrap=True)
        self._caption = label(role="muted", wrap=True)
        self._formulas = column(spacing=Space.TIGHT)
        self.steps = Segments("Show this step of the lesson")
        self.close_button = icon_button("x-mark", "Close the lesson", self.closed.emit)
        self.tools = row()  # For a tab's own buttons.
        top = row(self.title, Space.USUAL, self.steps, None, self.tools, self.close_button)
        words = column(self.text, self._caption, None, spacing=Space.HAIR)
        formulas = column(None, self._formulas, None, spacing=Space.NONE)
        whole = column(top, row((words, 1), Space.CARD, formulas), spacing=Space.HAIR)
        self.setLayout(row(Space.TIGHT, (whole, 1), margin=Space.USUAL))
        self.setMinimumWidth(1)  # Half-way between two lessons, it would widen the window.
        self.hide()

    def show_lesson(self, lesson: Lesson[Any] | None, step: str = "") -> None:
        if lesson is not self.lesson:
            self.steps.offer(lesson.step_names if lesson else {})
            for pair in pairwise([self.close_button, *self.steps.buttons.values()]):
                self.setTabOrder(*pair)  # New buttons would come last in the whole window.
            clear(self._formulas)
            for latex in lesson.formulas if lesson else ():
                self._formulas.addWidget(Formula(latex), 0, Qt.AlignmentFlag.AlignHCenter)
        self.lesson = lesson
        self.steps.select(step)
        self._write()

    def reword(self, title: str | None, text: str | None) -> None:
        """A lecturer's own words. None leaves the lesson's."""
        self._own = title, text
        self._write()

    def stage(self, lecturing: bool) -> None:
        """The room is not shown the asides, which are in the presenter's notes."""
        self._is_lecturing = lecturing
        self._write()

    def _write(self) -> None:
        lesson, (title, text) = self.lesson, self._own
        self.title.setText(lesson.title if title is None and lesson else title or "")
        self.text.setText(lesson.text if text is None and lesson else text or "")
        self._caption.setText(lesson.caption if lesson and not self._is_lecturing else "")
        for each in (self.text, self._caption):
            each.setVisible(bool(each.text()))
        self.close_button.setVisible(not self._is_lecturing)
        self.setVisible(lesson is not None or bool(text))
