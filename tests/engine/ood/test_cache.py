"""Only what is new is computed, and what is cached is never stale."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

from noisescope.engine.ood import cache, evaluate
from noisescope.engine.ood.torch_backend.forward import Runner
from noisescope.engine.progress import Cancelled, Progress
from support.ood import scores


@pytest.fixture
def computed(monkeypatch, tmp_path):
    """Evaluate with a new cache, and count the images that went through the model."""
    monkeypatch.setenv("NOISESCOPE_CACHE", str(tmp_path / "cache"))
    rows, sizes = Runner._in_batches, []

    def counting(self, pixels, work):
        found = rows(self, pixels, work)
        sizes.append(len(pixels) * (not np.array_equal(pixels[0], self._noise())))  # No trial run.
        return found

    def computed(request, progress=None):
        sizes.clear()
        computed.last = evaluate(request, progress or Progress())
        return sum(sizes)

    monkeypatch.setattr(Runner, "_in_batches", counting)
    return computed


def test_only_what_is_new_is_computed(computed, folders, tmp_path):
    shutil.copytree(folders.unfamiliar[0], tmp_path / "copy")
    assert computed(folders) == 240
    first = scores(computed.last)
    assert computed(folders) == 0
    assert np.array_equal(scores(computed.last), first)
    assert computed(replace(folders, detectors=("knn",), settings={"knn.k": 3})) == 0
    more = replace(folders, unfamiliar=(tmp_path / "copy",))
    assert computed(more) == 120
    Image.new("L", (28, 28)).save(tmp_path / "copy" / "3.png")
    assert computed(more) == 1
    assert computed(replace(folders, detectors=("odin",))) == 240
    assert computed(replace(folders, mean=(0.3,))) == 240


def test_the_key_is_the_models_content(computed, folders, net, tmp_path):
    request = replace(folders, model=str(tmp_path / "a.pt"), trust=True)
    torch.save(net, tmp_path / "a.pt")
    assert computed(request) == 240
    shutil.copy(tmp_path / "a.pt", tmp_path / "b.pt")
    assert computed(replace(request, model=str(tmp_path / "b.pt"))) == 0
    net[-1].bias.data += 1
    torch.save(net, tmp_path / "a.pt")
    assert computed(request) == 240


def test_a_cancelled_run_resumes(computed, folders):
    def listen(text, fraction):
        if text.startswith("Running") and fraction > 0.3:
            progress.cancel()

    progress, request = Progress(listen), replace(folders, batch_size=10)
    with pytest.raises(Cancelled):
        computed(request, progress)
    assert computed(request) == 160


def test_a_damaged_or_unwritable_cache_costs_only_time(computed, folders, write, monkeypatch):
    write(b"nonsense" * 999, f"cache/{cache.cache_file().name}")
    assert [computed(folders) for _ in range(3)] == [240, 240, 0]
    monkeypatch.setenv("NOISESCOPE_CACHE", str(write("", "a file")))
    assert computed(folders) == 240


def test_the_cache_is_bounded_and_drops_the_oldest(monkeypatch, tmp_path):
    monkeypatch.setattr(cache, "MOST_BYTES", 10**6)
    kept, keys = cache.Cache(tmp_path / "cache"), [cache.key_of(n) for n in range(3000)]
    for start in range(0, 3000, 50):
        kept.put((key, bytes(1000)) for key in keys[start : start + 50])
    assert (kept.get(keys[0]), kept.get(keys[-1])) == (None, bytes(1000))
    kept.close()
    assert (tmp_path / "cache").stat().st_size < 1.2 * 10**6
