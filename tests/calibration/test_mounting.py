"""The mounting from exact waterlines of a weave whose every figure is known, and the command from end to end."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from canal import Canal, rig
from navassist import Camera, Telemetry
from navassist.calibration.clip import Clip
from navassist.calibration.finding import Found, Undetermined
from navassist.calibration.mounting import KEYS, find_mounting
from reach import Run

WIDTH = Found(10.0, 0.0)


def clip_of(run, camera, telemetry=lambda told: told, seconds=40):
    times_s = np.arange(0, seconds, 0.2)
    waterlines = [camera.rays(run.waterline(camera, t_s - camera.latency_s).pixels) for t_s in times_s]
    return Clip(times_s, waterlines, [telemetry(run.telemetry(t_s)) for t_s in times_s], 1 / camera.matrix[0, 0])


def findings_of(run, camera=None, width=WIDTH, **options):
    camera = camera or rig()
    return find_mounting(clip_of(run, camera, **options), Camera(), width).findings


def determined(findings):
    return {key for key, finding in findings.items() if isinstance(finding, Found)}


@settings(max_examples=6)
@given(
    st.builds(
        rig,
        height_m=st.floats(0.4, 2.5),
        pitch_deg=st.floats(0, 15),
        roll_deg=st.floats(-12, 12),
        yaw_deg=st.floats(-8, 8),
        hfov_deg=st.floats(72, 110),
        latency_s=st.floats(0, 0.5),
    )
)
def test_a_weave_in_waves_gives_the_mounting_whatever_the_imus_bias(camera):
    run = Run(weave_deg=15, waves_deg=1, imu_bias_deg=(1.5, -1))
    findings = findings_of(run, camera)
    for key, within in zip(KEYS, (0.05, 0.1, 0.3, 0.01 * camera.height_m, 0.01), strict=True):
        assert findings[key].value == pytest.approx(getattr(camera, key), abs=within), key


def test_without_telemetry_all_but_the_delay_is_found():
    findings = findings_of(Run(weave_deg=15, waves_deg=0.5), rig(roll_deg=3), telemetry=lambda _: Telemetry())
    assert determined(findings) == set(KEYS) - {"latency_s"}
    assert (findings["pitch_deg"].value, findings["roll_deg"].value) == pytest.approx((9, 3), abs=0.15)
    assert findings["height_m"].value == pytest.approx(1, rel=0.02)


def test_a_steady_run_gives_no_roll_height_or_delay():
    findings = findings_of(Run(), rig(yaw_deg=2))
    assert determined(findings) == {"pitch_deg", "yaw_deg"}
    assert (findings["pitch_deg"].value, findings["yaw_deg"].value) == pytest.approx((9, 2), abs=0.05)


def test_a_moored_or_crabbing_boat_gives_no_yaw():
    assert determined(findings_of(Run(speed_mps=0))) == {"pitch_deg"}
    crabbing = findings_of(Run(weave_deg=15), telemetry=lambda told: replace(told, course_deg=told.heading_deg + 15))
    assert "crabbing" in crabbing["yaw_deg"].reason


@pytest.mark.parametrize("late_s", [-0.5, 3.5])
def test_telemetry_that_is_out_of_step_is_no_delay(late_s):
    camera = rig().model_copy(update={"latency_s": late_s})
    findings = findings_of(Run(weave_deg=15, waves_deg=0.5), camera)
    assert "--telemetry-offset" in findings["latency_s"].reason
    assert findings["pitch_deg"].value == pytest.approx(9, abs=0.1)


def test_a_still_view_that_the_network_does_not_take_for_a_channel_gives_nothing():
    clip = replace(clip_of(Run(speed_mps=0), rig(), seconds=10), channel_share=0.0)
    assert not determined(find_mounting(clip, Camera(), WIDTH).findings)


def test_a_bend_gives_nothing():
    assert all(isinstance(each, Undetermined) for each in findings_of(Run(weave_deg=15, radius_m=40)).values())


def test_the_heights_doubt_holds_that_of_the_width_and_of_an_uneven_reach():
    assert findings_of(Run(weave_deg=15), width=Found(10, 1))["height_m"].sigma == pytest.approx(0.1, rel=0.05)
    uneven = findings_of(Run(weave_deg=15, widening=0.03))["height_m"]
    assert 0.03 < abs(uneven.value - 1) < 2.5 * uneven.sigma


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    """A weave as frames and masks at 4 a second, with a bow in view."""
    folder, run = tmp_path_factory.mktemp("clip"), Run(weave_deg=15)
    camera = rig(width=320, height=160, height_m=1.3, roll_deg=2, yaw_deg=-3)
    bow = cv2.fillPoly(np.zeros((160, 320), np.uint8), [np.array([[110, 160], [160, 115], [210, 160]])], 1) > 0
    random, rows = np.random.default_rng(0), ["t_s,yaw_rate_dps"]
    for name in ("frames", "masks"):
        (folder / name).mkdir()
    for index, t_s in enumerate(np.arange(0, 30, 0.25)):
        across_m = run.across_m(t_s - 0.2)
        water = Canal(5 + across_m, 5 - across_m, run.heading_deg(t_s - 0.2)).mask(camera) & ~bow
        picture = np.where(bow, 230, 60 + 50 * water + random.integers(40, size=bow.shape))
        cv2.imwrite(str(folder / "frames" / f"{index}.png"), picture.astype(np.uint8))
        cv2.imwrite(str(folder / "masks" / f"{index}.png"), water * np.uint8(255))
        rows.append(f"{t_s},{run.telemetry(t_s).yaw_rate_dps}")
    (folder / "frames" / "50.png").write_bytes(b"")
    (folder / "gyro.csv").write_text("\n".join(rows))
    return [folder / "frames", "--masks", folder / "masks", "--fps", 4, "--telemetry", folder / "gyro.csv"]


def test_the_command_writes_a_camera_file_and_a_picture_with_the_horizon(cli, filmed, tmp_path):
    done = cli("calibrate", *filmed, "--hfov", 72, "--reach-width", 10, "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    found = Camera.load(tmp_path / "camera.yaml")
    assert (found.pitch_deg, found.roll_deg, found.yaw_deg) == pytest.approx((9, 2, -3), abs=0.2)
    assert found.height_m == pytest.approx(1.3, abs=min(found.height_sigma_m, 0.04))
    assert found.latency_s == pytest.approx(0.2, abs=0.02)
    assert min(found.bow_outline_px, key=lambda corner: corner[1]) == pytest.approx((160, 115), abs=4)

    column = cv2.imread(str(tmp_path / "check.png"))[:640, 600].astype(int)
    horizon_row = 319.5 - 640 / math.tan(math.radians(36)) * math.tan(math.radians(9))
    assert np.flatnonzero(column[:, 2] - column[:, 1] > 40)[0] == pytest.approx(horizon_row, abs=4)

    written = (tmp_path / "camera.yaml").read_text()
    again = cli("calibrate", *filmed, "--hfov", 60, "--out", tmp_path)
    assert (again.returncode, (tmp_path / "camera.yaml").read_text()) == (2, written)


def test_what_is_not_determined_is_left_out_or_kept_as_given(cli, filmed, tmp_path):
    (tmp_path / "given.yaml").write_text("latency_s: 0.3")
    done = cli("calibrate", *filmed, "--camera", tmp_path / "given.yaml", "--out", tmp_path / "out")
    found = Camera.load(tmp_path / "out" / "camera.yaml")
    assert found.model_fields_set == {"width", "height", "bow_outline_px", "latency_s"}
    assert "pitch_deg: not determined, left out" in done.stdout
    assert "latency_s: not determined, kept as given" in done.stdout


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--reach-width", "nan"], "--reach-width: nan"),
        (["--reach-width", 10, "--camera-height", 1], "not both"),
        (["--boards", "nowhere"], "nowhere"),
        (["--hfov", 400], "--hfov"),
    ],
)
def test_bad_options_are_named(cli, filmed, tmp_path, options, cause):
    done = cli("calibrate", *filmed, *options, "--out", tmp_path / "out")
    assert (done.returncode, cause in done.stderr, (tmp_path / "out").exists()) == (2, True, False)
