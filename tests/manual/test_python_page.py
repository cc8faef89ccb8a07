import re
import shutil
from pathlib import Path

import av
import pytest

import navassist
from navassist_sim import Scenario, Simulation
from navassist_sim.closed_loop import record

PAGE = Path(__file__).parents[2] / "docs" / "python.md"
EXAMPLES = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """What the examples name, from a second of a 12 m canal, 2 m to starboard of its middle and heading north."""
    folder = tmp_path_factory.mktemp("examples")
    changes = {"duration_s": 1, "start": {"offset_m": 2}, "waves": {"roll_deg": 0, "pitch_deg": 0}}
    record(Simulation(Scenario.load("straight", changes | {"waterway.width_m": 12})), folder / "run", "exact")
    for name in ("camera.yaml", "telemetry.csv"):
        shutil.copy(folder / "run" / name, folder)
    shutil.copy(folder / "run" / "frames" / "000000.jpg", folder / "photo.jpg")
    with av.open(str(folder / "voyage.mp4"), "w") as video:
        stream = video.add_stream("libx264", 10, options={"crf": "12", "preset": "ultrafast"})
        stream.width, stream.height = 640, 320
        for moment in navassist.open_voyage(folder / "run"):
            video.mux(stream.encode(av.VideoFrame.from_ndarray(moment.frame.image, "bgr24")))
        video.mux(stream.encode())
    return folder


@pytest.fixture
def run_example(files, monkeypatch):
    def run(number):
        names = {}
        exec(EXAMPLES[number], names)
        return names

    monkeypatch.chdir(files)
    return run


def test_the_first_example_is_ten_lines_and_steers_back_to_the_lane(run_example, capsys):
    advice = run_example(0)["advice"]
    assert (len(EXAMPLES), len(EXAMPLES[0].splitlines())) == (4, 10)
    assert advice.steer_deg < -3
    assert f"0.9 s: steer {advice.steer_deg:+.1f} degrees" in capsys.readouterr().out


def test_a_frame_of_ones_own_gives_the_banks(run_example):
    advice = run_example(1)["advice"]
    assert (advice.port_m, advice.starboard_m) == pytest.approx((8, 4), rel=0.15)


def test_the_readers_give_the_heading(run_example):
    names = run_example(2)
    for telemetry in (names["log"].at(0.5), next(iter(names["voyage"])).telemetry):
        assert (telemetry.heading_deg + 180) % 360 == pytest.approx(180, abs=6)


def test_ones_own_controller_sets_the_speed(run_example):
    truth = run_example(3)["simulation"].truth
    assert (truth.t_s, truth.speed_mps) == pytest.approx((2.9, 1.0), abs=0.2)


def test_every_public_name_loads_and_is_documented():
    page = PAGE.read_text(encoding="utf-8")
    for name in dir(navassist):
        assert getattr(navassist, name).__doc__
        assert re.search(rf"`{name}\b", page), name
    assert not hasattr(navassist, "Asistant")
