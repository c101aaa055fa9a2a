"""The shape that every tab has."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QMessageBox, QWidget

from noisescope.app.widgets.controls import file_dialogs
from noisescope.app.widgets.controls.basic import ElidedLabel
from noisescope.app.widgets.controls.choosers import Segments
from noisescope.app.widgets.controls.layouts import column, panel, row, scrolling, with_the_text
from noisescope.app.widgets.controls.message_slot import MessageSlot
from noisescope.app.widgets.controls.messages import MessageBar, explain, is_expected
from noisescope.app.widgets.page.headline import Headline
from noisescope.app.widgets.page.lecture_strip import LectureStrip
from noisescope.app.widgets.page.lesson_card import LessonCard
from noisescope.app.widgets.page.notes import Notes
from noisescope.app.widgets.page.tab import Tab
from noisescope.app.widgets.page.veil import Veil
from noisescope.app.widgets.theme import Space
from noisescope.engine import tables
from noisescope.engine.jobs import JobRunner
from noisescope.engine.lesson import Place
from noisescope.engine.progress import Progress

_SIDEBAR_LETTERS = 31


class Page(Tab):
    """Inputs on the left. On the right the answer, a row of views, the view, and messages."""

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__(jobs)
        self._saving = self.new_lane()
        self.headline, self.caption = Headline(), ElidedLabel(role="muted")
        self.caption.elide = Qt.TextElideMode.ElideRight
        self.views = Segments("Show this view (F6 for the next)", role="view")
        self.tools = row()  # At the far end of the row of views.
        self.problem = MessageBar()
        self.caution = MessageBar("caution")  # About the result, where `problem` is about input.
        self.notice = MessageBar("notice")  # What has just happened.
        self.card = LessonCard()
        self.place: Place | None = None  # In the lesson that the card shows.
        self.notes, self._stage, self.lecturing = Notes(), LectureStrip(), False
        self.card.steps.chosen.connect(lambda step: self.place and self.teach(self.place[0], step))
        self.card.closed.connect(self.close_lesson)
        self.caution.changed.connect(self._spare_the_room)

    def arrange(self, inputs: QLayout, action: QLayout, body: QWidget) -> None:
        """`action` is the one main action, which stays in sight under the inputs."""
        for each in (inputs, action):
            each.setContentsMargins(Space.NONE, Space.TIGHT, Space.CARD, Space.NONE)
        self._side = side = panel(column((scrolling(inputs), 1), action, Space.TIGHT))
        with_the_text(side, lambda x, _: side.setFixedWidth(_SIDEBAR_LETTERS * x))
        answer = column(self.headline, self.caption, spacing=Space.NONE)
        self._views_row = views = panel(row(self.views, None, self.tools))
        result = panel(column(answer, views, self.card, (body, 1)))
        self._veil = Veil(result)
        self._slot = MessageSlot(self, self.problem, self.notice, self.caution)
        self._slot.setLayout(row(self.notes.first))
        foot = row((self._slot, 1), self.notes.toggle)
        main = column((result, 1), self._stage, foot, spacing=Space.TIGHT)
        layout = row(side, (main, 1))
        layout.setContentsMargins(Space.WIDE, Space.USUAL, Space.WIDE, Space.NONE)
        self.setLayout(layout)

    def step_view(self, direction: int) -> None:
        self.views.step(direction)

    @property
    def is_stale(self) -> bool:
        return self._veil.is_drawn

    def set_stale(self, is_stale: bool) -> None:
        """Dim the result while it does not answer to the inputs."""
        self._veil.set_drawn(is_stale)

    # Lessons.

    def teach(self, key: str, step: str | None = None) -> None:
        steps = self.lessons()[key].steps
        place = key, step or next(iter(steps))
        self.making_way.emit()
        self.set_scene(steps[place[1]], place)
        self.taught.emit(place)

    def set_scene(self, scene: Any, place: Place) -> None:
        """Start a lesson's prepared scene, and call `show_lesson` once it is on show."""
        raise NotImplementedError

    def show_lesson(self, place: Place | None) -> None:
        self.place = place
        self.card.show_lesson(*(self.lessons().get(place[0]), place[1]) if place else (None, ""))
        self.make_room(self.lecturing and place is not None)

    def close_lesson(self) -> None:
        self.show_lesson(None)

    def stage(self, lecturing: bool) -> None:
        self.lecturing = lecturing
        self.card.stage(lecturing)
        self._stage.borrow(self.scene_controls() if lecturing else ())
        self.make_room(lecturing and self.place is not None)
        for part in (self._side, self._slot, self.notes.toggle):
            part.setVisible(not lecturing)

    def make_room(self, for_a_slide: bool) -> None:
        """A lesson in large type needs the height."""
        lesson = self.card.lesson
        self._views_row.setVisible(not for_a_slide)
        for part in (self.headline, self.caption):
            part.setVisible(not (for_a_slide and lesson and lesson.hides_headline))
        self._spare_the_room()

    def _spare_the_room(self) -> None:
        """A caution about a lesson's own data would only cover the slide."""
        if self.lecturing and self.place and self.caution.text:
            self.caution.clear()

    def scene_controls(self) -> Sequence[QWidget]:
        """Those in the sidebar that the present scene uses."""
        return ()

    # Messages and files.

    def show_error(self, error: BaseException) -> None:
        """The window itself speaks of an unexpected one, once it is logged."""
        text = explain(error)
        if is_expected(error):
            self.problem.say(text)

    def may_replace(self) -> bool:
        """False keeps what it shows, after asking about work that other data would displace."""
        return True

    def confirm_discarding(self, what: str) -> bool:
        question = (
            f"{what} have not been saved. Discard them? To keep them, cancel and choose File ▸ "
            "Save the workspace."
        )
        buttons = QMessageBox.StandardButton
        offered = buttons.Discard | buttons.Cancel, buttons.Cancel
        return QMessageBox.question(self, "Noisescope", question, *offered) == buttons.Discard

    def pick_files(
        self, title: str, then: Callable[[list[Path]], None], *, many: bool = False
    ) -> None:
        kinds = f"Tables ({' '.join(f'*{suffix}' for suffix in tables.SUFFIXES)});;All files (*)"
        if many:
            paths = file_dialogs.ask_files(self, title, kinds)
        else:
            paths = [*filter(None, [file_dialogs.ask_file(self, title, kinds)])]
        if paths:
            then(paths)

    def export(self, name: str, write: Callable[[Path, Progress], None], *kinds: str) -> None:
        """Ask where to save what `name` says, and do so. `kinds` are suffixes."""
        if path := file_dialogs.ask_target(self, f"Save the {name}", name, *kinds):
            self.save_file(write, path)

    def save_file(
        self,
        write: Callable[[Path, Progress], None],
        path: Path,
        then: Callable[[Path], None] = lambda path: None,
        say: Callable[[str], None] | None = None,
    ) -> None:
        """Write a file off the GUI thread, and say how it went. `then` and `say` follow success."""

        def saved(_: None) -> None:
            (say or self.notice.say)(f"Saved {path}.")
            then(path)

        # A lane keeps only its newest waiting job, so a queue could lose a file.
        if self._saving.busy:
            self.problem.say(f"{path.name} was not saved: wait until the last file is written.")
        else:
            self.problem.clear()
            self._saving.follow(partial(write, path), saved, self.show_error)
