"""What is believed before a round: about the items, the tasks and the judges who are to vote."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy import sparse

from noisescope.engine.arrays import Floats, Ints, Mask
from noisescope.engine.progress import UNWATCHED
from noisescope.engine.ranking.analysis import Analysis
from noisescope.engine.ranking.audit.audit import Audit
from noisescope.engine.ranking.audit.grading.verdicts import Verdict
from noisescope.engine.ranking.audit.standings import Standings
from noisescope.engine.ranking.data.contests import sums
from noisescope.engine.ranking.data.votes import Votes
from noisescope.engine.ranking.files.merged_votes import MergedVotes
from noisescope.engine.ranking.files.task_texts import has_texts_by_task
from noisescope.engine.ranking.labels.tasks import Basis
from noisescope.engine.tables.values.names import MISSING, Coded

USUAL_SPREAD = 1.5  # Of the scores, in log-odds, until votes say otherwise.
_LEAST_SPREAD = 0.5  # Votes that are too few to show any spread are no proof that there is none.
_SUSPECT_QUALITY = 0.5
_TASKS_PER_PAIR = 1.5


@dataclass(frozen=True, eq=False)
class ItemBeliefs:
    """In the median judge's log-odds. `links` holds the precision that votes give to each gap.

    `variances` are the audit's, which are wider than `links` alone would make them.
    """

    names: tuple[str, ...]
    scores: Floats
    variances: Floats
    groups: Ints
    links: sparse.coo_array
    prior_variance: float

    @classmethod
    def unknown(cls, names: Sequence[str]) -> "ItemBeliefs":
        none, links = np.zeros(0), sparse.coo_array((0, 0))
        return cls((), none, none, none.astype(np.int64), links, USUAL_SPREAD**2).including(names)

    @classmethod
    def of(cls, audit: Audit) -> "ItemBeliefs":
        standings = audit.standings
        if audit.settings.is_point_estimate:  # Its errors say little where votes are thin.
            posterior = audit.posterior.mirrored() if audit.grades.turned else audit.posterior
            standings = Standings.of(posterior, UNWATCHED)
        joint, unit = (spread := standings.uncertainty.covariance).joint, spread.unit
        prior = max(unit**2 / joint.prior_precision, _LEAST_SPREAD**2)
        # Votes say nothing of how one group lies against another.
        of_group = prior * (1 / joint.sizes[joint.groups] - 1 / len(joint.groups))
        variances = np.maximum(standings.uncertainty.variances + of_group, 1e-9)
        links = (joint.links / unit**2).tocoo()
        return cls(audit.votes.items, standings.scores, variances, joint.groups, links, prior)

    @property
    def is_scattered(self) -> bool:
        return bool(np.mean(self.groups == 0) <= 0.5)

    def including(self, names: Sequence[str]) -> "ItemBeliefs":
        """With those of `names` that have no vote yet, after the others."""
        known = set(self.names)
        new = [name for name in names if name not in known]
        size, links = len(known) + len(new), self.links
        return replace(
            self,
            names=(*self.names, *new),
            scores=np.append(self.scores, np.zeros(len(new))),
            variances=np.append(self.variances, np.full(len(new), self.prior_variance)),
            groups=np.append(self.groups, self.groups.max(initial=-1) + 1 + np.arange(len(new))),
            links=sparse.coo_array((links.data, links.coords), shape=(size, size)),
        )


@dataclass(frozen=True, eq=False)
class TaskBeliefs:
    """A task is one pair on one prompt. `gaps` are by how much its left item is the better."""

    prompts: Coded
    left: Ints
    right: Ints
    gaps: Floats
    variances: Floats
    own_precision: Floats  # From the task's own votes.
    is_open: Mask  # Its answer is neither known nor overruled.
    effect_variance: float  # Of a pair's gap from task to task.
    are_the_only_questions: bool  # A pair without a task could not be put to a judge.

    @classmethod
    def of(cls, analysis: Analysis) -> "TaskBeliefs":
        audit, labels = analysis.audit, analysis.labels
        items, unit = audit.posterior.state.items, audit.posterior.typical_quality
        cells = items.cell_beliefs()
        return cls(
            Coded(audit.votes.tasks, audit.votes.task[labels.first_vote]),
            *(labels.left, labels.right),
            gaps=np.copysign(unit * cells.mean, labels.by_votes - 0.5),
            variances=unit**2 * cells.variance,
            own_precision=items.cells.precision / unit**2,
            is_open=labels.basis == Basis.VOTES,
            effect_variance=unit**2 * items.task_variance,
            are_the_only_questions=audit.standings.is_scattered
            or len(labels) > _TASKS_PER_PAIR * len(audit.posterior.design.first)
            or has_texts_by_task(audit.votes),
        )


@dataclass(frozen=True, eq=False)
class JudgeBeliefs:
    """`information` is Fisher's, about a judge's γ at 0: how well their votes tell a coin."""

    names: tuple[str, ...]
    quality: Floats
    information: Floats
    in_doubt: Mask  # Neither reliable nor firmly flagged.
    suspect: Mask  # In doubt, and with a poor record so far.

    @classmethod
    def of(cls, names: Sequence[str], audit: Audit | None) -> "JudgeBeliefs":
        place = np.full(len(names), -1)
        of_newcomer = 1.0, 0.0, True, False
        columns: Sequence[ArrayLike] = [], [], [], []
        if audit is not None:
            place = Coded(tuple(names), np.arange(len(names))).recode(audit.votes.judges)
            grades, graded = audit.grades, audit.grades.graded
            squares = graded.weight * graded.total * graded.gap**2
            in_doubt = (grades.verdicts == Verdict.UNSURE) | grades.borderline
            columns = (
                np.abs(audit.posterior.quality) / audit.posterior.typical_quality,
                sums(graded.judge, squares / 4, len(audit.votes.judges)),
                in_doubt,
                in_doubt & grades.measured & (grades.quality.value < _SUSPECT_QUALITY),
            )
        quality, information, doubt, suspect = (
            np.append(column, new)[place] for column, new in zip(columns, of_newcomer, strict=True)
        )
        return cls(tuple(names), quality, information, doubt.astype(bool), suspect.astype(bool))


@dataclass(frozen=True, eq=False)
class Asked:
    """What the judges have been asked before, whether or not they have answered."""

    judge: Ints
    left: Ints
    right: Ints
    prompt: Ints

    @classmethod
    def of(
        cls,
        votes: Votes | None,
        pending: pl.DataFrame | None,
        items: Sequence[str],
        judges: Sequence[str],
    ) -> "Asked":
        tasks, parts = votes.tasks if votes else (), [np.zeros((4, 0), np.int64)]
        if votes:
            voters = Coded(votes.judges, votes.judge).recode(judges)
            if isinstance(votes, MergedVotes):  # A file without judges may be of many people.
                is_named = np.array([file.judge is not None for file in votes.files])
                voters = np.where(is_named[votes.batch], voters, MISSING)
            parts.append(np.stack([voters, votes.left, votes.right, votes.task]))
        if pending is not None:
            known = {"judge": judges, "left": items, "right": items, "task": tasks}
            codes = (
                pending[column].cast(pl.Enum(names), strict=False).to_physical().cast(pl.Int64)
                for column, names in known.items()
            )
            parts.append(np.stack([each.fill_null(MISSING).to_numpy() for each in codes]))
        table = np.hstack(parts)
        return cls(*table[:, (table[:3] != MISSING).all(axis=0)])


@dataclass(frozen=True, eq=False)
class Beliefs:
    """`credence` is that the items differ at all, and `boundaries` are the grades', as scores."""

    items: ItemBeliefs
    judges: JudgeBeliefs
    asked: Asked
    tasks: TaskBeliefs | None = None
    boundaries: Floats = field(default_factory=lambda: np.zeros(0))
    credence: float = 0.0
    has_votes: bool = False
    sided_prompts: Ints = field(default_factory=lambda: np.zeros(0, np.int64))

    def keeps_sides(self, prompts: Ints) -> Mask:
        """A known answer such as "A" would be wrong for a task that is turned round."""
        return np.isin(prompts, self.sided_prompts)

    @classmethod
    def of(
        cls,
        analysis: Analysis | None,
        items: Sequence[str],
        judges: Sequence[str],
        pending: pl.DataFrame | None = None,
    ) -> "Beliefs":
        """`items` are planned for besides those of the votes. `pending` are earlier rounds'."""
        if analysis is None:
            asked = Asked.of(None, pending, items, judges)
            return cls(ItemBeliefs.unknown(items), JudgeBeliefs.of(judges, None), asked)
        audit, marks = analysis.audit, analysis.marks
        boundaries = np.zeros(0)
        if marks.marking.grades and marks.gradable.any():
            item = marks.gradable.argmax()
            slope = np.broadcast_to(marks.line.slope, len(marks.values))[item]
            distances = np.array([*marks.marking.grades.values()]) - marks.values[item]
            boundaries = audit.standings.scores[item] + distances / slope
        about_items = ItemBeliefs.of(audit).including(items)
        sided = {each.task for each in audit.known.by_task if each.is_a_side} if audit.known else ()
        return cls(
            about_items,
            JudgeBeliefs.of(judges, audit),
            Asked.of(audit.votes, pending, about_items.names, judges),
            TaskBeliefs.of(analysis) if analysis.consensus else None,
            boundaries,
            audit.grades.credence,
            has_votes=True,
            sided_prompts=np.flatnonzero([task in sided for task in audit.votes.tasks]),
        )
