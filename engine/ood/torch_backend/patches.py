"""A feature for each patch of an image, and its distance to a bank of familiar ones."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from noisescope.engine.errors import InputError
from noisescope.engine.ood.data.outputs import PatchBank

_STRIDE, _MOST_OTHER_TOKENS, _FEWEST_ACROSS = 8, 8, 4


@dataclass(eq=False)
class FeatureMaps:
    """What a forward pass went through on its way."""

    stages: dict[torch.Size, Tensor] = field(default_factory=dict)  # The last map of each size.
    tokens: list[Tensor] = field(default_factory=list)  # After each layer norm.
    grid: torch.Size | None = None  # Of the first convolution, which cuts a transformer's patches.

    def add_convolution(self, given: Tensor, result: Tensor) -> None:
        self.grid = self.grid or result.shape[2:]
        if min(given.shape[1:3]) > 3:
            self.stages[given.shape[2:]] = given

    def patches(self, height: int) -> Tensor:
        """Images × rows × columns × features, from the middle: later layers lose small things."""
        stages = [each for each in self.stages.values() if min(each.shape[2:]) >= _FEWEST_ACROSS]
        if stages:
            stage = min(stages, key=lambda each: abs(height / each.shape[2] - _STRIDE))
            finer = [e for e in stages if tuple(n // 2 for n in e.shape[2:]) == stage.shape[2:]]
            maps = [*(functional.avg_pool2d(each, 2) for each in finer[:1]), stage]
            return torch.cat([*map(_unit_length, maps)], 1).permute(0, 2, 3, 1)
        rows, columns = self.grid or (0, 0)
        count = rows * columns
        tokens = [each for each in self.tokens if 0 <= each.shape[1] - count <= _MOST_OTHER_TOKENS]
        if not (count and tokens):
            raise InputError(
                "Patches cannot be used: no feature map was found inside this model. Choose a "
                "convolutional network or a vision transformer."
            )
        middle = tokens[len(tokens) // 2]
        return middle[:, -count:].reshape(len(middle), rows, columns, -1).float()


def _unit_length(maps: Tensor) -> Tensor:
    """Or the busiest patches would seem the furthest off, flawed or not."""
    return maps.float() / maps.float().square().sum(1, True).sqrt().clamp_min(1e-12)


class PlacedBank:
    """A bank on the model's device."""

    def __init__(self, bank: PatchBank, device: torch.device) -> None:
        self.bank, self.device = bank, device
        self._patches = torch.tensor(bank.patches).float().to(device)
        self._squares = self._patches.square().sum(1)
        self._owners = torch.tensor(bank.owners.view(np.int64)).to(device)

    def distances(self, patches: Tensor, digests: Sequence[int]) -> Tensor:
        """Images × patches. An image is never compared with patches of its own."""
        found = []
        # Compared on the device, since a copy for each image would make a GPU wait.
        for place, signed in enumerate(np.array(digests, np.uint64).view(np.int64).tolist()):
            own = patches[place].reshape(-1, patches.shape[3])
            is_own = self._owners == signed
            squares = self._squares.masked_fill(is_own, torch.inf)
            least = torch.addmm(squares, own, self._patches.T, alpha=-2).amin(1)
            found.append((least + own.square().sum(1)).clamp_min(0).sqrt())
        return torch.stack(found)
