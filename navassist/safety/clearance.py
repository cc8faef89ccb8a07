"""How near the known shore is to the hull, and how much room there is along the track."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from navassist.common.arrays import Array, Mask
from navassist.estimation.odometry import Motion
from navassist.geometry.hull import Outline
from navassist.geometry.track import Track
from navassist.mapping.points import Points
from navassist.mapping.water_map import MAP_REACH_M, WaterMap

# For the spacing of the points, and a shore that overhangs its waterline.
_LEAST_MARGIN_M = 0.05
# A post or a buoy has a back, which is never seen.
_DEPTH_M = 0.6
# A place whose lower bound is less than this share of its range has no range, only that bound.
_RANGED_SHARE = 0.42
# The track is widened by this share of the distance along it, for the error in its direction and gaps between rays.
_TRACK_SPREAD = 0.02
# A forward camera cannot have seen the water round the place where reckoning begins. That is taken on trust this far.
_TRUSTED_M = 6.0
# Without odometry, a bound rises no faster than this.
_RECOVERY_MPS = 0.1
_RING_M = 0.5


@dataclass(frozen=True, slots=True)
class Gap:
    """From the hull to some points of shore."""

    value_m: float | None
    """None when the nearest is too near the horizon to range."""
    least_m: float
    hull_m: complex
    shore_m: complex
    """The two ends of the shortest line."""
    closing_mps: float


class Gaps:
    """The distance of each point from the hull, and its lower bound."""

    def __init__(self, outline: Outline, points: Points) -> None:
        self._points = points
        places_m, margins_m = points.places_m, points.margins_m
        # A point may lie anywhere along its ray: nearer, further, or where the ray passes the hull.
        squares = np.abs(margins_m) ** 2 + 1e-12
        passing = -(places_m * margins_m.conj()).real / squares
        passing_m = places_m + np.minimum(np.maximum(passing, -1 - _DEPTH_M / np.sqrt(squares)), 1.0) * margins_m
        self._gaps_m, *bounds_m = outline.gaps_m(np.concatenate([places_m, places_m + margins_m, passing_m])).reshape(
            3, -1
        )
        self._values_m = np.abs(self._gaps_m)
        by_ray_m = np.maximum(self._values_m - np.abs(bounds_m).min(axis=0), 0.0)
        margin_m = np.hypot(by_ray_m, points.drift_margins_m) + _LEAST_MARGIN_M
        self.least_m: Array = np.maximum(self._values_m - margin_m, 0.0)

    def nearest(self, track: Track, believed: Mask) -> Gap:
        """The bound allows for every point, but the estimate leaves out those that are probably false."""
        believed_m = np.where(believed, self._values_m, math.inf) if believed.any() else self._values_m
        index = int(believed_m.argmin())
        value_m, place_m = float(believed_m[index]), complex(self._points.places_m[index])
        # One point would give the direction of its own noise. All that are nearly as near give the shore's.
        near = np.flatnonzero(believed_m < 1.08 * value_m + 0.06)
        gaps_m, values_m = self._gaps_m[near], self._values_m[near]
        speeds_mps = (track.velocity_at(self._points.places_m[near] - gaps_m) * gaps_m.conj()).real / (values_m + 1e-9)
        weights = 1.08 * value_m + 0.06 - values_m
        ranged = value_m < 10 or abs(self._points.margins_m[index]) < (1 - _RANGED_SHARE) * abs(place_m)
        return Gap(
            value_m if ranged else None,
            float(self.least_m.min()),
            place_m - complex(self._gaps_m[index]),
            place_m,
            float(speeds_mps @ weights / weights.sum()),
        )


class Frontier:
    """Known shore says nothing of what is nearer and out of view, so a bound also ends where the seen water does."""

    def __init__(self, hull: Outline) -> None:
        ways = np.exp(1j * math.tau * np.arange(32) / 32)
        self._rings_m = ways * (np.arange(0, MAP_REACH_M + 0.1, _RING_M)[:, None] + [hull.reach_m(way) for way in ways])
        self._radius_m, self._start_m = hull.radius_m, 0j
        self._trusted_m, self._last_m = _TRUSTED_M, math.inf

    def limit(self, least_m: float, lasting_m: float, motion: Motion, water: WaterMap) -> float:
        """`least_m` is the bound for all known shore, and `lasting_m` that for shore which is not just a glimpse."""
        if not motion.reckoned:
            # What has left the picture may still be alongside.
            self._last_m = min(self._last_m + _RECOVERY_MPS * motion.dt_s, lasting_m)
            self._start_m, self._trusted_m = 0j, min(self._last_m, _TRUSTED_M)
            return min(least_m, self._last_m)
        self._start_m, rings_m = motion.carry(self._start_m), self._rings_m[: int(min(lasting_m, 1e3) / _RING_M) + 1]
        trusted = np.abs(rings_m - self._start_m) < self._trusted_m + self._radius_m + 1e-6
        known = (trusted | water.surveyed(rings_m)).all(axis=1)
        self._last_m = min(lasting_m, MAP_REACH_M if known.all() else _RING_M * max(int(known.argmin()) - 1, 0))
        return min(least_m, self._last_m)


def nearest_points(outline: Outline, points: Points, believed: Mask) -> np.ndarray:
    """The indices of all that could be the nearest to the hull, or within a boat's radius of being so."""
    ranges_m = np.abs(points.places_m)
    least_m = ranges_m - np.abs(points.margins_m) - points.drift_margins_m
    return np.flatnonzero(least_m < 1.08 * ranges_m.min(initial=math.inf, where=believed) + outline.radius_m + 0.5)


def rooms_m(outline: Outline, points: Points, track: Track) -> tuple[Array, Array]:
    """How far the boat runs before it meets each point: the estimate, and its lower bound."""
    count, places_m = len(points), np.concatenate([points.places_m, points.places_m + points.margins_m])
    slack_m = _TRACK_SPREAD * np.abs(places_m)
    slack_m[:count] /= 2
    slack_m[count:] += points.drifts_m + _LEAST_MARGIN_M
    room_m = track.room_m(outline, places_m, slack_m)
    least_m = np.minimum(room_m[:count], room_m[count:]) - (points.drift_margins_m + _LEAST_MARGIN_M)
    return room_m[:count], np.maximum(least_m, 0.0)


class RangeRate:
    """How fast one range is closing, for a boat with no other source of speed."""

    _WINDOW_S, _LEAST_S, _SAMPLES = 1.6, 0.55, 48

    def __init__(self) -> None:
        self._samples: deque[tuple[float, float]] = deque(maxlen=self._SAMPLES)

    def update(self, t_s: float, range_m: float | None) -> float | None:
        """None until the ranges lie on a line: a jump from one shore to another is no speed."""
        samples = self._samples
        if range_m is None:
            samples.clear()
            return None
        samples.append((t_s, range_m))
        while len(samples) > 3 and samples[0][0] < t_s - self._WINDOW_S:
            samples.popleft()
        if len(samples) < 3 or t_s - samples[0][0] < self._LEAST_S:
            return None
        series = np.array(samples)
        times_s, ranges_m = (series - series.sum(axis=0) / len(series)).T
        slope = float(times_s @ ranges_m / (times_s @ times_s))
        misses_m = ranges_m - slope * times_s
        return -slope if math.sqrt(misses_m @ misses_m / len(series)) < 0.05 + 0.04 * range_m else None
