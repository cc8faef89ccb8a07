from datetime import UTC, datetime, time
from functools import reduce
from operator import xor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pynmeagps import GET, NMEAMessage, NMEAReader

from navassist import InputError, Telemetry
from navassist.telemetry.files import read_log
from navassist.telemetry.nmea import NmeaDecoder
from navassist.telemetry.reading import LIMITS

KNOT = 1852 / 3600


def sentence(body):
    return f"${body}*{reduce(xor, body.encode()):02X}\r\n"


def rmc(hhmmss, status="A", variation=",", date="170524"):
    return f"GPRMC,{hhmmss},{status},5230.000,N,00415.000,W,2.0,90.0,{date},{variation}"


def values(*bodies, **options):
    """What the last sentence gives."""
    decoder = NmeaDecoder(**options)
    reading = [decoder.decode(sentence(body).encode(), 0.0) for body in bodies][-1]
    return reading.values if reading else {}


@pytest.fixture
def log_of(tmp_path):
    def read(*lines, **options):
        (tmp_path / "boat.txt").write_text("".join(line if "$" in line else sentence(line) for line in lines))
        return read_log(tmp_path / "boat.txt", **options)

    return read


@pytest.mark.parametrize(
    ("bodies", "expected"),
    [
        (["HEHDT,12.5,T"], {"heading_deg": 12.5}),
        (["HETHS,12.5,V"], {}),
        (["HCHDM,100,M"], {}),
        (["HCHDG,100,,,,"], {}),
        (["HCHDG,1,2,W,3,W"], {"heading_deg": 356}),
        ([rmc("120000", variation="4.0,E"), "04HDM,100,M"], {"heading_deg": 104}),
        (["HEHDT,10,T", "HCHDG,100,,,3,W"], {}),
        (["HCHDG,100,,,3,W", "HEHDT,10,T"], {"heading_deg": 10}),
        (["IIVHW,,T,50,M,6.1,N,11.3,K"], {}),
        (["TIROT,-120,A"], {"yaw_rate_dps": -2}),
        (["TIROT,-120,V"], {}),
        (["APROT,-2.500,A"], {"yaw_rate_dps": -2.5}),
        (["APXDR,A,1.000,D,PTCH", "APROT,-2.5,A"], {"yaw_rate_dps": -2.5}),
        (["APROT,-120.0,A"], {"yaw_rate_dps": -2}),
        (["HCHDG,100,,,7,W", rmc("120000", variation="0.0,E"), "HCHDG,100,,,,"], {"heading_deg": 93}),
        (["HCHDG,,,,7,W", rmc("120000", variation="5.0,W"), "HCHDM,100,M"], {"heading_deg": 93}),
        ([rmc("120000", variation="7.0,W"), "HCHDG,100,,,0.0,E"], {"heading_deg": 93}),
        ([rmc("120000", variation="0.0,E"), "HCHDM,100,M"], {"heading_deg": 100}),
        (["HEHDT,nan,T"], {}),
        (["GPVTG,,T,77,M,,N,3.6,K"], {"speed_mps": 1}),
        (["GPVTG,80,T,77,M,2,N,3.7,K,N"], {}),
        (["IIXDR,C,C,10.7,C,AIRTEMP,A,0.5,D,HEEL,A,-1.-3,D,TRIM,A,9,D,RUDDER"], {"roll_deg": 0.5, "pitch_deg": -1.3}),
        (["PASHR,120000,30,T,2,-1,0,0.1,0.1,0.1,1,1"], {"heading_deg": 30, "roll_deg": 2, "pitch_deg": -1}),
        ([rmc("120000", "V")], {}),
        (["GPGGA,120000,5230.000,N,00415.000,W,0,00,,,M,,M,,"], {}),
        (["GPGGA,120000,0000.000,N,00000.000,E,1,00,,,M,,M,,"], {}),
        (["GNGNS,120000,5230.000,S,00415.000,E,NA,9"], {"latitude_deg": -52.5, "longitude_deg": 4.25}),
    ],
)
def test_a_sentence_gives_what_is_valid_and_true(bodies, expected):
    assert values(*bodies) == pytest.approx(expected)


def test_a_given_variation_is_used_over_a_stated_one():
    assert values("HCHDG,100,,,0.0,E", variation_deg=-7) == {"heading_deg": 93}


def test_a_second_compass_takes_over_only_when_the_first_falls_silent():
    decoder = NmeaDecoder()
    heard = [("HEHDT,10,T", 0), ("GPHDT,14,T", 1), ("GPHDT,14,T", 4), ("HEHDT,10,T", 5)]
    assert [bool(decoder.decode(sentence(body).encode(), t_s)) for body, t_s in heard] == [True, False, True, False]


def test_a_wrong_or_lost_checksum_is_counted_and_an_old_instrument_needs_none():
    decoder = NmeaDecoder()
    lines = [b"$HEHDT,10,T", sentence("HEHDT,10,T").encode(), b"$HEHDT,10,T*FF", b"$HEHDT,10,T"]
    assert ([bool(decoder.decode(line)) for line in lines], decoder.damaged) == ([True, True, False, False], 2)


@given(st.floats(-89, 89), st.floats(0.01, 179), st.sampled_from([1, -1]), st.floats(0, 40), st.times())
def test_what_pynmeagps_writes_comes_back(latitude_deg, longitude_deg, side, knots, of_day):
    of_day = of_day.replace(microsecond=0)
    place = {"lat": latitude_deg, "lon": side * longitude_deg}
    line = NMEAMessage("GP", "RMC", GET, **place, spd=round(knots, 2), time=of_day, status="A").serialize()
    read, clock_s = NmeaDecoder().decode(line)
    assert (read["latitude_deg"], read["longitude_deg"]) == pytest.approx(tuple(place.values()), abs=1e-6)
    assert read["speed_mps"] == pytest.approx(knots * KNOT, abs=0.01)
    assert clock_s == 3600 * of_day.hour + 60 * of_day.minute + of_day.second


CELLS = st.sampled_from(["", "A", "T", "M", "N", "W", "D", "ROLL", "-1", "1e999", "nan", "120000", "5230.5", "9999"])
KINDS = st.sampled_from(["RMC", "GGA", "GLL", "GNS", "VTG", "ZDA", "HDT", "HDG", "HDM", "VHW", "ROT", "XDR"])


@given(KINDS, st.lists(CELLS, min_size=1))
def test_any_fields_give_possible_values_or_nothing(kind, cells):
    for name, value in values(",".join([f"GP{kind}", *cells]), variation_deg=0).items():
        assert LIMITS[name][0] <= value <= LIMITS[name][1]


def test_a_fast_compass_is_spaced_between_the_fixes_over_midnight(log_of):
    compass = [f"HEHDT,{degrees},T" for degrees in range(8)]
    log = log_of("HEHDT,99,T", rmc("235959"), *compass[:4], rmc("000000", date="180524"), *compass[4:])
    assert log.start_s + log.utc_offset_s == datetime(2024, 5, 17, 23, 59, 59, tzinfo=UTC).timestamp()
    assert [log.at(log.start_s + t_s).heading_deg for t_s in (0, 0.5, 1.25)] == [0, 2, 5]


def test_a_log_of_pypilot_a_compass_and_a_gps_that_knows_no_variation(log_of):
    pypilot = ["APXDR,A,1.000,D,PTCH", "APXDR,A,2.000,D,ROLL", "APHDM,100.000,M", "APROT,3.000,A"]
    seconds = [[rmc(f"12000{second}", variation="0.0,E"), *pypilot * (1 + second % 2)] for second in range(6)]
    log = log_of("HCHDG,,,,7,W", *(body for bodies in seconds for body in bodies))
    for tenths in range(50):
        at = log.at(43200 + tenths / 10)
        assert (at.pitch_deg, at.roll_deg, at.heading_deg, at.yaw_rate_dps) == pytest.approx((1, 2, 93, 3))


def test_lines_may_end_in_bare_returns(log_of):
    assert log_of(*(sentence(rmc(f"12000{second}")).rstrip("\n") for second in range(3))).end_s == 43202


def test_a_heading_that_comes_just_before_each_fix_belongs_to_it(log_of):
    log = log_of(*(body for second in range(3) for body in (f"HEHDT,{10 * second},T", rmc(f"12000{second}"))))
    assert log.at(43201).heading_deg == 10


def test_a_pause_and_a_lost_fix_are_gaps(log_of):
    seconds = [0, 1, 2, 30, 31, *range(32, 40), 40]
    log = log_of(*(body for s in seconds for body in (rmc(f"1200{s:02}", "AV"[31 < s < 40]), "HEHDT,5,T")))
    assert (log.at(log.start_s + 10), log.at(log.start_s + 35)) == (Telemetry(), Telemetry(heading_deg=5))


def test_the_clock_of_a_receiver_that_is_starting_is_not_the_logs(log_of):
    log = log_of(rmc("000003", "V", date="060180"), rmc("115958", "V"), rmc("120000"), rmc("120001"))
    assert (log.start_s % 86400, log.end_s - log.start_s) == (43198, 3)


@pytest.mark.parametrize("prefix", ["171594720{}000;N;", "\\s:mux,c:171594720{}*00\\", "2024-05-17T14:00:0{}+02:00 "])
def test_a_loggers_stamps_time_a_lone_compass(log_of, prefix):
    log = log_of(*(prefix.format(second) + sentence(f"HEHDT,{10 * second},T") for second in (0, 2, 3)))
    assert log.at(1715947201 - log.utc_offset_s).heading_deg == 10


def test_a_log_that_lacks_times_or_the_variation_names_the_option(log_of):
    untimed, magnetic = log_of("HEHDT,10,T", "HEHDT,20,T"), log_of(rmc("120000"), "HCHDM,100,M")
    assert (untimed.series, "--telemetry-rate" in untimed.notes[0]) == ({}, True)
    assert log_of("HEHDT,10,T", "HEHDT,20,T", rate_hz=2).at(0.25).heading_deg == 15
    assert (magnetic.at(43200).heading_deg, "--variation" in magnetic.notes[0]) == (None, True)
    with pytest.raises(InputError, match=r"boat\.txt: no values"):
        log_of("SDDPT,3.2,0")


def parsed(path, *kinds):
    lines = (line for line in path.read_bytes().splitlines() if line[3:6].decode() in kinds)
    return [NMEAReader.parse(line + b"\r\n") for line in lines]


def seconds(of_day: time):
    return 3600 * of_day.hour + 60 * of_day.minute + of_day.second


@pytest.mark.parametrize("name", ["gofree-merrimac.log", "plaka.log"])
def test_real_positions_and_speeds_are_those_that_pynmeagps_reads(real_data, name):
    path = real_data / "telemetry" / name
    log = read_log(path)
    for fix in parsed(path, "GLL" if name == "plaka.log" else "GGA"):
        ours = log.at(seconds(fix.time))
        assert (ours.latitude_deg, ours.longitude_deg) == pytest.approx((fix.lat, fix.lon), abs=1e-7)
    # Where there is only VTG, its first comes before any time.
    knots = [each.spd for each in parsed(path, "RMC")] or [each.sogn for each in parsed(path, "VTG")][1:]
    assert log.series["speed_mps"][1] / KNOT == pytest.approx(knots)
    assert ("heading_deg" in log.series, log.has_date) == (name != "plaka.log",) * 2


@pytest.mark.parametrize(("name", "variation_deg"), [("gofree-merrimac.log", 0.6), ("n2kd-183-merrimac.log", 0)])
def test_real_headings_are_one_compass_made_true(real_data, name, variation_deg):
    path = real_data / "telemetry" / name
    stated = [each.headingM + variation_deg for each in parsed(path, "HDG")]
    assert read_log(path, rate_hz=10).series["heading_deg"][1][-len(stated) :] == pytest.approx(stated)
