"""Write the lock files, and resolve them for one system."""

import os
import re
from importlib.metadata import distributions
from pathlib import Path

from builders.payload import unpack_uv
from builders.project import LOCKS, metadata
from builders.targets import OLDEST_MACOS, TARGETS, Target
from builders.tools import run

# What only running a model needs, and so is downloaded only then.
TORCH_FAMILY = ("torch", "torchvision", "timm", "transformers", "onnx", "onnxruntime")
# These differ from one build of torch to the next, and each build pins its own.
_GPU_LIBRARIES = ("nvidia-", "cuda-", "triton")
_HEADER = "# Written by: python installers/build.py locks\n"


def name_in(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement, maxsplit=1)[0].lower().replace("_", "-")


def write(work: Path) -> list[Path]:
    """Pin the versions that this Python has installed: those that the tests have passed with."""
    uv, wanted = unpack_uv(work), metadata()["dependencies"]
    tested = {f"{each.name}=={each.version.partition('+')[0]}" for each in distributions()}
    (work / "tested.txt").write_text("\n".join(tested))
    everywhere = ["--universal", "--python-version", "3.11", "--fork-strategy", "fewest"]

    def resolve(requirements: list[str], *flags: str) -> str:
        (work / "wanted.txt").write_text("\n".join(requirements))
        return _compile(uv, work, "wanted.txt", *everywhere, "--constraints", "tested.txt", *flags)

    base = resolve(
        [each for each in wanted if name_in(each) not in TORCH_FAMILY], "--generate-hashes"
    )
    in_base = set(map(name_in, base.splitlines()))
    rest = [
        line
        for line in resolve(wanted).splitlines(keepends=True)
        if name_in(line) not in in_base and not line.startswith(_GPU_LIBRARIES)
    ]
    (LOCKS / "base.txt").write_text(_HEADER + base, newline="\n")
    (LOCKS / "torch.txt").write_text(_HEADER + "".join(rest), newline="\n")
    for target in TARGETS.values():  # Fails if some system has no wheel of a pinned version.
        for python in target.python_versions:
            pins_for(uv, target, python, with_torch=True)
    return [LOCKS / "base.txt", LOCKS / "torch.txt"]


def pins_for(uv: Path, target: Target, python: str, *, with_torch: bool) -> str:
    """Every package that one system needs. pip alone would judge markers by this machine."""
    os.environ["MACOSX_DEPLOYMENT_TARGET"] = f"{OLDEST_MACOS}.0"
    system = ["--python-platform", target.triple, "--python-version", python]
    locks = ["base.txt", "torch.txt"] if with_torch else ["base.txt"]
    return _compile(uv, LOCKS, *locks, *system, "--only-binary", ":all:")


def _compile(uv: Path, folder: Path, *words: str) -> str:
    plain = [
        "--no-config",
        "--system-certs",
        "--no-python-downloads",
        "--no-header",
        "--no-annotate",
    ]
    return run(uv, "pip", "compile", *plain, *words, cwd=folder)
