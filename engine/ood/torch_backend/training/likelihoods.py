"""Train the models of how likely an image is."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from noisescope.engine.ood.data.batches import Pixels
from noisescope.engine.ood.data.history import BITS_PER_DIMENSION
from noisescope.engine.ood.torch_backend.densities.autoregressive import PixelCnn
from noisescope.engine.ood.torch_backend.densities.corrections import (
    WithCorrections,
    WithTypicality,
)
from noisescope.engine.ood.torch_backend.densities.energy import EnergyModel
from noisescope.engine.ood.torch_backend.densities.flow import Flow
from noisescope.engine.ood.torch_backend.densities.vae import Vae
from noisescope.engine.ood.torch_backend.training.learner import (
    SAMPLES,
    Learner,
    Losses,
    TrainingContext,
    as_pixels,
)

_MOST_RISE = 2.0
_TYPICAL_IMAGES, _AT_ONCE = 1024, 32
_CORRUPTED_SHARE = 0.3
_CHAINS, _LANGEVIN_STEPS, _RESTARTED_SHARE = 256, 15, 0.05
_PENALTY, _BLUR = 0.1, 0.01


class Likelihood(Learner):
    model: Vae
    most_rise = _MOST_RISE

    def __init__(self, context: TrainingContext, likelihood: str) -> None:
        self._context, self.model = context, context.fresh(Vae(context.how, likelihood))
        self.plan = {"architecture": "likelihood", "likelihood": likelihood}
        self.rates = {self.model: 3e-3}
        self._shown = context.normal(SAMPLES, self.model.draws.shape[2])

    def turns(self, pixels: Pixels, rows: Tensor) -> Iterator[Losses]:
        draws = self._context.normal(1, len(pixels), self._shown.shape[1])
        yield {"−ELBO": self.model.loss(self._context.inputs(pixels), draws).mean()}

    def samples(self, pixels: Pixels) -> Pixels:
        return as_pixels(self.model.drawn(self._shown))


class _Corrected(Learner):
    model: WithTypicality
    most_rise = _MOST_RISE
    _context: TrainingContext

    def finish(self, pixels: Pixels) -> None:
        rows = torch.randperm(len(pixels), generator=self._context.chance)[:_TYPICAL_IMAGES]
        parts = (self._context.unit(pixels[each.numpy()]) for each in rows.split(_AT_ONCE))
        self.model.typical = torch.cat([*map(self.model.density, parts)]).mean()


class _Density(_Corrected):
    """Beside it learns its background model, from a quarter of each batch with values at random."""

    model: WithCorrections

    def __init__(self, context: TrainingContext, model: WithCorrections, rate: float) -> None:
        self._context, self.model = context, context.fresh(model)
        self.rates = {model.density: rate, model.background: rate}

    def _bits(self, network: nn.Module, unit: Tensor) -> Tensor:
        bits: Tensor = network(unit)
        return bits

    def turns(self, pixels: Pixels, rows: Tensor) -> Iterator[Losses]:
        unit = self._context.unit(pixels)
        yield {BITS_PER_DIMENSION: self._bits(self.model.density, unit).mean()}
        some = unit[: max(1, len(unit) // 4)]
        which, level = self._context.uniform(2, *some.shape)
        corrupted = torch.where(which < _CORRUPTED_SHARE, (256 * level).floor() / 255, some)
        yield {"": self._bits(self.model.background, corrupted).mean()}


class Flowing(_Density):
    def __init__(self, context: TrainingContext) -> None:
        self._flow = Flow(context.how)
        super().__init__(context, WithCorrections(self._flow, Flow(context.how)), 1e-2)
        self.plan = {"architecture": "flow"}
        self._shown = context.normal(SAMPLES, *self._flow.shape)

    def _bits(self, network: nn.Module, unit: Tensor) -> Tensor:
        bits: Tensor = network(unit, self._context.uniform(*unit.shape))
        return bits

    def samples(self, pixels: Pixels) -> Pixels:
        return as_pixels(self._flow.drawn(self._shown))


class Autoregressive(_Density):
    def __init__(self, context: TrainingContext) -> None:
        how, self._network = context.how, PixelCnn(context.how)
        super().__init__(context, WithCorrections(self._network, PixelCnn(how)), 2e-2)
        self.plan = {"architecture": "autoregressive"}
        self._shown = context.uniform(2, SAMPLES, how.height, how.width, how.channels)

    def samples(self, pixels: Pixels) -> Pixels:
        return as_pixels(self._network.drawn(self._shown))


class Energy(_Corrected):
    """Persistent contrastive divergence: lower the images' energy, and raise that of samples.

    Each batch of samples goes on from where its chains last stopped, or now and then from noise.
    """

    momentum = 0.0  # The samples move with the model, so an old gradient misleads.

    def __init__(self, context: TrainingContext) -> None:
        self._context, self._energy = context, EnergyModel(context.how)
        self.model = context.fresh(WithTypicality(self._energy))
        self.plan, self.rates = {"architecture": "energy-model"}, {self.model: 1e-3}
        self._chains = context.uniform(_CHAINS, *self._energy.shape)

    def turns(self, pixels: Pixels, rows: Tensor) -> Iterator[Losses]:
        context, real = self._context, self._context.unit(pixels)
        old, waiting = self._chains[: len(real)], self._chains[len(real) :]
        restarts = context.uniform(len(old), 1, 1, 1) < _RESTARTED_SHARE
        start = torch.where(restarts, context.uniform(*old.shape), old)
        drawn = self._energy.descended(start, context.normal(_LANGEVIN_STEPS, *start.shape))
        self._chains = torch.cat([waiting, drawn])
        # Without the blur, exact grey levels alone would tell an image from a sample.
        energies = self._energy(torch.cat([real + _BLUR * context.normal(*real.shape), drawn]))
        low, high = energies[: len(real)], energies[len(real) :]
        yield {
            "Energy gap": low.mean() - high.mean(),
            "Penalty": _PENALTY * ((low**2).mean() + (high**2).mean()),
        }

    def samples(self, pixels: Pixels) -> Pixels:
        return as_pixels(self._chains[-SAMPLES:])
