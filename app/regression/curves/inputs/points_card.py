"""The points: where they came from and, for a table, what each column is for."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from noisescope.app.regression.curves.inputs.opener import Opener
from noisescope.app.regression.curves.state import CurvesState
from noisescope.app.widgets.controls.basic import Fold, add_command, menu_button, menu_text
from noisescope.app.widgets.controls.choosers import Choice
from noisescope.app.widgets.controls.input_card import InputCard
from noisescope.app.widgets.controls.layouts import column, form, panel
from noisescope.app.widgets.theme import Space
from noisescope.engine.phrases import counted
from noisescope.engine.regression.data.columns import ROW_NUMBER
from noisescope.engine.regression.data.dataset import Dataset
from noisescope.engine.regression.diagnostics.scene import CurveScene


class PointsCard(QWidget):
    def __init__(
        self,
        state: CurvesState,
        opener: Opener,
        on_drop: Callable[[Sequence[Path]], None],
        generate: Callable[[], None],
    ) -> None:
        super().__init__()
        self._state, self._opener = state, opener
        tip = "Click to open a table, or drop one here: CSV, Excel, JSON or Parquet"
        self.card = InputCard("Points", tip, opener.browse, on_drop)
        commands = {"How it is read…": opener.review, "Generate points…": generate}
        self.card.offer({"Open a table…": opener.browse} | commands)
        _, self._review, _ = self.card.menu.actions()
        self.x_column, self.y_column = (Choice(axis, f"The column for {axis}") for axis in "xy")
        self.by = Choice("Groups", "Fit each group in this column apart")
        self.label = Choice("Labels", "The column that names the rows")
        self.group = Choice("Group", "The group that is in front")
        self.also = menu_button("Also", "Further predictors, each with a slope of its own", {})
        self.also_menu = QMenu(self.also)
        self.also.setMenu(self.also_menu)
        rest = form(("Also", self.also), ("Groups", self.by), ("Labels", self.label))
        self.more = Fold("More columns", "Further predictors, groups and labels", panel(rest))
        self._front = panel(form(("Group", self.group)))
        axes = form(("x", self.x_column), ("y", self.y_column))
        self._columns = panel(column(axes, self._front, self.more, spacing=Space.TIGHT))
        self.setLayout(column(self.card, self._columns))
        self._roles = {"x": self.x_column, "y": self.y_column, "by": self.by, "label": self.label}
        for role, choice in self._roles.items():
            choice.chosen.connect(partial(self._change, role))
        self.group.chosen.connect(lambda: state.show_group(self.group.value))
        self.also_menu.aboutToShow.connect(self._list_predictors)
        state.changed.connect(self._show_scene)
        opener.gave_up.connect(self._show_scene)

    def _change(self, role: str) -> None:
        """A further predictor that is given another role gives that one up."""
        name, also = self._roles[role].value, self._state.scene.points.also_labels
        others = [each for each in also if each != name or role == "label"]
        self._opener.change_columns(**{role: name}, also=others)

    def _flip(self, name: str) -> None:
        also = self._state.scene.points.also_labels
        others = [each for each in also if each != name]
        self._opener.change_columns(also=others if name in also else [*others, name])

    def _list_predictors(self) -> None:
        data = self._state.scene.data
        self.also_menu.clear()
        for name in _spare_numbers(data):
            action = add_command(self.also_menu, menu_text(name), partial(self._flip, name))
            action.setCheckable(True)
            action.setChecked(name in data.points.also_labels)

    def _show_scene(self) -> None:
        scene = self._state.scene
        data, chosen = scene.data, scene.data.chosen
        self.card.show_input(data.name, _count(scene))
        self._review.setEnabled(data.table is not None)
        self._columns.setVisible(data.table is not None)
        others = (
            [n for n in data.table.columns if n not in (chosen.x, chosen.y)] if data.table else []
        )
        for role, choice in self._roles.items():
            names = data.columns if role in "xy" else ["", *others]
            choice.offer((name, name or "None") for name in names)
            choice.select(getattr(chosen, role))
        self.more.setVisible(bool(others))
        self.also.setText(counted(len(chosen.also), "predictor") if chosen.also else "None")
        self.also.setEnabled(bool(_spare_numbers(data)))
        if self.also_menu.isEmpty():
            self._list_predictors()
        self._front.setVisible(bool(data.groups))
        self.group.offer((name, name) for name in data.groups)
        self.group.select(data.group)


def _spare_numbers(data: Dataset) -> list[str]:
    taken = data.points.x_label, data.points.y_label, data.by, ROW_NUMBER
    return [name for name in data.columns if name not in taken]


def _count(scene: CurveScene) -> str:
    left_out = len(scene.points) - len(scene.used)
    parts = [counted(len(scene.points), "point"), f"{left_out:,} left out" if left_out else ""]
    is_changed = (
        scene.changed.any() if scene.data.source else scene.points.y is not scene.data.points.y
    )
    return ", ".join(filter(None, [*parts, "edited" if is_changed else ""]))
