"""What can only be seen from outside: start-up, imports and exit."""

import os
import shutil
import subprocess
import sys

import pytest

from noisescope.engine.ood.data.request import example_request

# Runs the real `main`, and calls `act(window)` once the window is up.
SCRIPT = """
import sys, time
from PySide6.QtCore import QTimer
from noisescope.app import main
from noisescope.app.shell import launch

def show(window, shown=launch.Window.show):
    shown(window)
    QTimer.singleShot(0, lambda: (window.complete(), act(window)))

launch.Window.show = show
{}
sys.exit(main.main([]))
"""


@pytest.fixture
def python(tmp_path):
    def run(*words, **changes):
        homes = {name: str(tmp_path) for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME")}
        environment = {k: v for k, v in (os.environ | homes | changes).items() if v is not None}
        return subprocess.run(
            [sys.executable, *map(str, words)],
            env=environment,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=120,
        )

    return run


def test_start_up_and_the_first_two_tabs_do_not_import_torch(python):
    act = """
def act(window):
    window.tabs.select(1)
    window.judges.history_changed.connect(lambda: (print("torch" in sys.modules), window.close()))
"""
    result = python("-c", SCRIPT.format(act))
    assert (result.returncode, result.stdout) == (0, "False\n")


@pytest.mark.parametrize(
    "start",
    [
        "window.ood.commands.run(); window.ood.state.lane.progressed.connect(lambda text, done: 'Running' in text and done and window.close())",
        "window.ood.commands.run(); QTimer.singleShot(200, window.close)",
        "window.ood.state.lane.replace(lambda progress: time.sleep(600), print, print); window.close()",
    ],
    ids=["while the model runs", "while torch is imported", "while a job is stuck"],
)
def test_closing_mid_job_exits_cleanly(python, start, monkeypatch, tmp_path):
    monkeypatch.setenv("NOISESCOPE_CACHE", str(tmp_path))
    result = python("-c", SCRIPT.format(f"def act(window): {start}"))
    assert result.returncode == 0
    assert [line for line in result.stderr.splitlines() if "propagateSizeHints" not in line] == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_without_a_display_it_points_to_the_subcommands(python):
    result = python(
        "-m", "noisescope.app", DISPLAY=None, WAYLAND_DISPLAY=None, QT_QPA_PLATFORM=None
    )
    assert result.returncode == 2
    assert "no display" in result.stderr
    assert "noisescope rank" in result.stderr


@pytest.mark.skipif(not shutil.which("Xvfb"), reason="it needs Xvfb, for a display to take away")
def test_it_ends_when_the_display_goes_away_though_an_exit_handler_would_hang(python):
    server = subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, text=True)
    act = f"""
def act(window):
    import ctypes, os
    libc = ctypes.CDLL(None)
    libc.on_exit(libc.pause, None)
    os.kill({server.pid}, 15)
"""
    try:
        display = f":{server.stdout.readline().strip()}"
        result = python("-c", SCRIPT.format(act), DISPLAY=display, QT_QPA_PLATFORM="xcb")
    finally:
        server.terminate()
        server.communicate()
    if "lacks a system library" in result.stderr:
        pytest.skip("Qt lacks the libraries for X11")
    assert (result.returncode, "connection broke" in result.stderr) == (1, True)


def test_without_torch_and_qt_only_the_ood_command_is_lost(python, write):
    script = """
import sys

class Absent:
    def find_spec(name, *_):
        if name in ("torch", "PySide6"):
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, Absent)
from noisescope.app.main import main
sys.exit(main())
"""
    example = example_request()
    ranked = python(
        "-c",
        script,
        "rank",
        write("winner,loser\nZoë,B\n"),
        LC_ALL="C",
        PYTHONUTF8="0",
        PYTHONCOERCECLOCALE="0",
    )
    failed = python(
        "-c",
        script,
        "ood",
        example.model,
        "--no-cache",
        "--id",
        example.familiar,
        "--ood",
        *example.unfamiliar,
    )
    assert (ranked.returncode, failed.returncode) == (0, 2)
    assert "needs PyTorch" in failed.stderr


def test_an_audit_survives_torch_being_half_imported_on_another_thread(python):
    script = """
import sys, types
import noisescope.engine.ood.torch_backend
sys.modules["torch"] = types.ModuleType("torch")
from noisescope.engine.ranking.audit.model_comparison import compare_models
from noisescope.engine.ranking import audit_votes
from noisescope.engine.ranking.simulation import CrowdSettings, simulate
votes = simulate(CrowdSettings()).votes
compare_models(audit_votes(votes).votes, held_out=False)
"""
    result = python("-c", script)
    assert (result.returncode, result.stderr) == (0, "")
