"""A scene, fitted and screened: what one frame of the plot shows.

What only the texts need is worked out when they ask, which in a drag is seldom.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from noisescope.engine.arrays import Floats, Ints, Mask
from noisescope.engine.errors import InputError
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.regression.data.points import Points
from noisescope.engine.regression.diagnostics.axes import Axes
from noisescope.engine.regression.diagnostics.outliers import Distances, Screening, screen
from noisescope.engine.regression.diagnostics.patterns import Pattern, patterns_in
from noisescope.engine.regression.diagnostics.scene import CurveScene
from noisescope.engine.regression.diagnostics.uncertainty import Uncertainty, uncertainty_of
from noisescope.engine.regression.fitting.fit import Fit, Fits, Settings, fit_losses

Curve = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class Outcome:
    """`fits` has the squared, Welsch and selected fits even where they are hidden.

    Places and masks are over all of the scene's points, with any that are left out.
    """

    scene: CurveScene
    fits: Fits
    screening: Screening
    _uncertainties: dict[Fit, Uncertainty] = field(default_factory=dict)

    @property
    def shown(self) -> list[Fit]:
        return self.scene.shown(self.fits)

    @property
    def focus(self) -> Fit:
        return self.fits.by_loss[self.scene.view.focus]

    @property
    def welsch(self) -> Fit:
        return self.fits.by_loss["welsch"]

    @cached_property
    def axes(self) -> Axes:
        return self.scene.axes.adjusted_by(self.focus)

    def uncertainty(self, fit: Fit) -> Uncertainty:
        if fit not in self._uncertainties:
            self._uncertainties[fit] = uncertainty_of(fit)
        return self._uncertainties[fit]

    @cached_property
    def patterns(self) -> list[Pattern]:
        return patterns_in(self.scene.used, self.screening)

    @cached_property
    def distances(self) -> dict[str, float]:
        """From the truth where it is known, and else from each loss's fit before any edits."""
        scene, settings = self.scene, replace(self.scene.settings, losses=(*self.fits.by_loss,))
        references: Mapping[str, Curve] = {}
        if scene.data.generator is not None:
            references = dict.fromkeys(settings.losses, scene.data.generator.truth)
        elif scene.edited:
            references = _unedited_fits(scene.data.points, settings)
        return distances(self.fits.by_loss, references, scene)

    @cached_property
    def rounding(self) -> float:
        """Anything smaller, in y's units, is rounding error."""
        squared = self.fits.by_loss["squared"]
        return max(1e-11 * squared.level, 1e-9 * min(squared.error, self.welsch.unit), 1e-100)

    def residuals(self, fit: Fit) -> Floats:
        """In the points' own order."""
        return self.scene.points.y - fit(self.scene.points.inputs)

    @cached_property
    def outliers(self) -> Ints:
        found = self.screening.outliers
        return found if self.scene.points.left_out is None else self.scene.places[found]

    @cached_property
    def is_outlier(self) -> Mask:
        flags = np.zeros(len(self.scene.points), bool)
        flags[self.outliers] = True
        return flags

    @cached_property
    def measures(self) -> Distances:
        points = self.scene.points
        return self.screening.measure(points, ~(self.is_outlier | points.is_left_out))

    def outlier_weight(self, fit: Fit) -> float | None:
        """The mean weight that a fit gives the outliers, if there are any."""
        if not len(outliers := self.scene.points.take(self.outliers)):
            return None
        return float(fit.weights(outliers.y - fit(outliers.inputs)).mean())

    @cached_property
    def furthest(self) -> int:
        """The point that panels speak of while none is selected, among those that are fitted."""
        points = self.scene.used
        return int(np.abs(points.y - self.welsch(points.inputs)).argmax())


def examine(scene: CurveScene, progress: Progress = UNWATCHED) -> Outcome:
    needed = {*scene.settings.losses, scene.view.focus, "squared", "welsch"}
    settings, points = replace(scene.settings, losses=tuple(sorted(needed))), scene.used
    fits = plain = fit_losses(points.x, points.y, settings, progress, also=points.predictors)
    if settings.sigma or settings.ridge:
        settings = replace(settings, sigma=None, ridge=0.0, losses=("welsch",))
        plain = fit_losses(points.x, points.y, settings, progress, also=points.predictors)
    return Outcome(scene, fits, screen(points, plain.by_loss["welsch"]))


def distances(
    fits: Mapping[str, Fit], references: Mapping[str, Curve], scene: CurveScene
) -> dict[str, float]:
    """The root mean square gap between each fit and its reference."""
    x = np.linspace(*scene.data.span, 101)
    gaps = {key: fits[key](x) - curve(x) for key, curve in references.items()}
    found = {key: math.hypot(*gap.tolist()) / math.sqrt(len(x)) for key, gap in gaps.items()}
    return {key: gap for key, gap in found.items() if math.isfinite(gap)}


@lru_cache(maxsize=1)
def _unedited_fits(points: Points, settings: Settings) -> dict[str, Fit]:
    try:
        return fit_losses(points.x, points.y, settings, also=points.predictors).by_loss
    except InputError:  # Only the edits made a fit possible.
        return {}
