"""What a panel shows."""

from dataclasses import dataclass

import numpy as np

from noisescope.engine.arrays import Floats, Ints
from noisescope.engine.chart import Axis, Chart, Series
from noisescope.engine.regression.data.points import Points
from noisescope.engine.regression.diagnostics.scene import CurveScene


@dataclass(frozen=True, eq=False)
class Explanation:
    """`overlay` is drawn on the main plot."""

    text: str
    charts: tuple[Chart, ...] = ()
    overlay: tuple[Series, ...] = ()


def across(scene: CurveScene) -> Floats:
    """Where to evaluate a curve that is to cross the plot."""
    low, high = scene.data.frame[0]
    return (np.geomspace if scene.axes.log_x and low > 0 else np.linspace)(low, high, 160)


def like_main_plot(scene: CurveScene, title: str, *series: Series, bare: bool = False) -> Chart:
    x, y = scene.data.frame
    return Chart(title, Axis("", x, "bare" if bare else scene.points.x_scale), Axis("", y), series)


def thinned(points: Points, most: int) -> Ints:
    """The numbers of at most `most` points, in order of x, whatever order the rows are in."""
    order = np.lexsort((points.y, points.x))
    if len(order) > most:
        order = order[np.sort(np.random.default_rng(0).choice(len(order), most, replace=False))]
    return order
