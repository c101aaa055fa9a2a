"""Every way in which a round goes out, and in which its answers come back into the study."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QInputDialog, QMessageBox

from noisescope.app.ranking.collecting.study_dialog import StudyDialog
from noisescope.app.ranking.collecting.voting_dialog import VotingDialog
from noisescope.app.ranking.state import JudgesState
from noisescope.app.widgets.controls import file_dialogs
from noisescope.app.widgets.controls.messages import Remedy
from noisescope.app.widgets.page.page import Page
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import counted
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.collecting.ballots import Ballots, has_pictures
from noisescope.engine.ranking.collecting.journal import Journal, journalled
from noisescope.engine.ranking.collecting.pages import save_pages
from noisescope.engine.ranking.collecting.platforms import PLATFORMS, Outgoing
from noisescope.engine.ranking.collecting.returns import Returns
from noisescope.engine.ranking.data.votes import Votes
from noisescope.engine.ranking.files.contents import pair_asked
from noisescope.engine.ranking.planning.studies import with_votes_in_files
from noisescope.engine.ranking.rounds import Round
from noisescope.engine.ranking.study import Study
from noisescope.engine.storage import new_folder

_KEEP = "Save the workspace too: only it can take the answers back in."


class Collector(QObject):
    """`folder` holds the journals of the votes that are cast in the window."""

    def __init__(self, page: Page, state: JudgesState, folder: Path) -> None:
        super().__init__(page)
        self._page, self._state, self._folder = page, state, folder
        self._dialogs, self._journals = page.new_lane(), page.new_lane()
        state.started.connect(self._catch_up)

    @property
    def _votes(self) -> Votes | None:
        return self._state.analysis.all_votes if self._state.analysis else None

    # The study.

    def start_study(self) -> None:
        def start() -> None:
            if self._page.may_replace():
                self._state.start(dialog.study)

        dialog = StudyDialog(self._page, self._dialogs, Study(), is_new=True)
        dialog.accepted.connect(start)
        dialog.open()

    def change_study(self) -> None:
        def adopt() -> None:
            said = dialog.study
            study = with_votes_in_files(self._state.study)
            self._state.adopt(
                replace(study, collecting=said.collecting, item_folder=said.item_folder)
            )

        dialog = StudyDialog(self._page, self._dialogs, self._state.study, is_new=False)
        dialog.accepted.connect(adopt)
        dialog.open()

    def delete(self, round_: Round) -> None:
        votes = f"its {counted(len(round_.votes), 'vote')}, and " if len(round_.votes) else ""
        question = f"Delete {round_.name}? With it go {votes}any that are still to come back."
        buttons = QMessageBox.StandardButton
        offered = buttons.Yes | buttons.Cancel, buttons.Cancel
        if QMessageBox.question(self._page, "Noisescope", question, *offered) == buttons.Yes:
            study = self._state.study
            rest = [each for each in study.collecting.rounds if each.key != round_.key]
            self._state.adopt(study.with_rounds(rest))

    # Out.

    def _commit(self) -> None:
        """A round that is out must not be undone: no answer to it could then be counted."""
        self._page.forget_history()

    def vote_here(self, round_: Round, judge: str) -> None:
        study = self._state.study
        try:
            journal = Journal(self._folder, round_)
        except InputError as error:
            self._page.show_error(error)
            return
        self._commit()
        find = partial(pair_asked, self._votes, contents=study.contents)
        question = study.collecting.question
        dialog = VotingDialog(self._page, self._dialogs, journal, question, find, judge)
        dialog.finished.connect(lambda: self._merge_news(journal.returns))
        dialog.open()

    def send_pages(self, round_: Round) -> None:
        study, votes = self._state.study, self._votes

        def write(folder: Path, progress: Progress) -> None:
            ballots = Ballots(votes, study.contents, progress)
            save_pages(round_, study.collecting.question, ballots, folder)

        def say(saved: str) -> None:
            self._commit()
            self._page.notice.say(f"{saved} Send each judge their page. {_KEEP}")

        if chosen := file_dialogs.ask_folder(self._page, "Where to put the pages"):
            self._page.save_file(write, new_folder(chosen, f"{round_.name} pages"), say=say)

    def send_to(self, round_: Round, key: str) -> None:
        study, votes, platform = self._state.study, self._votes, PLATFORMS[key]

        def write(address: str, path: Path, progress: Progress) -> None:
            ballots = Ballots(votes, study.contents, progress)
            outgoing = Outgoing(round_, study.collecting.question, ballots, pictures_at=address)
            platform.save(outgoing, path)

        def say(saved: str) -> None:
            self._commit()
            self._page.notice.say(f"{saved} {platform.advice} {_KEEP}")

        address = ""
        if platform.hosts_pictures and has_pictures(votes, round_.pairs, study.contents):
            question = "The https:// address of the folder to which you will upload the pictures:"
            address, is_given = QInputDialog.getText(self._page, platform.title, question)
            if not is_given:
                return
        title = "Save the pairs"
        if path := file_dialogs.ask_target(self._page, title, round_.name, *platform.suffixes):
            self._page.save_file(partial(write, address.strip()), path, say=say)

    # Back.

    def merge(self, returns: Returns, remedy: Remedy | None = None) -> None:
        before = self._state.study
        study, news = returns.merged_into(before)
        if study != before:
            self._state.adopt(study)
        if returns.refusals:
            self._page.problem.say(" ".join(filter(None, [news, returns.refused])), remedy)
        else:
            self._page.problem.clear()
            self._page.notice.say(news)

    def _merge_news(self, returns: Returns) -> None:
        if returns.refusals or returns.merged_into(self._state.study)[0] != self._state.study:
            self.merge(returns)

    def _catch_up(self) -> None:
        """Votes may have been cast since this study was saved, or just before a crash."""
        self._journals.discard()
        if (collecting := self._state.study.collecting).rounds:
            self._journals.replace(
                lambda progress: journalled(self._folder, collecting),
                self._merge_news,
                self._page.show_error,
            )
