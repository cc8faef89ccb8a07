"""MAVLink messages as readings, for logs and live links alike. They come from pymavlink, which is not imported here."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from navassist.telemetry.reading import Instruments, Reading

MESSAGE_IDS = {
    "HEARTBEAT": 0,
    "SYSTEM_TIME": 2,
    "GPS_RAW_INT": 24,
    "ATTITUDE": 30,
    "GLOBAL_POSITION_INT": 33,
    "EKF_STATUS_REPORT": 193,
}
"""The messages that are read."""

_UNKNOWN = 65535
_AUTOPILOT_COMPONENT, _NOT_AN_AUTOPILOT, _GROUND_STATION = 1, 8, 6
_FIX_2D, _EKF_HAS_POSITION = 2, 16
_YEAR_2000_US = 946_684_800 * 10**6


def heading_rate(roll_rad: Any, pitch_rad: Any, pitch_gyro: Any, yaw_gyro: Any) -> Any:
    """The turn about the vertical, of numbers or arrays, in the gyros' unit. A heeled hull shares it between them."""
    return (pitch_gyro * np.sin(roll_rad) + yaw_gyro * np.cos(roll_rad)) / np.cos(pitch_rad)


class MavlinkDecoder:
    """One vehicle's messages, out of all that share a link: those of `system`, or else of the first autopilot heard.

    A reading's `clock_s` is the time since the autopilot's boot, so it starts again when that restarts.
    """

    def __init__(self, system: int | None = None) -> None:
        self.autopilot: tuple[int, int] | None = None
        """Its system and component, once heard."""
        self.utc_offset_s: float | None = None
        """Added to `clock_s`, gives Unix time. None until the autopilot knows the time."""
        self._system = system
        self._instruments = Instruments()
        self._has_fix, self._ekf_has_position = True, False
        self._now_s = 0.0
        self._readers: dict[str, Callable[[Any], Reading | None]] = {
            "SYSTEM_TIME": self._system_time,
            "GPS_RAW_INT": self._gps,
            "ATTITUDE": self._attitude,
            "GLOBAL_POSITION_INT": self._position,
            "EKF_STATUS_REPORT": self._ekf_status,
        }

    def decode(self, message: Any, received_s: float) -> Reading | None:
        """None if the message tells us nothing. `received_s` is on any steady clock."""
        kind = message.get_type()
        if kind not in MESSAGE_IDS:
            return None
        sender = message.get_srcSystem(), message.get_srcComponent()
        if self.autopilot is None and self._system in (None, sender[0]):
            # Gimbals and companion computers send attitudes and heartbeats too.
            if kind == "HEARTBEAT":
                is_autopilot = message.autopilot != _NOT_AN_AUTOPILOT and message.type != _GROUND_STATION
            else:
                is_autopilot = sender[1] == _AUTOPILOT_COMPONENT
            self.autopilot = sender if is_autopilot else None
        if sender != self.autopilot or kind == "HEARTBEAT":
            return None
        self._now_s = received_s
        reading = self._readers[kind](message)
        return reading if reading and reading.values else None

    def _system_time(self, message: Any) -> None:
        if message.time_unix_usec > _YEAR_2000_US:
            self.utc_offset_s = message.time_unix_usec / 1e6 - message.time_boot_ms / 1e3

    def _ekf_status(self, message: Any) -> None:
        self._ekf_has_position = bool(message.flags & _EKF_HAS_POSITION)

    def _attitude(self, message: Any) -> Reading:
        turning = message.roll, message.pitch, message.pitchspeed, message.yawspeed
        values = self._instruments.take(
            "attitude",
            0,
            self._now_s,
            heading_deg=math.degrees(message.yaw),
            pitch_deg=math.degrees(message.pitch),
            roll_deg=math.degrees(message.roll),
            yaw_rate_dps=math.degrees(heading_rate(*turning)) if math.isfinite(sum(turning)) else None,
        )
        return Reading(values, message.time_boot_ms / 1e3)

    def _position(self, message: Any) -> Reading:
        take, values = self._instruments.take, {}
        # With no fix the autopilot goes on sending its last position, as if it stood still.
        if self._has_fix or self._ekf_has_position:
            values = self._instruments.take_position("fused", 0, self._now_s, message.lat / 1e7, message.lon / 1e7)
        if values:
            speed_mps = math.hypot(message.vx, message.vy) / 100
            course_deg = math.degrees(math.atan2(message.vy, message.vx)) if speed_mps else None
            values |= take("fused", 0, self._now_s, speed_mps=speed_mps, course_deg=course_deg)
        if message.hdg != _UNKNOWN:
            values |= take("fused", 1, self._now_s, heading_deg=message.hdg / 100)
        return Reading(values, message.time_boot_ms / 1e3)

    def _gps(self, message: Any) -> Reading | None:
        self._has_fix = message.fix_type >= _FIX_2D
        if not self._has_fix:
            return None
        values = self._instruments.take_position("gps", 1, self._now_s, message.lat / 1e7, message.lon / 1e7)
        if values:
            speed_mps, course_deg = (None if raw == _UNKNOWN else raw / 100 for raw in (message.vel, message.cog))
            values |= self._instruments.take("gps", 1, self._now_s, speed_mps=speed_mps, course_deg=course_deg)
        # Its time is since the boot on some autopilots, and Unix time on others.
        return Reading(values, message.time_usec / 1e6 if 0 < message.time_usec < _YEAR_2000_US else None)
