"""An analysis in which codes stand for the judges.

Searching finished text for names would miss some and mangle the rest, since a judge may be called
"3" or "left". So every text that came from a user is replaced or dropped before anything is written
from it.
"""

import hashlib
import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count

import polars as pl

from noisescope.engine.phrases import counted
from noisescope.engine.ranking.analysis import Analysis
from noisescope.engine.ranking.audit.cautions import cautions
from noisescope.engine.ranking.data.known_answers import KnownAnswers, TaskAnswer
from noisescope.engine.ranking.data.votes import Votes
from noisescope.engine.ranking.files.contents import Item
from noisescope.engine.ranking.files.merge import merge
from noisescope.engine.ranking.files.merged_votes import MergedVotes
from noisescope.engine.ranking.files.reading import Reading
from noisescope.engine.ranking.files.vote_file import VoteFile
from noisescope.engine.ranking.labels.labelling import Labelling
from noisescope.engine.ranking.marks.marking import Marking
from noisescope.engine.ranking.marks.marks import anchor_marks
from noisescope.engine.ranking.rounds import Collecting
from noisescope.engine.ranking.study import Decision, Study
from noisescope.engine.tables import Pasted, Table

CODES_EXPLAINED = (
    "Codes stand for the judges' names, and the auditor holds the key. Whatever else might name a "
    "judge is withheld: the auditor's notes, the names of files, columns and groups, "
    "joined sheets, and the name of any item or task that holds a judge's."
)
_WORD = re.compile(r"[^\W_]+")
_FIRST_UNSPACED = "\u0e00"  # From Thai on, scripts may run words together.


def judge_codes(analysis: Analysis) -> dict[str, str]:
    """Each judge's code. The same files give the same codes, whatever the settings or filter."""
    return _codes(_unfiltered(analysis))


def _unfiltered(analysis: Analysis) -> Votes:
    study = analysis.study
    return merge(study.files, merge_case=study.merge_case) if study.files else analysis.audit.votes


def _numbers(names: Iterable[str], votes: Votes) -> dict[str, int]:
    """From 1, shuffled by the votes, so that a list of the names is not enough to work them out."""
    secret = hashlib.sha256(b"".join(a.astype("<i8").tobytes() for a in (votes.judge, votes.left)))

    def lot(name: str) -> bytes:
        return hashlib.sha256(secret.digest() + name.encode(errors="replace")).digest()

    return {name: number for number, name in enumerate(sorted(names, key=lot), 1)}


def _codes(votes: Votes) -> dict[str, str]:
    numbers = _numbers(votes.judges, votes)
    digits = max(2, len(str(len(numbers))))
    attempts = (
        {name: f"Judge {'K' * letters}{number:0{digits}}" for name, number in numbers.items()}
        for letters in count(1)
    )
    return next(codes for codes in attempts if codes.keys().isdisjoint(codes.values()))


def with_codes(analysis: Analysis) -> Analysis:
    """The same numbers, with judges and items in the same places."""
    study, votes, everyone = analysis.study, analysis.audit.votes, _unfiltered(analysis)
    codes, files = _codes(everyone), tuple[VoteFile, ...]()
    if isinstance(votes, MergedVotes):
        votes = _with_files_hidden(votes, _numbers(votes.batches, everyone))
        files = votes.files
    hidden = _numbers(_naming_judges(votes.items, codes), everyone)
    tasks = _numbers(_naming_judges(votes.tasks, codes), everyone)
    votes = replace(
        votes,
        items=tuple(f"Unnamed item {hidden[i]}" if i in hidden else i for i in votes.items),
        judges=tuple(codes[name] for name in votes.judges),
        tasks=tuple(f"Unnamed task {tasks[t]}" if t in tasks else t for t in votes.tasks),
    )
    known = study.known and KnownAnswers("Known answers", sha256=study.known.sha256)
    audit = replace(analysis.audit, votes=votes, known=known)
    unvoted = tuple(Item(f"Unnamed, unranked {n + 1}") for n in range(len(analysis.unvoted)))
    study = Study(
        files,
        simulation=study.simulation,
        merge_case=study.merge_case,
        count_once=study.count_once,
        known=known,
        labelling=_labelling(analysis, votes, codes),
        marking=_marking(analysis, votes.items),
        collecting=Collecting(items=unvoted),
        settings=study.settings,
        left_out=_coded(study.left_out, codes),
        trusted=_coded(study.trusted, codes),
        decisions={
            codes[name]: Decision(decision.action)
            for name, decision in study.decisions.items()
            if name in codes and decision.action
        },
    )
    found = analysis.consensus
    consensus = found and replace(found, labels=replace(found.labels, votes=votes))
    notes = tuple(cautions(audit))
    return Analysis(study, audit, analysis.truth, None, analysis.tau, notes, consensus=consensus)


def _labelling(analysis: Analysis, coded: Votes, codes: Mapping[str, str]) -> Labelling:
    chosen, real = analysis.study.labelling, analysis.audit.votes
    items = dict(zip(real.items, coded.items, strict=True))
    tasks = dict(zip(real.tasks, coded.tasks, strict=True)) | {"": ""}
    overruled = frozenset(
        TaskAnswer(tasks[each.task], items[each.winner], items[each.loser])
        for each in chosen.overruled
        if each.task in tasks and each.winner in items and each.loser in items
    )
    return replace(chosen, overruled=overruled, reference=codes.get(chosen.reference or ""))


def _marking(analysis: Analysis, items: Sequence[str]) -> Marking:
    """With any anchors under the names in `items`, and no need of a sheet."""
    marking = analysis.marks.marking
    given = anchor_marks(analysis.audit.votes, marking, analysis.item_join).tolist()
    anchors = {item: mark for item, mark in zip(items, given, strict=True) if not math.isnan(mark)}
    return replace(marking, anchors=anchors, anchor_column=None)


def _coded(names: Collection[str], codes: Mapping[str, str]) -> frozenset[str]:
    return frozenset(codes[name] for name in names if name in codes)


def _with_files_hidden(votes: MergedVotes, numbers: Mapping[str, int]) -> MergedVotes:
    """Where each judge has a file, the files' own order would be that of the names."""
    digits = len(str(len(numbers)))
    labels = tuple(f"File {numbers[label]:0{digits}}" for label in votes.batches)
    files = tuple(map(_without_columns, votes.files, labels))
    return replace(
        votes,
        files=files,
        batches=labels,
        time_label="time",
        case_variants=(),
        notes=_notes(votes, files),
        warnings=_warnings(votes),
    )


def _without_columns(file: VoteFile, name: str) -> VoteFile:
    """With none of its columns, under a neutral name."""
    options = replace(file.table.options, sheet=None)
    table = Table(name, pl.DataFrame(), file.table.rows, options=options)
    reading = Reading(file.reading.layout)
    return replace(file, source=Pasted("", name), table=table, reading=reading, notes=())


def _notes(votes: Votes, files: Sequence[VoteFile]) -> tuple[str, ...]:
    notes = sorted(f"{file.name}: {file.account}" for file in files)
    if votes.answers() < (usable := sum(file.answers_used for file in files)):
        notes.append(
            f"Of those {usable:,}, the audit covers {votes.answers():,}. The rest did not pass a "
            "filter, repeated an earlier row, or compared two spellings of one item."
        )
    return (*notes, *_warnings(votes))


def _warnings(votes: Votes) -> tuple[str, ...]:
    if not votes.warnings:
        return ()
    return (
        f"Reading the files raised {counted(len(votes.warnings), 'warning')}, withheld here in "
        "case of names. Ask the auditor before you rely on the results.",
    )


def _naming_judges(items: Sequence[str], judges: Collection[str]) -> list[str]:
    """Where people mark each other's work, items bear judges' names.

    Judge 7 and item 7, or judge A and item A, are taken for a coincidence.
    """
    spaced, unspaced = set[str](), set[str]()
    for name in judges:
        key = " ".join(_WORD.findall(name.casefold()))
        if len(key) > 1 and any(map(str.isalpha, key)):
            (unspaced if max(key) >= _FIRST_UNSPACED else spaced).add(key)
    lengths = {key.count(" ") + 1 for key in spaced}

    def names_a_judge(item: str) -> bool:
        words = _WORD.findall(item.casefold())
        line = " ".join(words)
        runs = (" ".join(words[at : at + n]) for n in lengths for at in range(len(words)))
        return not spaced.isdisjoint(runs) or any(key in line for key in unspaced)

    return list(filter(names_a_judge, items))
