import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from noisescope.app.main import main
from noisescope.engine.errors import InputError
from noisescope.engine.ood import evaluate
from noisescope.engine.ood.data.outputs import PatchBank
from noisescope.engine.ood.detectors import DETECTORS
from noisescope.engine.ood.reports import doctor
from noisescope.engine.ood.torch_backend import device, features, forward
from noisescope.engine.ood.torch_backend.loading import load
from noisescope.engine.ood.torch_backend.patches import FeatureMaps, PlacedBank
from noisescope.engine.ood.training.settings import TrainingSettings
from noisescope.engine.ood.training.train import train
from noisescope.engine.progress import UNWATCHED
from support.ood import figures, scores


@pytest.mark.parametrize(
    ("cuda", "mps", "chosen"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")]
)
def test_the_order_of_devices(monkeypatch, cuda, mps, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    monkeypatch.setattr(device, "problem_with", lambda name: None)
    assert device.choose_device("auto").type == chosen
    if not cuda:
        with pytest.raises(InputError, match="no CUDA device"):
            device.choose_device("cuda")


def test_everything_is_placed_on_a_second_device(folders, lazy):
    keys = tuple(DETECTORS)[:-1]  # The patches have a test of their own.
    there, here = (evaluate(replace(each, detectors=keys)) for each in (lazy, folders))
    assert there.device == "LAZY"
    assert figures(there) == pytest.approx(figures(here), abs=1e-3)


@pytest.mark.parametrize(("room", "ends_on"), [(40, "LAZY"), (0, "CPU")])
def test_short_of_memory_it_halves_the_batch_then_takes_the_cpu(
    lazy, expected, monkeypatch, room, ends_on
):
    def ask(module, batch, *rest, ask=forward.ask):
        if batch.device.type == "lazy" and len(batch) > room:
            raise torch.OutOfMemoryError
        return ask(module, batch, *rest)

    monkeypatch.setattr(forward, "ask", ask)
    evaluation = evaluate(lazy)
    assert evaluation.device == ends_on
    assert any("ran out of memory" in each for each in evaluation.warnings) == (ends_on == "CPU")
    assert figures(evaluation) == pytest.approx(expected, abs=1e-3)


def test_results_do_not_depend_on_the_batch_size(folders):
    request = replace(folders, cache=False, detectors=tuple(DETECTORS)[:-1])
    one, other = (scores(evaluate(replace(request, batch_size=size))) for size in (7, 256))
    assert (abs(one - other).max(axis=1) <= 1e-4 * abs(one).max(axis=1)).all()


OLD_CARD = """CUDA error: no kernel image is available for execution on the device
CUDA kernel errors might be asynchronously reported at some other API call.
For debugging consider passing CUDA_LAUNCH_BLOCKING=1"""


@pytest.fixture
def old_card(monkeypatch):
    def fail(where):
        raise RuntimeError(OLD_CARD)

    monkeypatch.setattr(device, "_reported", lambda: ["cuda"])
    monkeypatch.setattr(device, "try_out", fail)
    monkeypatch.setattr(device, "problem_with", device.problem_with.__wrapped__)
    monkeypatch.setattr(load, "_last", {})


def test_a_card_without_kernels_is_passed_over_with_its_cause(old_card, folders):
    request = replace(folders, cache=False, detectors=("msp",))
    found = evaluate(request)
    assert (found.device, "no kernel image" in found.warnings[0]) == ("CPU", True)
    with pytest.raises(InputError, match=r"CUDA cannot be used \(CUDA error: no kernel image"):
        evaluate(replace(request, device="cuda"))


@pytest.mark.parametrize(
    ("said", "is_a_fault"),
    [
        ("The NVIDIA driver on your system is too old (found version 12040)", True),
        ("Found no NVIDIA driver on your system", False),
    ],
)
def test_a_card_that_its_driver_hides_is_named(monkeypatch, said, is_a_fault):
    def init():
        raise RuntimeError(f"{said}. Please check your driver at this long address.")

    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "init", init)
    monkeypatch.setattr(device, "_why_no_cuda", device._why_no_cuda.__wrapped__)
    monkeypatch.setattr(doctor, "_checks", lambda *_: [])
    assert device.passed_over("auto") == f"CUDA cannot be used ({said})" * is_a_fault
    found = doctor.diagnose()
    assert (found.passed, found.facts["CUDA"]) == (not is_a_fault, said)


def test_pooling_that_a_device_gets_wrong_in_silence_fails_there(monkeypatch):
    monkeypatch.setattr(features, "POOLS_WRONGLY", {"cpu"})
    pool = torch.nn.Sequential(torch.nn.AdaptiveMaxPool2d(3), torch.nn.Flatten())
    assert features.ask(pool, torch.ones(2, 1, 6, 6), UNWATCHED).output.shape == (2, 9)
    with pytest.raises(NotImplementedError, match="divide evenly"):
        features.ask(pool, torch.ones(2, 1, 5, 5), UNWATCHED)


def test_the_trial_of_a_device_passes_on_working_ones(lazy):
    assert [device.problem_with(name) for name in ("cpu", "lazy")] == [None, None]
    assert "meta" in device.problem_with("meta")


def test_an_operation_that_the_device_lacks_moves_a_run_and_training_to_the_cpu(
    lazy, expected, monkeypatch
):
    def pool(self, maps):
        if maps.device.type == "lazy":
            raise RuntimeError("Adaptive pool MPS: input sizes must be divisible by output sizes.")
        return maps.mean((2, 3), keepdim=True)

    monkeypatch.setattr(torch.nn.AdaptiveAvgPool2d, "forward", pool)
    found = evaluate(lazy)
    assert (found.device, figures(found)) == ("CPU", pytest.approx(expected, abs=1e-3))
    assert "must be divisible by output sizes), so the model ran on the CPU" in found.warnings[0]
    trained = train(TrainingSettings("classifier", lazy, epochs=1))
    assert (trained.device, "must be divisible" in trained.notes[-1]) == ("CPU", True)


def test_two_threads_never_use_such_a_device_at_once(folders, net, monkeypatch, tmp_path):
    inside, crowded = threading.Semaphore(), []

    def ask(*given, ask=forward.ask):
        crowded.append(not inside.acquire(blocking=False))
        time.sleep(0.005)
        inside.release()
        return ask(*given)

    monkeypatch.setattr(forward, "ask", ask)
    monkeypatch.setattr(device, "ONE_THREAD_ONLY", {"cpu"})
    torch.save(net, tmp_path / "net.pt")
    one = replace(folders, cache=False, detectors=("msp",), batch_size=8)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(evaluate, [one, replace(one, model=str(tmp_path / "net.pt"), trust=True)]))
    assert (len(crowded) > 60, any(crowded)) == (True, False)


@pytest.mark.parametrize(
    "error",
    [
        MemoryError(),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
        RuntimeError("cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED"),
        RuntimeError("MPS backend out of memory (MPS allocated: 0 bytes)"),
        RuntimeError("Invalid buffer size: 18.00 GB"),
        RuntimeError("DefaultCPUAllocator: not enough memory: you tried to allocate 9 bytes."),
        RuntimeError("std::bad_alloc"),
    ],
)
def test_the_wordings_of_running_out_of_memory(error):
    assert (device.out_of_memory(error), device.out_of_memory(RuntimeError(OLD_CARD))) == (
        True,
        False,
    )


@pytest.mark.parametrize(("gigabytes", "images"), [(0.2, 8), (6, 59), (80, 256)])
def test_batches_grow_with_a_cards_free_memory(monkeypatch, gigabytes, images):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (int(gigabytes * 1e9), 0))
    assert device.batch_pixels(torch.device("cuda")) // 224**2 == images


def test_patches_are_compared_on_the_models_device():
    maps, meta = FeatureMaps(), torch.device("meta")
    for side in (16, 8):
        maps.add_convolution(given := torch.zeros(2, 5, side, side, device=meta), given)
    bank = PlacedBank(PatchBank(np.zeros((9, 10), np.float16), np.zeros(9, np.uint64)), meta)
    distances = bank.distances(maps.patches(64), [1, 2])
    assert (distances.device, distances.shape) == (meta, (2, 64))


def test_an_image_is_not_compared_with_its_own_patches():
    owners = np.array([2**63 + 1, 2**63 + 2], np.uint64)
    bank = PlacedBank(PatchBank(np.array([[0], [3]], np.float16), owners), device.CPU)
    assert bank.distances(torch.zeros(2, 1, 1, 1), [2**63 + 1, 5]).tolist() == [[3], [0]]


@pytest.fixture
def brief(folders, monkeypatch):
    monkeypatch.setattr(doctor, "example_request", lambda: replace(folders, batch_size=15))
    monkeypatch.setattr(doctor, "_DETECTORS", ("msp", "mahalanobis"))


def test_the_doctor_compares_a_second_device_with_the_cpu(lazy, brief, monkeypatch):
    def train(settings):  # Training on the lazy device takes long, and has a test of its own.
        return SimpleNamespace(device=settings.request.device.upper(), notes=(), history=history)

    history = SimpleNamespace(losses={"Classes": np.ones(5)})
    monkeypatch.setattr(doctor, "train", lambda settings, _: train(settings))
    found = doctor.diagnose("lazy")
    assert found.text.startswith("Models run and train on the GPU, and give the CPU's answers.")
    assert [[*check.seconds] for check in found.checks] == [["LAZY", "CPU"]] * 2

    def askew(module, batch, *rest, ask=forward.ask):
        return ask(module, batch + 0.3 * (batch.device.type == "lazy"), *rest)

    monkeypatch.setattr(forward, "ask", askew)
    monkeypatch.setattr(doctor, "train", None)
    assert [(c.passed, bool(c.gap)) for c in doctor.diagnose("lazy").checks] == [
        (False, True),
        (False, False),
    ]


def test_the_doctor_names_a_card_that_cannot_be_used(old_card, brief, capsys):
    assert main(["doctor", "--json"]) == 0
    said = json.loads(capsys.readouterr().out)
    assert [check["passed"] for check in said["checks"]] == [False, True, True]
    assert (said["passed"], said["facts"]["torch"]) == (False, torch.__version__.partition("+")[0])
    assert "no kernel image" in said["facts"]["CUDA"]
