"""Check this computer: its versions, and whether its GPU gives the CPU's answers."""

import platform
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import PackageNotFoundError, version

import numpy as np

from noisescope.engine.arrays import Floats
from noisescope.engine.errors import InputError
from noisescope.engine.ood.data.request import Request, example_request
from noisescope.engine.ood.evaluation.evaluate import evaluate
from noisescope.engine.ood.inference.model import needing_torch
from noisescope.engine.ood.training.settings import TrainingSettings
from noisescope.engine.ood.training.train import train
from noisescope.engine.phrases import first_line
from noisescope.engine.progress import UNWATCHED, Progress

_PACKAGES = """noisescope torch torchvision timm transformers onnxruntime huggingface-hub numpy
    scipy pillow PySide6-Essentials""".split()
_DETECTORS = ("msp", "energy", "odin", "mahalanobis", "knn")

Outcome = tuple[str, Floats]  # Where it ran, and its figures.


@dataclass(frozen=True)
class Check:
    """`gap` is the largest difference from the CPU's figures. Without a GPU there is none."""

    name: str
    passed: bool
    detail: str
    seconds: dict[str, float]
    gap: float | None = None


@dataclass(frozen=True)
class Diagnosis:
    facts: dict[str, str]
    checks: tuple[Check, ...]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    @property
    def sentence(self) -> str:
        if not self.passed:
            return "Something is wrong. Please paste this text into a bug report."
        if all(check.gap is None for check in self.checks):
            return "Models run and train on the CPU. No GPU was used."
        return "Models run and train on the GPU, and give the CPU's answers."

    @property
    def text(self) -> str:
        width = max(map(len, self.facts))
        facts = (f"{name:<{width}}  {fact}" for name, fact in self.facts.items())
        checks = (
            f"{'ok' if check.passed else 'FAILED':<6}  {check.name}: {check.detail}"
            + "".join(f"\n{'':<8}{where}: {time:.2f} s" for where, time in check.seconds.items())
            for check in self.checks
        )
        return "\n".join([self.sentence, "", *facts, "", *checks])


def diagnose(device: str = "auto", progress: Progress = UNWATCHED) -> Diagnosis:
    """Whatever fails is a finding, and not an error."""
    facts = {"System": platform.platform(), "Python": platform.python_version()}
    facts |= {name: _version(name) for name in _PACKAGES}
    try:
        with needing_torch(progress):
            from noisescope.engine.ood.torch_backend import device as devices
        facts |= devices.facts()
        chosen, problem = devices.choose_device(device), devices.passed_over(device)
    except InputError as error:
        return Diagnosis(facts, (Check("The device", False, str(error), {}),))
    facts["Device"], names = devices.describe(chosen), [*dict.fromkeys([chosen.type, "cpu"])]
    checks = [Check("The GPU", False, f"{problem}.", {})] if problem else []
    return Diagnosis(facts, (*checks, *_checks(names, progress)))


def _version(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:
        return "not installed"


def _checks(devices: list[str], progress: Progress) -> Iterator[Check]:
    def example(request: Request) -> Outcome:
        found = evaluate(replace(request, detectors=_DETECTORS), progress)
        by_key = {result.key: result.auroc for result in found.results}
        areas = np.array([by_key[key] for key in _DETECTORS])
        if areas.max() < 0.95:
            raise InputError(f"The best AUROC is {areas.max():.3f}, where it should be over 0.95.")
        return _where(found.device, found.warnings), areas

    def steps(request: Request) -> Outcome:
        trained = train(TrainingSettings("classifier", request, epochs=1), progress)
        (losses,) = trained.history.losses.values()
        # Rounding grows from step to step, so only the first few can be compared.
        return _where(trained.device, trained.notes), losses[:3]

    yield _compared("The example", example, "AUROC", _DETECTORS, 0.001, devices)
    yield _compared("Training", steps, "loss", ("step 1", "step 2", "step 3"), 0.02, devices)


def _where(device: str, notes: tuple[str, ...]) -> str:
    for note in notes:
        if note.endswith("on the CPU.") and device == "CPU":
            return f"CPU ({note})"
    return device


def _compared(
    name: str,
    work: Callable[[Request], Outcome],
    figure: str,
    parts: Sequence[str],
    most: float,
    devices: list[str],
) -> Check:
    seconds, found = dict[str, float](), list[Outcome]()
    try:
        for device in devices:
            request = replace(example_request(), device=device, cache=False)
            if len(devices) > 1:
                work(request)  # A first run loads the device's kernels, and would mislead.
            start = time.perf_counter()
            found.append(work(request))
            seconds[found[-1][0]] = time.perf_counter() - start
    except Exception as error:  # Whatever it is, it belongs in the report.
        cause = str(error) if isinstance(error, InputError) else f"{first_line(error)}."
        return Check(name, False, f"on {device}: {cause}", seconds)
    (where, figures), *others = found
    if not others:
        each = (f"{part} {value:.3f}" for part, value in zip(parts, figures, strict=False))
        return Check(name, True, f"{figure} of {', '.join(each)}", seconds)
    if where.startswith("CPU"):
        return Check(name, False, f"it left the GPU for the {where}", seconds)
    gap = float(np.abs(figures - others[0][1]).max())
    detail = f"the {figure} differs from the CPU's by {gap:.5f}, and may by {most}"
    return Check(name, gap <= most, detail, seconds, gap)
