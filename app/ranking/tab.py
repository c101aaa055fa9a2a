"""The Judges tab: votes in; a ranking, and a verdict on every judge, out."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from noisescope.app.ranking.details import Details, Subject
from noisescope.app.ranking.exports import Exports
from noisescope.app.ranking.judges_panel import JudgesPanel
from noisescope.app.ranking.opener import Opener
from noisescope.app.ranking.ranking_panel import RankingPanel
from noisescope.app.ranking.sidebar import Sidebar
from noisescope.app.ranking.state import State
from noisescope.app.widgets.data_table import DataTable
from noisescope.app.widgets.history import History
from noisescope.app.widgets.layouts import column, panel
from noisescope.app.widgets.lesson_card import LessonCard, lesson_examples, lessons_button
from noisescope.app.widgets.messages import Remedy
from noisescope.app.widgets.page import Page
from noisescope.app.widgets.tab import Claim
from noisescope.engine.errors import InputError
from noisescope.engine.jobs import JobRunner
from noisescope.engine.lesson import Lesson
from noisescope.engine.phrases import counted, listed
from noisescope.engine.progress import Progress
from noisescope.engine.ranking import findings
from noisescope.engine.ranking.files.drafts import (
    ALL_SHEETS,
    open_table,
)
from noisescope.engine.ranking.files.memory import Memory
from noisescope.engine.ranking.files.recognise import first_guess
from noisescope.engine.ranking.lessons import convergence_of, lessons
from noisescope.engine.ranking.snapshot import JudgesSnapshot
from noisescope.engine.ranking.study import Analysis, Decision, Study
from noisescope.engine.tables import Source, TableOptions

_LESSONS = "judges.toml"


class JudgesTab(Page):
    title, manual_page = "Judges", "judges"
    history: History[Study]

    def __init__(self, jobs: JobRunner, settings_folder: Path) -> None:
        super().__init__()
        self.lanes = [jobs.new_lane() for _ in range(4)]
        fitting, self._reading, detail_lane, self._saving = self.lanes
        self.state = State(self, fitting)
        self.history = self.state.history
        self._warned: list[str] = []
        memory = Memory(settings_folder / "readings.json")
        self.opener = Opener(self, self.state, self._reading, memory)
        self.exports = Exports(self, self.state)
        self.sidebar = Sidebar(self.state, self.opener, self, self.exports.layout)
        self.ranking, self.judges, self.details = (
            RankingPanel(),
            JudgesPanel(),
            Details(detail_lane),
        )

        tables = _splitter(Qt.Orientation.Horizontal, {self.ranking: 43, self.judges: 57})
        self.card, self._taught = LessonCard(), ""
        self._panes = _splitter(Qt.Orientation.Vertical, {tables: 63, self.details: 37})
        self.sidebar.layout.insertWidget(0, lessons_button(_LESSONS, self.teach))
        self.arrange(self.sidebar.layout, panel(column(self.card, (self._panes, 1), spacing=8)))
        self.headline.setText("What is the true ranking, and whose votes can you trust?")
        self.sidebar.show_study(self.study)
        self.sidebar.show_analysis(None)
        self._connect()

    def _connect(self) -> None:
        self.ranking.table.picked.connect(partial(self._pick, "item"))
        self.judges.table.picked.connect(partial(self._pick, "judge"))
        self.details.closed.connect(self._show_tables)
        self.details.judge.decided.connect(self._decide)
        self.details.judge.left_out_toggled.connect(self._leave_out)
        self.details.judge.trust_toggled.connect(self._trust)
        for table in self.findChildren(DataTable):
            table.for_copy = self.exports.for_copy
        self.details.judge.sheet_asked.connect(self.exports.feedback)
        self.sidebar.normalised.chosen.connect(self._show_tables)
        self.judges.shown.chosen.connect(self._show_tables)
        self.sidebar.files.review_requested.connect(self.opener.review)
        self.sidebar.files.removal_requested.connect(self.opener.swap)
        self.sidebar.simulator_fold.toggle.clicked.connect(self._follow_simulator)
        self.card.closed.connect(lambda: self._show_lesson(""))
        self.state.asked.connect(self._show_request)
        self.state.started.connect(self._clear_view)
        self.state.analysed.connect(self._show)
        self.state.failed.connect(self.show_error)

    @property
    def study(self) -> Study:
        return self.state.study

    @property
    def analysis(self) -> Analysis | None:
        return self.state.analysis

    def claim(self, source: Source, progress: Progress) -> Claim:
        if isinstance(source, Path) and source.is_dir():
            return Claim.POSSIBLE
        try:
            table = open_table(source, None, progress)
        except InputError:
            return Claim.POSSIBLE
        proposal = first_guess(table)
        if proposal.doubt is None:
            return Claim.SURE
        return Claim.POSSIBLE if proposal.far_fetched or len(table.columns) < 3 else Claim.LIKELY

    def activate(self) -> None:
        self.state.fit_first()

    def examples(self) -> dict[str, Callable[[], None]]:
        scenes = lesson_examples(_LESSONS, self.teach)
        return {"A simulated crowd": self.open_example, **scenes}

    def open_example(self) -> None:
        if self.may_replace():
            self.state.start(Study())

    def browse(self) -> None:
        self.opener.browse()

    def open(self, sources: Sequence[Source]) -> None:
        self.opener.open(sources)

    def read_again(self, paths: Sequence[Path]) -> None:
        self.opener.read_again(paths)

    # Lecturing.

    def lessons(self) -> Mapping[str, Lesson[Any]]:
        return lessons()

    def teach(self, key: str, step: str | None = None) -> None:
        if self.lecturing or self.may_replace():  # A lecture has set the work aside.
            self.restore(JudgesSnapshot(lessons()[key].steps[""].study, key, ("lesson", "")))
            self.taught.emit((key, ""))

    def _show_lesson(self, key: str) -> None:
        if bool(key) != bool(self._taught):  # A lesson is about its figure.
            self._panes.setSizes([4500, 5500] if key else [6300, 3700])
        self._taught = key
        self.card.show_lesson(lessons().get(key))

    def stage(self, lecturing: bool) -> None:
        super().stage(lecturing)
        for control in (*self.ranking.controls, *self.judges.controls):
            control.setVisible(not lecturing)

    def scene_controls(self) -> Sequence[QWidget]:
        return self.sidebar.settings["model"], *[self.sidebar.priors] * (
            not self.study.settings.priors
        )

    # Changing.

    def step_history(self, direction: int) -> None:
        self.state.step(direction)

    def _trust(self, judge: str, trusted: bool) -> None:
        self.state.adopt(self.study.trusting(judge, trusted))

    def _leave_out(self, judge: str, left_out: bool) -> None:
        self.state.adopt(self.study.leaving_out(judge, left_out))

    def _decide(self, judge: str, decision: Decision) -> None:
        is_typing = decision.action == self.study.decision(judge).action
        self.state.adopt(
            self.study.deciding(judge, decision), ("note", judge) if is_typing else None
        )

    # Showing.

    def _show_request(self, study: Study) -> None:
        self.problem.clear()
        self.sidebar.show_study(study)
        self.history_changed.emit()

    def _clear_view(self) -> None:
        """Searches, selections and messages were about the votes before."""
        self._warned = []
        self.lesson.clear()
        self._show_lesson("")
        self.details.dismiss()
        self.judges.shown.select("all")
        for each in (self.ranking, self.judges):
            each.search.clear()
            each.table.scrollToTop()

    def _show(self, analysis: Analysis, refitted: bool) -> None:
        audit, known = analysis.audit, analysis.study.known
        self.headline.setText(findings.headline(audit))
        self.caption.setText(_caption(analysis))
        self.notes.set_notes(
            [
                *audit.votes.notes,
                *(known.notes if known else ()),
                *analysis.cautions,
                findings.SEPARATION_EXPLAINED,
            ]
        )
        self.sidebar.show_analysis(analysis)
        if refitted or self.details.isHidden():
            self.details.refresh(analysis)
        if refitted:
            self._warn(analysis)
        self.details.judge.show_study(self.study)
        self._show_tables()
        self.history_changed.emit()

    def _warn(self, analysis: Analysis) -> None:
        """What must not be missed is said above the result, and not only in the notes."""
        votes = analysis.audit.votes
        remedy = None
        if votes.case_variants and not analysis.study.merge_case:
            remedy = Remedy(
                "Merge the names",
                "Treat names that differ only in capitals as one",
                lambda: self.state.change(merge_case=True),
            )
        if partly_read := [file.source for file in votes.files if file.table.alike_sheets]:
            add = partial(self.opener.add, partly_read, TableOptions(ALL_SHEETS))
            remedy = Remedy("Read them all", "Count the votes in the other sheets too", add)
        warnings = [*votes.warnings, *findings.warnings(analysis.audit)]
        if warnings and warnings != self._warned:
            self.caution.say("\n".join(warnings), remedy)
        elif not warnings:
            self.caution.clear()
        self._warned = warnings

    def _show_tables(self) -> None:
        if self.analysis is not None:
            votes = self.analysis.audit.votes
            item, judge = (
                self.details.index_of("item", votes.items),
                self.details.index_of("judge", votes.judges),
            )
            normalised, truth = self.sidebar.normalised.value, self.sidebar.simulator_fold.is_open
            self.ranking.show_analysis(self.analysis, item, normalised=normalised, with_truth=truth)
            self.judges.show_analysis(self.analysis, judge, with_truth=truth)

    def _pick(self, kind: Literal["judge", "item"], index: int) -> None:
        if self.analysis is not None:
            votes = self.analysis.audit.votes
            self._present((kind, (votes.judges if kind == "judge" else votes.items)[index]))

    def _present(self, subject: Subject) -> None:
        if self.analysis is not None:
            self.details.present(subject, self.analysis)
            self.details.judge.show_study(self.study)
            for kind, each in (("item", self.ranking), ("judge", self.judges)):
                if subject[0] != kind:
                    each.table.select(None)

    def compare(self) -> None:
        self._present(("models", True))

    def show_convergence(self) -> None:
        self._present(("figure", convergence_of))

    def _follow_simulator(self) -> None:
        self._show_tables()
        if self.sidebar.simulator_fold.is_open:
            self._present(("models", False))

    # Keeping.

    def snapshot(self) -> JudgesSnapshot:
        study, analysis, sidebar = self.study, self.analysis, self.sidebar
        return JudgesSnapshot(
            study,
            self._taught,
            self.details.saved_subject,
            sidebar.normalised.value,
            sidebar.simulator_fold.is_open,
            self.exports.coded.isChecked(),
            analysis.study if analysis and analysis.study is not study else None,
            analysis if analysis and analysis.study is study else None,
        )

    def restore(self, snapshot: JudgesSnapshot) -> None:
        def resume() -> None:
            self._show_lesson(snapshot.lesson)
            self.sidebar.normalised.select(snapshot.normalised)
            self.sidebar.simulator_fold.set_open(snapshot.with_truth)
            self.exports.coded.setChecked(snapshot.coded or self.exports.coded.isChecked())
            lesson = self.card.lesson
            self.details.resume(snapshot.details, lesson.steps[""].figure if lesson else None)

        self._reading.discard()
        self.state.start(snapshot.study, resume, snapshot.analysis)

    def begin_with(self, snapshot: JudgesSnapshot) -> None:
        """A scene or a lesson can only tick the box, lest names get out unnoticed."""
        self.exports.coded.setChecked(False)
        super().begin_with(snapshot)

    def mark_saved(self, snapshot: JudgesSnapshot) -> None:
        self.exports.kept = snapshot.study.decisions

    def may_replace(self) -> bool:
        decisions = self.study.decisions
        if not self.study.files or not decisions or decisions == self.exports.kept:
            return True
        judges = counted(len(decisions), "judge")
        return self.confirm_discarding(f"Your decisions and notes on {judges}")


def _splitter(orientation: Qt.Orientation, shares: dict[QWidget, int]) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=8)
    for index, widget in enumerate(shares):
        splitter.addWidget(widget)
        splitter.setStretchFactor(index, 1)
    splitter.setSizes([100 * share for share in shares.values()])
    return splitter


def _caption(analysis: Analysis) -> str:
    audit, study = analysis.audit, analysis.study
    source = listed([file.name for file in study.files], most=2) or "Simulated crowd"
    sizes = (
        f"{counted(round(audit.votes_used), 'vote')} on {counted(len(audit.votes.items), 'item')}"
    )
    narrowed = (
        f" where {study.where[0]} is {study.where[1]}" if study.where and study.where[1] else ""
    )
    tau = "" if analysis.tau is None else f" Kendall τ against the truth: {analysis.tau:.3f}."
    return f"{source}: {sizes}{narrowed}.{tau} Click a judge or an item for details."
