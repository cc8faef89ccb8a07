"""The quay that the boat is berthing at: a straight line, found in the picture and held to the remembered shore."""

import cmath
import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from navassist.common.arrays import Array
from navassist.estimation.odometry import Motion
from navassist.geometry.hull import Outline
from navassist.mapping.points import Points
from navassist.mapping.scan import SIGMAS, Scan
from navassist.mapping.water_map import MAX_DRIFT_M
from navassist.vessel import Vessel

Lie = Literal["port", "starboard", "bow"]

FARTHEST_M = 40.0
# Unless told, a wall that faces the bow to within this angle is taken bow-on.
_BOW_ON_RAD = math.radians(30)
_LEAST_LENGTH_M = 1.5
# Piles, fenders and ladders stand this far off a quay's line.
_ROUGH_M = 0.35
_LEAST_POINTS = 6
# A fresh search is tried no more often than the first of these. After the second without support, a quay is given up.
_RETRY_S, _LOST_AFTER_S = 0.5, 2.0


@dataclass(frozen=True, slots=True)
class Quay:
    """The line of places p for which Re(p conj(normal)) = distance_m, in the hull's frame."""

    normal: complex
    """Of unit length, from the water toward the land."""
    distance_m: float
    lie: Lie
    """Which part of the hull is to lie against it."""
    margin_m: float = 0.0
    """How much nearer it may be."""

    @property
    def angle_rad(self) -> float:
        """Side-on, how far the bow points in toward the quay. Bow-on, the turn to starboard that would square it."""
        if self.lie == "bow":
            return cmath.phase(self.normal)
        return math.atan2(self.normal.real, self.normal.imag * (1 if self.lie == "starboard" else -1))

    def gap_m(self, hull: Outline) -> float:
        return self.distance_m - hull.reach_m(self.normal)

    def carried(self, motion: Motion) -> "Quay":
        distance_m = self.distance_m - (motion.shift_m * self.normal.conjugate()).real
        return Quay(self.normal * motion.back, distance_m, self.lie, self.margin_m + SIGMAS * motion.drift_m)

    def accounts_for(self, points: Points) -> np.ndarray:
        """Which points may be the quay, or lie behind it."""
        short_m, slack_m = self._offsets_m(points)
        return short_m < slack_m

    def straightened(self, points: Points) -> Points:
        """The points, with the quay's own put on its line, as it knows their place better. Their bounds stay."""
        short_m, slack_m = self._offsets_m(points)
        moves_m = short_m * (np.abs(short_m) < slack_m) * self.normal
        return replace(points, places_m=points.places_m + moves_m, margins_m=points.margins_m - moves_m)

    def _offsets_m(self, points: Points) -> tuple[Array, Array]:
        """How far each point is short of the line, and how far a point of the quay might be."""
        back = self.normal.conjugate()
        slack_m = _ROUGH_M + self.margin_m + np.abs((points.margins_m * back).real) + points.drifts_m
        return self.distance_m - (points.places_m * back).real, slack_m

    def refitted(self, points: Points, length_m: float) -> "Quay | None":
        """Through the points on it, trusting those near a boat of that length most. None if there are too few."""
        back = self.normal.conjugate()
        local_m = points.places_m * back - self.distance_m
        margins_m = np.abs((points.margins_m * back).real) + points.drift_margins_m
        reach_m = length_m + abs(self.distance_m)
        close = np.abs(local_m.real) < _ROUGH_M + margins_m + 0.04 * np.abs(local_m.imag)
        on = np.flatnonzero(close & points.confirmed & (np.abs(local_m.imag) < 5 * reach_m))
        if len(on) < _LEAST_POINTS:
            return None
        off_m, along_m, margins_m = local_m.real[on], local_m.imag[on], margins_m[on]
        variances = (margins_m / SIGMAS + 0.02) ** 2 + (0.03 * along_m / reach_m * length_m) ** 2
        weights = 1 / (variances + off_m**2 / 4)
        weights /= weights.sum()
        middle_m, mean_m = float(weights @ along_m), float(weights @ off_m)
        along_m = along_m - middle_m
        # The extra term holds the direction where only a short stretch is known.
        slope = float((weights * along_m) @ off_m / (weights @ along_m**2 + 0.1))
        normal = self.normal * cmath.rect(1.0, -math.atan(slope))
        through_m = complex(self.distance_m + mean_m, middle_m) * self.normal
        distance_m = (through_m * normal.conjugate()).real
        # A line that was once seen from close by is not made less sure by its far ends.
        return Quay(normal, distance_m, self.lie, min(float(weights @ margins_m), self.margin_m or math.inf))


class QuayTracker:
    """Finds the quay, and keeps hold of it. `wanted` is the part of the hull that is to lie against it."""

    def __init__(self, vessel: Vessel, hull: Outline, wanted: Lie | Literal["auto"]) -> None:
        self._length_m, self._hull, self._wanted = vessel.length_m, hull, wanted
        self._quay: Quay | None = None
        self._retry_in_s = self._unseen_s = 0.0

    def hides_water(self, scan: Scan) -> bool:
        """Whether it is so near that any water which the picture seems to show is really its wall."""
        if (quay := self._quay) is None or (scan.axis / quay.normal).real < 0.85:
            return False
        return quay.distance_m - (scan.camera_m / quay.normal).real < scan.near_m

    def update(self, motion: Motion, scan: Scan | None, points: Points) -> Quay | None:
        self._retry_in_s -= motion.dt_s
        quay = self._quay and self._quay.carried(motion)
        fitted = quay and quay.refitted(points, self._length_m)
        self._unseen_s = 0.0 if fitted else self._unseen_s + motion.dt_s
        # Close in, a wall that fills the picture may pass for water, so there dead reckoning is trusted instead.
        close = quay and motion.reckoned and quay.gap_m(self._hull) < 2 and quay.margin_m < SIGMAS * MAX_DRIFT_M
        quay = fitted or (quay if close or self._unseen_s < _LOST_AFTER_S else None)
        if scan is not None and self._retry_in_s <= 0 and (quay is None or self._obstructed(quay, points)):
            self._retry_in_s = _RETRY_S
            found = _find(scan, quay.lie if quay else self._wanted)
            if found := found and found.refitted(points, self._length_m):
                quay, self._unseen_s = found, 0.0
        self._quay = quay
        return quay

    def _obstructed(self, quay: Quay, points: Points) -> bool:
        """Other shore close ahead may be a nearer quay."""
        others_m = points.places_m[points.confirmed & ~quay.accounts_for(points)]
        return bool((self._hull.runs_m(others_m, 1, 0.1) < 2 * self._length_m).any())


def _find(scan: Scan, wanted: Lie | Literal["auto"]) -> Quay | None:
    """The nearest stretch of shore that suits. One that the bow points toward counts as nearer."""
    best, least_cost = None, math.inf
    for stretch in scan.shore.stretches:
        # An arc is taken by its chord over the nearer half of what is seen, and the fit to the map then refines that.
        seen_m = scan.camera_m + scan.facing * (stretch.points_m @ (1, 1j))
        near_m = seen_m[np.abs(seen_m) <= np.median(np.abs(seen_m))]
        chord_m = near_m[-1] - near_m[0]
        if abs(seen_m[0] - seen_m[-1]) < _LEAST_LENGTH_M or not chord_m:
            continue
        normal = complex(-1j * chord_m / abs(chord_m))
        if not stretch.curvature_per_m:
            normal = cmath.rect(1.0, stretch.direction_rad) * 1j * stretch.side * scan.facing
        distance_m = float((near_m.mean() * normal.conjugate()).real)
        off_bow_rad = cmath.phase(normal)
        side: Lie = "starboard" if off_bow_rad > 0 else "port"
        lie = ("bow" if abs(off_bow_rad) < _BOW_ON_RAD else side) if wanted == "auto" else wanted
        ideal = {"bow": 1, "starboard": cmath.rect(1, math.pi / 3), "port": cmath.rect(1, -math.pi / 3)}[lie]
        # A short piece, such as a moored boat or the end of a pier, counts as further.
        cost = stretch.distance.value_m * (1 - 0.6 * normal.real) * (1 + 30 / len(seen_m))
        if distance_m < FARTHEST_M and abs(cmath.phase(normal / ideal)) < math.radians(65) and cost < least_cost:
            best, least_cost = Quay(normal, distance_m, lie), cost
    return best
