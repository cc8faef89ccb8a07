"""One frame's shore on the water, in metres: its points, its two banks and the range ahead."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray

from navassist.common.arrays import Array, Mask, Places
from navassist.geometry.camera import Camera
from navassist.geometry.curves import Curve, fit_curves
from navassist.geometry.pose import Attitude
from navassist.perception.waterline import Waterline
from navassist.settings import Settings

# Shore that runs further off the bow than this is a wall across it, not a bank.
MAX_BANK_ANGLE_RAD = math.radians(62)
# A curve is not extended abeam from further away than this many times its distance.
_MAX_EXTENSION = 12.0
# Of two banks on one side, the one that runs on longer within this range is the bank; the other is a moored boat.
_BANK_RANGE_M = 60.0
# Neighbours whose ranges differ by more than this ratio are on different things, one behind the other.
_RUN_BREAK = 1.25


@dataclass(frozen=True, slots=True)
class Range:
    """A distance and its standard deviation."""

    value_m: float
    sigma_m: float


@dataclass(frozen=True, slots=True)
class Bank:
    """A line or arc of shore, described at its nearest point to the camera."""

    distance: Range
    direction_rad: float
    """The way that it runs there, from the bow, positive to starboard."""
    curvature_per_m: float
    """Positive when it bends to starboard; 0 for a line."""
    points_m: Array
    """The seen points that it was fitted to."""
    side: int
    """Where its nearest point lies: -1 for port, 1 for starboard."""


class Shore:
    """A waterline, projected once. Points are metres ahead of the camera and to starboard of it, at the moment that the
    picture was taken. The camera needs a size, a field of view and a height. Each property is worked out on first use.
    """

    def __init__(self, waterline: Waterline, camera: Camera, attitude: Attitude, settings: Settings) -> None:
        assert camera.height_m and camera.width
        self.waterline, self.camera, self.attitude, self.height_m = waterline, camera, attitude, camera.height_m
        self._max_error, focal_px = settings.max_range_error, camera.matrix[1, 1]
        self._row_rad, self._pixel_rad = waterline.step_px / focal_px, camera.width / 640 / focal_px
        self.edge_sigma_rad = settings.edge_noise_px * self._pixel_rad
        self.rays, self.dips = self.project(waterline.pixels)
        self.bearings: Array = np.angle(self.rays)

    def project(self, pixels: Array) -> tuple[Places, Array]:
        """Each pixel's level direction, of unit length, and its dip: the tangent of its angle below the horizon."""
        ahead, starboard, down = self.attitude.level_from_camera @ self.camera.rays(pixels).T
        level = ahead + 1j * starboard
        inverse = 1 / np.abs(level)
        return level * inverse, down * inverse

    def dip_sigmas(self, rays: Places, dips: Array) -> Array:
        """For the errors of the edge, the pitch and the roll."""
        return np.hypot(self.edge_sigma_rad, self.attitude.dip_sigma(rays)) * (1 + dips * dips)

    @cached_property
    def points_m(self) -> Array:
        """N x 2, from port to starboard. Shore too near the horizon to have a range is left out."""
        return self._points_m(self._ranged)

    @cached_property
    def sigma_m(self) -> Array:
        """The deviation of each point's range."""
        rays, dips = self.rays[self._ranged], self.dips[self._ranged]
        return self.height_m / dips * np.hypot(self.dip_sigmas(rays, dips) / dips, self.camera.height_error)

    @cached_property
    def run(self) -> NDArray[np.intp]:
        """Rises at each break: points with the same number join up into one stretch of shore."""
        columns, log_dips = self.waterline.columns[self._ranged], np.log(self.dips[self._ranged])
        breaks = (np.diff(columns) > 1) | (np.abs(np.diff(log_dips)) > math.log(_RUN_BREAK))
        return np.append(0, breaks.cumsum())[: len(columns)]

    @property
    def geometry(self) -> shapely.MultiLineString:
        """One line a run. A lone point, such as a thin post, is a line of no length."""
        runs = np.split(self.points_m, np.flatnonzero(np.diff(self.run)) + 1)
        return shapely.MultiLineString([run if len(run) > 1 else run[[0, 0]] for run in runs if len(run)])

    @cached_property
    def stretches(self) -> list[Bank]:
        """The few lines and arcs that explain most of the shore, and can be extended to their nearest points."""
        # A swan is no bank.
        dips = np.where(self.waterline.islands, 0.0, self.dips) if len(self.waterline.behind) else self.dips
        curves = fit_curves(self.bearings, dips, max(self._row_rad, self._pixel_rad), self.height_m)
        return [stretch for curve in curves if (stretch := self._stretch(curve))]

    @property
    def port(self) -> Bank | None:
        return self.bank(-1)

    @property
    def starboard(self) -> Bank | None:
        return self.bank(1)

    def bank(self, side: int) -> Bank | None:
        def length(bank: Bank) -> float:
            ranges_m = np.hypot(*bank.points_m.T)
            return float(ranges_m @ (ranges_m < _BANK_RANGE_M)) / bank.distance.value_m

        banks = [each for each in self.stretches if each.side == side and abs(each.direction_rad) <= MAX_BANK_ANGLE_RAD]
        return max(banks, key=length, default=None)

    @property
    def blocked_ahead(self) -> bool:
        """Something dead ahead runs out of the bottom of the frame, so it is nearer than can be measured."""
        return self._on_bow is not None and bool(self.waterline.blocked[self._on_bow])

    @cached_property
    def ahead(self) -> Range | None:
        if (index := self._on_bow) is None or self.blocked_ahead:
            return None
        # Neighbours to both sides know the edge better than one column does, but only within a row.
        around = self.dips[max(index - 6, 0) : index + 7]
        middles = (around + around[::-1]) / 2
        agreeing = middles[np.abs(middles - self.dips[index]) < self._row_rad]
        dip = float(agreeing.mean() if len(agreeing) else self.dips[index])
        if len(agreeing) == 13 and self.bearings[index + 6] > self.bearings[index - 6]:
            # The edge is one line, and may cross the bow's between two columns.
            dip -= float(
                (around[-1] - around[0]) / (self.bearings[index + 6] - self.bearings[index - 6]) * self.bearings[index]
            )
        sigma = math.hypot(self.edge_sigma_rad, self.attitude.pitch_sigma_rad) * (1 + dip * dip)
        if not dip * self._max_error > sigma:
            return None
        return Range(self.height_m / dip, self.height_m / dip * math.hypot(sigma / dip, self.camera.height_error))

    @cached_property
    def _on_bow(self) -> int | None:
        """The point at which the waterline crosses the bow's line."""
        before, after, columns = self.bearings[:-1], self.bearings[1:], self.waterline.columns
        crossings = np.flatnonzero((before <= 0) & (after > 0) & (columns[1:] - columns[:-1] == 1))
        return int(crossings[0] + (after[crossings[0]] < -before[crossings[0]])) if len(crossings) else None

    @cached_property
    def _ranged(self) -> Mask:
        return self.dips * self._max_error > self.dip_sigmas(self.rays, self.dips)

    def _points_m(self, which: np.ndarray) -> Array:
        return (self.rays[which] * (self.height_m / self.dips[which])).view(np.float64).reshape(-1, 2)

    def _stretch(self, curve: Curve) -> Bank | None:
        tilt_rad = self.attitude.dip_sigma(complex(math.cos(curve.normal_rad), math.sin(curve.normal_rad)))
        error = math.hypot(curve.distance_sigma / curve.distance, curve.distance * tilt_rad)
        if error > self._max_error or _MAX_EXTENSION * curve.distance * self.dips[curve.members].max() <= 1:
            return None
        distance_m, side = curve.distance * self.height_m, 1 if curve.normal_rad >= 0 else -1
        distance = Range(distance_m, distance_m * math.hypot(error, self.camera.height_error))
        direction_rad, curvature_per_m = curve.normal_rad - side * math.pi / 2, -side * curve.curvature / self.height_m
        return Bank(distance, direction_rad, curvature_per_m, self._points_m(curve.members), side)
