"""All that follows from a study: its audit, labels, marks and comparisons."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.phrases import counted, listed, quoted
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.ranking.audit.audit import Audit, audit_votes
from noisescope.engine.ranking.audit.cautions import cautions
from noisescope.engine.ranking.audit.evidence.measures import Measure, measures
from noisescope.engine.ranking.audit.model_comparison import kendall_tau
from noisescope.engine.ranking.audit.standings import ranks
from noisescope.engine.ranking.data.known_answers import KnownAnswers
from noisescope.engine.ranking.data.votes import Votes
from noisescope.engine.ranking.files import filters
from noisescope.engine.ranking.files.merge import merge
from noisescope.engine.ranking.files.merged_votes import MergedVotes
from noisescope.engine.ranking.files.sheets import Join
from noisescope.engine.ranking.groups import properties, splits
from noisescope.engine.ranking.groups.comparison import Comparison, compare_groups
from noisescope.engine.ranking.groups.regression import supports
from noisescope.engine.ranking.groups.scores import Scores
from noisescope.engine.ranking.groups.splits import Variable
from noisescope.engine.ranking.groups.style import Style, style_of
from noisescope.engine.ranking.labels.labelling import Consensus, has_tasks
from noisescope.engine.ranking.labels.tasks import Labels
from noisescope.engine.ranking.marks.marks import Marks
from noisescope.engine.ranking.simulation import simulate
from noisescope.engine.ranking.study import Study

MOST_FILTER_VALUES = 2000


@dataclass(frozen=True, eq=False)
class Truth:
    """A simulation's true values, in the units of the estimates."""

    scores: Floats
    quality: Floats
    kinds: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Analysis:
    """`true_answers` holds the true scores, simulated or loaded, where there are any."""

    study: Study
    audit: Audit
    truth: Truth | None
    true_answers: KnownAnswers | None
    tau: float | None
    cautions: tuple[str, ...]
    filter_columns: tuple[str, ...] = ()
    filter_values: tuple[str, ...] = ()
    measures: tuple[Measure, ...] = ()
    vote_splits: tuple[Variable, ...] = ()
    vote_properties: tuple[Variable, ...] = ()
    consensus: Consensus | None = None  # Where the votes are of tasks, and so give labels.
    unfiltered: Votes | None = None  # Where a filter has left some out.

    @classmethod
    def of_audit(cls, audit: Audit, *, count_once: bool = False) -> "Analysis":
        """For an audit that was made without a study, as on the command line."""
        votes = audit.votes
        left_out, trusted = (
            frozenset(compress(votes.judges, marks)) for marks in (audit.left_out, audit.trusted)
        )
        study = Study(
            votes.files if isinstance(votes, MergedVotes) else (),
            merge_case=votes.merge_case,
            known=audit.known,
            settings=audit.settings,
            left_out=left_out,
            trusted=trusted,
            count_once=count_once,
        )
        tau = kendall_tau(audit.standings.scores, votes, audit.known)
        return cls(study, audit, None, audit.known, tau, tuple(cautions(audit)))._completed()

    def _completed(self) -> "Analysis":
        """With what is too slow to find on demand."""
        found = replace(self, consensus=Consensus.of(self.audit) if has_tasks(self.audit) else None)
        if not supports(self.audit):
            return found
        return replace(
            found,
            vote_splits=tuple(splits.splits_of_votes(self.audit.votes)),
            vote_properties=tuple(properties.properties_of_votes(self.audit.votes)),
        )

    @cached_property
    def labels(self) -> Labels:
        assert self.consensus is not None
        return self.consensus.labels.overruled(self.study.labelling.overruled)

    @cached_property
    def kappa(self) -> Measure | None:
        found = self.consensus
        return found.kappa(self.audit, self.study.labelling.reference) if found else None

    @property
    def all_measures(self) -> tuple[Measure, ...]:
        is_known = self.kappa is not None and np.isfinite(self.kappa.values).any()
        return (self.kappa, *self.measures) if self.kappa and is_known else self.measures

    @cached_property
    def folder_note(self) -> str | None:
        folder = self.study.item_folder
        return folder.account(self.audit.votes) if folder else None

    @cached_property
    def item_join(self) -> Join | None:
        return sheet.joined(self.audit.votes) if (sheet := self.study.item_sheet) else None

    @cached_property
    def judge_join(self) -> Join | None:
        return sheet.joined(self.audit.votes) if (sheet := self.study.judge_sheet) else None

    @property
    def joins(self) -> list[Join]:
        return [*filter(None, [self.item_join, self.judge_join])]

    @cached_property
    def marks(self) -> Marks:
        return Marks.of(self.audit.standings, self.audit.votes, self.study.marking, self.item_join)

    def marks_like(self, scores: Scores) -> Marks:
        """On the whole ranking's scale, about the mean that the same items have there."""
        ranked = scores.ranks > 0
        shift = np.mean((self.audit.standings.scores - scores.values)[ranked])
        return self.marks.at(np.where(ranked, scores.values + shift, np.nan), scores.errors)

    @property
    def sheet_notes(self) -> list[str]:
        return [join.account for join in self.joins]

    @property
    def all_votes(self) -> Votes:
        return self.unfiltered or self.audit.votes

    @cached_property
    def unvoted(self) -> list[str]:
        """Items that the study lists, and that the audit would therefore seem to cover."""
        voted = {*self.all_votes.items}
        return [name for name in self.study.collecting.by_name if name not in voted]

    @property
    def unvoted_note(self) -> str | None:
        if not (names := [quoted(name, 32) for name in self.unvoted]):
            return None
        items = counted(len(names), "item has", "items have")
        return f"{items} no vote yet, and so no rank or mark: {listed(names)}."

    @property
    def warnings(self) -> list[str]:
        """About the items, the sheets, the folder and the marks."""
        partial = [join.account for join in self.joins if join.matched < len(join.names)]
        return [
            *self.marks.warnings,
            *partial,
            *filter(None, [self.unvoted_note, self.folder_note]),
        ]

    @cached_property
    def splits(self) -> list[Variable]:
        """What `Study.split_by` can be."""
        joins = self.joins if supports(self.audit) else []
        return [*(each for j in joins for each in splits.splits_of_sheet(j)), *self.vote_splits]

    @cached_property
    def properties(self) -> list[Variable]:
        """What `Study.allow_for` can be."""
        join = self.item_join if supports(self.audit) else None
        return [*self.vote_properties, *(properties.properties_of_sheet(join) if join else ())]

    def comparison(self, progress: Progress = UNWATCHED) -> Comparison | None:
        """None unless one is asked for, by something that is still there. It takes a while."""
        if (by := self.study.split_by) is None or by not in self.splits:
            return None
        labels = splits.labels_of(by, self.audit.votes, self.item_join, self.judge_join)
        return compare_groups(self.audit, by, labels, progress)

    def style(self, progress: Progress = UNWATCHED) -> Style | None:
        """As `comparison`."""
        if (asked := self.study.allow_for) is None or asked not in self.properties:
            return None
        measured = properties.property_of(asked, self.audit.votes, self.item_join)
        return style_of(self.audit, measured, progress)

    @property
    def merged(self) -> MergedVotes | None:
        """The audit's votes, if they came from files."""
        return self.audit.votes if isinstance(self.audit.votes, MergedVotes) else None

    @property
    def true_ranks(self) -> Floats | None:
        """NaN for an item whose true score is not known."""
        if self.true_answers is None or not self.true_answers.scores:
            return None
        truth = self.true_answers.scores_of(self.audit.votes)
        known = np.isfinite(truth)
        found = np.full(len(truth), np.nan)
        found[known] = ranks(truth[known], self.audit.standings.groups[known])
        return found


def analyse(study: Study, progress: Progress = UNWATCHED) -> Analysis:
    truth, true_answers = None, study.known
    columns: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    votes: Votes
    unfiltered = None
    if study.files:
        votes = merge(
            study.files,
            merge_case=study.merge_case,
            count_once=study.count_once,
            skipped=study.skipped,
        )
        columns = tuple(filters.filter_columns(votes))
        if study.where is not None:
            unfiltered, (column, value) = votes, study.where
            values = tuple(filters.values_of(votes, column).used()[:MOST_FILTER_VALUES])
            votes = votes if value is None else filters.where(votes, column, [value])
    else:
        crowd = simulate(study.simulation)
        votes, unit = crowd.votes, crowd.unit
        truth = Truth(
            (crowd.scores - crowd.scores.mean()) * unit, crowd.quality / unit, crowd.kinds
        )
        true_answers = KnownAnswers(
            "The simulation", dict(zip(votes.items, crowd.scores, strict=True))
        )

    # A filter or a removed file may have taken some of the named judges away.
    leave_out, trust = (
        names.intersection(votes.judges) for names in (study.left_out, study.trusted)
    )
    audit = audit_votes(
        votes,
        study.settings,
        leave_out=leave_out,
        trust=trust,
        known=study.known,
        progress=progress,
    )
    tau = kendall_tau(audit.standings.scores, votes, true_answers)
    notes = tuple(cautions(audit))
    found = Analysis(
        study, audit, truth, true_answers, tau, notes, columns, values, measures(audit)
    )
    return replace(found, unfiltered=unfiltered)._completed()
