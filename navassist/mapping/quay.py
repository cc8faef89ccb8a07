"""The quay that the boat is berthing at: a straight line, found in the picture and held to the remembered shore."""

import cmath
import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from navassist.common.arrays import Array
from navassist.estimation.odometry import Motion
from navassist.geometry.curves import fit_curves
from navassist.mapping.points import CONFIRM_S, SIGMAS, Points
from navassist.mapping.scan import Scan

Lie = Literal["port", "starboard", "bow"]

FARTHEST_M = 40.0
# Unless told, a wall that faces the bow to within this angle is taken bow-on.
_BOW_ON_RAD = math.radians(30)
_LEAST_LENGTH_M = 1.5
# Piles, fenders and ladders stand this far off a quay's line.
_ROUGH_M = 0.35
_LEAST_POINTS = 6


@dataclass(frozen=True, slots=True)
class Quay:
    """The line of places p for which Re(p conj(normal)) = distance_m, in the hull's frame."""

    normal: complex
    """Of unit length, from the water toward the land."""
    distance_m: float
    lie: Lie
    """Which part of the hull is to lie against it."""
    doubt_m: float = 0.0
    """How much nearer it may be."""

    @property
    def angle_rad(self) -> float:
        """Side-on, how far the bow points in toward the quay. Bow-on, the turn to starboard that would square it."""
        if self.lie == "bow":
            return cmath.phase(self.normal)
        return math.atan2(self.normal.real, self.normal.imag * (1 if self.lie == "starboard" else -1))

    def carried(self, motion: Motion) -> "Quay":
        distance_m = self.distance_m - (motion.shift_m * self.normal.conjugate()).real
        return Quay(self.normal * motion.back, distance_m, self.lie, self.doubt_m + SIGMAS * motion.drift_m)

    def accounts_for(self, points: Points) -> np.ndarray:
        """Which points may be the quay, or lie behind it."""
        short_m, slack_m = self._offsets_m(points)
        return short_m < slack_m

    def straightened(self, points: Points) -> Points:
        """The points, with the quay's own put on its line, as it knows their place better. Their bounds stay."""
        short_m, slack_m = self._offsets_m(points)
        moves_m = short_m * (np.abs(short_m) < slack_m) * self.normal
        return replace(points, places_m=points.places_m + moves_m, doubts_m=points.doubts_m - moves_m)

    def _offsets_m(self, points: Points) -> tuple[Array, Array]:
        """How far each point is short of the line, and how far a point of the quay might be."""
        back = self.normal.conjugate()
        slack_m = _ROUGH_M + self.doubt_m + np.abs((points.doubts_m * back).real) + points.drifts_m
        return self.distance_m - (points.places_m * back).real, slack_m

    def refitted(self, points: Points, length_m: float) -> "Quay | None":
        """Through the points on it, trusting those near a boat of that length most. None if there are too few."""
        back = self.normal.conjugate()
        local_m = points.places_m * back - self.distance_m
        doubts_m = np.abs((points.doubts_m * back).real) + SIGMAS * points.drifts_m
        reach_m = length_m + abs(self.distance_m)
        close = np.abs(local_m.real) < _ROUGH_M + doubts_m + 0.04 * np.abs(local_m.imag)
        on = np.flatnonzero(close & (points.evidence_s >= CONFIRM_S) & (np.abs(local_m.imag) < 5 * reach_m))
        if len(on) < _LEAST_POINTS:
            return None
        off_m, along_m, doubts_m = local_m.real[on], local_m.imag[on], doubts_m[on]
        variances = (doubts_m / SIGMAS + 0.02) ** 2 + (0.03 * along_m / reach_m * length_m) ** 2
        weights = 1 / (variances + off_m**2 / 4)
        weights /= weights.sum()
        middle_m, mean_m = float(weights @ along_m), float(weights @ off_m)
        along_m = along_m - middle_m
        # The extra term holds the direction where only a short stretch is known.
        slope = float((weights * along_m) @ off_m / (weights @ along_m**2 + 0.1))
        normal = self.normal * cmath.rect(1.0, -math.atan(slope))
        through_m = complex(self.distance_m + mean_m, middle_m) * self.normal
        distance_m = (through_m * normal.conjugate()).real
        return replace(self, normal=normal, distance_m=distance_m, doubt_m=float(weights @ doubts_m))


def find_quay(scan: Scan, wanted: Lie | Literal["auto"]) -> Quay | None:
    """The nearest straight shore that suits. One that the bow points toward counts as nearer."""
    open_rays = np.flatnonzero(~scan.blocked)
    rays, dips = scan.rays[open_rays], scan.dips[open_rays]
    best, least_cost = None, math.inf
    for curve in fit_curves(np.angle(rays), dips, scan.edge_sigma_rad, scan.height_m):
        if not (facing := complex(*curve.line_ab)):
            continue
        distance_m, normal = scan.height_m / abs(facing), facing / abs(facing) * scan.facing
        seen_m = scan.points_m[open_rays[curve.members]]
        if distance_m > FARTHEST_M or abs(seen_m[0] - seen_m[-1]) < _LEAST_LENGTH_M:
            continue
        off_bow_rad = cmath.phase(normal)
        side: Lie = "starboard" if off_bow_rad > 0 else "port"
        lie = ("bow" if abs(off_bow_rad) < _BOW_ON_RAD else side) if wanted == "auto" else wanted
        ideal = {"bow": 1, "starboard": cmath.rect(1, math.pi / 3), "port": cmath.rect(1, -math.pi / 3)}[lie]
        # A short piece, such as a moored boat or the end of a pier, counts as further.
        cost = distance_m * (1 - 0.6 * normal.real) * (1 + 10 / len(curve.members))
        if abs(cmath.phase(normal / ideal)) < math.radians(65) and cost < least_cost:
            distance_m += (scan.camera_m * normal.conjugate()).real
            best, least_cost = Quay(normal, distance_m, lie), cost
    return best
