"""Join the votes of several files under one set of names."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noisescope.engine.arrays import Floats
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import listed, quoted
from noisescope.engine.ranking.files.duplicates import STORED_NOTE, account_for_repeats
from noisescope.engine.ranking.files.merged_votes import MergedVotes
from noisescope.engine.ranking.files.task_texts import with_tasks_by_text
from noisescope.engine.ranking.files.vote_file import VoteFile
from noisescope.engine.tables import SUFFIXES, column_key
from noisescope.engine.tables.values.names import (
    Coded,
    case_variants,
    dropped_decimals,
    in_natural_order,
)

_SECONDS = re.compile(r"((?<!milli)(?<!micro)(?<!m)sec(ond)?s?|leadtime|(time|taken|duration)s)$")


def merge(
    files: Sequence[VoteFile],
    *,
    merge_case: bool = False,
    count_once: bool = False,
    skipped: Sequence[str] = (),
) -> MergedVotes:
    """With `merge_case`, names that differ only in capitals take their commonest spelling.

    With `count_once`, a row that repeats an earlier one in every column is left out.
    """
    kept = [file.tally.selection for file in files]
    labels = file_labels(files)
    lefts = [file.left.take(rows) for file, rows in zip(files, kept, strict=True)]
    rights = [file.right.take(rows) for file, rows in zip(files, kept, strict=True)]
    voters = [
        file.judge.take(rows)
        if file.judge
        else Coded((label,), np.zeros(file.tally.used, np.int64))
        for file, rows, label in zip(files, kept, labels, strict=True)
    ]
    items, item_spelling, item_variants = _pool(list(zip(lefts, rights, strict=True)), merge_case)
    judges, judge_spelling, judge_variants = _pool([[each] for each in voters], merge_case)
    variants = (*item_variants, *judge_variants)
    tasks = tuple(in_natural_order(name for file in files for name in file.tasks.names))

    votes = MergedVotes(
        items=items,
        judges=judges,
        left=_joined([each.recode(items, item_spelling) for each in lefts]),
        right=_joined([each.recode(items, item_spelling) for each in rights]),
        judge=_joined([each.recode(judges, judge_spelling) for each in voters]),
        outcome=_joined([file.outcome[k] for file, k in zip(files, kept, strict=True)]),
        count=_joined([file.count[k] for file, k in zip(files, kept, strict=True)]),
        has_sides=_joined([np.broadcast_to(f.layout.has_sides, f.tally.used) for f in files]),
        task=_joined([f.tasks.recode(tasks)[k] for f, k in zip(files, kept, strict=True)]),
        time=_joined([times[k] for times, k in zip(_times(files), kept, strict=True)]),
        time_label=next((file.reading.time for file in files if file.reading.time), "time"),
        tasks=tasks,
        batches=tuple(labels),
        batch=_joined(
            [np.broadcast_to(index, file.tally.used) for index, file in enumerate(files)]
        ),
        entry=_joined([np.flatnonzero(file.tally.kept) for file in files]),
        files=tuple(files),
        case_variants=variants,
        merge_case=merge_case,
    )
    notes = [
        f"{file.name}: {note}"
        for file in files
        for note in (file.account, *file.notes)
        if not STORED_NOTE.match(note)
    ]
    if len(files) > 1:
        rows = sum(int(file.starts_answer.sum()) for file in files)
        notes.insert(0, f"{votes.answers():,} of {rows:,} rows used, from {len(files):,} files.")
    notes += [f"Skipped a file: {reason}" for reason in skipped]
    twins, cases = _copy_notes(files, labels, count_once), _case_notes(variants, merge_case)
    partial = [*_unread_sheets(files), *_mixed_questions(files), *_cautions(files)]
    notes += _judge_notes(files) + partial + twins + cases
    votes = replace(
        votes, warnings=(*_heavy_losses(files), *partial, *twins, *([] if merge_case else cases))
    )
    same = votes.left == votes.right
    if same.all():
        raise InputError("Once capitals are ignored, every vote compares an item with itself.")
    if same.any():
        notes.append(f"Votes between two spellings of one item were left out: {same.sum():,}.")
        votes = votes.take(~same)
    return with_tasks_by_text(account_for_repeats(votes.with_notes(notes), count_once=count_once))


def _joined(parts: list[NDArray[Any]]) -> NDArray[Any]:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _times(files: Sequence[VoteFile]) -> list[Floats]:
    """A round is timed in seconds. Beside times in another unit, its judges would seem to rush."""
    titles = [file.reading.time for file in files if file.reading.time]
    is_alike = all(_SECONDS.search(column_key(title)) for title in titles)
    return [
        file.times if is_alike or not file.round_key else np.full(len(file.times), np.nan)
        for file in files
    ]


def file_labels(files: Sequence[VoteFile]) -> list[str]:
    """A distinct name for each file, as short as it can be: "ann", else "monday/ann.csv"."""
    # By the name that it was read under. A judge must not be renamed because a file has been.
    paths = [
        file.source.parent / file.table.name if isinstance(file.source, Path) else Path(file.name)
        for file in files
    ]
    labels = []
    for file, path in zip(files, paths, strict=True):
        while path.suffix.lower() in SUFFIXES:
            path = path.with_suffix("")
        labels.append(
            file.table.sheet if file.name != file.table.name and file.table.sheet else path.name
        )
    for depth in (1, 2, 3):
        uses = Counter(labels)
        labels = [
            label if uses[label] == 1 else "/".join(path.parts[-depth:])
            for label, path in zip(labels, paths, strict=True)
        ]
    uses = Counter(labels)
    return [label if uses[label] == 1 else f"{label} ({n})" for n, label in enumerate(labels, 1)]


def _pool(
    by_file: Sequence[Sequence[Coded]], merge_case: bool
) -> tuple[tuple[str, ...], dict[str, str], list[tuple[str, ...]]]:
    """The names in use, how to respell some, and the groups that differ only in capitals."""
    used = [{name for column in columns for name in column.used()} for columns in by_file]
    if len(by_file) == 1:  # Its names are in order already, and sorting many is slow.
        names = [name for name in by_file[0][0].names if name in used[0]]
    else:
        names = in_natural_order(name for each in used for name in each)
    variants = case_variants(names)
    spelling = dropped_decimals(used)
    if merge_case and variants:
        columns = (column for each in by_file for column in each)
        counts = sum(np.bincount(each.recode(names), minlength=len(names)) for each in columns)
        uses = dict(zip(names, np.asarray(counts), strict=True))
        spelling |= {name: max(group, key=uses.__getitem__) for group in variants for name in group}
    return tuple(name for name in names if spelling.get(name, name) == name), spelling, variants


def _heavy_losses(files: Sequence[VoteFile]) -> list[str]:
    """The tallies of files that lost over a fifth of their rows: a sign of a wrong reading."""
    lossy = [
        file
        for file in files
        if file.tally.unit == "rows" and file.answers_used < 0.8 * file.starts_answer.sum()
    ]
    return [f"{file.name}: {file.account}" for file in lossy[:3]]


def _unread_sheets(files: Sequence[VoteFile]) -> list[str]:
    return [
        f"Only the sheet {quoted(file.table.sheet or '')} of {file.name} was read, but "
        f"there seem to be votes in {listed([quoted(s) for s in file.table.alike_sheets])} too."
        for file in files
        if file.table.alike_sheets
    ]


def _mixed_questions(files: Sequence[VoteFile]) -> list[str]:
    """Votes on different questions, such as "better" and "more toxic", should not be pooled."""
    return [
        f"{file.name} answers several questions ({listed(sorted(map(quoted, asked)))}). "
        f"Filter by {quoted(column)} to rank by one of them."
        for file in files[:3]
        for column in file.table.columns
        if column_key(column) in ("fromname", "criterion")
        and len(asked := set(file.table.sample(column))) > 1
    ]


def _cautions(files: Sequence[VoteFile]) -> list[str]:
    return [
        f"{file.name} {caution}"
        for file in files
        if (caution := file.layout.caution(file.count[file.tally.selection]))
    ]


def _judge_notes(files: Sequence[VoteFile]) -> list[str]:
    unjudged = [file.name for file in files if file.judge is None]
    if len(unjudged) > 1:
        return [f"{listed(unjudged)} have no judge column, so each file counts as one judge."]
    return [f"{name} has no judge column, so the file counts as one judge." for name in unjudged]


def _copy_notes(files: Sequence[VoteFile], labels: list[str], count_once: bool) -> list[str]:
    """Point out files that hold the same votes."""
    if len(files) < 2:
        return []
    uses = Counter(file.name for file in files)
    twins = defaultdict(list)
    for file, label in zip(files, labels, strict=True):
        twins[file.fingerprint].append(file.name if uses[file.name] == 1 else label)
    counted = "Only identical rows were counted once" if count_once else "All were counted"
    return [
        f"{listed(names)} hold the same votes. {counted}: remove any that is a copy."
        for names in twins.values()
        if len(names) > 1
    ]


def _case_notes(variants: Sequence[tuple[str, ...]], merged: bool) -> list[str]:
    if not variants:
        return []
    examples = listed([" / ".join(map(quoted, group)) for group in variants], most=3)
    action = "were merged" if merged else "were kept apart"
    return [f"Names that differ only in capitals {action}: {examples}."]
