"""Ways to spoil familiar images, until they are familiar no longer."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from noisescope.engine.ood.torch_backend.training.learner import TrainingContext

_TILES, _WAVES = 4, 6  # Along a side.


def spoiled(unit: Tensor, context: TrainingContext) -> Tensor:
    """Each image loses its shape in one way, and most then lose their tones in another."""
    for ways in ((_shuffled, _warped, _eaten, _outlined), (_kept, _harsh, _inverted, _noisy)):
        unit = unit[torch.randperm(len(unit), generator=context.chance)]
        unit = _each(ways, unit, context)
    return unit.clamp(0, 1)


def _each(
    ways: tuple[Callable[[Tensor, TrainingContext], Tensor], ...],
    unit: Tensor,
    context: TrainingContext,
) -> Tensor:
    """The turn passes on from batch to batch, or a small batch would never meet the last ways."""
    order = torch.randperm(len(ways), generator=context.chance).tolist()
    parts = unit.tensor_split(min(len(ways), len(unit)))
    return torch.cat([ways[way](part, context) for way, part in zip(order, parts, strict=False)])


def _shuffled(unit: Tensor, context: TrainingContext) -> Tensor:
    for side in (2, 3):
        strips = unit.tensor_split(_TILES, side)
        order = torch.randperm(_TILES, generator=context.chance).tolist()
        unit = torch.cat(
            [strips[each].flip(5 - side) if each % 2 else strips[each] for each in order], side
        )
    return unit


def _warped(unit: Tensor, context: TrainingContext) -> Tensor:
    level = torch.eye(2, 3, device=unit.device).expand(len(unit), 2, 3)
    grid = functional.affine_grid(level, [*unit.shape], align_corners=False)
    moves = 0.5 * _waves(unit, 2, context).permute(0, 2, 3, 1)
    return functional.grid_sample(
        unit, grid + moves, padding_mode="reflection", align_corners=False
    )


def _eaten(unit: Tensor, context: TrainingContext) -> Tensor:
    """Patches of it take the colour of its corner."""
    return torch.lerp(unit[:, :, :1, :1], unit, (10 * _waves(unit, 1, context) - 2).sigmoid())


def _outlined(unit: Tensor, context: TrainingContext) -> Tensor:
    reach = max(1, min(unit.shape[2:]) // 24)
    brightest, darkest = (
        sign * functional.max_pool2d(sign * unit, 2 * reach + 1, 1, reach) for sign in (1, -1)
    )
    return brightest - darkest


def _kept(unit: Tensor, context: TrainingContext) -> Tensor:
    return unit


def _harsh(unit: Tensor, context: TrainingContext) -> Tensor:
    middle = (unit.amax((1, 2, 3), True) + unit.amin((1, 2, 3), True)) / 2
    return 0.5 + 4 * (unit - middle)


def _inverted(unit: Tensor, context: TrainingContext) -> Tensor:
    return 1 - unit


def _noisy(unit: Tensor, context: TrainingContext) -> Tensor:
    return unit + 0.3 * context.uniform(len(unit), 1, 1, 1) * context.normal(*unit.shape)


def _waves(unit: Tensor, channels: int, context: TrainingContext) -> Tensor:
    """Smooth noise of the images' size."""
    coarse = context.normal(len(unit), channels, _WAVES, _WAVES)
    return functional.interpolate(coarse, unit.shape[2:], mode="bilinear")
