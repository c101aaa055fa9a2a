"""An autoregressive model: a PixelCNN (van den Oord and others, 2016) with one masked layer."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from noisescope.engine.images import Preprocessing

_REACH, _HIDDEN, _COMPONENTS = 3, 32, 3
_HALF_LEVEL = 1 / 255  # Of values from −1 to 1.


class PixelCnn(nn.Module):
    """Predicts each value from its place and from those before it, within three pixels.

    The order is by row, then column, then channel. A prediction is a mixture of logistic
    distributions, cut into 256 levels (Salimans and others, 2017).
    """

    mask: Tensor

    def __init__(self, how: Preprocessing) -> None:
        super().__init__()
        self.shape = channels, height, width = how.channels, how.height, how.width
        window = _REACH + 1, 2 * _REACH + 1
        self.context = nn.Conv2d(channels, channels * _HIDDEN, window)
        self.place = nn.Parameter(torch.zeros(height, width, channels, _HIDDEN))
        self.head = nn.Sequential(
            *(nn.ReLU(inplace=True), nn.Linear(_HIDDEN, _HIDDEN)),
            *(nn.ReLU(inplace=True), nn.Linear(_HIDDEN, 3 * _COMPONENTS)),
        )
        order = torch.arange(math.prod(window) * channels).reshape(*window, channels)
        own = order[_REACH, _REACH].repeat_interleave(_HIDDEN).reshape(-1, 1, 1, 1)
        self.register_buffer("mask", (order.permute(2, 0, 1) < own).float(), persistent=False)

    def mixtures(self, images: Tensor) -> Tensor:
        """(Log weight, mean, log sharpness) × components × images × rows × columns × channels."""
        hidden = functional.conv2d(_padded(2 * images - 1), self._weights, self.context.bias)
        hidden = hidden.permute(0, 2, 3, 1).unflatten(3, (-1, _HIDDEN))
        return self._mixtures(hidden + self.place)

    def forward(self, images: Tensor) -> Tensor:
        """Bits per dimension."""
        log_weights, means, log_sharpness = self.mixtures(images)
        values, sharpness = (2 * images - 1).permute(0, 2, 3, 1), log_sharpness.exp()
        # The darkest and the brightest level each take a whole tail.
        has_below, has_above = values > _HALF_LEVEL - 1, values < 1 - _HALF_LEVEL
        centred, half = (values - means) * sharpness, _HALF_LEVEL * sharpness
        # σ(a) − σ(b) = σ(a) σ(−b) (1 − exp(b − a)), whose logarithm is exact far into the tails.
        log_masses = (
            has_above * functional.logsigmoid(centred + half)
            + has_below * functional.logsigmoid(half - centred)
            + (has_above & has_below) * (-(-2 * half).expm1()).log()
        )
        return -torch.logsumexp(log_weights + log_masses, 0).mean((1, 2, 3)) / math.log(2)

    def drawn(self, chances: Tensor) -> Tensor:
        """`chances` are uniform: 2 × images × rows × columns × channels.

        Each row follows the one above it at a distance, so that a whole slant is drawn at once.
        """
        channels, height, width = self.shape
        canvas = _padded(chances.new_zeros(chances.shape[1], *self.shape))
        windows = canvas.unfold(2, _REACH + 1, 1).unfold(3, 2 * _REACH + 1, 1)
        weights, lag = self._weights.unflatten(0, (channels, -1)), _REACH + 1
        assert self.context.bias is not None
        biases = self.place + self.context.bias.reshape(channels, -1)
        for slant in range(width + lag * (height - 1)):
            rows = torch.arange(max(0, (slant - width) // lag + 1), min(height, slant // lag + 1))
            columns = slant - lag * rows
            for channel in range(channels):
                seen = torch.einsum(
                    "ncpij,hcij->nph", windows[:, :, rows, columns], weights[channel]
                )
                mixtures = self._mixtures(seen + biases[rows, columns, channel])
                values = _sampled(mixtures, *chances[:, :, rows, columns, channel])
                canvas[:, channel, rows + _REACH, columns + _REACH] = values
        return (canvas[:, :, _REACH:, _REACH:-_REACH] + 1) / 2

    @property
    def _weights(self) -> Tensor:
        return self.context.weight * self.mask

    def _mixtures(self, hidden: Tensor) -> Tensor:
        parts = self.head(hidden).movedim(-1, 0).contiguous().unflatten(0, (3, _COMPONENTS))
        logits, means, sharpness = parts
        return torch.stack([logits.log_softmax(0), means, (2 + 2 * sharpness).clamp(-2, 7)])


def _padded(values: Tensor) -> Tensor:
    return functional.pad(values, (_REACH, _REACH, _REACH, 0))


def _sampled(mixtures: Tensor, which: Tensor, where: Tensor) -> Tensor:
    chosen = (mixtures[0].exp().cumsum(0)[:-1] < which).sum(0)
    _, mean, log_sharpness = mixtures.take_along_dim(chosen[None, None], 1)[:, 0]
    values = (mean + where.logit(1e-6) / log_sharpness.exp()).clamp(-1, 1)
    return torch.round((values + 1) * 127.5) / 127.5 - 1
