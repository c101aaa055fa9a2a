"""The Judges tab: votes in; a ranking, and a verdict on every judge, out."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from noisescope.app.ranking.collecting.collector import Collector
from noisescope.app.ranking.exports import Exports
from noisescope.app.ranking.inputs.opener import Opener, claim
from noisescope.app.ranking.inputs.sidebar import Sidebar
from noisescope.app.ranking.state import JudgesState
from noisescope.app.ranking.views.audit import NEXT_ROUND, VIEWS, AuditView
from noisescope.app.ranking.views.summary import Summary
from noisescope.app.widgets.history import History
from noisescope.app.widgets.page.page import Page
from noisescope.app.widgets.page.tab import Claim
from noisescope.app.widgets.tables.data_table import DataTable
from noisescope.engine.demonstration import Demonstration
from noisescope.engine.jobs import JobRunner
from noisescope.engine.lesson import Lesson, Place
from noisescope.engine.phrases import counted
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.analysis import Analysis
from noisescope.engine.ranking.collecting.dot_clouds import class_study
from noisescope.engine.ranking.demonstrations import demonstrations
from noisescope.engine.ranking.examples import comparing_models, labelling_answers, marking_essays
from noisescope.engine.ranking.files.saved_readings import SavedReadings
from noisescope.engine.ranking.lessons import LessonStep, lessons, rehearse
from noisescope.engine.ranking.snapshot import JudgesSnapshot
from noisescope.engine.ranking.study import Study
from noisescope.engine.tables import Source


class JudgesTab(Page):
    title, manual_page, lessons_file = "Judges", "judges", "judges.toml"
    history: History[Study]

    def __init__(self, jobs: JobRunner, settings_folder: Path) -> None:
        super().__init__(jobs)
        self._reading = self.new_lane()
        self._saved = Study()
        self.state = JudgesState(self, self.new_lane())
        self.history = self.state.history
        saved_readings = SavedReadings(settings_folder / "readings.json")
        self.collector = Collector(self, self.state, settings_folder / "votes")
        self.opener = Opener(self, self.state, self._reading, saved_readings, self.collector)
        self._summary = Summary(self, self.state, self.opener.add_all_sheets)
        self.exports = Exports(self, self.state)
        self.view = AuditView(self.state, self.new_lane)
        self.sidebar = Sidebar(self, self.state, self.opener, self.view)
        self.arrange(self.sidebar.layout, self.exports.layout, self.view)
        self.views.offer({key: view.title for key, view in VIEWS.items()})
        self._follow_view()
        self.tools.addWidget(self.view.search)
        self.tools.addWidget(self.exports.export_button)
        self.headline.setText("What is the true ranking, and whose votes can you trust?")
        self._connect()

    def _connect(self) -> None:
        state = self.state
        self.views.chosen.connect(self.view.show_view)
        self.view.changed.connect(self._follow_view)
        self.view.details.judge.decision.sheet_asked.connect(self.exports.feedback)
        self.view.tasks.export_asked.connect(self.exports.labels)
        for table in self.findChildren(DataTable):
            table.for_copy = self.exports.for_copy
        state.asked.connect(self._show_request)
        state.started.connect(self._start_over)
        state.analysed.connect(self._show)
        state.awaiting.connect(self._await_votes)
        state.failed.connect(self.show_error)
        self._connect_rounds()

    def _connect_rounds(self) -> None:
        collector, turnout = self.collector, self.view.next_round.turnout
        self.view.next_round.forecast.setup_asked.connect(collector.change_study)
        turnout.study_asked.connect(collector.start_study)
        turnout.voting_asked.connect(lambda judge: collector.vote_here(turnout.round, judge))
        turnout.pages_asked.connect(lambda: collector.send_pages(turnout.round))
        turnout.platform_asked.connect(lambda key: collector.send_to(turnout.round, key))
        turnout.deletion_asked.connect(lambda: collector.delete(turnout.round))
        turnout.files_asked.connect(self.opener.browse_more)

    @property
    def study(self) -> Study:
        return self.state.study

    @property
    def analysis(self) -> Analysis | None:
        return self.state.analysis

    def claim(self, source: Source, progress: Progress) -> Claim:
        return claim(source, progress)

    def activate(self) -> None:
        self.state.fit_first()

    def examples(self) -> dict[str, Callable[[], None]]:
        return {
            "A simulated crowd": self.open_example,
            "Labelling answers": partial(self._open_job, labelling_answers, "tasks"),
            "Marking essays": partial(self._open_job, marking_essays, "ranking"),
            "Comparing models": partial(self._open_job, comparing_models, "groups"),
            "A class votes on dots": partial(self._open_job, class_study, NEXT_ROUND),
        }

    def _open_job(self, make: Callable[[Progress], Study], view: str) -> None:
        def start(study: Study) -> None:
            self.making_way.emit()
            self.state.start(study, partial(self.view.show_view, view))

        self._reading.replace(make, start, self.show_error)

    def open_example(self) -> None:
        self.making_way.emit()
        self.state.start(Study())

    def browse(self) -> None:
        self.opener.browse()

    def open(self, sources: Sequence[Source]) -> None:
        self.opener.open(sources)

    def read_again(self, paths: Sequence[Path]) -> None:
        self.opener.read_again(paths)
        for card in self.sidebar.sheets:
            card.read_again(paths)

    def step_history(self, direction: int) -> None:
        self.notice.clear()
        self.state.step(direction)

    # Lecturing.

    def lessons(self) -> Mapping[str, Lesson[LessonStep]]:
        return lessons()

    def demonstrations(self) -> Mapping[str, Lesson[Demonstration]]:
        return demonstrations()

    def rehearse(self, progress: Progress) -> None:
        rehearse(progress)

    def set_scene(self, scene: LessonStep, place: Place) -> None:
        self.restore(JudgesSnapshot(scene.study, place[0], ("lesson", ""), analysis=scene.analysis))

    def show_lesson(self, place: Place | None) -> None:
        if bool(place) != bool(self.place):
            self.view.make_room(for_a_figure=bool(place))
            self.sidebar.more.set_open(bool(place))  # The lessons speak of the model.
        super().show_lesson(place)

    def stage(self, lecturing: bool) -> None:
        super().stage(lecturing)
        for control in (self.view.search, self.exports.export_button):
            control.setVisible(not lecturing)

    def scene_controls(self) -> Sequence[QWidget]:
        model = self.sidebar.settings["model"]
        return [model] if self.study.settings.priors else [model, self.sidebar.priors]

    # Showing.

    def _show_request(self, study: Study) -> None:
        self.problem.clear()
        self.sidebar.show_study(study)
        self._dim()
        self.history_changed.emit()

    def _follow_view(self) -> None:
        for key, button in self.views.buttons.items():
            button.setVisible(self.view.is_offered(key))
        self.views.select(self.view.key)
        self._summary.show_answer(self.view.answer)

    def _start_over(self) -> None:
        self._summary.start_over()
        self.close_lesson()
        self.view.start_over()

    def _show(self, analysis: Analysis, refitted: bool) -> None:
        self._summary.show_analysis(analysis, refitted=refitted)
        self.sidebar.show_analysis(analysis)
        self.view.show_analysis(analysis, refitted=refitted)
        self._settle()

    def _await_votes(self) -> None:
        self._summary.await_votes()
        self.sidebar.show_analysis(None)
        self.view.await_votes()
        self._settle()

    def _settle(self) -> None:
        self.exports.set_offered(self.analysis is not None)
        self._dim()
        self.history_changed.emit()

    def _dim(self) -> None:
        shown = self.analysis
        self.set_stale(shown is not None and not self.study.gives_same_audit(shown.study))

    # Workspaces.

    def snapshot(self) -> JudgesSnapshot:
        study, analysis, sidebar = self.study, self.analysis, self.sidebar
        return JudgesSnapshot(
            study,
            self.place[0] if self.place else "",
            self.view.details.saved_subject,
            with_truth=sidebar.simulator_fold.is_open,
            coded=self.exports.coded.isChecked(),
            fallback=analysis.study if analysis and analysis.study is not study else None,
            view=self.view.key,
            analysis=analysis if analysis and analysis.study is study else None,
        )

    def restore(self, snapshot: JudgesSnapshot) -> None:
        def resume() -> None:
            self.show_lesson((snapshot.lesson, "") if snapshot.lesson else None)
            self.sidebar.show_truth(snapshot.with_truth)
            self.exports.coded.setChecked(snapshot.coded or self.exports.coded.isChecked())
            self.view.show_view(snapshot.view)
            lesson = self.card.lesson
            self.view.details.resume(snapshot.details, lesson.steps[""].figure if lesson else None)

        self._reading.discard()
        self.state.start(snapshot.study, resume, snapshot.analysis)

    def begin_with(self, snapshot: JudgesSnapshot) -> None:
        """A scene or a lesson can only tick the box, lest names get out unnoticed."""
        self.exports.coded.setChecked(False)
        super().begin_with(snapshot)

    def mark_saved(self, snapshot: JudgesSnapshot) -> None:
        self.exports.kept = snapshot.study.decisions
        self._saved = snapshot.study

    def may_replace(self) -> bool:
        decisions, answers = self.study.decisions, self.study.labelling.overruled
        lost = []
        if decisions and decisions != self.exports.kept and self.snapshot().is_own:
            lost.append(f"decisions and notes on {counted(len(decisions), 'judge')}")
        if not answers <= self._saved.labelling.overruled:
            lost.append(f"answers to {counted(len(answers), 'task')}")
        rounds = self.study.collecting.rounds
        if rounds and rounds != self._saved.collecting.rounds:
            lost.append(f"pairs and votes of {counted(len(rounds), 'round')}")
        marking = self.study.marking
        is_typed = marking.anchors or any(marking.boundaries.values())
        if is_typed and marking != self._saved.marking and not self.study.is_simulated:
            lost.append("anchors and grades")
        return not lost or self.confirm_discarding(f"Your {', and your '.join(lost)}")
