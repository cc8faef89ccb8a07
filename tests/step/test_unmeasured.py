"""A camera that nobody has measured, or has described wrongly, through the default network on rendered voyages."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from canal import rig
from cruise import ids
from navassist import Assistant, Camera, Frame, InputError
from navassist.perception.lens_bow import bowed
from navassist.perception.networks import load_networks
from navassist.perception.upright import from_upright
from navassist.voyages.run_folder import Run
from navassist_sim import Scenario, Simulation
from navassist_sim.render import Pose, Renderer
from navassist_sim.world import Banks, Waterway, World

UNMEASURED = Camera(hfov_deg=72, height_m=1.0)


@pytest.fixture(scope="module")
def networks():
    return load_networks("fast", "cpu", 1)


@pytest.fixture(scope="module")
def voyage():
    """Seven seconds along a canal in waves, over the own bow: each frame's picture and telemetry, and its truth."""
    keys = {"rig": {"base": "bare", "bare": False}, "start.offset_m": 1, "start.heading_error_deg": 3}
    simulation = Simulation(Scenario.load("straight", keys), 1)
    return [(simulation.step() if index else simulation.reset(), simulation.truth) for index in range(70)]


@pytest.fixture(scope="module")
def advise(networks, voyage):
    percepts = {seen.frame.t_s: networks(seen.frame) for seen, _ in voyage}

    def run(camera, frames=70, *, spoil=None, telemetry=lambda index: None):
        assistant = Assistant(camera, "otter", perception=networks if spoil else lambda frame: percepts[frame.t_s])
        shown = (
            replace(s.frame, image=spoil(s.frame.image, i)) if spoil else s.frame for i, (s, _) in enumerate(voyage)
        )
        return assistant, [
            assistant.step(frame, telemetry(index)) for index, frame in zip(range(frames), shown, strict=False)
        ]

    return run


def slip(advice):
    return next((alert.text for alert in advice.alerts if alert.id == "bad_mounting"), "")


def test_with_no_telemetry_the_picture_gives_the_waves_the_speed_and_the_ranges(advise, voyage):
    assistant, advice = advise(UNMEASURED)
    pairs = list(zip(advice, (truth for _, truth in voyage), strict=True))[20:]
    errors_deg = np.array([(a.camera_pitch_deg - 9 + t.pitch_deg, a.camera_roll_deg - t.roll_deg) for a, t in pairs])
    assert (errors_deg.std(axis=0) < 0.25).all() and (np.abs(errors_deg.mean(axis=0)) < 0.7).all()
    assert np.median([abs(a.starboard_m / t.starboard_m - 1) for a, t in pairs]) < 0.1
    assert all(a.clearance_min_m <= t.clearance_m and a.status == "ok" for a, t in pairs)
    assert assistant.snapshot.ego.motion.velocity_mps.real == pytest.approx(1.5, abs=0.25)


@pytest.mark.parametrize(
    ("camera", "named"),
    [(rig(pitch_deg=-9), "wrong sign"), (rig(pitch_deg=0.157), "radians"), (rig(roll_deg=20), "its roll is about")],
)
def test_a_wrong_tilt_is_named_and_then_learnt(advise, camera, named):
    _, advice = advise(camera, 30)
    assert all(each.status == "degraded" and slip(each) for each in advice) and named in slip(advice[-1])
    assert advice[-1].starboard_m == pytest.approx(advise(rig(), 30)[1][-1].starboard_m, rel=0.15)


def test_a_pitch_that_seems_too_steep_is_named_but_kept_as_that_is_the_safe_side(advise):
    last = advise(rig(pitch_deg=18), 20)[1][-1]
    assert "degrees, not 18" in slip(last) and last.camera_pitch_deg > 14


@pytest.mark.parametrize(("turns", "roll_deg"), [(1, 90), (2, 180), (3, -90)])
def test_a_camera_the_wrong_way_up_is_blind_until_its_roll_is_given(advise, turns, roll_deg):
    def turned(picture, _):
        return np.ascontiguousarray(np.rot90(picture, turns))

    focal_px, size = rig().matrix[0, 0], (320, 640) if turns % 2 else (640, 320)
    camera = Camera(
        width=size[0], height=size[1], hfov_deg=2 * math.degrees(math.atan(size[0] / 2 / focal_px)), height_m=1
    )
    last = advise(camera, 6, spoil=turned)[1][-1]
    assert last.status == "blind" and f"set its roll to {roll_deg}" in slip(last)
    mended = advise(camera.model_copy(update={"roll_deg": roll_deg}), 6, spoil=turned)[1][-1]
    upright = advise(UNMEASURED, 6)[1][-1]
    assert (mended.status, mended.alerts) == ("ok", ())
    assert (mended.port_m, mended.channel_bearing_deg) == pytest.approx(
        (upright.port_m, upright.channel_bearing_deg), 0.05, 0.2
    )


def test_a_picture_that_lags_its_gyro_is_named_unless_that_is_stated(advise, voyage):
    def late(index):
        return voyage[index + 6][0].telemetry

    assert "0.6 s behind the gyro" in slip(advise(rig(), 45, telemetry=late)[1][-1])
    assert not any(map(slip, advise(rig(latency_s=0.6), 45, telemetry=late)[1]))


def test_a_noisy_imu_is_no_lag(advise, voyage):
    rng = np.random.default_rng(0)

    def noisy(index):
        sound = voyage[index][0].telemetry
        return replace(sound, pitch_deg=rng.normal(sound.pitch_deg, 0.6), roll_deg=rng.normal(sound.roll_deg, 0.6))

    assert not any(map(slip, advise(rig(), telemetry=noisy)[1]))


def test_the_speed_over_the_ground_checks_the_height_and_finds_it(advise, voyage):
    def sensed(index):
        return voyage[index][0].telemetry

    assert not any(map(slip, advise(rig(), telemetry=sensed)[1]))
    assert "shows a height of 1." in slip(advise(rig(height_m=3.3), telemetry=sensed)[1][-1])
    assistant, advice = advise(rig(height_m=None), telemetry=sensed)
    assert assistant.learnt_camera().height_m == pytest.approx(1, abs=0.15) and advice[-1].port_m is None


@pytest.mark.parametrize("height_m", [0.01, 35, 100])
def test_an_implausible_height_is_refused(networks, height_m):
    with pytest.raises(InputError, match="in metres"):
        Assistant(rig(height_m=height_m), perception=networks)


@pytest.mark.parametrize("seed", range(6))
def test_any_size_mounting_and_timing_gives_advice_that_is_finite(networks, voyage, seed):
    rng = np.random.default_rng(seed)
    size = [(2, 2), (3, 200), (900, 5), (90, 160), (320, 160), (333, 171)][seed]
    mounting = dict(roll_deg=rng.choice([0, 0, 50, 180]), yaw_deg=rng.choice([0, 0, 90, 180]))
    camera = Camera(
        hfov_deg=rng.uniform(5, 179), height_m=rng.uniform(0.05, 15), pitch_deg=[None, 85][seed % 2], **mounting
    )
    assistant = Assistant(camera, "otter", perception=networks)
    for (seen, _), t_s in zip(voyage, np.cumsum(rng.choice([0, 1e-4, 0.1, 0.1, 0.1, 3], 14)), strict=False):
        assert assistant.step(Frame(cv2.resize(seen.frame.image, size), t_s)).to_json()
    assert Camera(**assistant.learnt_camera().model_dump()).height_m == camera.height_m


def fogged(picture):
    return cv2.convertScaleAbs(cv2.GaussianBlur(picture, (0, 0), 14), alpha=0.55, beta=90)


@pytest.mark.parametrize(
    ("fault", "faults"), [("fog", {"smeared", "covered"}), ("dark", {"black"}), ("stuck", {"frozen"})]
)
def test_a_burnt_in_clock_hides_no_fault(advise, voyage, fault, faults):
    def spoil(picture, index):
        picture = {"fog": fogged(picture), "dark": picture // 16, "stuck": voyage[0][0].frame.image}[fault].copy()
        cv2.rectangle(picture, (0, 0), (380, 36), (0, 0, 0), -1)
        return cv2.putText(picture, f"2026-06-01 {index * 7919 % 10**6:06d}", (6, 28), 0, 1, (255, 255, 255), 2)

    last = advise(rig(), 14, spoil=spoil)[1][-1]
    assert last.status == "blind" and last.alerts[0].id in faults


def test_half_a_fogged_lens_is_unknown_water(advise):
    assistant, advice = advise(
        rig(), 8, spoil=lambda picture, _: np.hstack([picture[:, :320], fogged(picture)[:, 320:]])
    )
    assert all(each.status == "degraded" and "lens_obscured" in ids(each) for each in advice)
    assert (advice[-1].starboard_m, advice[-1].clearance_min_m) == (None, None) and advice[-1].port_m
    assert not assistant.surroundings().seen_m[1:18].any()


def test_a_lens_that_bows_the_horizon_is_found_and_a_straight_one_is_left(networks):
    world = World(Waterway(centreline_m=[(0, 0), (0, 900)], width_m=900), Banks(), [])
    told = Camera(width=640, height=360, hfov_deg=110, height_m=1)
    for bow in (0.0, 0.28):
        true = (bowed(told, bow) if bow else told).model_copy(update={"pitch_deg": 20})
        renderer, assistant = Renderer(world, true, "cloudy", 1), Assistant(told, perception=networks)
        for index in range(10):
            frame = Frame(renderer.render(Pose(0, 300 + index, index / 20, 0, 0), index).picture, index / 2)
            assistant.step(frame)
        learnt = assistant.learnt_camera()
        assert learnt.bends == bool(bow) and learnt.matrix[0, 0] == pytest.approx(true.matrix[0, 0], rel=0.1)


@given(st.floats(40, 150), st.floats(0.03, 0.55))
def test_a_bowed_lens_bows_a_level_line_by_as_much(hfov_deg, bow):
    camera = bowed(Camera(width=640, height=360, hfov_deg=hfov_deg), bow)
    edge = camera.rays((639.5, 179.5))[0]
    middle_px, side_px = camera.pixels([(0, 0.01, 1), (edge, 0.01, 1)])[:, 1] - 179.5
    assert (
        1 - side_px / middle_px == pytest.approx(bow, abs=0.03)
        and 2 * math.degrees(math.atan(edge)) > min(hfov_deg, 105) - 1
    )


@given(st.integers(0, 3), st.integers(0, 4), st.integers(0, 4))
def test_a_pixel_of_the_upright_picture_is_found_in_the_frame(turns, x, y):
    frame = np.arange(35).reshape(5, 7)
    column, row = from_upright((x, y), turns, frame.shape).astype(int)
    assert frame[row, column] == np.rot90(frame, -turns)[y, x]


@pytest.fixture
def clip(voyage, tmp_path):
    (tmp_path / "clip").mkdir()
    for index, (seen, _) in enumerate(voyage[:25]):
        (tmp_path / "clip" / f"{index:03}.jpg").write_bytes(seen.jpeg)
    return tmp_path / "clip"


def test_a_replay_saves_what_it_learnt_as_a_camera_file(cli, clip, tmp_path):
    assert (
        "learnt-camera.yaml" in cli("replay", clip, "--hfov", 72, "--camera-height", 1, "--out", tmp_path / "a").stdout
    )
    learnt = Camera.load(tmp_path / "a" / "learnt-camera.yaml")
    assert learnt.pitch_deg == pytest.approx(9, abs=0.7) and learnt.pitch_sigma_deg and learnt.bow_outline_px
    assert (
        cli("replay", clip, "--camera", tmp_path / "a" / "learnt-camera.yaml", "--out", tmp_path / "b").returncode == 0
    )
    assert {each.status for each in Run(tmp_path / "b").advice()} == {"ok"}


def test_on_board_it_saves_the_camera_but_over_no_other_file(cli, clip, tmp_path):
    words = "onboard", "--source", clip, "--hfov", 72, "--camera-height", 1, "--expiry-s", 5
    (tmp_path / "mine.yaml").write_text("hfov_deg: 72\n")
    assert cli(*words, "--save-camera", tmp_path / "mine.yaml").returncode == 2
    assert (tmp_path / "mine.yaml").read_text() == "hfov_deg: 72\n"
    assert cli(*words, "--save-camera", tmp_path / "new.yaml").returncode == 0
    assert Camera.load(tmp_path / "new.yaml").pitch_deg == pytest.approx(9, abs=1)
    checked = cli(*words, "--camera-pitch", -9, "--check")
    assert checked.returncode == 2 and "wrong sign" in checked.stdout


def test_calibrate_takes_the_tilt_from_the_horizon_when_there_is_no_weave(cli, clip, tmp_path):
    assert "from the horizon" in cli("calibrate", clip, "--hfov", 72, "--out", tmp_path / "out").stdout
    found = Camera.load(tmp_path / "out" / "camera.yaml")
    assert found.pitch_deg == pytest.approx(9, abs=0.7) and found.pitch_sigma_deg
