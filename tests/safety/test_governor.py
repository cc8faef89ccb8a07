"""The governor's rules, as docs/safety.md states them, over random voyages with random faults."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from canal import Canal, Shown, advise, rig, scenery
from cruise import ids
from navassist import Assistant, Frame, Telemetry, Vessel
from ranged_loop import RAYS, Ranged, percept_of, sail

OTTER = Vessel.load("otter")
AT_REST = Telemetry(heading_deg=0.0, yaw_rate_dps=0.0, speed_mps=0.0, course_deg=0.0)


def random_voyage(seed):
    """A short canal with a corner or a dead end, things in it, a current, and sensors and a camera that fail."""
    rng = np.random.default_rng(seed)
    end_m, width_m = rng.uniform(22, 35), rng.uniform(7, 14)
    corner = [[rng.choice([-40, 40]), end_m + rng.uniform(0, 30)]] * int(rng.random() < 0.4)
    faults = [
        {
            "sensor": sensor,
            "kind": str(rng.choice(["dropped", "frozen"])),
            "at_s": rng.uniform(3, 20),
            "for_s": rng.uniform(1, 9),
        }
        for sensor in ("gnss", "imu")
        if rng.random() < 0.3
    ]
    changes = {
        "waterway": {"centreline_m": [[0, 0], [0, end_m], *corner], "width_m": width_m, "end": "dead_end"},
        "obstacles": [{"kind": "post", "at_m": rng.uniform(14, 20), "offset_m": rng.uniform(-2, 2)}] * rng.integers(2),
        "start": {"offset_m": rng.uniform(-1.5, 1.5), "heading_error_deg": rng.uniform(-20, 20)},
        "vessel": str(rng.choice(["otter", "blueboat"])),
        "speed_mps": rng.uniform(0.8, 2.2),
        "current_mps": rng.uniform(-0.3, 0.3, 2).tolist(),
        "faults": [{"sensor": "camera"}, *faults],
        "settings.mode": "berth" if rng.random() < 0.2 else "channel",
        "duration_s": 28,
    }
    blind_s = rng.uniform(5, 40) + np.array([0, rng.uniform(0.2, 15)])
    return sail("straight", json_ready(changes), seed=seed, blind_s=blind_s, telemetry=seed % 5 > 0)[1]


def json_ready(value):
    if isinstance(value, dict):
        return {key: json_ready(each) for key, each in value.items()}
    return [json_ready(each) for each in value] if isinstance(value, list) else np.asarray(value).item()


@pytest.fixture(scope="module")
def voyages():
    return [random_voyage(seed) for seed in range(20)]


@pytest.fixture
def advice(voyages):
    return [advice for frames in voyages for _, advice in frames]


def must_stop(advice):
    return any(each.id == "way_blocked" or (each.id, each.priority) == ("collision", "alarm") for each in advice.alerts)


def test_the_speed_is_zero_during_an_alarm_or_a_blocked_way(advice):
    assert {each.advised_speed_mps for each in advice if must_stop(each)} == {0}
    assert sum(map(must_stop, advice)) > 200


def test_the_speed_is_never_above_the_stopping_speed(advice):
    speeds = [(each.advised_speed_mps, each.max_speed_mps) for each in advice if each.advised_speed_mps]
    assert all(advised <= most for advised, most in speeds)
    assert any(advised == most for advised, most in speeds)


def test_a_stop_is_lifted_only_with_ranges_in_sight(voyages):
    lifted = 0
    for frames in voyages:
        for (_, before), (_, after) in pairwise(frames):
            if before.advised_speed_mps == 0 and after.advised_speed_mps != 0 and after.mode == "channel":
                lifted += 1
                assert after.advised_speed_mps > 0 and after.status != "blind"
                assert not ids(after) & {"no_metres", "wall_fills_view"}
    assert lifted > 3


def test_steering_changes_no_faster_than_a_person_can_follow_unless_shore_is_near(voyages):
    changes_deg = [
        abs(after.steer_deg - before.steer_deg)
        for frames in voyages
        for (_, before), (truth, after) in pairwise(frames)
        if None not in (before.steer_deg, after.steer_deg) and truth.clearance_m > 3 and not after.alerts
    ]
    assert max(changes_deg) == pytest.approx(9)


def test_ok_means_that_it_ranges_and_blind_means_no_steering(advice):
    assert not any("no_metres" in ids(each) or each.clearance_min_m is None for each in advice if each.status == "ok")
    assert {(each.steer_deg, "no_metres" in ids(each)) for each in advice if each.status == "blind"} == {(None, True)}


def test_the_bound_holds_or_is_null_when_blind_and_drifting_too(voyages):
    bounds = [(advice.clearance_min_m, truth.clearance_m, advice.status) for each in voyages for truth, advice in each]
    assert np.mean([bound <= true for bound, true, _ in bounds if bound is not None]) > 0.995
    blind = [bound <= true for bound, true, status in bounds if bound is not None and status == "blind"]
    assert len(blind) > 50 and np.mean(blind) > 0.99


@pytest.mark.parametrize("telemetry", [True, False])
def test_it_stops_at_a_dead_end_and_does_not_turn_round(telemetry):
    run, frames = sail("dead-end-unaided", {"duration_s": 30}, telemetry=telemetry)
    assert run["least_clearance_m"] > 1 and run["final_speed_mps"] < 0.1
    assert abs(frames[-1][0].heading_error_deg) < 15


@pytest.mark.parametrize("telemetry", [True, False])
def test_a_stop_holds_while_the_boat_closes_on_the_wall_until_it_has_backed_off(telemetry):
    ranged, advice = Ranged(), []
    for t_s in np.arange(0, 30, 0.2):
        speed_mps, wall_m = (0.4, 5 - 0.4 * t_s) if t_s < 11 else (0.4, 0.6 + 0.4 * (t_s - 11))
        sensed = replace(AT_REST, speed_mps=speed_mps, course_deg=0.0 if t_s < 11 else 180.0) if telemetry else None
        advice.append((wall_m, ranged.step(t_s, percept_of(wall_m / RAYS.real), sensed)))
    held = [each for wall_m, each in advice if wall_m < 2.6]
    assert {(each.advised_speed_mps, "way_blocked" in ids(each)) for each in held} == {(0, True)}
    assert "way_blocked" not in ids(advice[-1][1])


def test_a_stop_for_a_buoy_under_the_bow_is_not_lifted_by_time():
    ranged, water_m = Ranged(), 40 / RAYS.real
    for t_s in np.arange(0, 200, 0.5):
        buoy_m = max(8 - 0.5 * t_s, 1.0)
        islands_m = np.where((np.abs(RAYS.imag) < 0.2 / buoy_m) & (buoy_m > 1.9), buoy_m, np.inf)
        last = ranged.step(t_s, percept_of(water_m, islands_m=islands_m), replace(AT_REST, speed_mps=0.5 * (t_s < 14)))
    assert last.advised_speed_mps == 0


def test_a_lens_that_is_covered_at_a_wall_is_blind():
    ranged = Ranged()
    for t_s in np.arange(0, 9, 0.2):
        last = ranged.step(t_s, percept_of((5 - 0.4 * t_s) / RAYS.real), replace(AT_REST, speed_mps=0.4))
    assert (last.status, "wall_fills_view" in ids(last)) == ("degraded", True)
    for mode in ("channel", "berth"):
        ranged.assistant.set_mode(mode)
        covered = ranged.assistant.step(Frame(np.full((80, 160, 3), 60, np.uint8), 9.0), AT_REST)
        assert (covered.status, covered.alerts[0].id, covered.advised_speed_mps) == ("blind", "covered", 0)


@pytest.mark.parametrize("side", [-1, 1])
def test_it_does_not_steer_toward_shore_within_the_stopping_distance(side):
    def steer_deg(bank_m):
        ranges_m = np.where(side * RAYS.imag > 0, bank_m, 30) / np.abs(RAYS.imag)
        percept = percept_of(ranges_m, bearing_rad=side * math.radians(30))
        return side * Ranged(steering="point").step(0.0, percept, replace(AT_REST, speed_mps=1.5)).steer_deg

    assert steer_deg(6) == pytest.approx(30, abs=1)
    allowed_deg = steer_deg(1.8)
    assert 0 <= OTTER.stopping_m(1.5) * math.sin(math.radians(allowed_deg)) < 1.8 - OTTER.half_beam_m


@pytest.mark.parametrize(
    ("camera", "status"),
    [(rig(height_m=None), "ok"), (rig(pitch_deg=None), "degraded"), (rig(hfov_deg=None), "degraded")],
    ids=["no height", "no pitch", "no field of view"],
)
def test_without_ranges_it_says_so_and_is_degraded_if_they_were_expected(camera, status):
    wall = Canal(500, 500, end_m=6).mask(rig())
    advice = advise(camera, wall)
    assert (advice.ahead_m, advice.status, ids(advice)) == (None, status, {"no_metres"})


def test_a_picture_of_nothing_but_water_stops_the_boat():
    shown = Shown(Canal().mask(rig()))
    assistant = Assistant(rig(), "otter", perception=shown)
    assistant.step(scenery(rig()))
    shown.mask = np.ones_like(shown.mask)
    last = assistant.step(scenery(rig(), 1.5))
    assert (last.status, last.advised_speed_mps, "no_metres" in ids(last)) == ("degraded", 0, True)
