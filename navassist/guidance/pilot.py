"""What to do about each frame: the steering, the speed, and the alerts that go with them."""

import math
from dataclasses import dataclass, replace

import numpy as np

from navassist.advice import Alert, Guidance
from navassist.frame import Telemetry
from navassist.guidance.bank_memory import BankMemory
from navassist.guidance.channel import Channel
from navassist.guidance.lane import LaneKeeper
from navassist.guidance.lane_tracker import LaneTracker
from navassist.guidance.odometry import Motion, Odometry, within
from navassist.guidance.scan import Scan
from navassist.settings import Settings
from navassist.vessel import Vessel

# What steering allows for when no vessel is given. It can advise a stop, but never another speed.
_SMALL_BOAT = Vessel(
    outline_m=((0.5, -0.5), (0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5)), camera_m=(0, 0), deceleration_mps2=0.5
)
# The errors of one frame's shore last into the next, so taking in more of them would add only cost.
_LOOK_EVERY_S = 0.16
# Advice slower than the first becomes a stop, which holds until the second is safe.
_STOP_BELOW_MPS, _GO_ABOVE_MPS = 0.3, 0.6
# A lost frame or two changes nothing. After that the boat would be running into water that it has not seen.
_STOP_WHEN_BLIND_S = 1.0
_ALERT_CLEARS_AT = 1.2

_WAY_BLOCKED = Alert("way_blocked", "warning", "No way through ahead: stop")
_SHORE_NEAR = Alert("shore_near", "warning", "The shore is within the alert range")


@dataclass(frozen=True, slots=True)
class Pilotage:
    """The part of the advice that guidance gives. None is no advice."""

    bearing_rad: float | None = None
    """Where the channel leads, by the point and the banks together."""
    guidance: Guidance = "none"
    steer_rad: float | None = None
    speed_mps: float | None = None
    alerts: tuple[Alert, ...] = ()


class Pilot:
    """Call `advise` for every frame, blind ones included."""

    def __init__(self, vessel: Vessel | None, settings: Settings, latency_s: float = 0.0) -> None:
        self._has_vessel, self._vessel, self._settings = vessel is not None, vessel or _SMALL_BOAT, settings
        self._camera_m = complex(*self._vessel.camera_m)
        self._speed_mps = self._cruise_mps = settings.cruise_speed_mps or self._vessel.cruise_speed_mps
        self._odometry = Odometry(latency_s, self._vessel.pivot_m)
        self.tracker = LaneTracker(settings.set_noise_mps)
        self.memory = BankMemory()
        self.lane = LaneKeeper(self._vessel, settings, self._cruise_mps)
        self._looked_s = -math.inf
        self._blind_s = 0.0
        self._shore_near = False

    def advise(self, t_s: float, telemetry: Telemetry, channel: Channel | None, scan: Scan | None) -> Pilotage:
        """`channel` is None when blind, and `scan` is also None when the shore cannot be put in metres."""
        motion = self._odometry.update(t_s, telemetry, self._speed_mps)
        point_rad = channel.bearing_rad if channel else None
        self.tracker.move(motion)
        self.memory.move(motion)
        if scan is not None and t_s - self._looked_s >= _LOOK_EVERY_S:
            self._look(scan, point_rad, motion, since_s=min(t_s - self._looked_s, max(motion.dt_s, 2 * _LOOK_EVERY_S)))
            self._looked_s = t_s

        self._blind_s = 0.0 if channel else self._blind_s + motion.dt_s
        if self._settings.mode == "monitor":
            return Pilotage(point_rad, alerts=self._range_alert(scan))
        if channel is None:
            if self._blind_s <= _STOP_WHEN_BLIND_S and self._speed_mps:
                return Pilotage()
            self._speed_mps = 0.0
            return Pilotage(speed_mps=0.0)
        return self._steer(motion, channel, scan)

    def _look(self, scan: Scan, point_rad: float | None, motion: Motion, since_s: float) -> None:
        place_m, facing = self._odometry.exposure
        scan = replace(scan, camera_m=place_m + facing * self._camera_m, facing=facing)
        if self._settings.steering == "lane" and self._settings.mode == "channel":
            scan = self.tracker.look(scan, point_rad, motion, since_s)
        self.memory.look(scan, motion, since_s)

    def _steer(self, motion: Motion, channel: Channel, scan: Scan | None) -> Pilotage:
        settings, tracked = self._settings, self.tracker.filter
        bearing_rad = channel.raw_bearing_rad if settings.steering == "raw_point" else channel.bearing_rad
        steer_rad = bearing_rad
        guidance: Guidance = "none" if bearing_rad is None else "channel"
        if tracked is not None and scan is not None:
            velocity_mps = motion.velocity_mps + 1j * tracked.slip_mps
            course = self.lane.along(tracked.reach, self.tracker.banks_seen, velocity_mps, self.memory)
            steer_rad, guidance = course.steer_rad, "bank" if bearing_rad is None else "channel"
            if bearing_rad is not None:
                bearing_rad = tracked.joined_rad(bearing_rad, self._camera_m)
        else:
            course = self.lane.straight(steer_rad or 0.0, self.memory)
        if steer_rad is not None:
            steer_rad = within(settings.steer_gain * steer_rad, math.radians(settings.max_steer_deg))
        if scan is None:
            return Pilotage(bearing_rad, guidance, steer_rad)

        self._speed_mps = speed_mps = self._safe_speed_mps(course.free_m, scan)
        if not speed_mps:
            return Pilotage(bearing_rad, guidance, steer_rad, 0.0, (_WAY_BLOCKED,))
        return Pilotage(bearing_rad, guidance, steer_rad, speed_mps if self._has_vessel else None)

    def _safe_speed_mps(self, free_m: float, scan: Scan) -> float:
        # The track is only as free as it is seen: no further than the farthest water, and not at all with none ahead.
        seen_m = float(scan.ranges_m.max()) if scan.rays[0].imag < 0 < scan.rays[-1].imag else 0.0
        # What stops the boat must stay in the picture, or it would be forgotten.
        room_m = min(free_m, seen_m) - max(self._settings.stop_short_m, 1.3 * scan.near_m)
        speed_mps = self._vessel.stoppable_speed_mps(room_m)
        stop = speed_mps < (_STOP_BELOW_MPS if self._speed_mps else _GO_ABOVE_MPS)
        return 0.0 if stop else min(speed_mps, self._cruise_mps)

    def _range_alert(self, scan: Scan | None) -> tuple[Alert, ...]:
        if scan is not None:
            nearest_m = np.abs(self.memory.shore_m - self._camera_m).min(initial=math.inf)
            self._shore_near = nearest_m < self._settings.alert_range_m * (_ALERT_CLEARS_AT if self._shore_near else 1)
        return (_SHORE_NEAR,) if self._shore_near else ()
