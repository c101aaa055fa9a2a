"""Does a model notice images unlike those it was trained on?

Request -> Model (cache, then networks: the only torch) -> Run -> detectors -> Evaluation -> Guard
"""

from noisescope.engine.ood.evaluation import evaluate
from noisescope.engine.ood.guard import load_detector
from noisescope.engine.ood.request import NeedsArchitecture, NeedsTrust, Request
from noisescope.engine.ood.results import Evaluation, Result

__all__ = [
    "Evaluation",
    "NeedsArchitecture",
    "NeedsTrust",
    "Request",
    "Result",
    "evaluate",
    "load_detector",
]
