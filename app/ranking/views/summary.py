"""The texts around an audit: its headline, caption, warnings and notes."""

from collections.abc import Callable, Sequence
from functools import partial

from noisescope.app.ranking.state import JudgesState
from noisescope.app.widgets.controls.messages import Remedy
from noisescope.app.widgets.page.page import Page
from noisescope.engine.ranking.analysis import Analysis
from noisescope.engine.ranking.audit import cautions, findings
from noisescope.engine.ranking.files.merged_votes import MergedVotes
from noisescope.engine.tables import Source


class Summary:
    def __init__(
        self, page: Page, state: JudgesState, add_all_sheets: Callable[[Sequence[Source]], None]
    ) -> None:
        self._page, self._state, self._add_all_sheets = page, state, add_all_sheets
        self._warned: list[str] = []

    def start_over(self) -> None:
        """The messages were about the votes before."""
        self._warned = []
        self._page.notice.clear()

    def await_votes(self) -> None:
        self._warned = []
        self._page.notes.set_notes([])
        self._page.caution.clear()

    def show_answer(self, answer: tuple[str, str] | None) -> None:
        """A view's own headline and caption, or else the audit's."""
        if answer is None and (analysis := self._state.analysis):
            headline, rest = findings.answer(analysis.audit)
            answer = headline, f"{rest} {findings.reliability_note(analysis.audit)}"
        if answer is not None:
            self._page.headline.setText(answer[0])
            self._page.caption.setText(answer[1])

    def show_analysis(self, analysis: Analysis, *, refitted: bool) -> None:
        page, audit, known = self._page, analysis.audit, analysis.study.known
        read = [*audit.votes.notes, *(known.notes if known else ()), *analysis.sheet_notes]
        notes = (
            *read,
            *_warnings(analysis),
            *analysis.cautions,
            *findings.reliability_explained(audit),
        )
        page.notes.set_notes([*dict.fromkeys(notes)])
        if refitted or _warnings(analysis) != self._warned:
            self._warn(analysis)

    def _warn(self, analysis: Analysis) -> None:
        """What must not be missed is said at once, and not only in the notes."""
        warnings = _warnings(analysis)
        if not warnings:
            self._page.caution.clear()
        elif warnings != self._warned:
            remedy = self._remedy(analysis.merged) if analysis.merged else None
            self._page.caution.say("\n".join(warnings), remedy)
        self._warned = warnings

    def _remedy(self, votes: MergedVotes) -> Remedy | None:
        if partly_read := [file.source for file in votes.files if file.table.alike_sheets]:
            add = partial(self._add_all_sheets, partly_read)
            return Remedy("Read them all", "Count the votes in the other sheets too", add)
        if votes.case_variants and not votes.merge_case:
            tip = "Treat names that differ only in capitals as one"
            return Remedy("Merge the names", tip, lambda: self._state.change(merge_case=True))
        if votes.look_copied:
            tip = "Leave out each row that repeats an earlier one"
            return Remedy("Count them once", tip, lambda: self._state.change(count_once=True))
        return None


def _warnings(analysis: Analysis) -> list[str]:
    return [*analysis.warnings, *analysis.audit.votes.warnings, *cautions.warnings(analysis.audit)]
