"""An autopilot that treats MAVLink as ArduPilot Rover does, in the ways that matter to an obstacle sensor.

It streams at 1 Hz until asked for more, brakes for OBSTACLE_DISTANCE, takes unknown for clear, releases the brake
after half a second of silence, and stops in HOLD. It is not ArduPilot: it has no filters, and never backs away.
"""

import math
from collections.abc import Callable
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mav

from navassist.frame import Telemetry
from navassist.onboard.links import Reader

HOLD, AUTO = 4, 10
PARAMETERS = {"PRX1_TYPE": 2.0, "AVOID_ENABLE": 7.0, "AVOID_MARGIN": 2.0}

_TIMEOUT_S = 0.5
_AHEAD_DEG = 22.5
_CLOSING_LAG_S = 2.5


class Rover:
    """`write` sends a packet, and `clock` gives the seconds since its boot."""

    def __init__(self, write: Callable[[bytes], None], clock: Callable[[], float]) -> None:
        self.write, self._clock = write, clock
        self.mode = self._told_mode = AUTO
        self._mav = mav.MAVLink(self, 1, mav.MAV_COMP_ID_AUTOPILOT1)
        self._intervals_s: dict[int, float] = {}
        self._sent_s: dict[int, float] = {}
        self._ahead_m, self._ranged_s = math.inf, -math.inf

    @property
    def has_obstacles(self) -> bool:
        return self._clock() - self._ranged_s <= _TIMEOUT_S

    def speed_mps(self, wanted_mps: float) -> float:
        if self.mode == HOLD:
            return 0.0
        room_m = self._ahead_m - PARAMETERS["AVOID_MARGIN"] if self.has_obstacles else math.inf
        return min(wanted_mps, max(room_m, 0.0) / _CLOSING_LAG_S)

    def new_reader(self) -> Reader:
        parser = mav.MAVLink(None)
        parser.robust_parsing = True

        def read(data: bytes) -> None:
            for message in parser.parse_buffer(data) or ():
                self._hear(message)

        return read

    def report(self, t_s: float, state: Telemetry) -> None:
        """Sends what is due, and a heartbeat if the mode has changed. A sensor that has dropped out sends nothing."""
        if self.mode != self._told_mode:
            self._told_mode, self._sent_s[mav.MAVLINK_MSG_ID_HEARTBEAT] = self.mode, -math.inf
        armed = mav.MAV_MODE_FLAG_CUSTOM_MODE_ENABLED | mav.MAV_MODE_FLAG_SAFETY_ARMED
        boat = mav.MAV_TYPE_SURFACE_BOAT, mav.MAV_AUTOPILOT_ARDUPILOTMEGA
        messages = [self._mav.heartbeat_encode(*boat, armed, self.mode, mav.MAV_STATE_ACTIVE)]
        boot_ms = round(1e3 * t_s)
        if state.heading_deg is not None:
            angles = state.roll_deg, state.pitch_deg, math.remainder(state.heading_deg, 360), 0, 0, state.yaw_rate_dps
            messages.append(self._mav.attitude_encode(boot_ms, *(math.radians(angle or 0) for angle in angles)))
        if state.latitude_deg is not None and state.longitude_deg is not None:
            course_rad, speed_cms = math.radians(state.course_deg or 0), 100 * (state.speed_mps or 0)
            place = round(1e7 * state.latitude_deg), round(1e7 * state.longitude_deg), 0, 0
            velocity = round(speed_cms * math.cos(course_rad)), round(speed_cms * math.sin(course_rad)), 0
            messages.append(self._mav.global_position_int_encode(boot_ms, *place, *velocity, 65535))
        for message in messages:
            number = message.get_msgId()
            interval_s, sent_s = self._intervals_s.get(number, 1.0), self._sent_s.get(number, -math.inf)
            # Frames come a little early or late, and that must not halve a rate which is their own.
            if t_s - sent_s > 0.75 * interval_s:
                self._sent_s[number] = max(sent_s + interval_s, t_s - interval_s / 4)
                self._mav.send(message)

    def _hear(self, message: Any) -> None:
        kind = message.get_type()
        if kind == "OBSTACLE_DISTANCE":
            step_deg = message.increment_f or message.increment
            ahead_cm = [
                distance_cm
                for index, distance_cm in enumerate(message.distances)
                if abs(math.remainder(message.angle_offset + index * step_deg, 360)) <= _AHEAD_DEG
                and max(message.min_distance, 1) <= distance_cm <= message.max_distance
            ]
            self._ahead_m, self._ranged_s = min(ahead_cm, default=math.inf) / 100, self._clock()
        elif kind == "PARAM_REQUEST_READ" and (value := PARAMETERS.get(message.param_id)) is not None:
            self._mav.param_value_send(message.param_id.encode(), value, mav.MAV_PARAM_TYPE_REAL32, len(PARAMETERS), 0)
        elif kind == "COMMAND_LONG" and message.target_system == 1 and message.target_component in (0, 1):
            sender = message.get_srcSystem(), message.get_srcComponent()
            self._mav.command_ack_send(message.command, self._obey(message), 0, 0, *sender)

    def _obey(self, command: Any) -> int:
        if not math.isfinite(command.param1 + command.param2):
            return mav.MAV_RESULT_DENIED
        if command.command == mav.MAV_CMD_SET_MESSAGE_INTERVAL:
            self._intervals_s[int(command.param1)] = math.inf if command.param2 < 0 else command.param2 / 1e6 or 1.0
        elif command.command == mav.MAV_CMD_DO_SET_MODE and command.param2 in (HOLD, AUTO):
            self.mode = int(command.param2)
        else:
            return mav.MAV_RESULT_UNSUPPORTED
        return mav.MAV_RESULT_ACCEPTED
