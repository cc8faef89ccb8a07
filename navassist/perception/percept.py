"""What perception gives the rest of the step, whatever stands behind it."""

from typing import Protocol

from navassist.frame import Frame
from navassist_models.percept import Detection, Horizon, Percept, VanishingPoint

__all__ = ["Detection", "Horizon", "Percept", "Perception", "VanishingPoint"]


class Perception(Protocol):
    """Anything that can look at a frame. It is only shown frames that have a picture."""

    def __call__(self, frame: Frame, /) -> Percept: ...
