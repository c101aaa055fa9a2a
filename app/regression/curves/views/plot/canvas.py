"""The plot of points and fits, and the edits that can be made on it."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QMouseEvent

from noisescope.app.regression.curves.views.plot.density import MOST_DOTS, density
from noisescope.app.widgets import theme
from noisescope.app.widgets.figures.drawing import Key
from noisescope.app.widgets.plots.plot import Plot
from noisescope.engine.arrays import Floats, Ints, Mask
from noisescope.engine.chart import Limits, Series, floats
from noisescope.engine.document import shortened
from noisescope.engine.regression import Points
from noisescope.engine.regression.diagnostics.axes import Axes
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.diagnostics.scene import CurveScene
from noisescope.engine.regression.explanations import fit_chart
from noisescope.engine.regression.explanations.equations import fit_in_words
from noisescope.engine.regression.fitting.losses import LOSSES
from noisescope.engine.regression.fitting.nonlinear.curves import CURVES

NONE = np.zeros(0, np.int64)
_REACH = 14  # How near, in pixels, the mouse must be to pick a point up.
_WAIT_FOR_FIT_MS = 25


class Canvas(Plot):
    """`moving` follows a drag; `edited` ends it, or any other change, with a key for undoing.

    `refused` is sent when the user tries to change measurements that are locked.
    """

    moving = Signal(Points)
    edited = Signal(Points, object)
    refused = Signal()
    dragging_changed = Signal(bool)
    selection_changed = Signal()
    reframed = Signal()

    def __init__(self, scene: CurveScene) -> None:
        super().__init__("Points and fits")
        self.scene, self.points, self.axes = scene, scene.points, Axes()
        self.end_labels = fit_chart.TRUTH, *(loss.label for loss in LOSSES.values())
        self.selected = self._isolated = NONE
        self._outcome: Outcome | None = None
        self._overlay: tuple[Series, ...] = ()
        self._box_marks: tuple[Series, ...] = ()
        self._pressed_a_point = False
        self._before_drag: Points | None = None
        self._picked_up, self._grip = self.points, QPointF()
        # A quick fit arrives in time to be painted with the point that moved, which saves a paint.
        self._late = QTimer(self, singleShot=True, interval=_WAIT_FOR_FIT_MS)
        self._late.timeout.connect(self._redraw)

    def set_scene(self, scene: CurveScene, is_new: bool) -> None:
        """The axes move only for new data or a new scale, and so hold still through any editing."""
        before, self.scene, self.title = self.scene, scene, shortened(scene.data.group)
        if is_new:
            self._outcome, self._overlay, self.selected = None, (), NONE
        if is_new or scene.points is not (self._before_drag if self.dragging else self.points):
            self._set_points(scene.points)
        if is_new or scene.axes != before.axes:
            self._set_axes(scene.axes)
            self.set_frame(*scene.frame)

    def _set_points(self, points: Points) -> None:
        self._end_drag()
        if len(points) != len(self.points):
            self.selected = self._isolated = NONE
        self.points = points

    def _set_axes(self, axes: Axes) -> None:
        self.axes, (x, y) = axes, axes.titled(self.points, self.limits)
        self.title_axes(x.title, y.title, x.scale, y.scale)

    def set_outcome(self, outcome: Outcome | None) -> None:
        self._outcome = outcome
        if outcome is not None and self.points.also_labels and not self.dragging:
            is_first = not self.axes.slopes and self.limits == self.scene.frame
            self._set_axes(self.scene.axes.adjusted_by(outcome.focus))
            if is_first:
                self.show_all()
        self._redraw()

    @property
    def is_locked(self) -> bool:
        return self.scene.is_locked

    @property
    def is_outlier(self) -> Mask:
        """The fit may be a step behind. Points are added at the end, but removed anywhere."""
        missing = -1 if self._outcome is None else len(self.points) - len(self._outcome.is_outlier)
        if self._outcome is None or missing < 0:
            return np.zeros(len(self.points), bool)
        return (
            np.pad(self._outcome.is_outlier, (0, missing)) if missing else self._outcome.is_outlier
        )

    def set_overlay(self, overlay: tuple[Series, ...]) -> None:
        if overlay or self._overlay:
            self._overlay = overlay
            self._redraw()

    def _redraw(self) -> None:
        self._late.stop()
        outcome, points, fit = self._outcome, self.points, fit_chart.focused_fit(self._outcome)
        far, changed = self.is_outlier, self.scene.data.changed(points)
        if not self.dragging:
            self._shade_density(NONE)
        if self.axes.slopes:
            points = replace(points, y=self.axes.heights(points))
        series, view = list(self._overlay), self.scene.view
        if outcome is not None:
            if fit and (view.band or view.in_front == "parameters"):
                series.insert(0, fit_chart.band(outcome, self.axes, self.limits[0]))
            series += [fit_chart.sticks(points, fit)] if fit and outcome.scene.view.sticks else []
            series += fit_chart.curves(outcome, self.axes, self.limits[0])
        held, dotted = fit_chart.selection(points, self.selected), points
        if len(points) > MOST_DOTS:
            special = np.flatnonzero(changed | points.is_left_out), self.selected
            some = np.unique(
                np.concatenate([self._isolated, *(s[: fit_chart.MOST_MARKS] for s in special)])
            )
            dotted, far, changed = points.take(some), far[some], changed[some]
        ordinary, *marks = fit_chart.dots(dotted, far, changed, len(points), outcome)
        # A few points show best on top of the curves, and a cloud would bury them.
        series.insert(len(series) if len(points) < 120 else 0, ordinary)
        self.draw(*map(self.axes.drawn, (*series, *marks, held)), *self._box_marks)

    def _shade_density(self, lifted: Ints) -> None:
        shades = far = None
        if len(self.points) > MOST_DOTS:
            hidden = self.points.is_left_out.copy()
            hidden[lifted] = True
            placed = self.axes.place(self.points)
            shades, far, self._isolated = density(placed, hidden, self.is_outlier, self.limits)
        self.shade(shades, "ink", smooth=False, flagged=far)

    # As a figure.

    def captions(self) -> tuple[tuple[Key, ...], str]:
        outcome, drawn = self._outcome, {each.label for each in self.series if len(each.x)}
        keys = (
            Key(fit.loss.label, fit.loss.tone, details=fit_in_words(fit, outcome))
            for outcome in filter(None, [outcome])
            for fit in outcome.shown
        )
        meanings = {
            "band": "The band is at 95%.",
            "outliers": "Rings are outliers, at a false discovery rate of 1%.",
            "left out": "Crosses were left out of the fit.",
            "changed": "Diamonds were added or moved by hand.",
        }
        texts = [text for mark, text in meanings.items() if mark in drawn]
        return tuple(keys), " ".join([*texts, *self.axes.captions(self.points)])

    def event(self, event: QEvent) -> bool:
        """A right click on a point removes it, and must not then open the menu as well."""
        if isinstance(event, QMouseEvent) and event.isBeginEvent():
            self._pressed_a_point = self.point_at(event.position()) is not None
        elif isinstance(event, QContextMenuEvent):
            by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
            if self.dragging or (by_mouse and self._pressed_a_point):
                return True
        return super().event(event)

    # The view.

    def zoom(self, pixel: QPointF, factor: float) -> None:
        """About a pixel, within the range that the numbers can resolve."""
        limits = [
            (centre + factor * (low - centre), centre + factor * (high - centre))
            for centre, (low, high) in zip(self.to_data(pixel), self.limits, strict=True)
        ]
        widest = (80 if is_log else 1e90 for is_log in (self.axes.log_x, self.axes.log_y))
        pairs = zip(limits, widest, strict=True)
        if all(
            1e-11 * max(abs(high), most < 99) < high - low < most for (low, high), most in pairs
        ):
            self.set_frame(*limits)

    def show_all(self) -> None:
        self.set_frame(*self.axes.around(self.points))

    def set_frame(self, x: Limits, y: Limits) -> None:
        self.set_limits(x, y)
        self._redraw()
        self.reframed.emit()

    @property
    def in_sight(self) -> tuple[Limits, Limits]:
        """The limits, in the data's own units."""
        x, y = self.axes.unplotted(*(floats(*each) for each in self.limits))
        return (x[0], x[1]), (y[0], y[1])

    # Selecting. A point beyond the axes is where its arrowhead is.

    def _pixels(self) -> tuple[Floats, Floats]:
        frame, placed = self.frame, self.axes.place(self.points)
        return frame.within(*frame.pixels(placed.x, placed.y), 0)

    def point_at(self, pixel: QPointF) -> int | None:
        across, down = self._pixels()
        reach = _REACH * theme.weight()
        distances = (across - pixel.x()) ** 2 + (down - pixel.y()) ** 2
        return int(distances.argmin()) if len(distances) and distances.min() <= reach**2 else None

    def points_in(self, box: QRectF) -> Ints:
        across, down = self._pixels()
        inside = (box.left() <= across) & (across <= box.right())
        return np.flatnonzero(inside & (box.top() <= down) & (down <= box.bottom()))

    def select(self, rows: Ints, box: QRectF | None = None) -> None:
        """`box` is the rectangle that is being dragged out, if any."""
        self._box_marks = ()
        if box is not None:
            (left, top), (right, bottom) = map(self.to_data, (box.topLeft(), box.bottomRight()))
            x, y = floats(left, right), floats(top, top)
            self._box_marks = (Series("", x, y, "band", "accent", opacity=0.15, base=bottom),)
        self.selected = rows
        self._redraw()
        self.selection_changed.emit()

    # Editing. The tray drags too, for points that come from outside the plot.

    @property
    def dragging(self) -> bool:
        return self._before_drag is not None

    def pick_up(self, pixel: QPointF, new: Floats | None = None) -> None:
        """The selected points, or `new` ones, given as rows of pixels from the mouse."""
        if self.is_locked:
            self.refused.emit()
            return
        self._before_drag = self.points
        if new is not None:
            across, down = self.frame.within(pixel.x() + new[:, 0], pixel.y() + new[:, 1], 3)
            self.selected = len(self.points) + np.arange(len(new))
            x, y = self.axes.unplotted(*self.frame.data(across, down))
            self.points = self.points.plus(self._possible(x), y)
        self._picked_up, self._grip = self.points, pixel
        self._shade_density(self.selected)
        self.setFocus()
        self.dragging_changed.emit(True)
        self._redraw()

    def drag_to(self, pixel: QPointF) -> None:
        if self.dragging:
            self.points = self._shifted(self._picked_up, pixel - self._grip)
            self.moving.emit(self.points)
            if not self._late.isActive():
                self._late.start()

    def put_down(self) -> None:
        before = self._before_drag
        self._end_drag()
        if before is not None and before is not self.points:
            self.edited.emit(self.points, None)
        self._redraw()

    def abandon_drag(self) -> None:
        if (before := self._before_drag) is not None:
            self._set_points(before)
            self._redraw()
            self.moving.emit(before)

    def _end_drag(self) -> None:
        if self.dragging:
            self._before_drag = None
            self.dragging_changed.emit(False)

    def nudge(self, step: QPointF) -> None:
        if self.is_locked:
            self.refused.emit()
            return
        self.points = self._shifted(self.points, step)
        self._redraw()
        self.edited.emit(self.points, ("nudge", self.selected.tobytes()))

    def remove(self, rows: Ints) -> None:
        """A row of the user's file is never lost. It is left out or, if it was, put back."""
        points = self.points
        if self.scene.data.source is not None:
            is_added = np.zeros(len(rows), bool) if points.rows is None else points.rows[rows] == 0
            if len(measured := rows[~is_added]):
                points = points.leaving_out(measured, not points.is_left_out[measured].all())
            rows = rows[is_added]
        self._set_points(points.without(rows) if len(rows) else points)
        self.edited.emit(self.points, None)

    def _possible(self, x: Floats) -> Floats:
        curve = CURVES.get(self.scene.settings.curve)
        return np.maximum(x, 0) if curve and curve.of_logarithm else x

    def _shifted(self, points: Points, step: QPointF) -> Points:
        """The selected points keep their shape, and stop at the edge of the plot."""
        frame, rows = self.frame, self.selected
        held = points.take(rows)
        x, y = start = self.axes.plotted(held.x, heights := self.axes.heights(held))
        across, down = frame.pixels(x, y)
        if len(rows) == 1 and not frame.area.contains(across[0], down[0]):
            across, down = frame.within(across, down, 3)  # Taken by its arrowhead.
            x, y = frame.data(across, down)
        box = frame.area.adjusted(3, 3, -3, -3)
        right = np.clip(
            step.x(), min(box.left() - across.min(), 0), max(box.right() - across.max(), 0)
        )
        lower = np.clip(step.y(), min(box.top() - down.min(), 0), max(box.bottom() - down.max(), 0))
        (x0, x1), (y0, y1) = frame.x, frame.y
        per_pixel = (x1 - x0) / frame.area.width(), (y1 - y0) / frame.area.height()
        x, y = x + right * per_pixel[0], y - lower * per_pixel[1]
        new_x, new_y = self.axes.unplotted(x, y)
        # A way in which a point has not moved costs it no digit, and what has no logarithm stays.
        new_x = np.where(
            (x == start[0]) | (x < -299) & self.axes.log_x, held.x, self._possible(new_x)
        )
        new_y = np.where(
            (y == start[1]) | (y < -299) & self.axes.log_y, held.y, new_y + (held.y - heights)
        )
        is_same = np.array_equal(new_x, held.x) and np.array_equal(new_y, held.y)
        return points if is_same else points.moved(rows, new_x, new_y)
