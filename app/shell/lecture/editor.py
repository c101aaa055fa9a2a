"""A lecturer's own course: its slides' order, and their words."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QDialog,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QMessageBox,
    QPlainTextEdit,
    QWidget,
)

from noisescope.app.shell.lecture.syllabus import Syllabus
from noisescope.app.widgets.controls.basic import (
    add_command,
    button,
    describe,
    label,
    line_edit,
    menu_button,
    menu_text,
)
from noisescope.app.widgets.controls.layouts import column, panel, row
from noisescope.app.widgets.theme import Space
from noisescope.engine.workspace.courses import Course, Slide

_PLACE = Qt.ItemDataRole.UserRole
_MOST_LETTERS = 500  # Of a slide's text. More would leave no room for its figure.


class CourseEditor(QDialog):
    """Slides can be added from the courses `others`. Once accepted, `course` is None if deleted."""

    def __init__(
        self,
        parent: QWidget,
        syllabus: Syllabus,
        course: Course,
        others: Sequence[Course],
        *,
        is_new: bool,
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Edit the course")
        self._syllabus, self._slides, self._is_deleted = syllabus, list[Slide](), False
        self.name, self.list = line_edit("Course", "The course's title"), QListWidget()
        self.name.setText(course.title)
        self.list.setAccessibleName("Slides")
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.title = line_edit("Title", "The slide's title")
        self.question = line_edit("Question", "Shown alone, until the next key", "Optional")
        self.text, self.notes = _box("Text", "What the room reads"), _box("Notes", "For you alone")
        self.warning = label(role="error", wrap=True)
        fields = {"TITLE": self.title, "ASK FIRST": self.question, "TEXT": self.text}
        fields["PRESENTER'S NOTES"] = self.notes
        captioned = (
            part for text, each in fields.items() for part in (label(text, "section"), each)
        )
        self._fields = panel(column(*captioned, self.warning, spacing=Space.TIGHT))

        self.up_button = button("Up", "Show it earlier", partial(self._move, -1))
        self.down_button = button("Down", "Show it later", partial(self._move, 1))
        self.remove_button = button("Drop", "Take it out of this course", self._drop)
        self.add_button = menu_button("Add", "A slide of any course, or a scene that you kept", {})
        self.add_button.setProperty("role", "wide-menu")
        for other in (each for each in others if each.slides):
            self._offer(self.add_button.menu().addMenu(menu_text(other.title)), other)
        self.delete_button = button("Delete the course", "With any scenes in it", self._delete)
        self.accept_button = button("Done", "Keep it in the workspace", self.accept, "primary")
        tools = self.up_button, self.down_button, self.remove_button, self.add_button
        listed = panel(column(self.list, margin=Space.TIGHT), "card")
        left = column(self.name, (listed, 1), row(*tools, None, spacing=Space.TIGHT))
        cancel = button("Cancel", "Change nothing", self.reject)
        self.setLayout(
            column(
                (row((left, 1), (self._fields, 1), spacing=Space.WIDE), 1),
                row(self.delete_button, None, cancel, self.accept_button),
                spacing=Space.CARD,
                margin=Space.WIDE,
            )
        )
        self.delete_button.setVisible(not is_new)
        self.resize(parent.size() * 0.85)
        self.list.currentRowChanged.connect(self._show)
        for name in ("title", "question", "text", "notes"):
            getattr(self, name).textChanged.connect(partial(self._take, name))
        for slide in course.slides:
            self._add(slide)
        self.list.setCurrentRow(0)
        self._show()

    @property
    def course(self) -> Course | None:
        items = map(self.list.item, range(self.list.count()))
        slides = tuple(self._slides[item.data(_PLACE)] for item in items)
        return None if self._is_deleted else Course(self.name.text().strip() or "Untitled", slides)

    def _offer(self, menu: QMenu, other: Course) -> None:
        for slide in other.slides:
            add_command(
                menu, menu_text(self._syllabus.words(slide).title), partial(self._add, slide)
            )

    def _add(self, slide: Slide) -> None:
        item = QListWidgetItem(self._syllabus.words(slide).title)
        item.setData(_PLACE, len(self._slides))
        self._slides.append(slide)
        self.list.insertItem(self.list.currentRow() + 1, item)
        self.list.setCurrentItem(item)

    def _drop(self) -> None:
        self.list.takeItem(self.list.currentRow())
        self._show()

    def _move(self, by: int) -> None:
        place = self.list.currentRow()
        if place >= 0 and 0 <= place + by < self.list.count():
            self.list.insertItem(place + by, self.list.takeItem(place))
            self.list.setCurrentRow(place + by)

    def _delete(self) -> None:
        buttons, question = QMessageBox.StandardButton, "Delete this course, and any scenes in it?"
        offered = buttons.Yes | buttons.Cancel, buttons.Cancel
        if QMessageBox.question(self, "Noisescope", question, *offered) == buttons.Yes:
            self._is_deleted = True
            self.accept()

    def _show(self) -> None:
        item = self.list.currentItem()
        slide = self._slides[item.data(_PLACE)] if item else Slide("")
        words = self._syllabus.words(slide)
        self._fields.setEnabled(item is not None)
        for line, text in ((self.title, words.title), (self.question, slide.question)):
            with QSignalBlocker(line):
                line.setText(text)
                line.setCursorPosition(0)
        for box, text in ((self.text, words.text), (self.notes, words.notes)):
            with QSignalBlocker(box):
                box.setPlainText(text)
        self._warn()

    def _take(self, name: str, *_: object) -> None:
        if item := self.list.currentItem():
            field, place = getattr(self, name), item.data(_PLACE)
            typed = field.toPlainText() if isinstance(field, QPlainTextEdit) else field.text()
            self._slides[place] = replace(self._slides[place], **{name: typed})
            item.setText(self._syllabus.words(self._slides[place]).title)
            self._warn()

    def _warn(self) -> None:
        is_long = len(self.text.toPlainText()) > _MOST_LETTERS
        self.warning.setText("So long a text leaves little room for the figure." if is_long else "")


def _box(name: str, tip: str) -> QPlainTextEdit:
    box = QPlainTextEdit(tabChangesFocus=True)
    box.setProperty("role", "field")
    describe(box, name, tip)
    return box
