"""Screens what the sidebar names, and saves what came of it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from noisescope.app.ood.commands import Commands
from noisescope.app.ood.inputs.sidebar import Sidebar
from noisescope.app.ood.views.screen.state import ScreeningState
from noisescope.app.widgets.controls import file_dialogs
from noisescope.app.widgets.page.page import Page
from noisescope.engine.errors import InputError
from noisescope.engine.ood import Request, Screening
from noisescope.engine.ood.reports.screening import export_screening, screening_report
from noisescope.engine.ood.screening.copies import copy_flagged, require_files
from noisescope.engine.ood.screening.saved_detector import SavedDetector
from noisescope.engine.ood.training import model_cache
from noisescope.engine.phrases import counted
from noisescope.engine.progress import Progress


class ScreeningCommands(QObject):
    def __init__(
        self, page: Page, state: ScreeningState, sidebar: Sidebar, commands: Commands
    ) -> None:
        super().__init__(page)
        self._page, self._state, self._sidebar, self._commands = page, state, sidebar, commands
        self.exports: dict[str, Callable[[], None]] = {
            "The list…": partial(self._save, "list", export_screening, ".csv", ".xlsx"),
            "Copies of the flagged files…": self._copy,
            "Report…": partial(self._save, "report", _write_report, ".pdf", ".html"),
            "This detector and threshold…": partial(
                self._save, "detector", _write_detector, ".npz", check=_detector_of
            ),
        }
        sidebar.changed.connect(self.read_form)
        sidebar.screen_requested.connect(self.run)
        sidebar.model.chosen.connect(self._forget_choices)
        state.failed.connect(partial(commands.fail, again=self.run))

    def run(self) -> None:
        if missing := self._sidebar.missing:
            self._commands.lead_to(missing, self.run)
            return
        try:
            request, images = self._request(), self._sidebar.screened.path
        except InputError as error:
            self._page.show_error(error)
        else:
            assert images is not None
            self._state.start(replace(request, trust=self._commands.trusted), images)

    def use_backbone(self) -> None:
        self._commands.use_backbone(self.run)

    def choose_detector(self, key: str | None) -> None:
        self._state.choose_detector(key)
        self.read_form()
        if self._state.screening is not None and not self._sidebar.missing:
            self.run()

    def read_form(self) -> None:
        try:
            request = self._request()
        except InputError:
            request = None
        self._state.ask(request, self._sidebar.screened.path)

    def _request(self) -> Request:
        if self._sidebar.has_saved_detector:
            return Request(self._sidebar.model.text, device=self._sidebar.device.value)
        key = self._state.form.detector
        return replace(
            self._sidebar.request(),
            unfamiliar=(),
            fit=None,
            detectors=None if key is None else (key,),
            settings={},
            tune=False,
        )

    def _forget_choices(self) -> None:
        """Another model may lack the detector, and a saved detector has a rate of its own."""
        form = self._state.form
        if self._sidebar.has_saved_detector:
            form = replace(form, false_alarms=None)
        self._state.form = replace(
            form, detector=form.detector if form.detector == "patches" else None
        )
        self.read_form()

    def _save(
        self,
        name: str,
        write: Callable[[Screening, Path, Progress], None],
        *kinds: str,
        check: Callable[[Screening], object] = Screening.require_verdicts,
    ) -> None:
        if (found := self._passing(check)) is not None:
            self._page.export(name, partial(write, found), *kinds)

    def _passing(self, check: Callable[[Screening], object]) -> Screening | None:
        """What cannot be saved is said before the user is asked where to."""
        try:
            if (found := self._state.screening) is not None:
                check(found)
        except InputError as error:
            self._page.show_error(error)
            return None
        return found

    def _copy(self) -> None:
        if (found := self._passing(require_files)) is None:
            return
        if not (count := len(found.chosen)):
            self._page.problem.say("No image is flagged, so there is nothing to copy.")
        elif folder := file_dialogs.ask_folder(self._page, "Copy the flagged files to"):
            done = f"Copied {counted(count, 'file')} to {folder}. The originals are untouched."
            self._page.save_file(
                partial(_write_copies, found), folder, say=lambda _: self._page.notice.say(done)
            )


def _write_copies(found: Screening, folder: Path, progress: Progress) -> None:
    copy_flagged(found, folder, progress)


def _write_report(found: Screening, path: Path, progress: Progress) -> None:
    from noisescope.app.report.saving import save_document

    save_document(screening_report(found), path, progress)


def _write_detector(found: Screening, path: Path, progress: Progress) -> None:
    _detector_of(found).save(path)


def _detector_of(found: Screening) -> SavedDetector:
    saved = found.saved_detector()
    if model_cache.holds(Path(saved.source.model)):
        raise InputError("A detector needs its model's file. Save the trained model first.")
    return saved
