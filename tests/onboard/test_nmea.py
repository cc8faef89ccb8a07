"""What we write is read back by pynmeagps."""

import asyncio
import importlib
import math
import re
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pynmeagps import NMEAReader

from navassist import Telemetry
from navassist.advice import Alert
from navassist.onboard.bulletin import STOPPED, Watchdog
from navassist.onboard.nmea import NmeaOutput, Steering
from navassist.onboard.nmea_alerts import NUMBERED
from navassist.onboard.nmea_lines import sentence
from navassist.onboard.options import Options
from navassist.onboard.sensors import Sensors
from navassist.safety.alerts import BLIND, COLLISION, COLLISION_NOW, MIST, SHORE_NEAR
from navassist_sim.serving.instruments import HeadingPilot, sentences
from onboard.bridge import Clock, bulletin

STEERING = {"guidance": "channel", "steer_deg": 5.0, "heading_deg": 357.0}
NETWORK = "tcp:127.0.0.1:1"


class Line:
    """An NMEA output, and what it sends at each turn of its timer."""

    def __init__(self, address="/dev/ttyUSB0", **options):
        self.clock, self.sent = Clock(), []
        self.output = NmeaOutput(address, Options(source="0", nmea=address, **options), Sensors(), self.clock)
        self.output.link.send = self.sent.append

    def run(self, seconds, **fields):
        """Gives the bursts, each as its lines."""
        self.sent.clear()
        for _ in range(round(seconds / 0.5)):
            self.clock.now_s += self.output.period_s
            self.output.publish(bulletin(self.clock(), **fields))
        return [burst.splitlines(keepends=True) for burst in self.sent]


def written(fields, **options):
    """A burst with no alert sentences due."""
    return Line(**options).run(2, **fields)[-1]


def of(kind, bursts):
    return [NMEAReader.parse(line) for burst in bursts for line in burst if line[3:6] == kind.encode()]


def transducers(lines):
    cells = [cell for message in map(NMEAReader.parse, lines) if message.msgID == "XDR" for cell in message.payload]
    return dict(zip(cells[3::4], cells[1::4], strict=True))


def test_xdr_carries_the_distances_and_leaves_the_unknown_empty():
    lines = written(STEERING | {"port_m": 4.26, "clearance_min_m": 0.5, "unseen": ("astern",)})
    assert [line[:6] for line in lines] == [b"$IIXDR"] * 2
    known = {"PORT": "4.3", "AGE": "0.05", "CLEARMIN": "0.50", "UNSEEN": "4", "STATUS": "0", "ALERT": "0"}
    assert transducers(lines) == known | {"STBD": "", "AHEAD": "", "CHANNEL": ""}


def test_steering_is_true_and_is_not_corrected_twice():
    apb, hsc, *_ = lines = written(STEERING, send_steering=True, variation=4.0)
    assert NMEAReader.parse(hsc).payload == ["2.0", "T", "358.0", "M"]
    assert NMEAReader.parse(apb).payload[2] == "0.00000"
    (pilot := HeadingPilot()).hear(apb.strip())
    assert pilot.heading_deg == 2.0 and len(lines) == 4


@pytest.mark.parametrize(
    "change", [{"guidance": "none"}, {"status": "blind"}, {"heading_deg": None}, {"steer_deg": None}]
)
def test_invalid_steering_is_not_sent_at_all(change):
    assert [line[:6] for line in written(STEERING | change, send_steering=True)] == [b"$IIXDR"] * 2


def test_everything_fits_the_standards_line_and_4800_baud():
    fields = {"port_m": 23.4, "starboard_m": 23.4, "ahead_m": 123.4, "clearance_min_m": 12.34, "heading_deg": 200.0}
    fields |= {"channel_bearing_deg": -12.3, "unseen": ("port", "starboard", "astern")}
    lines = written(STEERING | fields, send_steering=True, variation=1.0)
    assert max(map(len, lines)) <= 82 and 10 * sum(map(len, lines)) / NmeaOutput.period_s < 4800


@given(st.floats(0, 360), st.lists(st.floats(-180, 180), min_size=2, max_size=12))
def test_steering_is_limited_in_size_and_rate(heading_deg, turns_deg):
    steering, fields = Steering(30, 15, 0.5), {"guidance": "channel", "heading_deg": heading_deg}
    orders_deg = [steering.heading_deg(bulletin(i / 2, steer_deg=turn, **fields)) for i, turn in enumerate(turns_deg)]
    assert all(abs(math.remainder(order - heading_deg, 360)) < 30.001 for order in orders_deg)
    assert all(abs(math.remainder(b - a, 360)) < 7.501 for a, b in pairwise([heading_deg, *orders_deg]))


@given(st.integers(1, 80), st.binary(max_size=50))
def test_telemetry_is_read_in_any_pieces_past_noise_and_bad_checksums(size, noise):
    clock, sensors = Clock(), Sensors()
    read = NmeaOutput("/dev/ttyUSB0", Options(source="0"), sensors, clock).new_reader()
    state = Telemetry(-33.5, -70.25, 123.0, 2.0, 1.0, -2.0, 1.5, 120.0)
    data = noise + b"\r\n$HEHDT,10.0,T*00\r\n" + sentences(3725.0, state)
    for start in range(0, len(data), size):
        read(data[start : start + size])
    for name in Telemetry.__slots__:
        assert getattr(sensors.at(clock()), name) == pytest.approx(getattr(state, name), abs=1e-3)


def test_a_collision_alarm_goes_out_at_once_and_nothing_says_that_all_is_well():
    line = Line(NETWORK)
    line.run(1)
    line.output.announce(bulletin(line.clock(), alerts=(COLLISION_NOW,)))
    bursts = [line.sent[-1].splitlines(keepends=True)]
    (title, description), (alr,), (alc,) = of("ALF", bursts), of("ALR", bursts), of("ALC", bursts)
    assert (title.alertpriority, title.alertstate, title.alertid, title.alerttxt) == ("A", "V", "10001", "COLLISION")
    assert (description.senNum, description.seqmid, description.alerttxt) == (2, title.seqmid, COLLISION_NOW.text)
    assert (alr.alarmnum, alr.alarmcond, alr.alarmstate, alr.alarmtext) == ("001", "A", "V", COLLISION_NOW.text)
    assert (alc.numAlerts, alc.alertid_01, alc.revisionctr_01) == (1, "10001", title.revisionctr)
    assert (transducers(bursts[0])["ALERT"], transducers(bursts[0])["STATUS"]) == ("3", "1")


def test_an_alert_is_acknowledged_grows_graver_is_repeated_and_clears():
    line, told = Line(NETWORK), []
    line.run(30)
    for alerts in [(COLLISION,), (replace(COLLISION, acknowledged=True),), (COLLISION_NOW,), ()]:
        bursts = line.run(6, alerts=alerts)
        first, again = (each for each in of("ALF", bursts) if each.senNum == 1)
        alr, count = of("ALR", bursts)[0], of("ALC", bursts)[-1].numAlerts
        assert first.payload[3:] == again.payload[3:]
        told.append((first.alertpriority + first.alertstate, *first.payload[10:12], *alr.payload[2:4], count))
    assert told == [
        ("WV", "1", "0", "A", "V", 1),
        ("WA", "2", "0", "A", "A", 1),
        ("AV", "3", "1", "A", "V", 1),
        ("AN", "4", "1", "V", "A", 0),
    ]
    line.run(20)
    quiet = line.run(10)
    assert not of("ALF", quiet) and [each.repeatint for each in of("HBT", quiet)] == [10, 10]


@given(st.lists(st.text(min_size=1), max_size=9))
def test_any_text_and_any_number_of_alerts_make_sound_sentences(texts):
    alerts = tuple(Alert(name, "warning", text) for name, text in zip(NUMBERED[::-1], texts, strict=False))
    bursts = Line(NETWORK).run(0.5, alerts=alerts)
    for line in bursts[0]:
        assert len(line) <= 82 and re.fullmatch(rb"\$(?:[^$*!\\^~\0-\x1f\x7f-\xff]|\^[0-9A-F]{2})*\*..\r\n", line)
    assert {len(each.payload) for each in of("ALF", bursts)} == {13}
    assert {len(each.payload) for each in of("ALR", bursts)} == {5}
    assert sum(each.numAlerts for each in of("ALC", bursts)) == len(alerts)


@pytest.mark.parametrize("send_steering", [False, True])
def test_at_4800_baud_the_gravest_goes_first_and_neither_steering_nor_figures_starve(send_steering):
    line, alerts = Line(send_steering=send_steering, variation=1.0), (COLLISION_NOW, SHORE_NEAR, MIST)
    line.run(20)
    bursts = line.run(20, alerts=alerts, port_m=12.3, starboard_m=12.3, **STEERING)
    assert max(10 * sum(map(len, burst)) for burst in bursts) < 4800 * NmeaOutput.period_s
    assert of("ALF", bursts[:1])[0].alertid == "10001" and len(of("APB", bursts)) == 40 * send_steering
    assert {each.alarmtext for each in of("ALR", bursts[:6])} == {alert.text for alert in alerts}
    assert all(transducers(first + second)["ALERT"] == "3" for first, second in pairwise(bursts))


def test_its_last_words_clear_the_alerts_and_say_that_it_has_stopped():
    line = Line(NETWORK)
    line.run(1, alerts=(COLLISION_NOW,))
    asyncio.run(line.output.close(Watchdog(0.0, 0.4, "channel").farewell(line.clock()), unexpected=True))
    last = of("ALR", [line.sent[-1].splitlines(keepends=True)])
    assert [(each.alarmtext, each.alarmcond) for each in last] == [(STOPPED.text, "A"), (COLLISION_NOW.text, "V")]


def test_every_alert_has_a_number_of_its_own():
    names = ["assistant", "safety.alerts", *(f"onboard.{each}" for each in ("bulletin", "mavlink", "nmea", "recorder"))]
    values = [each for name in names for each in vars(importlib.import_module(f"navassist.{name}")).values()]
    ids = {each.id for each in values if isinstance(each, Alert)} | {*BLIND, "recording_stopped"}
    assert sorted(ids) == sorted(NUMBERED)


def test_a_steering_link_that_never_opens_raises_an_alert():
    steering, listening = Line(send_steering=True), Line()
    assert not steering.output.troubles
    steering.run(4), listening.run(4)
    assert ([alert.id for alert in steering.output.troubles], listening.output.troubles) == (["steering_lost"], [])


def test_pypilots_slow_attitude_lasts_from_one_message_to_the_next_and_then_expires():
    clock, sensors = Clock(), Sensors()
    read = NmeaOutput(NETWORK, Options(source="0", variation=0), sensors, clock).new_reader()
    for count in range(8):
        read(
            b"".join(map(sentence, ["APXDR,A,1.000,D,PTCH", "APXDR,A,2.000,D,ROLL", "APHDM,9.000,M", "APROT,3.000,A"]))
        )
        clock.now_s += 0.55 + 0.05 * (count % 3)
        at = sensors.at(clock())
        assert not count or (at.pitch_deg, at.roll_deg, at.yaw_rate_dps) == (1, 2, 3)
    assert sensors.at(clock() + 1) == Telemetry()
