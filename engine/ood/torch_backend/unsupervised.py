"""A network that needs no labels. Its loss on an image is the image's score."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from noisescope.engine.images import Preprocessing
from noisescope.engine.ood.torch_backend.small_net import block

_ANSWERS = {"rotation": 4, "horizontal": 3, "vertical": 3}


class TransformPredictor(nn.Module):
    """Guesses how an image was turned and shifted (Hendrycks and others, 2019)."""

    def __init__(self, how: Preprocessing, tasks: Sequence[str]) -> None:
        super().__init__()
        self.answers = {task: _ANSWERS[task] for task in tasks}
        # No pooling at the end, since a shift shows only in where things are.
        cells = math.ceil(how.height / 8) * math.ceil(how.width / 8)
        self.body = nn.Sequential(
            *(block(how.channels, 16, 2), block(16, 32, 2), block(32, 64, 2), nn.Flatten()),
            *(nn.Linear(64 * cells, 128), nn.ReLU(), nn.Linear(128, sum(self.answers.values()))),
        )

    def transforms(self) -> list[dict[str, int]]:
        """Up to twelve, in which each answer to each task is equally common."""
        every = [
            {"rotation": turn, "horizontal": across, "vertical": (across + turn) % 3}
            for turn in range(4)
            for across in range(3)
        ]
        different = {tuple(each[task] for task in self.answers) for each in every}
        return [dict(zip(self.answers, each, strict=True)) for each in sorted(different)]

    def losses(self, parts: Sequence[Tensor], transforms: Sequence[dict[str, int]]) -> list[Tensor]:
        """For each task, each image's cross-entropy. Each part of the images gets its transform."""
        pairs = list(zip(parts, transforms, strict=True))
        logits = self.body(torch.cat([transformed(part, **transform) for part, transform in pairs]))
        found = []
        for task, count in self.answers.items():
            own, logits = logits[:, :count], logits[:, count:]
            truth = torch.cat(
                [torch.full((len(part),), transform[task]) for part, transform in pairs]
            )
            found.append(functional.cross_entropy(own, truth.to(own.device), reduction="none"))
        return found

    def forward(self, images: Tensor) -> Tensor:
        each = [
            torch.stack(self.losses([images], [transform])).sum(0)
            for transform in self.transforms()
        ]
        return torch.stack(each).mean(0)[:, None]


def transformed(
    images: Tensor, rotation: int = 0, horizontal: int = 1, vertical: int = 1
) -> Tensor:
    """Quarter turns, then shifts of a quarter of the side: 0 is one way, 1 none, 2 the other.

    The edge that a shift lays bare is mirrored, as a blank one would give the answer away.
    """
    turned = images.rot90(rotation, (2, 3))
    height, width = turned.shape[2:]
    down, across = height // 4, width // 4
    padded = functional.pad(turned, (across, across, down, down), mode="reflect")
    return padded.narrow(2, vertical * down, height).narrow(3, horizontal * across, width)
