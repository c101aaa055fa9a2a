"""Curves fitted under robust losses. Start at `fit_losses`."""

from noisescope.engine.regression.data.points import Points
from noisescope.engine.regression.data.reading import read_points
from noisescope.engine.regression.diagnostics.uncertainty import Uncertainty, uncertainty_of
from noisescope.engine.regression.fitting.fit import Fit, Fits, Settings, fit_losses

__all__ = [
    "Fit",
    "Fits",
    "Points",
    "Settings",
    "Uncertainty",
    "fit_losses",
    "read_points",
    "uncertainty_of",
]
