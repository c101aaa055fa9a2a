"""Opens and saves the workspace, and knows when there is work that is not saved."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from noisescope.app.shell.workspace.session import Session
from noisescope.app.widgets.controls import file_dialogs
from noisescope.engine.errors import InputError
from noisescope.engine.jobs import Lane
from noisescope.engine.progress import Progress
from noisescope.engine.storage import WORKSPACE, backup_of
from noisescope.engine.workspace import file as files
from noisescope.engine.workspace.contents import Workspace, blank

T = TypeVar("T")
Then = Callable[[], object]


class WorkspaceFile(QObject):
    """`path` is the workspace's file, if it has one."""

    opened, saved = Signal(), Signal()
    failed = Signal(Exception)

    def __init__(self, window: QWidget, session: Session, lane: Lane) -> None:
        super().__init__(window)
        self._window, self._session, self._lane = window, session, lane
        self.path: Path | None = None
        self._blank = self._saved = blank()
        self._stamp: files.Stamp = None  # Of the file, as this window last read or wrote it.
        self._saving: list[Then] | None = None  # What waits for the save that is under way.
        self._opening: Then | None = None  # Starts the opening that is under way again.
        lane.cancelled.connect(self._stop)

    @property
    def has_unsaved_work(self) -> bool:
        """Until there is a file, merely looking at examples and lessons is not work."""
        now, saved = self._session.workspace(), self._saved
        changed = (each for each in now.work if not saved.holds(each))
        return now.courses != saved.courses or any(self.path or each.is_own for each in changed)

    def before_leaving(self, then: Then) -> None:
        """Go on once the work is saved or given up, if the user does not cancel."""
        if self._saving is not None:
            self._saving.append(partial(self.before_leaving, then))
            return
        buttons = QMessageBox.StandardButton
        answer = buttons.Discard
        if self.has_unsaved_work:
            question = f"Save your work{f' in {self.path.name}' if self.path else ''} first?"
            offered = buttons.Save | buttons.Discard | buttons.Cancel
            answer = QMessageBox.question(
                self._window, "Noisescope", question, offered, buttons.Save
            )
        if answer == buttons.Save:
            self.save(then)
        elif answer == buttons.Discard:
            then()

    def start_anew(self) -> None:
        self._fetch(self._blank.ready, lambda workspace: self._adopt(workspace, None))

    def browse(self) -> None:
        if path := file_dialogs.ask_file(
            self._window, "Open a workspace", f"Workspaces (*{WORKSPACE})"
        ):
            self.open(path)

    def open(self, path: Path) -> None:
        def read(progress: Progress) -> tuple[files.Stamp, Workspace]:
            return files.stamp_of(path), files.read(path, progress)[0]

        self._fetch(read, lambda found: self._adopt(found[1], path, found[0]))

    def open_backup(self) -> None:
        """It has no file of its own, so that saving it does not replace the later version."""
        if self.path is None or not (backup := backup_of(self.path)).is_file():
            self.failed.emit(InputError("This workspace has no earlier version."))
            return
        self._read(backup, lambda workspace, _: self._adopt(workspace, None))

    def recover(self, copy: Path, then: Then) -> None:
        """From the copy kept against a crash. It counts as unsaved."""

        def adopt(workspace: Workspace, home: Path | None) -> None:
            self._adopt(workspace, home)
            then()

        self._read(copy, adopt)

    def _read(self, path: Path, take: Callable[[Workspace, Path | None], None]) -> None:
        self._fetch(partial(files.read, path), lambda found: take(*found))

    def _fetch(self, work: Callable[[Progress], T], take: Callable[[T], None]) -> None:
        def begin() -> None:
            self._opening = begin
            self._lane.replace(work, partial(arrive, self._session.workspace()), self._fail)

        def arrive(given_up: Workspace, found: T) -> None:
            """Work that was done while it was being read has not been asked about."""
            now = self._session.workspace()
            is_new = (each.is_own and not given_up.holds(each) for each in now.work)
            if self.has_unsaved_work and (any(is_new) or now.courses != given_up.courses):
                self._opening = None
                self._fetch(work, take)
            else:
                take(found)

        self.before_leaving(begin)

    def _adopt(self, workspace: Workspace, path: Path | None, stamp: files.Stamp = None) -> None:
        """Without its file's stamp, it counts as unsaved."""
        self._opening = None
        self._lane.discard()
        self._session.restore(workspace)
        # As the tabs have it: a form spells out defaults that a file leaves open.
        saved = self._session.workspace() if stamp else self._blank
        self.path, self._saved, self._stamp = path, saved, stamp
        self._session.mark_saved(saved)
        self.opened.emit()

    def save(self, then: Then = lambda: None) -> None:
        """If the file holds work that this window does not, another name is offered."""
        if self._saving is not None:
            self._saving.append(partial(self.save, then))
        elif (path := self.path) is None:
            self.save_as(then)
        elif not (conflict := self._conflict_with(path)):
            self._write(path, then)
        else:
            buttons = QMessageBox.StandardButton
            question = f"{path.name} {conflict}. Save this work under another name?"
            offered = buttons.Save | buttons.Cancel
            answer = QMessageBox.question(
                self._window, "Noisescope", question, offered, buttons.Save
            )
            if answer == buttons.Save:
                names = (path.with_stem(f"{path.stem} {number}") for number in count(2))
                self._ask_and_write(str(next(each for each in names if not each.exists())), then)

    def _conflict_with(self, path: Path) -> str:
        if (stamp := files.stamp_of(path)) is None:
            return ""
        if self._stamp is None:
            return "may have been saved again since this work was left"
        if stamp != self._stamp:
            return "has been changed by another window or program"
        if self._session.workspace().displaces(self._saved):
            return "holds work of yours that is no longer in this window"
        return ""

    def save_as(self, then: Then = lambda: None) -> None:
        self._ask_and_write(self.path.stem if self.path else "workspace", then)

    def _ask_and_write(self, name: str, then: Then) -> None:
        if path := file_dialogs.ask_target(self._window, "Save the workspace", name, WORKSPACE):
            self._write(path, then)

    def _write(self, path: Path, then: Then) -> None:
        if self._saving is not None:
            self._saving.append(partial(self._write, path, then))
            return
        # What is on show is saved first, and a workspace that was on its way opens afterwards.
        self._saving, self._opening = [*filter(None, [self._opening]), then], None
        workspace = self._session.workspace()

        def write(progress: Progress) -> files.Stamp:
            files.write(workspace, path, path, progress)
            return files.stamp_of(path)

        def written(stamp: files.Stamp) -> None:
            waiting, self._saving = self._saving or [], None
            self.path, self._saved, self._stamp = path, workspace, stamp
            self._session.mark_saved(workspace)
            self.saved.emit()
            for each in waiting:
                each()

        self._lane.replace(write, written, self._fail)

    def _fail(self, error: Exception) -> None:
        self._stop()
        self.failed.emit(error)

    def _stop(self) -> None:
        self._saving = self._opening = None
