"""The state of the Judges tab: what has been asked for, what has been fitted, and the way back."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from noisescope.app.widgets.history import History
from noisescope.engine.jobs import Lane
from noisescope.engine.ranking.analysis import Analysis, analyse
from noisescope.engine.ranking.audit.grading.advice import Action
from noisescope.engine.ranking.study import Decision, Study


class JudgesState(QObject):
    """`study` runs ahead of `analysis` while a fit is under way.

    A study enters the history only once it has been fitted. If it fails or is cancelled, `study`
    goes back to what the screen shows, with the notes and decisions that needed no fit.
    """

    asked = Signal(Study)
    started = Signal()  # Other votes have taken the place of the old. Sent just before `analysed`.
    analysed = Signal(Analysis, bool)  # Whether the audit is new, and not only the decisions.
    awaiting = Signal(Study)  # In place of `analysed`, for a study that has no votes yet.
    failed = Signal(Exception)

    def __init__(self, parent: QObject, lane: Lane) -> None:
        super().__init__(parent)
        self._lane = lane
        self.study = Study()
        self.analysis: Analysis | None = None
        self.history = History(self.study)
        self._decided_meanwhile: dict[str, Decision] = {}
        lane.cancelled.connect(self._revert)

    @property
    def is_settled(self) -> bool:
        return self.analysis.study is self.study if self.analysis else self.study.awaits_votes

    def fit_first(self) -> None:
        if self.analysis is None and not (self._lane.busy or self.study.awaits_votes):
            self._request(self.study, lambda: None)

    def start(
        self, study: Study, then: Callable[[], None] = lambda: None, ready: Analysis | None = None
    ) -> None:
        """`ready` is the study's analysis, if there is one already."""

        def commit() -> None:
            self.history.start_over(study)
            self.started.emit()
            then()

        self._request(study, commit, ready=ready)

    def change(self, gesture: object = None, **changes: Any) -> None:
        self.adopt(replace(self.study, **changes), gesture)

    def adopt(self, study: Study, gesture: object = None) -> None:
        """The studies of one gesture, such as a slider's moves, show as they come and undo as
        one."""
        self._request(study, partial(self.history.record, study, gesture), live=gesture is not None)

    def trust(self, judges: Sequence[str], trusted: bool) -> None:
        self.adopt(self.study.trusting(judges, trusted))

    def leave_out(self, judges: Sequence[str], left_out: bool) -> None:
        self.adopt(self.study.leaving_out(judges, left_out))

    def decide(self, judges: Sequence[str], action: Action | None) -> None:
        self._record(judges, None, action=action)

    def note(self, judges: Sequence[str], text: str) -> None:
        self._record(judges, ("note", *judges), note=text)

    def _record(self, judges: Sequence[str], gesture: object, **part: Any) -> None:
        decided = {judge: replace(self.study.decision(judge), **part) for judge in judges}
        self._decided_meanwhile |= decided
        self.adopt(self.study.deciding(decided), gesture)

    def step(self, direction: int) -> None:
        if self.study is not self.history.current:
            if direction < 0:  # The change that is still being fitted is the one to undo.
                self._decided_meanwhile.clear()
                self._request(self.history.current, lambda: None)
        else:
            self._request(self.history.step(direction), lambda: None)

    def _request(
        self,
        study: Study,
        commit: Callable[[], None],
        *,
        live: bool = False,
        ready: Analysis | None = None,
    ) -> None:
        def done(analysis: Analysis) -> None:
            previous, self.analysis = self.analysis, analysis
            if self.study is study:
                self._decided_meanwhile.clear()
            commit()
            self.analysed.emit(analysis, previous is None or previous.audit is not analysis.audit)

        def failed(error: Exception) -> None:
            if self.study is study:
                self._revert()
            self.failed.emit(error)

        self.study = study
        self.asked.emit(study)
        if study.awaits_votes:
            self._lane.discard()
            self.analysis = None
            commit()
            self.awaiting.emit(study)
        elif ready is not None:
            self._lane.discard()
            done(ready)
        elif self.analysis and not self._lane.busy and study.gives_same_audit(self.analysis.study):
            done(replace(self.analysis, study=study))
        else:
            submit = self._lane.follow if live else self._lane.replace
            submit(partial(analyse, study), done, failed)

    def _revert(self) -> None:
        if self.analysis is None:
            if (shown := self.history.current).awaits_votes:
                self._request(shown, lambda: None)
            return
        self.study = self.analysis.study
        self.history.return_to(self.study)
        if self._decided_meanwhile:
            self.study, self._decided_meanwhile = self.study.noting(self._decided_meanwhile), {}
        if self.study is not self.analysis.study:
            self.analysis = replace(self.analysis, study=self.study)
            self.history.record(self.study, None)
        self.asked.emit(self.study)
        self.analysed.emit(self.analysis, False)
