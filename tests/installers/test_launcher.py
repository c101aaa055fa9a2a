"""The launcher's decisions, with pip and the package manager replaced by recorders."""

import importlib
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).resolve().parents[2]

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they imitate a Linux system")


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "installers")
    return importlib.import_module


@pytest.fixture
def checkout(load, tmp_path, monkeypatch):
    environment, site = load("environment"), tmp_path / ".venv/lib/python3/site-packages"
    state = SimpleNamespace(
        installs=[], fail=False, record=site / "numpy-2.dist-info", root=tmp_path
    )
    shutil.copy(ROOT / "pyproject.toml", tmp_path)

    def call(command, **_):
        if "venv" in command:
            (tmp_path / ".venv/bin").mkdir(parents=True, exist_ok=True)
            (tmp_path / ".venv/bin/python").touch()
            return 0
        state.installs.append((command[-1], state.record.exists()))
        state.record.mkdir(parents=True, exist_ok=True)
        if not state.fail:
            (state.record / "INSTALLER").touch()
            (tmp_path / ".dev").mkdir(exist_ok=True)
        return int(state.fail)

    monkeypatch.setattr(subprocess, "call", call)
    monkeypatch.setattr(environment, "_has_pip", Path.exists)
    state.prepare = lambda tests=False: environment.prepare(tmp_path, with_tests=tests)
    state.error = environment.InstallError
    return state


def test_nothing_is_installed_twice(checkout):
    for tests in (False, False, True, True, False):
        checkout.prepare(tests)
    assert [target for target, _ in checkout.installs] == [".", ".[dev]"]


def test_new_requirements_or_a_lost_package_install_again(checkout):
    checkout.prepare()
    project = checkout.root / "pyproject.toml"
    project.write_text(project.read_text().replace("numpy>=2.0", "numpy>=2.1"))
    checkout.prepare()
    shutil.rmtree(checkout.record)
    checkout.prepare()
    assert len(checkout.installs) == 3


def test_a_half_installed_package_is_forgotten_and_installed_again(checkout):
    checkout.fail = True
    with pytest.raises(checkout.error, match="run the same command again"):
        checkout.prepare()
    checkout.fail = False
    checkout.prepare()
    assert checkout.installs == [(".", False), (".", False)]


@pytest.mark.parametrize(
    ("user", "agrees", "prefix"), [(0, False, []), (1000, True, ["sudo"]), (1000, False, None)]
)
def test_system_libraries_as_root_after_asking_or_by_hand(
    load, monkeypatch, capsys, user, agrees, prefix
):
    system, calls = load("system_packages"), []
    monkeypatch.setattr(system, "_loads", lambda library: library != "libxcb-cursor.so.0")
    monkeypatch.setattr(system, "_user_agrees", lambda: agrees)
    monkeypatch.setattr(shutil, "which", lambda name: name == "apt-get")
    monkeypatch.setattr("os.geteuid", lambda: user)
    monkeypatch.setattr(subprocess, "call", lambda command, **_: calls.append(command) or 0)
    assert system.ensure_qt_libraries(on_screen=False)
    assert system.ensure_qt_libraries(on_screen=True) == (prefix is not None)
    assert calls[1:] == (
        [] if prefix is None else [[*prefix, "apt-get", "install", "-y", "libxcb-cursor0"]]
    )
    assert "apt-get install -y libxcb-cursor0" in capsys.readouterr().err
