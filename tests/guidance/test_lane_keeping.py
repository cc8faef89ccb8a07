import math

import pytest

from ranged_loop import sail


@pytest.mark.parametrize(("vessel", "width_m"), [("otter", 12), ("blueboat", 7), ("launch", 20)])
def test_settles_on_the_centre_of_a_straight_canal(vessel, width_m):
    run, _ = sail("straight", {"vessel": vessel, "waterway.width_m": width_m})
    assert not run["contact"]
    assert run["settle_s"] < 25
    assert run["cross_track_m"]["rms"] < 0.15
    assert run["heading_deg"]["rms"] < 0.8
    assert run["bearing_deg"]["rms"] < 0.45  # The point alone is half a degree out.


@pytest.mark.parametrize("telemetry", [True, False])
def test_crabs_against_a_cross_current(telemetry):
    run, _ = sail("cross-current", telemetry=telemetry)
    assert run["heading_deg"]["bias"] == pytest.approx(-math.degrees(math.asin(0.3 / 1.5)), abs=1)
    assert run["cross_track_m"]["rms"] < 0.3


def test_without_telemetry_it_is_the_integral_action_that_finds_the_set():
    run, _ = sail("cross-current", {"settings.set_noise_mps": 0}, telemetry=False)
    assert run["cross_track_m"]["bias"] > 1


def test_the_point_alone_is_set_onto_the_bank():
    run, _ = sail("cross-current", {"settings.steering": "point"})
    assert run["contact"]


@pytest.mark.parametrize("point", [True, False])
@pytest.mark.parametrize("name", ["bend", "s-bend"])
def test_holds_the_lane_through_bends(name, point):
    run, frames = sail(name, {"duration_s": 60}, point=point)
    assert run["cross_track_m"]["rms"] < 0.4
    assert frames[-1][1].guidance == ("channel" if point else "bank")


@pytest.mark.parametrize(("lane", "east_m"), [("starboard", 3.0), ("port:2.5", -3.5)])
def test_keeps_to_the_chosen_lane(lane, east_m):
    run, frames = sail("straight", {"settings.lane": lane})
    assert frames[-1][0].east_m == pytest.approx(east_m, abs=0.3)
    assert run["cross_track_m"]["rms"] < 0.3


@pytest.mark.parametrize(("vessel", "width_m", "current"), [("otter", 10, 0.3), ("launch", 12, 0), ("blueboat", 25, 0)])
def test_stops_short_of_a_dead_end(vessel, width_m, current):
    changes = {"vessel": vessel, "waterway.width_m": width_m, "current_mps": [0, current], "duration_s": 60}
    run, frames = sail("dead-end", changes)
    assert run["final_speed_mps"] < 0.1
    assert run["least_clearance_m"] > 1
    assert run["distance_m"] > 50
    assert [alert.id for alert in frames[-1][1].alerts] == ["way_blocked"]


@pytest.mark.parametrize("vessel", ["otter", "launch"])
def test_gives_way_to_a_post_in_the_lane_and_comes_back(vessel):
    run, frames = sail("straight", {"vessel": vessel, "start": {}, "obstacles": [{"kind": "post", "at_m": 35}]})
    assert run["least_clearance_m"] > 0.5
    assert run["distance_m"] > 60
    assert abs(frames[-1][0].cross_track_m) < 0.3


def test_stops_for_a_gap_that_is_narrower_than_the_boat():
    piers = [{"kind": "bridge", "at_m": 40, "piers_m": [-3, 0, 3]}]
    run, _ = sail("straight", {"vessel": "launch", "start": {}, "obstacles": piers})
    assert not run["contact"]
    assert run["final_speed_mps"] < 0.1


def test_passing_wrong_patches_neither_turn_nor_slow_the_boat():
    run, frames = sail("straight", {"start": {}}, wrong_patches=True)
    assert run["heading_deg"]["rms"] < 0.8
    assert min(said.advised_speed_mps for _, said in frames) == 1.5


def test_runs_straight_past_side_channels():
    run, _ = sail("junction", {"duration_s": 60})
    assert run["cross_track_m"]["p95"] < 0.6
