"""The example and the prepared scenes. Their texts are in resources/lessons/outliers.toml."""

from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from noisescope.engine.lesson import Lesson, read_lessons
from noisescope.engine.progress import Progress
from noisescope.engine.regression.data.anscombe import quartet
from noisescope.engine.regression.data.dataset import Dataset
from noisescope.engine.regression.data.generator import FRAME, PointGenerator
from noisescope.engine.regression.diagnostics.scene import CurveScene, ViewOptions
from noisescope.engine.regression.fitting.fit import Settings

_LINE = PointGenerator(points=20)
_WAVE = PointGenerator("wave", 12, noise_level=1.0, seed=8)
_DEGREE_9 = Settings(degree=9, losses=("squared",))


def example() -> CurveScene:
    data = _with_outliers(PointGenerator(), [8.3, 9.1], [1.6, 0.9])
    return CurveScene(data, data.points)


def _with_outliers(
    generator: PointGenerator, x: ArrayLike, y: ArrayLike, right: float = FRAME[0][1]
) -> Dataset:
    data, frame = Dataset.generated(generator), ((-0.07 * right, right), FRAME[1])
    return replace(data, points=data.points.plus(x, y), fixed_frame=frame)


def _scene(data: Dataset, view: ViewOptions, settings: Settings | None = None) -> CurveScene:
    return CurveScene(data, data.points, settings or Settings(), view)


def _cluster(height: float) -> CurveScene:
    across, up = np.random.default_rng(0).normal(0, 0.25, (2, 9))
    data = _with_outliers(_LINE, 14 + across, height + up, 16)
    return _scene(
        data, ViewOptions(panel="landscape"), Settings(sigma=1.5, losses=("squared", "welsch"))
    )


@cache
def lessons() -> dict[str, Lesson[CurveScene]]:
    one, frame = _with_outliers(_LINE, 9.3, 0), ((2.0, 21.0), (1.5, 14.5))
    fan = ViewOptions("squared", panel="bias-variance", against="degree")
    bayes = ViewOptions("squared", truth=True, panel="posterior")
    steps = {
        "outlier": {"": _scene(one, ViewOptions(panel="shapes"), Settings(sigma=1.0))},
        "leverage": {
            name: _scene(_with_outliers(_LINE, x, -1, 55), ViewOptions(truth=True))
            for name, x in (("in-the-middle", 5), ("far-out", 50))
        },
        "anscombe": {
            name: _scene(
                Dataset("Generated after Anscombe", points, fixed_frame=frame), ViewOptions()
            )
            for name, points in quartet().items()
        },
        "tails": {
            law: _scene(
                Dataset.generated(PointGenerator(points=200, noise=law, noise_level=level)),
                ViewOptions("absolute", panel="noise"),
            )
            for law, level in (("cauchy", 0.5), ("laplace", 1.0), ("gaussian", 1.0))
        },
        "balance": {
            name: _scene(one, ViewOptions(name, sticks=True, panel="optimality"))
            for name in ("squared", "absolute", "cauchy", "welsch")
        },
        "minimum": {"cluster-low": _cluster(3), "cluster-higher": _cluster(8)},
        "overfitting": {
            f"{count}-points": _scene(
                Dataset.generated(replace(_WAVE, points=count)), fan, _DEGREE_9
            )
            for count in (12, 200)
        },
        "prior": {
            name: _scene(Dataset.generated(_WAVE), bayes, replace(_DEGREE_9, ridge=ridge))
            for name, ridge in (("moderate", 1e-3), ("flat", 0.0), ("strong", 1.0))
        },
    }
    return read_lessons("outliers.toml", steps)


def rehearse(progress: Progress) -> None:
    """The slow panels remember what they find."""
    from noisescope.engine.regression.diagnostics.outcome import examine
    from noisescope.engine.regression.explanations.panels import PANELS

    for scene in (each for lesson in lessons().values() for each in lesson.steps.values()):
        if scene.view.panel and PANELS[scene.view.panel].slow:
            PANELS[scene.view.panel].explain(examine(scene, progress), 0, progress)
