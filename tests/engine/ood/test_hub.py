"""Downloads, from a stand-in for the hub's client."""

import json

import huggingface_hub
import pytest
from huggingface_hub import constants, errors

from noisescope.engine.errors import InputError
from noisescope.engine.ood.model_files.hub import download
from noisescope.engine.progress import UNWATCHED, Cancelled, Progress

INDEX = "model.safetensors.index.json"


@pytest.fixture
def hub(monkeypatch, write):
    """Its files by name. As with Xet, nothing that a progress bar raises would get through."""
    files = {"config.json": '{"model_type": "vit"}'}

    def fetch(repository, file, revision, tqdm_class):
        content = files.get(file, errors.RemoteEntryNotFoundError)
        if not isinstance(content, str):
            raise content.__new__(content)
        if constants.HF_HUB_DISABLE_XET:
            tqdm_class(total=2).update(1)
        return str(write(content, file))

    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fetch)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    return files


def test_cancel_stops_a_download_midway(hub, tmp_path):
    progress = Progress(lambda text, fraction: progress.cancel())
    with pytest.raises(Cancelled):
        download("some/model", progress)
    assert not [*tmp_path.iterdir()]


def test_every_shard_is_fetched_and_a_missing_one_is_named(hub):
    hub[INDEX] = json.dumps({"weight_map": {"a": "one.safetensors", "b": "two.safetensors"}})
    hub["one.safetensors"] = "1"
    with pytest.raises(InputError, match=r"it has no two\.safetensors"):
        download("some/model", UNWATCHED)
    hub["two.safetensors"] = "2"
    assert {each.name for each in download("some/model", UNWATCHED).iterdir()} == hub.keys()


def test_a_gated_model_and_one_without_weights_say_so(hub):
    with pytest.raises(InputError, match="has no PyTorch weights"):
        download("some/model", UNWATCHED)
    hub["config.json"] = errors.GatedRepoError
    with pytest.raises(InputError, match="is gated"):
        download("some/model", UNWATCHED)
