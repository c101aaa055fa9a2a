"""timm and transformers models as the hub has them: a config beside the weights. No code runs."""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from noisescope.engine.errors import InputError
from noisescope.engine.images import Preprocessing
from noisescope.engine.images.measuring import measure_preprocessing
from noisescope.engine.ood.data.description import Description
from noisescope.engine.ood.model_files.hub import CONFIG, PREPROCESSOR, WEIGHT_FILES, read_config
from noisescope.engine.ood.torch_backend.loading.checkpoints import (
    as_weights,
    choose_weights,
    read_checkpoint,
)
from noisescope.engine.ood.torch_backend.network import Network, fits, needing


def load_folder(folder: Path, name: str) -> Network:
    config = read_config(folder / CONFIG)
    if "architecture" in config:
        return _load_timm(folder, config, name)
    if "model_type" in config:
        return _load_transformers(folder, config, name)
    raise InputError(
        f"{name} is not a timm or transformers model: its {CONFIG} names no architecture. "
        "Choose a model file instead, such as one saved with torch.export."
    )


def _load_timm(folder: Path, config: Mapping[str, Any], name: str) -> Network:
    def refuse() -> None:
        raise InputError(f"The weights of {name} hold Python objects, and so were not opened.")

    path = next(filter(Path.is_file, (folder / file for file in WEIGHT_FILES)), None)
    if path is None:
        raise InputError(
            f"{name} has no weights in one file: neither {' nor '.join(WEIGHT_FILES)}."
        )
    with needing("timm"):
        import timm
    architecture = config["architecture"]
    if ":" in architecture or not timm.is_model(architecture):
        raise InputError(f"{name} is a {architecture}, which this timm does not have.")
    arguments = {key: config[key] for key in ("num_classes", "global_pool") if key in config}
    # Only arguments that shape the network: none that would have timm open a file or an address.
    arguments |= {
        key: value
        for key, value in (config.get("model_args") or {}).items()
        if not key.startswith(("pretrained", "checkpoint", "cache"))
    }
    model: Any = timm.create_model(architecture, **arguments)
    if not fits(model, as_weights(choose_weights(read_checkpoint(path, refuse), None, name)[0])):
        raise InputError(f"The weights in {name} do not fit the architecture that it names.")
    stated = timm_preprocessing(model.pretrained_cfg | config.get("pretrained_cfg", config))
    network = Network(model.eval(), Description(stated, preprocessing_is_stated=True))
    if not model.num_classes:
        return network.described(output="embedding")
    if labels := config.get("label_names"):
        return network.described(classes=tuple(map(str, labels)))
    return network.described(**imagenet_names(model))


def timm_preprocessing(config: Mapping[str, Any]) -> Preprocessing:
    channels, height, width = config["input_size"]
    mean, std, crop = tuple(config["mean"]), tuple(config["std"]), config.get("crop_pct") or 0.875
    stretch = config.get("crop_mode") == "squash"
    return Preprocessing(height, width, channels, mean, std, crop, config["interpolation"], stretch)


def imagenet_names(model: nn.Module) -> dict[str, tuple[str, ...]]:
    """A published architecture with exactly 1,000 outputs is taken to have ImageNet's classes."""
    heads = [layer for layer in model.modules() if isinstance(layer, nn.Linear | nn.Conv2d)]
    if not heads or len(heads[-1].weight) != 1000:
        return {}
    try:
        from timm.data.imagenet_info import ImageNetInfo
    except (ImportError, OSError, RuntimeError):
        return {}
    info: Any = ImageNetInfo()
    names = tuple(info.index_to_description(number) for number in range(1000))
    return {"classes": names, "class_codes": tuple(info.label_names())}


def _load_transformers(folder: Path, config: Mapping[str, Any], name: str) -> Network:
    if "quantization_config" in config or config.get("use_pretrained_backbone"):
        raise InputError(f"{name} is quantised, or fetches another model. Export it instead.")
    kinds = config.get("architectures") or ["ForImageClassification"]
    classifies = any("ForImageClassification" in str(kind) for kind in kinds)
    model, missing = _pretrained(folder, name, classifies)
    if classifies:
        if missing:
            raise InputError(
                f"{name} has no trained classifier: some of its weights would be random."
            )
        names = model.config.id2label
        classes = tuple(str(names[number]) for number in sorted(names))
        is_named = classes[0] != "LABEL_0"
        network = Network(model, Description(classes=classes if is_named else ()))
    else:
        model = getattr(model, "vision_model", model)  # Of one that reads text too, such as CLIP.
        if "pixel_values" not in inspect.signature(model.forward).parameters:
            raise InputError(f"{name} is not an image classifier or a backbone for images.")
        if any("pooler" not in key for key in missing):
            raise InputError(f"{name} is incomplete: some of its weights would be random.")
        network = Network(_Backbone(model, pools=not missing), Description(output="embedding"))
    if not (folder / PREPROCESSOR).is_file():
        return network
    stated = _transformers_preprocessing(folder)
    if stated is None:
        return network
    stated = stated.with_channels(getattr(model.config, "num_channels", 3))
    return network.described(preprocessing=stated, preprocessing_is_stated=True)


def _pretrained(folder: Path, name: str, classifies: bool) -> tuple[Any, list[str]]:
    """The model, and the weights that its files lack."""
    with needing("transformers"):
        from transformers import AutoModel, AutoModelForImageClassification
        from transformers.utils import logging
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    kind: Any = AutoModelForImageClassification if classifies else AutoModel
    try:
        # A config can name an attention kernel on the hub, which would be fetched and run.
        model, report = kind.from_pretrained(
            folder,
            trust_remote_code=False,
            local_files_only=True,
            attn_implementation="eager",
            output_loading_info=True,
        )
    except ValueError as error:
        raise InputError(
            f"{name} is not an image classifier or a backbone that transformers has built in."
        ) from error
    if not classifies:
        with suppress(ValueError):  # Not every architecture has the faster one.
            model.set_attn_implementation("sdpa")
    return model.float().eval(), [*report["missing_keys"]]


class _Backbone(nn.Module):
    """One embedding for each image. Without `pools`, the pooler was never trained."""

    def __init__(self, model: nn.Module, *, pools: bool) -> None:
        super().__init__()
        self.model, self._pools = model, pools

    def forward(self, images: Tensor) -> Tensor:
        answer = self.model(pixel_values=images)
        pooled: Tensor | None = answer.get("pooler_output") if self._pools else None
        last: Tensor = answer["last_hidden_state"]
        if last.ndim == 4:
            return last.mean((2, 3)) if pooled is None else pooled.flatten(1)
        summary = last[:, 0] if pooled is None else pooled
        # The class token says what is shown, and the patches' mean adds how it looks.
        return torch.cat([functional.normalize(each) for each in (summary, last[:, 1:].mean(1))], 1)


def _transformers_preprocessing(folder: Path) -> Preprocessing | None:
    """Each kind of processor reads its config in its own way, so it is watched at work."""
    from transformers import AutoImageProcessor

    try:
        processor = AutoImageProcessor.from_pretrained(
            folder, trust_remote_code=False, local_files_only=True
        )
        return measure_preprocessing(
            lambda image: processor(image, return_tensors="pt")["pixel_values"][0].numpy(),
            int(getattr(processor, "resample", 2)),
        )
    except Exception:  # Then it counts as not stated, and the user is warned.
        return None
