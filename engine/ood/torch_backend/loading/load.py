"""Open a model in any supported form. Nothing from a file runs unless the user trusts it."""

import hashlib
import threading
import zipfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import BinaryIO

import torch
from torch import nn

from noisescope.engine.errors import InputError, unreadable
from noisescope.engine.ood.data.request import NeedsTrust, Request
from noisescope.engine.ood.model_files.location import Location
from noisescope.engine.ood.torch_backend.device import (
    CPU,
    choose_device,
    exclusively,
    failure_of,
    out_of_memory,
    passed_over,
)
from noisescope.engine.ood.torch_backend.loading import saved
from noisescope.engine.ood.torch_backend.loading.architectures import build
from noisescope.engine.ood.torch_backend.loading.checkpoints import (
    as_weights,
    choose_weights,
    is_safetensors,
    read_checkpoint,
    read_safetensors,
)
from noisescope.engine.ood.torch_backend.loading.own_code import importing_from, load_code
from noisescope.engine.ood.torch_backend.loading.programs import load_exported, load_script
from noisescope.engine.ood.torch_backend.loading.published import load_folder
from noisescope.engine.ood.torch_backend.network import Network, needing
from noisescope.engine.phrases import first_line
from noisescope.engine.progress import Progress

_PICKLE = "a pickle of Python objects"


@dataclass(eq=False)
class Loaded:
    """A network on its device. `on_cpu` opens it afresh there. Hold `lock` to run it."""

    network: Network
    device: torch.device
    chosen: torch.device
    on_cpu: Callable[[], Network]
    fell_back: str = ""  # Why it is on the CPU, although there is a GPU.
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def has_left_its_device(self) -> bool:
        """With more room or another size of image, the next run may do better there."""
        return self.device != self.chosen


class _DeviceFailure(Exception):
    """It may yet open on the CPU."""


_last: dict[bytes, Loaded] = {}  # One model stays open, for its next folder or single image.


def load_network(location: Location, request: Request, key: bytes, progress: Progress) -> Loaded:
    loaded = _last.get(key)
    if loaded is None or loaded.has_left_its_device or loaded.network.description.live_digest:
        _last.clear()
        device = CPU if _is_onnx(location) else choose_device(request.device)
        reopen = partial(_open, location, request, CPU)
        progress.report("Loading the model")
        try:
            with exclusively(device, progress):
                network = _open(location, request, device)
            why = "" if _is_onnx(location) else passed_over(request.device)
            loaded = Loaded(network, device, device, reopen, why)
        except _DeviceFailure as error:
            loaded = Loaded(reopen(), CPU, device, reopen, str(error))
        _last[key] = loaded
    if (code := loaded.network.description.code) and not request.trusts(location.fingerprint):
        raise NeedsTrust(location.name, code, location.fingerprint)
    return loaded


def _is_onnx(location: Location) -> bool:
    return location.path is not None and location.path.suffix.lower() == ".onnx"


def _open(location: Location, request: Request, device: torch.device) -> Network:
    name, kinds = location.code.name if location.code else location.name, []

    def allow(kind: str) -> None:
        if not request.trusts(location.fingerprint):
            raise NeedsTrust(name, kind, location.fingerprint)
        kinds.append(kind)

    try:
        network = _read(location, request, device, allow, sources := dict[str, bytes]())
        if _PICKLE in kinds or location.code:
            imports = hashlib.sha1(ascii(sorted(sources.items())).encode()).hexdigest()
            network = network.described(live_digest=_digest(network.module), imports_digest=imports)
        network.module.to(device)
    except InputError:
        raise
    except (FileNotFoundError, PermissionError) as error:
        raise unreadable(Path(error.filename or name), error) from error
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"{name} refers to Python code that is not here ({first_line(error)}). Put that file "
            "beside it, or save the model with torch.export or TorchScript, which need none."
        ) from error
    except Exception as error:  # Each format's loader has its own errors for a damaged file.
        if device != CPU:
            raise _DeviceFailure(failure_of(device, error)) from error
        if out_of_memory(error):
            raise InputError(f"There is not enough memory to open {name}.") from error
        detail = f" ({first_line(error, 120)})" if " " in str(error) else ""
        file = location.path.name if location.code and location.path else name
        kind = "an ONNX" if _is_onnx(location) else "a PyTorch"
        raise InputError(f"{file} is damaged, or is not {kind} model{detail}.") from error
    first = next((each for each in network.module.parameters() if each.ndim == 4), None)
    channels = first.shape[1] if first is not None and first.shape[1] in (1, 3) else None
    if (
        channels
        and (usual := network.description.preprocessing)
        and network.description.architectures
    ):
        network = network.described(preprocessing=usual.with_channels(channels))
    about = network.description
    return network.described(
        code=next(iter(kinds), None),
        channels=channels or about.channels,
        output=request.output or about.output,
    )


def _digest(module: nn.Module) -> str:
    digest = hashlib.sha1()
    for tensor in (*module.parameters(), *module.buffers()):
        digest.update(tensor.detach().cpu().contiguous().flatten().view(torch.uint8).numpy().data)
    return digest.hexdigest()


def _read(
    location: Location,
    request: Request,
    device: torch.device,
    allow: Callable[[str], None],
    sources: dict[str, bytes],
) -> Network:
    path, allow_pickle = location.path, partial(allow, _PICKLE)
    if location.code is not None:
        allow("a Python program")
        build_with = partial(load_code, location.code, location.maker, request.arguments)
        with importing_from(location.code.parent, sources):
            if path is None:
                return build_with(None)
            content = read_checkpoint(path, allow_pickle)
            chosen, variants, notes = choose_weights(content, request.variant, path.name)
            network = build_with(as_weights(chosen))
        return network.described(variants=variants, notes=notes)
    assert path is not None
    if path.is_dir():
        return load_folder(path, location.name)
    if _is_onnx(location):
        with needing("onnxruntime"):
            from noisescope.engine.ood.torch_backend.loading.onnx_model import load_onnx
        return load_onnx(path)
    with path.open("rb") as file:
        if is_safetensors(file):
            weights, metadata = read_safetensors(path)
            if saved.METADATA_KEY in metadata:
                return saved.restore(weights, metadata[saved.METADATA_KEY], path.name)
        parts = _archive_parts(file)
        if "constants.pkl" in parts:
            allow("a TorchScript program")
            return load_script(file, device)
        if parts & {"archive_format", "serialized_exported_program.json"}:
            allow("an exported PyTorch program")
            return load_exported(file, device)
    return _from_checkpoint(path, request, allow_pickle, sources)


def _from_checkpoint(
    path: Path, request: Request, allow_pickle: Callable[[], None], sources: dict[str, bytes]
) -> Network:
    with ExitStack() as stack:

        def allow_with_siblings() -> None:
            allow_pickle()
            stack.enter_context(importing_from(path.absolute().parent, sources))

        content = read_checkpoint(path, allow_with_siblings)
    chosen, variants, notes = choose_weights(content, request.variant, path.name)
    if isinstance(chosen, nn.Module):
        network = Network(chosen.float().eval())
    else:
        network = build(chosen, request.architecture, path.name)
    return network.described(variants=variants, notes=(*network.description.notes, *notes))


def _archive_parts(file: BinaryIO) -> set[str]:
    try:
        with zipfile.ZipFile(file) as archive:
            return {name.rpartition("/")[2] for name in archive.namelist()}
    except zipfile.BadZipFile:
        return set()
    finally:
        file.seek(0)
