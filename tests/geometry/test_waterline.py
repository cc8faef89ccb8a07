import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from canal import rig
from navassist.perception.waterline import WaterlineFinder
from navassist_models.drawing import shoreline_pixels


def find(logits, **camera):
    return WaterlineFinder(rig(**camera), logits.shape)(logits.astype(np.float32))


def water_below(row):
    return np.tile(np.arange(320.0)[:, None] - row, 640).clip(-1, 1)


def test_the_laplacian_marks_water_that_touches_land_but_not_the_border():
    water = np.ones((7, 7), bool)
    assert not shoreline_pixels(water).any()
    water[3, 3] = 0
    ring = np.pad(water[2:5, 2:5], 2)
    assert np.array_equal(shoreline_pixels(water), ring)


@given(st.floats(20, 300), st.sampled_from([(320, 320), (80, 160), (640, 1280)]))
def test_the_edge_is_found_between_rows_whatever_the_grid(edge_px, shape):
    rows_px = (np.arange(shape[0]) + 0.5) * 320 / shape[0] - 0.5
    waterline = find(np.tile(rows_px[:, None] - edge_px, shape[1]))
    assert waterline.pixels[:, 1] == pytest.approx(edge_px, abs=0.01)
    assert np.ptp(waterline.pixels[:, 0]) > 630


def test_a_buoy_stands_at_its_foot():
    logits = water_below(100.5)
    logits[180:201, 300:320] = -1
    x, y = find(logits).pixels.T
    on_buoy = (x >= 300) & (x < 320)
    assert y[on_buoy] == pytest.approx(200.5)
    assert y[~on_buoy] == pytest.approx(100.5)


def test_the_outlined_bow_and_its_rail_are_not_shore():
    logits = water_below(100.5)
    logits[260:, 250:390] = logits[230:235, 250:390] = -1
    waterline = find(logits, bow_outline_px=[(250, 319), (250, 230), (389, 230), (389, 319)])
    assert waterline.pixels[:, 1] == pytest.approx(100.5)
    assert not waterline.blocked.any()


def test_broken_logits_give_finite_pixels():
    logits = np.where(water_below(100.5) > 0, np.inf, -np.inf)
    logits[100, :50] = np.nan
    assert find(logits).pixels[:, 1] == pytest.approx(100.5)
