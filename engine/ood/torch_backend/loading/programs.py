"""TorchScript and `torch.export` programs, which carry the device that they were made on."""

import io
import json
import warnings
import zipfile
from typing import Any, BinaryIO

import torch
from torch.export.passes import move_to_device_pass

from noisescope.engine.images import Preprocessing
from noisescope.engine.ood.data.description import Description
from noisescope.engine.ood.torch_backend.network import Network

_USUAL_BATCH = 16
_SINGLE, _OTHER_PRECISIONS = 6, (5, 7, 15)  # TorchScript's numbers for half, double and bfloat16.


def load_script(file: BinaryIO, device: torch.device) -> Network:
    """Tracing writes the device and the precision into the code, and freezing the weights.

    `to` changes none of those.
    """
    with warnings.catch_warnings(action="ignore"):  # TorchScript is deprecated, but common.
        module = torch.jit.load(file, map_location="cpu").float().eval()
    for part in module.modules():
        for name in part._c._method_names():
            graph = part._c._get_method(name).graph
            for node in graph.findAllNodes("prim::Constant"):
                if node.hasAttribute("value"):
                    _adapt(node, graph, device)
    return Network(module)


def _adapt(constant: Any, graph: Any, device: torch.device) -> None:
    value = constant.output()
    if value.type().kind() == "DeviceObjType":
        constant.s_("value", str(device))
    elif constant.kindOf("value") == "t" and (tensor := constant.t("value")).ndim:
        constant.t_("value", (tensor.float() if tensor.is_floating_point() else tensor).to(device))
    elif constant.kindOf("value") == "i" and constant.i("value") in _OTHER_PRECISIONS:
        for use in value.uses():  # The same number may also be a size.
            if _is_a_dtype(use):
                with graph.insert_point_guard(use.user):
                    use.user.replaceInput(use.offset, graph.insertConstant(_SINGLE))


def _is_a_dtype(use: Any) -> bool:
    schema = use.user.schema()
    return (
        " dtype" in schema and torch._C.parse_schema(schema).arguments[use.offset].name == "dtype"
    )


def load_exported(file: BinaryIO, device: torch.device) -> Network:
    """An exported program records its input's shape, and may accept only that batch size."""
    program = move_to_device_pass(torch.export.load(_for_the_cpu(file)), device)
    name = program.graph_signature.user_inputs[0]
    example = next(node for node in program.graph.nodes if node.name == name).meta["val"]
    (batch, *image), usual = example.shape, None
    if len(image) == 3 and all(isinstance(side, int) for side in image):
        channels, height, width = image
        usual = Preprocessing().with_channels(channels).resized(width, height)
    if not isinstance(batch, int):  # One size within its range serves as if it were fixed.
        allowed = program.range_constraints.get(batch.node.expr)
        is_free = allowed is None or (allowed.lower <= 2 and allowed.upper >= 256)
        batch = None if is_free else int(min(max(_USUAL_BATCH, allowed.lower), allowed.upper))
    return Network(program.module(), Description(usual), batch, example.dtype)


def _for_the_cpu(file: BinaryIO) -> BinaryIO:
    """`torch.export.load` has no `map_location`, so a copy of the archive is made to say "cpu"."""

    def plain(fields: dict[str, Any]) -> dict[str, Any]:
        return {"type": "cpu", "index": None} if fields.keys() == {"type", "index"} else fields

    copy = io.BytesIO()
    with zipfile.ZipFile(file) as given, zipfile.ZipFile(copy, "w") as made:
        for name in given.namelist():
            content = given.read(name)
            if name.endswith(".json") and "/extra/" not in name:
                content = json.dumps(json.loads(content, object_hook=plain)).encode()
            elif name.endswith(".pt") and content:  # Such as the sample inputs.
                saved = torch.load(io.BytesIO(content), map_location="cpu", weights_only=False)
                torch.save(saved, again := io.BytesIO())
                content = again.getvalue()
            made.writestr(name, content)
    copy.seek(0)
    return copy
