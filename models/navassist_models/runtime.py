"""ONNX Runtime with its telemetry off. Import it from here, and nowhere else."""

import ctypes
import os
import sys
from pathlib import Path

# Read when the library loads, so it has to be set first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

from navassist.common.cores import usable_cores
from navassist.common.errors import InputError

onnxruntime.disable_telemetry_events()

MAX_THREADS = 4
"""At batch 1 these networks gain little from more."""


def default_threads() -> int:
    """The cores that this process may use, up to `MAX_THREADS`."""
    return min(usable_cores(), MAX_THREADS)


def open_session(path: Path, threads: int | None = None) -> onnxruntime.InferenceSession:
    """An ONNX file, ready to run on the CPU."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or default_threads()
    options.log_severity_level = 3
    # Between frames the cores belong to the decoder and the rest of the step.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # its errors share no base class
        cause = f"damaged, or not an ONNX file ({str(error).split(':')[-1].strip()})"
        raise InputError(f"{path}: {cause if path.is_file() else 'no such file'}") from None
    # Loading makes several copies of the weights, and glibc would hold on to their memory.
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
    return session
