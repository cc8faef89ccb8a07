"""The fused attitude against a known one, with each of its sources missing, biased or broken in turn."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from canal import Canal, rig
from navassist import Settings, Telemetry
from navassist.estimation.attitude import AttitudeTracker
from navassist.estimation.ego import EgoEstimator
from navassist.geometry.bank_meeting import meet_banks
from navassist.perception.health import ImageHealth
from navassist.perception.percept import Horizon, Percept, VanishingPoint
from navassist.perception.view import View
from navassist.perception.waterline import Waterline, WaterlineFinder
from navassist.vessel import SMALL_BOAT
from reach import Run

CAMERA = rig()
WAVES = Run(waves_deg=1)
NO_EDGE = Waterline(np.empty((0, 2)), np.empty(0, int), np.empty(0, bool), 1.0, 0.5)


@dataclass
class Tracked:
    """A row a frame, at 10 a second. Columns are pitch and roll."""

    errors_deg: np.ndarray
    sigmas_deg: np.ndarray
    knocked: np.ndarray
    imu_failed: np.ndarray

    def rms_deg(self, from_s=0):
        return np.sqrt(np.mean(self.errors_deg[10 * from_s :] ** 2, axis=0))

    def share_within_bounds(self, from_s=0):
        return np.mean((np.abs(self.errors_deg) < 2.6 * self.sigmas_deg)[10 * from_s :])


def track(
    run,
    seconds=30,
    told=CAMERA,
    true=lambda t_s: CAMERA,
    imu=lambda t_s, sound: sound,
    banks=True,
    point=None,
    horizon=None,
):
    """The estimation stage alone, as pictures for runs this long would take minutes."""
    estimator, rows = EgoEstimator(told, SMALL_BOAT, Settings(attitude_noise_deg=1.0)), []
    for t_s in np.arange(10 * seconds) / 10:
        camera = true(t_s)
        level_from_camera = camera.level_from_camera(*np.radians(run.hull_deg(t_s)))
        percept = Percept(None, point, horizon=horizon and horizon(camera, level_from_camera))
        view = View(told, ImageHealth(None), percept, run.waterline(camera, t_s) if banks else NO_EDGE)
        ego = estimator.update(t_s, imu(t_s, run.telemetry(t_s)), view)
        miss = level_from_camera @ ego.attitude.level_from_camera.T
        sigmas = ego.attitude.pitch_sigma_rad, ego.attitude.roll_sigma_rad
        rows.append((np.degrees(miss[2, :2]), np.degrees(sigmas), ego.knocked, "attitude" in ego.stale))
    return Tracked(*map(np.array, zip(*rows, strict=True)))


def horizon_off_by(error_px, sigma_px):
    def horizon(camera, level_from_camera):
        x_px, y_px = camera.from_water([(1e7, -3e6), (1e7, 3e6)], level_from_camera).T
        return Horizon(*np.polyval(np.polyfit(x_px, y_px, 1), [-0.5, camera.width - 0.5]) + error_px, sigma_px)

    return horizon


def no_imu(t_s, sound):
    return Telemetry()


def noisy(sigma_deg):
    random = np.random.default_rng(1)

    def imu(t_s, sound):
        pitch_deg, roll_deg = random.normal((sound.pitch_deg, sound.roll_deg), sigma_deg)
        return replace(sound, pitch_deg=pitch_deg, roll_deg=roll_deg)

    return imu


@given(st.floats(0.4, 2.5), st.floats(-3, 15), st.floats(-20, 20))
def test_banks_meet_on_the_horizon_and_slope_by_their_distance(height_m, pitch_deg, heading_deg):
    camera = rig(height_m=height_m, pitch_deg=pitch_deg)
    rays = camera.rays(Run(weave_deg=heading_deg).waterline(camera, 0).pixels)
    meeting = meet_banks(rays @ camera.level_from_camera().T, 1 / 440)
    assert (meeting.dip, meeting.bearing_rad) == pytest.approx((0, -math.radians(heading_deg)), abs=1e-3)
    assert meeting.slopes_rad == pytest.approx([math.atan(height_m / 5)] * 2, rel=0.01)


def test_a_cheap_imus_bias_is_found_though_the_settings_call_it_good():
    tracked = track(replace(WAVES, imu_bias_deg=(1.5, -1.0)), imu=noisy(0.5))
    assert (tracked.rms_deg(10) < (0.15, 0.6)).all()
    assert tracked.share_within_bounds(2) > 0.98
    assert not tracked.knocked.any() and not tracked.imu_failed.any()


def test_a_boat_that_really_lists_is_believed():
    run = replace(WAVES)
    run.hull_deg = lambda t_s: np.add(WAVES.hull_deg(t_s), (2.5, 5))
    tracked = track(run, imu=noisy(0.1))
    assert (tracked.rms_deg() < 0.15).all() and not tracked.knocked.any()


@pytest.mark.parametrize("told", [CAMERA, rig(pitch_deg=None)], ids=["pitch", "no pitch"])
def test_with_no_imu_the_banks_show_the_waves(told):
    tracked = track(WAVES, told=told, imu=no_imu)
    assert (tracked.rms_deg(5) < (0.15, 0.7)).all()
    assert tracked.share_within_bounds(2) > 0.98
    assert (tracked.sigmas_deg[-1] > track(WAVES, 5).sigmas_deg[-1]).all()
    assert not tracked.knocked.any()


@pytest.mark.parametrize("told", [CAMERA, rig(pitch_deg=None)], ids=["pitch", "no pitch"])
def test_on_a_bend_with_no_imu_the_networks_horizon_shows_the_waves(told):
    tracked = track(replace(WAVES, radius_m=35), told=told, imu=no_imu, horizon=horizon_off_by(2, 6))
    assert (tracked.rms_deg(5) < (0.35, 0.6)).all()
    assert tracked.share_within_bounds() > 0.98 and not tracked.knocked.any()


def test_the_horizon_finds_the_pitch_and_roll_of_a_camera_that_nobody_has_measured():
    tilted = rig(pitch_deg=14, roll_deg=4)
    tracked = track(
        replace(WAVES, radius_m=35),
        told=rig(pitch_deg=None),
        true=lambda _: tilted,
        imu=no_imu,
        horizon=horizon_off_by(0, 6),
    )
    assert (tracked.rms_deg(20) < (0.3, 0.8)).all()


def test_a_vague_horizon_stays_vague_however_long_it_is_watched():
    tracked = track(Run(radius_m=35), 120, rig(pitch_deg=None), imu=no_imu, horizon=horizon_off_by(-20, 25))
    assert tracked.share_within_bounds() == 1


def moorings(along_m):
    return 2.0 * (along_m % 17 < 7), 2.0 * (along_m % 23 < 9)


SHAPES = {
    "bend": dict(radius_m=35),
    "gentle bend": dict(radius_m=-300),
    "narrows": dict(jut_m=lambda along_m: [np.interp(along_m, (20, 45), (0, 2.5))] * 2),
    "basin": dict(jut_m=lambda along_m: [np.interp(along_m, (20, 45), (0, -5))] * 2),
    "junction": dict(jut_m=lambda along_m: (0, -30.0 * (abs(along_m - 35) < 5))),
    "moorings": dict(jut_m=moorings),
    "weave": dict(weave_deg=20),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_shape_of_the_banks_is_no_tilt_and_no_knock(shape):
    run = replace(WAVES, **SHAPES[shape])
    with_imu, without = track(run, imu=noisy(0.1)), track(run, imu=no_imu)
    # Banks that close in steadily look like a pitch for as long as they last.
    assert (with_imu.rms_deg() < (0.35 if shape == "narrows" else 0.2)).all()
    assert min(with_imu.share_within_bounds(), without.share_within_bounds()) > 0.96
    assert not with_imu.knocked.any() and not without.knocked.any()


def test_the_corner_of_a_basin_is_no_knock():
    logits = Canal(500, 9, heading_deg=45, end_m=9).mask(CAMERA) - np.float32(0.5)
    waterline, tracker = WaterlineFinder(CAMERA, logits.shape)(logits), AttitudeTracker(CAMERA, Settings())
    for t_s in np.arange(80) / 10:
        tracker.follow(t_s, Telemetry(), None)
        tracker.observe(waterline, CAMERA)
    assert not tracker.knocked
    assert tracker.at_pitch(tracker.pitch_rad).level_from_camera == pytest.approx(CAMERA.level_from_camera())


@pytest.mark.parametrize(
    ("knock", "imu"),
    [
        (dict(pitch_deg=11), noisy(0.1)),
        (dict(pitch_deg=5), no_imu),
        (dict(roll_deg=3), noisy(0.1)),
        (dict(yaw_deg=-8), noisy(0.1)),
    ],
    ids=["down", "up, no imu", "roll", "yaw"],
)
def test_a_knock_is_noticed_and_allowed_for_until_the_camera_is_put_back(knock, imu):
    tracked = track(WAVES, 40, true=lambda t_s: rig(**knock) if 10 <= t_s < 25 else CAMERA, imu=imu)
    assert not tracked.knocked[:100].any() and tracked.knocked[150:250].all() and not tracked.knocked[-50:].any()
    assert (tracked.sigmas_deg[240] > tracked.sigmas_deg[90]).all()
    if "yaw_deg" not in knock:
        assert tracked.share_within_bounds() > 0.96


def test_a_large_knock_needs_the_networks_point_to_tell_it_from_a_corner():
    knocked = rig(pitch_deg=17)
    point = VanishingPoint(*knocked.from_water((1e6, 0), knocked.level_from_camera()), 3.0)
    tracked = track(Run(), 14, true=lambda t_s: knocked if t_s > 6 else CAMERA, point=point)
    assert tracked.knocked[-1] and abs(tracked.errors_deg[-1, 0]) < 0.1


@pytest.mark.parametrize("spike_deg", [3, -20, 170])
def test_spikes_are_passed_over(spike_deg):
    def spiked(t_s, sound):
        hit = t_s > 2 and round(10 * t_s) % 17 == 0
        return replace(sound, pitch_deg=sound.pitch_deg + hit * spike_deg, roll_deg=sound.roll_deg - hit * spike_deg)

    tracked = track(WAVES, 15, imu=spiked, banks=False)
    assert np.abs(tracked.errors_deg).max() < 1.2
    assert tracked.share_within_bounds() == 1 and not tracked.imu_failed.any()


@pytest.mark.parametrize("stuck", [WAVES.telemetry(9.9), Telemetry()], ids=["frozen", "silent"])
def test_a_failed_imu_widens_the_bounds_until_it_recovers(stuck):
    tracked = track(WAVES, imu=lambda t_s, sound: stuck if 10 <= t_s < 20 else sound, banks=False)
    assert (
        tracked.imu_failed[111:200].all() and not tracked.imu_failed[:100].any() and not tracked.imu_failed[202:].any()
    )
    assert tracked.share_within_bounds() == 1
    assert tracked.sigmas_deg[150] == pytest.approx((1, 2), rel=0.3)
    assert (tracked.sigmas_deg[-1] < 0.25).all()


def test_an_imu_that_was_frozen_from_the_start_is_shown_up_by_the_banks():
    tracked = track(WAVES, imu=lambda t_s, sound: Telemetry(pitch_deg=0.3, roll_deg=0.0))
    assert tracked.imu_failed[80:].all() and tracked.share_within_bounds(5) > 0.97


def test_a_spike_in_the_gyro_is_no_knock():
    tracked = track(WAVES, 8, imu=lambda t_s, sound: replace(sound, yaw_rate_dps=90.0 * (t_s == 4)))
    assert not tracked.knocked.any()


def test_a_still_boats_unchanging_imu_is_sound():
    tracked = track(Run(), 10)
    assert not tracked.imu_failed.any() and (tracked.sigmas_deg < 0.25).all()


@dataclass
class Corner:
    """Two shores of a lake, which meet at right angles dead ahead."""

    range_m: float

    def waterline(self, camera):
        rays = camera.rays(np.mgrid[: camera.height, : camera.width][::-1].reshape(2, -1).T.astype(float))
        ahead, starboard, down = camera.level_from_camera(0.0, 0.0) @ rays.T
        logits = (down - (ahead + np.abs(starboard)) / self.range_m).reshape(camera.height, camera.width)
        return WaterlineFinder(camera, logits.shape)(logits.astype(np.float32))


@pytest.mark.parametrize("range_m", [20, 45, 90])
def test_the_corner_of_a_lake_is_not_taken_for_the_horizon(range_m):
    tracker, waterline = AttitudeTracker(CAMERA, Settings()), Corner(range_m).waterline(CAMERA)
    point = VanishingPoint(*waterline.pixels[waterline.pixels[:, 1].argmin()], 1.0)
    for t_s in np.arange(0, 10, 0.1):
        tracker.follow(t_s, Telemetry(pitch_deg=0.0, roll_deg=0.0), None)
        tracker.observe(waterline, CAMERA, point)
    miss = CAMERA.level_from_camera(0.0, 0.0) @ tracker.at_pitch(tracker.pitch_rad).level_from_camera.T
    assert abs(math.degrees(miss[2, 0])) < 0.1
    assert not tracker.knocked
