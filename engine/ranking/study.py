"""Everything that an auditor has chosen."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from noisescope.engine.ranking.audit.grading.advice import Action
from noisescope.engine.ranking.data.known_answers import KnownAnswers
from noisescope.engine.ranking.files.contents import Contents, ItemFolder
from noisescope.engine.ranking.files.drafts import Listings
from noisescope.engine.ranking.files.sheets import NamedSheet
from noisescope.engine.ranking.files.vote_file import VoteFile
from noisescope.engine.ranking.groups.splits import Variable
from noisescope.engine.ranking.labels.labelling import Labelling
from noisescope.engine.ranking.marks.marking import Marking
from noisescope.engine.ranking.models.settings import Settings
from noisescope.engine.ranking.rounds import Collecting, Round
from noisescope.engine.ranking.simulation import CrowdSettings, PaperCrowdSettings
from noisescope.engine.tables import Pasted

SIMULATED = "Simulated "  # Begins the name of a generated table.
# The fields of a study that the audit does not depend on, so that a change needs no new fit.
_AFTER_THE_FIT = (
    "decisions",
    "item_sheet",
    "judge_sheet",
    "marking",
    "split_by",
    "allow_for",
    "labelling",
    "item_folder",
    "collecting",
)


@dataclass(frozen=True)
class Decision:
    """The auditor's own conclusion about a judge."""

    action: Action | None = None
    note: str = ""


@dataclass(frozen=True)
class Study:
    """With no files and no items, the votes come from `simulation`.

    `where` is a column and its value."""

    files: tuple[VoteFile, ...] = ()
    skipped: tuple[str, ...] = ()
    simulation: CrowdSettings | PaperCrowdSettings = field(default_factory=CrowdSettings)
    merge_case: bool = False
    where: tuple[str, str | None] | None = None
    known: KnownAnswers | None = None
    settings: Settings = field(default_factory=Settings)
    left_out: frozenset[str] = frozenset()
    trusted: frozenset[str] = frozenset()
    decisions: Mapping[str, Decision] = field(default_factory=dict)
    listings: Listings = ()
    count_once: bool = False  # Rows that repeat an earlier one are left out.
    item_sheet: NamedSheet | None = None
    judge_sheet: NamedSheet | None = None
    marking: Marking = field(default_factory=Marking)
    split_by: Variable | None = None
    allow_for: Variable | None = None  # A property of the items, such as their length.
    labelling: Labelling = field(default_factory=Labelling)
    item_folder: ItemFolder | None = None
    collecting: Collecting = field(default_factory=Collecting)

    @property
    def awaits_votes(self) -> bool:
        """It has items, and nothing to fit yet."""
        return not self.files and bool(self.collecting.items)

    @property
    def contents(self) -> Contents:
        return Contents(self.item_folder, self.collecting.by_name)

    def with_rounds(self, rounds: Sequence[Round]) -> "Study":
        """Each round's votes stand among the files, after the user's own."""
        files = [file for file in self.files if not file.round_key]
        made = {file.round_key: file for file in self.files}
        for each in rounds:
            before = self.collecting.round(each.key)
            is_same = before is not None and before.answers is each.answers
            files += filter(None, [made.get(each.key) if is_same else each.vote_file()])
        collecting = replace(self.collecting, rounds=tuple(rounds))
        return replace(self, files=tuple(files), collecting=collecting)

    @property
    def is_simulated(self) -> bool:
        return all(
            isinstance(file.source, Pasted) and file.name.startswith(SIMULATED)
            for file in self.files
        )

    @property
    def sheets(self) -> list[NamedSheet]:
        return [*filter(None, [self.item_sheet, self.judge_sheet])]

    def joining(self, sheet: NamedSheet) -> "Study":
        if sheet.about == "item":
            return replace(self, item_sheet=sheet)
        return replace(self, judge_sheet=sheet)

    def decision(self, judge: str) -> Decision:
        return self.decisions.get(judge, Decision())

    def deciding(self, decided: Mapping[str, Decision]) -> "Study":
        """Deciding to leave a judge out does so, and changing that decision brings them back."""
        was = {judge for judge in decided if self.decision(judge).action == "leave-out"}
        now = {judge for judge, decision in decided.items() if decision.action == "leave-out"}
        decisions = {**self.decisions, **decided}
        return replace(
            self,
            decisions={judge: each for judge, each in decisions.items() if each != Decision()},
            left_out=self.left_out - (was - now) | (now - was),
        )

    def noting(self, decided: Mapping[str, Decision]) -> "Study":
        """As much of the decisions as leaves the audit as it is."""
        notes = {}
        for judge, decision in decided.items():
            action = self.decision(judge).action
            changes_the_audit = "leave-out" in (action, decision.action)
            notes[judge] = Decision(action, decision.note) if changes_the_audit else decision
        return self.deciding(notes)

    def leaving_out(self, judges: Collection[str], left_out: bool) -> "Study":
        """This is also the decision, unless another has been made, such as to retrain."""
        decided = {
            judge: replace(decision, action="leave-out" if left_out else None)
            for judge in judges
            if (decision := self.decision(judge)).action in (None, "leave-out")
        }
        return replace(self.deciding(decided), left_out=_marked(self.left_out, judges, left_out))

    def trusting(self, judges: Collection[str], trusted: bool) -> "Study":
        return replace(self, trusted=_marked(self.trusted, judges, trusted))

    def gives_same_audit(self, other: "Study") -> bool:
        alike = replace(self, **{name: getattr(other, name) for name in _AFTER_THE_FIT})
        return alike == other and self.awaits_votes == other.awaits_votes


def _marked(names: frozenset[str], some: Collection[str], included: bool) -> frozenset[str]:
    return names.union(some) if included else names.difference(some)
