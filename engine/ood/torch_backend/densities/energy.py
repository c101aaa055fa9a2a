"""An energy-based model (Du and Mordatch, 2019): p(x) ∝ exp(−E(x)), with an unknown constant."""

import math

import torch
from torch import Tensor, nn

from noisescope.engine.images import Preprocessing

_STEP, _LARGEST_MOVE, _NOISE = 10.0, 0.03, 0.005  # For values from 0 to 1.


class EnergyModel(nn.Module):
    def __init__(self, how: Preprocessing) -> None:
        super().__init__()
        self.shape = how.channels, how.height, how.width
        cells = math.ceil(how.height / 8) * math.ceil(how.width / 8)
        # Smooth activations, since the samples follow the gradient.
        self.body = nn.Sequential(
            *(nn.Conv2d(how.channels, 16, 5, 2, 2), nn.SiLU(), nn.Conv2d(16, 32, 3, 2, 1)),
            *(nn.SiLU(), nn.Conv2d(32, 32, 3, 2, 1), nn.SiLU(), nn.Flatten()),
            *(nn.Linear(32 * cells, 64), nn.SiLU(), nn.Linear(64, 1)),
        )

    def forward(self, images: Tensor) -> Tensor:
        energies: Tensor = self.body(2 * images - 1)[:, 0]
        return energies

    def descended(self, images: Tensor, draws: Tensor) -> Tensor:
        """After a Langevin step for each of the standard normal `draws`, at a low temperature."""
        for draw in draws:
            images = images.detach().requires_grad_()
            (slope,) = torch.autograd.grad(self(images).sum(), images)
            move = (_STEP * slope).clamp(-_LARGEST_MOVE, _LARGEST_MOVE)
            images = (images.detach() - move + _NOISE * draw).clamp(0, 1)
        return images
