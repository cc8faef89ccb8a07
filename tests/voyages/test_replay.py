import json
import os
import re
import signal

import numpy as np
import pytest

from canal import Canal, Shown, rig
from navassist import Assistant, Frame, Settings, Telemetry
from navassist.common.pictures import write_picture
from navassist.perception.percept import Percept, VanishingPoint
from navassist.voyages.recording import Recorder
from navassist.voyages.run_folder import Run, RunWriter

CAMERA = rig(width=320, height=160)


def picture(canal):
    return np.repeat(canal.mask(CAMERA)[..., None] * np.uint8(255), 3, axis=2)


class WhiteIsWater(Shown):
    """Stands in for the networks. Its point depends on every pixel."""

    def __call__(self, frame):
        return Percept(frame.image[..., 0] - np.float32(128), VanishingPoint(60 + frame.image.mean(), 45.0, 2.0))


@pytest.fixture
def networks(monkeypatch):
    monkeypatch.setattr("navassist.voyages.replay.load_networks", lambda *_: WhiteIsWater(None))


@pytest.fixture
def replay(cli, networks, tmp_path, monkeypatch):
    """Runs the command in a folder that holds five frames and their camera."""
    monkeypatch.chdir(tmp_path)
    CAMERA.save(tmp_path / "camera.yaml")
    (tmp_path / "frames").mkdir()
    for index in range(5):
        write_picture(tmp_path / f"frames/{index}.png", picture(Canal()))
    return lambda *arguments: cli("replay", *arguments, "--out", "run")


def advice():
    return list(Run("run").advice())


def test_a_run_holds_steering_metres_and_its_own_description(replay):
    result = replay("frames", "--camera", "camera.yaml", "--fps", 5, "--set", "steer_gain=2")
    assert (result.returncode, result.stderr) == (0, "")
    assert "5 frames over 0.8 s: 5 ok" in result.stdout
    assert [each.t_s for each in advice()] == [0, 0.2, 0.4, 0.6, 0.8]
    assert (advice()[-1].port_m, advice()[-1].starboard_m) == pytest.approx((4, 6), rel=0.03)
    assert advice()[-1].steer_deg is not None
    run = Run("run")
    assert (run.info["settings"]["steer_gain"], run.info["models"]) == (2, {"shown": "0"})
    assert (run.summary()["complete"], run.summary()["available"]["steer_deg"]) == (True, 1)


def test_with_no_camera_it_says_which_options_give_degrees_and_metres(replay):
    output = replay("frames").stdout
    assert all(option in output for option in ("--hfov", "--camera-height", "--fps"))
    assert (advice()[0].steer_deg, advice()[0].port_m) == (None, None)
    assert advice()[0].vanishing_point_px is not None


def test_two_options_are_enough_for_metres_on_a_straight_reach(replay):
    assert "estimated from the pictures as 9.0" in replay("frames", "--hfov", 72, "--camera-height", 2).stdout
    assert advice()[0].port_m == pytest.approx(8, rel=0.03)


@pytest.mark.parametrize("index", [0, 2])
def test_an_unreadable_frame_is_a_blind_line(replay, tmp_path, index):
    (tmp_path / f"frames/{index}.png").write_text("not a picture")
    result = replay("frames", "--camera", "camera.yaml")
    assert (result.returncode, f"{index}.png" in result.stdout) == (0, True)
    assert [each.status for each in advice()] == ["blind" if i == index else "ok" for i in range(5)]


def test_masks_replace_the_water_but_not_the_point(replay, tmp_path):
    (tmp_path / "masks").mkdir()
    for index in range(5):
        write_picture(tmp_path / f"masks/{index}.png", Canal(2, 3).mask(rig()).astype(np.uint8))
    (tmp_path / "masks/3.png").write_text("")
    assert "3.png: the file is empty" in replay("frames", "--camera", "camera.yaml", "--masks", "masks").stdout
    assert (advice()[0].port_m, advice()[0].starboard_m) == pytest.approx((2, 3), rel=0.03)
    assert advice()[0].raw_vanishing_point_px[0] == pytest.approx(60 + picture(Canal()).mean(), abs=0.01)
    assert advice()[3].status == "blind"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("gone.mp4", "gone.mp4: no such file"),
        ("empty.mp4", "empty.mp4: the file is empty"),
        ("text.mp4", "text.mp4: damaged"),
        ("text.txt", "text.txt: "),
        ("bare", "bare: no pictures"),
        ("broken", "broken: no frame could be read"),
        ("frames --camera typo.yaml", "typo.yaml: pich_deg: unknown key"),
        ("frames --camera square.yaml", "square.yaml: .*100x100.*320x160"),
        ("frames --settings typo.yaml", "typo.yaml: pich_deg"),
        ("frames --set steer_gain", "key=value"),
        ("frames --set steer_gain=much", "steer_gain"),
        ("frames --masks bare", "bare: no mask for frame 0"),
        ("frames --fps 0", "--fps"),
        ("frames --hfov 200", "--hfov"),
        ("frames --camera-height nan", "--camera-height"),
        ("frames --telemetry gone.csv", "gone.csv"),
        ("frames --telemetry-offset 3", "--telemetry"),
    ],
)
def test_bad_input_exits_2_and_leaves_no_folder(replay, tmp_path, arguments, message):
    for name in ("bare", "broken"):
        (tmp_path / name).mkdir()
    files = {"empty.mp4": "", "text.mp4": "words " * 500, "text.txt": "words\n" * 500, "broken/0.jpg": "words"}
    for name, text in (files | {"typo.yaml": "pich_deg: 3", "square.yaml": "width: 100\nheight: 100"}).items():
        (tmp_path / name).write_text(text)
    result = replay(*arguments.split())
    assert result.returncode == 2
    assert re.search(message, result.stderr)
    assert not (tmp_path / "run").exists()


def test_a_run_is_never_overwritten(replay):
    replay("frames")
    before = advice()
    result = replay("frames", "--camera", "camera.yaml")
    assert (result.returncode, "already exists" in result.stderr, advice()) == (2, True, before)


def test_bad_input_mid_voyage_keeps_what_came_before(replay, tmp_path):
    write_picture(tmp_path / "frames/3.png", np.zeros((50, 50, 3), np.uint8))
    result = replay("frames", "--camera", "camera.yaml")
    assert (result.returncode, "first 3 frames are in run" in result.stderr) == (2, True)
    assert (len(advice()), Run("run").summary()["complete"]) == (3, False)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_is_readable_and_has_its_summary(replay, monkeypatch, number):
    look = WhiteIsWater.__call__

    def look_and_interrupt(self, frame):
        if frame.name == "2":
            signal.raise_signal(number)
        return look(self, frame)

    monkeypatch.setattr(WhiteIsWater, "__call__", look_and_interrupt)
    result = replay("frames")
    summary = Run("run").summary()
    assert (result.returncode, "stopped early" in result.stdout) == (128 + number, True)
    assert (len(advice()), summary["frames"], summary["complete"]) == (3, 3, False)


def test_a_run_that_was_killed_opens_up_to_its_last_whole_line(replay, tmp_path):
    replay("frames")
    path = tmp_path / "run/advice.jsonl"
    path.write_bytes(path.read_bytes()[:-20])
    assert len(advice()) == 4


def test_replaying_a_recorded_run_gives_the_same_advice(replay, tmp_path):
    camera, settings = CAMERA.model_copy(update={"latency_s": 0.1}), Settings(steer_gain=0.7)
    assistant, random = Assistant(camera, perception=WhiteIsWater(None), settings=settings), np.random.default_rng(0)
    with (
        RunWriter(tmp_path / "first", source="a test", settings=settings.model_dump(), models={}) as run,
        Recorder(run.folder, camera) as recorder,
    ):
        for index in range(12):
            frame = Frame(None if index == 4 else picture(Canal(heading_deg=index)), 7.3 + index / 30)
            telemetry = None if index == 6 else Telemetry(*random.normal(size=8))
            recorder.add(frame, telemetry)
            run.write(assistant.step(frame, telemetry), telemetry)
    assert replay("first").returncode == 0
    assert (tmp_path / "run/advice.jsonl").read_bytes() == (tmp_path / "first/advice.jsonl").read_bytes()


@pytest.mark.parametrize(
    ("name", "frames"), [("wooded-shore.mp4", 363), ("flow-scene2.gif", 49), ("river-moored-boats", 85)]
)
def test_real_voyages_through_the_shipped_networks(cli, real_data, tmp_path, name, frames):
    assert cli("replay", real_data / "voyages" / name, "--out", tmp_path / "run").returncode == 0
    summary = Run(tmp_path / "run").summary()
    assert (summary["frames"], summary["status"]["blind"]) == (frames, 0)


@pytest.mark.skipif("NAVASSIST_USVINLAND" not in os.environ, reason="set NAVASSIST_USVINLAND to a raw sequence")
def test_your_own_usvinland_sequence(cli, tmp_path):
    source = os.environ["NAVASSIST_USVINLAND"]
    result = cli("replay", source, "--camera", "usvinland", "--camera-height", 0.5, "--out", tmp_path / "run")
    assert result.returncode == 0, result.stderr
    summary = Run(tmp_path / "run").summary()
    print(json.dumps(summary, indent=2))
    assert summary["status"]["blind"] < 0.05 * summary["frames"]
    assert max(summary["available"][name] for name in ("port_m", "starboard_m", "ahead_m")) > 0.5
    if (jitter := summary["jitter_deg"])["raw"]:
        assert jitter["smoothed"] < jitter["raw"]
    if (gyro := summary["gyro_agreement"]) and gyro["windows"] >= 50:
        assert gyro["correlation"] > 0, "the picture turns against the gyro: is its sign wrong?"
