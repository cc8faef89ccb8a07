import json
import re
from contextlib import closing
from itertools import islice

import cv2
import numpy as np
import pytest
import yaml

pytest.importorskip("torch")

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from navassist.common.errors import InputError
from navassist.perception.networks import has_gpu, load_networks
from navassist_models.training.losses import dice_focal
from navassist_models.training.recipe import RECIPES, Recipe, load_recipe
from navassist_models.training.schedule import Schedule
from navassist_models.training.trainer import Trainer
from photos import canal_photo, write_photos

CPU = torch.device("cpu")
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not has_gpu(), reason="needs an NVIDIA GPU"))]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_photos(tmp_path_factory.mktemp("data") / "canal").parent


def recipe(**keys):
    phases = [{"steps": 4, "batch": 4, "learning_rate": 0.003}]
    usual = {"network": "fast", "sets": [{"folder": "canal"}], "phases": phases, "size": [64, 64], "pretrained": False}
    return usual | keys


def trainer(data, out, **keys):
    return Trainer(Recipe.model_validate(recipe(**keys)), data, out, CPU)


@pytest.mark.parametrize("device", DEVICES)
def test_train_learns_exports_and_score_keeps_seen_and_unseen_apart(cli, data, tmp_path, device):
    phases = [{"steps": 60, "batch": 4, "learning_rate": 0.004}]
    (tmp_path / "r.yaml").write_text(yaml.safe_dump(recipe(phases=phases, validation=["b"], edge_weight=0.4)))
    trained = cli("train", tmp_path / "r.yaml", "--data", data, "--out", tmp_path / "out", "--device", device)
    assert trained.returncode == 0, trained.stderr
    scored = cli("score", data / "canal", "--models", tmp_path / "out", "--json", "--sheet", tmp_path / "worst.jpg")
    scores = json.loads(scored.stdout)
    assert {name: row["seen"] for name, row in scores["recordings"].items()} == {"a": True, "b": False}
    assert scores["seen"]["photos"] == scores["unseen"]["photos"] == 4
    assert scores["unseen"]["miou"] > 85
    assert cv2.imread(str(tmp_path / "worst.jpg")).shape[1] == 1920


def test_a_resumed_run_ends_as_an_unbroken_one_and_another_seed_does_not(data, tmp_path):
    keys = {"augment": {"walls": 0.5, "weather": 0.5, "yaw_deg": 10}, "averaging": 0.5}
    with closing(trainer(data, tmp_path / "broken", **keys).run()) as steps:
        list(islice(steps, 2))
    runs = [
        trainer(data, tmp_path / name, seed=seed, **keys) for name, seed in (("broken", 0), ("whole", 0), ("other", 1))
    ]
    assert [len(list(run.run())) for run in runs] == [2, 4, 4]
    resumed, whole, other = (torch.cat([value.flatten() for value in run.result.parameters()]) for run in runs)
    assert torch.equal(resumed, whole) and not torch.equal(whole, other)
    with pytest.raises(InputError, match="another recipe"):
        trainer(data, tmp_path / "whole", seed=5)


def test_a_checkpoint_from_before_recipes_had_variants_resumes(data, tmp_path):
    run = trainer(data, tmp_path)
    with closing(run.run()) as steps:
        next(steps)
    with safe_open(run.checkpoint, "pt") as file:
        saved = file.metadata()
    older = re.sub(r'"(variant|add_similar|water|loss|preserve)":[^,]*,|"recordings":"\*",', "", saved["recipe"])
    assert len(older) < len(saved["recipe"]) - 80
    save_file(load_file(run.checkpoint), tmp_path / "older", saved | {"recipe": older})
    (tmp_path / "older").replace(run.checkpoint)
    assert trainer(data, tmp_path).step == 1


def test_weights_without_a_checkpoint_are_never_overwritten(data, tmp_path):
    (tmp_path / "fast.onnx").write_bytes(b"precious")
    with pytest.raises(InputError, match="would be overwritten"):
        trainer(data, tmp_path)


def test_a_frozen_encoder_keeps_its_weights(data, tmp_path):
    run = trainer(data, tmp_path, phases=[{"steps": 2, "batch": 2, "learning_rate": 0.01, "encoder_rate": 0}])
    before = {name: value.clone() for name, value in run.network.named_parameters()}
    list(run.run())
    changed = {name.split(".")[0] for name, value in run.network.named_parameters() if not value.equal(before[name])}
    assert "water" in changed and "encoder" not in changed


@pytest.mark.parametrize(
    ("keys", "tolerance"),
    [({}, 0.01), ({"network": "rs_unet", "int8": True}, 0.1), ({"network": "alexnet", "size": None}, 0.01)],
)
def test_the_exported_file_answers_as_the_trained_network(data, tmp_path, keys, tolerance):
    run = trainer(data, tmp_path, phases=[{"steps": 2, "batch": 2, "learning_rate": 0.001}], **keys)
    list(run.run())
    run.export()
    picture = canal_photo(30, 20, run.description.size[::-1])[0]
    exported = load_networks(tmp_path, "cpu").backend(picture)
    with torch.no_grad():
        trained = run.result(torch.from_numpy(picture).permute(2, 0, 1)[None] / 255)
    for head in run.description.heads:
        expected = trained[head][0].numpy()
        assert np.linalg.norm(exported[head] - expected) < tolerance * np.linalg.norm(expected)
    assert str(RECIPES.parent).encode() not in run.weights.read_bytes()


def test_turned_views_keep_the_point_at_the_tip_of_the_water(data, tmp_path):
    augment = {"yaw_deg": 15, "pitch_deg": 5, "roll_deg": 5, "zoom": [1, 1.3]}
    run = trainer(data, tmp_path, size=[160, 320], augment=augment)
    torch.manual_seed(0)
    batch = run.batch(24)
    pointed = (batch.point_weight > 0) & ((batch.point - 0.5).abs().amax(1) < 0.4)
    assert pointed.sum() > 12 and batch.point[pointed, 0].std() > 0.07
    for water, (x, y) in zip(batch.water[pointed, 0], batch.point[pointed].tolist(), strict=True):
        column, row = int(x * 320), int(y * 160)
        assert water[row + 3, column] > 0.5 > water[row - 3, column]
        assert water[row, column - 12] < 0.5 and water[row, column + 12] < 0.5


def test_walls_only_take_water_away_and_some_reach_the_bottom_of_the_frame(data, tmp_path):
    from navassist_models.training.walls import add_walls, wall_faces

    run = trainer(data, tmp_path, size=[96, 128], augment={"zoom": [1, 1]})
    torch.manual_seed(0)
    batch = run.batch(32)
    water, picture = batch.water.clone(), batch.picture.clone()
    add_walls(batch, torch.arange(32), wall_faces(run.store, ("concrete",), 4, 0))
    taken = water - batch.water
    assert taken.min() >= 0 and batch.picture.isfinite().all()
    assert (taken[:, 0, -1].amax(1) > 0.99).sum() >= 8
    assert (batch.picture - picture).abs().mean(1, keepdim=True)[taken > 0.99].mean() > 0.05


def test_joint_loss_of_an_even_guess():
    water = torch.zeros(1, 1, 100, 100)
    water[..., 50:, :] = 1
    assert dice_focal(water * 0, water, water * 0 + 1) == pytest.approx(0.5 + 0.25 * np.log(2), abs=1e-3)
    assert dice_focal(40 * water - 20, water, water * 0 + 1) == pytest.approx(0, abs=1e-3)


def test_the_papers_schedule_freezes_then_unfreezes():
    schedule = Schedule(load_recipe("rs-unet-paper"), photos=400)
    assert schedule.steps == 30 * 100 + 120 * 200
    (frozen, rate), (free, later_rate) = (schedule.at(step, step / schedule.steps) for step in (150, 3100))
    assert (frozen.encoder_rate, frozen.batch, rate) == (0, 4, pytest.approx(1e-3 * 0.96))
    assert (free.encoder_rate, free.batch, later_rate) == (1, 2, pytest.approx(1e-4 * 0.96**30))


def test_a_time_cap_ends_the_schedule_in_time():
    schedule = Schedule(load_recipe("fast").model_copy(update={"minutes": 10}), photos=400)
    assert schedule.progress(0, 30) == 0
    assert schedule.progress(50, 600) == 1


@pytest.mark.parametrize("path", sorted(RECIPES.glob("*.yaml")), ids=lambda path: path.stem)
def test_no_shipped_recipe_trains_on_a_test_split(path):
    assert not any("test" in photo_set.folder.parts for photo_set in load_recipe(path.stem).sets)


def test_a_wrong_key_names_the_file_and_the_key(cli, tmp_path):
    (tmp_path / "r.yaml").write_text(yaml.safe_dump(recipe(validaton=["a"])))
    result = cli("train", tmp_path / "r.yaml", "--out", tmp_path / "out")
    assert result.returncode == 2 and "r.yaml: validaton: unknown key (did you mean validation?)" in result.stderr
