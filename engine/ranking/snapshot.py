"""The Judges tab, as a workspace keeps it."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

from noisescope.engine.archive.encoding import UNSAVED
from noisescope.engine.origin import Origin
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.files.drafts import open_table
from noisescope.engine.ranking.study import Analysis, Study, analyse
from noisescope.engine.tables import Table

# What the details pane shows. The name is a judge's or an item's.
SavedSubject = tuple[Literal["judge", "item", "models", "held-out", "convergence", "lesson"], str]


@dataclass(frozen=True)
class JudgesSnapshot:
    """The audit is not kept: it follows from the study, with no chance in it."""

    study: Study
    lesson: str = ""
    details: SavedSubject | None = None
    normalised: bool = False
    with_truth: bool = False
    coded: bool = False  # Exports have codes for names.
    analysis: Analysis | None = field(default=None, metadata=UNSAVED)

    @property
    def work(self) -> object:
        return self.study

    @property
    def is_own(self) -> bool:
        return bool(self.study.files or self.study.decisions)

    def portable(self, progress: Progress) -> "JudgesSnapshot":
        return self

    def ready(self, progress: Progress) -> "JudgesSnapshot":
        """With its audit, so that it shows at once."""
        return replace(self, analysis=analyse(self.study, progress))

    def origins(self) -> Iterator[Origin]:
        for file in self.study.files:
            if isinstance(file.source, Path):
                yield Origin(file.source, partial(_holds, file.table))
        if (known := self.study.known) is not None and known.source is not None:
            yield Origin(
                known.source,
                lambda at, _: hashlib.sha256(at.read_bytes()).hexdigest() == known.sha256,
            )


def _holds(table: Table, path: Path, progress: Progress) -> bool:
    return open_table(path, table.options, progress).frame.equals(table.frame)
