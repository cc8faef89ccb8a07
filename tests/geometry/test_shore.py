"""Distances from exact masks of known canals, which must be right within 3 %."""

import math

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from canal import Canal, Shown, advise, rig, scenery
from navassist import Assistant, Telemetry


def assert_banks(advice, canal):
    assert (advice.port_m, advice.starboard_m) == pytest.approx((canal.port_m, canal.starboard_m), rel=0.03)


def shore_of(canal, camera=None):
    camera = camera or rig()
    assistant = Assistant(camera, perception=Shown(canal.mask(camera)))
    assistant.step(scenery(camera))
    return assistant.shore


@settings(max_examples=60)
@given(
    camera=st.builds(
        rig,
        height_m=st.floats(0.35, 3),
        pitch_deg=st.floats(0, 14),
        roll_deg=st.floats(-10, 10),
        yaw_deg=st.floats(-8, 8),
        hfov_deg=st.floats(65, 110),
    ),
    canal=st.builds(Canal, st.floats(1, 10), st.floats(1, 10), st.floats(-18, 18)),
)
def test_both_banks_of_a_straight_canal(camera, canal):
    assert_banks(advise(camera, canal.mask(camera)), canal)


@pytest.mark.parametrize(
    "changes",
    [
        dict(width=320, height=160),
        dict(width=640, height=480),
        dict(width=1920, height=1080),
        dict(hfov_deg=90, distortion=[-0.28, 0.07, 0.001, -0.001]),
        dict(distortion=[0.1, 0.01, 0, 0, 0.002]),
        dict(roll_deg=180),
        dict(width=360, height=640, hfov_deg=50, roll_deg=90),
        dict(width=360, height=640, hfov_deg=50, roll_deg=-87),
        dict(pitch_deg=25, height_m=2.5),
    ],
    ids=str,
)
def test_lenses_sizes_and_mountings(changes):
    camera, canal = rig(**changes), Canal(3, 5, heading_deg=12)
    advice = advise(camera, canal.mask(camera))
    assert_banks(advice, canal)
    assert advice.ahead_m == pytest.approx(5 / math.sin(math.radians(12)), rel=0.03)


def test_the_hulls_attitude_comes_from_telemetry():
    camera, canal = rig(yaw_deg=10), Canal(heading_deg=-10)
    mask = canal.mask(camera, hull_pitch_deg=3, hull_roll_deg=-4)
    assert_banks(advise(camera, mask, Telemetry(pitch_deg=3, roll_deg=-4)), canal)
    assert advise(camera, mask).port_m != pytest.approx(canal.port_m, rel=0.1)


def test_a_late_picture_is_projected_with_the_attitude_of_its_own_moment():
    camera, canal = rig(latency_s=0.15), Canal()
    assistant = Assistant(camera, perception=Shown(canal.mask(camera, hull_roll_deg=2.5)))
    advice = [assistant.step(scenery(camera, i / 10), Telemetry(pitch_deg=0, roll_deg=i)) for i in range(5)]
    assert_banks(advice[-1], canal)


@pytest.mark.parametrize("starboard_m", [0.3, 0.8])
def test_a_bank_that_leaves_by_the_bottom_of_the_frame(starboard_m):
    canal = Canal(5, starboard_m)
    mask = canal.mask(rig())
    assert not mask[-1, -1]
    assert_banks(advise(rig(), mask), canal)


@pytest.mark.parametrize("radius_m", [30, -35, 60, -100, 250])
@pytest.mark.parametrize("into_bend_deg", [0, 8])
def test_bends(radius_m, into_bend_deg):
    heading_deg = math.copysign(into_bend_deg, radius_m)
    shore = shore_of(Canal(4, 5, heading_deg, radius_m))
    for bank, across_m in ((shore.port, -4), (shore.starboard, 5)):
        assert bank.distance.value_m == pytest.approx(abs(across_m), rel=0.03)
        assert bank.curvature_per_m == pytest.approx(1 / (radius_m - across_m), rel=0.2)
        assert math.degrees(bank.direction_rad) == pytest.approx(-heading_deg, abs=2)


def test_a_bend_further_on_does_not_move_the_banks_abeam():
    canal = Canal(radius_m=50, bend_from_m=30)
    assert_banks(advise(rig(), canal.mask(rig())), canal)


@pytest.mark.parametrize("box", [(8, 8.3, 3, 3.3), (9, 15, 4, 6), (16, 22, 4, 6), (6, 10, -4, -2.8)])
def test_a_post_or_a_moored_boat_does_not_drag_the_bank(box):
    canal = Canal(boxes=(box,))
    assert_banks(advise(rig(), canal.mask(rig())), canal)


def test_a_post_dead_ahead_is_the_shore_ahead():
    assert advise(rig(), Canal(boxes=((7, 7.2, -0.1, 0.1),)).mask(rig())).ahead_m == pytest.approx(7, rel=0.03)


@pytest.mark.parametrize("heading_deg", [0, 10, -20])
def test_a_wall_across_the_bow_is_no_bank(heading_deg):
    advice = advise(rig(), Canal(500, 500, heading_deg, end_m=9).mask(rig()))
    assert (advice.port_m, advice.starboard_m) == (None, None)
    assert advice.ahead_m == pytest.approx(9 / math.cos(math.radians(heading_deg)), rel=0.03)


def test_a_dead_end_has_two_banks_and_a_wall():
    canal = Canal(3, 4, end_m=16)
    advice = advise(rig(), canal.mask(rig()))
    assert_banks(advice, canal)
    assert advice.ahead_m == pytest.approx(16, rel=0.03)


@pytest.mark.parametrize("heading_deg", [40, 55])
def test_a_bank_out_of_view_is_unknown(heading_deg):
    advice = advise(rig(), Canal(heading_deg=heading_deg).mask(rig()))
    assert advice.port_m is None
    assert advice.starboard_m == pytest.approx(6, rel=0.03)


def test_the_horizon_is_unknown_not_far():
    assert advise(rig(), Canal().mask(rig())).ahead_m is None
    shore = shore_of(Canal(1e6, 1e6), rig(roll_deg=3))
    assert (shore.port, shore.starboard, shore.ahead) == (None, None, None)
    assert shore.geometry.is_empty


def test_water_beyond_something_that_fills_the_bottom_is_not_the_range_ahead():
    mask = Canal(end_m=20).mask(rig())
    mask[270:, 250:400] = False
    advice = advise(rig(), mask)
    assert (advice.ahead_m, advice.status) == (None, "degraded")


def test_the_shore_is_shapely_geometry_that_breaks_at_a_post():
    shore = shore_of(Canal(boxes=((8, 8.3, 2, 2.3),)))
    assert len(shore.geometry.geoms) >= 4
    assert shore.geometry.distance(shapely.Point(8, 2.15)) < 0.15
    assert shore.geometry.distance(shapely.Point(12, -4)) < 0.1
    assert shore.geometry.distance(shapely.Point(12, 0)) > 3.5


def test_doubt_grows_with_the_square_of_range_and_with_the_heights():
    near, far = (advise(rig(), Canal(end_m=end_m).mask(rig())).ahead_sigma_m for end_m in (10, 20))
    assert far / near == pytest.approx(4, rel=0.1)
    assert advise(rig(height_sigma_m=0.2), Canal().mask(rig())).port_sigma_m == pytest.approx(0.8, rel=0.05)


@pytest.mark.parametrize(("pitch_deg", "roll_deg", "heading_deg"), [(2, 0, 0), (9, 4, 15), (16, -3, -10), (-4, 0, 5)])
def test_a_missing_pitch_comes_from_where_the_banks_meet(pitch_deg, roll_deg, heading_deg):
    canal, camera = Canal(heading_deg=heading_deg), rig(pitch_deg=None, roll_deg=roll_deg)
    mask = canal.mask(rig(pitch_deg=pitch_deg, roll_deg=roll_deg), hull_pitch_deg=1)
    assistant = Assistant(camera, perception=Shown(mask))
    for t_s in (0, 0.1):
        assert_banks(assistant.step(scenery(camera, t_s), Telemetry(pitch_deg=1)), canal)
    assert assistant.learnt_camera().pitch_deg == pytest.approx(pitch_deg, abs=0.1)


@pytest.mark.parametrize("canal", [Canal(500, 500, end_m=9), Canal(heading_deg=45), Canal(radius_m=35)])
def test_a_pitch_that_the_picture_does_not_give_is_not_guessed(canal):
    advice = advise(rig(pitch_deg=None), canal.mask(rig()))
    assert (advice.port_m, advice.starboard_m, advice.ahead_m) == (None, None, None)


@pytest.mark.filterwarnings("error")
@given(st.integers(0, 10**6), st.integers(2, 60), st.integers(2, 60), st.sampled_from([None, -20.0, 9.0, 80.0]))
def test_any_mask_gives_positive_distances_or_none(seed, rows, columns, pitch_deg):
    blotches = cv2.resize(np.random.default_rng(seed).normal(size=(rows, columns)), (160, 80))
    advice = advise(rig(pitch_deg=pitch_deg, distortion=[-0.4 * (seed % 2), 0, 0, 0]), blotches > 0)
    assert all(0 < value < 500 for name, value in advice.to_dict().items() if name.endswith("_m") and value is not None)
