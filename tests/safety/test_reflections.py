"""Land that the network finds in reflections, against things that are really there."""

import numpy as np
import pytest

from cruise import ids
from navassist import Telemetry, Vessel
from ranged_loop import RAYS, Ranged, percept_of

UNDER_WAY = Telemetry(heading_deg=0.0, yaw_rate_dps=0.0, pitch_deg=0.0, roll_deg=0.0, speed_mps=1.5, course_deg=0.0)
AHEAD = np.abs(RAYS.imag) < 0.06
SAFE_M = Vessel.load("otter").stopping_m(1.5) + 1.5


def watch(percept_at, seconds):
    ranged = Ranged(mode="monitor")
    return [ranged.step(t_s, percept_at(t_s), UNDER_WAY) for t_s in np.arange(0, seconds, 0.1)]


def lake(t_s, island_m=np.inf, end_m=50, **more):
    return percept_of((end_m - 1.5 * t_s) / RAYS.real, islands_m=np.where(AHEAD, island_m, np.inf), **more)


@pytest.mark.parametrize("seed", range(4))
def test_a_ragged_patch_that_keeps_ahead_of_the_boat_raises_no_alert(seed):
    rng = np.random.default_rng(seed)
    advice = watch(lambda t_s: lake(t_s, rng.uniform(2.5, 6)), 12)
    assert not any(ids(each) - {"mist"} for each in advice)
    assert min(each.clearance_m or np.inf for each in advice) > 25


def test_a_buoy_that_is_missed_in_a_quarter_of_the_frames_is_warned_of_in_time():
    advice = watch(lambda t_s: lake(t_s, 14 - 1.5 * t_s if round(10 * t_s) % 4 else np.inf), 8)
    first = next(each for each in advice if "collision" in ids(each))
    assert 14 - 1.5 * first.t_s > SAFE_M
    assert advice[-1].clearance_m == pytest.approx(14 - 0.15 * 79, abs=0.2)


def test_a_detection_in_half_of_the_frames_is_warned_of_though_the_water_shows_nothing():
    advice = watch(lambda t_s: lake(t_s, feet_m=[14 - 1.5 * t_s] * (round(10 * t_s) % 2)), 9)
    assert 14 - 1.5 * next(each.t_s for each in advice if "collision" in ids(each)) > SAFE_M
    assert advice[-1].clearance_m == pytest.approx(14 - 0.15 * 89, abs=0.2)


def test_a_bulge_in_two_frames_is_not_remembered_as_part_of_the_quay():
    def percept_at(t_s):
        bulge = (RAYS.imag > 0.5) * 0.4 * (2.95 < t_s < 3.15)
        return percept_of(np.where(RAYS.imag > 0, 2 - bulge, 8) / np.abs(RAYS.imag))

    gaps_m = [each.clearance_m for each in watch(percept_at, 7)[40:]]
    assert gaps_m == pytest.approx([2 - 0.54] * len(gaps_m), abs=0.05)


def test_what_the_hull_sails_through_is_forgotten():
    advice = watch(lambda t_s: lake(t_s, 10 - 1.5 * t_s if t_s < 5.5 else np.inf), 8)
    assert advice[62].clearance_m < 1
    assert advice[-1].clearance_m > 25


def test_a_wall_that_rushes_up_between_few_frames_is_still_warned_of_without_telemetry():
    ranged = Ranged(mode="monitor", alert_range_m=4)
    for frame in range(9):
        advice = ranged.step(frame / 3, percept_of((12 - 1.2 * frame) / RAYS.real))
    assert "shore_near" in ids(advice)
    assert advice.clearance_m == pytest.approx(2.4, abs=0.1)


def test_the_range_ahead_is_to_an_island_only_if_it_comes_nearer():
    assert watch(lambda t_s: lake(t_s, 9 - 1.5 * t_s), 2.95)[-1].ahead_m == pytest.approx(9 - 1.5 * 2.9, rel=0.02)
    assert {each.ahead_m for each in watch(lambda t_s: lake(t_s, 4), 3)[10:]} == {None}


def test_the_range_ahead_looks_past_a_passing_patch():
    advice = watch(lambda t_s: lake(t_s, 4 if 1.95 < t_s < 2.15 else np.inf, end_m=14), 2.15)
    assert advice[-1].ahead_m == pytest.approx(14 - 1.5 * 2.1, rel=0.02)


def test_a_post_whose_foot_is_never_found_still_bounds_the_clearance_as_it_passes():
    rng = np.random.default_rng(0)

    def percept_at(t_s):
        post_m = complex(10 - 1.5 * t_s, 1.2)
        return lake(t_s, feet_m=[post_m * rng.uniform(0.5, 1.6)] * bool(abs(np.angle(post_m)) < 0.6))

    assert max(each.clearance_min_m for each in watch(percept_at, 7.5)[66:]) < 1.2 - 0.54


def test_a_new_post_is_warned_of_though_every_other_frame_is_lost():
    def percept_at(t_s):
        post_m = np.where(AHEAD & (t_s > 2), 14 - 1.5 * t_s, np.inf)
        return None if round(10 * t_s) % 2 else percept_of(np.minimum(post_m, (60 - 1.5 * t_s) / RAYS.real))

    for advice in watch(percept_at, 7)[-2:]:
        assert "collision" in ids(advice)
        assert advice.clearance_m == pytest.approx(3.7, abs=0.2)
