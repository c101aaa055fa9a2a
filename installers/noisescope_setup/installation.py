"""Bring a layer to completion, from nothing, from an older release, or from damage."""

import json
import math
import shutil
import sys
import time
from dataclasses import asdict
from pathlib import Path

from noisescope_setup import causes, sources
from noisescope_setup.damage import damaged, records
from noisescope_setup.meter import Meter, amount
from noisescope_setup.processes import alone_in, run_logged
from noisescope_setup.reports import Report, SetupError
from noisescope_setup.runtime import Layer, Receipt, Runtime

_NAMES = {Layer.BASE: "Noisescope", Layer.TORCH: "PyTorch"}
# Importing proves the layer, and writes its bytecode while there is still a progress bar to watch.
_PROOFS = {
    Layer.BASE: "import noisescope.app.shell.launch, noisescope.app.shell.menus",
    Layer.TORCH: "import torch",
}
_LONGEST_LOG = 2**20


def is_ready(runtime: Runtime, layer: Layer, *, thorough: bool = False) -> bool:
    receipt = runtime.valid_receipt(layer)
    return (
        receipt is not None
        and _has_interpreter(runtime)
        and not damaged(runtime.site, receipt.packages, (0, 0 if thorough else receipt.time))
    )


def install(runtime: Runtime, layer: Layer, wheels: Path | None, report: Report) -> None:
    """With `wheels`, nothing is asked of the network."""
    try:
        with alone_in(
            runtime.folder, lambda: report("Waiting for another Noisescope to finish", "", None)
        ):
            if not is_ready(runtime, layer):
                _Installation(runtime, layer, report).complete(wheels or sources.named_folder())
    except BrokenPipeError:
        raise
    except OSError as error:
        raise SetupError(
            f"Noisescope could not write to {runtime.folder}: {error.strerror or error}."
        ) from error


def _has_interpreter(runtime: Runtime) -> bool:
    parts = (runtime.python, runtime.environment / "pyvenv.cfg")
    return all(part.is_file() and part.stat().st_size for part in parts)


class _Installation:
    def __init__(self, runtime: Runtime, layer: Layer, report: Report) -> None:
        self._runtime, self._layer, self._report = runtime, layer, report

    def complete(self, wheels: Path | None) -> None:
        runtime, layer = self._runtime, self._layer
        if runtime.log.exists() and runtime.log.stat().st_size > _LONGEST_LOG:
            runtime.log.unlink()
        previous = runtime.receipt(layer)
        runtime.withdraw(layer)
        for unfinished in runtime.cache.glob(".tmp*"):
            shutil.rmtree(unfinished, ignore_errors=True)
        if layer is Layer.BASE:
            self._make_environment()
            wanted = runtime.pinned(Layer.BASE) | runtime.pinned(Layer.TORCH) | {"noisescope"}
            if previous and (dropped := sorted(set(previous.packages) - wanted)):
                self._uv("Removing old packages", "pip", "uninstall", *self._target, *dropped)
        self._discard_damage()
        fresh = (time.time(), math.inf)  # uv checks what it unpacks, but not its cache.
        self._fetch(wheels)
        if self._discard_damage(fresh):
            # Installed files are links into the cache, so they may have shared their damage.
            shutil.rmtree(runtime.cache, ignore_errors=True)
            self._fetch(wheels)
            if broken := self._discard_damage(fresh):
                raise SetupError(
                    f"Files of {', '.join(sorted(broken))} are changed or removed as soon as they "
                    f"are written. A virus scanner may be doing that in {runtime.folder}."
                )
        self._prove()
        receipt = Receipt(runtime.fingerprint(layer), sorted(self._packages()), time.time())
        runtime.receipt_file(layer).write_text(json.dumps(asdict(receipt)), encoding="utf-8")
        if layer is Layer.TORCH or not self._torch_is_under_way():
            shutil.rmtree(runtime.cache, ignore_errors=True)

    @property
    def _target(self) -> list[str]:
        return ["--python", str(self._runtime.python)]

    def _packages(self) -> set[str]:
        """Torch's layer is all the rest, since each build brings libraries of its own."""
        installed = set(records(self._runtime.site))
        base = self._runtime.pinned(Layer.BASE) | {"noisescope"}
        return installed & base if self._layer is Layer.BASE else installed - base

    def _torch_is_under_way(self) -> bool:
        """Whether the cache holds the finished parts of a download that was cut short."""
        runtime = self._runtime
        return (runtime.folder / "torch.txt").exists() and not runtime.receipt(Layer.TORCH)

    def _make_environment(self) -> None:
        runtime = self._runtime
        if not runtime.site.is_dir():  # Whatever is there was made for another version of Python.
            shutil.rmtree(runtime.environment, ignore_errors=True)
        # On Windows this is pythonw.exe, and uv wants the one beside it.
        python = Path(sys.executable)
        python = python.with_name(python.name.replace("pythonw", "python"))
        flags = ["--allow-existing", "--no-project", "--python", str(python)]
        self._uv("Getting ready", "venv", *flags, str(runtime.environment))

    def _discard_damage(self, trusted: tuple[float, float] = (0, 0)) -> set[str]:
        """Remove each damaged package, so that uv sees it missing."""
        site, step = self._runtime.site, "Checking the files"
        broken = damaged(site, self._packages(), trusted, lambda: self._report(step, "", None))
        if broken:
            # This fails where the list of files is itself lost. uv then writes over what is left.
            self._try_uv(step, "pip", "uninstall", *self._target, *sorted(broken))
            for package, record in records(site).items():
                if package in broken:
                    shutil.rmtree(record)
        return broken

    def _fetch(self, wheels: Path | None) -> None:
        runtime = self._runtime
        shutil.copyfile(runtime.lock_file(Layer.BASE), runtime.folder / "base.txt")
        if self._layer is Layer.TORCH:
            shutil.copyfile(runtime.lock_file(Layer.TORCH), runtime.folder / "torch.txt")
            # With dependencies, because each build of torch pins its own CUDA libraries.
            wanted = ["--requirements", "torch.txt", "--constraints", "base.txt"]
        else:
            own = ["--offline", "--no-deps", "--no-cache", "--reinstall", str(runtime.wheel)]
            self._uv("Getting ready", "pip", "install", *self._target, *own)
            wanted = ["--requirements", "base.txt", "--no-deps", "--require-hashes"]
        command = ["pip", "install", *self._target, "--only-binary", ":all:", *wanted]

        if folder := wheels or sources.known_folder(runtime):
            flags = sources.folder_flags(folder)
            worked, output = self._try_uv("Installing from the folder", *command, *flags)
            if worked:
                sources.remember(runtime, folder)
                return
            if wheels:
                raise SetupError(causes.cause(output, runtime.folder, wheels))
        build = sources.torch_build() if self._layer is Layer.TORCH else "index"
        flags = [] if build == "index" else [f"--torch-backend={build}"]
        worked, output = self._try_uv("Finding the packages", *command, *flags)
        if not worked and build == "auto" and causes.is_unavailable(output):
            # The graphics driver is older than any build of this torch.
            worked, output = self._try_uv("Finding the packages", *command, "--torch-backend=cpu")
        if not worked:
            raise SetupError(causes.cause(output, runtime.folder, None))

    def _prove(self) -> None:
        name, runtime = _NAMES[self._layer], self._runtime
        worked, output = run_logged(
            [runtime.python, "-I", "-c", _PROOFS[self._layer]],
            runtime.log,
            lambda _: self._report(f"Starting {name} for the first time", "", None),
        )
        if not worked and "Visual C++" in output:
            raise SetupError(
                f"{name} needs Microsoft's Visual C++ Redistributable (x64). Install that from "
                "Microsoft's site, then try again."
            )
        if not worked:
            raise SetupError(
                f"{name} is installed, but does not start: {causes.last_line(output)}."
            )

    def _uv(self, step: str, *words: str) -> None:
        worked, output = self._try_uv(step, *words)
        if not worked:
            raise SetupError(causes.cause(output, self._runtime.folder, None))

    def _try_uv(self, step: str, *words: str) -> tuple[bool, str]:
        runtime, meter = self._runtime, Meter(self._runtime.cache)

        def watch(output: str) -> None:
            if reading := meter.read(output):
                self._report("Downloading", amount(*reading), meter.share)
            else:
                self._report("Installing" if "Downloaded" in output else step, "", None)

        # The system's certificates, because a company's network may sign with its own.
        always = ["--no-config", "--system-certs", "--no-python-downloads", "--color", "never"]
        command = [str(runtime.uv), *always, "--cache-dir", str(runtime.cache), *words]
        return run_logged(command, runtime.log, watch)
