"""How fast, and in how much memory, frames become advice on this machine."""

import platform
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from navassist.advice import Advice
from navassist.assistant import Assistant
from navassist.common.errors import InputError
from navassist.common.pictures import write_picture
from navassist.geometry.camera import Camera
from navassist.settings import Settings
from navassist.voyages.replay import replay
from navassist.voyages.voyage import Voyage

WARM_UP = 5
BASELINE_SIZE = (320, 640)
_DTYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16, "tensor(uint8)": np.uint8}

Timing = dict[str, float]


def _timing(seconds: list[float]) -> Timing:
    median, p99 = np.percentile(seconds[min(WARM_UP, len(seconds) - 1) :], [50, 99]) * 1e3
    return {"median_ms": round(float(median), 3), "p99_ms": round(float(p99), 3)}


def _timed(function: Callable[..., Any], seconds: list[float]) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        start = time.perf_counter()
        result = function(*arguments, **keywords)
        seconds.append(time.perf_counter() - start)
        return result

    return call


def _repeated(function: Callable[[], Any], runs: int = 20) -> Timing:
    seconds: list[float] = []
    for _ in range(WARM_UP + runs):
        _timed(function, seconds)()
    return _timing(seconds)


def time_step(assistant: Assistant, voyage: Voyage, frames: int) -> dict[str, Timing]:
    """Each of the step's stages, and then the whole `step`. `see` includes `perceive`."""
    stages = {
        "see": (assistant.vision, "see"),
        "perceive": (assistant, "perception"),
        "estimate": (assistant.estimator, "update"),
        "find_shore": (assistant.scanner, "scan"),
        "update_world": (assistant.world_model, "update"),
        "plan": (assistant.planner, "plan"),
        "assess_risk": (assistant.monitor, "assess"),
        "advise": (assistant.governor, "decide"),
        "step": (assistant, "step"),
    }
    seconds: dict[str, list[float]] = {name: [] for name in stages}
    for name, (owner, method) in stages.items():
        setattr(owner, method, _timed(getattr(owner, method), seconds[name]))
    with closing(iter(voyage)) as moments:
        for moment in islice(moments, frames):
            assistant.step(moment.frame, moment.telemetry)
    return {name: _timing(times) for name, times in seconds.items() if times}


def time_replay(voyage: Voyage, out: Path, camera: Camera, settings: Settings, frames: int, **options: Any) -> float:
    """Milliseconds a frame of a whole replay once it is under way, with its decoding and logging."""
    ends: list[float] = []

    def keep_going(_: Advice) -> bool:
        ends.append(time.perf_counter())
        return len(ends) < frames

    replay(voyage, out, camera, settings, keep_going=keep_going, **options)
    if len(ends) <= 2 * WARM_UP:
        raise InputError(f"{options['source']}: timing needs more than {2 * WARM_UP} frames")
    return round(1e3 * (ends[-1] - ends[WARM_UP]) / (len(ends) - 1 - WARM_UP), 3)


def time_first_advice(voyage: Voyage, scratch: Path, models: str, device: str) -> float:
    """Seconds for a new process to replay a single frame."""
    with closing(iter(voyage)) as moments:
        write_picture(scratch / "first.jpg", next(m.frame.image for m in moments if m.frame.image is not None))
    options = [
        "--out",
        str(scratch / "first"),
        "--hfov=72",
        "--camera-height=1",
        "--models",
        models,
        "--device",
        device,
    ]
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "navassist", "replay", scratch / "first.jpg", *options], check=True, capture_output=True
    )
    return round(time.perf_counter() - start, 3)


def peak_memory_mb() -> float | None:
    """The most that this process has had resident."""
    if sys.platform == "win32":
        return None
    if sys.platform == "linux":
        # getrusage would count the peak of whatever started this process, too.
        status = Path("/proc/self/status").read_text()
        return round(int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6, 1)
    import resource

    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, 1)


def time_baseline(device: str, threads: int) -> Timing:
    """RS-UNet alone, in eager fp32 PyTorch at 640 x 320."""
    import torch

    from navassist_models.networks.rs_unet import RSUNet

    torch.set_num_threads(threads)
    network, picture = RSUNet().eval().to(device), torch.rand(1, 3, *BASELINE_SIZE, device=device)
    with torch.inference_mode():
        return _repeated(lambda: network(picture)["water"].cpu())


def time_onnx(path: Path) -> Timing:
    """Any ONNX model, run on noise. Sizes that it leaves free are taken as one picture of 640 x 320."""
    from navassist_models.runtime import open_session

    session, rng, feeds = open_session(path), np.random.default_rng(0), {}
    for entry in session.get_inputs():
        if entry.type not in _DTYPES:
            raise InputError(f"{path}: its input {entry.name} is {entry.type}, not a picture")
        colours_last = entry.shape[-1:] == [3]
        usual = [1] * len(entry.shape) + ([*BASELINE_SIZE, 3] if colours_last else [3, *BASELINE_SIZE])
        shape = [size if isinstance(size, int) else usual[i] for i, size in enumerate(entry.shape, -len(entry.shape))]
        feeds[entry.name] = (rng.random(shape) * (255 if "int" in entry.type else 1)).astype(_DTYPES[entry.type])
    try:
        return _repeated(lambda: session.run(None, feeds))
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise InputError(f"{path}: it does not run on a picture of 640 x 320: {error}") from None


def hardware(device: str) -> str:
    """The processor's name, or the GPU's."""
    if device == "cuda":
        import torch

        return torch.cuda.get_device_name()
    info = Path("/proc/cpuinfo")
    names = (
        [line for line in info.read_text().splitlines() if line.startswith(("model name", "Model"))]
        if info.exists()
        else []
    )
    return names[0].split(":", 1)[1].strip() if names else platform.processor() or platform.machine()
