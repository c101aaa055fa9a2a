"""The inputs of the Judges tab."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject

from noisescope.app.ranking.inputs.cards import Cards
from noisescope.app.ranking.inputs.opener import Opener
from noisescope.app.ranking.inputs.sheets import ItemsCard, SheetCard
from noisescope.app.ranking.inputs.simulator import Simulator
from noisescope.app.ranking.state import JudgesState
from noisescope.app.ranking.views.audit import AuditView
from noisescope.app.widgets.controls.basic import (
    Fold,
    button,
    check_box,
)
from noisescope.app.widgets.controls.choosers import Choice
from noisescope.app.widgets.controls.layouts import column, form, panel
from noisescope.app.widgets.page.page import Page
from noisescope.app.widgets.theme import Space
from noisescope.engine.ranking.analysis import Analysis
from noisescope.engine.ranking.lessons import convergence_of
from noisescope.engine.ranking.models.catalogue import MODELS
from noisescope.engine.ranking.models.settings import Settings
from noisescope.engine.ranking.study import Study

_TIES_TIP = (
    "In the ranking, a tie says that two items are close; in a point estimate, it is half a win "
    "each. It never counts against a judge"
)


class Sidebar(QObject):
    def __init__(self, page: Page, state: JudgesState, opener: Opener, view: AuditView) -> None:
        super().__init__(state)
        self._state, self._view = state, view
        self.cards = Cards(state, opener)
        self.sheets = [ItemsCard(page, state), SheetCard(page, state, "judge")]
        self.merge_case = check_box(
            "Merge look-alike names",
            "Some names differ only in capitals. Treat them as one",
            lambda on: state.change(merge_case=on),
        )
        self.count_once = check_box(
            "Count duplicates once",
            "Some rows repeat an earlier one in every column. Leave those out",
            lambda on: state.change(count_once=on),
        )
        self.simulator = Simulator()
        self.simulator_fold = Fold("Simulator", "Change the simulated crowd", self.simulator)

        self.filter_column = Choice("Filter by", "Use only the rows with one value in this column")
        self.filter_value = Choice("Filter value", "The value that rows must have")
        filters = panel(column(self.filter_column, self.filter_value, spacing=Space.TIGHT))
        self.filter_fold = Fold("Filter", "Audit one scene, prompt or criterion at a time", filters)

        models = [(key, model.label) for key, model in MODELS.items()]
        ties = [("half", "Counted"), ("drop", "Dropped")]
        updates = [("simultaneous", "Simultaneous"), ("alternating", "Alternating")]
        starts = [
            ("rank-centrality", "Rank Centrality"),
            ("random", "Random"),
            ("equal", "Equal scores"),
        ]
        summaries = "\n".join(f"{model.label}: {model.summary}" for model in MODELS.values())
        self.settings = {
            "model": Choice("Model", summaries, models),
            "ties": Choice("Ties", _TIES_TIP, ties),
            "updates": Choice(
                "Updates", "A point estimate moves scores and judges together, or in turn", updates
            ),
            "start": Choice("Start", "The scores that a point estimate starts from", starts),
        }
        self.point_estimate = check_box(
            "Point estimate",
            "The GBTL paper's joint maximum. It needs many votes for each item and judge",
            self._choose_point_estimate,
        )
        self.priors = check_box(
            "Priors",
            "Keep scores finite, and cap a dominant judge's weight",
            lambda on: self._set(priors=on),
        )
        self.compare_button = button(
            "Compare models",
            "How well each model predicts votes it has not seen",
            lambda: view.present(("models", True)),
        )
        self.convergence_button = button(
            "Convergence",
            "Plot the progress of the fit",
            lambda: view.present(("figure", convergence_of)),
        )
        usual = form(("Model", self.settings["model"]), ("Ties", self.settings["ties"]))
        expert = form(
            ("Start", self.settings["start"]),
            ("Updates", self.settings["updates"]),
        )
        more = column(
            *(usual, self.merge_case, self.count_once, self.point_estimate, self.priors, expert),
            *(self.compare_button, self.convergence_button),
        )
        self.more = Fold("More", "The model, ties, and settings for experts", panel(more))
        folds = column(self.simulator_fold, self.filter_fold, self.more, spacing=Space.TIGHT)
        votes = column(self.cards.votes, self.cards.own_button)
        self.layout = column(votes, *self.sheets, self.cards.known, folds, None, spacing=Space.WIDE)
        for field, choice in self.settings.items():
            choice.chosen.connect(self._setter(field))
        self.simulator.changed.connect(
            lambda simulation, gesture: state.change(gesture, simulation=simulation)
        )
        self.filter_column.chosen.connect(lambda: self._filter_by(None))
        self.filter_value.chosen.connect(lambda: self._filter_by(self.filter_value.value))
        self.simulator_fold.toggle.clicked.connect(self._follow_simulator)
        self.show_study(state.study)
        self.show_analysis(None)

    def show_study(self, study: Study) -> None:
        """What follows at once from the user's choice."""
        for field, choice in self.settings.items():
            choice.select(getattr(study.settings, field))
        self.priors.setChecked(study.settings.priors)
        self.point_estimate.setChecked(study.settings.is_point_estimate)
        self.point_estimate.setEnabled(study.settings.has_posterior)
        self.merge_case.setChecked(study.merge_case)
        self.count_once.setChecked(study.count_once)
        self.simulator.show_simulation(study.simulation)

    def show_analysis(self, analysis: Analysis | None) -> None:
        """What must wait for the result, so that no result stands under another's name."""
        study = analysis.study if analysis else self._state.study
        self.cards.show_analysis(study, analysis)
        for card in self.sheets:
            card.show_analysis(analysis)
        self.simulator_fold.setVisible(not (study.files or study.awaits_votes))
        self.more.setVisible(not study.awaits_votes)
        merged = analysis.merged if analysis else None
        self.merge_case.setVisible(merged is not None and bool(merged.case_variants))
        self.count_once.setVisible(merged is not None and merged.repeats > 0)

        columns, values = (
            (analysis.filter_columns, analysis.filter_values) if analysis else ((), ())
        )
        name, value = study.where or (None, None)
        self.filter_fold.setVisible(bool(columns))
        self.filter_fold.set_open(self.filter_fold.is_open or name is not None)
        self.filter_column.offer([(None, "All rows"), *((each, each) for each in columns)])
        self.filter_column.select(name)
        self.filter_value.setVisible(name is not None)
        self.filter_value.offer([(None, "Any value"), *((each, each) for each in values)])
        self.filter_value.select(value)

    def show_truth(self, with_truth: bool) -> None:
        """The true values show while the simulator does."""
        self.simulator_fold.set_open(with_truth)
        self._view.show_truth(with_truth)

    def _follow_simulator(self) -> None:
        self.show_truth(self.simulator_fold.is_open)
        if self.simulator_fold.is_open:
            self._view.present(("models", False))

    def _setter(self, field: str) -> Callable[[], None]:
        return lambda: self._set(**{field: self.settings[field].value})

    def _set(self, **changes: Any) -> None:
        self._state.change(settings=replace(self._state.study.settings, **changes))

    def _choose_point_estimate(self, chosen: bool) -> None:
        """Without it, the optimiser's settings have no meaning, and return to their defaults."""
        ties = self._state.study.settings.ties
        self._state.change(settings=Settings(ties=ties, point_estimate=chosen))

    def _filter_by(self, value: str | None) -> None:
        name = self.filter_column.value
        self._state.change(where=None if name is None else (name, value))
