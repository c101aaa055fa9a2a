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
        self.replicates = menu_button("More y", "Replicates of y, in columns of their own", {})
        self._lists = {"also": self.also, "replicates": self.replicates}
        self.also_menu, self.replicates_menu = QMenu(self.also), QMenu(self.replicates)
        self._menus = {"also": self.also_menu, "replicates": self.replicates_menu}
        for role, menu in self._menus.items():
            self._lists[role].setMenu(menu)
            menu.aboutToShow.connect(partial(self._list_columns, role))
        lists = ("More y", self.replicates), ("Also", self.also)
        rest = form(*lists, ("Groups", self.by), ("Labels", self.label))
        tip = "Replicates, further predictors, groups and labels"
        self.more = Fold("More columns", tip, panel(rest))
        self._front = panel(form(("Group", self.group)))
        axes = form(("x", self.x_column), ("y", self.y_column))
        self._columns = panel(column(axes, self._front, self.more, spacing=Space.TIGHT))
        self.setLayout(column(self.card, self._columns))
        self._roles = {"x": self.x_column, "y": self.y_column, "by": self.by, "label": self.label}
        for role, choice in self._roles.items():
            choice.chosen.connect(partial(self._change, role))
        self.group.chosen.connect(lambda: state.show_group(self.group.value))
        state.changed.connect(self._show_scene)
        opener.gave_up.connect(self._show_scene)

    def _change(self, role: str) -> None:
        """A column that is given another role gives up its own. Another y has other replicates."""
        name = self._roles[role].value
        lists = self._lists_without("" if role == "label" else name)
        self._opener.change_columns(
            **{role: name}, **(lists | {"replicates": []} if role == "y" else lists)
        )

    def _flip(self, role: str, name: str) -> None:
        lists = self._lists_without(name)
        if name not in getattr(self._state.scene.data.chosen, role):
            lists[role].append(name)
        self._opener.change_columns(**lists)

    def _lists_without(self, name: str) -> dict[str, list[str]]:
        chosen = self._state.scene.data.chosen
        return {role: [n for n in getattr(chosen, role) if n != name] for role in self._lists}

    def _list_columns(self, role: str) -> None:
        data, menu = self._state.scene.data, self._menus[role]
        menu.clear()
        for name in _spare_numbers(data):
            action = add_command(menu, menu_text(name), partial(self._flip, role, name))
            action.setCheckable(True)
            action.setChecked(name in getattr(data.chosen, role))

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
        for role, noun in (("also", "predictor"), ("replicates", "column")):
            count = len(getattr(chosen, role))
            self._lists[role].setText(counted(count, noun) if count else "None")
            self._lists[role].setEnabled(bool(_spare_numbers(data)))
            if self._menus[role].isEmpty():
                self._list_columns(role)
        self._front.setVisible(bool(data.groups))
        self.group.offer((name, name) for name in data.groups)
        self.group.select(data.group)


def _spare_numbers(data: Dataset) -> list[str]:
    taken = data.points.x_label, data.points.y_label, data.by, ROW_NUMBER
    return [name for name in data.columns if name not in taken]


def _count(scene: CurveScene) -> str:
    left_out = len(scene.points) - len(scene.used)
    count = counted(len(scene.points), "point")
    if len(scene.data.groups) > 1:
        count = f"{len(scene.points):,} of {sum(map(len, scene.data.groups.values())):,} points"
    parts = [count, f"{left_out:,} left out" if left_out else ""]
    is_changed = (
        scene.changed.any() if scene.data.source else scene.points.y is not scene.data.points.y
    )
    return ", ".join(filter(None, [*parts, "edited" if is_changed else ""]))
