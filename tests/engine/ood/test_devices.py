from dataclasses import replace

import pytest
import torch

from noisescope.engine.errors import InputError
from noisescope.engine.ood import evaluate
from noisescope.engine.ood.data.request import example_request
from noisescope.engine.ood.detectors import DETECTORS
from noisescope.engine.ood.torch_backend import device, forward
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
    there, here = (evaluate(replace(each, detectors=tuple(DETECTORS))) for each in (lazy, folders))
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
    request = replace(folders, cache=False, detectors=tuple(DETECTORS))
    one, other = (scores(evaluate(replace(request, batch_size=size))) for size in (7, 256))
    assert (abs(one - other).max(axis=1) <= 1e-4 * abs(one).max(axis=1)).all()


@pytest.mark.gpu
def test_a_gpu_agrees_with_the_cpu():
    if device.choose_device("auto").type == "cpu":
        pytest.skip("there is no CUDA or MPS device")
    request = replace(example_request(), detectors=tuple(DETECTORS), cache=False)
    on_gpu, on_cpu = (evaluate(replace(request, device=name)) for name in ("auto", "cpu"))
    assert figures(on_gpu) == pytest.approx(figures(on_cpu), abs=2e-3)
