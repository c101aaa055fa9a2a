"""A scene, fitted and compared: what one frame of the plot shows."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.errors import InputError
from noisescope.engine.phrases import counted, figure
from noisescope.engine.progress import UNWATCHED, Progress
from noisescope.engine.regression.fit import Fit, Fits, Settings, fit_losses
from noisescope.engine.regression.points import Points
from noisescope.engine.regression.scene import Scene

Curve = Callable[[Floats], Floats]

FAR = 2  # In Welsch's σ. There its weight is under 2%, and a point counts as an outlier.


@dataclass(frozen=True, eq=False)
class Outcome:
    """`fits` has the squared, Welsch and selected fits even where they are hidden.

    `distances` are from the truth where it is known, and else from each loss's fit to the points
    before they were edited.
    """

    scene: Scene
    fits: Fits
    distances: dict[str, float]
    headline: str

    @property
    def shown(self) -> list[Fit]:
        return [fit for key, fit in self.fits.by_loss.items() if key in self.scene.settings.losses]

    @property
    def focus(self) -> Fit:
        return self.fits.by_loss[self.scene.view.focus]

    @property
    def welsch(self) -> Fit:
        return self.fits.by_loss["welsch"]

    def residuals(self, fit: Fit) -> Floats:
        """In the points' own order."""
        return self.scene.points.y - fit(self.scene.points.x)

    @cached_property
    def furthest(self) -> int:
        """The point that panels speak of while none is selected."""
        return int(np.abs(self.residuals(self.welsch)).argmax())


def examine(scene: Scene, progress: Progress = UNWATCHED) -> Outcome:
    needed = {*scene.settings.losses, scene.view.focus, "squared", "welsch"}
    settings = replace(scene.settings, losses=tuple(sorted(needed)))
    fits = fit_losses(scene.points.x, scene.points.y, settings, progress)
    references = _references(scene, settings)
    return Outcome(scene, fits, distances(fits.by_loss, references, scene), _headline(scene, fits))


def distances(
    fits: Mapping[str, Fit], references: Mapping[str, Curve], scene: Scene
) -> dict[str, float]:
    """The root mean square gap between each fit and its reference. The fits share their points."""
    x = np.linspace(*scene.data.span, 101)
    basis = next(iter(fits.values())).basis.at(x)
    gaps = {key: fits[key].basis_weights @ basis - curve(x) for key, curve in references.items()}
    return {key: math.sqrt(gap @ gap / len(x)) for key, gap in gaps.items()}


def _references(scene: Scene, settings: Settings) -> dict[str, Curve]:
    if scene.data.recipe is not None:
        return dict.fromkeys(settings.losses, scene.data.recipe.truth)
    return dict(_unedited_fits(scene.data.points, settings)) if scene.edited else {}


@lru_cache(maxsize=1)
def _unedited_fits(points: Points, settings: Settings) -> dict[str, Fit]:
    try:
        return fit_losses(points.x, points.y, settings).by_loss
    except InputError:  # Only the added points made a fit possible.
        return {}


def _headline(scene: Scene, fits: Fits) -> str:
    """Whether outliers are pulling the squared fit away from one that resists them."""
    shown = scene.settings.losses
    if not shown:
        return "Every curve is hidden."
    candidates = [scene.view.focus, "welsch", *shown]
    key = next((key for key in candidates if key in shown and key != "squared"), None)
    squared = fits.by_loss["squared"]
    if key is None:
        return f"The squared fit weighs every point fully. Its error is {figure(squared.error)}."
    robust, sigma = fits.by_loss[key], fits.by_loss["welsch"].unit
    far = robust.sorted_residuals[np.abs(robust.sorted_residuals) > FAR * sigma]
    gap = float(np.abs(squared.sorted_residuals - robust.sorted_residuals).max())
    name = robust.loss.label
    if len(far):
        verb = "ignores" if robust.weights(far).max() < 0.02 else "discounts"
        return (
            f"{name} {verb} {counted(len(far), 'outlier')}. "
            f"The squared fit lies up to {figure(gap, 2)} from it."
        )
    if gap > sigma / 2:
        return f"The fits differ, though no point is far from {name}'s."
    return "No point stands out, so the fits agree."
