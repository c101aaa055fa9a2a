"""An audit: the lists of the chosen view, and under them the details of whatever is picked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QSplitter, QWidget

from noisescope.app.ranking.state import JudgesState
from noisescope.app.ranking.views.decision import KEYS
from noisescope.app.ranking.views.details import Details, Subject
from noisescope.app.ranking.views.groups.view import GroupsView
from noisescope.app.ranking.views.judges import JudgesPanel
from noisescope.app.ranking.views.mark_controls import MarkControls
from noisescope.app.ranking.views.name_list import matches
from noisescope.app.ranking.views.next_round.view import NextRoundView
from noisescope.app.ranking.views.ranking import RankingPanel
from noisescope.app.ranking.views.scatter import JudgeScatter
from noisescope.app.ranking.views.tasks.side_by_side import SideBySideDialog
from noisescope.app.ranking.views.tasks.view import TasksView
from noisescope.app.widgets.controls.basic import line_edit
from noisescope.app.widgets.controls.layouts import at_most, column, row
from noisescope.app.widgets.theme import Space
from noisescope.engine.jobs import Lane
from noisescope.engine.phrases import quoted
from noisescope.engine.ranking.analysis import Analysis
from noisescope.engine.ranking.audit.grading.advice import Action
from noisescope.engine.ranking.files.contents import pair_between, pair_of


@dataclass(frozen=True)
class View:
    """Each pane's share of the width. In full, a list has all its columns.

    A view with a `page` shows that in place of the panes, and has a headline of its own.
    """

    title: str
    judges: int = 0
    ranking: int = 0
    scatter: int = 0
    in_full: bool = True
    page: type[GroupsView | TasksView | NextRoundView] | None = None


NEXT_ROUND = "next-round"
VIEWS = {
    "overview": View("Overview", judges=63, ranking=37, in_full=False),
    "judges": View("Judges", judges=62, scatter=38),
    "ranking": View("Ranking", ranking=100),
    "tasks": View("Tasks", page=TasksView),
    "groups": View("Groups", page=GroupsView),
    NEXT_ROUND: View("Next round", page=NextRoundView),
}
_FIGURE_SHARES = (4500, 5500)  # Of the height: the lists, and a lesson's figure.


class AuditView(QWidget):
    changed = Signal()  # The view on show, those on offer, or the answer.

    def __init__(self, state: JudgesState, new_lane: Callable[[], Lane]) -> None:
        super().__init__()
        self._analysis: Analysis | None = None
        self._awaits_votes = False
        self.key = "overview"
        self._with_truth = False
        self.ranking, self.judges, self.scatter = RankingPanel(), JudgesPanel(), JudgeScatter()
        self.details = Details(state, new_lane())
        self.marking = MarkControls(state)
        self.pages = {key: view.page(state, new_lane()) for key, view in VIEWS.items() if view.page}
        self.side_by_side = SideBySideDialog(self, new_lane())
        self.search = line_edit("Find", "List only the judges or items with this name", "Find")
        at_most(20, self.search)
        self._lists = row(self.judges, self.ranking, self.scatter, spacing=Space.USUAL)
        for pane in (self.judges, self.ranking, self.scatter):
            pane.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self._panes = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._panes.setHandleWidth(Space.USUAL)
        self._panes.addWidget(top := QWidget())
        self._panes.addWidget(self.details)
        self._panes.setStretchFactor(0, 1)
        top.setLayout(self._lists)
        self.setLayout(column(self.marking, (self._panes, 1), *self.pages.values()))
        self.make_room(for_a_figure=False)
        self.show_view(self.key)

        table, decision = self.judges.table, self.details.judge.decision
        self.ranking.table.picked.connect(self._pick_item)
        table.picked.connect(lambda _: self._pick_judges(table.selection))
        table.commands = {key: partial(self._decide, action) for key, action in KEYS.items()}
        table.commands[Qt.Key.Key_N] = decision.note.setFocus
        self.details.judge.vote_asked.connect(self._show_vote)
        self.details.item.pair_asked.connect(self._show_items)
        self.scatter.picked.connect(self._reveal)
        for signal in (self.details.closed, self.judges.filtered, self.search.textChanged):
            signal.connect(self._refresh)
        self.ranking.borderline.toggled.connect(self._refresh)
        for page in self.pages.values():
            page.answered.connect(self.changed)

    @property
    def tasks(self) -> TasksView:
        return cast(TasksView, self.pages["tasks"])

    @property
    def next_round(self) -> NextRoundView:
        return cast(NextRoundView, self.pages[NEXT_ROUND])

    @property
    def answer(self) -> tuple[str, str] | None:
        return self.pages[self.key].answer if self.key in self.pages else None

    def is_offered(self, key: str) -> bool:
        if self._awaits_votes:
            return key == NEXT_ROUND
        page = self.pages.get(key)
        return page is None or (self._analysis is not None and page.is_offered(self._analysis))

    def show_view(self, key: str) -> None:
        self.key = NEXT_ROUND if self._awaits_votes else key if key in VIEWS else "overview"
        view = VIEWS[self.key]
        self.marking.setVisible(view.ranking > 0 and view.in_full)
        self._panes.setVisible(view.page is None)
        for own, page in self.pages.items():
            page.setVisible(own == self.key)
        panes = {self.judges: view.judges, self.ranking: view.ranking, self.scatter: view.scatter}
        for pane, share in sorted(panes.items(), key=lambda pair: pair[1]):
            pane.setVisible(share > 0)
            self._lists.setStretchFactor(pane, share)
        kind = self.details.subject and self.details.subject[0]
        if (kind == "judges" and not view.judges) or (kind == "item" and not view.ranking):
            self.details.subject = None
        self._refresh()

    def show_analysis(self, analysis: Analysis, *, refitted: bool) -> None:
        before, self._analysis, self._awaits_votes = self._analysis, analysis, False
        is_joined_anew = before is not None and (
            before.study.sheets != analysis.study.sheets
            or before.study.labelling.reference != analysis.study.labelling.reference
        )
        if refitted or is_joined_anew or self.details.is_waiting:
            self.details.refresh(analysis)
        self.marking.show_analysis(analysis)
        self._refresh()

    def await_votes(self) -> None:
        """There is nothing to show yet but the way to collect some."""
        self._analysis, self._awaits_votes = None, True
        self.details.dismiss()
        self.side_by_side.hide()
        self.show_view(NEXT_ROUND)

    def show_truth(self, with_truth: bool) -> None:
        self._with_truth = with_truth
        self._refresh()

    def present(self, subject: Subject) -> None:
        if self._analysis is not None:
            if self.key in self.pages:
                self.show_view("overview")
            self.details.present(subject, self._analysis)
            self._mark_subject()

    def start_over(self) -> None:
        """Other votes are about to show, to which no search or selection applies."""
        self._analysis, self._awaits_votes = None, False
        self.details.dismiss()
        self.side_by_side.hide()
        self.judges.show_all()
        self.search.clear()
        self.ranking.borderline.setChecked(False)
        for each in (self.ranking, self.judges):
            each.table.scrollToTop()

    def make_room(self, *, for_a_figure: bool) -> None:
        least = self.details.minimumSizeHint().height()
        self._panes.setStretchFactor(1, int(for_a_figure))
        self._panes.setSizes([*_FIGURE_SHARES] if for_a_figure else [10**4, least])

    def _refresh(self) -> None:
        if self._awaits_votes:
            self.next_round.show_analysis(None, self.search.text())
        elif (analysis := self._analysis) is None:
            return
        elif not self.is_offered(self.key):
            self.show_view("overview")
        elif self.key in self.pages:
            self.pages[self.key].show_analysis(analysis, self.search.text())
        else:
            self._fill_panes(analysis)
        self.changed.emit()

    def _fill_panes(self, analysis: Analysis) -> None:
        audit, view, truth = analysis.audit, VIEWS[self.key], self._with_truth
        if self.details.subject is None:  # So that it is never blank.
            judge, item = audit.grades.order[0], audit.standings.order[0]
            first: Subject = "judges", (audit.votes.judges[judge],)
            self.details.present(
                first if view.judges else ("item", audit.votes.items[item]), analysis
            )
        names = audit.votes.judges if view.judges else (), audit.votes.items if view.ranking else ()
        judges, items = matches(self.search.text(), *names)
        if view.judges:
            self.judges.show_analysis(
                analysis, judges, self.details.judges, in_full=view.in_full, with_truth=truth
            )
        if view.ranking:
            self.ranking.show_analysis(
                analysis,
                items,
                self.details.items,
                in_full=view.in_full,
                with_truth=truth,
            )
        if view.scatter:
            self.scatter.show_analysis(analysis, self.details.judges)
        self._show_standing()

    def _show_standing(self) -> None:
        if self._analysis is not None and self.details.items:
            self.details.item.show_standing(self._analysis, self.details.items[0])

    def _mark_subject(self) -> None:
        self._show_standing()
        for panel, keys in ((self.judges, self.details.judges), (self.ranking, self.details.items)):
            if panel.table.selection != keys:
                panel.table.select(keys)
        if self._analysis is not None and VIEWS[self.key].scatter:
            self.scatter.show_analysis(self._analysis, self.details.judges)

    def _pick_item(self, item: int) -> None:
        if self._analysis is not None:
            self.present(("item", self._analysis.audit.votes.items[item]))

    def _pick_judges(self, judges: Sequence[int]) -> None:
        if self._analysis is not None:
            names = self._analysis.audit.votes.judges
            self.present(("judges", tuple(names[judge] for judge in judges)))

    def _show_vote(self, vote: int) -> None:
        if self._analysis is not None:
            votes, where = self._analysis.audit.votes, self._analysis.study.contents
            winner = votes.items[votes.left[vote] if votes.outcome[vote] else votes.right[vote]]
            about = f"{quoted(votes.judges[votes.judge[vote]])} picked {quoted(winner)}."
            self.side_by_side.show_pair(about, partial(pair_of, votes, vote, where))

    def _show_items(self, item: int, other: int) -> None:
        if self._analysis is not None:
            votes, where = self._analysis.audit.votes, self._analysis.study.contents
            ranks = self._analysis.audit.standings.ranks
            about = f"Rank {ranks[item]:,} beside rank {ranks[other]:,}."
            self.side_by_side.show_pair(about, partial(pair_between, votes, item, other, where))

    def _reveal(self, judge: int) -> None:
        self._pick_judges([judge])
        self.judges.table.scrollTo(self.judges.table.currentIndex())

    def _decide(self, action: Action | None) -> None:
        """Only about those who are selected and in sight."""
        if selected := self.judges.table.selection:
            self._pick_judges(selected)
            self.details.judge.decision.decide(action)
