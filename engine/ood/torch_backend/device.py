"""Where a model runs: CUDA, else Apple's MPS, else the CPU."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TypeVar

import torch

from noisescope.engine.errors import InputError
from noisescope.engine.phrases import first_line
from noisescope.engine.progress import UNWATCHED, Progress

Module = TypeVar("Module", bound=torch.nn.Module)

CPU = torch.device("cpu")
ONE_THREAD_ONLY = {"mps"}  # Two threads that use Metal at once crash the process.
_SIGNS_OF_NO_MEMORY = (
    *("out of memory", "not enough memory", "can't allocate memory", "cannot allocate memory"),
    *("failed to allocate", "alloc_failed", "allocation_failed", "bad_alloc", "bad allocation"),
    *("invalid buffer size", "insufficient memory"),
)
_SIGNS_OF_NO_CARD = ("no nvidia driver", "no cuda gpus", "no cuda-capable", "stub library")
# A batch's pixels. On a CPU, larger batches are no faster.
_FEWEST_PIXELS, _MOST_PIXELS, _BYTES_A_PIXEL = 8 * 224**2, 256 * 224**2, 2000
_turn = threading.RLock()


def choose_device(wanted: str) -> torch.device:
    if wanted == "auto":
        return torch.device(next((name for name in _reported() if not problem_with(name)), "cpu"))
    if wanted in ("cuda", "mps"):
        if wanted not in _reported():
            cause = f" ({why})" if wanted == "cuda" and (why := driver_fault()) else ""
            raise InputError(
                f"PyTorch finds no {wanted.upper()} device here{cause}. Choose auto or cpu."
            )
        if problem := problem_with(wanted):
            raise InputError(f"{wanted.upper()} cannot be used ({problem}). Choose auto or cpu.")
    return torch.device(wanted)


def passed_over(wanted: str) -> str:
    """Why the CPU was chosen although there is a GPU, if it was."""
    if wanted != "auto" or choose_device(wanted) != CPU:
        return ""
    for name in _reported():
        return f"{name.upper()} cannot be used ({problem_with(name)})"
    return f"CUDA cannot be used ({why})" if (why := driver_fault()) else ""


def driver_fault() -> str:
    """Under a driver that is too old for this build, torch reports no card at all."""
    why = _why_no_cuda()
    return "" if any(sign in why.lower() for sign in _SIGNS_OF_NO_CARD) else why


@cache
def _why_no_cuda() -> str:
    if torch.version.cuda and not torch.cuda.is_available():
        try:
            torch.cuda.init()
        except Exception as error:
            return first_line(error, 160).partition(". Please")[0]
    return ""


def _reported() -> list[str]:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    return [name for name in present if present[name]]


@cache
def problem_with(name: str) -> str | None:
    """A card that is too old for this build, or a virtual Mac's, is reported and then fails."""
    try:
        with exclusively(torch.device(name)), warnings.catch_warnings(action="ignore"):
            try_out(torch.device(name))
    except Exception as error:  # Each backend has its own.
        return first_line(error, 160)
    return None


def try_out(device: torch.device) -> None:
    """One kernel of torch's own, one of the convolution library's and one of the matrix one's."""
    ones = torch.ones(1, 1, 4, 4).to(device)
    image = torch.nn.functional.conv2d(ones + 1, ones[..., :3, :3])[0, 0]
    if (image @ image).sum().item() != 8 * 18**2:
        raise RuntimeError("it gets a small sum wrong")


@contextmanager
def exclusively(device: torch.device, progress: Progress = UNWATCHED) -> Iterator[None]:
    """Hold this while using a device."""
    if device.type not in ONE_THREAD_ONLY:
        yield
        return
    while not _turn.acquire(timeout=0.1):
        progress.report("Waiting for the GPU")
    try:
        yield
    finally:
        _turn.release()


def batch_pixels(device: torch.device) -> int:
    """As many as the device's free memory holds, for a usual network and with room over."""
    free = 0
    if device.type == "cuda":
        cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        free = torch.cuda.mem_get_info(device)[0] + cached
    elif device.type == "mps":  # The system and the display share its memory.
        free = torch.mps.recommended_max_memory() // 2
    return min(max(free // _BYTES_A_PIXEL, _FEWEST_PIXELS), _MOST_PIXELS)


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return f"CUDA ({torch.cuda.get_device_name(device)})"
    return device.type.upper()


def facts() -> dict[str, str]:
    """About this build of torch and each GPU that it reports, for a bug report."""
    cuda, kernels = torch.version.cuda, " ".join(torch.cuda.get_arch_list())
    other = "ROCm" if torch.version.hip else "MPS" if torch.backends.mps.is_built() else "the CPU"
    built = f"CUDA {cuda} {kernels}".strip() if cuda else other
    found = {"Built for": built, "CPU threads": str(torch.get_num_threads())}
    if why := _why_no_cuda():
        found["CUDA"] = why
    for name in _reported():
        found[name.upper()] = problem_with(name) or "works"
    with suppress(RuntimeError, AssertionError):  # There is none, or its driver does not answer.
        card = torch.cuda.get_device_properties(0)
        found["Card"] = (
            f"{card.name}, sm_{card.major}{card.minor}, {card.total_memory / 1e9:.0f} GB"
        )
    return found


def out_of_memory(error: BaseException) -> bool:
    """Only CUDA's own allocator has a type for it. TorchScript wraps even that in its text."""
    text = str(error).lower()
    is_said = any(sign in text for sign in _SIGNS_OF_NO_MEMORY)
    return is_said or isinstance(error, torch.OutOfMemoryError | MemoryError)


def cause_of(error: BaseException) -> str:
    """TorchScript puts its traceback first, and CUDA its advice last."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    named = [line for line in lines if "TorchScript" in lines[0] and "Error: " in line]
    return named[-1][:200] if named else first_line(error, 200)


def failure_of(device: torch.device, error: BaseException) -> str:
    if out_of_memory(error):
        return "The GPU ran out of memory"
    return f"{device.type.upper()} failed ({cause_of(error)})"


def send(batch: torch.Tensor, device: torch.device) -> torch.Tensor:
    if device.type == "cuda":
        return batch.pin_memory().to(device, non_blocking=True)
    return batch.to(device)


def channels_last(module: Module) -> Module:
    """Convolutions and pooling are a third faster in this layout."""
    for weight in module.parameters():
        if weight.ndim == 4:
            weight.data = torch.empty_like(weight, memory_format=torch.channels_last).copy_(
                weight.data
            )
    return module
