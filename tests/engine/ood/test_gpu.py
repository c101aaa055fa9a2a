"""A real GPU beside the CPU. Each test makes sure that its work did not fall back to the CPU."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch

from noisescope.engine.ood import Request, evaluate, screen
from noisescope.engine.ood.data.request import example_request
from noisescope.engine.ood.detectors import DETECTORS
from noisescope.engine.ood.reports.doctor import diagnose
from noisescope.engine.ood.torch_backend.device import CPU, choose_device, describe
from noisescope.engine.ood.torch_backend.loading import load
from noisescope.engine.ood.torch_backend.training import loop
from noisescope.engine.ood.training.methods import METHODS
from noisescope.engine.ood.training.one_class import benchmark
from noisescope.engine.ood.training.settings import OUTLIERS, TrainingSettings
from noisescope.engine.ood.training.train import train
from noisescope.engine.ood.training.trial import try_out
from support.ood import figures, good_and_new, scores, small_sets

pytestmark = pytest.mark.gpu

WAYS_TO_TRAIN = [
    *({"method": key} for key in METHODS if key not in ("generated-outliers", "one-class")),
    *({"method": "generated-outliers", "outliers": kind} for kind in OUTLIERS),
]


@pytest.fixture(scope="module", autouse=True)
def gpu():
    if (device := choose_device("auto")) == CPU:
        pytest.skip("there is no CUDA or MPS device")
    return device


@pytest.fixture
def fresh(folders):
    return replace(folders, cache=False, trust=True)


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    return small_sets(tmp_path_factory.mktemp("gpu"))


@pytest.fixture(scope="module")
def small(sets):
    given = sets["garments"], (sets["digits"],), sets["training-garments"]
    return Request(example_request().model, *given, cache=False)


def gaps(one, other):
    """By detector: the gap in score that 99% of images stay within, in the scores' own sd."""
    spread = scores(other).std(axis=1)
    largest = np.quantile(abs(scores(one) - scores(other)), 0.99, axis=1)
    return dict(zip(figures(one), largest / spread, strict=True))


def test_every_detector_gives_the_cpus_scores(gpu):
    request = replace(example_request(), detectors=tuple(DETECTORS), cache=False)
    there, here = (evaluate(replace(request, device=name)) for name in ("auto", "cpu"))
    assert (there.device, there.warnings) == (describe(gpu), here.warnings)
    assert figures(there) == pytest.approx(figures(here), abs=2e-3)
    assert gaps(there, here) == pytest.approx(dict.fromkeys(figures(here), 0), abs=0.01)


def test_scores_do_not_depend_on_the_batch(gpu, fresh):
    one, other = (evaluate(replace(fresh, batch_size=size)) for size in (7, 256))
    assert one.device == other.device == describe(gpu)
    assert max(gaps(one, other).values()) < 1e-3


@pytest.mark.parametrize("key", ["knn", "mahalanobis", "odin", "patches"])
def test_a_detector_saved_on_the_gpu_flags_the_same_images_on_the_cpu(gpu, tmp_path, key):
    good, new = good_and_new(tmp_path)
    there = screen(Request(example_request().model, good, detectors=(key,), cache=False), new)
    there.saved_detector().save(tmp_path / "d.npz")
    here = screen(Request(str(tmp_path / "d.npz"), device="cpu", cache=False), new)
    assert (there.device, here.device) == (describe(gpu), "CPU")
    flags = [{each.file: each.unfamiliar for each in found.verdicts} for found in (there, here)]
    assert flags[0] == flags[1]


def _traced(net, images, path):
    torch.jit.trace(net, images).save(path)


def _frozen(net, images, path):
    torch.jit.freeze(torch.jit.trace(net, images)).save(path)


def _exported(net, images, path):
    torch.export.save(torch.export.export(net, (images,)), path)


def _pickled(net, images, path):
    torch.save(net, path)


class MakesATensor(torch.nn.Module):
    """Tracing writes that tensor's device into the program."""

    def __init__(self, net):
        super().__init__()
        self.net = net

    def forward(self, x):
        return self.net(x + torch.zeros(x.shape[1:], device=x.device, dtype=x.dtype))


@pytest.mark.parametrize("precision", [torch.float32, torch.float16])
@pytest.mark.parametrize("save", [_traced, _frozen, _exported, _pickled])
def test_a_model_saved_on_either_device_runs_on_both(gpu, fresh, net, tmp_path, save, precision):
    expected = figures(evaluate(replace(fresh, device="cpu")))
    model = net if save is _pickled else MakesATensor(net).eval()
    for origin in (gpu, CPU):
        path = tmp_path / f"{origin.type}.{'pt2' if save is _exported else 'pt'}"
        images = torch.zeros(40, 1, 28, 28).to(origin, precision)
        with warnings.catch_warnings(action="ignore"):
            save(model.to(origin, precision), images, path)
        for device in (gpu, CPU):
            found = evaluate(replace(fresh, model=str(path), device=device.type))
            assert found.device == describe(device), found.warnings
            assert figures(found) == pytest.approx(expected, abs=3e-3)


@pytest.fixture
def leave_free(gpu):
    """Limits what this process may still take of the card's memory."""
    if gpu.type != "cuda":
        pytest.skip("only CUDA's memory can be limited")

    def leave_free(megabytes):
        load._last.clear()
        torch.cuda.empty_cache()
        allowed = torch.cuda.memory_reserved() + megabytes * 2**20
        torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])

    yield leave_free
    torch.cuda.set_per_process_memory_fraction(1.0)


@pytest.mark.parametrize(("megabytes", "stays"), [(200, True), (0, False)])
def test_short_of_memory_it_halves_the_batch_then_takes_the_cpu(
    gpu, fresh, leave_free, megabytes, stays
):
    request = replace(fresh, size=224 if stays else 512, detectors=("energy",))
    expected, before = evaluate(request), torch.cuda.memory_stats()["num_ooms"]
    leave_free(megabytes)
    found = evaluate(request)
    assert torch.cuda.memory_stats()["num_ooms"] > before
    assert found.device == describe(gpu if stays else CPU)
    assert any("ran out of memory" in each for each in found.warnings) != stays
    assert figures(found) == pytest.approx(figures(expected), abs=1e-3)


def test_two_jobs_share_the_gpu(gpu, fresh, small):
    settings = TrainingSettings("classifier", small, epochs=4)
    alone = evaluate(fresh), train(settings)
    with ThreadPoolExecutor(2) as pool:
        training = pool.submit(train, settings)
        found, trained = [*pool.map(evaluate, [fresh] * 3)], training.result()
    assert {each.device for each in (*found, trained)} == {describe(gpu)}
    assert all(np.array_equal(scores(each), scores(alone[0])) for each in found)
    assert trained.accuracy == pytest.approx(alone[1].accuracy, abs=0.05)


@pytest.mark.parametrize("way", WAYS_TO_TRAIN, ids=lambda way: "-".join(way.values()))
def test_it_trains_as_the_cpu_does(gpu, small, sets, way):
    auxiliary = sets["letters"] if way["method"] == "outlier-exposure" else None
    there, here = (
        train(TrainingSettings(request=request, auxiliary=auxiliary, epochs=1, **way))
        for request in (small, replace(small, device="cpu"))
    )
    assert there.device == describe(gpu), there.notes
    for name, losses in here.history.losses.items():  # Rounding grows from step to step.
        assert there.history.losses[name][:2] == pytest.approx(losses[:2], rel=0.05, abs=1e-3)
    scored = try_out(there).after
    on_cpu = try_out(replace(there, settings=here.settings)).after
    assert (scored.device, on_cpu.device) == (describe(gpu), "CPU"), scored.warnings
    assert figures(scored) == pytest.approx(figures(on_cpu), abs=5e-3)


def test_the_one_class_benchmark_gives_the_cpus_figures(gpu, small, monkeypatch):
    def run(learner, context, *rest, run=loop.run):
        used.append(context.device)
        return run(learner, context, *rest)

    used = []
    monkeypatch.setattr(loop, "run", run)
    there, here = (
        benchmark(TrainingSettings("one-class", replace(small, device=name), epochs=1))
        for name in ("auto", "cpu")
    )
    assert used == [gpu] * 12 + [CPU] * 12
    assert there.means == pytest.approx(here.means, abs=0.02)


def test_the_doctor_finds_nothing_wrong():
    found = diagnose()
    assert found.sentence == "Models run and train on the GPU, and give the CPU's answers.", (
        found.text
    )
