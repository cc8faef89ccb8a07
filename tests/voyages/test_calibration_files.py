import json
import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from canal import advise
from navassist import Camera, InputError
from navassist.calibration.inputs import given_camera
from navassist.calibration.lens import Lens
from navassist.calibration.result import Calibration
from navassist.common.pictures import write_picture

LENS = {"width": 640, "height": 320, "fx": 230.0, "fy": 231.0, "cx": 322.0, "cy": 158.0}
MATRIX = [230.0, 0, 322, 0, 231, 158, 0, 0, 1]
TERMS = [0.03, -0.01, 0.002, -0.0005]
FISHEYE = Camera(**LENS, distortion=TERMS, distortion_model="equidistant")
ROS = f"image_width: 640\nimage_height: 320\ncamera_matrix: {{rows: 3, cols: 3, data: {MATRIX}}}\n"
KALIBR = f"  intrinsics: [230, 231, 322, 158]\n  resolution: [640, 320]\n  distortion_coeffs: {TERMS}\n"


@pytest.fixture
def load(tmp_path):
    def read(text, index=0):
        (tmp_path / "lens.yaml").write_text(text)
        return Camera.load(tmp_path / "lens.yaml", index)

    return read


@pytest.mark.parametrize("suffix", [".yml", ".xml", ".json"])
def test_what_opencv_writes_is_read(tmp_path, suffix):
    storage = cv2.FileStorage(str(tmp_path / f"lens{suffix}"), cv2.FILE_STORAGE_WRITE)
    keys = {"image_width": 640, "image_height": 320, "fisheye_model": 1, "distortion_coefficients": np.array([TERMS])}
    for key, value in (keys | {"camera_matrix": np.reshape(MATRIX, (3, 3))}).items():
        storage.write(key, value)
    storage.release()
    assert Camera.load(tmp_path / f"lens{suffix}") == FISHEYE


def test_ros_and_kalibr_files_are_read_with_any_mounting_that_was_added(load):
    ros = load(f"{ROS}distortion_model: plumb_bob\ndistortion_coefficients: {{data: {TERMS}}}\nheight_m: 2")
    assert ros == Camera(**LENS, distortion=TERMS, height_m=2)
    pair = f"cam0:\n{KALIBR}  distortion_model: radtan\ncam1:\n{KALIBR}  distortion_model: equidistant\n"
    assert (load(pair), load(pair, 1)) == (Camera(**LENS, distortion=TERMS), FISHEYE)
    with pytest.raises(InputError, match="no camera 2: it holds 2"):
        load(pair, 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"K: {MATRIX}\nD: [0.1, 0, 0, 0, 0]", "add image_width and image_height"),
        (f"{ROS}D: {TERMS}", "may be a fisheye's or not"),
        (ROS, "the distortion is missing"),
        (f"{ROS}D: [0.9]\ndistortion_model: fov", "'fov' is not"),
        (f"cam0:\n{KALIBR}  camera_model: omni", "'omni'"),
        (f"size: [640, 320]\nD: []\nK: {np.reshape(MATRIX, (3, 3)).T.tolist()}", "not fx, 0, cx"),
        ("size: [640, 320]\nK: [1, 2, three]", "not a list of numbers"),
    ],
)
def test_what_cannot_be_used_as_it_stands_is_refused(load, text, cause):
    with pytest.raises(InputError, match=f"lens.yaml: .*{cause}"):
        load(text)


def fisheye_pixels(right, down, ahead):
    """The equidistant model, written out."""
    angle = np.arctan2(np.hypot(right, down), ahead)
    bent = angle * np.polyval([*TERMS[::-1], 1], angle**2) / np.hypot(right, down)
    return np.stack([322 + 230 * bent * right, 158 + 231 * bent * down], -1)


@given(st.floats(0.01, 1.45), st.floats(0, math.tau), st.sampled_from([0.5, 1, 3]))
def test_a_fisheye_projects_both_ways_at_any_size(off_axis, around, scale):
    ray = np.array([math.tan(off_axis) * math.cos(around), math.tan(off_axis) * math.sin(around), 1])
    camera, pixel = (
        FISHEYE.for_frame(round(640 * scale), round(320 * scale)),
        (fisheye_pixels(*ray) + 0.5) * scale - 0.5,
    )
    assert camera.pixels(ray) == pytest.approx(pixel, abs=1e-6)
    assert camera.rays(pixel) == pytest.approx(ray, abs=1e-5)


def test_a_fisheye_measures_a_canal():
    camera = FISHEYE.model_copy(update={"height_m": 1.0, "pitch_deg": 0.0})
    along_m = np.geomspace(0.01, 3000, 400)
    edges = np.vstack([fisheye_pixels(-3, 1, along_m), fisheye_pixels(5, 1, along_m[::-1]), [(900, 900), (-300, 900)]])
    fine = cv2.fillPoly(np.zeros((1280, 2560), np.uint8), [(4 * edges + 1.5).round().astype(np.int32)], 255)
    advice = advise(camera, cv2.resize(fine, (640, 320), interpolation=cv2.INTER_AREA) > 127)
    assert (advice.port_m, advice.starboard_m) == pytest.approx((3, 5), rel=0.03)


def test_calibrating_keeps_a_clips_fisheye_until_boards_replace_it():
    calibration = Calibration(given_camera(FISHEYE, None, None, None, None), "clip")
    assert calibration.camera == FISHEYE
    calibration.add_lens(Lens(camera=Camera(**LENS), views=9, error_px=0.1, left_out=[]))
    assert calibration.camera == Camera(**LENS)


def test_the_options_give_the_mounting_and_the_run_keeps_the_fisheye(cli, tmp_path):
    (tmp_path / "lens.yaml").write_text(f"cam0:\n{KALIBR}  distortion_model: equidistant")
    options = ["--camera", tmp_path / "lens.yaml", "--camera-height", 1, "--camera-pitch", 8, "--camera-yaw", -2]
    for name, shape in {"wide.png": (160, 320), "square.png": (90, 90)}.items():
        write_picture(tmp_path / name, np.zeros(shape, np.uint8))
    assert cli("replay", tmp_path / "wide.png", *options, "--out", tmp_path / "run").returncode == 0
    kept = Camera(**json.loads((tmp_path / "run/run.json").read_text())["camera"])
    assert kept == FISHEYE.model_copy(update={"height_m": 1, "pitch_deg": 8, "yaw_deg": -2})
    refused = cli("replay", tmp_path / "square.png", *options, "--out", tmp_path / "other")
    assert (refused.returncode, "640x320" in refused.stderr, "90x90" in refused.stderr) == (2, True, True)


@pytest.mark.parametrize(
    ("name", "index", "expected"),
    [
        ("kalibr-fisheye.yaml", 0, (512, 512, 190.97848, 256.89744, 0.00348239, "equidistant")),
        ("kalibr-radtan.yaml", 1, (752, 480, 457.587, 255.238, -0.28368365, None)),
        ("opencv-stereo.yaml", 0, (1278, 958, 957.79507, 538.41903, -0.36767934, None)),
        ("opencv-stereo.yaml", 1, (1278, 958, 957.11146, 502.87401, -0.36699299, None)),
        ("ros-camera-info.yaml", 0, (640, 480, 1168.68, 252.247, -1.04482, None)),
    ],
)
def test_the_real_calibrations(real_data, name, index, expected):
    lens = Camera.load(real_data / "calibration" / name, index)
    assert (lens.width, lens.height, lens.fx, lens.cy, lens.distortion[0], lens.distortion_model) == pytest.approx(
        expected
    )
