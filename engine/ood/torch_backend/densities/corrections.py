"""Networks that give a likelihood, and beside it each correction that applies to it.

Their columns are in the order of `CORRECTIONS` in data/description.py.
"""

import io

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn


class WithTypicality(nn.Module):
    """Typicality (Nalisnick and others, 2019) is the distance from the training images' mean."""

    typical: Tensor

    def __init__(self, density: nn.Module) -> None:
        super().__init__()
        self.density = density
        self.register_buffer("typical", torch.zeros(()))

    def corrected(self, images: Tensor, own: Tensor) -> list[Tensor]:
        return [(own - self.typical).abs()]

    def forward(self, images: Tensor) -> Tensor:
        own = self.density(images)
        return torch.stack([own, *self.corrected(images, own)], 1)


class WithCorrections(WithTypicality):
    """For a density in bits per dimension. Input complexity (Serrà and others, 2020) takes off a
    codec's bits, and the likelihood ratio (Ren and others, 2019) those of a background model.
    """

    def __init__(self, density: nn.Module, background: nn.Module) -> None:
        super().__init__(density)
        self.background = background

    def corrected(self, images: Tensor, own: Tensor) -> list[Tensor]:
        ratio = own - self.background(images)
        return [own - complexity(images), ratio, *super().corrected(images, own)]


def complexity(images: Tensor) -> Tensor:
    """Each image's bits per dimension as a lossless WebP file."""
    every = (255 * images.detach()).round().permute(0, 2, 3, 1).cpu().numpy().astype(np.uint8)
    bits = []
    for pixels in every:
        picture = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
        picture.save(content := io.BytesIO(), "WEBP", lossless=True)
        bits.append(8 * content.tell() / pixels.size)
    return torch.tensor(bits).to(images.device)
