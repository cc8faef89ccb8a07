"""Perception by trained networks, on ONNX Runtime or in torch."""

import ctypes
import hashlib
import importlib.util
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from navassist.common.errors import InputError
from navassist.common.extras import install_advice
from navassist.frame import Frame
from navassist.perception.percept import Percept
from navassist.perception.upright import turned_back
from navassist_models.decoding import decode
from navassist_models.description import SHIPPED, Description

TORCH_EXTRA = install_advice("torch")
_ROTATIONS = {1: cv2.ROTATE_90_CLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_COUNTERCLOCKWISE}


class Backend(Protocol):
    """Runs a set of networks on a picture of any size, and gives each head's output without its batch axis."""

    descriptions: Sequence[Description]

    def __call__(self, picture: NDArray[np.uint8], /) -> dict[str, NDArray[np.float32]]: ...


class Networks:
    """The heads of one file or two."""

    def __init__(self, backend: Backend, paths: Sequence[Path], device: str) -> None:
        self.backend = backend
        self.device = device
        self.hashes = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}
        self.recordings = frozenset(name for description in backend.descriptions for name in description.recordings)
        self.cell_edges = next(d.cell_edges for d in backend.descriptions if d.cell_edges)

    def __call__(self, frame: Frame, /) -> Percept:
        assert frame.image is not None
        if not (turns := frame.quarter_turns):
            return self.predict(frame.image)
        upright = np.asarray(cv2.rotate(frame.image, _ROTATIONS[turns]), np.uint8)
        return turned_back(self.predict(upright), turns, frame.image.shape)

    def predict(self, picture: NDArray[np.uint8]) -> Percept:
        """What a still shows."""
        return decode(self.backend(picture), picture.shape)


def weights_files(models: str | Path) -> list[Path]:
    """The files behind `fast`, `paper` or a folder. One of the papers' networks is paired with the other as shipped."""
    folder = SHIPPED / models if models in ("fast", "paper") else Path(models)
    if not folder.is_dir():
        raise InputError(f"--models {models}: not fast, paper or a folder")
    fast, pair = folder / "fast.onnx", [folder / "rs_unet.onnx", folder / "alexnet.onnx"]
    paired = any(path.exists() for path in pair)
    if fast.exists() == paired:
        holds = "both fast.onnx and the papers' networks" if paired else "no fast.onnx, rs_unet.onnx or alexnet.onnx"
        raise InputError(f"--models {models}: the folder holds {holds}")
    return [path if path.exists() else SHIPPED / "paper" / path.name for path in pair] if paired else [fast]


def has_gpu() -> bool:
    """Asks NVIDIA's driver itself, which takes no time where there is none; importing torch takes seconds."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    count = ctypes.c_int()
    return driver.cuInit(0) == 0 and driver.cuDeviceGetCount(ctypes.byref(count)) == 0 and count.value > 0


def has_torch() -> bool:
    """Whether the torch extra is installed."""
    return all(importlib.util.find_spec(name) for name in ("torch", "timm", "onnx"))


def wants_cuda(device: str) -> bool:
    """Whether `--device` comes down to CUDA on this machine."""
    if device not in ("auto", "cpu", "cuda"):
        raise InputError(f"--device {device}: choose auto, cpu or cuda")
    if device == "cpu":
        return False
    if not has_gpu():
        obstacle = "no NVIDIA GPU was found"
    elif not has_torch():
        obstacle = TORCH_EXTRA
    else:
        import torch

        if torch.cuda.is_available():
            return True
        obstacle = "this build of torch cannot use the GPU"
    if device == "cuda":
        raise InputError(f"--device cuda: {obstacle}")
    return False


def load_networks(models: str | Path = "fast", device: str = "auto", threads: int | None = None) -> Networks:
    """The networks that `--models` and `--device` name. `threads` is for the CPU."""
    paths = weights_files(models)
    if wants_cuda(device):
        from navassist.perception.torch_backend import TorchBackend

        try:
            return Networks(TorchBackend(paths, "cuda"), paths, "cuda")
        except RuntimeError as error:
            cause = f"the GPU cannot run the networks: {str(error).splitlines()[0]}"
            if device == "cuda":
                raise InputError(f"--device cuda: {cause}") from None
            warnings.warn(f"using the CPU, as {cause}", stacklevel=2)
    from navassist.perception.onnx_backend import OnnxBackend

    return Networks(OnnxBackend(paths, threads), paths, "cpu")
