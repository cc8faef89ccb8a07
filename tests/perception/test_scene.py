"""What the shipped weights find beside the water."""

import json

import cv2
import numpy as np
import pytest

from buoy_course import write_buoy_course
from navassist.common.pictures import list_pictures, read_picture
from navassist.frame import Frame
from navassist.geometry.camera import Camera
from navassist.perception.masks import MaskedWater, MaskFolder
from navassist.perception.networks import load_networks
from navassist_models.drawing import water_mask
from navassist_models.labelled.regions import Regions
from navassist_sim.render import Pose, Renderer
from navassist_sim.world import Banks, Waterway, World
from navassist_sim.world.specs import Buoy, Craft

BOW = ((170, 320), (270, 262), (320, 248), (370, 262), (470, 320))


@pytest.fixture(scope="module")
def networks():
    return load_networks("fast", "cpu", 1)


@pytest.fixture(scope="module")
def scene():
    """A kayak and a buoy in a canal, over the own bow."""
    things = [
        Craft(kind="craft", shape="kayak", at_m=30, offset_m=-2, heading_deg=50),
        Buoy(kind="buoy", at_m=28, offset_m=2),
    ]
    world = World(Waterway(centreline_m=[(0, 0), (0, 300)], width_m=16), Banks(), things)
    camera = Camera(width=640, height=320, hfov_deg=72, height_m=1, pitch_deg=7, bow_outline_px=BOW)
    renderer, pose = Renderer(world, camera, "cloudy", 1), Pose(0, 20, 0, 0.03, 0.05)
    return renderer.render(pose, 0), renderer.horizon_rows_px(pose)


def test_detect_writes_the_objects_and_the_horizon_and_the_bow_is_no_object(cli, scene, tmp_path):
    view, (left, _, right) = scene
    cv2.imwrite(str(tmp_path / "canal.png"), cv2.resize(view.picture, (1280, 640)))
    assert cli("detect", tmp_path / "canal.png", "--out", tmp_path / "out").returncode == 0
    line = json.loads((tmp_path / "out" / "detections.jsonl").read_text())
    assert line["horizon_px"] == pytest.approx([2 * left, 2 * right], abs=20) and 0 < line["horizon_sigma_px"] < 20
    truth = sorted(Regions(view.objects, view.own_boat).boxes().values())
    found = sorted(each["box_px"] for each in line["objects"])
    sides_and_foot = [0, 2, 3]
    assert np.array(found)[:, sides_and_foot] == pytest.approx(2 * np.array(truth)[:, sides_and_foot], abs=16)
    assert all(each["foot_px"][1] == each["box_px"][3] for each in line["objects"])


def test_the_own_bow_a_clock_and_black_bars_are_found(networks, scene):
    view, _ = scene
    picture, truth = view.picture.copy(), view.own_boat.copy()
    picture[:, :40], picture[:, -40:], truth[:, :40], truth[:, -40:] = 0, 0, True, True
    cv2.putText(picture, "2026-06-01 10:00:00", (60, 305), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1)
    found = water_mask(networks.predict(picture).own_boat_logits, picture.shape)
    assert found[truth].mean() > 0.9 and found[295:305, 65:160].mean() > 0.5 and not found[40:230, 50:-50].any()


@pytest.mark.parametrize("level", [0, 20, 128, 250])
def test_a_picture_of_nothing_has_no_water_objects_or_horizon(networks, level):
    percept = networks.predict(np.random.default_rng(0).normal(level, 2, (320, 640, 3)).clip(0, 255).astype(np.uint8))
    assert (percept.water_logits > 0).mean() < 0.005 and percept.objects == () and percept.horizon is None


def test_with_masks_the_objects_are_their_islands(networks, scene, tmp_path):
    mask = np.zeros((160, 320), np.uint8)
    mask[60:], mask[100:110, 30:50] = 255, 0
    cv2.imwrite(str(tmp_path / "a.png"), mask)
    percept = MaskedWater(MaskFolder(tmp_path, ["a"]), networks)(Frame(scene[0].picture, 0.0, name="a"))
    assert [each.box_px for each in percept.objects] == [(59.5, 199.5, 99.5, 219.5)] and percept.horizon


def test_real_buoys_are_found(cli, real_data, tmp_path):
    folder = write_buoy_course(real_data, tmp_path / "buoys")
    scores = json.loads(cli("score", folder, "--json", "--sheet", tmp_path / "worst.jpg").stdout)
    assert scores["seen"] is None and scores["overall"]["recall"] > 65 and scores["overall"]["false_objects"] < 0.5


def test_real_swans_are_objects_before_a_level_horizon(networks, real_data):
    percepts = [networks.predict(read_picture(path)) for path in list_pictures(real_data / "voyages" / "swans")[::12]]
    assert np.mean([len(each.objects) >= 2 for each in percepts]) > 0.6
    assert np.std([each.horizon.left_px + each.horizon.right_px for each in percepts]) / 2 < 5
