import pytest
from hypothesis import given
from hypothesis import strategies as st

from navassist import InputError, Telemetry
from navassist.voyages.telemetry import read_log


@pytest.fixture(scope="module")
def log_of(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "log.csv"

    def read(text):
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return read_log(path)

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
        ("time,heading\n0,1", "must name t_s"),
        ("t_s;heading_deg\n0;1,5", "'1,5', which is not a number"),
        ("t_s,heading_deg\n0,north", "line 2: heading_deg is 'north'"),
        ("t_s,heading_deg\n0,1,5", "line 2 has 3 cells"),
        ("t_s,heading_deg\n1,1\n0,1", "line 3: t_s"),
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
