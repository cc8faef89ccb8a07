import json
from datetime import UTC, datetime
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline

from navassist import Camera, Frame, InputError, open_voyage
from navassist.telemetry.files import read_log
from navassist.telemetry.log import TelemetryLog
from navassist.telemetry.matching import LogTurning, NoMatch
from navassist.voyages.alignment import align
from navassist.voyages.voyage import Moment, Voyage

NOON_S = 1715947200
PX_PER_DEG = 5


def wandering(t_s):
    return 9 * np.sin(0.31 * t_s) + 5 * np.sin(0.83 * t_s + 1) + 3 * np.sin(1.37 * t_s)


def film(path, heading_deg=lambda t_s: 0 * t_s, seconds=1, **tags):
    """A pan over a made-up bank, with the given tags."""
    bank = cv2.resize(np.random.default_rng(0).integers(255, size=(16, 100, 3), dtype=np.uint8), (600, 96))
    with av.open(str(path), "w", options={"movflags": "use_metadata_tags"}) as container:
        container.metadata.update(tags)
        stream = container.add_stream("mpeg4", rate=5, width=320, height=96, bit_rate=10**6)
        for index, turn_deg in enumerate(heading_deg(np.arange(0, seconds, 0.2))):
            frame = av.VideoFrame.from_ndarray(
                cv2.getRectSubPix(bank, (320, 96), (300 + PX_PER_DEG * turn_deg, 47.5)), "bgr24"
            )
            frame.pts, frame.time_base = index, Fraction(1, 5)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def write_log(path, seconds, heading_deg=lambda t_s: t_s / 100, start_s=0):
    times_s = np.arange(0, seconds, 0.5 if seconds < 1000 else 4)
    path.write_text("t_s,heading_deg\n" + "".join(f"{start_s + t},{heading_deg(t) % 360}\n" for t in times_s))
    return path


def iso(unix_s):
    return datetime.fromtimestamp(unix_s, UTC).isoformat()


@pytest.mark.parametrize(
    "tags",
    [
        {"creation_time": iso(NOON_S + 40)},
        {"creation_time": iso(NOON_S + 41), "com.android.version": "13"},
        {"creation_time": iso(NOON_S + 900), "com.apple.quicktime.creationdate": "2024-05-17T14:00:40+0200"},
        {"creation_time": iso(NOON_S + 40), "make": "GoPro"},
    ],
)
def test_each_makers_time_finds_the_first_frame_in_a_log(tmp_path, tags):
    voyage = open_voyage(film(tmp_path / "a.mp4", **tags), telemetry=write_log(tmp_path / "a.csv", 99, start_s=NOON_S))
    assert (voyage.alignment.method, next(iter(voyage)).telemetry.heading_deg) == ("absolute", pytest.approx(0.4))


@pytest.mark.parametrize(
    ("tags", "seconds", "cause"),
    [
        ({}, 99, "the frames have no absolute time"),
        ({"creation_time": iso(NOON_S + 7240)}, 99, r"14:00:40.*12:00:00 to.*local time, the offset may be 40\.0"),
        ({"creation_time": iso(NOON_S + 40), "make": "GoPro"}, 4000, r"may be 40\.0 or 3640\.0"),
    ],
)
def test_clocks_that_do_not_settle_it_ask_for_the_offset(tmp_path, tags, seconds, cause):
    video, log = film(tmp_path / "a.mp4", **tags), write_log(tmp_path / "a.csv", seconds, start_s=NOON_S)
    with pytest.raises(InputError, match=rf"a\.csv.*{cause}.*--telemetry-offset"):
        open_voyage(video, telemetry=log)
    assert open_voyage(video, telemetry=log, telemetry_offset_s=3).alignment.method == "offset"


def test_a_log_with_no_date_is_placed_by_the_time_of_day(tmp_path):
    log = TelemetryLog({"heading_deg": ([86399, 86403], [0, 40])}, utc_offset_s=0, has_date=False)
    voyage = open_voyage(film(tmp_path / "a.mp4", creation_time=iso(NOON_S + 43201)))
    assert align(voyage, log, "log", None, None).alignment.offset_s == 2


def test_a_log_from_0_is_taken_as_it_is_only_if_it_ends_with_the_frames(tmp_path):
    video = film(tmp_path / "a.mp4", seconds=3)
    assert open_voyage(video, telemetry=write_log(tmp_path / "a.csv", 3)).alignment.method == "span"
    with pytest.raises(InputError, match="--telemetry-offset"):
        open_voyage(video, telemetry=write_log(tmp_path / "a.csv", 30))


def test_the_pictures_turning_places_a_log_and_the_run_says_so(tmp_path, cli):
    video = film(tmp_path / "a.mp4", lambda t_s: wandering(t_s + 71.3), 25, creation_time=iso(NOON_S), make="GoPro")
    log = write_log(tmp_path / "a.csv", 200, wandering, start_s=NOON_S)
    late = open_voyage(video, telemetry=log, camera=Camera(hfov_deg=58, latency_s=0.5))
    assert late.alignment.offset_s == pytest.approx(71.8, abs=0.05)
    assert "picture's turning" in cli("replay", video, "--telemetry", log, "--out", tmp_path / "run").stdout
    alignment = json.loads((tmp_path / "run/run.json").read_text())["alignment"]
    assert alignment == {"method": "turning", "offset_s": pytest.approx(71.3, abs=0.05)}


def match(logged, seen, start_s, seconds):
    log_s, frames_s = np.arange(0, 200, 0.2), np.arange(0, seconds, 0.1)
    steps_deg = np.diff(seen(start_s + frames_s), prepend=seen(start_s))
    steps_deg += np.random.default_rng(0).normal(0, 0.02, len(frames_s))
    turning = LogTurning(TelemetryLog({"heading_deg": (log_s, logged(log_s) % 360)}))
    return turning.find(frames_s, steps_deg, (0.5, 1.5)).clock_s


@settings(max_examples=25)
@given(st.floats(-10, 150))
def test_an_uneven_weave_is_found_wherever_it_lies(start_s):
    assert match(wandering, wandering, start_s, 50) == pytest.approx(start_s, abs=0.05)


@settings(max_examples=25)
@given(st.floats(0, 140), st.floats(0.15, 1.5), st.floats(12, 60))
def test_a_steady_weave_or_another_voyage_is_never_matched(start_s, pace, seconds):
    def steady(t_s):
        return 10 * np.sin(pace * t_s)

    for logged, seen in [(steady, steady), (steady, wandering), (wandering, lambda t_s: 0 * t_s)]:
        with pytest.raises(NoMatch):
            match(logged, seen, start_s, seconds)


def test_a_pan_over_a_real_photo_finds_its_own_log_and_not_another_boats(real_data):
    picture = next(iter(open_voyage(real_data / "voyages/river-moored-boats"))).frame.image
    helm = CubicSpline(np.arange(0, 101, 2), np.random.default_rng(0).uniform(-14, 14, 51))

    def read():
        for index in range(170):
            centre = (256 + PX_PER_DEG * helm(index / 10 + 33.3), 192)
            yield Moment(Frame(cv2.getRectSubPix(picture, (320, 384), centre), index / 10))

    times_s = np.arange(0, 100, 0.2)
    own = TelemetryLog({"heading_deg": (times_s, helm(times_s))})
    assert align(Voyage(read, 17), own, "log", None, None).alignment.offset_s == pytest.approx(33.3, abs=0.15)
    with pytest.raises(InputError, match="--telemetry-offset"):
        align(Voyage(read, 17), read_log(real_data / "telemetry/blueboat/fixed_00000220.csv"), "log", None, None)
