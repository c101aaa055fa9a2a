"""An analysis in which codes stand for the judges.

Searching finished text for names would miss some and mangle the rest, since a judge may be called
"3" or "left". So every text that came from a user is replaced or dropped before anything is written
from it.
"""

import hashlib
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import count

import polars as pl

from noisescope.engine.phrases import counted
from noisescope.engine.ranking import findings
from noisescope.engine.ranking.files.merge import merge
from noisescope.engine.ranking.files.reading import Reading
from noisescope.engine.ranking.files.vote_file import VoteFile
from noisescope.engine.ranking.known import Known
from noisescope.engine.ranking.study import Analysis, Decision, Study
from noisescope.engine.ranking.votes import Votes
from noisescope.engine.tables import Pasted, Table

CODES_EXPLAINED = (
    "Codes stand for the judges' names, and the auditor holds the key. Whatever else might name a "
    "judge is withheld: the auditor's notes, the names of files and columns, and the name of any "
    "item that holds a judge's."
)
_WORD = re.compile(r"[^\W_]+")
_FIRST_UNSPACED = "\u0e00"  # From Thai on, scripts may run words together.


def judge_codes(analysis: Analysis) -> dict[str, str]:
    """Each judge's code. The same files give the same codes, whatever the settings or the filter.

    The votes shuffle the order, so that a list of the names is not enough to work it out.
    """
    study = analysis.study
    votes = merge(study.files, merge_case=study.merge_case) if study.files else analysis.audit.votes
    secret = hashlib.sha256(b"".join(a.astype("<i8").tobytes() for a in (votes.judge, votes.left)))

    def lot(name: str) -> bytes:
        return hashlib.sha256(secret.digest() + name.encode(errors="replace")).digest()

    digits, taken = max(2, len(str(len(votes.judges)))), set(votes.judges)
    attempts = (
        [f"Judge {'K' * letters}{number + 1:0{digits}}" for number in range(len(taken))]
        for letters in count(1)
    )
    codes = next(each for each in attempts if taken.isdisjoint(each))
    return dict(zip(sorted(taken, key=lot), codes, strict=True))


def with_codes(analysis: Analysis) -> Analysis:
    """The same numbers, with judges and items in the same places."""
    codes, study, votes = judge_codes(analysis), analysis.study, analysis.audit.votes
    files = tuple(_bare(file, f"File {number}") for number, file in enumerate(votes.files, 1))
    votes = replace(
        votes,
        items=_unnamed(votes.items, codes),
        judges=tuple(codes[name] for name in votes.judges),
        files=files,
        case_variants=(),
        notes=_notes(votes, files),
        warnings=_warnings(votes),
    )
    known = study.known and Known("Known answers", sha256=study.known.sha256)
    audit = replace(analysis.audit, votes=votes, known=known)
    study = Study(
        files,
        recipe=study.recipe,
        merge_case=study.merge_case,
        known=known,
        settings=study.settings,
        left_out=_coded(study.left_out, codes),
        trusted=_coded(study.trusted, codes),
        decisions={
            codes[name]: Decision(decision.action)
            for name, decision in study.decisions.items()
            if name in codes and decision.action
        },
    )
    cautions = tuple(findings.cautions(audit))
    return Analysis(study, audit, analysis.truth, None, analysis.tau, (), (), cautions)


def _coded(names: Collection[str], codes: Mapping[str, str]) -> frozenset[str]:
    return frozenset(codes[name] for name in names if name in codes)


def _bare(file: VoteFile, name: str) -> VoteFile:
    """With only the columns that evidence is worked out from, under neutral names."""
    roles = {role: getattr(file.reading, role) for role in ("time", "task")}
    kept = {role: file.table.text(column) for role, column in roles.items() if column}
    table = Table(name, pl.DataFrame(kept), file.table.rows, separator=file.table.separator)
    reading = Reading(
        file.reading.layout,
        time="time" if "time" in kept else None,
        task="task" if "task" in kept else None,
    )
    options = replace(file.table.options, sheet=None)
    table = replace(table, options=options)
    return replace(file, source=Pasted("", name), table=table, reading=reading, notes=())


def _notes(votes: Votes, files: Sequence[VoteFile]) -> tuple[str, ...]:
    notes = [f"{file.name}: {file.tally}" for file in files]
    if files and len(votes) < (usable := sum(file.tally.used for file in files)):
        notes.append(
            f"Of those {usable:,}, the audit covers {len(votes):,}. The rest did not pass a "
            "filter, or compared two spellings of one item."
        )
    return (*notes, *_warnings(votes))


def _warnings(votes: Votes) -> tuple[str, ...]:
    if not votes.warnings:
        return ()
    return (
        f"Reading the files raised {counted(len(votes.warnings), 'warning')}, withheld here in "
        "case of names. Ask the auditor before you rely on the results.",
    )


def _unnamed(items: Sequence[str], judges: Collection[str]) -> tuple[str, ...]:
    """Where people mark each other's work, items bear judges' names. Such items get a number.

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

    hidden = sorted(
        filter(names_a_judge, items),
        key=lambda item: hashlib.sha256(item.encode(errors="replace")).digest(),
    )
    numbers = {item: f"Unnamed item {number}" for number, item in enumerate(hidden, 1)}
    return tuple(numbers.get(item, item) for item in items)
