import csv
import math

import cv2
import numpy as np
import pytest

from navassist.common.pictures import read_mask, read_picture
from navassist.geometry.camera import Camera
from navassist_models import materials
from navassist_sim import labelled_sets
from navassist_sim.render import Pose, Renderer
from navassist_sim.render.raycast import Outline
from navassist_sim.world import Banks, Waterway, World

CAMERA = Camera(width=320, height=160, hfov_deg=72, height_m=1, pitch_deg=9)


@pytest.fixture
def photos(tmp_path):
    """Two recordings with blue water under a sloping waterline: A has a red bank and AB a green one."""
    folder = tmp_path / "photos"
    water = np.arange(160)[:, None] > 70 + 0.1 * np.arange(320)
    for name, colour in (("A_1", (0, 0, 200)), ("AB_1", (0, 200, 0))):
        for part, picture in (("images", np.where(water[..., None], (255, 0, 0), colour)), ("masks", water)):
            (folder / part).mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(folder / part / f"{name}.png"), picture.astype(np.uint8))
    return folder


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def test_a_set_is_complete_and_the_same_with_any_number_of_processes(cli, tmp_path):
    for jobs in (1, 2):
        assert cli("render", "--out", tmp_path / str(jobs), "--count", 23, "--jobs", jobs).returncode == 0
    assert contents(tmp_path / "1") == contents(tmp_path / "2")
    rows = list(csv.DictReader((tmp_path / "1" / "vanishing_points.csv").read_text().splitlines()))
    assert len(rows) == 23 and len({row["image"].rsplit("_", 1)[0] for row in rows}) == 2
    for row in rows:
        picture = read_picture(tmp_path / "1" / "images" / row["image"])
        mask = read_mask((tmp_path / "1" / "masks" / row["image"]).with_suffix(".png"))
        assert mask.shape == picture.shape[:2]
        assert bool(row["x"]) == (row["kind"] == "channel")
        assert not row["x"] or (
            0 <= float(row["x"]) < 640 and not mask[max(0, round(float(row["y"])) - 2), round(float(row["x"]))]
        )


@pytest.mark.parametrize("held_out", [False, True])
def test_training_and_held_out_sets_share_no_material_or_seed(tmp_path, monkeypatch, held_out):
    painted, seeds, paint = set(), [], materials.paint
    monkeypatch.setattr(materials, "paint", lambda material, *rest: painted.add(material) or paint(material, *rest))
    monkeypatch.setattr(labelled_sets, "Renderer", lambda *given: seeds.append(given[3]) or Renderer(*given))
    monkeypatch.setattr(labelled_sets, "FRAMES_A_WORLD", 1)
    for part in ("images", "masks"):
        (tmp_path / part).mkdir()
    for index in range(8):
        labelled_sets.write_world(labelled_sets.LabelledSet(tmp_path, 8, held_out=held_out), index)
    assert len(painted) > 2
    assert painted <= set(materials.HELD_OUT_MATERIALS if held_out else materials.TRAINING_MATERIALS)
    assert all((seed < labelled_sets.FIRST_TRAINING_SEED) == held_out for seed in seeds)


@pytest.mark.parametrize(
    ("keys", "north_m", "heading_deg", "kind"),
    [
        ({}, 50, 10, "channel"),
        ({}, 50, 170, "channel"),
        ({}, 50, 39, "unsure"),
        ({}, 50, 70, "none"),
        ({"end": "dead_end"}, 50, 0, "channel"),
        ({"end": "dead_end"}, 70, 0, "unsure"),
        ({"end": "dead_end"}, 85, 0, "none"),
        ({"width_m": 400}, 50, 0, "none"),
        ({"junctions": [{"at_m": 50, "side": "starboard"}]}, 50, 90, "unsure"),
    ],
)
def test_a_point_is_labelled_only_where_the_picture_shows_it(keys, north_m, heading_deg, kind):
    world = World(Waterway(**{"centreline_m": [(0, 0), (0, 100)], "width_m": 12} | keys))
    pose = Pose(0, north_m, math.radians(heading_deg))
    view = Renderer(world, CAMERA, "sunny", 0).render(pose, 0)
    assert labelled_sets.point_kind(world, Outline(world.water), CAMERA, pose, view, 1000) == kind


def test_photo_banks_take_the_named_recording_and_none_of_its_water(photos):
    world = World(Waterway(centreline_m=[(0, 0), (0, 100)], width_m=12), Banks(photos=photos, recordings=["A"]))
    view = Renderer(world, CAMERA, "overcast", 0).render(Pose(2, 50, math.pi / 2), 0)
    bank = view.picture[: view.water[:, 160].argmax() - 3]
    assert bank[..., 2].min() > 100 and bank[..., :2].max() < 30


def test_a_folder_in_use_is_left_alone(cli, photos):
    before = contents(photos)
    result = cli("render", "--out", photos, "--count", 1)
    assert result.returncode == 2 and "already exists" in result.stderr and contents(photos) == before


@pytest.mark.parametrize(
    ("mask", "extra", "cause"),
    [
        (None, ["--recording", "Z"], "no photos of the recording Z"),
        (np.ones((9, 9), np.uint8), [], "not the size of its photo"),
        (np.zeros((160, 320), np.uint8), [], "no photo with a stretch of bank"),
    ],
)
def test_unusable_photos_are_refused_before_anything_is_written(cli, photos, tmp_path, mask, extra, cause):
    for path in (photos / "masks").iterdir() if mask is not None else ():
        cv2.imwrite(str(path), mask)
    result = cli("render", "--out", tmp_path / "set", "--photos", photos, *extra)
    assert result.returncode == 2 and cause in result.stderr and not (tmp_path / "set").exists()
