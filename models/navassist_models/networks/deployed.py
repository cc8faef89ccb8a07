"""A network as it is stored and run: batch norms folded, bytes in, only the heads out."""

from pathlib import Path

import numpy as np
import onnx
import torch
from google.protobuf.message import DecodeError
from onnx import numpy_helper
from torch import Tensor, nn

from navassist.common.errors import InputError
from navassist_models.description import Description
from navassist_models.networks import build
from navassist_models.networks.layers import fold_batch_norms


class Deployed(nn.Module):
    """Takes batch x rows x columns x 3 BGR values from 0 to 255, and gives one tensor a head."""

    def __init__(self, network: nn.Module, description: Description) -> None:
        super().__init__()
        self.network = fold_batch_norms(network)
        self.description = description
        self.eval()

    def forward(self, picture: Tensor) -> tuple[Tensor, ...]:
        dtype = next(self.parameters()).dtype
        outputs = self.network(picture.permute(0, 3, 1, 2).to(dtype) * (1 / 255))
        return tuple(outputs[head] for head in self.description.heads)


def load(path: Path) -> Deployed:
    """The torch network whose weights an exported ONNX file holds."""
    try:
        model = onnx.load(path, load_external_data=False)
    except DecodeError:
        raise InputError(f"{path}: damaged, or not an ONNX file") from None
    description = Description.from_metadata({entry.key: entry.value for entry in model.metadata_props}, path)
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    weights = {name.removesuffix("_half"): values for name, values in stored.items()}
    for node in model.graph.node:
        if node.op_type == "DequantizeLinear" and node.input[0] in stored:
            # Weights are quantised symmetrically, so their zero point is 0.
            values, scale = stored[node.input[0]], stored[node.input[1]]
            axis = next((attribute.i for attribute in node.attribute if attribute.name == "axis"), 0)
            shape = [-1 if index == axis else 1 for index in range(values.ndim)]
            weights[node.input[0].removesuffix("_quantized")] = values * scale.reshape(shape)
    deployed = Deployed(build(description), description)
    state = {name: weights[name] for name in deployed.state_dict() if name in weights}
    loaded = deployed.load_state_dict({k: torch.from_numpy(v.astype(np.float32)) for k, v in state.items()}, False)
    for name in loaded.missing_keys:
        if "coarse_water" not in name:
            raise InputError(f"{path}: it lacks the weights {name}")
        # This head only helps training, and is not exported. Left random, it would wreck the features under it.
        nn.init.zeros_(deployed.get_parameter(name))
    return deployed
