"""The Judges tab, as a workspace keeps it."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

from noisescope.engine.archive.encoding import UNSAVED
from noisescope.engine.errors import InputError
from noisescope.engine.origin import Origin
from noisescope.engine.phrases import counted, listed
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.analysis import Analysis, analyse
from noisescope.engine.ranking.files.drafts import tables_in
from noisescope.engine.ranking.files.fingerprint import hash_of, holds
from noisescope.engine.ranking.marks.marking import Marking
from noisescope.engine.ranking.study import Study

# What the details pane shows. The name is a judge's or an item's.
SavedSubject = tuple[Literal["judge", "item", "models", "held-out", "convergence", "lesson"], str]


@dataclass(frozen=True)
class JudgesSnapshot:
    """The audit is not kept: it follows from the study, with no chance in it."""

    study: Study
    lesson: str = ""
    details: SavedSubject | None = None
    earlier_scale: str = ""  # From a release that kept the scale here. It moves into the study.
    with_truth: bool = False
    coded: bool = False  # Exports have codes for names.
    fallback: Study | None = None  # The last that was fitted, if `study` had not been yet.
    view: str = "overview"
    analysis: Analysis | None = field(default=None, metadata=UNSAVED)

    def __post_init__(self) -> None:
        if self.earlier_scale:
            marking = Marking(self.earlier_scale)
            object.__setattr__(self, "study", replace(self.study, marking=marking))
            object.__setattr__(self, "earlier_scale", "")

    @property
    def work(self) -> object:
        return self.study, self.coded

    @property
    def substance(self) -> object:
        study = self.study
        own = study.files, study.decisions, study.labelling.overruled, study.collecting
        return own if self.is_own else None

    @property
    def is_settled(self) -> bool:
        return self.fallback is None

    @property
    def name(self) -> str:
        if self.study.awaits_votes:
            return f"a study of {counted(len(self.study.collecting.items), 'item')}"
        return listed([file.name for file in self.study.files], most=2) or "a simulated crowd"

    @property
    def is_own(self) -> bool:
        """Leaving out a lesson's judge is part of the lesson. Writing a note is not."""
        decisions = self.study.decisions.values()
        is_noted = any(each.note or not self.lesson for each in decisions)
        is_noted |= bool(self.study.labelling.overruled)
        return is_noted or self.study.collecting.is_own or not self.study.is_simulated

    def continues(self, earlier: "JudgesSnapshot") -> bool:
        """Whether it keeps some of the earlier audit's votes, and some of its decisions."""
        now, old = self.study, earlier.study
        if old.collecting.rounds:
            return now.collecting.round(old.collecting.rounds[0].key) is not None
        if old.awaits_votes:
            return now.collecting.items == old.collecting.items
        has_votes = any(
            (isinstance(a.source, Path) and a.source == b.source)
            or a.table.frame.equals(b.table.frame)
            for a in now.files
            for b in old.files
        )
        has_decisions = not old.decisions or bool(old.decisions.keys() & now.decisions.keys())
        return (has_votes if old.files else not now.files) and has_decisions

    def portable(self, progress: Progress) -> "JudgesSnapshot":
        """With each file's hash, for a report made where the file is not."""
        files = tuple(replace(file, sha256=hash_of(file, progress)) for file in self.study.files)
        fallback = self.fallback
        if fallback is not None and fallback.files == self.study.files:
            fallback = replace(fallback, files=files)
        return replace(self, study=replace(self.study, files=files), fallback=fallback)

    def ready(self, progress: Progress) -> "JudgesSnapshot":
        """With its audit, so that it shows at once."""
        if self.study.awaits_votes:
            return self
        try:
            return replace(self, analysis=analyse(self.study, progress))
        except InputError:
            if self.fallback is None:
                raise
        study = self.fallback
        if study.files == self.study.files:
            study = study.noting(self.study.decisions)
        return replace(self, study=study, fallback=None).ready(progress)

    def origins(self) -> Iterator[Origin]:
        for folder, names in self.study.listings:
            yield Origin(folder, partial(_lists, names), is_folder=True)
        for file in self.study.files:
            if isinstance(file.source, Path):
                yield Origin(file.source, partial(holds, file.table))
        if (items := self.study.item_folder) is not None:
            yield Origin(items.path, lambda at, _: at.is_dir(), is_folder=True)
        for each in (self.study.known, *self.study.sheets):
            if each is not None and isinstance(each.source, Path):
                yield Origin(each.source, partial(_hashes_to, each.sha256))


def _hashes_to(sha256: str, path: Path, progress: Progress) -> bool:
    return hashlib.sha256(path.read_bytes()).hexdigest() == sha256


def _lists(names: tuple[str, ...], folder: Path, progress: Progress) -> bool:
    """A file that has gone is reported on its own."""
    return {*tables_in(folder)} <= {*names}
