"""What we write is read back by pynmeagps."""

import math
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pynmeagps import NMEAReader

from navassist import Telemetry
from navassist.onboard.nmea import NmeaOutput, Steering
from navassist.onboard.options import Options
from navassist.onboard.sensors import Sensors
from navassist_sim.serving.instruments import HeadingPilot, sentences
from onboard.bridge import Clock, bulletin

STEERING = {"guidance": "channel", "steer_deg": 5.0, "heading_deg": 357.0}


def written(fields, **options):
    output = NmeaOutput("/dev/ttyUSB0", Options(source="0", nmea="/dev/ttyUSB0", **options), Sensors())
    sent = []
    output.link.send = sent.append
    output.publish(bulletin(10.0, **fields))
    return sent[0].splitlines(keepends=True)


def transducers(lines):
    cells = [cell for message in map(NMEAReader.parse, lines) if message.msgID == "XDR" for cell in message.payload]
    return dict(zip(cells[3::4], cells[1::4], strict=True))


def test_xdr_carries_the_distances_and_leaves_the_unknown_empty():
    lines = written(STEERING | {"port_m": 4.26, "clearance_min_m": 0.5, "unseen": ("astern",)})
    assert [line[:6] for line in lines] == [b"$IIXDR"] * 2
    known = {"PORT": "4.3", "AGE": "0.05", "CLEARMIN": "0.50", "UNSEEN": "4", "STATUS": "0"}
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
