"""What perception gives the rest of the step, whatever stands behind it."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from navassist.frame import Frame


@dataclass(frozen=True, slots=True)
class VanishingPoint:
    """Where the channel leads, in pixels of the frame as it came. Pixel centres are at whole numbers."""

    x_px: float
    y_px: float
    sigma_px: float
    """The spread of `x_px`, as a standard deviation."""


@dataclass(frozen=True, slots=True)
class Percept:
    """What one picture shows."""

    water_logits: NDArray[np.float32]
    """Positive for water. A grid of any size that spans the whole frame, edge to edge, as `cv2.resize` would."""
    vanishing_point: VanishingPoint | None


class Perception(Protocol):
    """Anything that can look at a frame. It is only shown frames that have a picture."""

    def __call__(self, frame: Frame, /) -> Percept: ...
