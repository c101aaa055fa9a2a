"""Detectors by unfamiliar sets, as papers print them: near and far, for one model or two."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.ood.evaluation.results import FIGURES, Evaluation
from noisescope.engine.ood.model_files.location import short_name

# What a cell can hold: one of `Result`'s figures, or two.
MEASURES = (("auroc",), ("fpr95",), ("fpr95_id_positive",), ("fpr95", "auroc"))
_FAR = re.compile(r"(?<![a-z])far(ood)?(?![a-z])", re.IGNORECASE)
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}"}
_LATEX |= {each: f"\\{each}" for each in "&%$#_{}"}


@dataclass(frozen=True)
class TableColumn:
    """One set, or the mean of several."""

    group: str
    title: str
    sets: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class ResultTable:
    """`values` is rows × columns × measures, in percent. A row is a model and a detector."""

    rows: tuple[tuple[str, str], ...]
    columns: tuple[TableColumn, ...]
    measures: tuple[str, ...]
    values: Floats

    @classmethod
    def of(
        cls, evaluations: Sequence[Evaluation], far: Collection[str], measures: tuple[str, ...]
    ) -> "ResultTable":
        """The sets are the first evaluation's. Each detector has its models' rows together."""
        columns, names = tuple(_columns([*evaluations[0].unfamiliar], far)), _names(evaluations)
        found = {
            (name, result.detector.label, result.ood_set): [getattr(result, m) for m in measures]
            for name, evaluation in zip(names, evaluations, strict=True)
            for result in evaluation.results
        }
        labels = [*dict.fromkeys(label for _, label, _ in found)]
        rows = sorted(dict.fromkeys(key[:2] for key in found), key=lambda row: labels.index(row[1]))
        absent = [np.nan] * len(measures)
        values = [
            [np.mean([found.get((*row, each), absent) for each in c.sets], axis=0) for c in columns]
            for row in rows
        ]
        return cls(tuple(rows), columns, measures, 100 * np.array(values))

    @property
    def models(self) -> list[str]:
        return [*dict.fromkeys(model for model, _ in self.rows)]

    @property
    def legend(self) -> str:
        parts = (f"{FIGURES[key]} ({_direction(key)} is better)" for key in self.measures)
        return f"{' / '.join(parts)}, in percent."

    @cached_property
    def _merits(self) -> Floats:
        """As they are printed, so that figures which read alike are equally good."""
        signs = [1 if _direction(key) == "higher" else -1 for key in self.measures]
        return np.nan_to_num(self.values.round(1) * signs, nan=-np.inf)

    def is_best(self, row: int, column: int, measure: int = -1) -> bool:
        merits = self._merits[:, column, measure]
        return bool(merits[row] == merits.max() > merits.min())

    @property
    def sentence(self) -> str:
        """By the last measure, and the mean over every set that all the models have."""
        single = [n for n, each in enumerate(self.columns) if len(each.sets) == 1]
        shared = [n for n in single if not np.isnan(self.values[:, n]).any()] or single
        means, merits = (each[:, shared, -1].mean(axis=1) for each in (self.values, self._merits))
        where = f"Over {len(shared)} sets" if shared[1:] else f"On {self.columns[shared[0]].title}"
        parts = []
        for model in self.models:
            best = max((n for n, row in enumerate(self.rows) if row[0] == model), key=merits.item)
            owner = f" for {model}" if self.models[1:] else ""
            parts.append(f"{means[best]:.1f}%{owner} ({self.rows[best][1]})")
        measure = f"{'mean ' if shared[1:] else ''}{FIGURES[self.measures[-1]]}"
        return f"{where}, the best {measure} is {' and '.join(parts)}."

    def cell(self, row: int, column: int, strong: Callable[[str], str] = str) -> str:
        texts = ("–" if np.isnan(each) else f"{each:.1f}" for each in self.values[row, column])
        marked = (strong(t) if self.is_best(row, column, n) else t for n, t in enumerate(texts))
        return " / ".join(marked)

    def title_of(self, column: int) -> str:
        each = self.columns[column]
        return f"{each.group}: {each.title}" if each.group else each.title

    def lines(self, plain: Callable[[str], str], strong: Callable[[str], str]) -> list[list[str]]:
        """The rows' cells, after their names."""
        return [
            [
                *map(plain, (label, model) if self.models[1:] else (label,)),
                *(self.cell(row, column, strong) for column in range(len(self.columns))),
            ]
            for row, (model, label) in enumerate(self.rows)
        ]

    @property
    def names(self) -> list[str]:
        return ["Detector", "Model"] if self.models[1:] else ["Detector"]

    def markdown(self) -> str:
        titles = [_markdown(self.title_of(n)) for n in range(len(self.columns))]
        rule = [":--"] * len(self.names) + ["--:"] * len(titles)
        lines = [[*self.names, *titles], rule, *self.lines(_markdown, "**{}**".format)]
        return "".join(f"| {' | '.join(line)} |\n" for line in lines) + f"\n{self.legend}\n"

    def latex(self) -> str:
        """It needs the package booktabs."""
        groups, first = [each.group for each in self.columns], len(self.names) + 1
        spans = {name: (groups.index(name), groups.count(name)) for name in groups if name}
        header = [
            " & ".join([*self.names, *(_latex(each.title) for each in self.columns)]) + r" \\"
        ]
        if spans:
            over = (rf"\multicolumn{{{n}}}{{c}}{{{name}}}" for name, (_, n) in spans.items())
            rules = (
                rf"\cmidrule(lr){{{first + a}-{first + a + n - 1}}}" for a, n in spans.values()
            )
            header[:0] = [" & ".join([*[""] * len(self.names), *over]) + r" \\", " ".join(rules)]
        body = (" & ".join(line) + r" \\" for line in self.lines(_latex, r"\textbf{{{}}}".format))
        lines = [
            rf"% {self.legend} Needs \usepackage{{booktabs}}.",
            rf"\begin{{tabular}}{{{'l' * len(self.names)}{'r' * len(self.columns)}}}",
            *(r"\toprule", *header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"),
        ]
        return "\n".join(lines).replace("–", "--") + "\n"


def far_by_name(evaluation: Evaluation) -> frozenset[str]:
    """The sets with the word "far" in their name, or in that of the folder that holds them."""
    paths = evaluation.request.unfamiliar or map(Path, evaluation.unfamiliar)
    pairs = zip(evaluation.unfamiliar, dict.fromkeys(paths), strict=False)
    return frozenset(name for name, path in pairs if _FAR.search("/".join(path.parts[-2:])))


def are_comparable(one: Evaluation, other: Evaluation) -> bool:
    """Whether the familiar images are the same, and so are any sets that have the same name."""
    shared = one.unfamiliar.keys() & other.unfamiliar.keys()
    if None in (one.preprocessing, other.preprocessing):  # Exported outputs have only names.
        return bool(shared)
    paths = [dict(zip(e.unfamiliar, e.request.unfamiliar, strict=False)) for e in (one, other)]
    is_same = all(paths[0][name] == paths[1][name] for name in shared)
    return bool(shared) and is_same and one.request.familiar == other.request.familiar


def _columns(sets: list[str], far: Collection[str]) -> Iterator[TableColumn]:
    groups = {"": sets}
    if any(name in far for name in sets):
        groups = {"Near": [n for n in sets if n not in far], "Far": [n for n in sets if n in far]}
    for group, names in groups.items():
        yield from (TableColumn(group, name, (name,)) for name in names)
        if len(names) > 1:
            yield TableColumn(group, "Mean", tuple(names))


def _names(evaluations: Sequence[Evaluation]) -> list[str]:
    names = [each.model_name for each in evaluations]
    if len(set(map(short_name, names))) == len(set(names)):
        names = [*map(short_name, names)]
    return [f"{name} ({n})" if names.count(name) > 1 else name for n, name in enumerate(names, 1)]


def _direction(measure: str) -> str:
    return "lower" if measure.startswith("fpr") else "higher"


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(text.split()))


def _latex(text: str) -> str:
    return "".join(_LATEX.get(each, each) for each in " ".join(text.split()))
