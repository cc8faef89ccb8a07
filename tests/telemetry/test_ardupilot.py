import math
import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pymavlink import DFReader, mavutil
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from navassist import InputError
from navassist.telemetry.files import read_log
from navassist.telemetry.mavlink import MavlinkDecoder

NOON_S = 1715947200


def attitude(t_s=1.0, roll=0.0, yaw=-0.5, pitchspeed=0.0, yawspeed=0.1):
    return mavlink.MAVLink_attitude_message(round(1000 * t_s), roll, 0, yaw, 0, pitchspeed, yawspeed)


def position(lat=525_000_000, lon=-42_500_000, hdg=65535):
    return mavlink.MAVLink_global_position_int_message(1000, lat, lon, 0, 0, 0, -150, 0, hdg)


def gps(fix_type):
    return mavlink.MAVLink_gps_raw_int_message(0, fix_type, 10**7, 10**7, 0, 0, 0, 65535, 65535, 9)


def packet(message, system=1, component=1, old=False):
    return message.pack(mavlink.MAVLink(None, system, component), force_mavlink1=old)


def values(*packets):
    """What the last packet gives."""
    decoder, link = MavlinkDecoder(), mavlink.MAVLink(None)
    reading = [decoder.decode(link.decode(bytearray(each)), 0.0) for each in packets][-1]
    return reading.values if reading else {}


def test_attitude_and_position_come_in_our_units():
    assert values(packet(attitude())) == pytest.approx(
        {"heading_deg": 331.352, "pitch_deg": 0, "roll_deg": 0, "yaw_rate_dps": 5.730}, abs=1e-3
    )
    assert values(packet(position())) == {
        "latitude_deg": 52.5,
        "longitude_deg": -4.25,
        "speed_mps": 1.5,
        "course_deg": 270,
    }


def test_a_heeled_boats_turn_is_about_the_vertical():
    heeled = attitude(roll=0.5, pitchspeed=0.1 * math.sin(0.5), yawspeed=0.1 * math.cos(0.5))
    assert values(packet(heeled))["yaw_rate_dps"] == pytest.approx(math.degrees(0.1))


def test_what_is_unknown_or_anothers_is_left_out():
    assert values(packet(attitude(roll=math.inf, yaw=math.nan))) == {"pitch_deg": 0}
    assert values(packet(position(0, 0))) == values(packet(gps(1)), packet(position())) == {}
    assert values(packet(gps(3))) == {"latitude_deg": 1, "longitude_deg": 1}
    assert values(packet(attitude(), component=154)) == values(packet(attitude()), packet(attitude(), system=2)) == {}


def tlog(old=False, slow_s=0):
    """Ten seconds of turning at 0.1 rad/s, after a second of the ground station's own heartbeat."""
    heartbeat = packet(mavlink.MAVLink_heartbeat_message(6, 8, 0, 0, 0, 3), 255, 190, old)
    records = [struct.pack(">Q", (NOON_S - slow_s - 1) * 10**6) + heartbeat]
    for t_s in np.arange(0, 10, 0.25):
        clock = mavlink.MAVLink_system_time_message(round((NOON_S + t_s) * 1e6), round(1000 * (50 + t_s)))
        for message in (clock, attitude(50 + t_s, yaw=0.1 * t_s), mavlink.MAVLink_meminfo_message(1, 2)):
            records.append(struct.pack(">Q", round((NOON_S - slow_s + t_s) * 1e6)) + packet(message, old=old))
    return b"".join(records)


def dataflash():
    """The same turn, with a fix from its third second on."""
    kinds = {
        1: ("ATT", "QccC", "TimeUS,Roll,Pitch,Yaw"),
        2: ("GPS", "QBBIHLLff", "TimeUS,I,Status,GMS,GWk,Lat,Lng,Spd,GCrs"),
        3: ("IMU", "QBff", "TimeUS,I,GyrY,GyrZ"),
    }
    layouts = {kind: "<" + "".join(DFReader.FORMAT_TO_STRUCT[code][0] for code in kinds[kind][1]) for kind in kinds}
    layouts[0x80] = "<BB4s16s64s"
    rows = [(0x80, kind, 3 + struct.calcsize(layouts[kind]), *map(str.encode, kinds[kind])) for kind in kinds]
    for t_s in np.arange(0, 10, 0.25):
        boot_us, (week, second) = round((50 + t_s) * 1e6), divmod(NOON_S + t_s + 18 - 315964800, 604800)
        rows += [(1, boot_us, 200, -100, round(math.degrees(10 * t_s))), (3, boot_us, 0, 0, 0.1), (3, boot_us, 1, 0, 9)]
        rows += [(2, boot_us, 0, 3 if t_s >= 2 else 1, round(1000 * second), int(week), 525_000_000, 10**7, 1.5, 90)]
    return b"".join(b"\xa3\x95" + bytes([kind]) + struct.pack(layouts[kind], *row) for kind, *row in rows)


@pytest.fixture(scope="module")
def log_of(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "00000042.log"

    def read(data):
        path.write_bytes(data)
        return read_log(path)

    return read


@pytest.mark.parametrize("old", [False, True])
def test_a_tlog_starts_at_its_first_packet_and_takes_the_satellites_time(log_of, old):
    log = log_of(tlog(old, slow_s=300))
    assert log.start_s + log.utc_offset_s == pytest.approx(NOON_S - 1, abs=1e-3)
    assert log.at(log.start_s + 6.1).heading_deg == pytest.approx(math.degrees(0.51))


def test_a_dataflash_log_gives_utc_and_no_position_before_the_fix(log_of):
    log = log_of(dataflash())
    early, later = log.at(log.start_s + 1), log.at(NOON_S + 5 - log.utc_offset_s)
    assert (early.latitude_deg, early.roll_deg, early.pitch_deg) == (None, 2, -1)
    assert (later.latitude_deg, later.heading_deg, later.yaw_rate_dps) == pytest.approx((52.5, 28.65, 5.73), abs=0.01)


@settings(max_examples=60)
@given(st.sampled_from([tlog(), dataflash()]), st.integers(0, 1500), st.integers(0, 60), st.binary(max_size=60))
def test_damage_costs_only_the_records_that_it_touches(log_of, whole, at, lost, junk):
    try:
        log = log_of(whole[:at] + junk + whole[at + lost : -5])
    except InputError:
        assert at < 300
    else:
        assert at < 300 or np.isclose(log.series["heading_deg"][1], math.degrees(0.9), atol=0.01).any()


def messages(reader):
    found = {}
    while message := reader.recv_msg():
        found.setdefault(message.get_type(), []).append(message)
    reader.close()
    return found


def test_the_real_tlog_is_as_pymavlink_reads_it(real_data):
    path = real_data / "telemetry/rover-simulated.tlog"
    series, theirs = read_log(path).series, messages(mavutil.mavlogfile(str(path)))
    turning, placed = theirs["ATTITUDE"], [each for each in theirs["GLOBAL_POSITION_INT"] if each.lat]
    assert series["heading_deg"][0] == pytest.approx([each._timestamp for each in turning], rel=0, abs=1e-5)
    assert series["heading_deg"][1] == pytest.approx([math.degrees(each.yaw) % 360 for each in turning])
    assert series["roll_deg"][1] == pytest.approx([math.degrees(each.roll) for each in turning])
    assert series["longitude_deg"][1][-700:] == pytest.approx([each.lon / 1e7 for each in placed[-700:]], abs=1e-7)


def test_the_real_dataflash_log_is_as_pymavlink_reads_it(real_data):
    path = real_data / "telemetry/ardusub.BIN"
    series, theirs = read_log(path).series, messages(DFReader.DFReader_binary(str(path)))
    for name, key in {"heading_deg": "Yaw", "pitch_deg": "Pitch", "roll_deg": "Roll"}.items():
        assert np.transpose(series[name]) == pytest.approx(
            np.array([(a.TimeUS / 1e6, getattr(a, key)) for a in theirs["ATT"]])
        )
    assert series["yaw_rate_dps"][1] == pytest.approx([math.degrees(each.GyrZ) for each in theirs["IMU"]], abs=0.01)
    assert "latitude_deg" not in series
