"""A model that is ready to run, whatever form it came in."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import torch
from torch import nn

from noisescope.engine.errors import InputError
from noisescope.engine.ood.data.description import Description
from noisescope.engine.ood.torch_backend.patches import FeatureMaps
from noisescope.engine.phrases import first_line

Model = nn.Module  # For those that hand one on, and must not import torch.
Weights = dict[str, torch.Tensor]


@dataclass(frozen=True, eq=False)
class Network:
    module: nn.Module
    description: Description = field(default_factory=Description)
    batch_size: int | None = None  # Where the model accepts no other.
    dtype: torch.dtype = torch.float32
    # Of a model that another runtime runs, and whose operations therefore cannot be watched.
    feature_maps: Callable[[torch.Tensor], FeatureMaps] | None = None

    def described(self, **changes: Any) -> "Network":
        return replace(self, description=replace(self.description, **changes))


@contextmanager
def needing(package: str) -> Iterator[None]:
    try:
        yield
    except (ImportError, OSError, RuntimeError) as error:
        raise InputError(
            f"This model needs the package {package}, which could not be loaded: "
            f"{first_line(error)}."
        ) from error


def fits(model: nn.Module, weights: Weights) -> bool:
    """Load the weights, if every one of them and of the model's has its partner."""
    try:
        model.load_state_dict(weights)
    except RuntimeError:
        return False
    return True
