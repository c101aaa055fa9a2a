"""Every way in which votes and known answers get into the study."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from noisescope.app.ranking.collecting.collector import Collector
from noisescope.app.ranking.inputs.importer import Importer, Receiver
from noisescope.app.ranking.state import JudgesState
from noisescope.app.widgets.controls import file_dialogs
from noisescope.app.widgets.controls.messages import Remedy
from noisescope.app.widgets.page.page import Page
from noisescope.app.widgets.page.tab import Claim
from noisescope.engine.errors import InputError
from noisescope.engine.jobs import Lane
from noisescope.engine.progress import Progress
from noisescope.engine.ranking import Settings, read_known
from noisescope.engine.ranking.collecting.returns import Returns, read_returns
from noisescope.engine.ranking.collecting.saved_votes import saved_text
from noisescope.engine.ranking.files.drafts import (
    ALL_SHEETS,
    Opened,
    open_table,
    read_again,
    tables_in,
)
from noisescope.engine.ranking.files.recognition.recognise import first_guess
from noisescope.engine.ranking.files.saved_readings import SavedReadings
from noisescope.engine.ranking.files.vote_file import VoteFile
from noisescope.engine.ranking.study import Study
from noisescope.engine.tables import Source, TableOptions


def claim(source: Source, progress: Progress) -> Claim:
    """How likely it is to hold votes."""
    if isinstance(source, Path) and source.is_dir():
        return Claim.POSSIBLE
    if saved_text(source, progress):
        return Claim.SURE
    try:
        table = open_table(source, None, progress)
    except InputError:
        return Claim.POSSIBLE
    proposal = first_guess(table)
    if proposal.doubt is None:
        return Claim.SURE
    return Claim.POSSIBLE if proposal.implausible or len(table.columns) < 3 else Claim.LIKELY


class Opener:
    def __init__(
        self,
        page: Page,
        state: JudgesState,
        lane: Lane,
        saved_readings: SavedReadings,
        collector: Collector,
    ) -> None:
        self._page, self._state, self._lane, self._collector = page, state, lane, collector
        self._importer = Importer(page, lane, saved_readings)

    def browse(self) -> None:
        self._page.pick_files("Open votes", self.open, many=True)

    def browse_folder(self) -> None:
        if path := file_dialogs.ask_folder(self._page, "Open a folder of votes"):
            self.open([path])

    def start_study(self) -> None:
        self._collector.start_study()

    def browse_more(self) -> None:
        self._page.pick_files("Add votes", self.add, many=True)

    def browse_known(self) -> None:
        self._page.pick_files("Open known answers", lambda paths: self.open_known(paths[0]))

    def open(self, sources: Sequence[Source]) -> None:
        def start(opened: Opened) -> None:
            before = self._state.study
            study = Study(opened.files, opened.skipped, listings=opened.listings)
            if self._page.may_replace():
                self._state.start(
                    replace(study, settings=before.settings if before.files else Settings())
                )
                self._page.opened.emit(sources[0] if len(sources) == 1 else None)

        self._receive(sources, start)

    def add(self, sources: Sequence[Source], options: TableOptions | None = None) -> None:
        def extend(opened: Opened) -> None:
            study, reread = self._state.study, {file.source for file in opened.files}
            kept = tuple(file for file in study.files if file.source not in reread)
            study = replace(
                study, files=kept + opened.files, skipped=study.skipped + opened.skipped
            )
            self._state.adopt(study.with_rounds(study.collecting.rounds))

        self._receive(sources, extend, options)

    def _receive(
        self, sources: Sequence[Source], otherwise: Receiver, options: TableOptions | None = None
    ) -> None:
        """The answers to a round join it. Any other votes go to `otherwise`."""

        def sort(returns: Returns | None) -> None:
            as_votes = partial(self._importer.open, sources, otherwise, options)
            if returns is None:
                as_votes()
            else:
                is_a_table = (
                    not (returns.answers or sources[1:]) and ".votes" not in sources[0].name
                )
                anyway = Remedy("Open as votes", "Read it as any other table of votes", as_votes)
                self._collector.merge(returns, anyway if is_a_table else None)

        work = partial(read_returns, sources, self._state.study.collecting)
        self._lane.replace(work, sort, self._page.show_error)

    def add_all_sheets(self, sources: Sequence[Source]) -> None:
        self.add(sources, TableOptions(ALL_SHEETS))

    def open_known(self, path: Path) -> None:
        state, work = self._state, partial(read_known, path)
        self._lane.replace(work, lambda known: state.change(known=known), self._page.show_error)

    def review(self, file: VoteFile) -> None:
        self._importer.review(file, partial(self.swap, file))

    def swap(self, old: VoteFile, new: VoteFile | None = None) -> None:
        files = (new if file is old else file for file in self._state.study.files)
        self._state.change(files=tuple(filter(None, files)), where=None)

    def read_again(self, paths: Sequence[Path]) -> None:
        """A folder's new files are added, and asked about like any others."""
        before = self._state.study

        def adopt(now: Study) -> None:
            self._state.change(files=now.files, known=now.known, listings=now.listings)
            was = dict(before.listings)
            if added := [
                f / name for f, names in now.listings for name in names if name not in was[f]
            ]:
                self.add(added)

        self._lane.replace(partial(_as_it_is_now, before, paths), adopt, self._page.show_error)


def _as_it_is_now(study: Study, paths: Sequence[Path], progress: Progress) -> Study:
    known = study.known
    return replace(
        study,
        files=tuple(read_again(f, progress) if f.source in paths else f for f in study.files),
        known=read_known(known.source)
        if known and known.source and known.source in paths
        else known,
        listings=tuple((f, tables_in(f) if f in paths else was) for f, was in study.listings),
    )
