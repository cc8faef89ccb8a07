"""Real footage, replayed with only a field of view and a height. None of it has measured ranges."""

import math
import statistics
from dataclasses import replace
from functools import cache
from itertools import pairwise

import cv2
import numpy as np
import pytest

from cruise import ids
from navassist import Assistant, Camera, Settings, open_voyage
from navassist.perception.networks import load_networks
from navassist.vessel import Vessel
from navassist.voyages.replay import replay
from navassist.voyages.run_folder import Run
from navassist.voyages.survey import survey

TAMPERE = ("channel", "dock", "open")
FAR_SHORE = ("swans", "river-moored-boats", "wooded-shore.mp4", *TAMPERE)
# Those that carry no times. Tampere's rate is a guess, from how fast its banks go by.
FPS = {"swans": 2.9, **dict.fromkeys(TAMPERE, 1.0)}


@pytest.fixture(scope="module")
def replayed(real_data, tmp_path_factory):
    @cache
    def run(name):
        folder, source = tmp_path_factory.mktemp("real"), real_data / "voyages" / name
        if name in TAMPERE:
            (source := folder / name).mkdir()
            for path in (real_data / "water" / "tampere" / "train" / "images").glob(f"{name}_*"):
                (source / path.name).symlink_to(path)
        camera = Camera(hfov_deg=110 if name in TAMPERE else 72, height_m=1.0)
        voyage = open_voyage(source, fps=FPS.get(name))
        replay(voyage, folder / "run", camera, Settings(), source=source, vessel=Vessel.load("otter"), device="cpu")
        advice = list(Run(folder / "run").advice())
        usual_deg = statistics.median(each.camera_pitch_deg or 0 for each in advice)
        assert Run(folder / "run").learnt_camera.pitch_deg == pytest.approx(usual_deg, abs=1.5)
        return advice

    return run


@pytest.mark.parametrize("name", FAR_SHORE)
def test_a_voyage_with_far_shore_has_metres_and_steady_advice(replayed, name):
    advice = replayed(name)
    assert statistics.mean(each.clearance_min_m is not None and "no_metres" not in ids(each) for each in advice) >= 0.9
    assert statistics.mean("calibrating" in ids(each) for each in advice) < 0.2
    assert sum(a.status != b.status for a, b in pairwise(advice)) < 4 * advice[-1].t_s / 60
    assert not any("bad_mounting" in ids(each) for each in advice)


def test_steering_seldom_jumps_and_only_to_cut_a_turn_toward_near_shore(replayed):
    pairs = [pair for name in FAR_SHORE for pair in pairwise(replayed(name))]
    jumps = [(a, b) for a, b in pairs if None not in (a.steer_deg, b.steer_deg) and abs(a.steer_deg - b.steer_deg) > 10]
    assert len(jumps) < 0.01 * len(pairs)
    assert all(abs(after.steer_deg) < abs(before.steer_deg) and after.clearance_m < 4 for before, after in jumps)


def test_a_voyage_along_a_wall_is_not_ok(replayed):
    assert {each.status for each in replayed("flow-scene2.gif")} == {"degraded"}


@pytest.mark.parametrize("name", ["swans", "wooded-shore.mp4"])
def test_a_lake_has_no_lane(replayed, name):
    assert {each.steer_deg for each in replayed(name)} == {None}


def test_one_boats_voyages_agree_on_its_pitch(replayed):
    pitches_deg = [statistics.median(each.camera_pitch_deg or 0 for each in replayed(name)) for name in TAMPERE]
    assert max(pitches_deg) - min(pitches_deg) < 2


def test_neither_the_own_bow_nor_a_bowed_horizon_is_shore(replayed):
    offshore = replayed("open")[50:170]
    assert not any(alert.priority != "caution" for each in offshore for alert in each.alerts)
    assert statistics.mean((each.clearance_m or math.inf) > 15 for each in offshore) > 0.85


def test_the_pontoon_is_seen_close_ahead(replayed):
    assert replayed("dock")[140].clearance_min_m < 6 and replayed("dock")[140].clearance_m < 8


def test_the_waves_follow_the_real_imu(replayed, real_data):
    """Its roll has the other sign, and a dead band that only the last waves pass."""
    felt_deg = -np.degrees(np.loadtxt(real_data / "voyages" / "swans-imu.tsv", skiprows=1)[-45:, 0])
    seen_deg = np.array([each.camera_roll_deg for each in replayed("swans")[-45:]])
    assert np.corrcoef(felt_deg, seen_deg)[0, 1] > 0.7 and seen_deg.std() == pytest.approx(felt_deg.std(), rel=0.4)


def test_a_clip_that_is_tilted_and_rolled_gives_that_tilt_and_the_same_clearance(real_data):
    moments, networks = list(open_voyage(real_data / "voyages" / "swans", fps=2.9))[:70], load_networks("fast", "cpu")
    wide, narrow = (Camera(width=640, height=480, hfov_deg=hfov_deg, height_m=1.0) for hfov_deg in (72, 56))

    def figures(pitch_deg, roll_deg):
        turned = narrow.model_copy(update={"pitch_deg": pitch_deg, "roll_deg": roll_deg}).level_from_camera()
        warp = narrow.matrix @ turned.T @ wide.level_from_camera(pitch_rad=0) @ np.linalg.inv(wide.matrix)
        clip = [
            replace(each, frame=replace(each.frame, image=cv2.warpPerspective(each.frame.image, warp, (640, 480))))
            for each in moments
        ]
        assistant = Assistant(survey(clip, 24, narrow, networks), "otter", perception=networks)
        advice = [assistant.step(each.frame) for each in clip]
        return np.array([(each.camera_pitch_deg, each.camera_roll_deg, each.clearance_m) for each in advice], float)

    level, tilted = figures(0, 0), figures(5, 4)
    assert np.median(tilted - level, axis=0)[:2] == pytest.approx((5, 4), abs=0.4)
    assert np.nanmedian(np.abs(tilted / level - 1)[:, 2]) < 0.15
