"""Grade every judge against everybody else.

Grades always come from the default posterior, whatever is chosen for the ranking, so that nobody's
verdict hangs on a setting. A judge is graded on their decisive votes alone.
"""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Literal, TypeVar

import numpy as np

from noisescope.engine.arrays import Floats, Ints, Mask, dot
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.audit.conduct.checks import Conduct
from noisescope.engine.ranking.audit.conduct.copying import Copying
from noisescope.engine.ranking.audit.grading.improvement import improved
from noisescope.engine.ranking.audit.grading.side_bias import SideTest, side_test
from noisescope.engine.ranking.audit.grading.verdicts import (
    DEFAULT_THRESHOLDS,
    FIRM_VOTES,
    STRICT_THRESHOLDS,
    Verdict,
    decide,
    is_flag,
    is_plainly_right,
)
from noisescope.engine.ranking.data.contests import sums
from noisescope.engine.ranking.data.known_answers import Accuracy, KnownAnswers
from noisescope.engine.ranking.models.logistic_normal import softened
from noisescope.engine.ranking.models.posterior.bayes_factor import (
    credence_from,
    log_bayes_factor,
    log_factor_of_tasks,
)
from noisescope.engine.ranking.models.posterior.posterior import Posterior
from noisescope.engine.ranking.models.quality import (
    SMALLEST_UNIT,
    GradedVotes,
    QualityEstimates,
    estimate_quality,
)

Consensus = Literal["clear", "two-camps", "none"]
Columns = TypeVar("Columns", QualityEstimates, SideTest, GradedVotes)

_LEAST_AGREEMENT_Z = 4.0  # Each vote is counted from both ends, so pure noise often reaches 3.
_LEAST_CREDENCE = 0.5  # A Bayes factor of 40.
_LEAST_ANCHOR_Z = 2.0
_FEWEST_FOR_A_NORM = 5  # Among fewer judges, a lean that they share still counts against each.


@dataclass(frozen=True, eq=False)
class Grades:
    """The judges' grades, in the order of `Votes.judges`.

    Attributes
    ----------
    quality : QualityEstimates
        Its `value`, and the `low` and `high` of its 95% interval, have shape (n_judges,). The
        median judge has 1, a coin 0, and a reversed judge less.
    flagged, borderline : ndarray of bool, shape (n_judges,)
        Who is flagged, and whose flag rests on thin evidence.
    """

    votes: Floats
    decisive: Floats
    compared: Floats  # The decisive votes on items that somebody else saw too.
    # Whose quality rests on any evidence. For the others it only repeats the prior.
    measured: Mask
    quality: QualityEstimates
    verdicts: Ints
    borderline: Mask
    improved: Mask  # Flagged for their quality, and yet reliable in their last file.
    sides: SideTest
    accuracy: Accuracy
    conduct: Conduct
    graded: GradedVotes  # This and the next have a value for each vote.
    side_tested: Mask
    usual_lean: float  # The median judge's log-odds for the left of two equal items.
    credence: float  # That the items differ at all.
    log_factor: float  # The log Bayes factor for that, or for their differing on single tasks.
    consensus: Consensus
    anchored: bool  # The trusted judges' votes are clear enough to give a direction.
    turned: bool  # They reversed the direction that the majority gives.

    @property
    def flagged(self) -> Mask:
        return is_flag(self.verdicts)

    @cached_property
    def named_only(self) -> Mask:
        """Named for their conduct, and not flagged for their quality."""
        return self.conduct.named & ~self.flagged

    @property
    def sides_checked(self) -> Mask:
        return self.sides.could_fail(DEFAULT_THRESHOLDS.significance)

    @property
    def order(self) -> Ints:
        """The flagged, those named for their conduct, the unsure, the reliable; weakest first."""
        urgency = np.where(self.named_only, Verdict.UNSURE - 0.5, self.verdicts)
        return np.lexsort((self.quality.value.round(6), self.borderline, urgency))

    def verdict(self, judge: int) -> Verdict:
        """The verdict on one judge.

        Parameters
        ----------
        judge : int
            A position in `Votes.judges`.

        Returns
        -------
        Verdict
            Its `key` is "reliable", "unsure", "disagrees", "reversed" or "one-sided".
        """
        return Verdict(int(self.verdicts[judge]))

    def could_give(self, verdict: Verdict) -> bool:
        """Whether the check behind a verdict could be made of any judge."""
        if verdict is Verdict.ONE_SIDED:
            return bool(self.sides_checked.any())
        return verdict is Verdict.UNSURE or self.consensus == "clear"

    def with_judge_from(self, other: "Grades", judge: int) -> "Grades":
        own = np.arange(len(self.votes)) == judge
        changes: dict[str, Any] = {
            name: np.where(own, getattr(other, name), getattr(self, name))
            for name in ("compared", "measured", "verdicts", "borderline", "improved")
        }
        return replace(
            self,
            quality=_spliced(own, other.quality, self.quality),
            sides=_spliced(own, other.sides, self.sides),
            graded=_spliced(own[self.graded.judge], other.graded, self.graded),
            **changes,
        )


def _spliced(rows: Mask, there: Columns, elsewhere: Columns) -> Columns:
    names = (field.name for field in fields(there))
    return type(there)(*(np.where(rows, getattr(there, n), getattr(elsewhere, n)) for n in names))


def grade_judges(
    posterior: Posterior,
    trusted: Mask,
    known: KnownAnswers | None,
    copying: Copying,
    progress: Progress,
) -> Grades:
    design, view, leans = posterior.design, posterior.leave_one_out(), posterior.leans
    votes, shown, n = design.votes, design.side_order, design.n_judges
    decisive, counting = votes.decisive, design.votes_cast > 0
    graded = GradedVotes(
        *(votes.judge, view.gap, view.variance, view.weight * decisive),
        *(leans[votes.judge] * shown.sided, votes.outcome * votes.count, votes.count),
    ).in_units_of(posterior.typical_quality)
    compared = sums(votes.judge, votes.count * (graded.weight > 0), n)

    anchor_z = agreement_z(graded, (trusted & counting).astype(float))
    anchored, turned = abs(anchor_z) > _LEAST_ANCHOR_Z, anchor_z < -_LEAST_ANCHOR_Z
    if turned:
        graded = graded.in_units_of(-1)
    quality = estimate_quality(graded, n, progress)
    weights = design.weights * (counting & (compared > 0))
    consensus, unit = _consensus(graded, quality, weights, has_anchor=anchored)
    of_items = log_bayes_factor(posterior.state, progress)
    log_factor = max(of_items, log_factor_of_tasks(design))
    if credence_from(log_factor) < _LEAST_CREDENCE:
        consensus = "none"
    quality, graded = quality / unit, graded.in_units_of(unit)

    side_tested = decisive & shown.sided & (shown.swapped | (view.weight > 0))
    seen = counting & (np.bincount(votes.judge[side_tested], minlength=n) > 0)
    usual_lean = float(np.median(leans[seen])) if seen.sum() >= _FEWEST_FOR_A_NORM else 0.0
    sides = side_test(graded.take(side_tested), quality, usual_lean)

    comparable = (compared > 0) & (consensus == "clear")
    verdicts = decide(quality, sides, comparable)
    gaps = np.abs(softened(1.0, graded.gap, graded.variance)) * votes.count * (graded.weight > 0)
    right = is_plainly_right(quality, sums(votes.judge, gaps, n) / np.maximum(compared, 1))
    verdicts[comparable & right & (verdicts == Verdict.UNSURE)] = Verdict.RELIABLE
    cast = sums(votes.judge, votes.count * decisive, n)
    evidence = np.where(verdicts == Verdict.ONE_SIDED, sides.votes, compared)
    firm = is_flag(decide(quality, sides, comparable, STRICT_THRESHOLDS)) & (evidence >= FIRM_VOTES)
    accuracy = Accuracy.of(votes, known)
    verdicts[accuracy.fails & (verdicts == Verdict.RELIABLE)] = Verdict.UNSURE
    is_poor = (verdicts == Verdict.DISAGREES) | (verdicts == Verdict.REVERSED)
    return Grades(
        votes=sums(votes.judge, votes.count, n),
        decisive=cast,
        compared=compared,
        measured=(compared > 0) & (consensus != "none"),
        quality=quality,
        verdicts=verdicts,
        borderline=is_flag(verdicts) & ~firm,
        improved=improved(graded, votes.batch, is_poor, progress),
        sides=sides,
        accuracy=accuracy,
        conduct=Conduct.of(posterior, graded, copying),
        graded=graded,
        side_tested=side_tested,
        usual_lean=usual_lean,
        credence=credence_from(of_items),
        log_factor=log_factor,
        consensus=consensus,
        anchored=anchored,
        turned=turned,
    )


def agreement_z(votes: GradedVotes, weights: Floats) -> float:
    """How many standard errors better than coins the judges agree with the others' scores."""
    gap = votes.gap * weights[votes.judge]
    spread = np.sqrt(dot(votes.weight * votes.total, gap**2)) / 2
    return dot(votes.weight * (votes.wins - votes.total / 2), gap) / spread if spread > 1e-6 else 0


def _consensus(
    votes: GradedVotes, quality: QualityEstimates, weights: Floats, *, has_anchor: bool
) -> tuple[Consensus, float]:
    """Whether there is a shared view to grade against, and the median judge's quality."""
    if not weights.any():
        return "none", 1.0
    counted = quality.take(weights > 0)
    typical = counted.typical()
    unit = float(np.median((typical.signs * counted.value)[typical.among]))
    signs = np.where((quality.value if counted.many_reversed else quality.high) < 0, -1, 1)
    if agreement_z(votes, signs * weights) < _LEAST_AGREEMENT_Z:
        return "none", unit if unit > SMALLEST_UNIT else 1.0
    against, along = np.sum(counted.high < 0), np.sum(counted.low > 0)
    split = counted.many_reversed and against >= 0.4 * (against + along)
    return "two-camps" if split and not has_anchor else "clear", max(unit, SMALLEST_UNIT)
