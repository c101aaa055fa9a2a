"""What a round can be for: which variances matter to it, and how its progress is measured."""

from typing import ClassVar

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, owens_t

from noisescope.engine.arrays import Floats, Ints, Mask
from noisescope.engine.ranking.audit.grading.verdicts import CLEARLY_BELOW, WEAK
from noisescope.engine.ranking.models.intervals import Z95
from noisescope.engine.ranking.models.quality import PRIOR_CENTRE, PRIOR_SCALE
from noisescope.engine.ranking.planning.beliefs import Beliefs, TaskBeliefs
from noisescope.engine.ranking.planning.precision import Independent, Precision, precision_of
from noisescope.engine.ranking.planning.questions import Pool, Questions, Tasks, pool_of

_FAINT = 1e-4  # The weight of what a goal does not care for, so that no vote is wholly wasted.
_FAR = 30.0  # Standard errors.


class Goal:
    """The whole order. The other goals differ from it where they say so."""

    key: ClassVar[str] = "order"
    label: ClassVar[str] = "The whole order"
    measure: ClassVar[str] = "Reliability"
    is_share: ClassVar[bool] = False
    probe_share: ClassVar[float] = 0.25  # Of the votes of a judge who is `probed`.
    connects: ClassVar[bool] = True  # It needs all the items on one scale.

    def __init__(self, beliefs: Beliefs, top: int) -> None:
        self.beliefs, self.top = beliefs, top
        self.pool, self.precision = self._pool(), self._precision()
        self._start = self.precision.variances

    @staticmethod
    def lacks(beliefs: Beliefs) -> str:
        """Why it cannot be the goal, if it cannot."""
        tasks = beliefs.tasks
        if tasks and tasks.are_the_only_questions and beliefs.items.is_scattered:
            return "These tasks share no items, so there is no order to find."
        return ""

    def _pool(self) -> Pool:
        return pool_of(self.beliefs)

    def _precision(self) -> Precision:
        return precision_of(self.beliefs.items)

    def ends(self, questions: Questions) -> tuple[Ints, Ints]:
        """The two estimates whose gap each question measures."""
        return questions.first, questions.second

    def passed_on(self, numbers: Ints, information: Floats, planned: Floats) -> Floats:
        return self.pool.passed_on(numbers, information, planned)

    def probed(self) -> Mask:
        return self.beliefs.judges.suspect

    def weights(self) -> Floats:
        """How crowded each item's stretch of the scale is, and so how many places it can slip."""
        scores, variances = self.beliefs.items.scores, self.beliefs.items.variances
        reach, ordered = np.sqrt(3 * (variances + variances.mean())), np.sort(scores)
        near = np.searchsorted(ordered, scores + reach) - np.searchsorted(ordered, scores - reach)
        return np.asarray(near / reach)

    @property
    def _left(self) -> Floats:
        """The share of each variance that the votes planned so far will leave."""
        return np.minimum(self.precision.variances / self._start, 1)

    def expected(self, of_judges: Floats) -> float:
        """The measure after the votes planned so far. `of_judges` is what they tell of each."""
        items = self.beliefs.items
        signal, noise = np.sum(items.scores**2), items.variances.sum()
        gained = noise - items.variances @ self._left
        return float((self.beliefs.credence * signal + gained) / (signal + noise))

    @property
    def subject(self) -> str:
        """The measure, within a sentence."""
        return "the reliability"

    def spell(self, value: float) -> str:
        return f"{min(value, 0.99):.0%}" if self.is_share else f"{min(value, 0.99):.2f}"


class _Boundaries(Goal):
    """Only the side of a boundary on which each estimate lies matters."""

    def _distances(self) -> Floats:
        """From each boundary, in today's standard errors. There is a row for each boundary."""
        raise NotImplementedError

    def weights(self) -> Floats:
        """The slope of the chance of a wrong side, by the variance."""
        density = np.exp(-(self._distances() ** 2) / 2).sum(axis=0)
        return np.asarray((density + _FAINT) / (self._start * np.sqrt(self._left)))

    def _wrong(self) -> Floats:
        """The chance of ending on the wrong side, over all that the votes may turn out to say."""
        left = self._left
        ratio = np.sqrt(left / np.maximum(1 - left, 1e-12))
        chances: Floats = 2 * owens_t(self._distances(), ratio).sum(axis=0)
        return chances.clip(max=1)


class Top(_Boundaries):
    key, label, measure, is_share = "top", "The top few", "Share of the top found", True

    def _distances(self) -> Floats:
        """The boundary is where `top` items are expected to lie above."""
        scores, errors = self.beliefs.items.scores, np.sqrt(self.beliefs.items.variances)
        reach = float(np.max(np.abs(scores) + 8 * errors))
        line = brentq(lambda at: ndtr((scores - at) / errors).sum() - self.top, -reach, reach)
        return np.asarray((scores - line) / errors)[None]

    def expected(self, of_judges: Floats) -> float:
        """Exactly `top` items are named, so estimates and truths each have their own line."""
        items = self.beliefs.items
        errors, moved = np.sqrt(items.variances), np.sqrt(np.maximum(1 - self._left, 1e-6))
        reach = float(np.max(np.abs(items.scores) + 8 * errors))

        def named(line: float) -> Floats:
            return np.asarray(ndtr((items.scores - line) / (errors * moved)))

        line = brentq(lambda at: named(at).sum() - self.top, -reach, reach)
        both = _both_below(self._distances()[0], (items.scores - line) / (errors * moved), moved)
        return float(both.sum() / self.top)

    @property
    def subject(self) -> str:
        if self.top == 1:
            return "the chance of naming the best"
        return f"the share of the top {self.top:,} found"


class Grades(_Boundaries):
    key, label, measure, is_share = "grades", "The grade boundaries", "Grades that are right", True

    @staticmethod
    def lacks(beliefs: Beliefs) -> str:
        if not len(beliefs.boundaries):
            return "No grade boundaries have been set, as they can be under Ranking in the window."
        return Goal.lacks(beliefs)

    def _distances(self) -> Floats:
        items = self.beliefs.items
        return (items.scores - self.beliefs.boundaries[:, None]) / np.sqrt(items.variances)

    def expected(self, of_judges: Floats) -> float:
        return float(1 - self._wrong().mean())

    @property
    def subject(self) -> str:
        return "the share of right grades"


class Labels(_Boundaries):
    """Each task's gap is an estimate of its own, measured against one that is exactly 0."""

    key, label, measure, is_share = "tasks", "The uncertain tasks", "Labels that are right", True
    connects = False

    @staticmethod
    def lacks(beliefs: Beliefs) -> str:
        return "" if beliefs.tasks else "These votes are not of tasks."

    @property
    def _tasks(self) -> TaskBeliefs:
        assert self.beliefs.tasks is not None
        return self.beliefs.tasks

    def _pool(self) -> Pool:
        return Tasks(self._tasks, self.beliefs.items)

    def _precision(self) -> Precision:
        return Independent(np.append(self._tasks.variances, 1e-12))

    def ends(self, questions: Questions) -> tuple[Ints, Ints]:
        return questions.numbers, np.full(len(questions.numbers), self.pool.size)

    def passed_on(self, numbers: Ints, information: Floats, planned: Floats) -> Floats:
        return information

    def _distances(self) -> Floats:
        tasks = self._tasks
        distances = np.where(tasks.is_open, tasks.gaps / np.sqrt(tasks.variances), _FAR)
        return np.append(distances, _FAR)[None]

    def weights(self) -> Floats:
        share: Floats = np.append(np.where(self._tasks.is_open, 1, _FAINT), 0)
        return super().weights() * share

    def expected(self, of_judges: Floats) -> float:
        return float(1 - self._wrong()[:-1].mean())

    @property
    def subject(self) -> str:
        return "the share of right labels"


class Judges(Goal):
    """Those in doubt get only probes. The votes of the rest serve the order."""

    key, label, is_share = "judges", "The uncertain judges", True
    measure, probe_share, connects = "Chance to catch a random clicker", 1.0, False

    @staticmethod
    def lacks(beliefs: Beliefs) -> str:
        if not beliefs.has_votes:
            return "Judges are tested on easy pairs, and only votes can show which those are."
        return ""

    def probed(self) -> Mask:
        doubt = self.beliefs.judges.in_doubt
        return doubt if doubt.any() else ~doubt

    def expected(self, of_judges: Floats) -> float:
        """A coin's estimate is Gaussian about 0, drawn towards the prior's centre."""
        information = (self.beliefs.judges.information + of_judges)[self.probed()] + 1e-9
        precision = information + 1 / PRIOR_SCALE**2
        limit = np.minimum(WEAK, CLEARLY_BELOW - Z95 / np.sqrt(precision))
        z = (limit * precision - PRIOR_CENTRE / PRIOR_SCALE**2) / np.sqrt(information)
        return float(ndtr(z).mean())

    @property
    def subject(self) -> str:
        return "the chance to catch a clicker"


GOALS: dict[str, type[Goal]] = {goal.key: goal for goal in (Goal, Top, Grades, Labels, Judges)}


def usual_goal(beliefs: Beliefs) -> str:
    return next(key for key, goal in GOALS.items() if not goal.lacks(beliefs))


def _both_below(h: Floats, k: Floats, correlation: Floats) -> Floats:
    """Of two standard Gaussians, by Owen's formula."""
    h, k = (np.where(each == 0, 1e-12, each) for each in (h, k))
    root = np.sqrt(np.maximum(1 - correlation**2, 1e-12))
    tails = (owens_t(a, (b - correlation * a) / (a * root)) for a, b in ((h, k), (k, h)))
    return np.asarray((ndtr(h) + ndtr(k) - (h * k < 0)) / 2 - sum(tails))
