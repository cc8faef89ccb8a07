"""The fourth stage of the step: the one model of shore and free water, which every later stage reads."""

import math
from dataclasses import dataclass

import numpy as np

from navassist.common.arrays import Mask
from navassist.estimation.ego import EgoState
from navassist.geometry.hull import Outline
from navassist.mapping.banks import Side
from navassist.mapping.points import CONFIRM_S, MAX_EVIDENCE_S, SUSPECT_S, Points
from navassist.mapping.quay import Quay, QuayTracker
from navassist.mapping.reach_tracker import ReachTracker, TrackedReach
from navassist.mapping.scan import SIGMAS, Scan
from navassist.mapping.shore import Range
from navassist.mapping.shore_map import ShoreMap
from navassist.mapping.water_map import WaterMap
from navassist.perception.mist import MistMonitor
from navassist.perception.view import View
from navassist.settings import Settings
from navassist.vessel import Vessel

# The errors of one frame's banks last into the next, so fitting them more often would add only cost.
_FIT_EVERY_S = 0.26
# Shore this near to the bow's line is dead ahead. For a thing that stands in the water, add this much for its width.
_BOW_RAD, _POST_M = 0.015, 0.15
_FLICKER_S, _LASTED_S, _NEAR_M = 10.0, 1.5, 8.0


@dataclass(frozen=True, slots=True)
class World:
    """What is known at one frame, in the hull's frame."""

    hull: Outline
    scan: Scan | None
    """This picture's. None when it gives no ranges."""
    points: Points
    believed: Mask
    """The points that count for an estimate. All of them count for a bound."""
    water: WaterMap
    """It is good until the next frame."""
    reach: TrackedReach | None
    port: Range | None
    starboard: Range | None
    ahead: Range | None
    quay: Quay | None
    """The one that is being berthed at."""
    fills_view: bool
    """Whether remembered shore lies across the view, so near that hardly any water would show."""
    misty: bool
    visibility_m: float

    @property
    def hazards(self) -> Mask:
        """The points that raise alerts: those that are confirmed, and are not the chosen quay."""
        return self.points.confirmed & ~self.quay.accounts_for(self.points) if self.quay else self.points.confirmed


class _Debounce:
    """A range that has just gone comes back only once it has lasted, unless it is near."""

    def __init__(self) -> None:
        self._gone_s = self._missed_s = -math.inf
        self._given = False

    def __call__(self, t_s: float, found: Range | None) -> Range | None:
        if found is None:
            self._gone_s, self._missed_s = t_s if self._given else self._gone_s, t_s
        flickers = t_s - self._gone_s < _FLICKER_S and t_s - self._missed_s < _LASTED_S
        self._given = found is not None and (self._given or not flickers or found.value_m < _NEAR_M)
        return found if self._given else None


class WorldModel:
    """Call `update` for every frame, blind ones included. `hull` is the vessel's outline, or what stands in for it."""

    def __init__(self, vessel: Vessel, hull: Outline, settings: Settings) -> None:
        self._vessel, self._hull, self._camera_m = vessel, hull, complex(*vessel.camera_m)
        self._shore, self._water, self._mist = ShoreMap(hull), WaterMap(), MistMonitor()
        self._reach = ReachTracker(settings.set_noise_mps)
        self._sides = [Side(sign, self._camera_m, self._camera_m.real + hull.reach_m(-1) + 1) for sign in (-1, 1)]
        self._last_scan: Scan | None = None
        self._fitted_s = -math.inf
        self._debounces = _Debounce(), _Debounce(), _Debounce()
        self.start_mode(settings)

    def start_mode(self, settings: Settings) -> None:
        """A quay is chosen anew. All else carries on."""
        self._settings, self._quay = settings, QuayTracker(self._vessel, self._hull, settings.berth)

    def update(self, view: View, ego: EgoState, scan: Scan | None) -> World:
        motion = ego.motion
        if self._last_scan and motion.reckoned and self._quay.hides_water(self._last_scan):
            scan = None
        self._last_scan = scan or self._last_scan
        # A repeated picture shows where the shore was, and the map knows better where it is.
        stale = view.health.repeated and motion.reckoned and abs(motion.velocity_mps) + abs(motion.rate_rad_s) > 0.1
        self._water.move(motion)
        seen = self._shore.update(motion, None if stale else scan, self._water)
        if scan and not stale:
            self._water.add(scan)
        self._track_banks(ego, scan)
        points = Points.joined(seen, *(side.presumed for side in self._sides))
        believed = points.credited | (not motion.reckoned)
        if not view.little_water and not (scan and scan.shore.blocked_ahead):
            self._mist.update(ego.t_s, view, scan.shore.dips if scan else None)
        port = starboard = ahead = None
        if scan:
            found = (
                *(side.distance for side in self._sides),
                self._ahead(scan, seen) if motion.reckoned else scan.shore.ahead,
            )
            port, starboard, ahead = (
                steadied(ego.t_s, each) for steadied, each in zip(self._debounces, found, strict=True)
            )
        return World(
            hull=self._hull,
            scan=scan,
            points=points,
            believed=believed,
            water=self._water,
            reach=self._reach.tracked(ego.channel.bearing_rad, self._camera_m),
            port=port,
            starboard=starboard,
            ahead=ahead,
            quay=self._quay.update(motion, scan, points) if self._settings.mode == "berth" else None,
            fills_view=motion.reckoned
            and (scan is None or view.little_water or scan.shore.blocked_ahead)
            and self._fills_view(seen),
            misty=self._mist.misty,
            visibility_m=self._mist.view_m,
        )

    def _track_banks(self, ego: EgoState, scan: Scan | None) -> None:
        motion, since_s = ego.motion, ego.t_s - self._fitted_s
        self._reach.move(motion)
        for side in self._sides:
            side.move(motion, self._water)
        if scan and since_s >= _FIT_EVERY_S:
            self._fitted_s, since_s = ego.t_s, min(since_s, max(motion.dt_s, 2 * _FIT_EVERY_S))
            self._reach.observe(scan, ego.channel, motion, since_s)
        if scan and (self._fitted_s == ego.t_s or not motion.reckoned):
            for side, tracked_m in zip(self._sides, self._reach.banks_m(self._camera_m), strict=True):
                side.observe(scan, tracked_m, since_s)

    def _ahead(self, scan: Scan, points: Points) -> Range | None:
        """The picture's range if the map bears it out, and otherwise the map's. In one picture, land in a reflection is
        too near, and a thin post may be missed.
        """
        if (seen := scan.shore.ahead) is None:
            return None
        local_m = (points.places_m - scan.camera_m) / scan.facing
        near_bow = (np.abs(local_m.imag) < _BOW_RAD * local_m.real + _POST_M) & (local_m.real > 0)
        near_bow &= points.evidence_s >= SUSPECT_S
        if not near_bow.any():
            return seen
        points, ranges_m = points[near_bow], local_m.real[near_bow]
        standing = (2.5 * ranges_m < seen.value_m) | self._water.is_open(points.places_m)
        shore = ~standing & points.confirmed & (np.abs(local_m.imag[near_bow]) < _BOW_RAD * ranges_m)
        standing &= ranges_m < 0.7 * ranges_m.min(initial=math.inf, where=shore)
        if standing.any():
            # Until one of these has proved itself, nobody knows which is the thing and which its reflection.
            proved = standing & (points.evidence_s > MAX_EVIDENCE_S - CONFIRM_S / 2)
            index = int(np.where(proved, ranges_m, math.inf).argmin())
            if not proved[index] or (points.confirmed & (ranges_m < 0.7 * ranges_m[index])).any():
                return None
        elif shore.any():
            index = int(np.where(shore, ranges_m, math.inf).argmin())
        else:
            return seen
        range_m, margin_m = float(ranges_m[index]), float(abs(points.margins_m[index]))
        if 0.95 * range_m - margin_m < seen.value_m < (1.1 * range_m if standing.any() else math.inf):
            return seen
        # The margin is toward the camera, where a range is surer than it is away.
        error = margin_m / (range_m - margin_m) / SIGMAS if margin_m < range_m else math.inf
        return Range(range_m, error * range_m) if error < self._settings.max_range_error else None

    def _fills_view(self, points: Points) -> bool:
        if (scan := self._last_scan) is None:
            return False
        local_m = (points.places_m[points.confirmed] - self._camera_m) / scan.axis
        before = (local_m.real > -0.5) & (local_m.real < 1.3 * scan.near_m + 0.1)
        across_m = local_m.imag[before & (np.abs(local_m.imag) < 0.4 * scan.near_m + 0.3)]
        return self._quay.hides_water(scan) or bool(len(across_m) >= 3 and across_m.min() < -0.1 < 0.1 < across_m.max())
