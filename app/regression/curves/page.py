"""The page of curves: drag points, and watch each loss refit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from noisescope.app.regression.curves.inputs.opener import Opener
from noisescope.app.regression.curves.inputs.sidebar import Sidebar
from noisescope.app.regression.curves.state import CurvesState
from noisescope.app.regression.curves.views.fits import FitsView
from noisescope.app.widgets.controls.messages import Remedy
from noisescope.app.widgets.figures.menu import figures_in, save_figure_at_size
from noisescope.app.widgets.page.page import Page
from noisescope.app.widgets.page.tab import Claim
from noisescope.app.widgets.theme import Space
from noisescope.engine.jobs import JobRunner
from noisescope.engine.lesson import Lesson, Place
from noisescope.engine.progress import Progress
from noisescope.engine.regression.diagnostics.headline import Finding
from noisescope.engine.regression.diagnostics.hints import hint_for
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.diagnostics.scene import CurveScene
from noisescope.engine.regression.explanations.groups import fit_groups
from noisescope.engine.regression.lessons import example, lessons
from noisescope.engine.tables import Source

if TYPE_CHECKING:
    from noisescope.engine.regression.snapshot import OutliersSnapshot

_LOCKED = "Measurements are locked, so that a slip cannot change them."


class CurvesPage(Page):
    def __init__(self, jobs: JobRunner) -> None:
        super().__init__(jobs)
        self.state, self._reading = CurvesState(self, self.new_lane()), self.new_lane()
        self.history = self.state.history
        view = FitsView(self.state, self.new_lane(), self.new_lane())
        self.canvas, self.cards, self.panel = view.canvas, view.losses.cards, view.panel
        self._losses = view.losses
        self.equation, self.details = view.equation, view.details
        self._opener = Opener(self, self.state, self._reading)
        self.sidebar = Sidebar(self.state, self._opener, view, self.open, self._exports())
        self.tools.addSpacing(Space.PAGE)
        self.tools.addWidget(view.equation)
        self.arrange(self.sidebar.layout, self.sidebar.action, view.body)

        self.state.started.connect(self._start_over)
        self.state.changed.connect(self._show_scene)
        view.texts_due.connect(self._show_texts)
        for signal in (self.state.changed, view.texts_due, self.canvas.dragging_changed):
            signal.connect(self._dim_if_stale)
        self.sidebar.generator.changed.connect(lambda *_: self._reading.discard())
        self.canvas.refused.connect(self._offer_unlocking)
        self.state.refresh()

    @property
    def scene(self) -> CurveScene:
        return self.state.scene

    @property
    def outcome(self) -> Outcome | None:
        return self.state.outcome

    def claim(self, source: Source, progress: Progress) -> Claim:
        return Claim.NONE if isinstance(source, Path) and source.is_dir() else Claim.POSSIBLE

    def browse(self) -> None:
        self._opener.browse()

    def open(self, sources: Sequence[Source]) -> None:
        if len(sources) > 1:
            self.problem.say("This tab shows one table at a time. Open just one file.")
        else:
            self._opener.open(sources[0])

    def step_history(self, direction: int) -> None:
        self.state.step(direction)

    def open_example(self) -> None:
        self.making_way.emit()
        self.state.start(example())

    def lessons(self) -> Mapping[str, Lesson[CurveScene]]:
        return lessons()

    def set_scene(self, scene: CurveScene, place: Place) -> None:
        self.state.start(replace(scene, lesson=place))

    def close_lesson(self) -> None:
        self.state.close_lesson()

    def restore(self, snapshot: "OutliersSnapshot") -> None:
        self.state.start(snapshot.curves)
        self.canvas.set_frame(*(snapshot.frame or snapshot.curves.frame))

    def read_again(self, paths: Sequence[Path]) -> None:
        self._opener.read_again()

    def make_room(self, for_a_slide: bool) -> None:
        super().make_room(for_a_slide)
        is_explaining = for_a_slide and self.scene.view.panel is not None
        if is_explaining != self.panel.choice.isHidden():
            for part in (self._losses, self.panel.choice):
                part.setVisible(not is_explaining)

    def scene_controls(self) -> Sequence[QWidget]:
        return self.sidebar.scene_controls()

    def _exports(self) -> dict[str, Callable[[], None]]:
        return {
            "The table, with its fits…": lambda: self.export(
                "fits", partial(_write_fits, self.scene), ".xlsx", ".csv"
            ),
            "Report…": lambda: self.export(
                "report", partial(_write_report, self.scene), ".pdf", ".html"
            ),
            "The plot, at a size…": self._save_plot,
        }

    def _save_plot(self) -> None:
        for first in figures_in(self)[:1]:
            save_figure_at_size(first)

    def _offer_unlocking(self) -> None:
        unlock = Remedy("Edit the points", "Allow adding and moving points", self._unlock)
        self.notice.say(_LOCKED, unlock)

    def _unlock(self) -> None:
        self.state.set_view(unlocked=True)

    def _start_over(self) -> None:
        self._reading.discard()
        self.problem.clear()
        self.notice.clear()

    def _show_scene(self, scene: CurveScene, is_new: bool) -> None:
        if is_new:
            self._warn(scene)
        if self.notice.text == _LOCKED and not scene.is_locked:
            self.notice.clear()
        self.show_lesson(scene.lesson)
        self.history_changed.emit()

    def _warn(self, scene: CurveScene) -> None:
        texts, remedy = scene.points.warnings, None
        if hint := hint_for(scene.data):
            act = partial(self._opener.use_columns, hint.columns)
            texts, remedy = (*texts, hint.text), Remedy(hint.action, "As under More columns", act)
        self.caution.say("\n".join(texts), remedy)

    def _dim_if_stale(self) -> None:
        self.set_stale(self.state.is_stale and not self.canvas.dragging)

    def _show_texts(self, finding: Finding) -> None:
        self.headline.setText(finding.headline)
        self.caption.setText(finding.caution)
        if not self.canvas.dragging:
            points, found = self.scene.points, self.outcome.fits.notes if self.outcome else ()
            is_all = self.scene.view.in_front == "groups"
            drawn = self.canvas.axes.notes(self.scene.every_point if is_all else points)
            self.notes.set_notes([*drawn, *points.notes, *points.warnings, *found])


def _write_fits(scene: CurveScene, path: Path, progress: Progress) -> None:
    from noisescope.engine.regression.export.table import export_fits  # Late, for a quick start.

    export_fits(fit_groups(scene, progress), path, progress)


def _write_report(scene: CurveScene, path: Path, progress: Progress) -> None:
    from noisescope.app.report.saving import save_document
    from noisescope.engine.regression.export.report import fit_report

    save_document(fit_report(fit_groups(scene, progress)), path, progress)
