"""A bank that runs out of the picture is presumed to go on beside the boat, wherever nobody has looked."""

import cmath
import math

import numpy as np

from navassist.estimation.odometry import Motion
from navassist.mapping.points import NO_POINTS, SIGMAS, Points
from navassist.mapping.scan import Scan
from navassist.mapping.shore import Bank
from navassist.mapping.water_map import MAX_DRIFT_M, WaterMap

# How far a bank may stray from its fitted curve for each metre that the curve is extended.
_EXTENSION_DOUBT = 0.04
_EXTENSION = np.linspace(0, 1, 28)
_AT_EDGE_RAD = 0.15


class PresumedBank:
    """`sign` is -1 for port and 1 for starboard. It reaches `astern_m` behind the camera."""

    def __init__(self, sign: int, astern_m: float) -> None:
        self._sign, self._astern_m = sign, astern_m
        self.points = NO_POINTS

    def move(self, motion: Motion) -> None:
        self.points = self.points.carried(motion) if motion.reckoned else NO_POINTS

    def look(self, bank: Bank | None, scan: Scan, water: WaterMap) -> None:
        points, outermost = self.points, -1 if self._sign > 0 else 0
        end_m = complex(*bank.points_m[outermost]) if bank else 0j
        if bank and abs(cmath.phase(end_m / scan.rays[outermost])) < _AT_EDGE_RAD:
            fresh = self._extended(bank, end_m, scan)
            # A bank that has all but left the picture is fitted worse than it was.
            before_m = abs(points.doubts_m[0]) + SIGMAS * points.drifts_m[0] if len(points) else math.inf
            points = fresh if abs(fresh.doubts_m[0]) < 1.5 * before_m else points
        if len(points):
            points = points[~water.surveyed(points.places_m) & (points.drifts_m < MAX_DRIFT_M)]
        self.points = points

    def _extended(self, bank: Bank, end_m: complex, scan: Scan) -> Points:
        """A bank from its last point in the picture, `end_m`, back to astern of the hull."""
        tangent = cmath.rect(1.0, bank.direction_rad)
        seen_from_m = (end_m / tangent).real
        along_m = (min(seen_from_m, 2 * self._astern_m) + self._astern_m) * _EXTENSION - self._astern_m
        across_m = self._sign * bank.distance.value_m + bank.curvature_per_m / 2 * np.maximum(along_m, 0) ** 2
        doubt_m = np.hypot(SIGMAS * bank.distance.sigma_m, _EXTENSION_DOUBT * (seen_from_m - along_m))
        tangent *= scan.facing
        return Points(
            scan.camera_m + tangent * (along_m + 1j * across_m),
            -1j * self._sign * tangent * doubt_m / (1 + doubt_m / bank.distance.value_m),
            np.zeros(len(along_m)),
            np.full(len(along_m), -1.0),
        )
