"""The safety part of the advice: clearance, unseen sides, contact, stopping speed, and the alerts that they raise."""

import math
from dataclasses import dataclass, replace

import numpy as np

from navassist.advice import Alert, Side
from navassist.estimation.odometry import Motion
from navassist.geometry.hull import Outline
from navassist.geometry.track import Track
from navassist.mapping.points import CONFIRM_S, Points
from navassist.mapping.quay import Quay
from navassist.mapping.shore_memory import ShoreMemory
from navassist.mapping.water_map import MAP_REACH_M
from navassist.safety import alerts
from navassist.safety.alerts import AlertBoard
from navassist.safety.clearance import Gap, Gaps, RangeRate, nearest_points, rooms_m
from navassist.settings import Settings
from navassist.vessel import SMALL_BOAT, Vessel

SIDES: dict[Side, complex] = {"port": -1j, "starboard": 1j, "astern": -1, "ahead": 1}
# A side is seen when the water this far off it is.
_NEAR_HULL_M = 0.6
_TOWARD_UNSEEN_MPS = 0.15
_LONGEST_S = 120.0
_FARTHEST_M = 60.0
# An alert that is up stays so until its threshold is cleared by this ratio.
_HYSTERESIS = 1.2
_MARCH_M = np.arange(0, 18, 0.25)
_ALERT_RANGE_M = {"channel": 0.4, "monitor": 1.5, "berth": 0.3}
_CAMERA_ALERT_RANGE_M = 3.0
_LEAST_THREAT_MPS = 0.12
# A bound of more than this has to be borne out by water that was seen, on every side.
_OPEN_WATER_M = 6.0
_OPEN_RANGES_M = np.arange(_OPEN_WATER_M, MAP_REACH_M + 1)
_WAYS = np.exp(1j * math.tau * (np.arange(24) + 0.5) / 24)


@dataclass(frozen=True, slots=True)
class Risk:
    """What the lookout makes of one frame. None is unknown."""

    gap: Gap | None = None
    """To the nearest shore, from the hull or, without a vessel, from the camera."""
    closing_mps: float | None = None
    track: Track | None = None
    unseen: tuple[Side, ...] | None = None
    contact_s: float | None = None
    room_m: float = 0.0
    """The least distance along the track that is known to be free."""
    threat_m: float = math.inf
    """The least distance along it to shore that is confirmed, and is not the chosen quay."""
    alerts: tuple[Alert, ...] = ()


class CollisionMonitor:
    """Without a vessel it watches the camera's place, and allows for a small boat's stopping."""

    def __init__(self, vessel: Vessel | None, board: AlertBoard) -> None:
        self._has_vessel, self._vessel, self._board = vessel is not None, vessel or SMALL_BOAT, board
        self.outline = outline = Outline(vessel.outline_m) if vessel else Outline.around(0j, 0.05)
        across = np.array([-0.8, 0.0, 0.8])
        probes = [
            way * (outline.reach_m(way) + _NEAR_HULL_M + 1j * across * outline.reach_m(1j * way))
            for way in SIDES.values()
        ]
        # Ahead, only the middle can be in a bow camera's view, and what stood beside it would show in the picture.
        probes[-1][:] = probes[-1][1]
        self._probes_m = np.concatenate(probes)
        self._outward = np.repeat(list(SIDES.values()), len(across))
        self._nearest_rate, self._ahead_rate = RangeRate(), RangeRate()

    def watch(self, t_s: float, motion: Motion, memory: ShoreMemory, quay: Quay | None, settings: Settings) -> Risk:
        points, surveyed = memory.points, memory.water.surveyed(self._probes_m)
        unseen = _sides(~surveyed)
        track = Track(motion.present_velocity_mps, motion.rate_rad_s, self._vessel.pivot_m)
        known_way = motion.speed_measured
        raised = self._toward_unseen(track, ~surveyed) if known_way and self._has_vessel and motion.reckoned else []
        if not len(points):
            self._nearest_rate.update(t_s, None)
            self._ahead_rate.update(t_s, None)
            return Risk(track=track if known_way else None, unseen=unseen, alerts=tuple(raised))

        nearest = nearest_points(self.outline, points, memory.doubtful)
        near = points[nearest]
        gaps = Gaps(self.outline, quay.straightened(near) if quay else near)
        gap = gaps.nearest(track, memory.doubtful[nearest])
        if gap.least_m > _OPEN_WATER_M and motion.reckoned:
            gap = replace(gap, least_m=min(gap.least_m, self._open_water_m(memory)))
        closing_mps: float | None = gap.closing_mps
        if not known_way:
            closing_mps = self._nearest_rate.update(t_s, gap.value_m)
            speed_mps = self._speed_from_ranges_mps(t_s, points)
            track, known_way = Track(speed_mps or 0j, 0.0, 0.0), speed_mps is not None
        elif not motion.reckoned and not motion.sway_measured:
            closing_mps = self._nearest_rate.update(t_s, gap.value_m)

        estimates_m, bounds_m = rooms_m(self.outline, points, track)
        threat_m = float(bounds_m.min(initial=math.inf, where=_alarming(points, quay)))
        raised += self._on_track(threat_m, track.speed_mps, settings)
        raised += self._near(float(gaps.least_m.min(initial=math.inf, where=_alarming(near, quay))), settings)
        # A stop for what one frame shows would leave the boat at rest, where it can no longer put that to the test.
        counted = ~memory.doubtful | (points.evidence_s >= CONFIRM_S)
        contact_s = float(estimates_m.min()) / track.speed_mps if track.under_way else math.inf
        return Risk(
            gap=gap,
            closing_mps=closing_mps if gap.value_m is not None else None,
            track=track if known_way else None,
            unseen=unseen,
            contact_s=contact_s if contact_s < _LONGEST_S else None,
            room_m=min(float(bounds_m.min(initial=math.inf, where=counted)), self._seen_m(memory, track)),
            threat_m=threat_m,
            alerts=tuple(raised),
        )

    def _open_water_m(self, memory: ShoreMemory) -> float:
        """How far round the hull the water has been seen. Far shore says nothing of what is near and was never in view.

        A bank that is presumed to go on accounts for the unseen water on its side.
        """
        port, starboard = memory.banks_presumed
        ways = _WAYS[np.where(_WAYS.imag < 0, not port, not starboard)]
        return min(
            memory.water.surveyed_m(ways, _OPEN_RANGES_M + self.outline.radius_m) - self.outline.radius_m, MAP_REACH_M
        )

    def _speed_from_ranges_mps(self, t_s: float, points: Points) -> float | None:
        ahead_m = float(self.outline.runs_m(points.places_m, 1, 0.02 * np.abs(points.places_m)).min())
        # Further off, a slight turn changes the range more than the boat's way does.
        reach_m = 3 * self._vessel.stopping_m(self._vessel.cruise_speed_mps) + 3
        speed_mps = self._ahead_rate.update(t_s, ahead_m if ahead_m < reach_m else None)
        return None if speed_mps is None else max(speed_mps, 0.0)

    def _seen_m(self, memory: ShoreMemory, track: Track) -> float:
        """How far the water has been seen in the direction of travel. A boat that is only drifting would go ahead."""
        direction = track.direction if track.speed_mps > _TOWARD_UNSEEN_MPS else 1 + 0j
        seen = memory.water.surveyed(direction * (self.outline.reach_m(direction) + _NEAR_HULL_M + _MARCH_M))
        # Past the edge of the map, the water is seen as far as the shore or horizon that bounds it.
        return _FARTHEST_M if seen.all() else float(_MARCH_M[seen.argmin()])

    def _on_track(self, room_m: float, speed_mps: float, settings: Settings) -> list[Alert]:
        stopping_m = self._vessel.stopping_m(speed_mps)
        warning_m = (stopping_m + settings.warning_lead_s * speed_mps) * self._eased(alerts.COLLISION)
        if speed_mps < _LEAST_THREAT_MPS or room_m > warning_m:
            return []
        return [alerts.COLLISION if room_m > stopping_m else alerts.COLLISION_NOW]

    def _near(self, least_m: float, settings: Settings) -> list[Alert]:
        usual_m = _ALERT_RANGE_M[settings.mode] if self._has_vessel else _CAMERA_ALERT_RANGE_M
        range_m = settings.alert_range_m or usual_m
        if least_m > range_m * self._eased(alerts.SHORE_NEAR):
            return []
        return [alerts.SHORE_NEAR if least_m > range_m / 3 else alerts.SHORE_TOUCHING]

    def _toward_unseen(self, track: Track, unseen: np.ndarray) -> list[Alert]:
        if not unseen.any():
            return []
        speeds_mps = (track.velocity_at(self._probes_m - _NEAR_HULL_M * self._outward) * self._outward.conj()).real
        # A boat that crabs or turns under way moves into water that was ahead of it a moment ago.
        least_mps = _TOWARD_UNSEEN_MPS + 0.6 * max(track.velocity_mps.real, 0.0) * np.abs(self._outward.imag)
        toward = (speeds_mps * self._eased(alerts.UNSEEN_WATER) > least_mps) & unseen
        sides = _sides(toward)
        slow = speeds_mps.max(initial=0.0, where=toward) < 2 * _TOWARD_UNSEEN_MPS
        return [alerts.about(alerts.UNSEEN_DRIFT if slow else alerts.UNSEEN_WATER, sides)] if sides else []

    def _eased(self, alert: Alert) -> float:
        return _HYSTERESIS if self._board.shows(alert) else 1.0


def _alarming(points: Points, quay: Quay | None) -> np.ndarray:
    confirmed = points.evidence_s >= CONFIRM_S
    return confirmed if quay is None else confirmed & ~quay.accounts_for(points)


def _sides(probes: np.ndarray) -> tuple[Side, ...]:
    """The sides on which any probe is set."""
    return tuple(side for side, three in zip(SIDES, probes.reshape(4, -1).tolist(), strict=True) if any(three))
