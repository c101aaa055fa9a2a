"""A suggested next step for each judge."""

import math
from dataclasses import dataclass
from typing import Literal

from noisescope.engine.ranking.audit.conduct.checks import TOO_FAST
from noisescope.engine.ranking.audit.grading.grades import Grades
from noisescope.engine.ranking.audit.grading.verdicts import CLEARLY_BELOW, WEAK, Verdict
from noisescope.engine.ranking.models.intervals import Z95
from noisescope.engine.ranking.models.quality import PRIOR_SCALE

Action = Literal["keep", "retrain", "leave-out", "collect"]
ACTIONS: dict[Action, str] = {
    "keep": "Keep",
    "retrain": "Retrain",
    "leave-out": "Leave out",
    "collect": "Collect more votes",
}
_USUAL_INFORMATION = 0.25  # About γ, from one decisive vote, where the judge's own say too little.
_FINEST_ERROR = 0.12  # A judge right on the line could never be settled; ask for no more than this.


@dataclass(frozen=True)
class Advice:
    action: Action
    reason: str
    more_votes: int = 0

    @property
    def step(self) -> str:
        return (
            f"Collect about {self.more_votes} more votes"
            if self.more_votes
            else ACTIONS[self.action]
        )

    @property
    def short_step(self) -> str:
        return self.step.replace("about ", "").removesuffix(" votes")


def advise(grades: Grades, judge: int) -> Advice:
    """More votes of the same kind would not answer a finding about conduct."""
    usual, found = _for_the_verdict(grades, judge), grades.conduct.against(judge)
    if not found:
        return usual
    reason = " ".join(check.advice for check in found)
    if found == [TOO_FAST] and usual.action == "keep":
        return Advice("keep", "They are far faster than the others, yet their votes hold up.")
    if TOO_FAST in found:
        return Advice("leave-out", reason)
    if usual.action in ("retrain", "leave-out"):
        reason += f" {usual.reason}"
    return Advice("leave-out" if usual.action == "leave-out" else "retrain", reason)


def _for_the_verdict(grades: Grades, judge: int) -> Advice:
    verdict, quality = grades.verdict(judge), grades.quality
    if verdict is Verdict.RELIABLE:
        return Advice("keep", "Their votes agree with the others' far more than guesses would.")
    if grades.improved[judge]:
        return Advice(
            "keep",
            "Their votes in the last file are reliable, and clearly better than before. The "
            "verdict pools all files, so have their earlier tasks done again.",
        )
    if verdict is Verdict.REVERSED:
        return Advice(
            "retrain",
            "They tell the items apart, but pick the one that the others find worse. "
            "Check that they understood the question. "
            "On a matter of taste, this can be an honest minority view.",
        )
    if verdict is Verdict.ONE_SIDED and grades.measured[judge] and quality.low[judge] > 0:
        return Advice(
            "retrain", "They lean to one side, but their votes still say something about the items."
        )
    if verdict is Verdict.ONE_SIDED and not (
        grades.consensus == "clear" and grades.measured[judge]
    ):
        return Advice(
            "retrain",
            "They lean to one side, and there is no shared view to check their votes against.",
        )
    if verdict.is_flag and grades.borderline[judge]:
        more = _rounded(max(10, grades.votes[judge] / 2))
        return Advice(
            "collect", "The flag is borderline: honest judges now and then get one like it.", more
        )
    if verdict is Verdict.ONE_SIDED:
        return Advice(
            "leave-out", "They pick a side, and their votes show no sign of following the items."
        )
    if verdict is Verdict.DISAGREES:
        return Advice(
            "leave-out",
            "Their votes say little about what the others see. On a matter of taste, "
            "that can be an honest minority view: look at their votes first.",
        )
    if grades.accuracy.clearly_fails[judge]:
        return Advice("retrain", "They did clearly worse than the others on the known answers.")
    if grades.accuracy.fails[judge]:
        return Advice("collect", "They have not yet beaten a coin on the known answers.")
    if grades.decisive[judge] == 0:
        return Advice("retrain", "They only ever call ties, which say nothing about their quality.")
    if grades.compared[judge] == 0:
        return Advice(
            "collect", "Nobody else saw their items. Give them some that others judge too."
        )
    if grades.consensus != "clear":
        return Advice("collect", "There is no shared view yet to check them against.")
    return Advice(
        "collect", "Their votes fit both a good and a poor judge.", _votes_needed(grades, judge)
    )


def _votes_needed(grades: Grades, judge: int) -> int:
    """How many more would settle the verdict, if the judge is as they now appear."""
    value, low, high = grades.quality[judge]
    # The interval is skewed, and it is the end towards the deciding line that must move.
    reach, room = (
        (value - low, value - WEAK) if value >= WEAK else (high - value, CLEARLY_BELOW - value)
    )
    error, wanted = reach / Z95, max(room / Z95, _FINEST_ERROR)
    per_vote = (error**-2 - PRIOR_SCALE**-2) / grades.votes[judge]
    if grades.decisive[judge] < 5 or per_vote <= 0:
        per_vote = _USUAL_INFORMATION * grades.decisive[judge] / grades.votes[judge]
    return _rounded(max(wanted**-2 - error**-2, 0) / per_vote)


def _rounded(votes: float) -> int:
    step = 5 if votes <= 20 else 10 if votes <= 100 else 50
    return max(5, step * math.ceil(votes / step))
