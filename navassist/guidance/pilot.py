"""The steering and speed along a channel."""

import math
from dataclasses import dataclass

from navassist.advice import Alert, Guidance
from navassist.common.arrays import within
from navassist.estimation.channel import Channel
from navassist.estimation.odometry import Motion
from navassist.guidance.lane import LaneKeeper
from navassist.mapping.reach_tracker import ReachTracker
from navassist.mapping.scan import Scan
from navassist.mapping.shore_memory import ShoreMemory
from navassist.safety.alerts import WAY_BLOCKED
from navassist.settings import Settings
from navassist.vessel import SMALL_BOAT, Vessel

# Advice slower than the first becomes a stop, which holds until the second is safe.
_STOP_BELOW_MPS, _GO_ABOVE_MPS = 0.3, 0.6
# The errors of one frame's shore last into the next, so taking in more of them would add only cost.
_LOOK_EVERY_S = 0.26


@dataclass(frozen=True, slots=True)
class Plan:
    """The part of the advice that guidance gives. None is no advice."""

    bearing_rad: float | None = None
    """Where the channel leads, by the point and the banks together."""
    guidance: Guidance = "none"
    steer_rad: float | None = None
    speed_mps: float | None = None
    alerts: tuple[Alert, ...] = ()


class Pilot:
    """Lane keeping. Call `track` for every frame, and then `advise` unless it is blind."""

    def __init__(self, vessel: Vessel | None, settings: Settings) -> None:
        self._has_vessel, self._vessel, self._settings = vessel is not None, vessel or SMALL_BOAT, settings
        self._camera_m = complex(*self._vessel.camera_m)
        self._cruise_mps = settings.cruise_speed_mps or self._vessel.cruise_speed_mps
        self.speed_mps = self._cruise_mps
        """The last that was advised."""
        self._unlooked_s = math.inf
        self.tracker = ReachTracker(settings.set_noise_mps)
        self.lane = LaneKeeper(self._vessel, settings, self._cruise_mps)

    @property
    def cruising(self) -> bool:
        return self.speed_mps == self._cruise_mps

    def track(self, motion: Motion, scan: Scan | None, point_rad: float | None) -> None:
        """Follows the waterway."""
        self.tracker.move(motion)
        self._unlooked_s += motion.dt_s
        if scan is not None and self._unlooked_s >= _LOOK_EVERY_S and self._settings.steering == "lane":
            self.tracker.look(scan, point_rad, motion, min(self._unlooked_s, max(motion.dt_s, 2 * _LOOK_EVERY_S)))
            self._unlooked_s = 0.0

    def advise(self, motion: Motion, channel: Channel, scan: Scan | None, memory: ShoreMemory) -> Plan:
        """`scan` is None when the shore cannot be put in metres."""
        settings, tracked = self._settings, self.tracker.filter
        bearing_rad = channel.raw_bearing_rad if settings.steering == "raw_point" else channel.bearing_rad
        steer_rad = bearing_rad
        guidance: Guidance = "none" if bearing_rad is None else "channel"
        if tracked is not None and scan is not None:
            velocity_mps = motion.velocity_mps + 1j * tracked.slip_mps
            course = self.lane.along(tracked.reach, self.tracker.banks_seen, velocity_mps, *memory.to_steer_by())
            steer_rad, guidance = course.steer_rad, "bank" if bearing_rad is None else "channel"
            if bearing_rad is not None:
                bearing_rad = tracked.joined_rad(bearing_rad, self._camera_m)
        else:
            course = self.lane.straight(steer_rad or 0.0, memory.to_steer_by()[0])
        if steer_rad is not None:
            steer_rad = within(settings.steer_gain * steer_rad, math.radians(settings.max_steer_deg))
        if scan is None:
            return Plan(bearing_rad, guidance, steer_rad)

        self.speed_mps = speed_mps = self._safe_speed_mps(course.free_m, scan)
        if not speed_mps:
            return Plan(bearing_rad, guidance, steer_rad, 0.0, (WAY_BLOCKED,))
        return Plan(bearing_rad, guidance, steer_rad, speed_mps if self._has_vessel else None)

    def _safe_speed_mps(self, free_m: float, scan: Scan) -> float:
        # The track is only as free as it is seen: no further than the farthest water, and not at all with none ahead.
        seen_m = float(scan.ranges_m.max()) if scan.rays[0].imag < 0 < scan.rays[-1].imag else 0.0
        # What stops the boat must stay in the picture, or it would be forgotten.
        room_m = min(free_m, seen_m) - max(self._settings.stop_short_m, 1.3 * scan.near_m)
        speed_mps = self._vessel.stoppable_speed_mps(room_m)
        stop = speed_mps < (_STOP_BELOW_MPS if self.speed_mps else _GO_ABOVE_MPS)
        return 0.0 if stop else min(speed_mps, self._cruise_mps)
