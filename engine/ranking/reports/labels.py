"""Labels to hand on: a table, JSON Lines to train on, and a section of the audit report."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from noisescope.engine.document import Block, Field, Heading, Listing, Paragraph, shortened
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import counted, signed
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.ranking.analysis import Analysis
from noisescope.engine.ranking.files.contents import pair_of
from noisescope.engine.ranking.labels.labelling import answer, sure_enough
from noisescope.engine.ranking.labels.tasks import Basis
from noisescope.engine.ranking.reports.pseudonyms import with_codes
from noisescope.engine.storage import save
from noisescope.engine.tables.writing import Sheet, write_sheets

SUFFIXES = ".jsonl", ".xlsx", ".csv"
_COLUMNS = (
    *("Task", "Left", "Right", "Winner", "Confidence", "Basis"),
    *("Votes for left", "Ties", "Votes for right"),
)
_MOST_LISTED = 15


def export_labels(
    analysis: Analysis, path: Path, *, coded: bool = False, progress: Progress = UNWATCHED
) -> None:
    """Those that reach the least confidence."""
    if analysis.consensus is None:
        raise InputError("These votes are not of tasks, so they give no labels.")
    labels, least = analysis.labels, analysis.study.labelling.least_confidence
    tasks = labels.order[sure_enough(labels, least)[labels.order]]
    if not len(tasks):
        raise InputError(f"No label is {least:.0%} sure, so nothing was saved. Ask for less.")
    shown = with_codes(analysis) if coded else analysis
    if path.suffix.lower() != ".jsonl":
        write_sheets(path, {"Labels": labels_sheet(shown, tasks.tolist())}, progress)
        return
    in_order = tasks[np.argsort(labels.first_vote[tasks])].tolist()
    lines = (
        json.dumps(each, ensure_ascii=False) + "\n"
        for each in _preferences(analysis, shown, in_order, progress)
    )
    save(path, "".join(lines).encode(errors="replace"))


def labels_sheet(analysis: Analysis, tasks: Sequence[int]) -> Sheet:
    labels = analysis.labels
    rows = (
        (
            *(labels.prompt(task), *labels.sides(task), labels.winner(task)),
            *(labels.confidence[task], Basis(labels.basis[task]).label),
            *(labels.for_left[task], labels.ties[task], labels.for_right[task]),
        )
        for task in tasks
    )
    return Sheet(_COLUMNS, rows, decimals=3)


def _preferences(
    real: Analysis, shown: Analysis, tasks: Sequence[int], progress: Progress
) -> Iterator[dict[str, Any]]:
    """The texts are the data to train on, and so are whole even where codes hide names."""
    labels, votes = shown.labels, real.audit.votes
    contents = replace(real.study.contents, folder=None)
    for task in tasks:
        progress.report("Saving")
        vote = int(labels.first_vote[task])
        pair, ends = pair_of(votes, vote, contents), (votes.left[vote], votes.right[vote])
        texts = {
            item: side.text or shown.audit.votes.items[item]
            for item, side in zip(ends, (pair.left, pair.right), strict=True)
        }
        left, right = texts[labels.left[task]], texts[labels.right[task]]
        yield {
            "prompt": pair.prompt or labels.prompt(task),
            "chosen": left if labels.left_wins[task] else right,
            "rejected": right if labels.left_wins[task] else left,
            "confidence": round(float(labels.confidence[task]), 4),
            "task": labels.name(task),
        }


def labels_section(analysis: Analysis) -> Iterator[Block]:
    if analysis.consensus is None:
        return
    labels, chosen, audit = analysis.labels, analysis.study.labelling, analysis.audit
    yield Heading("The labels")
    yield Paragraph(" ".join(answer(audit, analysis.consensus, labels, chosen.least_confidence)))
    if (kappa := analysis.kappa) is not None and np.isfinite(kappa.values).any():
        values = kappa.values[np.isfinite(kappa.values)]
        yield Paragraph(
            f"Against {shortened(chosen.reference or '')}, the median Cohen's κ of "
            f"{counted(len(values), 'judge')} is {signed(float(np.median(values)))}."
        )
    if overruled := int(np.sum(labels.basis == Basis.OVERRULED)):
        yield Paragraph(f"The auditor gave the answer to {counted(overruled, 'task')}.")
    tasks = labels.order[labels.basis[labels.order] == Basis.VOTES][:_MOST_LISTED].tolist()
    if tasks:
        yield Paragraph("These are the least certain, and the first to label again.", quiet=True)
        fields = Field("Task", 40), Field("Winner", 32), Field("Votes", 14, numeric=True)
        rows = [
            [
                *(shortened(text, 60) for text in (labels.title(task), labels.winner(task))),
                *(labels.tally(task), f"{labels.confidence[task]:.0%}"),
            ]
            for task in tasks
        ]
        yield Listing([*fields, Field("Confidence", 14, numeric=True)], rows)
