"""From model files and folders to results."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file, save_file
from torch import nn

from noisescope.engine.errors import InputError
from noisescope.engine.ood import NeedsTrust, Request, evaluate
from noisescope.engine.ood.networks import device, small
from noisescope.engine.ood.request import NeedsArchitecture, example_request
from noisescope.engine.progress import Cancelled, Progress

pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit")


def figures(evaluation):
    return {result.detector.key: result.auroc for result in evaluation.results}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """Part of the example as PNG folders, with the example's preprocessing spelled out."""
    root, example = tmp_path_factory.mktemp("Bilder-ü"), example_request()
    for source in (example.familiar, *example.unfamiliar):
        arrays = np.load(source)
        for index, pixels in enumerate(arrays["x"][:120]):
            folder = root / source.stem / (str(arrays["y"][index]) if "y" in arrays else "")
            folder.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(folder / f"{index}.png")
    paths = {"familiar": root / "garments", "unfamiliar": (root / "shoes-and-bags",)}
    return replace(example, **paths, size=28, channels=1, mean=(0.3169,), std=(0.3588,))


@pytest.fixture(scope="module")
def expected(folders):
    return figures(evaluate(folders))


@pytest.fixture
def net():
    model = small.SmallNet(1, 6)
    model.load_state_dict(load_file(example_request().model))
    return nn.Sequential(*model).eval()


def test_the_example():
    evaluation = evaluate(example_request())
    assert evaluation.best.detector.key == "mahalanobis"
    assert figures(evaluation)["mahalanobis"] > 0.97 > figures(evaluation)["msp"] > 0.6
    assert evaluation.notes[0] == "Scored 1,000 familiar and 1,000 unfamiliar images."
    assert evaluation.warnings == ()


def test_a_real_model_on_real_photos(data, resnet18):
    evaluation = evaluate(
        Request(resnet18, data / "ood" / "photos", (data / "ood" / "textures",), detectors=("msp",))
    )
    assert evaluation.notes[0] == "Scored 300 familiar and 300 unfamiliar images."
    assert figures(evaluation)["msp"] == pytest.approx(0.807, abs=0.005)


def save_traced(net, path):
    torch.jit.trace(net, torch.zeros(2, 1, 28, 28)).save(path)


def save_exported(net, path):
    torch.export.save(torch.export.export(net, (torch.zeros(7, 1, 28, 28),)), path)


@pytest.mark.parametrize(
    ("name", "save"),
    [("traced.pt", save_traced), ("fixed-batch.pt2", save_exported), ("pickled.pth", torch.save)],
)
def test_programs_need_trust_and_then_give_the_same_result(
    folders, expected, net, tmp_path, name, save
):
    save(net, tmp_path / name)
    request = replace(folders, model=str(tmp_path / name))
    with pytest.raises(NeedsTrust):
        evaluate(request)
    assert figures(evaluate(replace(request, trust=True))) == pytest.approx(expected, abs=1e-3)


def test_nothing_in_an_untrusted_pickle_runs(folders, tmp_path):
    class Marker:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    torch.save({"model": Marker()}, tmp_path / "model.pt")
    with pytest.raises(NeedsTrust):
        evaluate(replace(folders, model=str(tmp_path / "model.pt")))
    assert not (tmp_path / "ran").exists()


def test_a_final_softmax_changes_nothing(folders, expected, net, tmp_path):
    torch.save(nn.Sequential(net, nn.Softmax(1)), tmp_path / "model.pt")
    assert figures(
        evaluate(replace(folders, model=str(tmp_path / "model.pt"), trust=True))
    ) == pytest.approx(expected)


def test_detectors_that_cannot_apply_say_why(folders, tmp_path):
    torch.save(
        nn.Sequential(nn.Conv2d(1, 3, 28), nn.Flatten(), nn.Softmax(1)), tmp_path / "model.pt"
    )
    evaluation = evaluate(replace(folders, model=str(tmp_path / "model.pt"), trust=True))
    assert list(figures(evaluation)) == ["msp"]
    assert [warning.split(":")[0] for warning in evaluation.warnings[:2]] == [
        "Energy cannot be used",
        "Mahalanobis cannot be used",
    ]
    assert evaluation.notes[0].startswith("Scored 120 familiar")


def test_a_model_traced_in_training_mode_is_refused(folders, net, tmp_path):
    save_traced(net.train(), tmp_path / "model.pt")
    with pytest.raises(InputError, match="training mode"):
        evaluate(replace(folders, model=str(tmp_path / "model.pt"), trust=True))


def test_bare_weights_and_timm_folders_agree(folders, tmp_path):
    import timm

    torch.manual_seed(0)
    model = timm.create_model("resnet18", num_classes=4)
    torch.save(
        {
            "epoch": 3,
            "accuracy": np.float64(0.9),
            "state_dict": {f"module.{k}": v for k, v in model.state_dict().items()},
        },
        tmp_path / "last.ckpt",
    )
    (tmp_path / "hub").mkdir()
    save_file(model.state_dict(), tmp_path / "hub" / "model.safetensors")
    (tmp_path / "hub" / "config.json").write_text(
        json.dumps({"architecture": "resnet18", "num_classes": 4})
    )
    request = replace(folders, model=str(tmp_path / "last.ckpt"), channels=3, detectors=("energy",))
    for architecture, cause in (
        (None, "Name its"),
        ("resnet34", "do not fit"),
        ("nonesuch", "Neither"),
    ):
        with pytest.raises(NeedsArchitecture, match=cause):
            evaluate(replace(request, architecture=architecture))
    bare = figures(evaluate(replace(request, architecture="resnet18")))
    assert figures(evaluate(replace(request, model=str(tmp_path / "hub")))) == pytest.approx(bare)


def test_assumed_preprocessing_is_pointed_out(folders, net, tmp_path):
    torch.save(net, tmp_path / "model.pt")
    request = replace(folders, model=str(tmp_path / "model.pt"), trust=True, mean=None, std=None)
    assert "was assumed" in evaluate(request).warnings[0]
    with pytest.raises(InputError, match="Check the size and the channels"):
        evaluate(replace(request, channels=3))


def test_images_are_held_out_only_when_needed(folders, tmp_path):
    shutil.copytree(folders.familiar, tmp_path / "fit")
    requests = (
        folders,
        replace(folders, detectors=("msp",)),
        replace(folders, fit=tmp_path / "fit"),
    )
    assert [evaluate(request).notes[0].split()[1] for request in requests] == ["60", "120", "120"]


def test_a_damaged_image_is_skipped_and_listed(folders, tmp_path):
    shutil.copytree(folders.unfamiliar[0], tmp_path / "set")
    (tmp_path / "set" / "3.png").write_bytes((tmp_path / "set" / "3.png").read_bytes()[:60])
    (tmp_path / "set" / "a.heic").touch()
    evaluation = evaluate(replace(folders, unfamiliar=(tmp_path / "set", *folders.unfamiliar)))
    assert [each.file for each in evaluation.skipped] == [
        str(tmp_path / "set" / n) for n in ("3.png", "a.heic")
    ]
    assert "hold 119 identical images" in evaluation.warnings[0]
    assert [result.ood_set for result in evaluation.results] == ["set"] * 3 + ["shoes-and-bags"] * 3


def test_bad_requests_are_explained(folders, write, tmp_path):
    torch.save([1, 2], tmp_path / "list.pt")
    causes = {
        "both familiar and unfamiliar": {"unfamiliar": (folders.familiar / "0",)},
        "flatter the detector": {"fit": folders.familiar},
        "no detector “odd”": {"detectors": ("odd",)},
        "not found": {"model": "folder/gone.pt"},
        "not a PyTorch model": {"model": str(write("hello", "text.pt"))},
        "damaged": {"model": str(write(b"", "empty.pt"))},
        "neither a model nor": {"model": str(tmp_path / "list.pt")},
        "not a timm model": {"model": str(tmp_path)},
        "std must be above 0": {"std": (0.0,)},
        "Divide them by 255": {"mean": (123.0,)},
    }
    for cause, change in causes.items():
        with pytest.raises(InputError, match=cause):
            evaluate(replace(folders, **change))


def test_cancelling_stops_the_run():
    def listen(text, fraction):
        fractions.append(fraction)
        if fraction:
            progress.cancel()

    fractions, progress = [], Progress(listen)
    with pytest.raises(Cancelled):
        evaluate(example_request(), progress)
    assert len([fraction for fraction in fractions if fraction]) == 1


@pytest.mark.parametrize(
    ("cuda", "mps", "chosen"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")]
)
def test_the_order_of_devices(monkeypatch, cuda, mps, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert device.choose_device("auto").type == chosen
    if not cuda:
        with pytest.raises(InputError, match="no CUDA device"):
            device.choose_device("cuda")


def test_everything_is_placed_on_a_second_device(folders, expected):
    """Like CUDA, torch's lazy device refuses CPU tensors and `.numpy()`."""
    from torch._lazy import ts_backend

    ts_backend.init()
    evaluation = evaluate(replace(folders, device="lazy"))
    assert evaluation.device == "LAZY"
    assert figures(evaluation) == pytest.approx(expected, abs=1e-3)


@pytest.mark.gpu
def test_a_gpu_agrees_with_the_cpu():
    if device.choose_device("auto").type == "cpu":
        pytest.skip("there is no CUDA or MPS device")
    on_gpu, on_cpu = (evaluate(replace(example_request(), device=name)) for name in ("auto", "cpu"))
    assert figures(on_gpu) == pytest.approx(figures(on_cpu), abs=2e-3)
