import cmath
import math
from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import assume, given
from hypothesis import strategies as st

from canal import Canal
from cruise import FRAME_S, SMALL, cruise, ids
from navassist import Telemetry, Vessel
from navassist.geometry.hull import Outline

LAUNCH, OTTER = Vessel.load("launch"), Vessel.load("otter")
PLACES = st.builds(complex, st.floats(-20, 20), st.floats(-20, 20))
# It leaves the picture 2 m ahead of the camera, which is 1 m ahead of the hull's centre.
POST = Canal(30, 30, boxes=((5.0, 5.4, 1.54, 1.94),))
WALL = Canal(30, 30, end_m=12)


@given(PLACES)
def test_the_gap_to_a_place_is_its_distance_from_the_hull(place_m):
    gap_m = Outline(LAUNCH.outline_m).gaps_m(np.array([place_m]))[0]
    expected_m = shapely.Polygon(LAUNCH.outline_m).distance(shapely.Point(place_m.real, place_m.imag))
    assert abs(gap_m) == pytest.approx(expected_m, abs=1e-6)


@given(st.floats(-math.pi, math.pi), st.floats(6, 20), st.floats(-5, 5))
def test_a_hull_that_slides_its_run_just_touches(direction_rad, along_m, across_m):
    outline, direction = Outline(LAUNCH.outline_m), cmath.rect(1, direction_rad)
    place_m = direction * complex(along_m, across_m)
    run_m = outline.runs_m(np.array([place_m]), direction, 0.0)[0]
    # As the hull sees it, the place comes down this line.
    path = shapely.LineString([(each.real, each.imag) for each in (place_m, place_m - 30 * direction)])
    hull = shapely.Polygon([(corner.real, corner.imag) for corner in outline.corners_m])
    grazes = path.intersects(hull.buffer(1e-6)) and not path.intersects(hull.buffer(-1e-6))
    assume(not grazes)
    crossing = path.intersection(hull)
    assert run_m == (math.inf if crossing.is_empty else pytest.approx(crossing.distance(shapely.Point(path.coords[0]))))


SOURCES = {
    "everything": lambda telemetry: telemetry,
    "position and heading": lambda each: replace(each, speed_mps=None, course_deg=None, yaw_rate_dps=None),
    "velocity and heading": lambda each: replace(each, latitude_deg=None, longitude_deg=None),
    "stated speed and gyro": lambda each: Telemetry(yaw_rate_dps=0.0, pitch_deg=0.0, roll_deg=0.0),
}


@pytest.mark.parametrize("source", SOURCES)
def test_a_post_that_has_left_the_picture_is_still_abeam(source):
    stated = {"stated_speed_mps": 1.0} if source.startswith("stated") else {}
    _, advice = cruise(POST, 6, sense=SOURCES[source], mode="monitor", **stated)
    assert advice[-1].clearance_m == pytest.approx(1.0, abs=0.08)
    assert advice[-1].clearance_min_m < (0.4 if stated else 0.95)
    assert stated or advice[-1].clearance_min_m > 0.55


def test_the_bound_widens_as_the_memory_ages():
    _, advice = cruise(POST, 7, mode="monitor")
    early, late = (advice[round(t_s / FRAME_S)] for t_s in (5.4, 7))
    assert late.clearance_m == pytest.approx(early.clearance_m, abs=0.01)
    assert late.clearance_min_m < early.clearance_min_m - 0.02


def test_the_bound_holds_for_a_camera_that_is_lower_than_its_file_says():
    def bound_m(sigma_m):
        camera = SMALL.model_copy(update={"height_m": 1.15, "height_sigma_m": sigma_m})
        return cruise(Canal(30, 30, end_m=4), 0, camera=camera)[1][0].clearance_min_m

    assert bound_m(0.1) < 4 < bound_m(0.0)


def test_with_no_motion_source_only_the_present_view_counts():
    assert cruise(POST, 6, sense=lambda _: None)[1][-1].clearance_m > 20
    last = cruise(WALL, 7, sense=lambda _: None, mode="monitor")[1][-1]
    assert last.unseen == ("port", "starboard", "astern")
    assert (last.clearance_m, last.closing_speed_mps, last.time_to_contact_s) == pytest.approx((5, 1, 5), rel=0.08)


def test_a_quay_alongside_at_the_start_is_presumed_but_stays_unseen():
    first = cruise(Canal(starboard_m=1.0), 0, speed_mps=0)[1][0]
    assert first.clearance_m == pytest.approx(0.46, abs=0.05)
    assert first.clearance_min_m < 0.46
    assert "starboard" in first.unseen


def test_sides_are_seen_once_the_boat_has_run_its_length():
    _, advice = cruise(Canal(), 5)
    assert (advice[0].unseen, advice[-1].unseen) == (("port", "starboard", "astern"), ())
    assert not any(each.alerts for each in advice)


def test_going_astern_into_unseen_water_warns_and_allows_no_speed():
    last = cruise(Canal(), 1, speed_mps=-0.5, mode="monitor")[1][-1]
    assert [(alert.id, alert.priority) for alert in last.alerts] == [("unseen_water", "warning")]
    assert last.max_speed_mps == 0


@pytest.mark.parametrize("sense", [lambda telemetry: telemetry, lambda _: None])
def test_a_wall_is_warned_of_while_the_boat_can_stop(sense):
    _, advice = cruise(WALL, 6.6, speed_mps=1.5, sense=sense, mode="monitor")
    warned = next(each for each in advice if "collision" in ids(each))
    assert OTTER.stopping_m(1.5) + 1 < 12 - 1.5 * warned.t_s < 8
    assert (warned.alerts[0].priority, advice[-1].alerts[0].priority) == ("warning", "alarm")
    for each in advice[8:]:
        assert each.time_to_contact_s == pytest.approx(8 - each.t_s, rel=0.15)
        assert 0.7 < OTTER.stopping_m(each.max_speed_mps) / (12 - 1.5 * each.t_s) < 1


def test_closing_speed_is_the_part_toward_the_bank():
    last = cruise(Canal(starboard_m=4, heading_deg=20), 4, mode="monitor")[1][-1]
    assert last.closing_speed_mps == pytest.approx(math.sin(math.radians(20)), abs=0.08)


def test_without_a_vessel_there_is_no_clearance_and_alerts_go_by_the_camera():
    _, advice = cruise(WALL, 9.6, vessel=None, mode="monitor")
    last = advice[-1]
    assert (last.clearance_m, last.clearance_min_m, last.unseen, last.max_speed_mps) == (None,) * 4
    assert "shore_near" in ids(last) - ids(advice[40])


def test_open_water_has_a_bound_but_no_clearance():
    advice = cruise(Canal(1e5, 1e5), 16, speed_mps=1.5)[1]
    assert {each.clearance_m for each in advice} == {None}
    # A shore may lie just outside the wedge of water that has been seen, which widens as the boat goes on.
    assert advice[0].clearance_min_m == 6
    assert 9 < advice[-1].clearance_min_m < 24 * math.sin(math.radians(36))


def test_the_surroundings_give_each_bearing_its_shore_and_leave_the_rest_unknown():
    around = cruise(Canal(4, 6, end_m=20), 8, mode="monitor")[0].surroundings()
    for sector, true_m in ((0, 13), (18, 6), (54, 4)):
        assert 0.75 * true_m < around.shore_m[sector] < true_m
    assert around.shore_m[36] == math.inf
    assert around.seen_m[36] < 8
