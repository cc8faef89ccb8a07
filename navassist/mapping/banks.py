"""The shore to one side of the boat, which a forward camera can only give by extending what it sees."""

import cmath
import math

import numpy as np

from navassist.estimation.odometry import Motion
from navassist.mapping.points import NO_POINTS, Points
from navassist.mapping.scan import SIGMAS, Scan
from navassist.mapping.shore import Bank, Range
from navassist.mapping.water_map import MAX_DRIFT_M, WaterMap

# The tracked bank is good to this share of its distance, which is all that a picture's fit has to beat.
_TRACKED_ERROR = 0.02
_WILD = 0.2
_MEMORY_S = 2.0
# How far shore may stray from its fitted curve for each metre that the curve is extended.
_EXTENSION_ERROR = 0.04
_AT_EDGE_RAD = 0.15


class Side:
    """`sign` is -1 for port and 1 for starboard. Presumed shore reaches `astern_m` past its nearest point."""

    def __init__(self, sign: int, camera_m: complex, astern_m: float) -> None:
        self._sign, self._camera_m, self._astern_m = sign, camera_m, astern_m
        self.distance: Range | None = None
        """From the camera to the bank."""
        self.presumed = NO_POINTS
        """Shore that runs out of the picture is taken to go on, wherever nobody has looked."""
        self._along = 1 + 0j
        self._offset = self._variance = self._span_s = 0.0

    def move(self, motion: Motion, water: WaterMap) -> None:
        if not motion.reckoned:
            self.distance, self.presumed, self._span_s = None, NO_POINTS, 0.0
        if self.distance:
            self._along *= motion.back
            closed_m = self._sign * ((motion.shift_m + 1j * motion.turn_rad * self._camera_m) / self._along).imag
            self.distance = Range(max(self.distance.value_m - closed_m, 0.01), self.distance.sigma_m)
        if len(points := self.presumed.carried(motion)):
            self.presumed = points[~water.surveyed(points.places_m) & (points.drifts_m < MAX_DRIFT_M)]

    def observe(self, scan: Scan, tracked_m: float | None, since_s: float) -> None:
        """`tracked_m` is the distance by the reach, if that has this bank. `since_s` is from the last call."""
        bank = scan.shore.bank(self._sign)
        self.distance = self._steadied(bank, tracked_m, since_s) if bank else None
        outermost = -1 if self._sign > 0 else 0
        for stretch in sorted(scan.shore.stretches, key=lambda each: each is not bank):
            end_m = complex(*stretch.points_m[outermost])
            if abs(cmath.phase(end_m / scan.rays[outermost])) < _AT_EDGE_RAD:
                fresh = self._extended(stretch, self.distance if stretch is bank else None, end_m, scan)
                # A bank that has all but left the picture is fitted worse than it was.
                old = self.presumed
                before_m = abs(old.margins_m[0]) + old.drift_margins_m[0] if len(old) else math.inf
                self.presumed = fresh if abs(fresh.margins_m[0]) < 1.5 * before_m else old
                break

    def _steadied(self, bank: Bank, tracked_m: float | None, since_s: float) -> Range:
        """Weighs the fit against what was expected, by how much the fit has been jumping about. So a clean edge is
        reported as it is, whatever the reach holds.
        """
        fitted, self._along = bank.distance, cmath.rect(1.0, bank.direction_rad)
        expected_m = tracked_m or (self.distance or fitted).value_m
        offset = fitted.value_m / expected_m - 1
        if not self._span_s:
            self._offset, self._variance = offset, 0.0
        jump = offset - self._offset
        self._span_s = min(self._span_s + since_s + 1e-3, _MEMORY_S)
        share = min(since_s / self._span_s, 1.0)
        self._offset += share * jump
        self._variance += share * (min(jump**2, _WILD**2) - self._variance)
        trust = _TRACKED_ERROR**2 / (_TRACKED_ERROR**2 + max(self._variance, jump**2))
        value_m = expected_m * (1 + max(trust, 0.0 if tracked_m else 2 * share / (1 + share)) * offset)
        return Range(min(max(value_m, fitted.value_m / 2), 2 * fitted.value_m), fitted.sigma_m)

    def _extended(self, stretch: Bank, distance: Range | None, end_m: complex, scan: Scan) -> Points:
        """From its last point in the picture, `end_m`, outward and past the hull."""
        distance = distance or stretch.distance
        # A wall across the bow has its nearest point on one side, and may run out of the picture on the other.
        tangent = cmath.rect(1.0, stretch.direction_rad)
        outward, seen_from_m = -self._sign * stretch.side, (end_m / tangent).real
        last_m = outward * max(self._astern_m, outward * seen_from_m)
        along_m = np.linspace(last_m, min(seen_from_m, 2 * self._astern_m), 28)
        across_m = stretch.side * distance.value_m + stretch.curvature_per_m / 2 * np.maximum(along_m, 0) ** 2
        margins_m = np.hypot(SIGMAS * distance.sigma_m, _EXTENSION_ERROR * (seen_from_m - along_m))
        tangent *= scan.facing
        margins_m = -1j * stretch.side * tangent * margins_m / (1 + margins_m / distance.value_m)
        return Points.new(scan.camera_m + tangent * (along_m + 1j * across_m), margins_m, -1.0)
