"""Noisescope's own small classifier, and its file: safetensors with a description inside."""

import json
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import nn

from noisescope.engine.errors import InputError
from noisescope.engine.images import Preprocessing
from noisescope.engine.ood.description import Description
from noisescope.engine.ood.networks.network import Network

METADATA_KEY = "noisescope"
VERSION = 1


class SmallNet(nn.Sequential):
    def __init__(self, channels: int, classes: int) -> None:
        def block(inputs: int, outputs: int) -> nn.Module:
            convolution = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
            return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())

        super().__init__(
            *(block(channels, 24), nn.MaxPool2d(2), block(24, 48), nn.MaxPool2d(2), block(48, 96)),
            *(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(96, classes)),
        )


def save(model: SmallNet, preprocessing: Preprocessing, classes: list[str], path: Path) -> None:
    description = {
        "version": VERSION,
        "architecture": "small",
        "classes": classes,
        "preprocessing": asdict(preprocessing),
    }
    weights = {name: tensor.contiguous() for name, tensor in model.state_dict().items()}
    save_file(weights, path, metadata={METADATA_KEY: json.dumps(description)})


def restore(weights: dict[str, torch.Tensor], metadata: str, name: str) -> Network:
    description = json.loads(metadata)
    if description["version"] > VERSION:
        raise InputError(f"{name} was saved by a newer Noisescope. Update to open it.")
    preprocessing = Preprocessing.from_dict(description["preprocessing"])
    model = SmallNet(preprocessing.channels, len(description["classes"]))
    model.load_state_dict(weights)
    return Network(
        model.eval(), Description(preprocessing, True, classes=tuple(description["classes"]))
    )
