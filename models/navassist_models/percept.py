"""What the networks make of one picture. Positions are in its pixels, whose centres are at whole numbers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Box = tuple[float, float, float, float]
"""x0, y0, x1, y1 of a thing's outer edges."""


@dataclass(frozen=True, slots=True)
class VanishingPoint:
    """Where the channel leads."""

    x_px: float
    y_px: float
    sigma_px: float
    """The spread of `x_px`, as a standard deviation."""


@dataclass(frozen=True, slots=True)
class Detection:
    """A thing afloat or standing in the water, without its reflection."""

    box_px: Box
    foot_px: tuple[float, float] | None
    """The lowest point at which it meets the water. None where the frame's edge or the own boat hides that."""
    score: float
    """From 0 to 1."""


@dataclass(frozen=True, slots=True)
class Horizon:
    """Where level rays lie in the picture, even if land hides that: its rows at the left and right edges,
    once it has been turned upright.
    """

    left_px: float
    right_px: float
    sigma_px: float
    """The standard deviation of its row in the middle."""


@dataclass(frozen=True, slots=True)
class Percept:
    """What one picture shows."""

    water_logits: NDArray[np.float32]
    """Positive for water. A grid of any size that spans the whole frame, edge to edge, as `cv2.resize` would."""
    vanishing_point: VanishingPoint | None
    objects: tuple[Detection, ...] = ()
    """The lowest in the picture first."""
    own_boat_logits: NDArray[np.float32] | None = None
    """Positive for the own boat, burnt-in text and black bars, on another such grid. None if that is not looked for."""
    horizon: Horizon | None = None

    @property
    def point_px(self) -> tuple[float, float] | None:
        """The vanishing point's x and y."""
        return (point.x_px, point.y_px) if (point := self.vanishing_point) else None
