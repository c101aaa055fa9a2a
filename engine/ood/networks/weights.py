"""Weights without a network: find them in a checkpoint, and put them in a named architecture."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn

from noisescope.engine.errors import InputError
from noisescope.engine.images import Preprocessing
from noisescope.engine.ood.networks.network import Network
from noisescope.engine.ood.request import NeedsArchitecture
from noisescope.engine.phrases import first_line, quoted

Weights = dict[str, torch.Tensor]

_NESTS = ("state_dict", "model_state_dict", "model", "net", "weights")
_WRAPPERS = ("module.", "_orig_mod.", "model.")


def find_weights(checkpoint: object, name: str) -> Weights:
    if isinstance(checkpoint, Mapping):
        for nest in _NESTS:
            if isinstance(checkpoint.get(nest), Mapping):
                return find_weights(checkpoint[nest], name)
        weights = {str(k): v for k, v in checkpoint.items() if isinstance(v, torch.Tensor)}
        if any(tensor.ndim > 1 for tensor in weights.values()):
            while wrapper := next(
                (w for w in _WRAPPERS if all(k.startswith(w) for k in weights)), ""
            ):
                weights = {key.removeprefix(wrapper): tensor for key, tensor in weights.items()}
            return weights
    raise InputError(f"{name} is a PyTorch file, but holds neither a model nor its weights.")


def build(weights: Weights, architecture: str | None, name: str) -> Network:
    """Try torchvision's architecture of that name, then timm's. Every weight must fit."""
    if not architecture:
        raise NeedsArchitecture(
            f"{name} holds weights, but not the network that they belong to. Name its torchvision "
            "or timm architecture, such as resnet18."
        )
    heads = [t for key, t in weights.items() if t.ndim in (2, 4) and _is_head(key)]
    classes = len(heads[-1]) if heads else 1000
    known = False
    for create in (_from_torchvision, _from_timm):
        if created := create(architecture, classes):
            known = True
            model, usual = created
            if fill(model, weights):
                return Network(model.eval(), usual)
    if known:
        raise NeedsArchitecture(f"The weights in {name} do not fit {quoted(architecture)}.")
    raise NeedsArchitecture(
        f"Neither torchvision nor timm has an architecture {quoted(architecture)}."
    )


def _is_head(key: str) -> bool:
    return key.split(".")[0] in ("fc", "classifier", "classif", "head", "heads", "last_linear")


def fill(model: nn.Module, weights: Weights) -> bool:
    try:
        model.load_state_dict(weights)
    except RuntimeError:
        return False
    return True


@contextmanager
def needing(package: str) -> Iterator[None]:
    try:
        yield
    except (ImportError, OSError, RuntimeError) as error:
        raise InputError(
            f"This model needs the package {package}, which could not be loaded: "
            f"{first_line(error)}."
        ) from error


def _from_torchvision(architecture: str, classes: int) -> tuple[nn.Module, Preprocessing] | None:
    with needing("torchvision"):
        from torchvision import models
    if architecture not in models.list_models(module=models):
        return None
    # The first published weights use the recipe that tutorials, and so most users, follow.
    recipe = next(iter(models.get_model_weights(architecture))).transforms()
    size, crop = recipe.crop_size[0], recipe.crop_size[0] / recipe.resize_size[0]
    usual = Preprocessing(
        size, size, 3, tuple(recipe.mean), tuple(recipe.std), crop, recipe.interpolation.value
    )
    return models.get_model(architecture, num_classes=classes), usual


def _from_timm(architecture: str, classes: int) -> tuple[nn.Module, Preprocessing] | None:
    with needing("timm"):
        import timm
    if not timm.is_model(architecture):
        return None
    model: Any = timm.create_model(architecture, num_classes=classes)
    return model, timm_preprocessing(model.pretrained_cfg)


def timm_preprocessing(config: Mapping[str, Any]) -> Preprocessing:
    channels, height, width = config["input_size"]
    mean, std, crop = tuple(config["mean"]), tuple(config["std"]), config.get("crop_pct") or 0.875
    return Preprocessing(height, width, channels, mean, std, crop, config["interpolation"])
