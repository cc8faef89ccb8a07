"""One frame's shore on the water, in metres: its points, its two banks and the range ahead."""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from navassist.common.arrays import Array
from navassist.geometry.camera import Camera
from navassist.geometry.curves import Curve, fit_curves
from navassist.geometry.pose import Attitude
from navassist.perception.waterline import Waterline
from navassist.settings import Settings

# Shore that runs further off the bow than this is a wall across it, not a bank.
MAX_BANK_ANGLE_RAD = math.radians(62)
# A bank is not extended abeam from further away than this many times its distance.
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
    """A line or arc along one side, described at its nearest point to the camera."""

    distance: Range
    direction_rad: float
    """The way that it runs there, from the bow, positive to starboard."""
    curvature_per_m: float
    """Positive when it bends to starboard; 0 for a line."""
    points_m: Array
    """The seen points that it was fitted to."""


@dataclass(frozen=True, slots=True)
class Shore:
    """Points are metres ahead of the camera and to starboard of it, at the moment that the picture was taken."""

    points_m: Array
    """N x 2, from port to starboard. Shore too near the horizon to have a range is left out."""
    sigma_m: Array
    """The deviation of each point's range."""
    run: NDArray[np.intp]
    """Rises at each break: points with the same number join up into one stretch of shore."""
    port: Bank | None
    starboard: Bank | None
    ahead: Range | None
    blocked_ahead: bool
    """Something dead ahead runs out of the bottom of the frame, so it is nearer than can be measured."""

    @property
    def geometry(self) -> shapely.MultiLineString:
        """One line a run. A lone point, such as a thin post, is a line of no length."""
        runs = np.split(self.points_m, np.flatnonzero(np.diff(self.run)) + 1)
        return shapely.MultiLineString([run if len(run) > 1 else run[[0, 0]] for run in runs if len(run)])


def measure_shore(waterline: Waterline, camera: Camera, attitude: Attitude, settings: Settings) -> Shore | None:
    """Projects a waterline onto the water. None while the field of view or height is unknown."""
    if camera.height_m is None or camera.width is None or not camera.has_field_of_view:
        return None
    height_m, focal_px = camera.height_m, camera.matrix[1, 1]
    pixel_rad = max(waterline.step_px, camera.width / 640) / focal_px
    rays = camera.rays(waterline.pixels)

    bearing_rad, dip = _polar(rays, attitude)
    curves = fit_curves(bearing_rad, dip, pixel_rad, height_m)

    edge_rad = settings.edge_noise_px * camera.width / 640 / focal_px
    dip_sigma = np.hypot(edge_rad, attitude.dip_sigma(bearing_rad)) * (1 + dip * dip)
    ranged = dip * settings.max_range_error > dip_sigma
    dip = np.where(dip > 1e-6, dip, np.nan)
    range_m = height_m / dip
    height_error = camera.height_error
    sigma_m = range_m * np.hypot(dip_sigma / dip, height_error)
    points_m = np.array([range_m * np.cos(bearing_rad), range_m * np.sin(bearing_rad)]).T

    banks: dict[bool, tuple[float, Bank]] = {}
    for curve in curves:
        error = math.hypot(curve.distance_sigma / curve.distance, curve.distance * attitude.dip_sigma(curve.normal_rad))
        distance_m, seen_m = curve.distance * height_m, range_m[curve.members]
        side = math.copysign(1, curve.normal_rad)
        direction_rad = curve.normal_rad - side * math.pi / 2
        if abs(direction_rad) > MAX_BANK_ANGLE_RAD or error > settings.max_range_error:
            continue
        length = float(seen_m @ (seen_m < _BANK_RANGE_M)) / distance_m
        if seen_m.min() < _MAX_EXTENSION * distance_m and length > banks.get(side > 0, (-1.0,))[0]:
            distance = Range(distance_m, distance_m * math.hypot(error, height_error))
            curvature_per_m = -side * curve.curvature / height_m
            banks[side > 0] = length, Bank(distance, direction_rad, curvature_per_m, points_m[curve.members])

    ahead, blocked = None, False
    if (index := _dead_ahead(bearing_rad, waterline.columns)) is not None:
        blocked = bool(waterline.blocked[index])
        if ranged[index] and not blocked:
            ahead_dip = _dip_ahead(index, dip[index], curves, waterline.step_px / focal_px)
            ahead = Range(height_m / ahead_dip, float(sigma_m[index]))

    kept_m, breaks = range_m[ranged], np.zeros(np.count_nonzero(ranged), bool)
    breaks[1:] = (np.diff(waterline.columns[ranged]) > 1) | (np.abs(np.diff(np.log(kept_m))) > math.log(_RUN_BREAK))
    port, starboard = (banks[side][1] if side in banks else None for side in (False, True))
    return Shore(points_m[ranged], sigma_m[ranged], breaks.cumsum(), port, starboard, ahead, blocked)


def _polar(rays: Array, attitude: Attitude) -> tuple[Array, Array]:
    """Each camera ray's bearing, and its dip: the tangent of its angle below the horizon."""
    ahead, starboard, down = attitude.level_from_camera @ rays.T
    return np.arctan2(starboard, ahead), down / np.hypot(ahead, starboard)


def _dead_ahead(bearing_rad: Array, columns: NDArray[np.intp]) -> int | None:
    """The point at which the waterline crosses the bow's line."""
    before, after = bearing_rad[:-1], bearing_rad[1:]
    crossings = np.flatnonzero((before <= 0) & (after > 0) & (columns[1:] - columns[:-1] == 1))
    if not len(crossings):
        return None
    return int(crossings[0] + (after[crossings[0]] < -before[crossings[0]]))


def _dip_ahead(index: int, dip: float, curves: list[Curve], row_rad: float) -> float:
    """The dip dead ahead. A curve through that point knows it better than one column does, but only within a row."""
    for curve in curves:
        a, _, c = curve.abc
        if index in curve.members and a * a + 4 * c > 0:
            return float(np.clip((a + math.sqrt(a * a + 4 * c)) / 2, max(dip - row_rad, dip / 2), dip + row_rad))
    return float(dip)
