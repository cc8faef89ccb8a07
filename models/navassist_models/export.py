"""Writing a trained network as the one ONNX file that stores it."""

import copy
import logging
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from torch import nn

import navassist_models.runtime  # noqa: F401  turns telemetry off before the quantiser loads ONNX Runtime
from navassist.common.outputs import whole_file
from navassist_models.description import METADATA_KEY, Description
from navassist_models.networks.deployed import Deployed


def _trace(deployed: Deployed) -> onnx.ModelProto:
    picture = torch.zeros(1, *deployed.description.size, 3, dtype=torch.uint8)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            deployed,
            (picture,),
            input_names=["picture"],
            output_names=list(deployed.description.heads),
            opset_version=18,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    # The exporter notes its stack traces, with this machine's paths, on every part.
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        del part.metadata_props[:]
    return model


def _with_blocked_gates(model: onnx.ModelProto) -> onnx.ModelProto:
    """Spells out each squeeze-and-excitation gate in operations that ONNX Runtime has for its blocked layout.

    It would otherwise reorder the whole tensor, on one thread, before and after each.
    """
    graph = model.graph
    shapes = {value.name: [axis.dim_value for axis in value.type.tensor_type.shape.dim] for value in graph.value_info}
    for node in list(graph.node):
        if node.op_type == "ReduceMean" and shapes[node.output[0]][2:] == [1, 1]:
            node.CopyFrom(helper.make_node("GlobalAveragePool", node.input[:1], node.output, node.name))
        elif node.op_type == "Mul" and shapes.get(node.input[1], [])[2:] == [1, 1]:
            scales, spread = f"{node.name}_scales", f"{node.name}_spread"
            graph.initializer.append(
                numpy_helper.from_array(np.array([1, 1, *shapes[node.output[0]][2:]], np.float32), scales)
            )
            nearest: dict[str, Any] = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
            resize = helper.make_node("Resize", [node.input[1], "", scales], [spread], **nearest)
            node.input[1] = spread
            graph.node.insert(list(graph.node).index(node), resize)
    return model


def _with_half_weights(model: onnx.ModelProto) -> onnx.ModelProto:
    """Halves the file. ONNX Runtime casts the weights back once, as it loads them."""
    for tensor in model.graph.initializer:
        if tensor.name.endswith(".weight"):
            name = tensor.name
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), f"{name}_half"))
            model.graph.node.insert(0, helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
    return model


def _quantised(model: onnx.ModelProto, pictures: Sequence[NDArray[np.uint8]]) -> onnx.ModelProto:
    from onnxruntime import quantization

    feeds = iter([{"picture": picture[None]} for picture in pictures])
    # The last layer and the readout stay in floating point: the edge and the point are read to a fraction of a step.
    layers = [node for node in model.graph.node if node.op_type in ("Conv", "ConvTranspose", "Gemm")]
    nodes = list(model.graph.node)
    inner = nodes[nodes.index(layers[0]) : nodes.index(layers[-1])]
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        logging.disable(logging.WARNING)
        try:
            quantization.quantize_static(
                model,
                Path(folder, "int8.onnx"),
                SimpleNamespace(get_next=lambda: next(feeds, None)),
                per_channel=True,
                # Seven-bit weights cannot saturate the 16-bit sums of x86 processors without VNNI.
                reduce_range=True,
                activation_type=quantization.QuantType.QUInt8,
                weight_type=quantization.QuantType.QInt8,
                nodes_to_quantize=[node.name for node in inner],
                extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.1},
            )
        finally:
            logging.disable(logging.NOTSET)
        return onnx.load(Path(folder, "int8.onnx"))


def export(
    network: nn.Module, description: Description, path: Path, calibration: Sequence[NDArray[np.uint8]] = ()
) -> None:
    """Writes `network` to `path`: in int8 when given pictures of its input size to calibrate on, else in floats."""
    model = _trace(Deployed(copy.deepcopy(network).cpu().to(memory_format=torch.contiguous_format), description))
    model = _quantised(model, calibration) if calibration else _with_half_weights(_with_blocked_gates(model))
    del model.graph.value_info[:]
    helper.set_model_props(model, {METADATA_KEY: description.model_dump_json()})
    with whole_file(path) as draft:
        draft.write_bytes(model.SerializeToString())
