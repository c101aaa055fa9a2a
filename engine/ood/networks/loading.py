"""Open a model in any supported form. Nothing from a file runs unless the user trusts it."""

import argparse
import pickle
import warnings
import zipfile
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import torch
from safetensors import safe_open
from torch import nn
from torch.export.passes import move_to_device_pass

from noisescope.engine.errors import InputError, unreadable
from noisescope.engine.images import Preprocessing
from noisescope.engine.ood.networks import hub, small
from noisescope.engine.ood.networks.network import Network
from noisescope.engine.ood.networks.weights import Weights, build, find_weights
from noisescope.engine.ood.request import MODEL_SUFFIXES, NeedsTrust, Request
from noisescope.engine.phrases import first_line
from noisescope.engine.progress import Progress

# What checkpoints keep beside their weights. Building any of these runs no code from the file.
_PLAIN_VALUES: list[Any] = [
    *(argparse.Namespace, np.dtype, np.float64(0).__reduce__()[0]),
    *(type(np.dtype(kind)) for kind in ("float32", "float64", "int32", "int64", "bool")),
]


def load_network(request: Request, device: torch.device, progress: Progress) -> Network:
    path = Path(request.model).expanduser()
    progress.report("Loading the model")
    try:
        on_hub = hub.HUB_NAME.fullmatch(request.model)
        if on_hub and not path.parent.exists() and path.suffix not in MODEL_SUFFIXES:
            network = hub.load_timm(
                hub.from_hub(on_hub["repository"], progress), _weights_in, request.model
            )
        elif path.is_dir() or path.name == hub.CONFIG:
            folder = path if path.is_dir() else path.parent
            network = hub.load_timm(hub.from_folder(folder), _weights_in, folder.name)
        else:
            network = _load_file(path, request, device)
        network.module.to(device)
    except InputError:
        raise
    except (FileNotFoundError, PermissionError) as error:
        raise unreadable(path, error) from error
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"{path.name} refers to Python code that is not here ({first_line(error)}). "
            "Save the model with torch.export or TorchScript, which need none."
        ) from error
    except Exception as error:  # Each format's loader has its own errors for a damaged file.
        detail = f" ({first_line(error, 120)})" if " " in str(error) else ""
        raise InputError(f"{path.name} is damaged, or is not a PyTorch model{detail}.") from error
    return network


def _load_file(path: Path, request: Request, device: torch.device) -> Network:
    # By handle, because torch's own readers mishandle paths that are not ASCII on Windows.
    with path.open("rb") as file:
        if _is_safetensors(file):
            weights, metadata = _read_safetensors(path)
            if small.METADATA_KEY in metadata:
                return small.restore(weights, metadata[small.METADATA_KEY], path.name)
            if (
                request.architecture is None
                and (path.parent / hub.CONFIG).is_file()
                and path.stem == "model"
            ):
                return hub.load_timm(hub.from_folder(path.parent), _weights_in, path.parent.name)
            return build(find_weights(weights, path.name), request.architecture, path.name)

        parts = _archive_parts(file)
        if "constants.pkl" in parts:
            _require_trust(request, path, "a TorchScript program")
            with warnings.catch_warnings(action="ignore"):  # TorchScript is deprecated, but common.
                return Network(torch.jit.load(file, map_location="cpu").eval())
        if parts & {"archive_format", "serialized_exported_program.json"}:
            _require_trust(request, path, "an exported PyTorch program")
            return _load_exported(file, device)
        content = _unpickle(file, path, request.trust)
    inner = content.get("model") if isinstance(content, dict) else content
    if isinstance(inner, nn.Module):
        return Network(
            (inner.module if isinstance(inner, nn.DataParallel) else inner).float().eval()
        )
    return build(find_weights(content, path.name), request.architecture, path.name)


def _require_trust(request: Request, path: Path, kind: str) -> None:
    if not request.trust:
        raise NeedsTrust(path.name, kind)


def _is_safetensors(file: BinaryIO) -> bool:
    head = file.read(9)
    file.seek(0)
    return head[4:] == b"\0\0\0\0{"


def _read_safetensors(path: Path) -> tuple[Weights, dict[str, str]]:
    with safe_open(path, framework="pt") as file:
        names = file.keys()
        return {name: file.get_tensor(name) for name in names}, file.metadata() or {}


def _weights_in(path: Path) -> Weights:
    with path.open("rb") as file:
        if _is_safetensors(file):
            return _read_safetensors(path)[0]
        return find_weights(torch.load(file, map_location="cpu", weights_only=True), path.name)


def _archive_parts(file: BinaryIO) -> set[str]:
    try:
        with zipfile.ZipFile(file) as archive:
            return {name.rpartition("/")[2] for name in archive.namelist()}
    except zipfile.BadZipFile:
        return set()
    finally:
        file.seek(0)


def _unpickle(file: BinaryIO, path: Path, trusted: bool) -> object:
    try:
        with torch.serialization.safe_globals(_PLAIN_VALUES):
            return torch.load(file, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        if "GLOBAL" not in str(error):
            raise InputError(f"{path.name} is damaged, or is not a PyTorch model.") from error
        if not trusted:
            raise NeedsTrust(path.name, "a pickle of Python objects") from error
    file.seek(0)
    return torch.load(file, map_location="cpu", weights_only=False)


def _load_exported(file: BinaryIO, device: torch.device) -> Network:
    """An exported program records its input's shape, and may accept only that batch size."""
    program = move_to_device_pass(torch.export.load(file), device)
    name = program.graph_signature.user_inputs[0]
    batch, *image = (
        next(node for node in program.graph.nodes if node.name == name).meta["val"].shape
    )
    usual = None
    if len(image) == 3 and all(isinstance(side, int) for side in image):
        channels, height, width = image
        mean, std = (
            each if channels == 3 else (sum(each) / 3,)
            for each in (Preprocessing.mean, Preprocessing.std)
        )
        usual = Preprocessing(
            height, width, channels, mean, std, crop=0.875 if height == 224 else 1
        )
    return Network(program.module(), usual, batch_size=batch if isinstance(batch, int) else None)
