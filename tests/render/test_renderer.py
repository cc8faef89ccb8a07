import math

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from navassist.geometry.camera import Camera
from navassist_models import materials
from navassist_models.labelled.regions import Regions
from navassist_sim.render import Pose, Renderer
from navassist_sim.render.styles import STYLES
from navassist_sim.world import Banks, Waterway, World
from navassist_sim.world.specs import (
    HELD_OUT_STYLES,
    TRAINING_STYLES,
    WEATHERS,
    Bridge,
    Buoy,
    Craft,
    MooredBoat,
    Post,
    Quay,
)

REFERENCE = Camera(width=640, height=320, hfov_deg=72, height_m=1, pitch_deg=9)
LOW = Camera(width=640, height=360, hfov_deg=110, height_m=0.35, pitch_deg=5)
CROOKED = Camera(
    width=640, height=480, hfov_deg=90, distortion=(-0.1, 0.02, 0, 0), height_m=2, pitch_deg=20, roll_deg=3, yaw_deg=-8
)
CANAL = Waterway(centreline_m=[(0, 0), (0, 100)], width_m=12)


def renderer(camera=REFERENCE, obstacles=(), waterway=CANAL, weather="overcast", style="canal", seed=0):
    return Renderer(World(waterway, Banks(style=style), obstacles), camera, weather, seed)


def projected(camera, pose, places_m, above_m=0.0):
    east, north = (np.atleast_2d(places_m) - (pose.east_m, pose.north_m)).T
    cos, sin = math.cos(pose.heading_rad), math.sin(pose.heading_rad)
    level = np.column_stack([east * sin + north * cos, east * cos - north * sin])
    return camera.from_water(level, camera.level_from_camera(pose.pitch_rad, pose.roll_rad), above_m)


def edge_row(view, x, y):
    """Where the logits cross zero in a column, near a row."""
    first = round(y) - 4
    return first + np.interp(0, view.water_logits[first : first + 9, x], np.arange(9))


@pytest.fixture(scope="module", params=[REFERENCE, LOW, CROOKED], ids=["reference", "low", "crooked"])
def rig(request):
    return request.param, renderer(request.param)


@settings(max_examples=15)
@given(st.floats(-3, 4), st.floats(0.1, 1.5), st.floats(-0.06, 0.06), st.floats(-0.1, 0.1))
def test_the_waterline_is_where_projection_puts_it(rig, east_m, heading_rad, pitch_rad, roll_rad):
    camera, drawn = rig
    pose = Pose(east_m, 20, heading_rad, pitch_rad, roll_rad)
    view = drawn.render(pose, 0)
    bank = projected(camera, pose, [(6, north) for north in np.arange(5, 50, 0.01)])
    bank = bank[((bank > 5) & (bank < (camera.width - 6, camera.height - 6))).all(axis=1)][::-1]
    columns = np.arange(math.ceil(bank[0, 0]), bank[-1, 0], 5).astype(int)
    errors = [edge_row(view, x, y) - y for x, y in zip(columns, np.interp(columns, *bank.T), strict=True)]
    assert len(errors) > 20
    assert abs(np.mean(errors)) < 0.05 and np.abs(errors).max() < 0.3


def test_the_vanishing_point_is_where_the_banks_meet(rig):
    camera, drawn = rig
    pose = Pose(2, 20, 0.2, 0.02, -0.04)
    far_off = projected(camera, pose, (6, 1e7))[0]
    assert drawn.render(pose, 0).vanishing_point_px == pytest.approx(far_off, abs=0.01)
    assert drawn.render(Pose(2, 20, 1.5), 0).vanishing_point_px is None


@pytest.mark.parametrize("range_m", [3, 10, 30])
def test_a_post_has_its_true_foot_and_width(range_m):
    pose = Pose(0, 50 - range_m, 0)
    view = renderer(obstacles=[Post(kind="post", at_m=50, diameter_m=0.4)]).render(pose, 0)
    (x, foot), (left, _), (right, middle) = projected(REFERENCE, pose, [(0, 49.8), (-0.2, 50), (0.2, 50)])
    assert edge_row(view, round(x), foot) == pytest.approx(foot, abs=0.3)
    row = view.coverage[round(middle) - 2, round(left) - 8 : round(right) + 9]
    assert (1 - row / 255).sum() == pytest.approx(right - left, rel=0.02, abs=0.3)


def test_water_shows_beyond_a_low_buoy_and_under_a_bridge():
    obstacles = [Buoy(kind="buoy", at_m=25, height_m=0.3), Bridge(kind="bridge", at_m=35, piers_m=[2])]
    pose = Pose(0, 20, 0)
    water = renderer(obstacles=obstacles).render(pose, 0).water
    places = projected(REFERENCE, pose, [(0, 24), (0, 25), (0, 30), (0, 36), (2, 31), (2, 34)])
    assert [water[round(y), round(x)] for x, y in places] == [True, False, True, True, True, False]


@pytest.mark.parametrize("seed", range(4))
def test_all_that_is_called_water_is_water(seed):
    obstacles = [
        Quay(kind="quay", at_m=10, side="port", jut_m=2, height_m=0.4),
        MooredBoat(kind="boat", at_m=30, side="starboard"),
        Bridge(kind="bridge", at_m=40, piers_m=[0]),
    ]
    world = World(Waterway(centreline_m=[(0, 0), (0, 50), (40, 80)], width_m=14), None, obstacles)
    pose = Pose(1.5, 12 + 9 * seed, 0.1)
    water = Renderer(world, CROOKED, "sunny", seed).render(pose, 0).water
    inner = np.argwhere(cv2.erode(water.view(np.uint8), np.ones((3, 3), np.uint8)))[::7, ::-1]
    ahead, starboard = CROOKED.to_water(inner, CROOKED.level_from_camera()).T
    cos, sin = math.cos(pose.heading_rad), math.sin(pose.heading_rad)
    east, north = pose.east_m + ahead * sin + starboard * cos, pose.north_m + ahead * cos - starboard * sin
    assert len(inner) > 10_000 and shapely.contains_xy(world.water, east, north).all()


@pytest.mark.parametrize("east_m", [5.7, 6.0, 9.0])
def test_a_wall_at_the_lens_leaves_no_water(east_m):
    assert not renderer().render(Pose(east_m, 20, math.pi / 2), 0).water.any()


def test_open_water_ends_at_the_horizon():
    view = renderer(waterway=Waterway(centreline_m=[(0, 0), (0, 100)], width_m=4000)).render(Pose(0, 0, 0), 0)
    horizon = projected(REFERENCE, Pose(0, 0, 0), (0, 1e7))[0, 1]
    assert edge_row(view, 100, horizon) == pytest.approx(horizon, abs=0.3) and view.vanishing_point_px is None


def test_the_own_bow_is_not_water():
    camera = REFERENCE.model_copy(update={"bow_outline_px": ((200, 320), (320, 250), (440, 320))})
    water = renderer(camera).render(Pose(0, 20, 0), 0).water
    assert water[240, 320] and not water[300, 320]


def test_a_seed_and_a_time_fix_the_picture_and_the_water_moves():
    pose, first = Pose(0, 20, 0), renderer(weather="rain")
    later = first.render(pose, 0.1).picture
    picture = first.render(pose, 0).picture
    assert np.array_equal(picture, renderer(weather="rain").render(pose, 0).picture)
    assert cv2.absdiff(picture, renderer(weather="rain", seed=1).render(pose, 0).picture).mean() > 10
    small = [cv2.resize(each, (160, 80), interpolation=cv2.INTER_AREA) for each in (picture, later)]
    assert cv2.absdiff(*small)[30:].mean() > 2 * cv2.absdiff(*small)[:15].mean()


def test_the_water_mirrors_the_bank():
    likeness = []
    for seed in range(6):
        picture = renderer(LOW.model_copy(update={"pitch_deg": 0}), seed=seed).render(Pose(0, 20, 0), 0).picture
        grey = cv2.blur(picture.mean(axis=2), (9, 9))
        likeness.append(np.corrcoef(grey[100:175].ravel(), grey[264:189:-1].ravel())[0, 1])
    assert np.median(likeness) > 0.7


def test_weather_changes_the_picture_but_not_the_labels_and_mist_hides_the_distance():
    views = {weather: renderer(weather=weather).render(Pose(0, 20, 0), 0) for weather in WEATHERS}
    assert all(np.array_equal(view.coverage, views["sunny"].coverage) for view in views.values())
    far = {weather: view.picture[70:92, 295:345].mean(axis=2).std() for weather, view in views.items()}
    assert far["mist"] < far["overcast"] / 2


@pytest.mark.parametrize("style", TRAINING_STYLES + HELD_OUT_STYLES)
def test_each_style_draws_and_keeps_to_its_side_of_the_split(style):
    allowed = materials.HELD_OUT_MATERIALS if style in HELD_OUT_STYLES else materials.TRAINING_MATERIALS
    assert set(STYLES[style].walls) <= set(allowed)
    view = renderer(style=style).render(Pose(0, 20, 0.3), 0)
    assert view.picture[~view.water].std() > 10 and 0.4 < view.water.mean() < 0.7


def test_the_water_under_a_bridge_is_in_shade():
    bridge = Bridge(kind="bridge", at_m=30, deck_width_m=20)
    open_sky, roofed = (renderer(obstacles=each).render(Pose(0, 21, 0), 0).picture for each in ([], [bridge]))
    assert roofed[280:].mean() < 0.6 * open_sky[280:].mean()


def test_the_horizon_is_where_open_water_ends(rig):
    camera, _ = rig
    sea = renderer(camera, waterway=Waterway(centreline_m=[(0, 0), (0, 100)], width_m=5000))
    pose = Pose(0, 20, 0.3, 0.05, -0.08)
    ends = sea.render(pose, 0).water.argmax(axis=0)[[0, camera.width // 2, -1]] - 0.5
    assert sea.horizon_rows_px(pose) == pytest.approx(ends, abs=1.5)


@pytest.mark.parametrize(("shape", "height_m"), [("boat", 1.455), ("kayak", 0.95), ("swimmer", 0.26)])
def test_a_craft_is_one_object_from_its_top_to_its_waterline_without_its_reflection(shape, height_m):
    craft, pose = Craft(kind="craft", shape=shape, at_m=28, heading_deg=90), Pose(0, 20, 0)
    world = World(CANAL, Banks(style="canal"), [craft, Bridge(kind="bridge", at_m=50, piers_m=[4])])
    view = Renderer(world, REFERENCE, "overcast", 0).render(pose, 0)
    [(_, top, _, foot)] = Regions(view.objects, view.own_boat).boxes().values()
    near_side_m = world.structures[0].outline.bounds[1]
    assert foot == pytest.approx(projected(REFERENCE, pose, (0, near_side_m))[0, 1], abs=1)
    assert top == pytest.approx(projected(REFERENCE, pose, (0, 28), height_m)[0, 1], abs=3.5)
    assert view.coverage[view.objects > 0].mean() < 20 and not world.water.contains(shapely.Point(0, 28))


def test_a_sloping_bank_keeps_its_waterline_and_branches_only_hide_water():
    pose = Pose(0, 20, 1.2)
    upright, sloping, overhung = (
        Renderer(World(CANAL, Banks(style="embankment", **keys)), REFERENCE, "overcast", 0).render(pose, 0)
        for keys in ({}, {"slope_deg": 30}, {"overhang_m": 2.5})
    )
    assert np.array_equal(sloping.coverage, upright.coverage)
    assert cv2.absdiff(sloping.picture, upright.picture)[~upright.water].mean() > 5
    assert not (overhung.water & ~upright.water).any() and (upright.water & ~overhung.water).any()
