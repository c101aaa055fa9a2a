"""The labels, the least certain first, beside the two sides of the one that is picked."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from noisescope.app.ranking.state import JudgesState
from noisescope.app.ranking.views.name_list import NameList, matches
from noisescope.app.ranking.views.tasks.side_by_side import SideBySide
from noisescope.app.widgets.controls.basic import button, label
from noisescope.app.widgets.controls.choosers import Choice
from noisescope.app.widgets.controls.layouts import at_most, card, column, row
from noisescope.app.widgets.tables.cell_text import widest
from noisescope.app.widgets.tables.column import Column
from noisescope.app.widgets.theme import Space
from noisescope.engine.arrays import Mask
from noisescope.engine.gauge import Mark, Scale
from noisescope.engine.jobs import Lane
from noisescope.engine.phrases import signed
from noisescope.engine.ranking.analysis import Analysis
from noisescope.engine.ranking.files.contents import Pair, pair_of
from noisescope.engine.ranking.labels.labelling import answer, sure_enough
from noisescope.engine.ranking.labels.tasks import Basis, Labels

_LEVELS = 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.99
_SURE = Scale(0.5, 1, ticks=((0.5, "coin"), (1, "sure")), bars=False)
_MOST_REFERENCES = 200


class TasksView(QWidget):
    answered, export_asked = Signal(), Signal()

    def __init__(self, state: JudgesState, lane: Lane) -> None:
        super().__init__()
        self._state, self.answer = state, ("", "")
        self._analysis: Analysis | None = None
        self._shown: tuple[object, ...] = ()  # What the two sides were last asked for.
        self.tasks, self.sides = NameList("Least certain first"), SideBySide(lane)
        self.least = Choice("Least confidence", "Only labels that are this sure are exported")
        self.reference = Choice("Reference judge", "Cohen's κ measures each judge against this one")
        self.kappa = label(role="muted")
        tip = "As a table, or as JSON Lines with prompt, chosen and rejected"
        self.export_button = button("Export the labels…", tip, self.export_asked.emit)
        self.buttons = [
            button(
                f"{side} is better",
                f"Give the answer yourself ({key} in the list). Click again to take it back",
                partial(self._overrule, side == "Left"),
                "segment",
            )
            for key, side in enumerate(("Left", "Right"), 1)
        ]
        for each, place in zip(self.buttons, self.sides.below, strict=True):
            each.setCheckable(True)
            place.addWidget(each)
        at_most(22, self.least, self.reference)
        bar = row((self.least, 9), self.export_button, None, self.kappa, (self.reference, 9))
        panes = self.tasks, card(self.sides)
        for pane in panes:
            pane.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.setLayout(column((row((panes[0], 45), (panes[1], 55), spacing=Space.USUAL), 1), bar))

        table = self.tasks.table
        table.picked.connect(self._show_task)
        table.commands = {
            Qt.Key.Key_1: partial(self._overrule, True),
            Qt.Key.Key_2: partial(self._overrule, False),
        }
        self.least.chosen.connect(lambda: self._change(least_confidence=self.least.value))
        self.reference.chosen.connect(lambda: self._change(reference=self.reference.value))

    @staticmethod
    def is_offered(analysis: Analysis) -> bool:
        return analysis.consensus is not None

    def show_analysis(self, analysis: Analysis, search: str) -> None:
        before, self._analysis = self._analysis, analysis
        labels, chosen, table = analysis.labels, analysis.study.labelling, self.tasks.table
        least, votes = chosen.least_confidence, analysis.audit.votes
        assert analysis.consensus is not None
        self.answer = answer(analysis.audit, analysis.consensus, labels, least)
        self.least.offer((each, f"At least {each:.0%} sure") for each in sorted({*_LEVELS, least}))
        self.least.select(least)
        busiest = np.sort(np.argsort(-analysis.audit.grades.votes)[:_MOST_REFERENCES])
        names = [*filter(None, [chosen.reference]), *(votes.judges[j] for j in busiest)]
        self.reference.offer([(None, "No reference judge"), *((n, n) for n in sorted({*names}))])
        self.reference.select(chosen.reference)
        self.kappa.setText(_about_kappa(analysis))

        found = _found(labels, search)
        is_same = before is not None and before.labels.votes.items == votes.items
        is_same = is_same and before is not None and len(before.labels) == len(labels)
        kept = [task for task in table.selection if is_same and found[task]]
        selected = kept or labels.order[found[labels.order]][:1].tolist()
        self.tasks.list_rows(_columns(labels, least), labels.order, found, selected)
        self.tasks.set_footer("Votes are for the left, tied, and for the right.")
        self.sides.setVisible(bool(selected))
        for task in selected:
            self._show_task(task)

    def _show_task(self, task: int) -> None:
        assert self._analysis is not None
        labels, study = self._analysis.labels, self._analysis.study
        is_overruled = labels.basis[task] == Basis.OVERRULED
        for each, wins in zip(self.buttons, (True, False), strict=True):
            each.setChecked(bool(is_overruled and labels.left_wins[task] == wins))

        def find() -> Pair:
            pair = pair_of(labels.votes, vote := int(labels.first_vote[task]), study.contents)
            is_turned = labels.votes.left[vote] != labels.left[task]
            return pair.turned() if is_turned else pair

        if self._shown != (labels.votes, task, study.item_folder) or not self.sides.isEnabled():
            self._shown = labels.votes, task, study.item_folder
            self.sides.show_pair(find)

    def _overrule(self, left_wins: bool) -> None:
        if self._analysis is not None and (task := self.tasks.table.selected) is not None:
            said = self._analysis.labels.answer(task, left_wins=left_wins)
            chosen = self._state.study.labelling
            self._state.change(labelling=chosen.ruling(said, stands=said not in chosen.overruled))

    def _change(self, **changes: Any) -> None:
        self._state.change(labelling=replace(self._state.study.labelling, **changes))


def _about_kappa(analysis: Analysis) -> str:
    if (kappa := analysis.kappa) is None:
        return ""
    if np.isnan(kappa.values).all():
        return "No κ can be had with"
    return f"Median κ {signed(float(np.nanmedian(kappa.values)))} with"


def _found(labels: Labels, search: str) -> Mask:
    if not search.strip():
        return np.ones(len(labels), bool)
    votes = labels.votes
    (items,), (prompts,) = matches(search, votes.items), matches(search, [*votes.tasks, ""])
    return np.asarray(
        items[labels.left] | items[labels.right] | prompts[votes.task[labels.first_vote]]
    )


def _columns(labels: Labels, least: float) -> list[Column]:
    kept, has_winner = sure_enough(labels, least), sure_enough(labels, 0.5)

    def confidence(task: int) -> str:
        words = {Basis.KNOWN: "known", Basis.OVERRULED: "yours"}
        return words.get(Basis(labels.basis[task]), f"{min(labels.confidence[task], 0.99):.0%}")

    def winner(task: int) -> str:
        if not has_winner[task]:
            return "Neither"
        return "Left" if labels.left_wins[task] else "Right"

    def mark(task: int) -> Mark:
        return Mark(labels.confidence[task], tone="accent" if kept[task] else "caution")

    tip = "The chance that the winner is right"
    some = map(labels.title, labels.order[:200].tolist())
    return [
        Column(
            "Task", labels.title, widest(some, 10), stretch=3, order=labels.first_vote, names="task"
        ),
        Column("Votes", labels.tally, "00–0–00", numeric=True, optional=1, order=labels.cast),
        Column("Winner", winner, "Neither"),
        Column("Bar", confidence, "0" * 10, tip, stretch=2, optional=2, scale=_SURE, mark=mark),
        Column("Sure", confidence, "known", tip, numeric=True, order=labels.confidence),
    ]
