"""The file of a model that Noisescope trained: safetensors, with a description inside."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from safetensors.torch import save
from torch import nn

from noisescope.engine.errors import InputError
from noisescope.engine.images import Preprocessing
from noisescope.engine.images.depth import FULL_RANGE
from noisescope.engine.ood.data.description import CORRECTIONS, Description
from noisescope.engine.ood.torch_backend.densities.autoregressive import PixelCnn
from noisescope.engine.ood.torch_backend.densities.corrections import (
    WithCorrections,
    WithTypicality,
)
from noisescope.engine.ood.torch_backend.densities.energy import EnergyModel
from noisescope.engine.ood.torch_backend.densities.flow import Flow
from noisescope.engine.ood.torch_backend.densities.vae import VaeWithRegret
from noisescope.engine.ood.torch_backend.network import Network, Weights
from noisescope.engine.ood.torch_backend.program import Program
from noisescope.engine.ood.torch_backend.small_net import SmallNet
from noisescope.engine.ood.torch_backend.unsupervised import TransformPredictor

METADATA_KEY = "noisescope"
VERSION = 1
_TRAINED_ON = "noisescope.trained_on"

Plan = Mapping[str, Any]  # An "architecture", and whatever else its maker needs.

_MAKERS: dict[str, Callable[[Plan, Preprocessing, Weights], nn.Module]] = {
    "small": lambda plan, how, _: SmallNet(how.channels, len(plan["classes"])),
    "program": lambda plan, _, weights: Program(plan["steps"], weights, plan["batch_size"]),
    "self-supervised": lambda plan, how, _: TransformPredictor(how, plan["tasks"]),
    "likelihood": lambda plan, how, _: VaeWithRegret(how, plan["likelihood"]),
    "flow": lambda plan, how, _: WithCorrections(Flow(how), Flow(how)),
    "autoregressive": lambda plan, how, _: WithCorrections(PixelCnn(how), PixelCnn(how)),
    "energy-model": lambda plan, how, _: WithTypicality(EnergyModel(how)),
}


def pack(model: nn.Module, plan: Plan, about: Description) -> bytes:
    assert about.preprocessing is not None
    header = {
        "version": VERSION,
        **plan,
        "classes": about.classes,
        "class_codes": about.class_codes,
        "preprocessing": asdict(about.preprocessing),
        "preprocessing_is_stated": about.preprocessing_is_stated,
        "notes": about.notes,
        "warnings": about.warnings,
    }
    weights = {
        name: each.cpu().clone(memory_format=torch.contiguous_format)
        for name, each in model.state_dict().items()
    }
    weights[_TRAINED_ON] = torch.from_numpy(np.array(about.trained_on, np.uint64).view(np.int64))
    return save(weights, {METADATA_KEY: json.dumps(header)})


def restore(weights: Weights, metadata: str, name: str) -> Network:
    header = json.loads(metadata)
    if header["version"] > VERSION:
        raise InputError(f"{name} was saved by a newer Noisescope. Update to open it.")
    trained_on = weights.pop(_TRAINED_ON, torch.zeros(0, dtype=torch.int64))
    # Before there were white levels, a user's 16-bit images were learned in their full range.
    older = {"white_level": FULL_RANGE} if len(trained_on) else {}
    how, kind = Preprocessing.from_dict(older | header["preprocessing"]), header["architecture"]
    model = _MAKERS[kind](header, how, weights)
    model.load_state_dict(weights)
    texts = ("classes", "class_codes", "notes", "warnings")
    about: dict[str, Any] = {key: tuple(map(str, header.get(key, ()))) for key in texts}
    description = Description(
        how,
        header.get("preprocessing_is_stated", True),
        output="logits" if kind in CORRECTIONS else None,  # Several scores are no embedding.
        scorer=kind if kind in CORRECTIONS else None,
        trained_on=tuple(trained_on.numpy().view(np.uint64).tolist()),
        **about,
    )
    return Network(model.eval(), description, header.get("batch_size"))
