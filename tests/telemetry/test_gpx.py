import gpxpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from navassist import InputError, Telemetry
from navassist.telemetry import files

NOON_S = 1715947200


def point(time="2024-05-17T12:00:00Z", lat=52, more=""):
    return f'<trkpt lat="{lat}" lon="4"><time>{time}</time>{more}</trkpt>'


def track(*points):
    head = '\n<?xml version="1.0"?><gpx xmlns="http://www.topografix.com/GPX/1/1" xmlns:g="garmin">'
    return f'{head}<wpt lat="1" lon="1"/><trk><trkseg>{"".join(points)}</trkseg></trk></gpx>'


@pytest.fixture(scope="module")
def log_of(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "trip.GPX"

    def read(text):
        path.write_text(text)
        return files.read_log(path)

    return read


def test_zones_and_extensions_are_read_and_a_course_is_no_heading(log_of):
    more = "<extensions><g:TrackPointExtension><g:speed>2</g:speed><g:course>90</g:course></g:TrackPointExtension>"
    later = point("2024-05-17T14:00:02+02:00", 53, more + "</extensions>")
    log = log_of(track(later, point(more="<speed>1</speed><course>-1</course>")))
    assert log.at(NOON_S + 1) == Telemetry(latitude_deg=52.5, longitude_deg=4, speed_mps=1.5)
    assert log.at(NOON_S + 2) == Telemetry(latitude_deg=53, longitude_deg=4, speed_mps=2, course_deg=90)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (track(point("")), "no track points with times"),
        (track(point(), point("17/05/2024")), "point 2: its time"),
        (track(point(lat="52,5")), "lat is '52,5'"),
        (track(point(lat=95)), "out of range"),
        (track("<trkpt>"), "not well-formed"),
    ],
)
def test_a_wrong_track_names_the_cause(log_of, text, cause):
    with pytest.raises(InputError, match=f"trip.GPX.*{cause}"):
        log_of(text)


def test_a_log_past_the_limit_is_refused_unread(log_of, monkeypatch):
    monkeypatch.setattr(files, "MAX_LOG_BYTES", 100)
    with pytest.raises(InputError, match="limit of 100 bytes"):
        log_of(track(point()))


@settings(max_examples=40)
@given(st.integers(1, 200))
def test_a_track_cut_short_keeps_its_whole_points_and_says_so(log_of, lost):
    text = track(*(point(f"2024-05-17T12:00:0{second}Z") for second in range(6)))[:-lost]
    log = log_of(text)
    assert (len(log.series["latitude_deg"][0]), "cut short" in log.notes[0]) == (text.count("</trkpt>"), True)


def test_the_real_track_is_as_gpxpy_reads_it(real_data):
    path = real_data / "telemetry/thames.GPX"
    series, points = files.read_log(path).series, list(gpxpy.parse(path.read_text()).walk(only_points=True))
    for name, key in {"latitude_deg": "latitude", "longitude_deg": "longitude", "speed_mps": "speed"}.items():
        assert np.transpose(series[name]).tolist() == [[each.time.timestamp(), getattr(each, key)] for each in points]
