"""What the slow checks share. Each file is one story, whose tests run in order."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture(scope="session")
def scratch(tmp_path_factory):
    """Gigabytes, deleted at the end."""
    folder = tmp_path_factory.mktemp("scratch")
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def build(scratch):
    def build(*words, checkout=ROOT, **variables):
        command = [
            sys.executable,
            checkout / "installers/build.py",
            *words,
            "--out",
            scratch / words[-1],
        ]
        return Path(subprocess.check_output(command, text=True, env=os.environ | variables).strip())

    return build


@pytest.fixture(scope="session")
def later_checkout(scratch):
    """Release 99.0, which needs one package more and one fewer."""
    checkout = scratch / "later"
    shutil.copytree(ROOT, checkout, ignore=shutil.ignore_patterns(".*", "dist", "__pycache__"))
    project = checkout / "pyproject.toml"
    lines = project.read_text().splitlines()
    project.write_text(
        "\n".join('version = "99.0"' if line.startswith("version =") else line for line in lines)
    )
    lock = checkout / "installers/locks/base.txt"
    pins = [
        pin
        for pin in lock.read_text().replace("\\\n", "").splitlines()
        if not pin.startswith("hf-xet")
    ]
    six = (
        "six==1.16.0 --hash=sha256:8abb2f1d86890a2dfb989f9a77cfcfd3e47c2a354b01111771326f8aa26e0254"
    )
    lock.write_text("\n".join([*pins, six]))
    return checkout


class Screen:
    def __init__(self, name, pictures):
        self.name, self.pictures = name, pictures

    def xdotool(self, *words):
        environment = os.environ | {"DISPLAY": self.name}
        return subprocess.run(
            ["xdotool", *words], env=environment, capture_output=True, text=True
        ).stdout

    def find(self, title):
        return next(
            iter(self.xdotool("search", "--onlyvisible", "--name", f"^{title}$").split()), None
        )

    def wait_for(self, title, seconds=150):
        self.wait_until(lambda: self.find(title), f"the window {title!r}", seconds)
        return self.find(title)

    def wait_until(self, condition, what, seconds=150):
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline:
                self.photograph("timed-out")
                pytest.fail(f"Waited in vain for {what}. See {self.pictures}")
            time.sleep(0.1)

    def press(self, title, *keys):
        window = self.wait_for(title)
        time.sleep(0.5)
        self.xdotool("windowactivate", "--sync", window, "key", *keys)

    def photograph(self, name):
        command = [
            "import",
            "-display",
            self.name,
            "-window",
            "root",
            self.pictures / f"{name}.png",
        ]
        subprocess.run(command, check=True)


@pytest.fixture(scope="session")
def screen(tmp_path_factory):
    """A virtual display with a window manager. Its pictures are kept, to be looked at."""
    number = next(n for n in range(21, 99) if not Path(f"/tmp/.X{n}-lock").exists())
    screen = Screen(f":{number}", tmp_path_factory.mktemp("pictures", numbered=False))
    print(f"Pictures are in {screen.pictures}")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        ["Xvfb", screen.name, "-screen", "0", "1280x800x24", "-dpi", "96", "-noreset"], **quiet
    ) as server:
        screen.wait_until(lambda: screen.xdotool("getdisplaygeometry"), "Xvfb")
        with subprocess.Popen(
            ["openbox"], env=os.environ | {"DISPLAY": screen.name}, **quiet
        ) as decorator:
            yield screen
            decorator.terminate()
        server.terminate()
