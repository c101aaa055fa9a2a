"""The flags of `rank` for joined sheets, marks and groups, and what they add to its output."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from noisescope.app.cli.output import printable, table
from noisescope.engine.errors import InputError
from noisescope.engine.progress import Progress
from noisescope.engine.ranking.analysis import Analysis
from noisescope.engine.ranking.files.sheets import read_sheet
from noisescope.engine.ranking.groups import findings
from noisescope.engine.ranking.groups.comparison import Comparison
from noisescope.engine.ranking.groups.regression import MOST_ITEMS, supports
from noisescope.engine.ranking.groups.scores import Scores
from noisescope.engine.ranking.groups.splits import MOST_GROUPS, named
from noisescope.engine.ranking.groups.style import Style
from noisescope.engine.ranking.marks.marking import Marking, read_marks
from noisescope.engine.ranking.marks.scales import SCALES
from noisescope.engine.ranking.models.intervals import Z95

Section = tuple[str, Any, list[str]]  # A key, its data, and its paragraphs.


def add_mark_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("sheets, marks and groups").add_argument
    add("--item-sheet", type=Path, metavar="FILE", help="a table about the items, joined by name")
    add("--judge-sheet", type=Path, metavar="FILE", help="the same, about the judges")
    add("--scale", choices=SCALES, help="what to put the scores on (default log-odds)")
    add("--mean", type=float, help=f"the marks' mean (default {Marking.mean:g})")
    add("--sd", type=float, help=f"their standard deviation (default {Marking.sd:g})")
    add(
        "--anchors",
        metavar="MARKS|COL",
        help="some items' marks, as 'Essay 3=72, Essay 9=48', or a column of --item-sheet",
    )
    add("--grades", metavar="MARKS", help="each grade's lowest mark, as 'A=70, B=60'")
    add("--by", metavar="COL", help="compare groups: file, judge, or a column of votes or a sheet")
    add("--allow-for", metavar="COL", help="rank with and without a property such as length")


def with_choices(analysis: Analysis, arguments: Namespace, progress: Progress) -> Analysis:
    """None of them changes the audit."""
    study, votes = analysis.study, analysis.audit.votes
    if arguments.item_sheet:
        study = study.joining(read_sheet(arguments.item_sheet, "item", votes, progress))
    if arguments.judge_sheet:
        study = study.joining(read_sheet(arguments.judge_sheet, "judge", votes, progress))
    analysis = replace(analysis, study=study)
    study = replace(study, marking=_marking(analysis, arguments))
    if (arguments.by or arguments.allow_for) and not supports(analysis.audit):
        raise InputError(
            f"--by and --allow-for need at most {MOST_ITEMS:,} items, mostly connected by votes."
        )
    if arguments.by:
        purpose = f"something that makes 2 to {MOST_GROUPS} groups"
        study = replace(study, split_by=named(arguments.by, analysis.splits, purpose))
    if arguments.allow_for:
        purpose = "a number that describes the items"
        study = replace(study, allow_for=named(arguments.allow_for, analysis.properties, purpose))
    analysis = replace(analysis, study=study)
    if analysis.marks.problem:
        raise InputError(analysis.marks.problem)
    return analysis


def _marking(analysis: Analysis, arguments: Namespace) -> Marking:
    given = {n: v for n in ("mean", "sd", "anchors") if (v := getattr(arguments, n)) is not None}
    fitting = [key for key, scale in SCALES.items() if given.keys() <= set(scale.asks)]
    if not fitting or (arguments.scale and arguments.scale not in fitting):
        raise InputError("--mean and --sd go with --scale mean-sd, and --anchors with anchors.")
    marking = Marking(
        arguments.scale or fitting[0], *(given.get(n, getattr(Marking, n)) for n in ("mean", "sd"))
    )
    if not (math.isfinite(marking.mean) and 0 < marking.sd < math.inf):
        raise InputError("--mean must be a number, and --sd a number above 0.")
    anchors, sheet = given.get("anchors", ""), analysis.study.item_sheet
    if anchors and "=" not in anchors and sheet:
        marking = replace(marking, anchor_column=sheet.table.find(anchors))
    else:
        marking = replace(marking, anchors=read_marks(anchors))
    return marking.grading(read_marks(arguments.grades or ""))


def comparison_sections(analysis: Analysis, progress: Progress) -> Iterator[Section]:
    if comparison := analysis.comparison(progress):
        yield _groups(analysis, comparison)
    if style := analysis.style(progress):
        yield _style(analysis, style)


def _ranking(analysis: Analysis, scores: Scores) -> list[dict[str, Any]]:
    marks = analysis.marks_like(scores)
    return [
        {
            "item": analysis.audit.votes.items[item],
            "rank": int(scores.ranks[item]),
            "score": float(scores.values[item]),
            "mark": float(marks.values[item]),
            "mark_low": float(marks.low[item]),
            "mark_high": float(marks.high[item]),
        }
        for item in scores.ranks.argsort(kind="stable")
        if scores.ranks[item]
    ]


def _side_by_side(analysis: Analysis, columns: list[tuple[str, Scores]]) -> str:
    shown = [(scores.ranks, analysis.marks_like(scores)) for _, scores in columns]
    rows = (
        [
            analysis.audit.votes.items[item],
            *(
                f"{ranks[item]} ({marks.text(item)})" if ranks[item] else ""
                for ranks, marks in shown
            ),
        ]
        for item in analysis.audit.standings.order
    )
    return table(["Item", *(title for title, _ in columns)], rows, [0])


def _groups(analysis: Analysis, comparison: Comparison) -> Section:
    items, groups, found = analysis.audit.votes.items, comparison.groups, comparison.differences
    headline, notes = findings.headline(comparison, items), [*findings.qualifications(comparison)]
    data = {
        "column": comparison.by.label,
        "summary": headline,
        "notes": notes,
        "tests": comparison.tests,
        "groups": [
            {
                "group": group.name,
                "votes": group.votes,
                "judges": group.judges,
                "items": _ranking(analysis, group.scores),
            }
            for group in groups
        ],
        "differences": [
            {
                "group": groups[each.group].name,
                "item": None if each.item is None else items[each.item],
                "direction": each.way,
                "q": each.q,
            }
            for each in found
        ],
    }
    each_one = [findings.sentence(comparison, each, items) for each in found if found[1:]]
    text = "\n".join(map(printable, [headline, *each_one, *notes]))
    return "by", data, [text, _side_by_side(analysis, [(g.name, g.scores) for g in groups])]


def _style(analysis: Analysis, style: Style) -> Section:
    votes = analysis.audit.votes
    headline = findings.style_headline(style, votes.items)
    notes = [*findings.style_qualifications(style)]

    def effect(value: float, error: float) -> dict[str, float]:
        return {"effect": value, "low": value - Z95 * error, "high": value + Z95 * error}

    judges: list[dict[str, Any]] = [
        {
            "judge": votes.judges[judge],
            **effect(style.judge_effects[judge], style.judge_errors[judge]),
            "q": style.judge_q[judge],
            "finding": findings.judge_finding(style, judge),
        }
        for judge in style.judge_order
    ]
    data = {
        "property": style.name,
        "summary": headline,
        "notes": notes,
        "step": style.step,
        "fixed": style.is_fixed,
        **effect(style.effect, style.error),
        "with": _ranking(analysis, style.plain),
        "without": _ranking(analysis, style.adjusted),
        "judges": judges,
    }
    paragraphs = [
        "\n".join(map(printable, [headline, *notes])),
        _side_by_side(analysis, [("As voted", style.plain), ("Without it", style.adjusted)]),
    ]
    if swayed := judges[: style.swayed.sum()]:
        rows = ([each["judge"], f"{each['effect']:.2f}", each["finding"]] for each in swayed)
        paragraphs.append(table(["Judge", "Log-odds for a step", "Finding"], rows, [0, 2]))
    return "allow_for", data, paragraphs
