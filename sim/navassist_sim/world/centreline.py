"""The line that a waterway follows, and positions relative to it."""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import ArrayLike

CHORD_M = 30.0


@dataclass(frozen=True, slots=True)
class Location:
    """A position relative to the nearest point of a centreline."""

    along_m: float
    cross_track_m: float
    """Positive to starboard."""
    tangent_rad: float


class Centreline:
    """Points joined by straight lines. It runs straight on before its first point and after its last."""

    def __init__(self, points_m: ArrayLike) -> None:
        self.points_m = np.asarray(points_m, float)
        steps = np.diff(self.points_m, axis=0)
        lengths = np.hypot(*steps.T)
        self.stations_m = np.concatenate([[0.0], np.cumsum(lengths)])
        self.length_m = float(self.stations_m[-1])
        self.directions = steps / lengths[:, None]
        legs = shapely.linestrings(np.stack([self.points_m[:-1], self.points_m[1:]], axis=1))
        self._legs = shapely.STRtree(np.asarray(legs))

    def locate(self, east_m: float, north_m: float) -> Location:
        """Where a position lies along and across the line."""
        leg = int(self._legs.nearest(shapely.Point(east_m, north_m)))
        east, north = self.directions[leg]
        to_east, to_north = (east_m, north_m) - self.points_m[leg]
        ahead, abeam = to_east * east + to_north * north, to_east * north - to_north * east
        first = -math.inf if leg == 0 else 0.0
        last = math.inf if leg == len(self.directions) - 1 else self.stations_m[leg + 1] - self.stations_m[leg]
        on_leg = min(max(ahead, first), last)
        cross_track = math.copysign(math.hypot(abeam, ahead - on_leg), abeam)
        return Location(float(self.stations_m[leg] + on_leg), cross_track, math.atan2(east, north))

    def pose_at(self, along_m: float, offset_m: float = 0.0) -> tuple[float, float, float]:
        """East, north and the tangent's direction, at a distance along the line and to starboard of it."""
        leg = int(np.searchsorted(self.stations_m[1:-1], along_m, side="right"))
        east, north = self.directions[leg]
        ahead = along_m - self.stations_m[leg]
        east_m, north_m = self.points_m[leg]
        return (
            float(east_m + ahead * east + offset_m * north),
            float(north_m + ahead * north - offset_m * east),
            math.atan2(east, north),
        )

    def chord_rad(self, along_m: float, chord_m: float = CHORD_M) -> float:
        """The direction from the line's point at a distance along it to the one `chord_m` further on."""
        here, there = self.pose_at(along_m), self.pose_at(along_m + chord_m)
        return math.atan2(there[0] - here[0], there[1] - here[1])
