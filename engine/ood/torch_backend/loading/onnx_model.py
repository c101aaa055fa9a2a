"""An ONNX model, which ONNX Runtime runs on the CPU behind the face of a module."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from torch import Tensor, nn

from noisescope.engine.errors import InputError
from noisescope.engine.images import Preprocessing
from noisescope.engine.ood.data.description import Description
from noisescope.engine.ood.torch_backend.network import Network
from noisescope.engine.ood.torch_backend.patches import FeatureMaps

_TYPES = {"tensor(float)": torch.float32, "tensor(float16)": torch.float16}
_ONLY_ERRORS = 4


def load_onnx(path: Path) -> Network:
    model = onnx.load(path, load_external_data=False)
    is_in_parts = any(map(onnx.external_data_helper.uses_external_data, model.graph.initializer))
    onnx.load_external_data_for_model(model, str(path.parent))
    module = OnnxModel(model)
    given, *others = module.session.get_inputs()
    if others or len(given.shape) != 4 or given.type not in _TYPES:
        takes = ", ".join(f"{each.type} of shape {each.shape}" for each in (given, *others))
        raise InputError(f"{path.name} must take one batch of images as floats, but takes {takes}.")
    batch, *image = (side if isinstance(side, int) and side > 0 else None for side in given.shape)
    module.has_channels_last = image[0] not in (1, 3) and image[2] in (1, 3)
    channels, height, width = (image[2], *image[:2]) if module.has_channels_last else image
    usual = Preprocessing().with_channels(channels or 3)
    description = Description(
        usual.resized(width, height) if width and height else None,
        channels=channels,
        output="logits" if module.ends_in_a_convolution else None,
        live_digest=hashlib.sha1(model.SerializeToString()).hexdigest() if is_in_parts else "",
    )
    return Network(module, description, batch, _TYPES[given.type], module.feature_maps)


class OnnxModel(nn.Module):
    has_channels_last = False

    def __init__(self, model: onnx.ModelProto) -> None:
        super().__init__()
        self._model, self._outputs = model, [each.name for each in model.graph.output]
        self._constants = {each.name: each for each in model.graph.initializer}
        weighted = [
            node
            for node in model.graph.node
            if node.op_type in ("Gemm", "MatMul", "Conv") and node.input[1] in self._constants
        ]
        self._last = weighted[-1] if weighted else None
        self._head = self._last and self._linear(self._last)
        self._wanted = [*self._outputs, *([weighted[-1].input[0]] if self._head else [])]
        self.session = self._session(self._wanted)

    @property
    def ends_in_a_convolution(self) -> bool:
        """As SqueezeNet's classifier does: of size 1, with no residual added after it."""
        if (last := self._last) is None or last.op_type != "Conv":
            return False
        nodes = [*self._model.graph.node]
        is_residual = any(node.op_type == "Add" for node in nodes[nodes.index(last) :])
        return max(self._constants[last.input[1]].dims[2:]) == 1 and not is_residual

    def forward(self, images: Tensor) -> dict[str, Tensor]:
        found = self._run(self.session, self._wanted, images)
        if self._head and (features := found[self._wanted[-1]]).ndim == 2:
            # Done again here, where the watcher of a model's operations sees its last layer.
            torch.addmm(self._head[1], features, self._head[0])
        return {name: found[name] for name in self._outputs}

    def feature_maps(self, images: Tensor) -> FeatureMaps:
        session, names = self._map_session
        found, maps = self._run(session, names, images), FeatureMaps()
        for node in self._model.graph.node:
            if node.op_type == "Conv" and found[node.input[0]].ndim == 4:
                maps.add_convolution(found[node.input[0]], found[node.output[0]])
            elif node.op_type == "LayerNormalization" and found[node.output[0]].ndim == 3:
                maps.tokens.append(found[node.output[0]])
        return maps

    @cached_property
    def _map_session(self) -> tuple[Any, list[str]]:
        nodes = [n for n in self._model.graph.node if n.op_type in ("Conv", "LayerNormalization")]
        names = [name for node in nodes for name in (node.input[0], node.output[0])]
        return self._session(names), names or self._outputs

    def _linear(self, node: onnx.NodeProto) -> tuple[Tensor, Tensor] | None:
        """Its weights, as features × classes, and its bias, which may be a step of its own."""
        weights = self._constant(node.input[1])
        if weights.ndim != 2:
            return None
        if any(each.name == "transB" and each.i for each in node.attribute):
            weights = weights.T
        sums = (
            n for n in self._model.graph.node if n.op_type == "Add" and node.output[0] in n.input
        )
        names = [*node.input[2:], *(name for each in sums for name in each.input)]
        biases = [self._constant(name).flatten() for name in names if name in self._constants]
        return weights, sum(biases, torch.zeros(weights.shape[1]))

    def _constant(self, name: str) -> Tensor:
        return torch.tensor(onnx.numpy_helper.to_array(self._constants[name]).astype(np.float32))

    def _session(self, wanted: Sequence[str]) -> Any:
        model = onnx.ModelProto()
        model.CopyFrom(self._model)
        inner = (name for name in dict.fromkeys(wanted) if name not in self._outputs)
        model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in inner)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.log_severity_level = _ONLY_ERRORS
        onnxruntime.disable_telemetry_events()
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )

    def _run(self, session: Any, names: Sequence[str], images: Tensor) -> dict[str, Tensor]:
        batch = (images.permute(0, 2, 3, 1) if self.has_channels_last else images).detach()
        names = [*dict.fromkeys(names)]
        arrays = session.run(names, {session.get_inputs()[0].name: batch.contiguous().numpy()})
        tensors = map(torch.from_numpy, arrays)
        return {
            name: each.float() if each.is_floating_point() else each
            for name, each in zip(names, tensors, strict=True)
        }
