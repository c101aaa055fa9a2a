"""A normalising flow: RealNVP (Dinh, Sohl-Dickstein and Bengio, 2017) at one scale."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from noisescope.engine.images import Preprocessing

_HIDDEN, _LOGIT_SCALE, _MARGIN = 32, 3.0, 1e-3
# Of each 2×2 block, the pixels that a coupling changes, and how far apart the blocks are it reads.
_COUPLINGS = (((0, 3), 1), ((1, 2), 1), ((0, 1), 2), ((2, 3), 2), ((0, 3), 1), ((1, 2), 1))


class _Coupling(nn.Module):
    """Scales and shifts some values, by amounts that depend on the others alone."""

    changes: Tensor

    def __init__(self, changes: Tensor, dilation: int) -> None:
        super().__init__()
        _, channels, *grid = changes.shape
        self.register_buffer("changes", changes, persistent=False)
        self.first = nn.Conv2d(channels, _HIDDEN, 3, padding=dilation, dilation=dilation)
        self.place = nn.Parameter(torch.zeros(1, _HIDDEN, *grid))  # A convolution cannot tell it.
        self.last = nn.Conv2d(_HIDDEN, 2 * channels, 3, padding=1)

    def forward(self, values: Tensor) -> tuple[Tensor, Tensor]:
        """The shift, and the logarithm of the scale."""
        hidden = (self.first(values * (1 - self.changes)) + self.place).relu_()
        shift, scale = self.last(hidden).chunk(2, 1)
        return shift * self.changes, 2 * (scale / 2).tanh() * self.changes


class Flow(nn.Module):
    """Takes each point of the unit cube to a code that is standard normal, and back."""

    inside: Tensor
    jitter: Tensor

    def __init__(self, how: Preprocessing) -> None:
        super().__init__()
        self.shape = how.channels, how.height, how.width
        # An odd side is padded to fill its last block. The padding stays 0, and is never counted.
        self.register_buffer("inside", _in_blocks(torch.ones(1, *self.shape)), persistent=False)
        pixel = torch.arange(4).repeat(how.channels).reshape(1, -1, 1, 1)
        self.couplings = nn.ModuleList(
            _Coupling(self.inside * torch.isin(pixel, torch.tensor(changed)), dilation)
            for changed, dilation in _COUPLINGS
        )
        # All images are scored with the same jitter, so that a score never depends on chance.
        chance = torch.Generator().manual_seed(0)
        self.register_buffer("jitter", torch.rand(1, *self.shape, generator=chance))

    def encoded(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """The codes, and the logarithm of each one's Jacobian determinant."""
        below, above = points.log(), (1 - points).log()
        log_jacobian = -(below + above + math.log(_LOGIT_SCALE)).sum((1, 2, 3))
        values = _in_blocks((below - above) / _LOGIT_SCALE)
        log_scales = torch.zeros_like(values)
        for coupling in self.couplings:
            shift, log_scale = coupling(values)
            values, log_scales = (values - shift) * log_scale.exp(), log_scales + log_scale
        return self._as_images(values), log_jacobian + log_scales.sum((1, 2, 3))

    def drawn(self, codes: Tensor) -> Tensor:
        values = _in_blocks(codes)
        for coupling in reversed(self.couplings):
            shift, log_scale = coupling(values)
            values = values / log_scale.exp() + shift
        return (_LOGIT_SCALE * self._as_images(values)).sigmoid()

    def log_density(self, points: Tensor) -> Tensor:
        codes, log_jacobian = self.encoded(points)
        return log_jacobian - (codes**2 + math.log(2 * math.pi)).sum((1, 2, 3)) / 2

    def forward(self, images: Tensor, jitter: Tensor | None = None) -> Tensor:
        """Bits per dimension. `jitter`, from 0 to 1, spreads each grey level over its 256th."""
        jitter = (self.jitter if jitter is None else jitter).clamp(_MARGIN, 1 - _MARGIN)
        nats = -self.log_density((255 * images + jitter) / 256)
        return 8 + nats / (math.prod(self.shape) * math.log(2))

    def _as_images(self, blocks: Tensor) -> Tensor:
        return functional.pixel_shuffle(blocks, 2)[:, :, : self.shape[1], : self.shape[2]]


def _in_blocks(images: Tensor) -> Tensor:
    padded = functional.pad(images, (0, images.shape[3] % 2, 0, images.shape[2] % 2))
    return functional.pixel_unshuffle(padded, 2).contiguous(memory_format=torch.channels_last)
