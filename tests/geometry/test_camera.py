import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from canal import rig
from navassist import Camera, InputError

LENS = "width: 1280\nheight: 720\nfx: 900\nfy: 900\ncx: 640\ncy: 360\n"
CENTRE = (319.5, 159.5)


def test_the_lens_axis_meets_the_water_at_height_over_tan_pitch():
    camera = rig(height_m=2.0, pitch_deg=10.0, yaw_deg=90.0)
    assert camera.to_water(CENTRE, camera.level_from_camera()) == pytest.approx([0, 2 / math.tan(math.radians(10))])


def test_a_bow_that_lifts_takes_away_from_the_pitch():
    camera = rig(pitch_deg=10.0)
    ahead_m, _ = camera.to_water(CENTRE, camera.level_from_camera(hull_pitch_rad=math.radians(4)))
    assert ahead_m == pytest.approx(1 / math.tan(math.radians(6)))


@pytest.mark.parametrize(("camera_deg", "hull_deg"), [(5, 0), (0, 5)])
def test_rolling_to_starboard_lifts_the_right_of_the_horizon(camera_deg, hull_deg):
    camera = rig(roll_deg=camera_deg)
    left, right = camera.from_water([[1e6, -4e5], [1e6, 4e5]], camera.level_from_camera(0, math.radians(hull_deg)))
    assert right[1] < left[1] - 20


def test_the_sky_is_not_on_the_water_and_astern_is_not_in_the_picture():
    camera = rig()
    assert np.isnan(camera.to_water((320, 10), camera.level_from_camera())).all()
    assert np.isnan(camera.from_water((-5, 0), camera.level_from_camera())).all()


def test_a_strong_lens_does_not_fold_what_is_abeam_back_into_the_picture():
    camera = rig(distortion=[-0.3, 0, 0, 0])
    assert np.isnan(camera.pixels([1.7, 0, 1])).all()


@given(
    st.floats(0, 639),
    st.floats(250, 319),
    st.floats(0, 30),
    st.floats(-8, 8),
    st.floats(-180, 180),
    st.floats(-0.15, 0.2),
)
def test_pixels_come_back_from_the_water(x, y, pitch_deg, roll_deg, yaw_deg, k1):
    camera = rig(pitch_deg=pitch_deg, roll_deg=roll_deg, yaw_deg=yaw_deg, distortion=[k1, 0.02, 0.001, -0.001])
    rotation = camera.level_from_camera(0.02, -0.01)
    assert camera.from_water(camera.to_water((x, y), rotation), rotation) == pytest.approx([x, y], abs=0.02)


def test_scaling_keeps_the_rays_of_the_frames_corners(tmp_path):
    (tmp_path / "camera.yaml").write_text(LENS)
    camera = Camera.load(tmp_path / "camera.yaml")
    half = camera.for_frame(640, 360)
    assert half.rays([[-0.5, -0.5], [639.5, 359.5]]) == pytest.approx(camera.rays([[-0.5, -0.5], [1279.5, 719.5]]))


def test_another_aspect_is_refused_with_both_sizes():
    with pytest.raises(InputError, match=r"640x320.*640x480"):
        rig().for_frame(640, 480)


def test_a_saved_camera_loads_the_same(tmp_path):
    camera = rig(height_m=1 / 3, distortion=[1e-7, 0, 0, 0], bow_outline_px=[(0, 0), (1, 2), (3, 4)])
    camera.save(tmp_path / "camera.yaml")
    assert Camera.load(tmp_path / "camera.yaml") == camera


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LENS + "hieght_m: 1", "hieght_m: unknown key"),
        (LENS + "height_m: -1", "height_m"),
        (LENS + "height_m: yes", "height_m: expected a number"),
        (LENS + "hfov_deg: 70", "not both"),
        (LENS + "distortion: [0.1]", "distortion"),
        ("width: 640\nheight: 320\nfx: 400", "fy, cx, cy missing"),
        ("hfov_deg: 70\nheight: 2", "width and height"),
    ],
)
def test_a_wrong_camera_file_names_itself_and_the_cause(tmp_path, text, cause):
    (tmp_path / "camera.yaml").write_text(text)
    with pytest.raises(InputError, match=f"camera.yaml.*{cause}"):
        Camera.load(tmp_path / "camera.yaml")
