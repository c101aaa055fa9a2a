"""The Outliers tab: drag points, and watch each loss refit."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from noisescope.app.regression.canvas import Canvas
from noisescope.app.regression.equations import headline
from noisescope.app.regression.legend import Legend
from noisescope.app.regression.points_dialog import PointsDialog
from noisescope.app.regression.scene import Data, Scene, data_in
from noisescope.app.regression.tray import Tray
from noisescope.app.widgets.controls import Choice, ElidedLabel, Fold, Slider, button, label
from noisescope.app.widgets.history import History
from noisescope.app.widgets.layouts import column, form, panel
from noisescope.app.widgets.messages import Remedy, explain
from noisescope.app.widgets.page import Claim, Page
from noisescope.engine.errors import InputError
from noisescope.engine.jobs import JobRunner
from noisescope.engine.phrases import counted
from noisescope.engine.progress import Progress
from noisescope.engine.regression import Fits, Points, fit_losses
from noisescope.engine.regression.fit import MAX_DEGREE
from noisescope.engine.regression.points import example_points, open_table
from noisescope.engine.tables import Question, Source, Table

_HINT = "Drag any point. Double-click to add one, and right-click to remove one."


class OutliersTab(Page):
    title = "Outliers"
    history: History[Scene]

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self._fitting, self._reading = self.lanes = [jobs.new_lane(), jobs.new_lane()]
        self.history = History(_example())
        self.fits: Fits | None = None
        self._shown: Data | None = None
        self.canvas, self.legend = Canvas(), Legend()
        self.tray = Tray(self.canvas)
        self.name = ElidedLabel()
        self.open_button = button("Open a table…", "CSV, Excel, JSON or Parquet", self.browse)
        self.x_column, self.y_column = (
            Choice("x", "The column for x"),
            Choice("y", "The column for y"),
        )
        self.preview_button = button(
            "How it is read…", "Sheet, header, decimal mark and dates", self._review, "quiet"
        )
        self._columns = panel(
            column(form(("x", self.x_column), ("y", self.y_column)), self.preview_button)
        )
        self.reset_button = button(
            "Reset the points", "Put every point back where it was", self._reset
        )
        self.degree = Slider("Degree", "1 is a line, 2 a parabola", range(MAX_DEGREE + 1))
        self.more = Fold("More", "The curve's degree", self.degree)

        sidebar = column(
            *(label("Data", "heading"), self.name, self.open_button, self._columns, 10),
            *(label("Add an outlier", "heading"), self.tray, label(_HINT, "muted", wrap=True)),
            *(self.reset_button, 10, self.more, None),
        )
        self.arrange(sidebar, panel(column((self.canvas, 1), self.legend, 4, margin=6), "card"))
        self.canvas.moving.connect(lambda points: self._fit(points, self._fitting.follow))
        self.canvas.edited.connect(lambda points, gesture: self._edit(gesture, points=points))
        self.degree.moved.connect(self._set_degree)
        self.x_column.chosen.connect(self._change_columns)
        self.y_column.chosen.connect(self._change_columns)
        self._fitting.cancelled.connect(lambda: self._show_no_fit("The fit was cancelled."))
        self._reading.cancelled.connect(self._show_controls)
        self._show()

    @property
    def scene(self) -> Scene:
        return self.history.current

    @staticmethod
    def claim(source: Source, progress: Progress) -> Claim:
        return Claim.NONE if isinstance(source, Path) and source.is_dir() else Claim.POSSIBLE

    def examples(self) -> dict[str, Callable[[], None]]:
        return {"A line with two outliers": lambda: self._start(_example().data)}

    def browse(self) -> None:
        self.pick_files("Open a table of points", self.open)

    def step_history(self, direction: int) -> None:
        self.history.step(direction)
        self._show()

    # Opening.

    def open(self, sources: Sequence[Source]) -> None:
        if len(sources) > 1:
            self.problem.say("This tab shows one table at a time. Open just one file.")
            return
        source = sources[0]
        self._reading.replace(
            partial(open_table, source, None), partial(self._take, source), self.show_error
        )

    def _take(
        self, source: Source, table: Table, x: str | None = None, y: str | None = None
    ) -> None:
        def failed(error: Exception) -> None:
            self._show_controls()
            if isinstance(error, Question):
                self._ask(source, table, str(error), x, y)
            elif isinstance(error, InputError):
                ask = partial(self._ask, source, table, str(error), x, y)
                self.problem.say(
                    str(error), Remedy("Look at it…", "Preview the table and choose", ask)
                )
            else:
                self.show_error(error)

        self._reading.replace(lambda progress: data_in(source, table, x, y), self._start, failed)

    def _ask(
        self, source: Source, table: Table, question: str, x: str | None, y: str | None
    ) -> None:
        dialog = PointsDialog(self, self._reading, source, table, question, x, y)
        dialog.chosen.connect(self._start)
        dialog.open()

    def _review(self) -> None:
        data = self.scene.data
        if data.source and data.table:
            question = f"This is how {data.name} is read."
            self._ask(data.source, data.table, question, data.points.x_label, data.points.y_label)

    def _change_columns(self) -> None:
        data = self.scene.data
        if data.source and data.table:
            self._take(data.source, data.table, self.x_column.value, self.y_column.value)

    def _start(self, data: Data) -> None:
        self._reading.discard()
        self.problem.clear()
        self.history.start_over(Scene(data, data.points, self.scene.settings))
        self._show()

    # Editing and fitting.

    def _edit(self, gesture: object, **changes: Any) -> None:
        self.history.record(replace(self.scene, **changes), gesture)
        self._show()

    def _reset(self) -> None:
        self._edit(None, points=self.scene.data.points)

    def _set_degree(self) -> None:
        self._edit("degree", settings=replace(self.scene.settings, degree=self.degree.value))

    def _show(self) -> None:
        scene = self.scene
        is_new, self._shown = scene.data is not self._shown, scene.data
        if is_new:
            self._show_no_fit("Fitting…")
            self.caution.say("\n".join(scene.points.warnings))
        self.canvas.set_points(scene.points, reframe=is_new)
        self._show_controls()
        self._fit(scene.points, self._fitting.replace if is_new else self._fitting.follow)
        self.history_changed.emit()

    def _show_controls(self) -> None:
        scene, data = self.scene, self.scene.data
        edited = scene.points is not data.points
        self.name.setText(data.name)
        self.caption.setText(
            f"{data.name}: {counted(len(scene.points), 'point')}{', edited' * edited}"
        )
        self._columns.setVisible(data.table is not None)
        for choice, chosen in (
            (self.x_column, data.points.x_label),
            (self.y_column, data.points.y_label),
        ):
            choice.offer((name, name) for name in data.columns)
            choice.select(chosen)
        self.degree.select(scene.settings.degree)
        self.reset_button.setEnabled(edited)

    def _fit(self, points: Points, submit: Callable[..., None]) -> None:
        settings = self.scene.settings

        def work(progress: Progress) -> tuple[Fits, str]:
            progress.report("Fitting")
            fits = fit_losses(points.x, points.y, settings, progress)
            return fits, headline(fits, points)

        submit(
            work,
            lambda result: self._show_fits(points, *result),
            lambda error: self._show_no_fit(explain(error)),
        )

    def _show_fits(self, points: Points, fits: Fits | None, sentence: str) -> None:
        self.fits = fits
        self.canvas.set_fits(fits)
        self.legend.set_fits(fits, points)
        self.headline.setText(sentence)
        self.notes.set_notes([*points.notes, *points.warnings, *(fits.notes if fits else ())])

    def _show_no_fit(self, reason: str) -> None:
        self._show_fits(self.scene.points, None, reason)


def _example() -> Scene:
    points = example_points()
    return Scene(Data("Generated example", points), points)
