"""The MAVLink link against pymavlink and the simulator's Rover, on a clock that the tests turn."""

import asyncio
import math
from unittest.mock import Mock, call

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymavlink.dialects.v20 import ardupilotmega as mav

from navassist import Telemetry
from navassist.advice import Alert
from navassist.onboard.mavlink import MavlinkOutput
from navassist.onboard.options import Options
from navassist.onboard.sensors import Sensors
from navassist.safety.alerts import COLLISION_NOW
from navassist_sim.serving.rover import AUTO, HOLD, Rover
from onboard.bridge import Clock, bulletin

MANUAL, ACRO, STEERING, LOITER, SIMPLE, RTL, SMART_RTL, GUIDED = 0, 1, 3, 5, 7, 11, 12, 15
STATE = Telemetry(52.0, 4.0, 30.0, 0.0, 1.0, -2.0, 1.5, 30.0)
BLIND = {"status": "blind", "alerts": (Alert("covered", "alarm", "Blind: the lens is covered"),)}


class Boat:
    """Our link and a Rover, wired together. `lossy` loses all that we send."""

    def __init__(self, **options):
        self.clock, self.sensors, self.operator = Clock(), Sensors(), Mock()
        options = Options(source="0", mavlink="tcp:127.0.0.1:1", **options)
        self.ours = MavlinkOutput(options, None, self.sensors, self.operator, self.clock)
        self.read = self.ours.new_reader()
        self.rover, self.lossy, self.sent, self.ticks = Rover(self.read, self.clock), False, [], 0
        to_rover, parser = self.rover.new_reader(), mav.MAVLink(None)

        def send(packet):
            self.sent += parser.parse_buffer(packet)
            if not self.lossy:
                to_rover(packet)

        self.ours.link.send = send

    def run(self, seconds, speaks=True, **fields):
        """Gives what we sent meanwhile."""
        self.sent = []
        for _ in range(round(10 * seconds)):
            self.clock.now_s, self.ticks = self.clock() + 0.1, self.ticks + 1
            if speaks:
                self.rover.report(self.ticks / 10, STATE)
            if self.ticks % 10 == 0:
                self.ours.each_second()
            self.ours.publish(bulletin(self.clock(), **fields))
        return self.sent

    @property
    def alerts(self):
        return [alert.id for alert in self.ours.troubles]

    def hear(self, message, system=1, component=1):
        self.read(message.pack(mav.MAVLink(None, system, component)))


def of(kind, messages):
    return [message for message in messages if message.get_type() == kind]


def holds(messages):
    return [each for each in of("COMMAND_LONG", messages) if each.command == mav.MAV_CMD_DO_SET_MODE]


def values(name, messages):
    return [each.value for each in of("NAMED_VALUE_FLOAT", messages) if each.name == name]


def test_by_default_nothing_is_sent_that_moves_a_boat():
    boat = Boat()
    sent = boat.run(3, shore={0: 1.0}, port_m=4.0) + boat.run(3, **BLIND)
    assert {each.get_type() for each in sent} == {"HEARTBEAT", "NAMED_VALUE_FLOAT", "STATUSTEXT", "COMMAND_LONG"}
    assert {each.command for each in of("COMMAND_LONG", sent)} == {mav.MAV_CMD_SET_MESSAGE_INTERVAL}
    assert {(each.get_srcSystem(), each.get_srcComponent()) for each in sent} == {(1, 191)}


def test_rates_are_asked_for_and_again_when_a_ground_station_lowers_them():
    boat = Boat()
    boat.run(3)
    assert boat.ours.rates_hz["GLOBAL_POSITION_INT"] == 10
    assert boat.sensors.at(boat.clock()).roll_deg == pytest.approx(-2.0, abs=1e-3)
    lowering = mav.MAVLink_command_long_message(1, 1, mav.MAV_CMD_SET_MESSAGE_INTERVAL, 0, 33, 1e6, 0, 0, 0, 0, 0)
    boat.rover.new_reader()(lowering.pack(mav.MAVLink(None, 255, 190)))
    boat.run(3)
    assert boat.ours.rates_hz["GLOBAL_POSITION_INT"] == 10


def test_a_value_that_becomes_unknown_is_withdrawn():
    boat = Boat()
    sent = boat.run(2, port_m=4.0, unseen=("port", "astern"))
    assert (values("PORT_M", sent), values("UNSEEN", sent)[0], values("AHEAD_M", sent)) == ([4.0] * 4, 5, [])
    assert values("AGE_S", sent)[0] == pytest.approx(0.05)
    sent = boat.run(2, **BLIND)
    assert [math.isnan(value) for value in values("PORT_M", sent)] == [True] * 4 and values("STATUS", sent) == [2] * 4


def test_blindness_is_told_at_once_and_repeated_and_a_caution_only_once():
    boat = Boat()
    assert len(of("STATUSTEXT", boat.run(8, alerts=(Alert("mist", "caution", "x" * 70),)))) == 1
    boat.sent = []
    boat.ours.announce(bulletin(boat.clock(), **BLIND))
    assert [each.text for each in of("STATUSTEXT", boat.sent)] == ["Blind: the lens is covered"]
    assert len(of("STATUSTEXT", boat.run(7, **BLIND))) == 2


def test_rover_brakes_for_obstacles_and_is_told_when_it_no_longer_can():
    boat = Boat(send_obstacles=True)
    messages = of("OBSTACLE_DISTANCE", boat.run(1, shore={0: 0.0, 18: 5.0}))
    assert len(messages) == 10 and boat.rover.speed_mps(1.5) == 0
    assert (messages[0].frame, messages[0].increment, messages[0].distances[18]) == (mav.MAV_FRAME_BODY_FRD, 5, 500)
    assert not of("OBSTACLE_DISTANCE", boat.run(1))
    assert boat.rover.speed_mps(1.5) == 1.5 and [alert.id for alert in boat.ours.troubles] == ["no_obstacles"]


def test_hold_is_repeated_until_it_is_confirmed():
    boat = Boat(on_blind="hold")
    assert not holds(boat.run(2) + boat.run(0.2, **BLIND) + boat.run(1))
    boat.lossy = True
    assert len(holds(boat.run(3, **BLIND))) > 5 and "hold_failed" in [alert.id for alert in boat.ours.troubles]
    boat.lossy = False
    assert len(holds(boat.run(3, **BLIND))) == 1 and boat.rover.mode == HOLD and not boat.ours.troubles
    assert not holds(boat.run(3)) and boat.rover.mode == HOLD
    boat.rover.mode = AUTO
    boat.run(0.1)
    assert holds(boat.run(1, **BLIND)) and boat.rover.mode == HOLD


@pytest.mark.parametrize("mode", [AUTO, GUIDED, LOITER])
def test_an_operator_who_takes_control_back_keeps_it_under_an_alarm_until_sight_is_steady(mode):
    boat = Boat(on_blind="hold")
    boat.run(2)
    boat.run(0.5, **BLIND)
    assert boat.rover.mode == HOLD and not boat.alerts
    boat.rover.mode = mode
    assert not holds(boat.run(5, **BLIND)) and boat.alerts == ["motoring_blind"]
    assert not holds(boat.run(2) + boat.run(5, **BLIND) + boat.run(6)) and not boat.alerts
    assert holds(boat.run(1, **BLIND))


@pytest.mark.parametrize("mode", [MANUAL, ACRO, STEERING, SIMPLE])
def test_someone_who_drives_by_hand_is_never_stopped(mode):
    boat = Boat(on_blind="hold")
    boat.run(2)
    boat.rover.mode = mode
    assert not holds(boat.run(5, **BLIND)) and not boat.alerts
    asyncio.run(asyncio.wait_for(boat.ours.close(bulletin(boat.clock(), **BLIND), unexpected=True), 60))
    assert boat.rover.mode == mode
    boat.rover.mode = AUTO
    assert holds(boat.run(1, **BLIND)) and boat.rover.mode == HOLD


@pytest.mark.parametrize("before", [HOLD, MANUAL, GUIDED])
@pytest.mark.parametrize("mode", [RTL, SMART_RTL])
def test_a_failsafes_return_is_not_the_operator_and_is_stopped_with_an_alarm(before, mode):
    boat = Boat(on_blind="hold")
    boat.run(1, **BLIND)
    boat.rover.mode = before
    boat.run(2, **BLIND)
    boat.rover.mode = mode
    assert holds(boat.run(0.5, **BLIND)) and boat.rover.mode == HOLD
    boat.run(10)
    assert [(alert.id, alert.priority) for alert in boat.ours.troubles] == [("return_stopped", "alarm")]
    boat.rover.mode = mode
    assert not holds(boat.run(1)) and not boat.alerts


def test_without_hold_an_autopilot_that_drives_blind_raises_an_alarm():
    boat = Boat()
    boat.run(1, **BLIND)
    assert boat.alerts == ["motoring_blind"]


def test_an_alarm_shows_in_the_numbers():
    sent = Boat().run(0.1, alerts=(COLLISION_NOW,))
    assert (values("STATUS", sent), values("ALERT", sent)) == ([1], [3])


def test_hold_is_not_sent_to_firmware_on_which_its_number_is_another_mode():
    boat = Boat(on_blind="hold")
    beat = mav.MAVLink_heartbeat_message(mav.MAV_TYPE_SUBMARINE, mav.MAV_AUTOPILOT_ARDUPILOTMEGA, 129, 0, 4, 3)
    boat.hear(beat)
    assert not holds(boat.run(2.5, speaks=False, **BLIND))
    assert boat.alerts == ["hold_failed"]
    boat.hear(beat)
    boat.run(1, speaks=False)
    assert boat.alerts == ["no_hold"]


def test_only_commands_that_are_addressed_to_us_are_obeyed():
    boat = Boat()
    boat.hear(mav.MAVLink_heartbeat_message(11, 3, 129, 10, 4, 3), system=7)

    def order(system, component, command, *parameters):
        boat.sent = []
        parameters = [*parameters, *[math.nan] * 7][:7]
        boat.hear(mav.MAVLink_command_long_message(system, component, command, 0, *parameters), 255, 190)
        return [(each.result, each.target_system) for each in of("COMMAND_ACK", boat.sent)]

    for target in ((0, 0), (7, 0), (7, 1), (1, 191), (0, 191)):
        assert order(*target, mav.MAV_CMD_USER_1) == []
    for parameters in ((), (0,), (4,), (1.5,), (3, 9), (3, math.inf)):
        assert order(7, 191, mav.MAV_CMD_USER_2, *parameters) == [(mav.MAV_RESULT_DENIED, 255)]
    assert order(7, 191, mav.MAV_CMD_COMPONENT_ARM_DISARM) == [(mav.MAV_RESULT_UNSUPPORTED, 255)]
    assert not boat.operator.mock_calls
    for command, *parameters in ((mav.MAV_CMD_USER_1,), (mav.MAV_CMD_USER_2, 2), (mav.MAV_CMD_USER_2, 3, 2)):
        assert order(7, 191, command, *parameters) == [(mav.MAV_RESULT_ACCEPTED, 255)]
    expected = [call.acknowledge(), call.set_mode("monitor", None), call.set_mode("berth", "starboard")]
    assert boat.operator.mock_calls == expected


def test_rc_switches_act_when_they_move_and_not_when_the_receiver_fails():
    boat = Boat(rc_mode_channel=7, rc_ack_channel=8)
    boat.run(0.1)
    for mode_us, ack_us in ((1000, 2000), (1010, 1000), (1000, 2000), (1000, 2000), (0, 0), (1000, 2000), (1990, 2000)):
        boat.hear(mav.MAVLink_rc_channels_message(0, 8, *[1500] * 6, mode_us, ack_us, *[65535] * 10, 200))
    assert boat.operator.mock_calls == [call.set_mode("channel"), call.acknowledge(), call.set_mode("berth")]


@given(st.binary(max_size=300), st.integers(1, 30))
def test_noise_bad_checksums_and_nan_are_survived(noise, spoilt):
    boat = Boat()
    packet = bytearray(mav.MAVLink_attitude_message(10, 0.5, 0.5, 0.5, 0.1, 0.1, 0.1).pack(mav.MAVLink(None, 1, 1)))
    packet[spoilt] ^= 0x10
    boat.read(bytes(packet) + noise + bytes(300))
    boat.hear(mav.MAVLink_attitude_message(20, math.nan, math.inf, math.nan, 0, math.nan, math.nan))
    assert boat.sensors.at(boat.clock()) == Telemetry()
    boat.hear(mav.MAVLink_attitude_message(30, 0.1, 0, 0, 0, 0, 0))
    assert boat.sensors.at(boat.clock()).roll_deg == pytest.approx(math.degrees(0.1))


def test_a_silent_autopilot_raises_an_alert():
    boat = Boat()
    boat.run(1)
    boat.lossy = True
    boat.run(4, speaks=False)
    assert [alert.id for alert in boat.ours.troubles] == ["autopilot_lost"]


@pytest.mark.parametrize(("on_blind", "priority"), [(None, "warning"), ("hold", "alarm")])
def test_so_does_one_that_has_never_been_heard(on_blind, priority):
    boat = Boat(on_blind=on_blind)
    boat.lossy = True
    boat.run(2, speaks=False)
    assert not boat.alerts
    boat.run(2, speaks=False)
    assert [(alert.id, alert.priority) for alert in boat.ours.troubles] == [("autopilot_lost", priority)]
    boat.run(1)
    assert not boat.alerts
