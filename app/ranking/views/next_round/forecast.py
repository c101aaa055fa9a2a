"""A goal and a number of votes in; the curve of what they will buy, and the round itself, out."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QFrame, QSpinBox, QStackedWidget

from noisescope.app.ranking.state import JudgesState
from noisescope.app.widgets.controls.basic import ElidedLabel, button, describe, label, set_state
from noisescope.app.widgets.controls.choosers import Choice
from noisescope.app.widgets.controls.layouts import column, row
from noisescope.app.widgets.controls.messages import explain
from noisescope.app.widgets.plots.chart_view import ChartView
from noisescope.app.widgets.theme import Space
from noisescope.engine.chart import Axis, Chart, Series, padded
from noisescope.engine.jobs import Lane
from noisescope.engine.phrases import counted
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.analysis import Analysis
from noisescope.engine.ranking.planning.beliefs import Beliefs
from noisescope.engine.ranking.planning.goals import GOALS, Top
from noisescope.engine.ranking.planning.plan import MOST_VOTES, Plan, Request, plan_round
from noisescope.engine.ranking.planning.studies import beliefs_in, usual_votes, with_next_round
from noisescope.engine.ranking.study import Study

_PLANNING = "Which pairs should be compared next?", "Planning…"


class ForecastPanel(QFrame):
    answered, setup_asked = Signal(), Signal()

    def __init__(self, state: JudgesState, lane: Lane) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._state, self._lane, self.answer = state, lane, _PLANNING
        self.plan: Plan | None = None
        self._beliefs: Beliefs | None = None
        self._basis: tuple[object, ...] = ()  # What the beliefs were last asked for.
        self._is_typed = False  # The number of votes is the user's own.
        self.goal = Choice("Goal", "What the votes should make surer")
        self.top = _number("How many are the top", "How many of the best items you want to find")
        self.votes = _number("Votes", "How many votes the round is to have", " votes")
        self.chart, self.reason = ChartView(), label(role="muted", wrap=True)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = QStackedWidget()
        for each in (self.reason, self.chart):
            self._stack.addWidget(each)
        self.shares = ElidedLabel(role="small")
        tip = "Who is to vote, what they are asked, and any new items"
        self.setup_button = button("Judges and items…", tip, self.setup_asked.emit)
        self.make_button = button(
            "Make round 1", "Fix these pairs, ready to be voted on", self._make
        )
        controls = row((self.goal, 1), self.top, self.votes, spacing=Space.TIGHT)
        foot = row(self.setup_button, None, self.make_button)
        self.setLayout(column(controls, (self._stack, 1), self.shares, foot, margin=Space.CARD))
        self.top.hide()
        self.goal.chosen.connect(self._ask)
        self.top.valueChanged.connect(self._ask)
        self.votes.valueChanged.connect(self._take_votes)
        state.started.connect(self._start_over)
        for signal in (state.asked, state.analysed, state.awaiting):
            signal.connect(self._allow)
        lane.cancelled.connect(self._give_up)
        self._allow()

    def _start_over(self) -> None:
        self._lane.discard()
        self._beliefs, self._basis, self._is_typed = None, (), False
        self.goal.offer([])
        self._show(None, _PLANNING)

    def show_study(self, study: Study, analysis: Analysis | None) -> None:
        self.make_button.setText(f"Make round {study.collecting.next_number}")
        is_the_way_on = study.awaits_votes and not study.collecting.rounds
        set_state(self.make_button, "role", "leading" if is_the_way_on else "")
        own = study.collecting, study.marking, study.labelling.overruled, study.item_sheet
        if self._basis != (basis := (analysis and analysis.audit, *own)):
            self._basis, self._beliefs, self.plan = basis, None, None
            self._allow()
            self._lane.replace(partial(_believe, study, analysis), self._offer, self._refuse)

    def _offer(self, found: tuple[Beliefs, int]) -> None:
        beliefs, usual = found
        self._beliefs, goal, items = beliefs, self.goal.value, len(beliefs.items.names)
        self.goal.offer((key, each.label) for key, each in GOALS.items() if not each.lacks(beliefs))
        self.goal.select(goal)
        with QSignalBlocker(self.top), QSignalBlocker(self.votes):
            self.top.setMaximum(max(items - 1, 1))
            if goal is None:
                self.top.setValue(min(Request.top, max(1, items // 4)))
            if not self._is_typed:
                self.votes.setValue(usual)
        self._ask()

    def _take_votes(self) -> None:
        self._is_typed = True
        self._ask()

    def _ask(self) -> None:
        self.top.setVisible(self.goal.value == Top.key)
        self.plan = None
        self._allow()
        if self._beliefs is not None:
            request = Request(self.votes.value(), self.goal.value, self.top.value())
            self._lane.replace(
                partial(plan_round, self._beliefs, request), self._take, self._refuse
            )

    def _take(self, plan: Plan) -> None:
        self.chart.set_chart(_curve(plan))
        self._show(plan, (plan.headline, " ".join(plan.cautions) or _about_probes(plan)))

    def _refuse(self, error: Exception) -> None:
        self._show(None, ("This round cannot be planned.", explain(error)))

    def _give_up(self) -> None:
        self._basis = ()
        self._show(None, (_PLANNING[0], "Planning was cancelled. Choose this view to try again."))

    def _show(self, plan: Plan | None, answer: tuple[str, str]) -> None:
        self.plan, self.answer = plan, answer
        self.reason.setText(answer[1])
        self._stack.setCurrentWidget(self.chart if plan else self.reason)
        number = self._state.study.collecting.next_number
        self.shares.setText(f"Round {number}: {_shares(plan)}" if plan else "")
        self._allow()
        self.answered.emit()

    def _allow(self) -> None:
        """A plan must not be fixed while the study that it was made for is being replaced."""
        self.make_button.setEnabled(self.plan is not None and self._state.is_settled)

    def _make(self) -> None:
        if self.plan is not None:
            self._state.adopt(with_next_round(self._state.study, self.plan))


def _number(name: str, tip: str, suffix: str = "") -> QSpinBox:
    box = QSpinBox(minimum=1, maximum=MOST_VOTES, suffix=suffix)
    describe(box, name, tip)
    return box


def _believe(study: Study, analysis: Analysis | None, progress: Progress) -> tuple[Beliefs, int]:
    progress.report("Planning")
    beliefs = beliefs_in(study, analysis)
    return beliefs, usual_votes(beliefs)


def _shares(plan: Plan) -> str:
    counts = plan.pairs["judge"].unique_counts().to_numpy()
    each = counted(int(counts.max()), "pair")
    if counts.min() < counts.max():
        each = f"{counts.min():,} to {each}"
    who = f"each of {len(counts):,} judges" if len(counts) > 1 else "1 judge"
    return f"{each} for {who}."


def _about_probes(plan: Plan) -> str:
    if not (probes := int(plan.is_probe.sum())):
        return "No judge gets a pair twice, and the sides are balanced."
    judges = counted(plan.pairs["judge"].filter(plan.is_probe).n_unique(), "judge")
    return f"The round has {counted(probes, 'easy pair')} in it, to test {judges}."


def _curve(plan: Plan) -> Chart:
    forecast, goal = plan.forecast, plan.goal
    x, y, asked = forecast.votes.astype(float), forecast.values, forecast.asked
    low, high = padded(np.append(y, [y.min() - 0.01, y.max() + 0.01]), 0.08)
    limits = max(low, -0.02), min(high, 1.01)
    here = slice(asked, asked + 1)
    return Chart(
        "",
        Axis("Votes beyond those that are in" if goal.beliefs.has_votes else "Votes"),
        Axis(goal.measure, limits, "share" if goal.is_share else "number"),
        (
            Series("", x[asked:], y[asked:], "dashes", "neutral"),
            Series("", x[here], y[here], "stems", "neutral", base=limits[0]),
            Series("", x[: asked + 1], y[: asked + 1], "solid", "accent", size=2.5),
            Series("", x[here], y[here], "targets", "accent"),
        ),
    )
