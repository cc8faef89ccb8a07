import cmath
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from canal import Canal, Shown, rig, scenery
from navassist import Assistant, Frame, InputError, Settings, Telemetry, Vessel
from navassist.chart import chart_memory
from navassist.estimation.odometry import Odometry
from navassist.geometry.reach import Reach
from navassist.mapping.shore_map import MAX_POINTS
from navassist.perception.percept import VanishingPoint
from navassist.settings import load_settings
from navassist.vessel import SMALL_BOAT
from ranged_loop import RAYS, Ranged, percept_of

UNDER_WAY = Telemetry(heading_deg=0, yaw_rate_dps=0, speed_mps=1.5, course_deg=0)
CANAL_M = 5 / np.maximum(np.abs(RAYS.imag), 1e-3)


def first_advice(canal, camera=None, vessel="otter", point=None, **settings):
    perception = Shown(canal.mask(rig()), point)
    return Assistant(camera or rig(), vessel, perception=perception, settings=Settings(**settings)).step(scenery(rig()))


@pytest.mark.parametrize("side", [-1, 1])
def test_one_picture_steers_toward_the_middle(side):
    advice = first_advice(Canal(port_m=5 - 2 * side, starboard_m=5 + 2 * side))
    assert advice.guidance == "bank"
    assert 5 < side * advice.steer_deg < 25
    assert advice.advised_speed_mps == 1.5


def test_without_metres_it_steers_at_the_point_and_advises_no_speed():
    advice = first_advice(Canal(), rig(height_m=None), point=VanishingPoint(400, 90, 1))
    assert advice.steer_deg == advice.channel_bearing_deg == pytest.approx(10.2, abs=0.3)
    assert advice.advised_speed_mps is None


def test_speed_falls_toward_a_wall_and_needs_a_vessel_unless_it_is_a_stop():
    speeds = [first_advice(Canal(end_m=end_m)).advised_speed_mps for end_m in (30, 4.5, 2.5)]
    assert speeds == [1.5, pytest.approx(Vessel.load("otter").stoppable_speed_mps(2.0), abs=0.1), 0]
    assert [first_advice(Canal(end_m=end_m), vessel=None).advised_speed_mps for end_m in (30, 2.5)] == [None, 0]


def test_something_too_near_to_range_is_a_stop():
    assert first_advice(Canal(boxes=((1.0, 1.2, -0.1, 0.1),))).advised_speed_mps == 0


@pytest.mark.parametrize(("closing_mps", "stops"), [(1.5, True), (0.3, False)])
def test_what_appears_close_ahead_stops_the_boat_unless_it_moves_along_like_a_reflection(closing_mps, stops):
    ranged, speeds = Ranged(), []
    for t_s in np.arange(0, 3.2, 0.1):
        islands_m = np.where((np.abs(RAYS.imag) < 0.3) & (t_s > 2), 4 - closing_mps * (t_s - 2), np.inf)
        speeds.append(ranged.step(t_s, percept_of(CANAL_M, islands_m=islands_m), UNDER_WAY).advised_speed_mps)
    assert min(speeds) == (0 if stops else 1.5)


@pytest.mark.parametrize(("way_mps", "speed_mps"), [(0, 0), (1.5, 1.5)])
def test_land_at_the_foot_of_the_picture_is_believed_unless_the_boat_has_just_run_up_to_it(way_mps, speed_mps):
    ranged, telemetry = Ranged(), replace(UNDER_WAY, speed_mps=way_mps)
    for t_s in np.arange(0, 3.3, 0.2):
        advice = ranged.step(t_s, percept_of(CANAL_M, blocked=(np.abs(RAYS.imag) < 0.2) & (t_s >= 2)), telemetry)
    assert advice.advised_speed_mps == speed_mps


def test_a_second_of_blindness_is_a_stop():
    assistant = Assistant(rig(), "otter", perception=Shown(Canal().mask(rig())))
    assistant.step(scenery(rig()))
    brief, long = (assistant.step(Frame(None, t_s)) for t_s in (0.5, 1.2))
    assert (brief.steer_deg, brief.advised_speed_mps) == (None, None)
    assert (long.steer_deg, long.advised_speed_mps) == (None, 0)
    assert assistant.step(scenery(rig(), 1.3)).advised_speed_mps == 1.5


def test_monitor_mode_measures_and_does_not_steer():
    advice = first_advice(Canal(), point=VanishingPoint(320, 90, 1), mode="monitor")
    assert (advice.guidance, advice.steer_deg, advice.advised_speed_mps) == ("none", None, None)
    assert advice.port_m == pytest.approx(4, rel=0.03)


@pytest.mark.parametrize("lane", ["middle", "port:0", "starboard:-2", "centre:3", "port:nan"])
def test_a_senseless_lane_is_refused(lane):
    with pytest.raises(InputError, match="--lane"):
        load_settings(lane=lane)


def remember(telemetry, steps):
    ranged = Ranged(mode="monitor")
    for step in range(steps):
        ranged.step(step / 4, percept_of(CANAL_M), telemetry)
    memory = chart_memory(ranged.assistant)
    return memory.shore_m[~memory.presumed]


def test_a_post_is_not_forgotten_behind_its_flickering_reflection():
    ranged, rng = Ranged(mode="monitor"), np.random.default_rng(0)
    for t_s in np.arange(0, 5, 0.2):
        post_m = 14 - 1.5 * t_s
        seen_m = post_m * (1 if t_s < 2 else rng.uniform(0.3, 0.8))
        ranged.step(t_s, percept_of(np.where(np.abs(RAYS.imag) < 0.03, seen_m, CANAL_M)), UNDER_WAY)
    assert np.abs(chart_memory(ranged.assistant).shore_m - post_m - 1).min() < 0.3


@pytest.mark.parametrize("speed_mps", [0.3, 1.5])
def test_the_bank_abeam_is_remembered_only_with_odometry(speed_mps):
    shore_m = remember(replace(UNDER_WAY, speed_mps=speed_mps), 135)
    abeam_m = shore_m[np.abs(shore_m.real) < 2]
    assert np.abs(abeam_m.imag) == pytest.approx(5, abs=0.1)
    assert np.diff(np.sort(abeam_m[abeam_m.imag > 0].real)).max() < 0.6
    assert remember(Telemetry(), 10).real.min() > 6


@pytest.mark.parametrize("speed_mps", [0, 1.5])
def test_the_memory_is_bounded(speed_mps):
    assert 60 < len(remember(Telemetry(heading_deg=0, speed_mps=speed_mps, course_deg=0), 400)) <= MAX_POINTS + 80


@given(st.floats(-20, 20), st.floats(0, 1))
def test_a_late_picture_is_placed_where_it_was_taken(rate_dps, latency_s):
    odometry = Odometry(SMALL_BOAT, latency_s)
    for step in range(20):
        heading_deg = rate_dps * step / 10
        motion = odometry.update(step / 10, Telemetry(None, None, heading_deg, rate_dps, None, None, 2.0, heading_deg))
    place_m, facing = motion.exposure.place_m, motion.exposure.bow
    turned_rad = math.radians(rate_dps) * latency_s
    assert cmath.phase(facing) == pytest.approx(-turned_rad, abs=1e-6)
    assert place_m == pytest.approx(cmath.rect(-2 * latency_s, -turned_rad / 2), abs=0.02)


@given(st.floats(-0.03, 0.03), st.floats(2, 15), st.floats(-0.8, 0.8))
def test_rays_cast_at_a_reach_end_on_its_banks(curvature, half_width_m, share):
    tangents = np.exp(1j * curvature * np.arange(-8, 65))
    centre_m = np.concatenate([[0], (tangents[1:] + tangents[:-1]) / 2]).cumsum()
    reach = Reach(centre_m - centre_m[8], tangents, np.full(len(tangents), half_width_m))
    eye_m = 1j * share * half_width_m
    _, sides, ranges_m, _ = reach.cast(eye_m, RAYS)
    hit = np.isfinite(ranges_m)
    assert hit.any()
    assert reach.locate(eye_m + RAYS[hit] * ranges_m[hit])[1] == pytest.approx(sides[hit] * half_width_m, abs=0.03)
