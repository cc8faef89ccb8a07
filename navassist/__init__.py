"""Heading and shore distances from one camera."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from navassist.advice import Advice
    from navassist.assistant import Assistant
    from navassist.frame import Frame, Telemetry
    from navassist.geometry.camera import Camera
    from navassist.settings import Settings
    from navassist.vessel import Vessel
    from navassist.voyages.sources import open_voyage
    from navassist_models.errors import InputError

__all__ = ["Advice", "Assistant", "Camera", "Frame", "InputError", "Settings", "Telemetry", "Vessel", "open_voyage"]

# Loaded on first use, so that `navassist --help` does not wait for OpenCV and SciPy.
_HOMES = {
    "Advice": "navassist.advice",
    "Assistant": "navassist.assistant",
    "Camera": "navassist.geometry.camera",
    "Frame": "navassist.frame",
    "InputError": "navassist_models.errors",
    "Settings": "navassist.settings",
    "Telemetry": "navassist.frame",
    "Vessel": "navassist.vessel",
    "open_voyage": "navassist.voyages.sources",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
