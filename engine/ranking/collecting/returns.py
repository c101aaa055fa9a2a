"""Answers that come back to a round, in whatever file, and what they change."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from noisescope.engine.errors import InputError
from noisescope.engine.phrases import counted, listed
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.ranking.collecting.saved_votes import saved_answers, saved_text
from noisescope.engine.ranking.collecting.tickets import ticket_column, ticketed_answers
from noisescope.engine.ranking.files.drafts import files_in, open_table
from noisescope.engine.ranking.rounds import Collecting, Round
from noisescope.engine.ranking.study import Study
from noisescope.engine.tables import Source


@dataclass(frozen=True, eq=False)
class Returns:
    """Answers by their round's key, and the name of each file that was refused, with the reason."""

    answers: tuple[tuple[str, pl.DataFrame], ...] = ()
    refusals: tuple[tuple[str, str], ...] = ()

    def __add__(self, other: "Returns") -> "Returns":
        return Returns(self.answers + other.answers, self.refusals + other.refusals)

    @property
    def refused(self) -> str:
        """The first reasons in full, and then only the files' names."""
        told, rest = self.refusals[:2], self.refusals[2:]
        names = f"Also refused: {listed([name for name, _ in rest], most=20)}." if rest else ""
        return " ".join([*(reason for _, reason in told), names]).strip()

    def merged_into(self, study: Study) -> tuple[Study, str]:
        """The study with these answers, and a sentence on what they changed."""
        before, rounds = study.collecting.rounds, []
        for each in before:
            own = [answers for key, answers in self.answers if key == each.key]
            rounds.append(each.answered(pl.concat(own)) if own else each)
        return study.with_rounds(rounds), _news(before, rounds) if self.answers else ""


def _news(before: Sequence[Round], after: Sequence[Round]) -> str:
    added = changed = removed = seconded = 0
    judges: set[str] = set()
    for old, new in zip(before, after, strict=True):
        both = new.votes.join(old.votes, ["slot", "judge"], "full", coalesce=True, suffix="_was")
        now, was = both["outcome"], both["outcome_was"]
        added, removed = added + was.null_count(), removed + now.null_count()
        changed += int((now != was).sum())
        repeats = [len(each.votes) - each.votes["slot"].n_unique() for each in (old, new)]
        seconded += max(repeats[1] - repeats[0], 0)
        judges.update(both.filter(was.is_null())["judge"])
    parts = [
        (added, f"Added {counted(added, 'vote')} from {counted(len(judges), 'judge')}."),
        (seconded, f"{counted(seconded, 'is', 'are')} on a pair that another name has answered."),
        (changed, f"{counted(changed, 'earlier vote was', 'earlier votes were')} changed."),
        (removed, f"{counted(removed, 'earlier vote was', 'earlier votes were')} taken back."),
    ]
    return " ".join(text for count, text in parts if count) or "Those votes were counted already."


def read_returns(
    sources: Sequence[Source], collecting: Collecting, progress: Progress = UNWATCHED
) -> Returns | None:
    """None unless one of them answers a round. A bad file is refused, and the rest still count."""
    files = [
        file
        for source in sources
        for file in (files_in(source) if isinstance(source, Path) and source.is_dir() else [source])
    ]
    texts = [saved_text(file, progress) for file in files]
    found, any_answers = Returns(), any(texts)
    for file, text in zip(files, texts, strict=True) if any_answers or collecting.rounds else ():
        progress.report("Reading the returned votes")
        try:
            if text:
                found += Returns(tuple(saved_answers(text, file.name, collecting)))
            elif ticket_column(table := open_table(file, None, progress)):
                any_answers = True
                found += Returns(tuple(ticketed_answers(file, table, collecting)))
            else:
                raise InputError(f"{file.name} holds no answers to a round, so it was not counted.")
        except InputError as error:
            found += Returns(refusals=((file.name, str(error)),))
    return found if any_answers else None
