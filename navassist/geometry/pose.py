"""Where the hull lies on the map, and how the camera lies over the water."""

from dataclasses import dataclass

import numpy as np

from navassist.common.arrays import Array, Place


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

    def dip_sigma(self, bearing_rad: float | Array) -> Array:
        """What that doubt does to the dip of something at a bearing."""
        return np.hypot(self.pitch_sigma_rad * np.cos(bearing_rad), self.roll_sigma_rad * np.sin(bearing_rad))
