"""The risk that the boat runs as it is going, whatever the plan: clearance, unseen sides, contact, and their alerts."""

import math
from dataclasses import dataclass, replace

import numpy as np

from navassist.advice import Alert, Side
from navassist.common.arrays import Mask
from navassist.estimation.ego import EgoState
from navassist.geometry.hull import Outline
from navassist.geometry.track import Track
from navassist.guidance.berthing import CREEP_MPS, steepest_rad
from navassist.mapping.quay import Quay
from navassist.mapping.water_map import MAP_REACH_M
from navassist.mapping.world import World
from navassist.safety import alerts
from navassist.safety.clearance import Frontier, Gap, Gaps, RangeRate, nearest_points, rooms_m
from navassist.settings import Settings
from navassist.vessel import SMALL_BOAT, Vessel

SIDES: dict[Side, complex] = {"port": -1j, "starboard": 1j, "astern": -1, "ahead": 1}
# A side is seen when the water this far off it is.
_NEAR_HULL_M = 0.6
_LEAST_WAY_MPS = 0.13
_LONGEST_S = 120.0
_FARTHEST_M = 60.0
# An alert that is up stays so until its threshold is cleared by this ratio.
_HYSTERESIS = 1.2
_ALERT_RANGE_M = {"channel": 0.4, "monitor": 1.5, "berth": 0.3}
_CAMERA_ALERT_RANGE_M = 3.0
_MARCH_M = np.arange(0, MAP_REACH_M + 0.1, 0.25)


@dataclass(frozen=True, slots=True)
class Risk:
    """At one frame. None is unknown."""

    gap: Gap | None
    """To the nearest shore, from the hull or, without a vessel, from the camera."""
    closing_mps: float | None
    track: Track | None
    unseen: tuple[Side, ...]
    contact_s: float | None
    room_m: float
    """The least distance along the track that is known to be free."""
    threat_m: float
    """The least distance along it to a hazard."""
    alerts: tuple[Alert, ...]


class CollisionMonitor:
    """Without a vessel it watches the camera's place, and allows for a small boat's stopping."""

    def __init__(self, vessel: Vessel | None, hull: Outline) -> None:
        self._has_vessel, self._vessel = vessel is not None, vessel or SMALL_BOAT
        across = np.array([-0.8, 0.0, 0.8])
        probes = [
            way * (hull.reach_m(way) + _NEAR_HULL_M + 1j * across * hull.reach_m(1j * way)) for way in SIDES.values()
        ]
        # Ahead, only the middle can be in a bow camera's view, and what stood beside it would show in the picture.
        probes[-1][:] = probes[-1][1]
        self._probes_m, self._outward = np.concatenate(probes), np.repeat(list(SIDES.values()), len(across))
        self._frontier = Frontier(hull)
        self._nearest_rate, self._ahead_rate = RangeRate(), RangeRate()

    def assess(self, ego: EgoState, world: World, settings: Settings, shown: tuple[Alert, ...]) -> Risk:
        """`shown` are the last frame's alerts, whose thresholds are eased."""
        motion, points, hull, hazards = ego.motion, world.points, world.hull, world.hazards
        eased = {alert.id: _HYSTERESIS for alert in shown}
        track, way_known = Track(motion.present_velocity_mps, motion.rate_rad_s, self._vessel.pivot_m), True
        unseen = ~world.water.surveyed(self._probes_m)
        raised = self._toward_unseen(track, unseen, eased) if self._has_vessel and motion.reckoned else []

        gap, closing_mps = None, None
        if len(points):
            at = nearest_points(hull, points, world.believed)
            gaps = Gaps(hull, world.quay.straightened(points[at]) if world.quay else points[at])
            gap = gaps.nearest(track, world.believed[at])
            lasting_m = float(gaps.least_m.min(initial=math.inf, where=points.credited[at]))
            gap = replace(gap, least_m=self._frontier.limit(gap.least_m, lasting_m, motion, world.water))
            closing_mps = None if gap.value_m is None else gap.closing_mps
            raised += self._near(float(gaps.least_m.min(initial=math.inf, where=hazards[at])), settings, eased)
        if not motion.reckoned and not motion.sway_measured:
            closing_mps = self._nearest_rate.update(ego.t_s, gap.value_m if gap else None)
        if not motion.speed_measured:
            cruise_mps, speed_mps = motion.velocity_mps.real, self._speed_from_ranges_mps(ego.t_s, world)
            raised += self._on_track(motion.looming_s * cruise_mps, cruise_mps, settings, eased) if world.scan else []
            track, way_known = Track(speed_mps or 0j, 0.0, 0.0), speed_mps is not None

        estimates_m, bounds_m = rooms_m(hull, points, track)
        threat_m = float(bounds_m.min(initial=math.inf, where=hazards))
        raised += self._on_track(threat_m, track.speed_mps, settings, eased)
        if (quay := world.quay) is None:
            # A stop for what one frame shows would leave the boat at rest, where it can no longer put that to the test.
            room_m = min(float(bounds_m.min(initial=math.inf, where=world.believed)), self._seen_m(world, track))
        else:
            least_m = max(quay.gap_m(hull) - quay.margin_m, 0.0)
            # The last of the way to a quay is below the picture, and is taken to be free.
            seen_m = least_m if world.fills_view else self._seen_m(world, track)
            room_m = min(threat_m, seen_m, least_m / max((track.direction / quay.normal).real, 1e-3))
            raised += self._at_quay(quay, least_m, track if way_known else None, closing_mps, settings)
        contact_s = float(estimates_m.min(initial=math.inf)) / track.speed_mps if track.under_way else math.inf
        return Risk(
            gap=gap,
            closing_mps=closing_mps,
            track=track if way_known else None,
            unseen=_sides(unseen),
            contact_s=contact_s if contact_s < _LONGEST_S else None,
            room_m=room_m if len(points) else 0.0,
            threat_m=threat_m,
            alerts=tuple(raised),
        )

    def _speed_from_ranges_mps(self, t_s: float, world: World) -> float | None:
        places_m = world.points.places_m
        ahead_m = float(world.hull.runs_m(places_m, 1, 0.02 * np.abs(places_m)).min(initial=math.inf))
        # Further off, a slight turn changes the range more than the boat's way does.
        reach_m = 3 * self._vessel.stopping_m(self._vessel.cruise_speed_mps) + 3
        speed_mps = self._ahead_rate.update(t_s, ahead_m if ahead_m < reach_m else None)
        return None if speed_mps is None else max(speed_mps, 0.0)

    def _seen_m(self, world: World, track: Track) -> float:
        """How far the water has been seen in the direction of travel. A boat that is only drifting would go ahead."""
        direction = track.direction if track.speed_mps > _LEAST_WAY_MPS else 1 + 0j
        seen = world.water.surveyed(direction * (world.hull.reach_m(direction) + _NEAR_HULL_M + _MARCH_M[:-8]))
        # Past the edge of the map, the water is seen as far as the shore or horizon that bounds it.
        return _FARTHEST_M if seen.all() else float(_MARCH_M[seen.argmin()])

    def _on_track(self, room_m: float, speed_mps: float, settings: Settings, eased: dict[str, float]) -> list[Alert]:
        stopping_m = self._vessel.stopping_m(speed_mps)
        warning_m = (stopping_m + settings.warning_lead_s * speed_mps) * eased.get(alerts.COLLISION.id, 1)
        if speed_mps < _LEAST_WAY_MPS or room_m > warning_m:
            return []
        return [alerts.COLLISION if room_m > stopping_m else alerts.COLLISION_NOW]

    def _near(self, least_m: float, settings: Settings, eased: dict[str, float]) -> list[Alert]:
        usual_m = _ALERT_RANGE_M[settings.mode] if self._has_vessel else _CAMERA_ALERT_RANGE_M
        range_m = settings.alert_range_m or usual_m
        if least_m > range_m * eased.get(alerts.SHORE_NEAR.id, 1):
            return []
        return [alerts.SHORE_NEAR if least_m > range_m / 3 else alerts.SHORE_TOUCHING]

    def _toward_unseen(self, track: Track, unseen: Mask, eased: dict[str, float]) -> list[Alert]:
        if not unseen.any():
            return []
        speeds_mps = (track.velocity_at(self._probes_m - _NEAR_HULL_M * self._outward) * self._outward.conj()).real
        # A boat that crabs or turns under way moves into water that was ahead of it a moment ago.
        least_mps = 0.15 + 0.6 * max(track.velocity_mps.real, 0.0) * np.abs(self._outward.imag)
        toward = (speeds_mps * eased.get(alerts.UNSEEN_WATER.id, 1) > least_mps) & unseen
        sides, slow = _sides(toward), speeds_mps.max(initial=0.0, where=toward) < 0.3
        return [alerts.about(alerts.UNSEEN_DRIFT if slow else alerts.UNSEEN_WATER, sides)] if sides else []

    def _at_quay(
        self, quay: Quay, least_m: float, track: Track | None, closing_mps: float | None, settings: Settings
    ) -> list[Alert]:
        """Being near the quay is no alarm. Being too fast or too steep for the least that the gap may be is."""
        vessel, raised = self._vessel, []
        closing_mps = (track.velocity_mps / quay.normal).real if track else closing_mps
        if closing_mps is not None:
            allowed_mps = vessel.stoppable_speed_mps(least_m, settings.warning_lead_s)
            passing = track is not None and track.speed_mps > 2 * vessel.steerage_mps + 0.4 + 0.5 * least_m
            if closing_mps > settings.berth_speed_mps + vessel.stoppable_speed_mps(least_m):
                raised.append(alerts.TOO_FAST_TO_STOP)
            elif closing_mps > math.hypot(allowed_mps, 1.3 * settings.berth_speed_mps) or passing:
                raised.append(alerts.TOO_FAST)
        angle_rad = abs(quay.angle_rad) if quay.lie == "bow" else quay.angle_rad
        if angle_rad > steepest_rad(least_m) and (closing_mps is None or closing_mps > -CREEP_MPS):
            raised.append(alerts.TOO_STEEP)
        return raised


def _sides(probes: Mask) -> tuple[Side, ...]:
    """The sides on which any probe is set."""
    return tuple(side for side, three in zip(SIDES, probes.reshape(4, -1).tolist(), strict=True) if any(three))
