import subprocess
import sys
from dataclasses import astuple

import numpy as np
import pytest

from navassist.common.errors import InputError
from navassist.geometry.camera import Camera
from navassist.perception import networks
from navassist.perception.networks import Networks, load_networks, weights_files
from navassist_models.drawing import water_mask
from navassist_models.labelled.regions import Regions
from navassist_sim.render import Pose, Renderer
from navassist_sim.world import Banks, Waterway, World
from navassist_sim.world.specs import Buoy

needs_gpu = pytest.mark.skipif(not networks.has_gpu(), reason="needs an NVIDIA GPU")


def rendered(size=(640, 320), seed=0):
    buoy = Buoy(kind="buoy", at_m=26, offset_m=1, diameter_m=0.7, height_m=0.4)
    world = World(Waterway(centreline_m=[[0, 0], [0, 300]], width_m=12), Banks(), [buoy], seed)
    camera = Camera(width=size[0], height=size[1], hfov_deg=72, height_m=1, pitch_deg=9)
    view = Renderer(world, camera, "cloudy", seed).render(Pose(1.0, 20.0, 0.1, 0.0, 0.0), 0.0)
    return view.picture, view


def assert_alike(one, other, picture):
    one, other, slack_px = one.predict(picture), other.predict(picture), picture.shape[1] * 0.004
    differing = water_mask(one.water_logits, picture.shape) != water_mask(other.water_logits, picture.shape)
    assert differing.mean() < 0.002
    assert one.point_px == pytest.approx(other.point_px, abs=slack_px)
    # Without the scene heads, objects are the water's islands, and that is compared already.
    if one.horizon or other.horizon:
        surest, other_surest = (max(each.objects, key=lambda found: found.score) for each in (one, other))
        assert surest.box_px == pytest.approx(other_surest.box_px, abs=2 * slack_px)
        assert astuple(one.horizon) == pytest.approx(astuple(other.horizon), abs=slack_px)


@pytest.mark.parametrize("models", ["fast", "paper"])
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
def test_torch_agrees_with_onnx_runtime_at_every_frame_size(models, device):
    pytest.importorskip("torch")
    from navassist.perception.torch_backend import TorchBackend

    paths = weights_files(models)
    in_torch, on_cpu = Networks(TorchBackend(paths, device), paths, device), load_networks(models, "cpu")
    for seed, size in enumerate([(640, 320), (1920, 1080), (640, 320)]):
        assert_alike(in_torch, on_cpu, rendered(size, seed)[0])


@needs_gpu
def test_auto_takes_the_gpu_and_an_answer_outlives_the_next_frame():
    on_gpu = load_networks("fast", "auto")
    picture, _ = rendered()
    first = on_gpu.predict(picture).water_logits
    kept = first.copy()
    second = on_gpu.predict(picture[::-1]).water_logits
    assert on_gpu.device == "cuda"
    assert np.array_equal(first, kept) and not np.array_equal(first, second)


@pytest.mark.parametrize("models", ["fast", "paper"])
@pytest.mark.parametrize("size", [(640, 320), (1280, 960)])
def test_shipped_networks_find_a_rendered_canal_in_the_frames_own_pixels(models, size):
    picture, view = rendered(size)
    percept = load_networks(models, "cpu").predict(picture)
    assert (water_mask(percept.water_logits, picture.shape) == view.water).mean() > 0.98
    [buoy] = Regions(view.objects, view.own_boat).boxes().values()
    middles = [np.reshape(each.box_px, (2, 2)).mean(0) for each in percept.objects]
    assert any((buoy[:2] < middle).all() and (middle < buoy[2:]).all() for middle in middles)
    assert percept.point_px[0] == pytest.approx(view.vanishing_point_px[0], abs=size[0] * 0.03)


def test_cuda_without_a_gpu_is_refused(monkeypatch):
    monkeypatch.setattr(networks, "has_gpu", lambda: False)
    with pytest.raises(InputError, match="no NVIDIA GPU"):
        load_networks("fast", "cuda")


def test_without_a_gpu_torch_is_not_imported_and_telemetry_is_off():
    program = (
        "import os, sys; from navassist.perception import networks; networks.has_gpu = lambda: False; "
        "networks.load_networks(); print('torch' in sys.modules, os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["False", "1"]


def test_bad_model_folders_are_named(tmp_path):
    with pytest.raises(InputError, match="not fast, paper or a folder"):
        load_networks(tmp_path / "absent")
    with pytest.raises(InputError, match=r"holds no fast\.onnx"):
        load_networks(tmp_path)
    (tmp_path / "fast.onnx").write_bytes(b"not a network")
    with pytest.raises(InputError, match=r"fast\.onnx: damaged"):
        load_networks(tmp_path, "cpu")
