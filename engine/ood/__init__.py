"""Does a model notice images unlike those it was trained on?

Request -> networks (the only torch) -> Outputs -> detectors -> metrics -> Evaluation
"""

from noisescope.engine.ood.evaluation import Evaluation, Result, evaluate
from noisescope.engine.ood.request import NeedsTrust, Request

__all__ = ["Evaluation", "NeedsTrust", "Request", "Result", "evaluate"]
