"""A round's plan: who is to compare what, with a forecast of what that will buy."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from noisescope.engine.arrays import Floats, Ints, Mask
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import counted
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.ranking.data.contests import sums
from noisescope.engine.ranking.planning.beliefs import Beliefs
from noisescope.engine.ranking.planning.choosing import Chooser
from noisescope.engine.ranking.planning.dealer import Dealer
from noisescope.engine.ranking.planning.goals import GOALS, Goal, Top
from noisescope.engine.ranking.planning.probes import Probes
from noisescope.engine.ranking.planning.questions import Questions
from noisescope.engine.ranking.planning.sides import turned
from noisescope.engine.tables.values.names import MISSING

MOST_VOTES = 100_000
_SWEEPS, _FURTHER_SWEEPS, _HORIZON = 12, 8, 3


class TooFewJudges(InputError):
    flags = "--judges, and a list of names or a number"


@dataclass(frozen=True)
class Request:
    """`goal` is a key of `GOALS`, and `top` is for the goal of that name."""

    votes: int
    goal: str = Goal.key
    top: int = 10
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Forecast:
    """The goal's measure that is expected after so many more votes. `asked` is the plan's place."""

    votes: Ints
    values: Floats
    asked: int

    @property
    def now(self) -> float:
        return float(self.values[0])

    @property
    def then(self) -> float:
        return float(self.values[self.asked])


@dataclass(frozen=True, eq=False)
class Plan:
    """`pairs` has the columns judge, left, right and task, with each judge's rows together."""

    goal: Goal
    pairs: pl.DataFrame
    is_probe: Mask
    forecast: Forecast
    cautions: tuple[str, ...]

    @property
    def headline(self) -> str:
        goal, votes = self.goal, len(self.pairs)
        now, then = goal.spell(self.forecast.now), goal.spell(self.forecast.then)
        if not goal.beliefs.has_votes:
            return f"{counted(votes, 'vote')} should bring {goal.subject} to about {then}."
        if now == then or self.forecast.then < self.forecast.now:
            return f"{counted(votes, 'more vote')} would leave {goal.subject} near {now}."
        return f"{counted(votes, 'more vote')} should raise {goal.subject} from {now} to {then}."


def plan_round(
    beliefs: Beliefs, request: Request, progress: Progress = UNWATCHED, *, look_ahead: bool = True
) -> Plan:
    """With `look_ahead`, the forecast goes on past the votes that are asked for."""
    _check(beliefs, request)
    rng, shuffling = np.random.default_rng(abs(request.seed)).spawn(2)
    planner = _Planner(GOALS[request.goal](beliefs, request.top), rng)
    dealer, votes = planner.dealer, request.votes
    if votes > dealer.room:
        raise TooFewJudges(
            f"Only {counted(dealer.room, 'more vote')} can be had without putting a pair to a "
            "judge twice. Ask for fewer, or name more judges."
            if dealer.room
            else "Every judge has had every pair. For more votes, name other judges."
        )
    stops = np.linspace(0, votes, _SWEEPS + 1)
    if look_ahead:
        further = np.linspace(votes, min(_HORIZON * votes, dealer.room), _FURTHER_SWEEPS + 1)
        stops = np.append(stops, further)
    totals, values = np.unique(np.rint(stops).astype(np.int64)), []
    for total in totals.tolist():
        progress.report("Planning", total / totals[-1])
        values.append(planner.extend_to(total))
    forecast = Forecast(totals, np.array(values), int(np.searchsorted(totals, votes)))

    judge, numbers, is_probe = shuffling.permutation(np.array(dealer.dealt[:votes])).T
    order = np.argsort(judge, kind="stable")  # Each judge's votes stay shuffled.
    judge, is_probe = judge[order], is_probe[order].astype(bool)
    questions = planner.goal.pool.questions(numbers[order])
    is_turned = turned(questions, judge, is_probe, beliefs.keeps_sides(questions.prompt))
    items = pl.Series(beliefs.items.names)
    prompts = pl.Series(
        [*(beliefs.tasks.prompts.names if beliefs.tasks else ()), None], dtype=pl.String
    )
    pairs = {
        "judge": pl.Series(beliefs.judges.names).gather(judge),
        "left": items.gather(np.where(is_turned, questions.second, questions.first)),
        "right": items.gather(np.where(is_turned, questions.first, questions.second)),
        "task": prompts.gather(questions.prompt),
    }
    cautions = tuple(_cautions(planner.goal, questions, judge))
    return Plan(planner.goal, pl.DataFrame(pairs), is_probe, forecast, cautions)


class _Planner:
    def __init__(self, goal: Goal, rng: np.random.Generator) -> None:
        judges, asked = len(goal.beliefs.judges.names), goal.beliefs.asked
        numbers = goal.pool.numbers(asked.left, asked.right, asked.prompt)
        had = numbers != MISSING
        self.goal, self._chooser = goal, Chooser(goal, rng)
        # Where votes do not go round evenly, those who are in doubt get the odd ones.
        turns = np.lexsort((rng.random(judges), ~goal.probed()))
        self.dealer = Dealer(turns, asked.judge[had], numbers[had], goal.pool.size)
        self._probes = Probes(goal.pool, goal.beliefs.items)
        self._links = deque(goal.pool.links(rng).tolist() if goal.connects else ())
        self._of_judges = np.zeros(judges)

    def extend_to(self, total: int) -> float:
        """Returns the goal's measure, as it is expected to be after so many votes."""
        dealer, goal, start = self.dealer, self.goal, len(self.dealer.dealt)
        dealer.promise(total - start)
        while self._links and dealer.owed:
            link = goal.pool.questions(np.array([self._links.popleft()]))
            dealer.offer(int(link.numbers[0]), (int(link.first[0]), int(link.second[0])))
        probed = goal.probed()
        for judge in [each for each in dealer.owed if probed[each]]:
            self._probes.deal(dealer, judge, goal.probe_share)
        self._absorb(start)
        while dealer.owed:
            start = len(dealer.dealt)
            self._chooser.sweep(dealer)
            self._absorb(start)
        return goal.expected(self._of_judges)

    def _absorb(self, start: int) -> None:
        if dealt := self.dealer.dealt[start:]:
            judge, numbers, _ = np.array(dealt).T
            self._chooser.absorb(numbers)
            gaps = self.goal.pool.questions(numbers).gaps
            self._of_judges += sums(judge, gaps**2 / 4, len(self._of_judges))


def _check(beliefs: Beliefs, request: Request) -> None:
    items = len(beliefs.items.names)
    if not 1 <= request.votes <= MOST_VOTES:
        raise InputError(f"A round has from 1 to {MOST_VOTES:,} votes.")
    if not beliefs.judges.names:
        raise InputError("There is no judge to ask. Name some, or bring back those left out.")
    if items < 2:
        raise InputError("A round needs at least two items to compare.")
    if reason := GOALS[request.goal].lacks(beliefs):
        raise InputError(f"{reason} Choose another goal.")
    if request.goal == Top.key and not 1 <= request.top < items:
        raise InputError(f"With {items:,} items, the top can hold from 1 to {items - 1:,}.")
    if not beliefs.has_votes and request.votes < items - 1:
        raise InputError(f"It takes at least {items - 1:,} votes to connect {items:,} items.")


def _cautions(goal: Goal, questions: Questions, judge: Ints) -> Iterator[str]:
    beliefs = goal.beliefs
    groups, judges = beliefs.items.groups, len(beliefs.judges.names)
    ends, size = (groups[questions.first], groups[questions.second]), groups.max() + 1
    graph = sparse.coo_array((np.ones(len(judge)), ends), shape=(size, size))
    if goal.connects and (parts := connected_components(graph, directed=False)[0]) > 1:
        yield f"The items will still be in {parts:,} groups that no vote connects."
    if idle := judges - len(np.unique(judge)):
        yield f"{counted(idle, 'judge gets', 'judges get')} no pair."
    if not beliefs.has_votes:
        yield "With no votes yet, the forecast assumes items that differ as much as is usual."
    elif beliefs.credence < 0.5 and not beliefs.items.is_scattered:
        yield "The votes do not yet show that the items differ, so the forecast is a guess."
