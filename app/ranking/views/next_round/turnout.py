"""Who has answered a round, and the ways to get it to them."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QStackedWidget

from noisescope.app.ranking.views.name_list import NameList, matches
from noisescope.app.widgets.controls.basic import (
    add_command,
    button,
    icon_button,
    label,
    menu_button,
)
from noisescope.app.widgets.controls.choosers import Choice
from noisescope.app.widgets.controls.layouts import card, row
from noisescope.app.widgets.tables.cell_text import widest
from noisescope.app.widgets.tables.column import Column
from noisescope.app.widgets.theme import Space
from noisescope.engine.gauge import Mark, Scale
from noisescope.engine.phrases import counted
from noisescope.engine.ranking.collecting.platforms import PLATFORMS
from noisescope.engine.ranking.rounds import Round
from noisescope.engine.ranking.study import Study

_INVITATION = (
    "Make a round, and its judges appear here. They can vote in this window, or on a page of their "
    "own that works offline on a phone."
)


class TurnoutPanel(QStackedWidget):
    """Each of its requests is about `round`."""

    voting_asked, platform_asked = Signal(str), Signal(str)  # A judge, or ""; a platform's key.
    pages_asked, files_asked, deletion_asked = Signal(), Signal(), Signal()
    study_asked, turned = Signal(), Signal()

    def __init__(self) -> None:
        super().__init__()
        self._rounds: tuple[Round, ...] = ()
        self._left_out = frozenset[str]()
        self._search, self._names, self.waiting_for = "", list[str](), ""
        self.choice = Choice("Round", "The round to show")
        self.more = icon_button("ellipsis-vertical", "This round: more", lambda: None)
        self.more.setMenu(menu := QMenu(self.more))
        add_command(menu, "Add returned files…", self.files_asked.emit)
        add_command(menu, "Delete this round", self.deletion_asked.emit)
        self.choice.setMinimumContentsLength(8)
        self.judges = NameList("Who has answered", self.choice, self.more)
        tip = "The judge who is picked in the list votes in this window"
        self.vote_button = button("Vote here…", tip, self._vote)
        ways = {"A page for each judge…": self.pages_asked.emit} | {
            f"For {each.title}…" if each.layout else f"{each.title.capitalize()}…": partial(
                self.platform_asked.emit, key
            )
            for key, each in PLATFORMS.items()
        }
        self.send_button = menu_button("Send out", "Save the round for voting elsewhere", ways)
        self.send_button.setProperty("role", "wide-menu")
        foot = row(Space.TIGHT, self.vote_button, self.send_button, None, spacing=Space.TIGHT)
        self.judges.add_below(foot)

        tip = "From a list or a folder of items, with no votes yet"
        self.study_button = button("Start a study of your own…", tip, self.study_asked.emit)
        invitation = label(_INVITATION, "muted", wrap=True)
        invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(card(None, invitation, row(None, self.study_button, None), None))
        self.addWidget(self.judges)
        self.choice.chosen.connect(self._fill)
        self.choice.chosen.connect(self.turned)

    @property
    def round(self) -> Round:
        return self._rounds[self.choice.currentIndex()]

    def show_study(self, study: Study, search: str) -> None:
        """A round that is new is the one to show."""
        known, chosen = [each.key for each in self._rounds], self.choice.value
        self._rounds, self._search = study.collecting.rounds, search
        self._left_out = study.left_out
        self.study_button.setVisible(study.is_simulated and not study.awaits_votes)
        self.setCurrentIndex(bool(self._rounds))
        self.choice.offer((each.key, each.name) for each in self._rounds)
        self.waiting_for = ""
        if self._rounds:
            keys = [each.key for each in self._rounds]
            self.choice.select(chosen if keys == known else keys[-1])
            self._fill()

    def _fill(self) -> None:
        self.waiting_for = _waiting_for(self.round, self._left_out)
        turnout, table = self.round.turnout(), self.judges.table
        picked = {self._names[row] for row in table.selection}
        self._names = names = turnout["judge"].to_list()
        asked, answered = (turnout[name].to_numpy() for name in ("asked", "answered"))
        share = np.minimum(answered / np.maximum(asked, 1), 1)

        def tally(row: int) -> str:
            return f"{answered[row]:,}" + (f" of {asked[row]:,}" if asked[row] else "")

        longest = f"{asked.max():,} of {max(asked.max(), answered.max()):,}"
        columns = [
            Column("Judge", names.__getitem__, widest(names[:200], 8), stretch=4, names="voter"),
            Column(
                "Progress",
                tally,
                "0" * 5,
                stretch=1,
                optional=1,
                order=share,
                scale=Scale(0, 1),
                mark=lambda row: Mark(share[row]),
            ),
            Column("Answered", tally, longest, numeric=True, order=share),
        ]
        (found,) = matches(self._search, names)
        selected = [row for row, name in enumerate(names) if name in picked and found[row]]
        self.judges.list_rows(columns, np.arange(len(names)), found, selected)
        self.judges.set_footer(f"{answered.sum():,} of {counted(int(asked.sum()), 'vote')} are in.")

    def _vote(self) -> None:
        row = self.judges.table.selected
        self.voting_asked.emit("" if row is None else self._names[row])


def _waiting_for(round_: Round, left_out: frozenset[str]) -> str:
    """Nothing once every pair has an answer, from whomever."""
    open_ = round_.slots.join(round_.votes, "slot", "anti")
    if not (waiting := {*open_["judge"]} - left_out):
        return ""
    if not {*round_.votes["judge"]} <= {*round_.pairs["judge"]}:
        return f"{round_.name} is waiting for {counted(len(open_), 'vote')}."
    judges = round_.pairs["judge"].n_unique()
    if round_.votes.is_empty():
        return f"{round_.name} is ready for {counted(judges, 'judge')}."
    return f"{round_.name} is waiting for {len(waiting):,} of {counted(judges, 'judge')}."
