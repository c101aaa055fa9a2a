"""Models that give embeddings, ONNX models, and programs that were saved on another device."""

import io
import json
import warnings
import zipfile
from dataclasses import replace

import onnx
import pytest
import timm
import torch
from onnx import helper, numpy_helper
from safetensors.torch import save_file
from torch import nn

from noisescope.engine.errors import InputError
from noisescope.engine.ood import evaluate, screen
from noisescope.engine.ood.torch_backend.loading.programs import load_script
from support.ood import figures, scores

FOR_FEATURES = {"knn", "mahalanobis", "relative-mahalanobis"}


@pytest.fixture
def run(folders):
    return lambda path, **more: evaluate(replace(folders, model=str(path), trust=True, **more))


def test_a_network_without_its_head_is_a_backbone(run, net, expected, tmp_path):
    torch.save(net[:-1], tmp_path / "body.pt")
    found = run(tmp_path / "body.pt")
    assert figures(found) == pytest.approx({key: expected[key] for key in FOR_FEATURES}, abs=1e-4)
    assert any("96 outputs were taken as an embedding" in note for note in found.notes)
    assert "msp" in figures(run(tmp_path / "body.pt", output="logits"))


@pytest.mark.parametrize(
    ("head", "is_backbone"),
    [
        (lambda: [nn.Linear(96, 40), nn.BatchNorm1d(40)], False),
        (
            lambda: [nn.Unflatten(1, (96, 1, 1)), nn.Conv2d(96, 40, 1), nn.ReLU(), nn.Flatten()],
            False,
        ),
        (lambda: [nn.Linear(96, 40), nn.ReLU()], True),
        (lambda: [nn.Linear(96, 40), nn.ReLU(inplace=True)], True),
        (lambda: [nn.Linear(96, 6), nn.ReLU()], False),
        (lambda: [nn.LayerNorm(96)], True),
    ],
)
def test_the_last_layer_tells_scores_from_an_embedding(run, net, tmp_path, head, is_backbone):
    torch.manual_seed(0)
    torch.save(nn.Sequential(*net[:-1], *head()).eval(), tmp_path / "net.pt")
    assert ("msp" in run(tmp_path / "net.pt", detectors=("msp", "knn")).obstacles) == is_backbone


def test_a_projection_is_pointed_out_and_can_be_called_an_embedding(run, net, tmp_path):
    torch.save(nn.Sequential(*net[:-1], nn.Linear(96, 128)).eval(), tmp_path / "net.pt")
    assert any("If they are an embedding" in each for each in run(tmp_path / "net.pt").warnings)
    assert figures(run(tmp_path / "net.pt", output="embedding")).keys() == FOR_FEATURES


def test_backbones_of_timm_and_transformers_with_sharded_weights(run, folders, tmp_path):
    from transformers import Dinov2Config, Dinov2Model

    model = timm.create_model("test_resnet", num_classes=0)
    save_file(model.state_dict(), tmp_path / "model.safetensors")
    (tmp_path / "config.json").write_text(
        json.dumps({"architecture": "test_resnet", "num_classes": 0})
    )
    assert figures(run(tmp_path, channels=3)).keys() == FOR_FEATURES

    sizes = {"hidden_size": 12, "num_hidden_layers": 2, "num_attention_heads": 2, "patch_size": 7}
    Dinov2Model(Dinov2Config(image_size=28, **sizes)).save_pretrained(
        tmp_path / "vit", max_shard_size="9KB"
    )
    assert len([*(tmp_path / "vit").glob("*.safetensors")]) > 1
    request = replace(folders, model=str(tmp_path / "vit"), channels=3, detectors=("patches",))
    found = screen(request, folders.unfamiliar[0])
    assert (found.heat.shape, set(found.applicable)) == ((120, 4, 4), {*FOR_FEATURES, "patches"})


def as_onnx(net, *, head="Gemm", channels_last=False):
    """The example's network, written out node by node."""
    nodes, weights = [], []

    def add(kind, *arrays, **attributes):
        names = [f"w{len(weights) + n}" for n in range(len(arrays))]
        weights.extend(map(numpy_helper.from_array, (a.detach().numpy() for a in arrays), names))
        step = len(nodes)
        nodes.append(helper.make_node(kind, [f"x{step}", *names], [f"x{step + 1}"], **attributes))

    if channels_last:
        add("Transpose", perm=[0, 3, 1, 2])
    for layer in net[:5]:
        if isinstance(layer, nn.MaxPool2d):
            add("MaxPool", kernel_shape=[2, 2], strides=[2, 2])
        else:
            convolution, norm, _ = layer
            add("Conv", convolution.weight, pads=[1] * 4)
            add("BatchNormalization", norm.weight, norm.bias, norm.running_mean, norm.running_var)
            add("Relu")
    add("GlobalAveragePool")
    add("Flatten")
    if head == "Gemm":
        add("Gemm", net[-1].weight, net[-1].bias, transB=1)
    elif head == "MatMul":
        add("MatMul", net[-1].weight.T)
        add("Add", net[-1].bias)
        add("Softmax")
    shape = [5, 28, 28, 1] if channels_last else ["batch", 1, 28, 28]
    given = helper.make_tensor_value_info("x0", onnx.TensorProto.FLOAT, shape)
    result = helper.make_tensor_value_info(f"x{len(nodes)}", onnx.TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "net", [given], [result], weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


@pytest.mark.parametrize(
    ("head", "channels_last"), [("Gemm", False), ("MatMul", True), (None, False)]
)
def test_an_onnx_model_gives_pytorchs_figures(
    folders, net, expected, tmp_path, head, channels_last
):
    model = as_onnx(net, head=head, channels_last=channels_last)
    onnx.save(model, tmp_path / "net.onnx", save_as_external_data=channels_last)
    request = replace(folders, model=str(tmp_path / "net.onnx"), size=None, channels=None)
    wanted = expected if head else {key: expected[key] for key in FOR_FEATURES}
    assert figures(evaluate(request)) == pytest.approx(wanted, abs=1e-3)


def test_onnx_has_patches_but_no_gradients_and_a_damaged_file_is_named(run, folders, net, tmp_path):
    onnx.save(as_onnx(net), tmp_path / "net.onnx")
    ours, theirs = (
        run(m, detectors=("patches", "odin")) for m in (tmp_path / "net.onnx", folders.model)
    )
    assert scores(ours)[0] == pytest.approx(scores(theirs)[0], rel=0.01)
    assert "gradients" in ours.obstacles["odin"]
    (tmp_path / "net.onnx").write_text("not a model")
    with pytest.raises(InputError, match="not an ONNX model"):
        run(tmp_path / "net.onnx")


class WithADevice(nn.Module):
    """As tracing on a GPU leaves it."""

    def __init__(self, net):
        super().__init__()
        self.net = net

    def forward(self, x):
        return self.net(x + torch.zeros(x.shape, device=torch.device("cpu")))


def test_torchscript_from_a_gpu_opens_without_one_and_a_frozen_one_moves(
    run, net, expected, tmp_path
):
    with warnings.catch_warnings(action="ignore"):
        frozen = torch.jit.freeze(torch.jit.script(WithADevice(net).eval()))
        frozen.save(tmp_path / "cpu.pt")
        (node,) = (
            n
            for n in frozen.graph.findAllNodes("prim::Constant")
            if str(n.output().type()) == "Device"
        )
        node.s_("value", "cuda:0")
        frozen.save(tmp_path / "cuda.pt")
    assert figures(run(tmp_path / "cuda.pt")) == pytest.approx(expected, abs=1e-3)
    moved = load_script(io.BytesIO((tmp_path / "cpu.pt").read_bytes()), torch.device("meta"))
    with torch.jit.optimized_execution(False):
        assert moved.module(torch.zeros(2, 1, 28, 28, device="meta")).device.type == "meta"


@pytest.mark.parametrize("finish", [lambda traced: traced, torch.jit.freeze])
@pytest.mark.parametrize("casts", [True, False])
@pytest.mark.parametrize("precision", [torch.float16, torch.bfloat16, torch.float64])
def test_torchscript_of_another_precision_runs_in_single(
    run, net, expected, tmp_path, precision, casts, finish
):
    class Casting(nn.Sequential):
        def forward(self, x):
            return super().forward(x.to(precision) if casts else x)

    images = torch.zeros(2, 1, 28, 28, dtype=precision)
    with warnings.catch_warnings(action="ignore"):
        finish(torch.jit.trace(Casting(*net).to(precision).eval(), images)).save(tmp_path / "n.pt")
    assert figures(run(tmp_path / "n.pt")) == pytest.approx(expected, abs=0.01)


def test_an_exported_program_from_a_gpu_opens_without_one(run, net, expected, tmp_path):
    program = torch.export.export(WithADevice(net).eval(), (torch.zeros(40, 1, 28, 28),))
    torch.export.save(program, content := io.BytesIO())
    with zipfile.ZipFile(content) as given, zipfile.ZipFile(tmp_path / "net.pt2", "w") as made:
        for name in given.namelist():
            made.writestr(
                name, given.read(name).replace(b'"cpu", "index": null', b'"cuda", "index": 0')
            )
    assert (tmp_path / "net.pt2").read_bytes().count(b'"cuda"') > 20
    assert figures(run(tmp_path / "net.pt2")) == pytest.approx(expected, abs=1e-3)
