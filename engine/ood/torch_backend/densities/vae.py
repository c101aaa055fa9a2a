"""A variational autoencoder, and its likelihood regret."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from noisescope.engine.images import Preprocessing

_LATENT, _HIDDEN, _DRAWS = 16, 256, 4
_REFITTING_STEPS, _REFITTING_RATE = 20, 0.1


class Vae(nn.Module):
    """A variational autoencoder on pixels in 0–1. Its loss is −ELBO, in nats for each pixel."""

    draws: Tensor

    def __init__(self, how: Preprocessing, likelihood: str) -> None:
        super().__init__()
        self._shape, self._gaussian = (
            (how.channels, how.height, how.width),
            likelihood == "gaussian",
        )
        pixels = math.prod(self._shape)
        self.encoder = nn.Sequential(
            nn.Flatten(), nn.Linear(pixels, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 2 * _LATENT)
        )
        self.decoder = nn.Sequential(
            nn.Linear(_LATENT, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, pixels)
        )
        self.log_sigma = nn.Parameter(torch.tensor(-1.5))
        # All images are scored with the same draws, so that a score never depends on chance.
        half = torch.randn(_DRAWS // 2, 1, _LATENT, generator=torch.Generator().manual_seed(0))
        self.register_buffer("draws", torch.cat([half, -half]))

    def loss(self, images: Tensor, draws: Tensor, posterior: Tensor | None = None) -> Tensor:
        """`draws` are standard normal: draws × (images or 1) × the latent width."""
        code = self.encoder(images) if posterior is None else posterior
        mean, log_variance = code[:, :_LATENT], code[:, _LATENT:]
        divergence = (mean**2 + log_variance.exp() - 1 - log_variance).sum(1) / 2
        logits, pixels = self.decoder(mean + (log_variance / 2).exp() * draws), images.flatten(1)
        if self._gaussian:
            misfit = ((pixels - logits.sigmoid()) / self.log_sigma.exp()) ** 2 / 2
            surprise = misfit + self.log_sigma + math.log(2 * math.pi) / 2
        else:
            surprise = functional.softplus(logits) - pixels * logits
        loss: Tensor = (surprise.sum(2).mean(0) + divergence) / pixels.shape[1]
        return loss

    def drawn(self, codes: Tensor) -> Tensor:
        images: Tensor = self.decoder(codes).sigmoid().reshape(-1, *self._shape)
        return images

    def forward(self, images: Tensor) -> Tensor:
        return self.loss(images, self.draws)[:, None]


class VaeWithRegret(Vae):
    """Likelihood regret (Xiao, Yan and Amit, 2020): the nats of ELBO that an image gains when its
    posterior is fitted to it alone. The encoder has left little to gain on images like its own.
    """

    def forward(self, images: Tensor) -> Tensor:
        return torch.cat([super().forward(images), self.regret(images)[:, None]], 1)

    def regret(self, images: Tensor) -> Tensor:
        """Adam is written out, since torch's own takes seconds to import."""
        posterior, draws = self.encoder(images).detach(), self.draws[:: _DRAWS // 2]
        mean, square, losses = torch.zeros_like(posterior), torch.zeros_like(posterior), []
        for step in range(1, _REFITTING_STEPS + 1):
            with torch.enable_grad():
                nats = images[0].numel() * self.loss(images, draws, posterior.requires_grad_())
                (slope,) = torch.autograd.grad(nats.sum(), posterior)
            losses.append(nats.detach())
            mean, square = mean.lerp(slope, 0.1), square.lerp(slope**2, 0.001)
            move = mean / (1 - 0.9**step) / ((square / (1 - 0.999**step)).sqrt() + 1e-8)
            posterior = posterior.detach() - _REFITTING_RATE * move
        return losses[0] - torch.stack(losses).amin(0)
