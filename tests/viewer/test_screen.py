import subprocess
import sys
from itertools import combinations

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from navassist import Camera
from navassist.common.pictures import read_picture
from navassist.geometry.pose import Pose
from navassist.presentation import theme
from navassist.presentation.camera_panel import range_marks
from navassist.presentation.canvas import Canvas, bgr
from navassist.presentation.placing import as_pairs
from navassist.viewer.chart_furniture import missing
from navassist.viewer.chart_panel import Viewport, view_rays
from navassist.viewer.showing import opened


def chart_at(screen, pictures, t_s):
    screen.player.seek(t_s)
    screen.draw(pictures.at(screen.player.index))
    return screen.canvas.part(screen.chart_box).pixels


def coloured(pixels, colour):
    """The points, as x + i y, that have a colour."""
    rows, columns = np.nonzero((pixels == bgr(colour)).all(axis=2))
    return columns + 1j * rows


@pytest.mark.parametrize("north_up", [False, True])
def test_the_chart_has_land_water_shore_and_hull_where_they_are(simulated, north_up):
    with opened(simulated) as (screen, pictures):
        view = screen.chart.viewport
        view.north_up = north_up
        chart = chart_at(screen, pictures, 2.5)
        boat = screen.chart.track.pose(25)

        def on_map(colour):
            points = coloured(chart, colour)
            return view.to_map(points[(points.real > 210) & (points.real < 700)])  # Clear of the legend and compass.

        assert np.abs(on_map(theme.LAND).real).min() > 5.9
        assert np.abs(on_map(theme.WATER).real).max() < 6.1
        assert np.median(np.abs(on_map(theme.SHORE).real)) == pytest.approx(6, abs=0.3)
        assert (on_map(theme.UNKNOWN).imag < boat.place_m.imag).any()
        hull_m = as_pairs(boat.from_map(on_map(theme.TEXT)))
        assert np.ptp(hull_m[np.abs(hull_m).max(axis=1) < 1.5], axis=0) == pytest.approx((2.0, 1.08), abs=0.25)
        east = view.to_canvas(1j) - view.to_canvas(0j)
        assert east / abs(east) == pytest.approx(1 if north_up else -1j, abs=0.2)


def test_the_advised_heading_points_to_the_advised_side(run, edit_advice):
    edit_advice(run, lambda row: {"steer_deg": 40.0})
    with opened(run) as (screen, pictures):
        points = coloured(chart_at(screen, pictures, 2.0), theme.ADVISED)
        arrow_m = screen.chart.track.pose(20).from_map(screen.chart.viewport.to_map(points[points.real > 210]))
    assert np.degrees(np.median(np.angle(arrow_m))) == pytest.approx(40, abs=2)


def test_blindness_takes_over_the_chart_and_then_goes(simulated):
    with opened(simulated) as (screen, pictures):
        shares = [len(coloured(chart_at(screen, pictures, t_s), theme.PRIORITY["alarm"])) for t_s in (2, 3.7, 5.9)]
    assert shares[0] == shares[2] == 0
    assert shares[1] > 30_000


def test_redrawing_only_what_changed_gives_the_same_picture(simulated):
    with opened(simulated) as (screen, pictures), opened(simulated) as (fresh, _):
        for t_s, screen.helping, screen.camera_large in ((3.7, False, True), (1, True, False), (2.04, False, False)):
            chart_at(screen, pictures, t_s)
        chart_at(screen, pictures, 5.25)
        chart_at(fresh, pictures, 5.25)
        np.testing.assert_array_equal(screen.canvas.pixels, fresh.canvas.pixels)


def test_range_marks_lie_at_their_ranges(simulated):
    with opened(simulated) as (screen, _):
        log = screen.log
        truth = np.genfromtxt(simulated / "truth.csv", delimiter=",", names=True)[20]
        attitude = log.camera.level_from_camera(np.radians(truth["pitch_deg"]), np.radians(truth["roll_deg"]))
        marks = range_marks(log.camera, log.geometry(20))
        for range_m in (2, 5):
            ahead_m, starboard_m = log.camera.to_water(as_pairs(marks[range_m]), attitude)[2]
            assert (ahead_m, starboard_m) == pytest.approx((range_m, 0), abs=0.04 * range_m)


def test_the_field_of_view_is_as_wide_as_the_lens():
    lens = {"width": 640, "height": 320, "fx": 320, "fy": 320, "cx": 319.5, "cy": 159.5, "yaw_deg": 10}
    for model, half_deg in (({}, 45), ({"distortion_model": "equidistant", "distortion": [0] * 4}, 57.3)):
        edges_deg = np.degrees(np.angle(view_rays(Camera(**lens | model), (640, 320))[[0, -1]]))
        assert edges_deg == pytest.approx([10 - half_deg, 10 + half_deg], abs=0.1)


@given(st.complex_numbers(max_magnitude=500), st.floats(0.1, 10), st.floats(-3, 3))
def test_zooming_a_panned_chart_keeps_the_point_under_the_mouse(point, factor, heading_rad):
    view = Viewport(30)
    view.aim(Canvas(np.empty((400, 600, 3), np.uint8)), Pose(5j, np.exp(1j * heading_rad)), on_map=True, has_north=True)
    view.pan(20 + 5j)
    place_m = view.to_map(point)
    view.zoom(factor, point)
    assert view.to_canvas(place_m) == pytest.approx(point, abs=1e-6)


# Machado, Oliveira and Fernandes (2009), at full severity: protanopia, deuteranopia and tritanopia, on linear RGB.
@pytest.mark.parametrize(
    "sight",
    [
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
        [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
    ],
)
def test_colour_blind_people_can_tell_the_alerts_and_statuses_apart(sight):
    for colours in (theme.PRIORITY, theme.STATUS):
        linear = (np.array([bgr(colour)[::-1] for colour in colours.values()]) / 255) ** 2.2
        seen = 255 * (linear @ np.transpose(sight)).clip(0, 1) ** (1 / 2.2)
        assert min(np.linalg.norm(one - other) for one, other in combinations(seen, 2)) > 55


def test_an_uncalibrated_run_says_what_is_missing_and_survives_its_video(filmed, cli, tmp_path):
    run, video = filmed()
    moved = video.rename(tmp_path / "moved.mp4")
    with opened(run) as (screen, pictures):
        notes = " ".join(missing(screen.log, screen.log.advice(9), screen.log.geometry(9), on_map=False))
        assert all(words in notes for words in ("--hfov", "--camera-height", "bow up"))
        assert "has moved" in pictures.at(9).problem
    assert cli("view", run, "--screenshot", tmp_path / "lost.png", "--at", 5).returncode == 0
    assert cli("view", run, "--screenshot", tmp_path / "found.png", "--at", 5, "--source", moved).returncode == 0
    lost, found = (read_picture(tmp_path / name)[150, 150] for name in ("lost.png", "found.png"))
    assert (tuple(lost), found.mean()) == (bgr(theme.PANEL), pytest.approx(200, abs=4))
    refused = cli("view", run, "--video", moved, "--source", moved, "--force")
    assert (refused.returncode, "reads it" in refused.stderr, moved.stat().st_size > 0) == (2, True, True)


def test_a_video_lasts_as_long_as_the_run(simulated, cli, tmp_path):
    assert cli("view", simulated, "--video", tmp_path / "a.mp4", "--at", 4.4, "--size", "641x361").returncode == 0
    with av.open(str(tmp_path / "a.mp4")) as video:
        frames = list(video.decode(video=0))
    assert (frames[0].width, frames[0].height, frames[-1].time) == (640, 360, pytest.approx(1.5, abs=0.06))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--screenshot", "a.png", "--at", 60], "lasts 5.9 s"),
        (["--screenshot", "a.png", "--at", "nan"], "outside"),
        (["--screenshot", "a.txt"], "a.txt: the name must end in"),
        (["--screenshot", "a.png", "--size", "10x10"], "--size"),
        ([], "no display"),
    ],
)
def test_bad_options_are_named(simulated, cli, monkeypatch, tmp_path, options, cause):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("navassist.viewer.display.has_display", lambda: False)
    done = cli("view", simulated, *options)
    assert (done.returncode, cause in done.stderr, list(tmp_path.iterdir())) == (2, True, [])


def test_drawing_and_reporting_load_neither_pygame_nor_a_network(run):
    script = f"""
import sys
from navassist.cli.main import app
for words in (["view", "--screenshot", {str(run / "a.png")!r}], ["report"], ["export"]):
    app([*words, {str(run)!r}], standalone_mode=False)
print(sorted({{"pygame", "onnxruntime", "torch", "scipy"}} & set(sys.modules)))
"""
    printed = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout
    assert printed.splitlines()[-1] == "[]"
