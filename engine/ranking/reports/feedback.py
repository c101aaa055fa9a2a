"""One page for one judge, written to them, that names no colleague."""

from collections.abc import Iterator

from noisescope.engine.document import (
    Block,
    Document,
    Finding,
    Heading,
    Listing,
    Paragraph,
    Points,
    today,
)
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.ranking.analysis import Analysis
from noisescope.engine.ranking.audit.audit import Audit
from noisescope.engine.ranking.audit.evidence.evidence import judge_evidence
from noisescope.engine.ranking.audit.grading.verdicts import Verdict
from noisescope.engine.ranking.reports import judge_entries as entries
from noisescope.engine.ranking.reports.pseudonyms import with_codes

_MOST_VOTES = 5
# What was found, and what the judge can do about it.
_MESSAGES = {
    Verdict.RELIABLE: (
        "Your votes agree well with the other judges'.",
        "Thank you. Carry on as you are.",
    ),
    Verdict.UNSURE: (
        "There is not enough evidence yet to say how your votes compare. This is no criticism.",
        "More votes will give a clearer picture.",
    ),
    Verdict.DISAGREES: (
        "Your votes often differ from the other judges'.",
        "Please read the instructions again. If you see something in the items that others may "
        "have missed, tell the organiser.",
    ),
    Verdict.ONE_SIDED: (
        "You chose the item on one side more often than the items explain.",
        "Please look at both items before you choose. If one of them was hard to see or to "
        "select, tell the organiser.",
    ),
    Verdict.REVERSED: (
        "You tend to pick the item that the other judges find worse.",
        "Please check which item the question asks you to pick. If you did mean your choices, "
        "tell the organiser why.",
    ),
}
_LIMITS = (
    "This sheet measures agreement with the other judges, and not effort, honesty or truth. The "
    "majority can be wrong, an honest minority looks the same as a mistaken one, and now and then "
    "a careful judge stands out by chance. Calling a tie does not lower your quality."
)


class Feedback:
    """Sheets are made from the coded analysis, so the only name on one is that in its title."""

    def __init__(self, analysis: Analysis, *, coded: bool = False) -> None:
        self._audit = with_codes(analysis).audit
        self._subtitle = "Your comparisons" if analysis.study.files else "Simulated votes"
        self.names = (self._audit if coded else analysis.audit).votes.judges

    def sheet(self, judge: int, progress: Progress = UNWATCHED) -> Document:
        return Document(
            f"Feedback for {entries.called(self.names[judge], 60)}",
            f"{self._subtitle} · {today()}",
            list(_blocks(self._audit, judge, progress)),
        )


def _blocks(audit: Audit, judge: int, progress: Progress) -> Iterator[Block]:
    grades, evidence = audit.grades, judge_evidence(audit, judge, progress)
    found, step = _MESSAGES[grades.verdict(judge)]
    if grades.improved[judge]:
        found += " That comes from your earlier votes: your latest follow the others' well."
        step = "Please carry on as you are doing now."
    elif grades.borderline[judge]:
        found += " The evidence is thin, so this may be chance."
    elif grades.verdict(judge) is Verdict.UNSURE and evidence.advice.action == "retrain":
        step = (
            "Please pick one item whenever you can: ties alone say nothing about your judgement."
            if grades.decisive[judge] == 0
            else "Please read the instructions again: you missed more known answers than others."
        )
    yield Finding(found)
    if grades.consensus == "two-camps":
        split = "The judges form two opposed groups, and nothing below says which of them is right."
        yield Finding(split, warns=True)
    requests = [check.request for check in grades.conduct.against(judge)]
    yield Paragraph(
        " ".join(requests if requests and not grades.flagged[judge] else [step, *requests])
    )
    yield Heading("How your votes compare")
    measured = bool(grades.measured[judge])
    yield Listing(entries.QUALITY_FIELDS, [entries.quality_cells(audit, judge, measured=measured)])
    yield Paragraph(entries.QUALITY_EXPLAINED, quiet=True)
    if evidence.plain_facts:
        yield Points(evidence.plain_facts)
    if votes := entries.worth_checking(audit, evidence):
        yield Heading("Votes worth a second look")
        yield Paragraph("These were your least typical votes. Every judge has some.", quiet=True)
        yield entries.unusual_votes(votes[:_MOST_VOTES], with_place=False)
    yield Heading("What this sheet cannot tell")
    yield Paragraph(_LIMITS)
