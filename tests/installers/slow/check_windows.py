"""The Windows installer under Wine, with no network. A recorder stands in for Python."""

import os
import re
import struct
import subprocess
import time
from pathlib import Path

import pytest
from PIL import Image

USER = "Zoë O Neil"


class Wine:
    def __init__(self, prefix, screen):
        names = {"WINEPREFIX": str(prefix), "USER": USER, "DISPLAY": screen.name, "LANG": "C.UTF-8"}
        quiet = {
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
        }
        self.environment = os.environ | names | quiet | {"UV_OFFLINE": "1", "LC_ALL": "C.UTF-8"}
        self.prefix, self.home = prefix, prefix / "drive_c/users" / USER
        self.program = self.home / "AppData/Local/Programs/Noisescope"
        self.runtime = self.home / "AppData/Local/noisescope/runtime"
        self.shortcut = (
            self.home / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Noisescope.lnk"
        )

    def start(self, *command):
        return subprocess.Popen(
            ["wine", *command],
            env=self.environment,
            stderr=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
        )

    def run(self, *command):
        return self.start(*command).wait(120)

    def settle(self):
        subprocess.run(["wineserver", "--wait"], env=self.environment, timeout=120)

    def registry(self):
        """The user's keys, once Wine has written them out."""
        self.settle()
        return (self.prefix / "user.reg").read_text()


@pytest.fixture(scope="module")
def wine(scratch, screen):
    wine = Wine(scratch / "wine", screen)
    assert wine.run("wineboot", "--init") == 0
    wine.settle()
    for folder in wine.home.iterdir():  # Wine links Documents and the like to the real home.
        if folder.is_symlink():
            folder.unlink()
            folder.mkdir()
    yield wine
    subprocess.run(["wineserver", "--kill"], env=wine.environment)


@pytest.fixture(scope="module")
def python(wine, tmp_path_factory):
    key = re.search(r"cpython-[\w.-]+", (wine.program / "bin/noisescope.cmd").read_text())[0]
    folder = wine.runtime / "python" / key
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("python.exe", "pythonw.exe"):
        subprocess.run(
            ["makensis", "-V1", f"-DOUT={folder / name}", Path(__file__).with_name("recorder.nsi")],
            check=True,
        )
    return folder


def test_it_installs_for_one_user_with_two_presses_of_enter(wine, build, screen):
    installer = build("windows")
    print(f"{installer.stat().st_size / 1e6:.1f} MB")
    process = wine.start(installer)
    screen.wait_for("Noisescope Setup *")
    time.sleep(1)
    screen.photograph("windows-welcome")
    screen.press("Noisescope Setup *", "Return")
    screen.wait_until(wine.shortcut.exists, "the shortcut")
    time.sleep(3)
    screen.photograph("windows-finish")
    screen.press("Noisescope Setup *", "space", "Return")  # Without starting it.
    assert process.wait(30) == 0
    registry = wine.registry()
    assert '"DisplayName"="Noisescope"' in registry
    assert "Noisescope" not in (wine.prefix / "system.reg").read_text().replace(installer.name, "")
    with Image.open(wine.program / "noisescope.ico") as icon:
        assert {(16, 16), (256, 256)} <= icon.info["sizes"]


def test_the_launcher_is_a_program_without_a_console(wine):
    image = (wine.program / "Noisescope.exe").read_bytes()
    (header,) = struct.unpack_from("<I", image, 0x3C)
    assert struct.unpack_from("<H", image, header + 92) == (2,)  # The graphical subsystem.


def test_when_python_cannot_be_had_the_launcher_says_so(wine, screen):
    process = wine.start(wine.program / "Noisescope.exe")
    log = wine.runtime / "setup.log"
    screen.wait_until(log.exists, "uv's failure")
    time.sleep(3)
    screen.photograph("windows-no-python")
    assert process.poll() is None
    screen.xdotool("key", "Escape")
    assert process.wait(30) == 1
    assert "Getting Python" in log.read_text(errors="replace")


def test_the_shortcut_and_a_workspace_both_start_setup(wine, python, screen):
    workspace = wine.home / "Documents/mon été.noisescope"
    workspace.write_text("mine")
    home, started = rf"C:\users\{USER}", python / "started.txt"
    # Wine's shell reads no user's file types, so the registered command is run as Windows would.
    registry = wine.registry()
    assert re.search(r'Classes\\\\\.noisescope\][^[]*@="Noisescope.Workspace"', registry)
    written = re.search(r'Workspace\\\\shell\\\\open\\\\command\][^[]*@="(.*)"', registry)[1]
    registered = written.encode().decode("unicode_escape")
    program = re.fullmatch(r'"(.+)" "%1"', registered)[1]
    file = rf"{home}\Documents\{workspace.name}"
    for words, passed in ((("start", "/unix", wine.shortcut), ""), ((program, file), f'"{file}"')):
        started.unlink(missing_ok=True)
        wine.run(*words)
        wine.settle()
        command, runtime = started.read_text("utf-16-le").split("\n")
        assert command.strip().endswith(
            rf'-I "{home}\AppData\Local\Programs\Noisescope\setup.pyz" {passed}'.strip()
        )
        assert runtime == rf"{home}\AppData\Local\noisescope\runtime"


def test_an_upgrade_waits_for_the_window_to_close_then_replaces_it(
    wine, python, build, later_checkout, screen
):
    later = build("windows", checkout=later_checkout)
    (python / "hold").touch()
    (python / "started.txt").unlink()
    running = wine.start(wine.program / "Noisescope.exe")
    screen.wait_until((python / "started.txt").exists, "the start")
    assert wine.run(later, "/S") == 3
    (python / "hold").unlink()
    assert running.wait(30) == 0
    assert wine.run(later, "/S") == 0
    assert [wheel.name for wheel in wine.program.glob("*.whl")] == [
        "noisescope-99.0-py3-none-any.whl"
    ]
    assert '"DisplayVersion"="99.0"' in wine.registry()
    assert (python / "python.exe").exists()


def test_removal_leaves_only_the_users_files(wine):
    settings = wine.runtime.with_name("readings.json")
    settings.write_text("{}")
    assert wine.run(wine.program / "Uninstall.exe", "/S") == 0
    assert "noisescope" not in wine.registry().lower()
    assert not wine.program.exists()
    assert not wine.shortcut.exists()
    assert list(settings.parent.iterdir()) == [settings]
    assert (wine.home / "Documents/mon été.noisescope").read_text() == "mine"
