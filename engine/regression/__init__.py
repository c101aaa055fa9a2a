"""Polynomial fits under robust losses.

table -> Points -> Problem (sorted, standardised, on a stable basis) -> one Fit per loss
Scene -> Outcome -> a panel's Explanation
"""

from noisescope.engine.regression.fit import Fit, Fits, Settings, fit_losses
from noisescope.engine.regression.points import Points
from noisescope.engine.regression.reading import read_points

__all__ = ["Fit", "Fits", "Points", "Settings", "fit_losses", "read_points"]
