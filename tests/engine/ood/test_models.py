"""Every form of model file gives the outputs of the model that was saved in it."""

import argparse
import json
import sys
from collections import OrderedDict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import timm
import torch
from PIL import Image
from safetensors.torch import save_file
from scipy.special import softmax
from torch import nn
from torchvision import models

from noisescope.engine.errors import InputError
from noisescope.engine.images.measuring import measure_preprocessing
from noisescope.engine.ood import NeedsArchitecture, NeedsTrust, Request, evaluate
from noisescope.engine.ood.evaluation.threshold import Threshold
from noisescope.engine.ood.model_files.signatures import recognise
from noisescope.engine.ood.screening.detector_file import load_detector
from noisescope.engine.ood.screening.saved_detector import SavedDetector
from support.ood import figures

pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit", "ignore::torch.jit.TracerWarning")


@pytest.fixture
def run(tmp_path):
    """Save something as a model, and evaluate it on a few colour images."""
    pixels = np.random.default_rng(0).integers(256, size=(2, 3, 32, 32, 3), dtype=np.uint8)
    for name, images in zip("ab", pixels, strict=True):
        np.savez(tmp_path / name, x=images)

    def run(content, original=None, **options):
        path = content if isinstance(content, Path) else tmp_path / "saved.pt"
        if path is not content:
            torch.save(content, path)
        usual = {"detectors": ("maxlogit",), "size": 32, "mean": (0.0,), "std": (1.0,)}
        evaluation = evaluate(
            Request(str(path), tmp_path / "a.npz", (tmp_path / "b.npz",), **usual | options)
        )
        if original is not None:
            logits = original.eval()(torch.tensor(pixels[0]).permute(0, 3, 1, 2) / 255).detach()
            assert evaluation.results[0].familiar == pytest.approx(
                -logits.amax(1).numpy(), rel=1e-3
            )
        return evaluation

    torch.manual_seed(0)
    return run


def prefixed(prefix, model):
    return {prefix + key: tensor for key, tensor in model.state_dict().items()}


def save_traced(net, path):
    torch.jit.trace(net, torch.zeros(2, 1, 28, 28)).save(path)


def save_exported(net, path):
    torch.export.save(torch.export.export(net, (torch.zeros(7, 1, 28, 28),)), path)


@pytest.mark.parametrize(
    ("name", "save"),
    [("traced.pt", save_traced), ("fixed-batch.pt2", save_exported), ("pickled.pth", torch.save)],
)
def test_programs_need_trust_and_then_give_the_same_result(folders, net, tmp_path, name, save):
    save(net, tmp_path / name)
    own = replace(
        folders,
        detectors=("msp", "odin", "vim", "mahalanobis"),
        settings={"mahalanobis.features": "layers"},
    )
    request = replace(own, model=str(tmp_path / name))
    with pytest.raises(NeedsTrust):
        evaluate(request)
    assert figures(evaluate(replace(request, trust=True))) == pytest.approx(
        figures(evaluate(own)), abs=1e-3
    )
    for cache in (True, False):  # Neither the cache nor the open model stands in for trust.
        with pytest.raises(NeedsTrust):
            evaluate(replace(request, cache=cache))


def test_odin_on_a_linear_model_takes_the_step_that_calculus_gives(run, tmp_path):
    model = nn.Sequential(nn.Flatten(), nn.Linear(3 * 32 * 32, 5))
    settings = {"odin.epsilon": 0.01, "odin.temperature": 2}
    found = run(model, trust=True, detectors=("odin",), settings=settings, std=(0.5,))
    weights, bias = (each.detach().numpy() for each in model[1].parameters())
    pixels = np.load(tmp_path / "a.npz")["x"].transpose(0, 3, 1, 2).reshape(3, -1) / 255

    def chances(pixels):
        return softmax((pixels / 0.5 @ weights.T + bias) / 2, axis=1)

    gradient = weights[chances(pixels).argmax(axis=1)] - chances(pixels) @ weights
    expected = 1 - chances(pixels + 0.01 * np.sign(gradient)).max(axis=1)
    assert found.results[0].familiar == pytest.approx(expected, abs=1e-4)


def test_nothing_in_an_untrusted_file_runs(run, write, tmp_path):
    class Marker:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    code = write(f"open({str(tmp_path / 'ran')!r}, 'w')", "net.py")
    for content, options in (
        ({"model": Marker()}, {}),
        (code, {}),
        (nn.Linear(2, 2).state_dict(), {"architecture": str(code)}),
    ):
        with pytest.raises(NeedsTrust):
            run(content, **options)
    assert not (tmp_path / "ran").exists()


class Ending(nn.Module):
    def __init__(self, net, how):
        super().__init__()
        self.body, self.last, self.how = net[:-1], net[-1], how

    def forward(self, x):
        features = self.body(x)
        logits = self.last(features)
        return {
            "softmax": logits.softmax(1),
            "tuple": (logits, features),
            "features first": (features, logits),
            "dict": {"embedding": features, "logits": logits},
            "other dict": {"embedding": 2 * features, "out": logits},
            "unit features first": (nn.functional.normalize(features), logits),
            "two heads": (logits, features @ torch.eye(96)),
        }[self.how]


@pytest.mark.parametrize(
    "how",
    [
        "softmax",
        "tuple",
        "features first",
        "dict",
        "other dict",
        "unit features first",
        "two heads",
    ],
)
def test_how_a_model_ends_changes_nothing(folders, expected, net, tmp_path, monkeypatch, how):
    monkeypatch.setitem(sys.modules, Ending.__module__, argparse.Namespace(Ending=Ending))
    torch.save(Ending(net, how), tmp_path / "model.pt")
    assert figures(
        evaluate(replace(folders, model=str(tmp_path / "model.pt"), trust=True))
    ) == pytest.approx(expected)


def test_one_logit_is_two_classes(run):
    model = nn.Sequential(nn.Flatten(), nn.Linear(3072, 1), nn.Sigmoid(), nn.Flatten(0))
    evaluation = run(model, trust=True, detectors=("msp", "scale", "odin"))
    pixels = torch.tensor(np.load(evaluation.request.familiar)["x"]).permute(0, 3, 1, 2)
    chance = model(pixels / 255).detach().numpy()
    assert evaluation.familiar.scores["msp"] == pytest.approx(
        np.minimum(chance, 1 - chance), abs=1e-5
    )
    assert not evaluation.obstacles


def test_detectors_that_cannot_apply_say_why(folders, tmp_path):
    torch.save(
        nn.Sequential(nn.Conv2d(1, 3, 28), nn.Flatten(), nn.Softmax(1)), tmp_path / "model.pt"
    )
    evaluation = evaluate(replace(folders, model=str(tmp_path / "model.pt"), trust=True))
    assert list(figures(evaluation)) == ["msp", "entropy", "gen"]
    assert "softmax" in evaluation.obstacles["energy"]
    assert "no features" in evaluation.obstacles["knn"]
    assert evaluation.notes[0].startswith("Scored 120 familiar")


def test_a_model_traced_in_training_mode_is_pointed_out(folders, net, tmp_path):
    save_traced(net.train(), tmp_path / "model.pt")
    for _ in range(2):
        evaluation = evaluate(replace(folders, model=str(tmp_path / "model.pt"), trust=True))
        assert "training mode" in evaluation.warnings[0]


def test_weights_that_fit_several_networks_are_asked_about(run):
    model = timm.create_model("resnetblur18", num_classes=4)
    extras = {
        "args": argparse.Namespace(out=Path("runs")),
        "best": np.float64(0.9),
        "curve": np.ones(3),
    }
    checkpoint = {"state_dict": prefixed("module._orig_mod.", model), **extras}
    with pytest.raises(NeedsArchitecture) as asked:
        run(checkpoint)
    assert asked.value.candidates[0] == "resnet18"
    assert "resnetblur18" in asked.value.candidates
    for architecture, cause in (("resnet34", "do not fit"), ("nonesuch", "Neither")):
        with pytest.raises(NeedsArchitecture, match=cause):
            run(checkpoint, architecture=architecture)
    run(checkpoint, model, architecture="resnetblur18")


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: models.mobilenet_v3_small(num_classes=7), "mobilenet_v3_small"),
        (lambda: models.squeezenet1_1(num_classes=3), "squeezenet1_1"),
        (lambda: timm.create_model("convnextv2_atto", num_classes=5), "convnextv2_atto"),
    ],
)
def test_other_weights_are_recognised_unaided(run, make, name):
    model = make()
    assert f"Recognised the weights as {name}." in run(prefixed("model.", model), model).notes


def test_every_torchvision_classifier_is_its_own_first_candidate():
    for name in (
        "alexnet",
        "densenet121",
        "efficientnet_b0",
        "resnet50",
        "swin_t",
        "vgg16_bn",
        "vit_b_32",
    ):
        with torch.device("meta"):
            weights = models.get_model(name, num_classes=11).state_dict()
        assert recognise({key: tuple(tensor.shape) for key, tensor in weights.items()})[0] == name


def test_a_replaced_head_and_a_backbone_prefix(run, tmp_path):
    model = models.shufflenet_v2_x0_5()
    layers = [
        nn.Dropout(),
        nn.Linear(1024, 9),
        nn.BatchNorm1d(9),
        nn.ReLU(),
        *[nn.Dropout()] * 6,
        nn.Linear(9, 3),
    ]
    model.fc = nn.Sequential(*layers)
    save_file(model.state_dict(), tmp_path / "head.safetensors")
    assert "ReLU" in run(tmp_path / "head.safetensors", model).warnings[0]
    model.fc = nn.Identity()
    whole = nn.Sequential(OrderedDict(backbone=model, decide=nn.Linear(1024, 5)))
    assert not any("ReLU" in warning for warning in run(prefixed("model.", whole), whole).warnings)


def test_grey_input_is_seen_from_the_first_layer(run):
    weights = timm.create_model("convnextv2_atto", in_chans=1, num_classes=2).state_dict()
    assert run(weights).preprocessing.channels == 1


def test_raw_or_averaged_weights(run):
    raw, average = (models.shufflenet_v2_x0_5(num_classes=3) for _ in range(2))
    nested = {
        "model_ema": prefixed("module.", average),
        "model": raw.state_dict(),
        "optimizer": {"state": {0: {"m": torch.ones(2, 2)}}},
    }
    for checkpoint in (
        nested,
        {"state_dict": prefixed("model.", raw) | prefixed("ema_model.", average)},
    ):
        assert len(run(checkpoint, raw).description.variants) == 2
        run(checkpoint, average, variant="ema")
    with pytest.raises(InputError, match="no weights called “ema”"):
        run(raw.state_dict(), variant="ema")


def test_timm_and_transformers_folders(run, tmp_path):
    from transformers import ResNetConfig, ResNetForImageClassification, ViTImageProcessor

    model = timm.create_model("test_resnet", num_classes=2)
    (tmp_path / "timm").mkdir()
    save_file(model.state_dict(), tmp_path / "timm" / "model.safetensors")
    config = {"architecture": "test_resnet", "num_classes": 2, "label_names": ["cat", "dog"]}
    (tmp_path / "timm" / "config.json").write_text(json.dumps(config))
    assert run(tmp_path / "timm", model).classes.names == ("cat", "dog")

    config = ResNetConfig(depths=[1], hidden_sizes=[8], id2label={0: "a", 1: "b", 2: "c"})
    model = ResNetForImageClassification(config).eval()
    model.save_pretrained(tmp_path / "other")
    stated = {"size": {"height": 20, "width": 30}, "image_mean": [0.1] * 3, "image_std": [0.2] * 3}
    ViTImageProcessor(**stated).save_pretrained(tmp_path / "other")
    wrapper = argparse.Namespace(eval=lambda: lambda x: model(x).logits)
    assert run(tmp_path / "other", wrapper).classes.names == ("a", "b", "c")
    own = run(tmp_path / "other", size=None, mean=None, std=None, detectors=("scale",))
    assert str(own.preprocessing) == "30×20 colour, stretched, mean 0.1 0.1 0.1, std 0.2 0.2 0.2"
    model.resnet.save_pretrained(tmp_path / "other")
    with pytest.raises(InputError, match="no logits"):
        run(tmp_path / "other")


NET = """
from torch import nn
from blocks import Squash

CLASSES = ["a", "b", "c", "d"]

class Unused(nn.Module):
    def __init__(self, width): ...

class Net(nn.Module):
    def __init__(self, num_classes=1000, gain=1):
        super().__init__()
        self.conv, self.squash, self.gain = nn.Conv2d(3, 2, 29), Squash(), gain
        self.out = nn.Linear(32, num_classes)

    def forward(self, x):
        return self.out(self.gain * self.squash(self.conv(x)).view(len(x), -1))
"""


def test_a_users_own_architecture(run, write, tmp_path):
    layers = OrderedDict(
        conv=nn.Conv2d(3, 2, 29), squash=nn.Tanh(), flat=nn.Flatten(), out=nn.Linear(32, 4)
    )
    model, code = nn.Sequential(layers), write(NET, "code/net.py")
    torch.save({"state_dict": prefixed("model.", model)}, tmp_path / "code" / "net.pth")
    with pytest.raises(InputError, match="needs “blocks”"):
        run(code, trust=True)
    for squash in ("Tanh", "ReLU"):  # An edit to a file beside it takes effect.
        write(f"from torch.nn import {squash} as Squash", "code/blocks.py")
        model.squash = getattr(nn, squash)()
        assert run(code, model, trust=True).classes.names == ("a", "b", "c", "d")
    run(model.state_dict(), model, architecture=f"{code}:Net", trust=True)
    assert len(set(run(code, trust=True, arguments={"gain": 0}).results[0].familiar)) == 1
    assert "blocks" not in sys.modules


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x = 1", "defines neither"),
        ("\n\nraise SystemExit(3)", "failed at line 3"),
        ("def f(:", "SyntaxError"),
        ("def build_model(): return 1", "must return a torch.nn.Module"),
        ("def build_model(depth): ...", "missing a required argument: 'depth'"),
        (
            "import torch\ndef build_model(): return torch.nn.Linear(2, 3)",
            r"“weight” is \[3, 2\], but \[2, 2\]",
        ),
    ],
)
def test_faults_in_a_users_file_are_named(run, write, text, cause):
    with pytest.raises(InputError, match=cause):
        run(nn.Linear(2, 2).state_dict(), architecture=str(write(text, "net.py")), trust=True)


def test_a_class_without_weights_is_refused(run, write):
    with pytest.raises(InputError, match="trained weights are needed"):
        run(write("import torch\nclass Net(torch.nn.Module): ...", "net.py"), trust=True)


@pytest.mark.parametrize(
    "kind", ["ViT", "ConvNext", "DeiT", "MobileViT", "EfficientNet", "Levit", "Bit"]
)
def test_transformers_preprocessing_is_reproduced(kind):
    import transformers

    processor = getattr(transformers, f"{kind}ImageProcessor")(
        **({"size": 288} if kind == "MobileViT" else {})
    )

    def prepare(image):
        return processor(image, return_tensors="pt")["pixel_values"][0].numpy()

    how = measure_preprocessing(prepare, int(processor.resample))
    coarse = np.random.default_rng(0).integers(256, size=(9, 6, 3), dtype=np.uint8)
    image = Image.fromarray(coarse).resize((333, 500))
    ours = (how.pixels(image)[..., :: -1 if how.blue_first else 1] / 255 - how.mean) / how.std
    # Libraries round the place of the crop differently, by up to a pixel.
    one_pixel_off = np.abs(ours[1:, 1:] - ours[:-1, :-1]).mean()
    assert np.abs(ours.transpose(2, 0, 1) - prepare(image)).mean() < one_pixel_off


def test_a_head_that_cannot_be_made_out_is_refused(run):
    model = models.shufflenet_v2_x0_5()
    model.fc = nn.Sequential(nn.BatchNorm1d(1024, affine=False), nn.Linear(1024, 3))
    model.fc[0].running_mean += 0.1
    run(model.state_dict(), model)
    beside = {
        "backbone": model,
        "projector": nn.Linear(1024, 1024),
        "classifier": nn.Linear(1024, 3),
    }
    for head, whole in (
        (nn.Identity(), model),
        (nn.utils.parametrizations.weight_norm(nn.Linear(1024, 3)), model),
        (nn.Identity(), nn.ModuleDict(beside)),
    ):
        model.fc = head
        with pytest.raises(NeedsArchitecture, match="head is missing or unusual"):
            run(whole.state_dict())


def test_averages_in_other_layouts(run):
    raw, average = (nn.Sequential(nn.Flatten(), nn.Linear(3072, 3)) for _ in range(2))
    run({"ema": average, "net": raw, "epoch": 3}, raw, trust=True)
    run({"ema": average, "net": raw}, average, trust=True, variant="ema")
    raw, average = (models.shufflenet_v2_x0_5(num_classes=3) for _ in range(2))
    run({"state_dict": average.state_dict(), "current_model_state": raw.state_dict()}, raw)


def test_an_export_with_a_range_of_batch_sizes_in_half_precision(run, tmp_path):
    model, sizes = (
        nn.Sequential(nn.Flatten(), nn.Linear(3072, 3)).half(),
        torch.export.Dim("b", min=4, max=9),
    )
    program = torch.export.export(
        model, (torch.zeros(5, 3, 32, 32).half(),), dynamic_shapes=({0: sizes},)
    )
    torch.export.save(program, tmp_path / "half.pt2")
    found, full = run(tmp_path / "half.pt2", trust=True), run(model.float(), trust=True)
    assert found.best.familiar == pytest.approx(full.best.familiar, abs=0.01)


def test_a_file_that_a_users_code_reads_is_never_stale(run, write, tmp_path):
    code = write(
        f"import torch\ndef build_model(): return torch.load({str(tmp_path / 'own')!r}, weights_only=False)",
        "code/net.py",
    )
    linear = nn.Linear(3072, 3)
    for layers in ([linear], [nn.Tanh(), linear], [nn.Linear(3072, 3)]):
        torch.save(model := nn.Sequential(nn.Flatten(), *layers), tmp_path / "own")
        run(code, model, trust=True)


class Brightness(nn.Module):
    """One logit and no linear layer. A grey of 153 gives 0.6, which could pass for a chance."""

    def forward(self, images):
        return 6 * images.mean((1, 2, 3))[:, None] - 3


def test_one_image_is_read_as_the_sets_were(run, tmp_path):
    torch.jit.trace(Brightness(), torch.zeros(2, 3, 32, 32)).save(tmp_path / "bright.pt")
    np.savez(tmp_path / "a", x=np.arange(0, 250, 50, "u1").repeat(3072).reshape(5, 32, 32, 3))
    evaluation = run(tmp_path / "bright.pt", trust=True)
    SavedDetector.of(evaluation, Threshold.passing(evaluation.best)).save(tmp_path / "guard.npz")
    Image.new("RGB", (32, 32), (153,) * 3).save(tmp_path / "grey.png")
    (verdict,) = load_detector(tmp_path / "guard.npz").check([tmp_path / "grey.png"], trust=True)
    assert verdict.score == pytest.approx(-0.3, abs=1e-5)
