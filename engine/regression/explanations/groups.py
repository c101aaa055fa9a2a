"""One fit for each group, and the groups on one chart."""

from dataclasses import dataclass, replace

import numpy as np

from noisescope.engine.chart import Chart, Series
from noisescope.engine.document import shortened
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import counted, listed, quoted
from noisescope.engine.progress import Progress
from noisescope.engine.regression.data.points import Points
from noisescope.engine.regression.diagnostics.headline import Finding
from noisescope.engine.regression.diagnostics.outcome import Outcome, examine
from noisescope.engine.regression.diagnostics.scene import CurveScene
from noisescope.engine.regression.explanations.equations import in_figures, key_parameter
from noisescope.engine.regression.explanations.explanation import thinned
from noisescope.engine.regression.fitting.losses import LOSSES

MOST_DRAWN = 12


@dataclass(frozen=True, eq=False)
class Group:
    """`problem` says why it has no outcome."""

    name: str
    scene: CurveScene
    outcome: Outcome | None
    problem: str = ""

    @property
    def misfit(self) -> str:
        """Why its curve is missing, or does not suit its points."""
        if (outcome := self.outcome) is None:
            return self.problem
        return next((f"{each.sentence}." for each in outcome.patterns if each.misfit), "")

    @property
    def is_in_doubt(self) -> bool:
        found = self.outcome.uncertainty(self.outcome.focus).parameters if self.outcome else ()
        return bool(self.misfit) or not all(each.is_determined for each in found)


def fit_groups(scene: CurveScene, progress: Progress) -> list[Group]:
    """A group that cannot be fitted does not stop the others, unless none can be."""
    groups, scenes = [], scene.by_group
    for done, (name, own) in enumerate(scenes.items()):
        progress.report("Fitting", done / len(scenes))
        try:
            groups.append(Group(name, own, examine(own, progress)))
        except InputError as error:
            groups.append(Group(name, own, None, str(error)))
    if not any(each.outcome for each in groups):
        raise InputError(groups[0].problem)
    return groups


def groups_finding(groups: list[Group]) -> Finding:
    outcomes = {each.name: each.outcome for each in groups if each.outcome}
    focus, key = next(iter(outcomes.values())).focus, {}
    for name, outcome in outcomes.items():
        parameter = key_parameter(outcome.focus, outcome)
        if parameter is not None and parameter.is_determined:
            key[name] = parameter
    headline = f"{counted(len(groups), 'group')}, each fitted apart"
    if len(key) > 1:
        ends = (pick(key, key=lambda name: key[name].value) for pick in (min, max))
        low, high = (f"{in_figures(key[name])[0]} in {quoted(name, 20)}" for name in ends)
        headline = f"{focus.loss.label}'s {next(iter(key.values())).name} runs from {low} to {high}"
    outliers = sum(len(each.outliers) for each in outcomes.values())
    caution = f"{counted(outliers, 'outlier')} in {counted(len(groups), 'group')}."
    if doubtful := [quoted(each.name, 20) for each in groups if each.is_in_doubt]:
        caution += f" The fit is in doubt in {listed(doubtful, 3)}."
    return Finding(headline, caution)


def groups_caption(groups: list[Group]) -> str:
    """What a reader of the chart alone must be told."""
    drawn, scene = groups[:MOST_DRAWN], groups[0].scene
    left_out = sum(len(each.scene.points) - len(each.scene.used) for each in drawn)
    texts = {
        f"{LOSSES[scene.view.focus].label} fits.": True,
        "Rings are outliers.": any(each.outcome and len(each.outcome.outliers) for each in drawn),
        "Diamonds were added or moved by hand.": any(each.scene.changed.any() for each in drawn),
        f"{counted(left_out, 'point is', 'points are')} left out, and not shown.": left_out,
    }
    return " ".join([*filter(texts.get, texts), *scene.axes.captions(scene.every_point)])


def groups_chart(groups: list[Group]) -> Chart:
    """Under the selected loss. Each curve spans its own group's points, and is named at its end."""
    drawn, axes = groups[:MOST_DRAWN], groups[0].scene.axes
    curves, dots, rings, everything = [], [], [], []
    for tone, group in enumerate(drawn):
        points, outcome = group.scene.used, group.outcome
        if outcome is not None:
            axes, points = outcome.axes, replace(points, y=outcome.axes.heights(points))
            x = axes.across(axes.around(points, (0.02, 0))[0], 120)
            curves.append(
                Series(
                    "", x, outcome.focus(x), "line", tone, 2, end_label=shortened(group.name, 18)
                )
            )
            far = points.take(outcome.screening.outliers[:60])
            rings.append(Series("", far.x, far.y, "rings", "problem", 16))
        if (changed := group.scene.changed[group.scene.places]).any():
            rings.append(
                Series("", points.x[changed], points.y[changed], "diamonds", "caution", 22)
            )
        some = points.take(thinned(points, 300))
        dots.append(Series("", some.x, some.y, "dots", tone, 7))
        everything.append([points.x, points.y])
    every = Points(*np.hstack(everything))
    # Controls at the edge must not pass for the lowest dose.
    limits = axes.around(every, (0.1 if axes.captions(every) else 0.03, 0.08))
    title = f"The first {MOST_DRAWN} of {len(groups)} groups" if len(groups) > MOST_DRAWN else ""
    series = map(axes.drawn, (*curves, *dots, *rings))
    return Chart(title, *axes.titled(groups[0].scene.points, limits), tuple(series))
