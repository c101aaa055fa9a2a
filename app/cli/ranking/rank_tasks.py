"""The flags and output of `noisescope rank` that are about the tasks' labels."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from noisescope.app.cli.output import printable, table
from noisescope.app.cli.ranking.rank_marks import Section
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import listed, quoted, signed
from noisescope.engine.ranking.analysis import Analysis
from noisescope.engine.ranking.labels.labelling import Consensus, answer
from noisescope.engine.ranking.labels.tasks import Basis
from noisescope.engine.ranking.reports.labels import SUFFIXES
from noisescope.engine.tables.values.names import tidy_name


def add_task_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("labels").add_argument
    add("--tasks", action="store_true", help="each task's label, the least certain first")
    add("--labels", type=Path, metavar="FILE", help="save the sure ones, as .jsonl, .csv or .xlsx")
    add("--confidence", type=float, metavar="P", help="how sure a saved label is (default 0.8)")
    add("--reference", metavar="JUDGE", help="give each judge's Cohen's kappa against this one")


def check_task_flags(arguments: Namespace) -> None:
    if arguments.labels and arguments.labels.suffix.lower() not in SUFFIXES:
        raise InputError(f"{arguments.labels.name} must end in one of {listed(SUFFIXES)}.")
    if arguments.confidence is not None and not (arguments.tasks or arguments.labels):
        raise InputError("--confidence goes with --tasks or --labels.")


def with_labels(analysis: Analysis, arguments: Namespace) -> Analysis:
    if not (arguments.tasks or arguments.labels or arguments.reference):
        return analysis
    chosen = analysis.study.labelling
    if arguments.confidence is not None:
        chosen = replace(chosen, least_confidence=arguments.confidence)
    if arguments.reference:
        chosen = replace(chosen, reference=tidy_name(arguments.reference))
        if chosen.reference not in analysis.audit.votes.judges:
            raise InputError(f"No judge is called {quoted(arguments.reference)}.")
    return replace(
        analysis,
        study=replace(analysis.study, labelling=chosen),
        consensus=analysis.consensus or Consensus.of(analysis.audit),
    )


def task_sections(analysis: Analysis, arguments: Namespace) -> Iterator[Section]:
    if (consensus := analysis.consensus) is None:
        return
    audit, labels, chosen = analysis.audit, analysis.labels, analysis.study.labelling
    if (kappa := analysis.kappa) is not None:
        pairs = zip(audit.votes.judges, kappa.values.tolist(), strict=True)
        found = {judge: value for judge, value in pairs if np.isfinite(value)}
        rows = ([judge, signed(value)] for judge, value in found.items())
        yield "kappa", found, [table(["Judge", f"κ with {chosen.reference}"], rows, [0])]
    if not arguments.tasks:
        return
    summary = " ".join(answer(audit, consensus, labels, chosen.least_confidence))
    yield "raw_agreement", consensus.raw_agreement, [printable(summary)]
    yield "alpha", consensus.alpha, []
    items, order = np.array(audit.votes.items, dtype=object), labels.order
    columns = {
        "task": [*map(labels.name, order.tolist())],
        "left": items[labels.left[order]].tolist(),
        "right": items[labels.right[order]].tolist(),
        "votes": [int(n) if n.is_integer() else n for n in labels.cast[order].round(9).tolist()],
        "winner": items[np.where(labels.left_wins, labels.left, labels.right)[order]].tolist(),
        "confidence": labels.confidence[order].tolist(),
        "basis": np.array([each.name.lower() for each in Basis])[labels.basis[order]].tolist(),
    }
    tasks = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    lines = ([t["task"], t["winner"], f"{t['votes']:g}", f"{t['confidence']:.0%}"] for t in tasks)
    texts = [] if arguments.json else [table(["Task", "Winner", "Votes", "Sure"], lines, [0, 1])]
    yield "tasks", tasks, texts
