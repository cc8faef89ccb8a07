import csv
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from navassist import InputError, Telemetry
from navassist.telemetry.files import read_log


@pytest.fixture(scope="module")
def log_of(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "log.csv"

    def read(text, **options):
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return read_log(path, **options)

    return read


def test_angles_are_interpolated_the_short_way_round(log_of):
    between = log_of("t_s,heading_deg,longitude_deg,speed_mps\n0,350,179,1\n4,10,-179,2\n").at(3)
    assert between == Telemetry(heading_deg=5, longitude_deg=-179.5, speed_mps=1.75)


def test_gaps_and_the_ends_are_unknown(log_of):
    log = log_of("t_s,heading_deg,roll_deg\n0,10,1\n4,10,1\n10,20,2\n")
    assert [log.at(t_s) for t_s in (-1, 7, 11)] == [Telemetry()] * 3
    assert log.at(2) == Telemetry(heading_deg=10)
    assert log.at(10) == Telemetry(heading_deg=20, roll_deg=2)


def test_a_slow_sensor_leaves_empty_cells(log_of):
    log = log_of("t_s,latitude_deg,roll_deg\n0,52,0\n0.5,,3\n0.7,nan,2\n1,53,0\n")
    assert log.at(0.5) == Telemetry(latitude_deg=52.5, roll_deg=3)


def test_a_file_from_a_spreadsheet_reads_the_same(log_of):
    log = log_of('\ufeff"Note", T_s ,Heading_deg\r\n\r\n"a, b",0, 10,\r\n,2,20\r\n,,\r\n')
    assert log.at(1) == Telemetry(heading_deg=15)
    assert log_of("t_s;heading_deg\n0;10\n2;20").at(1) == Telemetry(heading_deg=15)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("t_s,heading_deg\n", "no values"),
        ("when,heading\n0,1", "must name a time"),
        ("t_s;heading_deg\n0.5;1,5", "both points and commas"),
        ("t_s,heading_deg\n0,north", "line 2: heading_deg is 'north'"),
        ("t_s,heading_deg\n# a remark\n#REF!,1", "line 3: t_s is '#REF!'"),
        ("t_s,heading_deg\n0,1,5", "line 2 has 3 cells"),
        ("t_s,heading_deg\n1,1\n0,1\n2,1", "line 3: t_s"),
        ("t_s,latitude_deg\n0,523000000", "out of range"),
        ("t_s,roll_deg,roll_deg\n0,1,2", "twice"),
        (b"\xff\xfet\0", "UTF-8"),
    ],
)
def test_a_wrong_file_names_itself_and_the_cause(log_of, text, cause):
    with pytest.raises(InputError, match=f"log.csv.*{cause}"):
        log_of(text)


@given(st.text('0123456789.,-e"\n naif', max_size=30))
def test_any_rows_give_a_possible_heading_or_a_message(log_of, rows):
    try:
        heading_deg = log_of("t_s,heading_deg\n0,1\n" + rows).at(0.5).heading_deg
    except InputError as error:
        assert "line" in str(error)
    else:
        assert heading_deg is None or abs(heading_deg) <= 360


@pytest.mark.parametrize(
    "text",
    [
        "Trial 3\nsep=;\nTime (s);Heading (°);SOG [kn]\n0;10,5;1,944\n2;19,5;1,944\n".encode("cp1252"),
        "t_ms\theading_rad\tspeed_kmh\n2000\t0.340339\t3.6\n0\t0.183260\t3.6\n",
        "TimeUS,hdg,speed m/s\n0,10.5,1\nTimeUS,hdg,speed m/s\n1000000,N/A,-\n2000000,19.5,1\n3000000,2",
        "time,heading,speed_mps\n5/17/2024 11:59:59 PM,10.5,1\n5/18/2024 12:00:01 AM,19.5,1\n",
    ],
)
def test_other_names_units_and_spellings_read_the_same(log_of, text):
    log = log_of(text)
    middle = log.at(log.start_s + 1)
    assert (middle.heading_deg, middle.speed_mps, log.utc_offset_s) == pytest.approx((15, 1, None), abs=1e-3)


@pytest.mark.parametrize(
    ("column", "time", "is_absolute"),
    [
        ("timestamp", "1715947200000", True),
        ("time", "2024-05-17T14:00:00+02:00", True),
        ("time_utc", "2024-05-17 12:00:00", True),
        ("time", "2024-05-17 12:00:00", False),
    ],
)
def test_a_time_is_absolute_only_if_its_zone_is_known(log_of, column, time, is_absolute):
    log = log_of(f"{column},heading\n{time},10\n")
    assert (log.start_s, log.utc_offset_s) == (1715947200, 0 if is_absolute else None)


def circling(header, yaw=lambda heading_deg: heading_deg):
    """2 m/s round a circle, at 6 degrees a second, with the speed in knots and the rate in radians."""
    rows, radius_deg = [header], 2 / math.radians(6) / 111_195
    for t_s in np.arange(0, 40, 0.5):
        turn = math.radians(6 * t_s)
        place = 60 + radius_deg * math.sin(turn), 2 * radius_deg * (1 - math.cos(turn))
        rows.append(",".join(map(str, [1000 * t_s, *place, yaw(6 * t_s), math.radians(6), 3.888, 0.02])))
    return "\n".join(rows)


def test_units_that_the_header_lacks_are_taken_from_the_track_or_else_left_out(log_of):
    log = log_of(circling("timestamp,lat,lon,yaw,yaw_rate,speed,roll"))
    now = log.at(10)
    assert (now.heading_deg, now.yaw_rate_dps, now.speed_mps, now.roll_deg) == pytest.approx((60, 6, 2, None), abs=0.01)
    assert "'roll_deg=roll'" in log.notes[-1]


def test_a_yaw_from_east_or_a_magnetic_heading_is_not_taken_for_the_true_one(log_of):
    assert log_of(circling("t_ms,lat,lon,yaw,a,b,c", lambda heading: 90 - heading)).at(10).heading_deg is None
    magnetic = circling("t_ms,lat,lon,Heading (mag),a,b,c")
    assert (log_of(magnetic).at(10).heading_deg, log_of(magnetic, variation_deg=-3).at(10).heading_deg) == (None, 57)


def test_the_user_can_say_what_a_column_is(log_of):
    text = "Zeit,Kurs,heading\n0,10,99\n2000,20,99\n"
    assert log_of(text, columns={"t_ms": "Zeit", "heading_deg": "kurs"}).at(1) == Telemetry(heading_deg=15)
    with pytest.raises(InputError, match="no column fahrt"):
        log_of(text, columns={"t_ms": "Zeit", "speed_kn": "Fahrt"})


def test_the_real_blueboat_runs_are_as_their_cells_say(real_data):
    paths = sorted((real_data / "telemetry/blueboat").glob("*.csv"))
    assert len(paths) == 6
    for path in paths:
        log = read_log(path)
        for row in list(csv.DictReader(path.read_text().splitlines()))[:-1:20]:
            now = log.at(float(row["original_timestamp"]) / 1000)
            assert (now.latitude_deg, now.heading_deg) == (float(row["lat"]), float(row["yaw"]))
            assert now.yaw_rate_dps == pytest.approx(math.degrees(float(row["yaw_rate"])))
