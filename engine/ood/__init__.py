"""Does a model notice images unlike those it was trained on? Start at `evaluate` or `screen`."""

from noisescope.engine.ood.data.request import NeedsArchitecture, NeedsTrust, Request
from noisescope.engine.ood.evaluation.evaluate import evaluate
from noisescope.engine.ood.evaluation.results import Evaluation, Result
from noisescope.engine.ood.screening.detector_file import load_detector
from noisescope.engine.ood.screening.results import Screening
from noisescope.engine.ood.screening.screen import screen

__all__ = [
    "Evaluation",
    "NeedsArchitecture",
    "NeedsTrust",
    "Request",
    "Result",
    "Screening",
    "evaluate",
    "load_detector",
    "screen",
]
