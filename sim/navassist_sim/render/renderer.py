"""Pictures of a world from a boat's camera."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from navassist.geometry.camera import Camera
from navassist_sim.world import Weather, World


@dataclass(frozen=True, slots=True)
class Pose:
    """Where the camera is, and the attitude of the hull that carries it: pitch is bow up, roll is starboard down."""

    east_m: float
    north_m: float
    heading_rad: float
    pitch_rad: float = 0.0
    roll_rad: float = 0.0
    heave_m: float = 0.0
    """How far the camera is above its height at rest."""


@dataclass(frozen=True, slots=True)
class View:
    """A picture and its exact labels."""

    picture: NDArray[np.uint8]
    coverage: NDArray[np.uint8]
    """How much of each pixel is water, from 0 to 255."""
    vanishing_point_px: tuple[float, float] | None

    @property
    def water(self) -> NDArray[np.bool_]:
        """The water mask."""
        return self.coverage > 127

    @property
    def water_logits(self) -> NDArray[np.float32]:
        """Positive for water, and crossing zero at the shoreline to a fraction of a pixel."""
        return (self.coverage.astype(np.float32) - 127.5) / 16


class Renderer:
    """Draws one world in one weather. The same seed, pose and time give the same picture."""

    def __init__(self, world: World, camera: Camera, weather: Weather, seed: int) -> None:
        self.world, self.camera, self.weather, self.seed = world, camera, weather, seed

    def render(self, pose: Pose, t_s: float) -> View:
        """What the camera sees."""
        raise NotImplementedError
