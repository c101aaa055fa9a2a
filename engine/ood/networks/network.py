"""A model that is ready to run, whatever form it came in."""

from dataclasses import dataclass

from torch import nn

from noisescope.engine.images import Preprocessing


@dataclass(frozen=True, eq=False)
class Network:
    module: nn.Module
    preprocessing: Preprocessing | None = None
    preprocessing_is_stated: bool = False  # By the file itself, rather than usual for its kind.
    batch_size: int | None = None  # Where the model accepts no other.
