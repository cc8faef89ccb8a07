"""The MAVLink link: telemetry and the operator's orders in; figures, alerts, obstacles and HOLD out."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mav

from navassist.advice import Alert
from navassist.mapping.surroundings import SECTORS
from navassist.onboard.addresses import parse_address
from navassist.onboard.bulletin import Bulletin, Output
from navassist.onboard.hold import HOLD, Hold, drives_itself
from navassist.onboard.links import Link, Reader
from navassist.onboard.obstacles import LEAST_CM, MOST_CM, Obstacles
from navassist.onboard.options import Options
from navassist.onboard.orders import Operator, RcSwitches, obey
from navassist.onboard.sensors import Sensors, sensor_clock
from navassist.onboard.timing import every
from navassist.safety.alerts import is_pressing, sounds_anew
from navassist.telemetry.mavlink import MavlinkDecoder
from navassist.vessel import Vessel

COMPONENT = mav.MAV_COMP_ID_ONBOARD_COMPUTER
RATES_HZ = {"ATTITUDE": 25, "GLOBAL_POSITION_INT": 10, "GPS_RAW_INT": 2}
NAMED_VALUES = {
    "STATUS": "status",
    "ALERT": "priority",
    "AGE_S": "age_s",
    "PORT_M": "port_m",
    "STBD_M": "starboard_m",
    "AHEAD_M": "ahead_m",
    "CLEAR_M": "clearance_m",
    "CLEARMIN_M": "clearance_min_m",
    "UNSEEN": "unseen",
    "CHANNEL": "channel_bearing_deg",
    "STEER_DEG": "steer_deg",
    "SPEED_MPS": "advised_speed_mps",
    "MAXSPD_MPS": "max_speed_mps",
}

AUTOPILOT_LOST = Alert("autopilot_lost", "warning", "No autopilot is heard")
AUTOPILOT_NEEDED = Alert("autopilot_lost", "alarm", "No autopilot is heard: HOLD cannot stop the boat")
NO_HOLD = Alert("no_hold", "warning", "Not ArduPilot Rover: HOLD cannot stop the boat")
MOTORING_BLIND = Alert("motoring_blind", "alarm", "The autopilot is driving blind: take the helm")
RETURN_STOPPED = Alert("return_stopped", "alarm", "RTL was stopped while blind: bring the boat home")
NO_OBSTACLES = Alert("no_obstacles", "warning", "No shore is known: the autopilot will not brake")
HOLD_FAILED = Alert("hold_failed", "alarm", "HOLD is not confirmed: stop the boat yourself")

_RC_RATE_HZ = 5
_SEVERITIES = {
    "alarm": mav.MAV_SEVERITY_CRITICAL,
    "warning": mav.MAV_SEVERITY_WARNING,
    "caution": mav.MAV_SEVERITY_NOTICE,
}
_VALUES_S, _REPEAT_TEXT_S, _SILENT_S = 0.5, 3.0, 3.0
# A ground station shows a named value for ever. One that has become unknown is sent as NaN for this long.
_WITHDRAWING_S = 5.0
_LEAVING_S = 1.5


class MavlinkOutput(Output):
    """Speaks as the onboard computer of the autopilot's own system."""

    period_s = 0.1

    def __init__(
        self,
        options: Options,
        vessel: Vessel | None,
        sensors: Sensors,
        operator: Operator,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.link = Link(parse_address(options.mavlink or "", "--mavlink"), self.new_reader)
        self.name = f"MAVLink {self.link.address}"
        self.heartbeat: Any = None
        """The autopilot's last."""
        self.rates_hz: Counter[str] = Counter()
        """Of the autopilot's messages, over the last whole second."""
        self.parameters: dict[str, float | None] = {}
        """Those that are put here as None are asked for."""
        self._sensors, self._operator, self._clock = sensors, operator, clock
        self._decoder = MavlinkDecoder(options.mavlink_system)
        self._mav = mav.MAVLink(self, options.mavlink_system or 1, COMPONENT)
        self._obstacles = Obstacles(vessel, sensors.at) if options.send_obstacles else None
        self._hold = Hold() if options.on_blind else None
        self._switches = RcSwitches(options.rc_mode_channel, options.rc_ack_channel, operator)
        self._wanted_hz = RATES_HZ | ({"RC_CHANNELS": _RC_RATE_HZ} if self._switches.used else {})
        self._counts: Counter[str] = Counter()
        self._known_s: dict[str, float] = {}
        self._told: dict[str, tuple[Alert, float]] = {}
        self._start_s, self._heard_s, self._values_s = clock(), -math.inf, -math.inf
        self._first_heard_s = math.inf
        self._blind = self._no_obstacles = False

    @property
    def problem(self) -> str | None:
        return self.link.problem or ("no autopilot is heard" if self._clock() - self._heard_s > _SILENT_S else None)

    @property
    def troubles(self) -> list[Alert]:
        now_s = self._clock()
        hold, lost = self._hold, now_s - max(self._heard_s, self._start_s) > _SILENT_S
        raised = {
            AUTOPILOT_NEEDED if hold else AUTOPILOT_LOST: lost,
            NO_HOLD: hold and not (lost or self.is_rover) and now_s - self._first_heard_s > _SILENT_S,
            NO_OBSTACLES: self._no_obstacles,
            HOLD_FAILED: hold and hold.overdue(now_s),
            MOTORING_BLIND: self._blind and self._under_autopilot and not (hold and hold.needed),
            RETURN_STOPPED: hold and hold.stopped_return,
        }
        return [alert for alert, holds in raised.items() if holds]

    @property
    def is_rover(self) -> bool:
        """HOLD's number is another mode on other firmware: on a submarine or a copter it is GUIDED."""
        beat, boats = self.heartbeat, (mav.MAV_TYPE_GROUND_ROVER, mav.MAV_TYPE_SURFACE_BOAT)
        return beat is not None and beat.autopilot == mav.MAV_AUTOPILOT_ARDUPILOTMEGA and beat.type in boats

    @property
    def _under_autopilot(self) -> bool:
        armed = self.is_rover and self.heartbeat.base_mode & mav.MAV_MODE_FLAG_SAFETY_ARMED
        return bool(armed) and drives_itself(self.heartbeat.custom_mode)

    async def run(self) -> None:
        await asyncio.gather(self.link.run(), every(1.0, self.each_second))

    def write(self, packet: bytes) -> None:
        """For pymavlink, which takes this for a file."""
        self.link.send(packet)

    def new_reader(self) -> Reader:
        parser, boot_clock = mav.MAVLink(None), sensor_clock()
        parser.robust_parsing = True

        def read(data: bytes) -> None:
            now_s = self._clock()
            for message in parser.parse_buffer(data) or ():
                if reading := self._decoder.decode(message, now_s):
                    self._sensors.add(self, 0, reading, boot_clock.local_s(reading.clock_s, now_s))
                if message.get_type() in ("COMMAND_LONG", "COMMAND_INT"):
                    self._hear_command(message)
                elif (message.get_srcSystem(), message.get_srcComponent()) == self._decoder.autopilot:
                    self._hear_autopilot(message, now_s)

        return read

    def each_second(self) -> None:
        """A ground station may lower the rates at any time, and a reboot does, so they are asked for anew."""
        state = mav.MAV_STATE_CRITICAL if self._blind else mav.MAV_STATE_ACTIVE
        self._mav.heartbeat_send(mav.MAV_TYPE_ONBOARD_CONTROLLER, mav.MAV_AUTOPILOT_INVALID, 0, 0, state)
        self.rates_hz, self._counts = self._counts, Counter()
        if self._decoder.autopilot is None:
            return
        for name, rate_hz in self._wanted_hz.items():
            if self.rates_hz[name] < 0.6 * rate_hz:
                self._command(mav.MAV_CMD_SET_MESSAGE_INTERVAL, getattr(mav, f"MAVLINK_MSG_ID_{name}"), 1e6 / rate_hz)
        for name in [name for name, value in self.parameters.items() if value is None]:
            self._mav.param_request_read_send(*self._decoder.autopilot, name.encode(), -1)

    def publish(self, bulletin: Bulletin) -> None:
        self._ask_for_hold(bulletin.now_s, bulletin.blind)
        if self._obstacles:
            self._send_obstacles(self._obstacles.distances_cm(bulletin), bulletin.now_s)
        self._send_texts(bulletin)
        if bulletin.now_s - self._values_s > _VALUES_S - self.period_s / 2:
            self._send_values(bulletin)

    def announce(self, bulletin: Bulletin) -> None:
        self._ask_for_hold(bulletin.now_s, bulletin.blind)
        self._send_texts(bulletin)
        if bulletin.blind != self._blind:
            self._send_values(bulletin)

    async def close(self, farewell: Bulletin, *, unexpected: bool) -> None:
        """To leave is to go blind, so a boat that is under its autopilot is stopped, if that was asked for."""
        self._send_texts(farewell)
        self._send_values(farewell)
        if self._hold and unexpected and self._under_autopilot:
            self._hold.hurry()
            now_s = farewell.now_s
            while now_s < farewell.now_s + _LEAVING_S and self._hold.needed:
                self._ask_for_hold(now_s, True)
                await asyncio.sleep(self.period_s / 2)
                now_s = self._clock()

    def _hear_autopilot(self, message: Any, now_s: float) -> None:
        kind, first = message.get_type(), self._heard_s == -math.inf
        self._heard_s, self._mav.srcSystem = now_s, message.get_srcSystem()
        if kind in self._wanted_hz:
            self._counts[kind] += 1
        if kind == "HEARTBEAT":
            self.heartbeat = message
            if self._hold and self.is_rover:
                self._hold.hear_mode(message.custom_mode)
        elif kind == "COMMAND_ACK" and self._hold:
            # Older firmware does not say whose command it answers.
            ours = message.command == mav.MAV_CMD_DO_SET_MODE and message.target_component in (0, COMPONENT)
            if ours and message.result == mav.MAV_RESULT_ACCEPTED:
                self._hold.confirm()
        elif kind == "RC_CHANNELS":
            self._switches.hear(message)
        elif kind == "PARAM_VALUE" and message.param_id in self.parameters:
            self.parameters[message.param_id] = message.param_value
        if first:
            self._first_heard_s = now_s
            self.each_second()

    def _hear_command(self, message: Any) -> None:
        """Not even a broadcast is ours: other components give the user commands meanings of their own."""
        if (message.target_system, message.target_component) == (self._mav.srcSystem, COMPONENT):
            result = obey(message, self._operator)
            self._mav.command_ack_send(
                message.command, result, 0, 0, message.get_srcSystem(), message.get_srcComponent()
            )

    def _command(self, command: int, first: float, second: float) -> None:
        assert self._decoder.autopilot
        self._mav.command_long_send(*self._decoder.autopilot, command, 0, first, second, 0, 0, 0, 0, 0)

    def _ask_for_hold(self, now_s: float, blind: bool) -> None:
        if self._hold and self._hold.due(now_s, blind) and self.is_rover:
            self._command(mav.MAV_CMD_DO_SET_MODE, mav.MAV_MODE_FLAG_CUSTOM_MODE_ENABLED, HOLD)

    def _send_obstacles(self, distances_cm: list[int] | None, now_s: float) -> None:
        self._no_obstacles = distances_cm is None
        if distances_cm is not None:
            self._mav.obstacle_distance_send(
                time_usec=round(1e6 * (now_s - self._start_s)),
                sensor_type=mav.MAV_DISTANCE_SENSOR_UNKNOWN,
                distances=distances_cm,
                increment=360 // SECTORS,
                min_distance=LEAST_CM,
                max_distance=MOST_CM,
                increment_f=360 / SECTORS,
                angle_offset=0.0,
                frame=mav.MAV_FRAME_BODY_FRD,
            )

    def _send_values(self, bulletin: Bulletin) -> None:
        now_s, self._values_s, self._blind = bulletin.now_s, bulletin.now_s, bulletin.blind
        boot_ms = round(1e3 * max(bulletin.report.t_s - self._start_s, 0.0)) % 2**32
        for name, field in NAMED_VALUES.items():
            if (value := bulletin.number(field)) is not None:
                self._known_s[name] = now_s
            if now_s - self._known_s.get(name, -math.inf) < _WITHDRAWING_S:
                self._mav.named_value_float_send(boot_ms, name.encode(), math.nan if value is None else value)

    def _send_texts(self, bulletin: Bulletin) -> None:
        """Each alert when it comes. Grave ones again until they are acknowledged, and blindness while it lasts."""
        before, self._told = self._told, {}
        for index, alert in enumerate(bulletin.advice.alerts):
            told, told_s = before.pop(alert.id, (None, -math.inf))
            pressing = is_pressing(alert) or (bulletin.blind and index == 0)
            is_news = not told or told.priority != alert.priority or sounds_anew(alert, told)
            if is_news or (pressing and bulletin.now_s - told_s >= _REPEAT_TEXT_S):
                told_s = bulletin.now_s
                self._mav.statustext_send(_SEVERITIES[alert.priority], alert.text.encode()[:50])
            self._told[alert.id] = alert, told_s
        for alert, _ in before.values():
            if alert.priority != "caution" and not bulletin.expired:
                self._mav.statustext_send(mav.MAV_SEVERITY_INFO, f"Cleared: {alert.id}".encode()[:50])
