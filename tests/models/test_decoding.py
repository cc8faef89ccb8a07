import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from navassist_models.decoding import MAX_OBJECTS, decode, islands

SHAPE = (640, 512, 3)


def outputs():
    """Land above row 100, and nothing in the water."""
    water = np.full((1, 320, 256), 8, np.float32)
    water[:, :100] = -8
    return {
        "water": water,
        "point": np.array([0.5, 0.5, 0.1, -1], np.float32),
        "objects": np.full_like(water, -8),
        "own_boat": np.full((1, 80, 64), -8, np.float32),
        "horizon": np.array([0.25, 0.3, 0.01], np.float32),
    }


def put(heads, rows, columns, logit=4):
    heads["objects"][0, slice(*rows), slice(*columns)] = logit
    heads["water"][0, slice(*rows), slice(*columns)] = -8


@given(st.integers(105, 280), st.integers(3, 30), st.integers(1, 220), st.integers(2, 30), st.floats(0.1, 0.9))
def test_a_box_is_in_the_frames_pixels_and_its_foot_is_where_the_logits_cross_zero(top, tall, left, wide, share):
    heads = outputs()
    put(heads, (top, top + tall), (left, left + wide), 10 * share)
    heads["objects"][0, top + tall] = -10 * (1 - share)
    [found] = decode(heads, SHAPE).objects
    foot = 2 * (top + tall - 0.5 + share) - 0.5
    assert found.box_px == pytest.approx((2 * left - 0.5, 2 * top - 0.5, 2 * (left + wide) - 0.5, foot), abs=1e-3)
    assert found.foot_px[1] == found.box_px[3] and found.box_px[0] < found.foot_px[0] < found.box_px[2]
    [island] = islands(heads["water"][0], SHAPE)
    assert island.box_px == (*found.box_px[:3], 2 * (top + tall) - 0.5)


def test_a_broken_post_before_the_bank_is_one_object_and_a_post_on_the_bank_is_none():
    heads = outputs()
    put(heads, (60, 95), (50, 52))
    put(heads, (100, 130), (50, 52))
    put(heads, (50, 85), (150, 152))
    assert [each.box_px[:2] for each in decode(heads, SHAPE).objects] == [(99.5, 119.5)]


def test_the_own_boat_is_no_object_and_what_it_or_the_frame_cuts_off_has_no_foot():
    heads = outputs()
    heads["own_boat"][0, 60:, 20:44], heads["water"][0, 240:, 80:176] = 8, -8
    put(heads, (260, 280), (100, 120))
    put(heads, (200, 240), (130, 140))
    heads["water"][0, 200:240, 125:145] = -8
    put(heads, (280, 320), (10, 30))
    assert [(each.box_px[0], each.foot_px) for each in decode(heads, SHAPE).objects] == [(19.5, None), (259.5, None)]


def test_of_too_many_objects_the_nearest_are_kept():
    heads = outputs()
    for row in range(110, 310, 20):
        for column in range(4, 250, 8):
            put(heads, (row, row + 4), (column, column + 3))
    for found in (decode(heads, SHAPE).objects, islands(heads["water"][0], SHAPE)):
        assert len(found) == MAX_OBJECTS and min(each.box_px[1] for each in found) > 2 * 249


def test_there_is_no_horizon_without_water_nor_a_vague_one():
    heads = outputs()
    horizon = decode(heads, SHAPE).horizon
    assert (horizon.left_px, horizon.right_px, horizon.sigma_px) == pytest.approx((159.5, 191.5, 1.3 * 6.4))
    assert decode(heads | {"water": np.full_like(heads["water"], -8)}, SHAPE).horizon is None
    assert decode(heads | {"horizon": np.array([0.3, 0.3, 0.5], np.float32)}, SHAPE).horizon is None


def test_weights_without_the_scene_heads_give_the_islands():
    heads = outputs()
    put(heads, (150, 160), (30, 40))
    put(heads, (80, 130), (90, 94))
    percept = decode({name: heads[name] for name in ("water", "point")}, SHAPE)
    assert [each.box_px for each in percept.objects] == [(59.5, 299.5, 79.5, 319.5)]
    assert percept.horizon is None and percept.own_boat_logits is None


@pytest.mark.parametrize("broken", [np.nan, np.inf, -np.inf])
def test_a_broken_network_gives_nothing_that_is_not_finite(broken):
    heads = outputs()
    put(heads, (150, 160), (30, 40))
    heads["objects"][0, 155:161, 30:35] = heads["water"][0, 155:161, 30:35] = heads["horizon"][0] = broken
    percept = decode(heads, SHAPE)
    assert percept.horizon is None
    assert np.isfinite([each.box_px for each in (*percept.objects, *islands(heads["water"][0], SHAPE))]).all()
