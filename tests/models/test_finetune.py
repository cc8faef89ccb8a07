import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

from navassist.adaptation.finetune import Finetuning
from navassist.common.errors import InputError
from navassist.geometry.camera import Camera
from navassist.perception.networks import load_networks, weights_files
from navassist_models.finetuning.split import split
from navassist_models.labelled import Photo, list_photos
from navassist_sim.render import Pose, Renderer
from navassist_sim.world import Waterway, World
from photos import write_photos


def photos_of(**counts):
    return [Photo(Path(f"{name}_{n}.jpg"), name, None, None) for name, count in counts.items() for n in range(count)]


def test_whole_recordings_are_held_out_or_else_the_end_of_the_only_one():
    assert {photo.recording for photo in split(photos_of(a=14, b=3, c=3, d=10)).held_out} == {"b", "c"}
    alone = split(photos_of(a=10))
    assert not alone.by_recording and [photo.path.stem for photo in alone.held_out] == ["a_8", "a_9"]
    for counts, hold_out, cause in (
        ({"a": 1}, [], "is empty"),
        ({"a": 5}, ["a"], "is empty"),
        ({"a": 5}, ["b"], "are a"),
    ):
        with pytest.raises(InputError, match=cause):
            split(photos_of(**counts), hold_out)


def test_every_problem_is_named_before_anything_is_made(cli, tmp_path):
    folder = write_photos(tmp_path / "mine")
    cv2.imwrite(str(folder / "masks/a_0.png"), np.zeros((10, 10), np.uint8))
    cv2.imwrite(str(folder / "masks/a_1.png"), ~cv2.imread(str(folder / "masks/a_1.png")))
    (folder / "images/b_0.jpg").write_bytes(b"")
    (folder / "vanishing_points.csv").write_text("image,kind,x,y\nb_1.jpg,channel,0.5,0.4\nb_2.jpg,channel,900,50\n")
    result = cli("finetune", folder, "--out", tmp_path / "out")
    causes = [
        "a_0.png: the mask is 10x10",
        "a_1.png: the water is above",
        "b_0.jpg: the file is empty",
        "shares",
        "outside",
    ]
    assert all(cause in line for cause, line in zip(causes, result.stderr.splitlines(), strict=True))
    assert result.returncode == 2 and not (tmp_path / "out").exists()
    wrong_colour = cli("finetune", write_photos(tmp_path / "good"), "--water", "blue", "--out", tmp_path / "out")
    assert "no mask has any water; a_0.png has 0, 255" in wrong_colour.stderr


def test_masks_alone_cut_the_edge_error_and_leave_the_point(cli, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setattr("navassist.cli.commands.finetune.REHEARSAL_FRAMES", 4)
    folder, out = write_photos(tmp_path / "mine", count=2), tmp_path / "out"
    (folder / "vanishing_points.csv").unlink()
    # This user calls a band along the bank land, which the shipped network cannot know.
    for path in folder.glob("masks/*"):
        cv2.imwrite(str(path), cv2.erode(cv2.imread(str(path)), np.ones((9, 9), np.uint8)))
    monkeypatch.setattr("navassist.cli.commands.finetune.ELSEWHERE_FRAMES", 5)
    result = cli("finetune", folder, "--out", out, "--steps", 10, "--device", "cpu")
    assert "holding out 2 of b" in result.stdout and "Drift of the vanishing point" in result.stdout, result.stderr
    report = json.loads((out / "report.json").read_text())
    assert report["held_out"]["after"]["edge_error_px"] < 0.8 * report["held_out"]["before"]["edge_error_px"]
    assert report["drift"]["rendered"]["median_px"] < 5 and report["drift"]["rendered"]["came_or_went"] == 0
    assert sorted(path.name for path in out.iterdir()) == ["fast.onnx", "report.json"]
    tuned = load_networks(out, "cpu", threads=1)
    assert {"a", "b"} & tuned.recordings == {"a"}
    world = World(Waterway(centreline_m=[(0, 0), (0, 200)], width_m=12))
    camera = Camera(width=640, height=320, hfov_deg=72, height_m=1, pitch_deg=9)
    picture = Renderer(world, camera, "cloudy", 0).render(Pose(0, 20, 0), 0).picture
    was, now = (each.predict(picture).horizon for each in (load_networks("fast", "cpu", threads=1), tuned))
    assert (now.left_px, now.right_px) == pytest.approx((was.left_px, was.right_px), abs=8)
    assert "never overwritten" in cli("finetune", folder, "--out", out).stderr


def test_weights_that_got_worse_are_set_aside(tmp_path):
    onnx = pytest.importorskip("onnx")
    [start] = weights_files("fast")
    run = Finetuning("fast", split(list_photos(write_photos(tmp_path / "mine", count=1))), tmp_path / "out")
    shutil.copytree(tmp_path / "mine", run.elsewhere)
    model = onnx.load(start)
    [bias] = (tensor for tensor in model.graph.initializer if tensor.name == "network.water.0.bias")
    bias.CopyFrom(onnx.numpy_helper.from_array(np.full(16, 100, np.float32), bias.name))
    onnx.save(model, run.work / "fast.onnx")
    assert "edge error" in run.finish()["setbacks"][0]
    assert (run.out / "fast.onnx").read_bytes() == start.read_bytes() != (run.out / "rejected/fast.onnx").read_bytes()
