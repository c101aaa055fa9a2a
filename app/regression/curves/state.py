"""The state of the page of curves: the scene, its fits, and the way back."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from noisescope.app.widgets.history import History
from noisescope.engine.arrays import Ints
from noisescope.engine.jobs import Lane
from noisescope.engine.progress import Progress
from noisescope.engine.regression import Points, Settings
from noisescope.engine.regression.data.dataset import Dataset
from noisescope.engine.regression.data.generator import TRUE_CURVES, PointGenerator
from noisescope.engine.regression.diagnostics.headline import find
from noisescope.engine.regression.diagnostics.outcome import Outcome, examine
from noisescope.engine.regression.diagnostics.scene import CurveScene
from noisescope.engine.regression.explanations.equations import key_figures
from noisescope.engine.regression.explanations.panels import PANELS
from noisescope.engine.regression.fitting.fit import POLYNOMIAL
from noisescope.engine.regression.fitting.losses import LOSSES
from noisescope.engine.regression.fitting.nonlinear.curves import CURVES
from noisescope.engine.regression.lessons import example


class CurvesState(QObject):
    """`scene` runs ahead of `outcome` while a fit is under way.

    Changes with the same `gesture`, such as one slider's moves, undo as one.
    """

    started = Signal()  # Another scene is about to take the place of this one.
    changed = Signal(CurveScene, bool)  # Whether it has other data, and so needs other axes.
    fitted = Signal(Outcome)
    unfitted = Signal(str)  # Why there is no outcome.
    failed = Signal(Exception)

    def __init__(self, parent: QObject | None, lane: Lane) -> None:
        super().__init__(parent)
        self._lane = lane
        self.history = History(example())
        self.outcome: Outcome | None = None
        self._announced: Dataset | None = None
        self._last_panel = next(iter(PANELS))
        lane.cancelled.connect(lambda: self._drop_outcome("The fit was cancelled."))

    @property
    def scene(self) -> CurveScene:
        return self.history.current

    @property
    def is_own(self) -> bool:
        """Whether the points are the user's own work: opened, or edited."""
        return self.scene.edited or self.scene.data.source is not None

    @property
    def is_stale(self) -> bool:
        """Whether the outcome is for other points or settings than the scene's."""
        fitted = self.outcome.scene if self.outcome else self.scene
        return fitted.points is not self.scene.points or fitted.settings != self.scene.settings

    # Other points.

    def start(self, scene: CurveScene) -> None:
        self.started.emit()
        if scene.data.source in (None, self.scene.data.source):
            self.history.record(scene)
        else:
            self.history.start_over(scene)
        self._announced = None
        self.refresh()

    def open(self, data: Dataset) -> None:
        """σ and λ were in the old data's units, and a lesson's choices were for its own points."""
        before = self.scene
        if before.lesson is not None:
            self.start(CurveScene(data, data.points))
        else:
            is_same = data.source == before.data.source
            settings = replace(before.settings, sigma=None, ridge=0.0)
            view = replace(before.view, unlocked=False)
            if not is_same:
                settings = Settings(losses=settings.losses)
                view = replace(view, log_x=False, log_y=False)
            if data.by != before.data.by and (data.by or view.page == "groups"):
                view = replace(view, page="groups" if data.by else "fit", panel=None)
            scene = CurveScene(data, data.points, settings, view)
            if data.table is before.data.table and data.chosen.x == before.data.chosen.x:
                scene = scene.leaving_out_as(before)
            if is_same and data.by == before.data.by and before.data.group in data.groups:
                scene = scene.showing(before.data.group)
            self.start(scene)

    def generate(self, generator: PointGenerator, field: str) -> None:
        """`field` is the one of `generator` that the user changed."""
        data, settings = Dataset.generated(generator), self.scene.settings
        degree = TRUE_CURVES[generator.curve].degree
        view = self.scene.view
        if self.scene.data.generator is None:
            settings = Settings(degree, losses=settings.losses)
            view = replace(view, page="fit", log_x=False, log_y=False)
        elif field == "curve":
            settings = replace(settings, degree=degree, curve=POLYNOMIAL)
        self.history.record(CurveScene(data, data.points, settings, view), field)
        self.refresh()

    def show_group(self, group: str, **view: Any) -> None:
        scene = self.scene.showing(group)
        self.history.record(replace(scene, view=replace(scene.view, **view)), "group")
        self.refresh()

    # Edits.

    def drag(self, points: Points) -> None:
        """Fit the points of a drag that has not ended. The scene stays as it is."""
        work = partial(examine, replace(self.scene, points=points))
        self._lane.follow(work, self._take_outcome, self._fail)

    def set_points(self, points: Points, gesture: object = None) -> None:
        measured = self.scene.data.points  # Putting every row back leaves nothing edited.
        is_measured = points.x is measured.x and points.y is measured.y and points.left_out is None
        self._change(gesture, points=measured if is_measured else points)

    def reset_points(self) -> None:
        self.set_points(self.scene.data.points)

    def set_setting(self, field: str, value: Any) -> None:
        self._change(field, settings=replace(self.scene.settings, **{field: value}))

    def set_curve(self, curve: str) -> None:
        settings, view = self.scene.settings, self.scene.view
        ridge = settings.ridge if curve == POLYNOMIAL else 0.0
        wants_log = [key in CURVES and CURVES[key].log_axis for key in (settings.curve, curve)]
        if any(wants_log):
            view = replace(view, log_x=wants_log[1] and self.scene.points.x.min(initial=0) >= 0)
        settings = replace(settings, curve=curve, ridge=ridge, baseline=None)
        self._change(None, settings=settings, view=view)

    def leave_out(self, places: Ints, is_left_out: bool) -> None:
        self.set_points(self.scene.points.leaving_out(places, is_left_out))

    def set_view(self, **changes: Any) -> None:
        self._change(None, view=replace(self.scene.view, **changes))

    def show_page(self, page: str) -> None:
        view = self.scene.view
        self._last_panel = view.panel or self._last_panel
        if (view.page, view.panel) != (page, None):
            self.set_view(page=page, panel=None)

    def explain(self) -> None:
        """Open the panel that was last open."""
        if self.scene.view.panel is None:
            self.set_view(panel=self._last_panel)

    def select_loss(self, key: str) -> None:
        """A hidden one is shown as well."""
        view = replace(self.scene.view, focus=key)
        self._change(None, settings=self._showing(key, True), view=view)

    def show_loss(self, key: str, shown: bool) -> None:
        """The selection never rests on a hidden loss while another is shown."""
        settings, view = self._showing(key, shown), self.scene.view
        if settings.losses and view.focus not in settings.losses:
            view = replace(view, focus=settings.losses[-1])
        self._change(None, settings=settings, view=view)

    def _showing(self, key: str, shown: bool) -> Settings:
        settings = self.scene.settings
        losses = tuple(k for k in LOSSES if (shown if k == key else k in settings.losses))
        return replace(settings, losses=losses)

    def close_lesson(self) -> None:
        self._change(None, lesson=None)

    def step(self, direction: int) -> None:
        self.history.step(direction)
        self.refresh()

    def _change(self, gesture: object, **changes: Any) -> None:
        self.history.record(replace(self.scene, **changes), gesture)
        self.refresh()

    # Fitting.

    def refresh(self) -> None:
        """Announce the scene, and fit it."""
        scene, before = self.scene, self._announced
        is_new, self._announced = scene.data is not before, scene.data
        # While a generator's slider moves, the curves follow the points as they do in a drag.
        slides = (
            before is not None and before.name == scene.data.name and before.generator is not None
        )
        follows = slides or not is_new
        if not follows:
            self._drop_outcome("Fitting…")
        self.changed.emit(scene, is_new)
        submit = self._lane.follow if follows else self._lane.replace
        submit(partial(_examine_fully, scene), self._take_outcome, self._fail)

    def _take_outcome(self, outcome: Outcome) -> None:
        self.outcome = outcome
        self.fitted.emit(outcome)

    def _drop_outcome(self, reason: str) -> None:
        self.outcome = None
        self.unfitted.emit(reason)

    def _fail(self, error: Exception) -> None:
        self.outcome = None
        self.failed.emit(error)


def _examine_fully(scene: CurveScene, progress: Progress) -> Outcome:
    """With all that the texts will ask for, so that writing them costs the window no time."""
    outcome = examine(scene, progress)
    find(outcome)
    for fit in outcome.shown:
        key_figures(fit, outcome)
    return outcome
