"""The networks in torch: on CUDA in half precision as one graph a frame size, or plainly on the CPU."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from navassist.perception.resizing import stages
from navassist_models.description import Description
from navassist_models.networks import deployed

_Run = Callable[[NDArray[np.uint8]], dict[str, Tensor]]


class TorchBackend:
    """Loads its weights from the same ONNX files as the CPU path."""

    def __init__(self, paths: Sequence[Path], device: str) -> None:
        self._device = torch.device(device)
        self._networks = [deployed.load(path).to(self._device).requires_grad_(False) for path in paths]
        self.descriptions: Sequence[Description] = [network.description for network in self._networks]
        self._graph_for = lru_cache(maxsize=4)(self._capture)
        if device == "cuda":
            for network in self._networks:
                # Only the weights: the readout's grid needs more digits than half precision has.
                for weight in network.parameters():
                    weight.data = weight.data.half()
                network.to(memory_format=torch.channels_last)
            # Shows now, and not at the first frame, whether this GPU and this torch work together.
            self(np.zeros((320, 640, 3), np.uint8))

    def __call__(self, picture: NDArray[np.uint8], /) -> dict[str, NDArray[np.float32]]:
        if self._device.type == "cuda":
            outputs = self._graph_for(picture.shape)(picture)
        else:
            outputs = self._forward(torch.from_numpy(picture.copy()))
        return {head: output.numpy().copy() for head, output in outputs.items()}

    def _forward(self, picture: Tensor) -> dict[str, Tensor]:
        whole = picture[None].permute(0, 3, 1, 2).float()
        outputs: dict[str, Tensor] = {}
        for network in self._networks:
            resized = whole
            for size in stages(picture.shape[:2], network.description.size):
                resized = functional.interpolate(resized, size, mode="bilinear")
            results = network(resized.permute(0, 2, 3, 1))
            outputs |= {
                head: result[0].float() for head, result in zip(network.description.heads, results, strict=True)
            }
        return outputs

    def _capture(self, shape: tuple[int, ...]) -> _Run:
        """Records the upload, the resizing, the networks and the download, to be launched as one."""
        pinned = torch.zeros(shape, dtype=torch.uint8, pin_memory=True)
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream), torch.backends.cudnn.flags(enabled=True, benchmark=True):
            warmed = self._forward(pinned.to(self._device))
            outputs = {head: torch.empty(result.shape, pin_memory=True) for head, result in warmed.items()}
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, stream=stream):
                for head, result in self._forward(pinned.to(self._device, non_blocking=True)).items():
                    outputs[head].copy_(result, non_blocking=True)
        upload = pinned.numpy()

        def run(picture: NDArray[np.uint8]) -> dict[str, Tensor]:
            upload[...] = picture
            graph.replay()
            torch.cuda.current_stream().synchronize()
            return outputs

        return run
