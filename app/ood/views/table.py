"""Detectors by unfamiliar sets, for one model or two, to copy into a paper."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QApplication, QMenu

from noisescope.app.ood.selection import TABLE
from noisescope.app.ood.state import OodState
from noisescope.app.ood.summary import Summary
from noisescope.app.ood.views.view import View
from noisescope.app.widgets.controls.basic import add_command, button, label, menu_button, menu_text
from noisescope.app.widgets.controls.choosers import Choice
from noisescope.app.widgets.controls.layouts import at_most, column, panel, row
from noisescope.app.widgets.tables.column import Column
from noisescope.app.widgets.tables.data_table import DataTable
from noisescope.app.widgets.theme import Space
from noisescope.engine.ood.evaluation.results import FIGURES
from noisescope.engine.ood.reports.table import MEASURES, ResultTable, are_comparable


class TableView(View):
    key, title, tip = TABLE, "Table", "Detectors by sets, for one model or two, as a paper has them"

    def __init__(self, state: OodState, say: Callable[[str], None]) -> None:
        super().__init__(state)
        self._say, self.table = say, DataTable("Detectors by sets")
        options = ((keys, " / ".join(FIGURES[key] for key in keys)) for keys in MEASURES)
        self.measure = Choice("Show", "The figure in each cell", options)
        at_most(24, self.measure)
        self.far_button = menu_button("Far sets", "Group the sets into near and far", {})
        tip = "Keep this model’s results in the table, and then run another on the same images"
        self.rival_button = button("", tip, state.toggle_rival, "compact")
        self.rival_button.setAccessibleName("Compare with another model")
        formats = {"As Markdown": ResultTable.markdown, "As LaTeX": ResultTable.latex}
        copies = {title: partial(self._copy, spell) for title, spell in formats.items()}
        self.copy_button = menu_button("Copy", "Put the table on the clipboard", copies)
        for each in (self.far_button, self.copy_button):
            each.setProperty("role", "menu")
        self.tools = panel(row(self.copy_button))
        top = row(
            Space.TIGHT, label("Show"), (self.measure, 9), self.far_button, None, self.rival_button
        )
        self.setLayout(column(panel(column(top, (self.table, 1), margin=Space.USUAL), "card")))
        self.measure.chosen.connect(state.changed)
        self.far_button.menu().aboutToShow.connect(
            partial(self._offer_sets, self.far_button.menu())
        )

    @property
    def is_offered(self) -> bool:
        """The example's stored result has one set, and so nothing to lay side by side."""
        state = self.state
        return state.selection is not None and (not state.is_stored or state.rival is not None)

    @property
    def shown(self) -> ResultTable:
        own, rival = self.state.experiment.overview, self.state.rival
        is_other = rival and rival.results != own.results and are_comparable(own, rival)
        both = [own, *filter(None, [rival if is_other else None])]
        return ResultTable.of(both, self.state.far_sets, self.measure.value)

    def refresh(self) -> None:
        shown = self.shown

        def names(place: int, title: str) -> Column:
            texts = [each[place] for each in shown.rows]
            return Column(title, texts.__getitem__, max(texts, key=len)[:24], stretch=1)

        def figures(place: int) -> Column:
            def text(line: int) -> str:
                return shown.cell(line, place, "★ {}".format)

            return Column(
                shown.title_of(place)[:24],
                text,
                " / ".join(["★ 100.0"] * len(shown.measures)),
                f"{shown.title_of(place)}. {shown.legend}",
                numeric=True,
                stretch=1,
                tone=lambda line: "accent" if shown.is_best(line, place) else None,
                order=shown.values[:, place, -1],
            )

        first = [names(1, "Detector"), *([names(0, "Model")] if shown.models[1:] else [])]
        self.table.foot = shown.legend
        self.table.fill([*first, *map(figures, range(len(shown.columns)))], len(shown.rows))
        rival = self.state.rival
        self.rival_button.setText("Stop comparing" if rival else "Compare with another model")

    def summary(self) -> Summary:
        shown, own, rival = self.shown, self.state.experiment.overview, self.state.rival
        caption = f"{shown.legend} ★ is a column’s best, which is a little optimistic."
        if rival is not None and rival.results == own.results:
            caption = f"{own.model_name} is kept. Choose another model on the left, and press Run."
        elif rival is not None and not are_comparable(own, rival):
            caption = f"{rival.model_name} was run on other images, and so is left out."
        warnings = own.warnings
        if rival is not None and shown.models[1:]:  # Its figures are on show too.
            others = (each for each in rival.warnings if each not in own.warnings)
            warnings += tuple(f"{shown.models[1]}: {each}" for each in others)
        return Summary(shown.sentence, caption, (*own.notes, *warnings), warnings)

    def _offer_sets(self, menu: QMenu) -> None:
        menu.clear()
        for name in self.state.experiment.overview.unfamiliar:
            action = add_command(menu, menu_text(name), partial(self.state.toggle_far, name))
            action.setCheckable(True)
            action.setChecked(name in self.state.far_sets)

    def _copy(self, spell: Callable[[ResultTable], str]) -> None:
        QApplication.clipboard().setText(spell(self.shown))
        self._say("The table is on the clipboard.")
