"""The table of panels."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from noisescope.engine.chart import Limits, Series
from noisescope.engine.progress import Progress
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.explanations import (
    bias_variance,
    breakdown,
    local_minima,
    loss_shapes,
    noise_models,
    optimality,
    posterior,
)
from noisescope.engine.regression.explanations.explanation import Explanation


@dataclass(frozen=True)
class Panel:
    """`explain` takes the number of the point that the user holds. A slow one refits many times.

    `settings` are those that it is about. One that `varies` draws errors against a chosen one.
    Unless it says otherwise, it is for a polynomial in x alone.
    """

    title: str
    explain: Callable[[Outcome, int, Progress], Explanation]
    slow: bool = False
    marks_a_point: bool = False
    settings: tuple[str, ...] = ()
    varies: bool = False
    any_curve: bool = False
    any_predictors: bool = False


_CURVE = ("degree", "ridge")
PANELS = {
    "shapes": Panel(
        "Loss, influence, weight",
        loss_shapes.explain,
        marks_a_point=True,
        settings=("sigma",),
        any_curve=True,
        any_predictors=True,
    ),
    "noise": Panel("Noise models", noise_models.explain, any_curve=True, any_predictors=True),
    "optimality": Panel("Optimality", optimality.explain, marks_a_point=True),
    "landscape": Panel("Local minima", local_minima.explain),
    "breakdown": Panel(
        "Breakdown", breakdown.explain, slow=True, marks_a_point=True, any_curve=True
    ),
    "posterior": Panel("Prior and posterior", posterior.explain, settings=_CURVE),
    "bias-variance": Panel(
        "Bias and variance", bias_variance.explain, slow=True, settings=_CURVE, varies=True
    ),
}


def explain(
    panel: Panel,
    outcome: Outcome,
    held: int | None,
    frame: tuple[Limits, Limits],
    progress: Progress,
) -> Explanation:
    """For the points that are fitted, and for the `frame` of x and y that is in sight.

    Where the user holds none of those points, the panel takes the furthest, and rings it.
    """
    progress.report(panel.title)
    scene, points = outcome.scene, outcome.scene.used
    if not (panel.any_curve or scene.settings.is_polynomial):
        return Explanation("This panel is for a straight line or a polynomial.")
    if points.also_labels and not panel.any_predictors:
        return Explanation("This panel is for x alone, without further predictors.")
    in_sight = replace(scene, points=points, data=replace(scene.data, fixed_frame=frame))
    places = np.flatnonzero(scene.places == held)
    marked = int(places[0]) if len(places) else outcome.furthest
    explanation = panel.explain(replace(outcome, scene=in_sight), marked, progress)
    if len(places) or not panel.marks_a_point:
        return explanation
    point = points.take(np.array([marked]))
    ring = Series("", point.x, outcome.axes.heights(point), "rings", "text", 26)
    return replace(explanation, overlay=(*explanation.overlay, ring))
