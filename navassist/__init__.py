"""Heading and shore distances from one camera: `Assistant(camera).step(frame)` gives `Advice`."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Advice",
    "Alert",
    "Assistant",
    "Camera",
    "Command",
    "Frame",
    "InputError",
    "Moment",
    "Run",
    "Settings",
    "Simulation",
    "Telemetry",
    "TelemetryLog",
    "Vessel",
    "Voyage",
    "open_voyage",
    "read_log",
]

if TYPE_CHECKING:
    from navassist.advice import Advice, Alert
    from navassist.assistant import Assistant
    from navassist.common.errors import InputError
    from navassist.frame import Frame, Telemetry
    from navassist.geometry.camera import Camera
    from navassist.settings import Settings
    from navassist.telemetry.files import read_log
    from navassist.telemetry.log import TelemetryLog
    from navassist.vessel import Vessel
    from navassist.voyages.run_folder import Run
    from navassist.voyages.sources import open_voyage
    from navassist.voyages.voyage import Moment, Voyage
    from navassist_sim import Command, Simulation
else:
    # Loaded on first use, so that `navassist --help` does not wait for OpenCV and SciPy. A type checker must not see
    # `__getattr__`, or it would take any misspelt name.
    _NAMES = {
        "navassist.advice": ("Advice", "Alert"),
        "navassist.assistant": ("Assistant",),
        "navassist.frame": ("Frame", "Telemetry"),
        "navassist.geometry.camera": ("Camera",),
        "navassist.settings": ("Settings",),
        "navassist.telemetry.files": ("read_log",),
        "navassist.telemetry.log": ("TelemetryLog",),
        "navassist.vessel": ("Vessel",),
        "navassist.voyages.run_folder": ("Run",),
        "navassist.voyages.sources": ("open_voyage",),
        "navassist.voyages.voyage": ("Moment", "Voyage"),
        "navassist.common.errors": ("InputError",),
        "navassist_sim": ("Command", "Simulation"),
    }

    def __getattr__(name: str) -> object:
        for module, names in _NAMES.items():
            if name in names:
                return getattr(import_module(module), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
