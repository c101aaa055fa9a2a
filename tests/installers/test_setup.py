"""The first launch's decisions, with a recorder for uv. slow/ runs the real one."""

import base64
import hashlib
import importlib
import os
import sys
import time
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[2]
UV = """#!/bin/sh
echo "$*" >> calls
echo $$ > pid
case "$*" in
*"$REFUSE"*) echo "$REASON"; exit 1 ;;
*"$STALL"*) echo "Downloading torch (3.0GiB)"; exec sleep 30 ;;
esac
"""
NO_BUILD = "error: No solution found when resolving dependencies\n  cause: Because there is no version of torch==9 and you"

needs_sh = pytest.mark.skipif(os.name != "posix", reason="the recorder is a shell script")


@pytest.fixture
def setup(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "installers")
    names = ("causes", "damage", "entry", "installation", "meter", "reports", "runtime", "sources")
    return SimpleNamespace(
        **{name: importlib.import_module(f"noisescope_setup.{name}") for name in names}
    )


def add_package(site, name):
    file, content = site / name / "core.py", b"answer = 42\n"
    file.parent.mkdir(parents=True)
    file.write_bytes(content)
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
    (site / f"{name}-1.dist-info").mkdir()
    record = f"{name}/core.py,sha256={digest},{len(content)}\n{name}-1.dist-info/RECORD,,\n"
    (site / f"{name}-1.dist-info/RECORD").write_text(record)
    return file


@pytest.fixture
def machine(setup, tmp_path, monkeypatch):
    runtime = setup.runtime.Runtime(tmp_path, tmp_path / "Zoë's runtime")
    for name, text in {
        "base.txt": "numpy==1\n",
        "torch.txt": "torch==1\n",
        "noisescope-1.whl": "1",
    }.items():
        (tmp_path / name).write_text(text)
    for name in ("numpy", "torch"):
        add_package(runtime.site, name)
    (runtime.environment / "pyvenv.cfg").write_text("home")
    for program, text in ((runtime.uv, UV), (runtime.python, "#!/bin/sh\n")):
        program.parent.mkdir(exist_ok=True)
        program.write_text(text)
        program.chmod(0o755)
    for name, value in {
        "REFUSE": "nothing!",
        "STALL": "nothing!",
        "NOISESCOPE_TORCH": "",
        "NOISESCOPE_WHEELS": "",
    }.items():
        monkeypatch.setenv(name, value)

    def install(layer, wheels=None, report=lambda *_: None):
        setup.installation.install(runtime, setup.runtime.Layer(layer), wheels, report)
        return (runtime.folder / "calls").read_text().splitlines()

    def ready(layer):
        return setup.installation.is_ready(runtime, setup.runtime.Layer(layer))

    return SimpleNamespace(runtime=runtime, install=install, ready=ready)


def test_the_lock_files_meet_every_requirement():
    """If this fails, run: .venv/bin/python installers/build.py locks"""
    pins = {}
    for layer in ("base", "torch"):
        for line in (ROOT / f"installers/locks/{layer}.txt").read_text().splitlines():
            name, _, rest = line.partition("==")
            pins[name] = (layer, rest.partition(" ")[0])
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for wanted in map(Requirement, project["dependencies"]):
        layer, version = pins[canonicalize_name(wanted.name)]
        assert version in wanted.specifier
        runs_models = wanted.name.startswith(("torch", "timm", "transformers", "onnx"))
        assert (layer == "torch") == runs_models


@pytest.mark.parametrize(
    "harm",
    [
        Path.unlink,
        lambda file: file.write_bytes(b""),
        lambda file: file.write_bytes(b"answer = 43\n"),
        lambda file: (file.parents[1] / "a_b-1.dist-info/RECORD").write_bytes(b""),
        lambda file: (file.parents[1] / "a_b-1.dist-info/RECORD").write_bytes(b"\0\xff"),
        lambda file: (file.parents[1] / "a_b-1.dist-info").rename(file.with_name("gone")),
    ],
    ids=["deleted", "emptied", "changed", "no list", "garbled list", "no record"],
)
def test_only_the_harmed_package_is_damaged(setup, tmp_path, harm):
    file, _ = add_package(tmp_path, "a_b"), add_package(tmp_path, "c")
    assert setup.damage.damaged(tmp_path, ["a-b", "c"]) == set()
    harm(file)
    assert setup.damage.damaged(tmp_path, ["a-b", "c"], (0, time.time() - 60)) == {"a-b"}


def test_the_meter_moves_within_one_download_and_never_back(setup, tmp_path, monkeypatch):
    monkeypatch.setattr(setup.meter, "_SECONDS_BETWEEN_WALKS", 0)
    meter, output = setup.meter.Meter(tmp_path), "Downloading a (1.0MiB)\nDownloading b (3.0MiB)\n"
    assert meter.read("Resolved 2 packages") is None
    monkeypatch.setattr(setup.meter, "_SECONDS_TO_SETTLE", 1e6)
    assert meter.read("Downloading a (1.0MiB)\n") is None
    monkeypatch.setattr(setup.meter, "_SECONDS_TO_SETTLE", 0)
    assert meter.read(output) == (0, 4 * 2**20)
    (tmp_path / ".tmp1").mkdir()
    (tmp_path / ".tmp1/part").write_bytes(bytes(2**20))
    part_way = meter.read(output)[0]
    assert 0 < part_way < 2**20
    (tmp_path / ".tmp1/part").unlink()
    assert meter.read(output)[0] == part_way
    assert meter.read(output + " Downloaded b\n")[0] == 3 * 2**20
    late = meter.read(output + " Downloaded b\nDownloading c (4.0MiB)\n")
    assert (late, meter.share) == ((3 * 2**20, 8 * 2**20), 0.75)
    assert meter.read(output + " Downloaded b\n Downloaded a\n") is None


@pytest.mark.parametrize(
    ("output", "words"),
    [
        (
            "error: Failed to fetch\n  cause: Connection refused (os error 111)",
            "could not be reached",
        ),
        ("error: Failed to fetch\n  cause: invalid peer certificate: UnknownIssuer", "certificate"),
        (
            "error: Failed to download\n  cause: No space left on device (os error 28)",
            "disk is full",
        ),
        ("error: Failed to download\n  cause: Hash mismatch for `numpy==2`", "arrived damaged"),
        (
            "error: Failed to install: networkx\n  cause: Accès refusé. (os error 5)",
            "could not be written",
        ),
        ("Downloading networkx (2MiB)\nerror: Odd\n  cause: a new kind", "stopped: a new kind."),
        (NO_BUILD, "no build of torch==9"),
    ],
)
def test_a_failure_is_put_in_plain_words(setup, output, words):
    assert words in setup.causes.cause(output, Path("here"), None)


@needs_sh
def test_a_new_release_outdates_the_base_but_not_torch(machine):
    calls = machine.install("base")
    assert "--no-deps --require-hashes" in calls[-1]
    assert not [call for call in calls if "torch.txt" in call]
    assert (machine.ready("base"), machine.ready("torch")) == (True, False)
    assert machine.install("torch") == machine.install("torch")
    machine.runtime.wheel.write_text("2")
    assert (machine.ready("base"), machine.ready("torch")) == (False, True)


@needs_sh
@pytest.mark.parametrize(
    ("system", "driver", "refused", "builds", "size"),
    [
        ("linux", None, "nothing!", ["cpu"], "0.2 GB"),
        ("linux", "nvidia-smi", "nothing!", ["auto"], "3 GB"),
        ("linux", "nvidia-smi", "=auto", ["auto", "cpu"], "3 GB"),
        ("darwin", None, "nothing!", [""], "0.2 GB"),
    ],
)
def test_torch_suits_the_computer(
    setup, machine, monkeypatch, system, driver, refused, builds, size
):
    monkeypatch.setattr(setup.sources, "sys", SimpleNamespace(platform=system))
    monkeypatch.setattr(setup.sources, "shutil", SimpleNamespace(which=lambda name: name == driver))
    monkeypatch.setenv("REFUSE", refused)
    monkeypatch.setenv("REASON", NO_BUILD)
    assert [call.partition("--torch-backend=")[2] for call in machine.install("torch")] == builds
    assert size in setup.sources.torch_size()


@needs_sh
def test_a_chosen_folder_is_the_only_source_and_a_remembered_one_is_the_first(
    setup, machine, monkeypatch, tmp_path
):
    with pytest.raises(setup.reports.SetupError, match="was not found"):
        machine.install("base", tmp_path / "absent")
    assert "--offline --no-index" in machine.install("base", tmp_path)[-1]
    monkeypatch.setenv("REFUSE", "--no-index")
    monkeypatch.setenv("REASON", NO_BUILD)
    with pytest.raises(setup.reports.SetupError, match="does not hold torch==9"):
        machine.install("torch", tmp_path)
    assert ["--no-index" in call for call in machine.install("torch")[-3:]] == [True, True, False]


@needs_sh
def test_cancelling_stops_uv_and_leaves_torch_refused(setup, machine, monkeypatch):
    def report(step, detail, share):
        if detail == "0.00 of 3.22 GB":
            raise BrokenPipeError

    monkeypatch.setenv("STALL", "torch.txt")
    with pytest.raises(BrokenPipeError):
        machine.install("torch", report=report)
    with pytest.raises(ProcessLookupError):
        os.kill(int((machine.runtime.folder / "pid").read_text()), 0)
    gate = setup.entry.TorchGate(machine.runtime, "Press it")
    with pytest.raises(ImportError, match=r"downloaded yet\. Press it"):
        gate.find_spec("torch", None).loader.exec_module(sys)
    monkeypatch.setenv("STALL", "nothing!")
    machine.install("torch")
    assert gate.find_spec("torch", None) is None


@needs_sh
def test_a_layer_that_does_not_import_gets_no_receipt(setup, machine):
    machine.runtime.python.write_text("#!/bin/sh\necho 'OSError: msvcp140.dll is missing'; exit 1")
    with pytest.raises(setup.reports.SetupError, match=r"does not start: OSError: msvcp140\.dll"):
        machine.install("torch")
    assert not machine.ready("torch")
