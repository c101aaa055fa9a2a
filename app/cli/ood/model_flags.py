"""The flags that say how to open a model and prepare its images."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from noisescope.engine.errors import InputError
from noisescope.engine.images.preprocessing import read_size
from noisescope.engine.ood import NeedsArchitecture, NeedsTrust, Request
from noisescope.engine.ood.data.request import DEVICES, OUTPUTS, Value, read_arguments, read_order
from noisescope.engine.ood.inference.exported import is_exported
from noisescope.engine.ood.model_files.location import file_of, is_code


def add_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the model").add_argument
    add(
        "--arch", metavar="NAME", help="for bare weights: a torchvision or timm name, or a .py file"
    )
    add("--weights", type=Path, metavar="FILE", help="the weights, where MODEL is a .py file")
    add("--arguments", metavar="JSON", help="keyword arguments for the .py file's network")
    add("--variant", metavar="NAME", help="raw or ema, where a checkpoint has both")
    add("--labels", type=Path, metavar="FILE", help="the classes' names, one a line or as JSON")
    add("--class-order", metavar="A,B", help="the class folders, in the order of its outputs")
    add("--output", choices=OUTPUTS, help="what it returns (default: told from its last layer)")
    add("--trust", action="store_true", help="allow code in the model file to run")
    add("--device", choices=DEVICES, default="auto", help="auto is CUDA, else MPS, else the CPU")
    add("--batch-size", type=int, metavar="N", help="images at a time (default automatic)")
    add("--no-cache", action="store_true", help="neither use nor keep earlier results")

    add = parser.add_argument_group("preprocessing, in place of the model's").add_argument
    add("--size", metavar="N", help="the input's side in pixels, or WIDTHxHEIGHT")
    add("--resize", choices=("crop", "stretch"), help="cut out the centre, or stretch to fit")
    add("--channels", type=int, choices=(1, 3), help="grey or colour")
    add("--mean", type=float, nargs="+", metavar="M", help="subtracted from pixels in 0–1")
    add("--std", type=float, nargs="+", metavar="S", help="divides the pixels after that")
    add("--white-level", type=int, metavar="N", help="white in 16-bit images; 4095 for 12 bits")


def request(arguments: Namespace, **others: Any) -> Request:
    model, keywords = arguments.model or "", read_arguments(arguments.arguments or "")
    # If these were ignored, the figures would be for another model than the user thinks.
    if arguments.weights and not is_code(model):
        raise InputError(
            "--weights is for a model that is a .py file. Give bare weights as the model itself, "
            "and their architecture with --arch."
        )
    if keywords and not (is_code(model) or is_code(arguments.arch or "")):
        raise InputError("--arguments is for a network that is defined in a .py file.")
    if model and file_of(model) is None and (arguments.arch or arguments.variant):
        raise InputError("--arch and --variant are for a file. A model on the hub names its own.")
    prepares = ("size", "resize", "channels", "mean", "std", "white_level")
    if is_exported(Request(model)) and (given := [n for n in prepares if getattr(arguments, n)]):
        flag = given[0].replace("_", "-")
        raise InputError(f"--{flag} is for images, and exported outputs have none to prepare.")
    return Request(
        model,
        output=arguments.output,
        class_order=read_order(arguments.class_order or ""),
        architecture=arguments.arch,
        weights=arguments.weights,
        arguments=keywords,
        variant=arguments.variant,
        trust=arguments.trust,
        labels=arguments.labels,
        size=None if arguments.size is None else read_size(arguments.size),
        channels=arguments.channels,
        mean=tuple(arguments.mean) if arguments.mean else None,
        std=tuple(arguments.std) if arguments.std else None,
        stretch=arguments.resize and arguments.resize == "stretch",
        white_level=arguments.white_level,
        device=arguments.device,
        batch_size=arguments.batch_size,
        cache=not arguments.no_cache,
        **others,
    )


def detectors(arguments: Namespace) -> tuple[str, ...] | None:
    if arguments.detectors is None:
        return None
    return tuple(arguments.detectors.lower().replace(",", " ").split())


def settings(arguments: Namespace) -> dict[str, Value]:
    pairs = (each.lower().partition("=") for each in arguments.set or ())
    return {name: value for name, _, value in pairs}


@contextmanager
def running_a_model() -> Iterator[None]:
    """Its questions name the flag that answers them."""
    try:
        with redirect_stdout(sys.stderr):  # A model that prints must not spoil the JSON.
            yield
    except NeedsTrust as error:
        raise InputError(f"{error} If you do, add --trust.") from error
    except NeedsArchitecture as error:
        raise InputError(f"{error} Give it with --arch.") from error
