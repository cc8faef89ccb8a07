"""The distances of OBSTACLE_DISTANCE. ArduPilot takes both unknown and silence for clear water."""

import math
from collections.abc import Callable

import numpy as np
import shapely

from navassist.common.arrays import Array
from navassist.estimation.odometry import Odometry
from navassist.frame import Telemetry
from navassist.mapping.scan import SIGMAS
from navassist.mapping.surroundings import SECTOR_RAD, SECTOR_WAYS, SECTORS
from navassist.onboard.bulletin import Bulletin
from navassist.onboard.watch import Report
from navassist.vessel import SMALL_BOAT, Vessel

LEAST_CM, MOST_CM = 10, 2000
CLEAR, UNKNOWN = MOST_CM + 1, 65535

_AS_IT_IS_S = 0.15
# Past this, the shore that is sent is so much nearer than the real one that the boat would back away from nothing.
_MOST_MARGIN_M = 3.0
_ACROSS_A_SECTOR = np.exp(1j * SECTOR_RAD * np.linspace(-0.49, 0.49, 5))[:, None]


class Obstacles:
    """Ranges are from the hull's outline, so that the autopilot's margin is a gap whatever the boat's length."""

    def __init__(self, vessel: Vessel | None, telemetry_at: Callable[[float], Telemetry]) -> None:
        self._vessel, self._telemetry_at = vessel or SMALL_BOAT, telemetry_at
        self._hull_m = np.zeros(SECTORS)
        if vessel:
            rays = shapely.linestrings([[(0, 0), (way.real, way.imag)] for way in 1e3 * SECTOR_WAYS])
            self._hull_m = shapely.length(shapely.intersection(rays, shapely.Polygon(vessel.outline_m).convex_hull))
        self._last_shore: _CarriedShore | None = None

    def distances_cm(self, bulletin: Bulletin) -> list[int] | None:
        """None when nothing at all is known, because such a message would pass for open water."""
        report = bulletin.report
        shore_m, clear = np.full(SECTORS, math.inf), np.zeros(SECTORS, bool)
        if (around := report.surroundings) is not None:
            clear |= (100 * around.seen_m >= MOST_CM) & (not bulletin.expired)
            has_shore = bool(np.isfinite(around.shore_m).any())
            if not has_shore and not bulletin.blind:
                self._last_shore = None
            elif has_shore and not (self._last_shore and self._last_shore.report is report):
                self._last_shore = _CarriedShore(report, around.shore_m, self._vessel)
        if self._last_shore:
            shore_m = self._last_shore.at(bulletin.now_s, self._telemetry_at)
        gaps_cm = np.maximum(100 * (shore_m - self._hull_m), LEAST_CM)
        distances = np.where(gaps_cm <= MOST_CM, gaps_cm, np.where(clear, CLEAR, UNKNOWN)).astype(int)
        return distances.tolist() if (distances != UNKNOWN).any() else None


class _CarriedShore:
    """A step's shore, moved on by dead reckoning when no newer one comes: the step has stalled, or has no memory."""

    def __init__(self, report: Report, shore_m: Array, vessel: Vessel) -> None:
        self.report, self._shore_m, self._vessel = report, shore_m, vessel
        self._odometry: Odometry | None = None
        self._margin_m = 0.0

    def at(self, now_s: float, telemetry_at: Callable[[float], Telemetry]) -> Array:
        """The lower bound of the range in each sector, from the hull's centre."""
        if now_s - self.report.t_s <= _AS_IT_IS_S:
            return self._shore_m
        cruise_mps = self._vessel.cruise_speed_mps
        if self._odometry is None:
            known = np.isfinite(self._shore_m)
            self._places_m = (self._shore_m[known] * SECTOR_WAYS[known] * _ACROSS_A_SECTOR).ravel()
            self._odometry = Odometry(self._vessel)
            self._odometry.update(self.report.t_s, self.report.telemetry or Telemetry())
        motion = self._odometry.update(now_s, telemetry_at(now_s))
        if motion.reckoned:
            self._places_m = motion.carry(self._places_m)
            self._margin_m += SIGMAS * motion.drift_m
        else:
            # The boat may have gone any way.
            self._places_m *= motion.back
            self._margin_m += max(abs(motion.velocity_mps), cruise_mps) * motion.dt_s
        ranges_m = np.full(SECTORS, math.inf)
        if self._margin_m <= _MOST_MARGIN_M:
            sectors = np.rint(np.angle(self._places_m) / SECTOR_RAD).astype(int) % SECTORS
            np.minimum.at(ranges_m, sectors, np.abs(self._places_m) - self._margin_m)
        return ranges_m
