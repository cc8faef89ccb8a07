import json
import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from navassist.common.errors import InputError
from navassist.common.yaml_files import Strict, validate
from navassist_sim.world import Banks, Centreline, Obstacles, Waterway, World
from navassist_sim.world.specs import HELD_OUT_STYLES

STRAIGHT = {"centreline_m": [[0, 0], [0, 150]], "width_m": 12}
ARC = [[35 - 35 * math.cos(turn), 35 * math.sin(turn)] for turn in np.linspace(0, math.pi, 361)]
# At 52 degrees north, a canal 0.0002 degrees wide is 13.74 m.
BLOCKS = [shapely.box(4.899, 52, 4.8999, 52.003), shapely.box(4.9001, 52, 4.901, 52.003)]
ROUTE = [[4.9, 52.0005], [4.9, 52.0025]]


class Keys(Strict):
    waterway: Waterway
    banks: Banks = Banks()
    obstacles: Obstacles = ()


def build(waterway=STRAIGHT, seed=0, **keys):
    keys = validate(Keys, {"waterway": waterway, **keys}, "scenario.yaml")
    return World(keys.waterway, keys.banks, keys.obstacles, seed)


def afloat(world, east_m, north_m):
    return bool(shapely.contains_xy(world.water, east_m, north_m))


def write_map(path, shapes, encoding="utf-8"):
    features = [{"type": "Feature", "geometry": shape and shapely.geometry.mapping(shape)} for shape in shapes]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}), encoding)
    return path


@given(st.floats(-50, 160), st.floats(-10, 10))
def test_locating_undoes_placing(along_m, offset_m):
    line = Centreline(ARC)
    east_m, north_m, tangent_rad = line.pose_at(along_m, offset_m)
    found = line.locate(east_m, north_m)
    assert found.along_m == pytest.approx(along_m, abs=0.1)
    assert found.cross_track_m == pytest.approx(offset_m, abs=0.005)
    assert found.tangent_rad == pytest.approx(tangent_rad, abs=0.01)


def test_starboard_is_east_when_heading_north():
    assert build().centreline.locate(2, 40).cross_track_m == pytest.approx(2)


def test_the_chord_leads_the_tangent_by_half_the_turn():
    world = build({"centreline_m": ARC, "width_m": 12})
    east_m, north_m, tangent_rad = world.centreline.pose_at(20, 3)
    assert world.channel_rad(east_m, north_m) - tangent_rad == pytest.approx(30 / 35 / 2, abs=0.01)


def test_looking_back_gives_the_chord_that_leads_back():
    assert abs(build().channel_rad(0, 70, looking_rad=3)) == pytest.approx(math.pi)


def test_a_bend_has_smooth_banks_at_half_its_width():
    world = build({"centreline_m": ARC, "width_m": 12})
    assert not world.water.interiors
    for along_m in range(5, 100, 7):
        place = shapely.Point(world.centreline.pose_at(along_m)[:2])
        assert world.water.boundary.distance(place) == pytest.approx(6, abs=0.01)


def test_narrows_follow_the_widths():
    world = build({"centreline_m": [[0, 0], [0, 100]], "width_m": [20, 6]})
    assert world.width_m(50) == 13
    assert afloat(world, 6.4, 50) and not afloat(world, 6.6, 50)


def test_an_open_end_runs_out_of_sight_and_a_dead_end_does_not():
    closed = build(STRAIGHT | {"end": "dead_end"})
    assert afloat(build(), 0, 1100) and afloat(closed, 0, -900)
    assert afloat(closed, 0, 149.9) and not afloat(closed, 0, 150.1)
    assert closed.channel_rad(0, 110) == 0 and closed.channel_rad(0, 125) is None


def test_open_water_has_no_channel():
    assert build(STRAIGHT | {"width_m": 300}).channel_rad(0, 20) is None


def test_a_junction_opens_one_bank():
    world = build(STRAIGHT | {"junctions": [{"at_m": 60, "side": "port", "width_m": 8}]})
    assert afloat(world, -200, 63.9) and not afloat(world, -200, 64.1) and not afloat(world, 7, 60)


def test_obstacles_are_cut_out_of_the_water_but_a_deck_is_not():
    world = build(
        obstacles=[
            {"kind": "boat", "at_m": 20, "side": "starboard", "beam_m": 2},
            {"kind": "quay", "at_m": 10, "side": "starboard", "jut_m": 2},
            {"kind": "bridge", "at_m": 60, "piers_m": [-2]},
            {"kind": "post", "at_m": 80, "offset_m": 1},
            {"kind": "buoy", "at_m": 90},
        ]
    )
    assert not any(afloat(world, *place) for place in [(4.1, 35), (2, 20), (-2, 62), (1.1, 80), (0, 90)])
    assert all(afloat(world, *place) for place in [(3.9, 35), (1.7, 20), (0, 60), (1.2, 80), (5.9, 45)])


def test_default_banks_are_never_trained_on():
    assert {build(seed=seed).style for seed in range(40)} == set(HELD_OUT_STYLES)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("key", ["land", "water"])
def test_a_map_gives_the_canal_its_true_size(tmp_path, key, encoding):
    shapes = [*BLOCKS, None, shapely.Point(4.9, 52)] if key == "land" else [shapely.box(4.8999, 52, 4.9001, 52.003)]
    world = build({key: write_map(tmp_path / "map.geojson", shapes, encoding), "route_lonlat": ROUTE})
    assert world.width_m(50) == pytest.approx(13.74, abs=0.02)
    assert world.centreline.length_m == pytest.approx(222.5, abs=0.2)
    line = world.geojson(world.origin_lonlat)["features"][1]["geometry"]["coordinates"]
    assert np.array(line) == pytest.approx(np.array(ROUTE), abs=1e-8)


def test_a_map_of_half_the_world_gives_the_same_canal(tmp_path):
    continents = [shapely.box(-179, -80, 4.8999, 80), shapely.box(4.9001, -80, 179, 80)]
    world = build({"land": write_map(tmp_path / "map.geojson", continents), "route_lonlat": ROUTE})
    assert world.width_m(50) == pytest.approx(13.74, abs=0.02)


@pytest.mark.parametrize(
    ("content", "route", "cause"),
    [
        (BLOCKS, [[4.9, 52.0005], [4.9005, 52.0005]], "route_lonlat: is on land 7 m along"),
        (BLOCKS, [point[::-1] for point in ROUTE], "longitude comes first"),
        ([shapely.box(120000, 480000, 120100, 480100)], ROUTE, "longitude and latitude"),
        ([], ROUTE, "no polygons"),
        ("[1, 2]", ROUTE, "waterway.land: .*not GeoJSON"),
        ('{"type": "Polygon"', ROUTE, "waterway.land: .*not GeoJSON"),
        ("", ROUTE, "empty"),
        ([*BLOCKS, shapely.Polygon([(math.inf, 52), (5, 52), (5, 53)])], ROUTE, "longitude and latitude"),
        pytest.param("[0,0]," * 1_000_001, ROUTE, "1,000,000 points", id="too many points"),
    ],
)
def test_a_bad_map_names_the_cause(tmp_path, content, route, cause):
    path = tmp_path / "map.geojson"
    path.write_text(content) if isinstance(content, str) else write_map(path, content)
    with pytest.raises(InputError, match=cause):
        build({"land": path, "route_lonlat": route})


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"waterway": STRAIGHT | {"width_m": -3}}, "waterway.width_m"),
        ({"waterway": STRAIGHT | {"width_m": math.nan}}, "waterway.width_m"),
        ({"waterway": STRAIGHT | {"width_m": [3, 4, 5]}}, "width_m has 3 values"),
        ({"waterway": STRAIGHT | {"centreline_m": [[0, 0], [0, 0]]}}, "waterway.centreline_m"),
        ({"waterway": STRAIGHT | {"centreline_m": [[0, 0], [0, 90000]]}}, "waterway.centreline_m"),
        ({"waterway": {"width_m": 3}}, "centreline_m"),
        ({"waterway": STRAIGHT | {"junctions": [{"at_m": 400, "side": "port"}]}}, "junctions.0.at_m"),
        ({"banks": {"style": "lunar"}}, "banks.style"),
        ({"obstacles": [{"kind": "post", "at_m": 9, "offset_m": 7}]}, "obstacles.0.offset_m"),
        ({"obstacles": [{"kind": "bridge", "at_m": 9, "piers_m": [0, -8]}]}, "obstacles.0.piers_m"),
        ({"obstacles": [{"kind": "quay", "at_m": 9, "side": "port", "jut_m": 12}]}, "obstacles.0.jut_m"),
        ({"obstacles": [{"kind": "quay", "at_m": 9, "side": "port", "material": "cheese"}]}, "material"),
    ],
)
def test_nonsense_names_the_key(keys, named):
    with pytest.raises(InputError, match=named):
        build(**keys)


def test_a_canal_of_amsterdam(real_data):
    route = [[4.898429, 52.35788], [4.901651, 52.358603]]
    world = build({"land": real_data / "maps" / "amsterdam-1880-land.geojson", "route_lonlat": route})
    assert 25 < world.width_m(20) < 40 and world.channel_rad(0, 0) == pytest.approx(math.radians(70), abs=0.01)
