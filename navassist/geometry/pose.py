"""Where the hull lies on the map, and how the camera lies over the water."""

import math
from dataclasses import dataclass

import numpy as np

from navassist.common.arrays import Array, Place, Places, within


@dataclass(frozen=True, slots=True)
class Pose:
    """The hull in the local map's frame. That is north + i east of the start, if the first frame had a heading."""

    place_m: complex = 0j
    bow: complex = 1 + 0j
    """Of unit length."""

    def to_map(self, places_m: Place) -> Place:
        return self.place_m + self.bow * places_m

    def from_map(self, places_m: Place) -> Place:
        return (places_m - self.place_m) / self.bow


@dataclass(frozen=True, slots=True)
class Attitude:
    """How the camera lies over the water."""

    level_from_camera: Array
    pitch_sigma_rad: float
    roll_sigma_rad: float

    @property
    def pitch_rad(self) -> float:
        """Positive looking down."""
        return math.asin(within(self.level_from_camera[2, 2], 1.0))

    @property
    def roll_rad(self) -> float:
        return math.atan2(*self.level_from_camera[2, :2])

    def dip_sigma(self, rays: complex | Places) -> Array:
        """What those deviations do to the dip along level directions of unit length."""
        return np.hypot(self.pitch_sigma_rad * rays.real, self.roll_sigma_rad * rays.imag)
