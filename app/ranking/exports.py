"""The controls by which an audit is handed over, and the jobs that write the files.

Each job imports its own code, so that start-up pays for none of it.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from noisescope.app.ranking.state import JudgesState
from noisescope.app.widgets.controls import file_dialogs
from noisescope.app.widgets.controls.basic import button, check_box, menu_button
from noisescope.app.widgets.controls.layouts import column
from noisescope.app.widgets.page.page import Page
from noisescope.app.widgets.tables.column import Column
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import quoted
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.analysis import Analysis, analyse
from noisescope.engine.ranking.study import Decision
from noisescope.engine.storage import new_folder

Writer = Callable[[Analysis, bool, Path, Progress], None]  # The flag asks for codes.
_DOCUMENT, _TABLE = (".pdf", ".html"), (".xlsx", ".csv")


class Exports(QObject):
    """`kept` are the decisions as they were last saved with their names and notes."""

    def __init__(self, page: Page, state: JudgesState) -> None:
        super().__init__(page)
        self._page, self._state = page, state
        self.kept: Mapping[str, Decision] = {}
        self.report_button = button(
            "Report…", "The audit as a PDF or a web page, to hand over", self.report, "primary"
        )
        entries: dict[str, Callable[[], None]] = {
            "The judges and your decisions…": partial(self._table, "Judges"),
            "The ranking…": partial(self._table, "Ranking"),
            "The tasks' labels…": self.labels,
            "The groups side by side…": partial(self._table, "Groups"),
            "The votes, without left-out judges…": partial(self._ask, "votes kept", _votes, _TABLE),
            "A feedback sheet for every judge…": self._all_feedback,
            "The key to the codes…": partial(self._ask, "key", _key, _TABLE),
        }
        self.export_button = menu_button("Export", "Tables, votes and feedback sheets", entries)
        self.export_button.setProperty("role", "menu")
        self.coded = check_box(
            "Codes for names",
            "In all that you save, replace the judges' names, and withhold your notes",
        )
        self.layout = column(self.coded, self.report_button)

    def set_offered(self, offered: bool) -> None:
        for each in (self.report_button, self.export_button, self.coded):
            each.setEnabled(offered)

    def report(self) -> None:
        self._ask("audit", _report, _DOCUMENT)

    def labels(self) -> None:
        self._ask("labels", _labels, (".jsonl", *_TABLE))

    def feedback(self, name: str) -> None:
        """For one judge. The name offered for the file is neutral, as codes may be on."""
        self._ask("feedback", partial(_sheet, name), _DOCUMENT)

    def for_copy(self, column: Column) -> Column:
        """With codes on, a figure of a table has them too."""
        if not (column.names and self.coded.isChecked() and self._state.analysis):
            return column
        if column.names == "period":  # These may be files, and files may be named after judges.
            return replace(column, text=lambda row: f"Part {row + 1}")
        if column.names == "voter":  # Some of a round's judges have no vote, and so no code.
            return replace(column, text=lambda row: "")
        if column.names == "sheet":
            return replace(column, title="", text=lambda row: "")
        if column.names.startswith("title:"):  # The rest is the code for its title.
            return replace(column, title=column.names.removeprefix("title:"))

        from noisescope.engine.ranking.reports.pseudonyms import with_codes

        coded = with_codes(self._state.analysis)
        if column.names == "task":
            return replace(column, text=coded.labels.title)
        votes = coded.audit.votes
        names = votes.judges if column.names == "judge" else votes.items
        return replace(column, text=names.__getitem__)

    def _table(self, first: str) -> None:
        self._ask(first.lower(), partial(_tables, first), _TABLE, has_decisions=first == "Judges")

    def _ask(
        self, name: str, write: Writer, kinds: tuple[str, ...], *, has_decisions: bool = False
    ) -> None:
        if path := file_dialogs.ask_target(self._page, f"Save the {name}", name, *kinds):
            self._save(write, has_decisions, path)

    def _all_feedback(self) -> None:
        if chosen := file_dialogs.ask_folder(self._page, "Where to put the sheets"):
            self._save(_sheets, False, new_folder(chosen, "Feedback"))

    def _save(self, write: Writer, has_decisions: bool, path: Path) -> None:
        study, shown, coded = self._state.study, self._state.analysis, self.coded.isChecked()

        def work(target: Path, progress: Progress) -> None:
            """A judge who was left out a moment ago must not still count in what is saved."""
            analysis = shown if shown and shown.study is study else analyse(study, progress)
            write(analysis, coded, target, progress)

        def saved(_: Path) -> None:
            if has_decisions and not coded:
                self.kept = study.decisions

        self._page.save_file(work, path, saved)


def _report(analysis: Analysis, coded: bool, path: Path, progress: Progress) -> None:
    from noisescope.app.report.saving import save_document
    from noisescope.engine.ranking.reports.audit_report import audit_report

    save_document(audit_report(analysis, coded=coded, progress=progress), path, progress)


def _sheet(name: str, analysis: Analysis, coded: bool, path: Path, progress: Progress) -> None:
    from noisescope.app.report.saving import save_document
    from noisescope.engine.ranking.reports.feedback import Feedback

    if name not in analysis.audit.votes.judges:
        raise InputError(f"No sheet was saved: {quoted(name)} is no longer among the judges.")
    judge = analysis.audit.votes.judges.index(name)
    save_document(Feedback(analysis, coded=coded).sheet(judge, progress), path, progress)


def _sheets(analysis: Analysis, coded: bool, folder: Path, progress: Progress) -> None:
    from noisescope.app.report.saving import save_feedback
    from noisescope.engine.ranking.reports.feedback import Feedback

    save_feedback(Feedback(analysis, coded=coded), folder, progress)


def _tables(first: str, analysis: Analysis, coded: bool, path: Path, progress: Progress) -> None:
    from noisescope.engine.ranking.reports.workbook import export_workbook

    export_workbook(analysis, path, first, coded=coded, progress=progress)


def _votes(analysis: Analysis, coded: bool, path: Path, progress: Progress) -> None:
    from noisescope.engine.ranking.reports.kept_votes import export_votes

    export_votes(analysis, path, coded=coded, progress=progress)


def _labels(analysis: Analysis, coded: bool, path: Path, progress: Progress) -> None:
    from noisescope.engine.ranking.reports.labels import export_labels

    export_labels(analysis, path, coded=coded, progress=progress)


def _key(analysis: Analysis, coded: bool, path: Path, progress: Progress) -> None:
    from noisescope.engine.ranking.reports.workbook import export_key

    export_key(analysis, path, progress)
