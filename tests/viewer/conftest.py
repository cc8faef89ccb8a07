import json
import shutil

import av
import numpy as np
import pytest
import yaml

from navassist import Assistant, Camera, Settings, open_voyage
from navassist.perception.percept import Percept
from navassist.voyages.run_folder import RunWriter
from navassist_sim import Simulation
from navassist_sim.closed_loop import record

# Due east along a canal whose banks are 6 m north and south of the origin, blind from 3 to 4 s.
CANAL = {
    "waterway": {"centreline_m": [[0, 0], [200, 0]], "width_m": 12},
    "start": {"offset_m": 1},
    "duration_s": 6,
    "measure_from_s": 1,
    "rig": {"camera": {"width": 320, "height": 160}, "position_m": {"white": 0, "bias": 0}},
    "faults": [{"sensor": "camera", "kind": "black", "at_s": 3, "for_s": 1}],
}


@pytest.fixture(scope="session")
def canal(tmp_path_factory):
    path = tmp_path_factory.mktemp("scenario") / "canal.yaml"
    path.write_text(yaml.safe_dump(CANAL))
    return path


@pytest.fixture(scope="session")
def simulated(canal, tmp_path_factory):
    """A recorded run, which no test may change."""
    out = tmp_path_factory.mktemp("simulated") / "run"
    record(Simulation(canal), out, "exact")
    return out


@pytest.fixture
def run(simulated, tmp_path):
    """A copy of it."""
    return shutil.copytree(simulated, tmp_path / "run")


@pytest.fixture
def edit_advice():
    def edit(run, change):
        path = run / "advice.jsonl"
        rows = [json.loads(line) for line in path.read_text().splitlines()]
        path.write_text("".join(json.dumps(row | change(row)) + "\n" for row in rows))

    return edit


@pytest.fixture
def filmed(tmp_path):
    """Makes a video whose frame i has the grey level 4 i, and an uncalibrated run of it."""

    def film(name="voyage.mp4", codec="libx264", uneven=False):
        with av.open(str(tmp_path / name), "w") as container:
            pixels = "rgb8" if codec == "gif" else "yuv420p"
            stream = container.add_stream(codec, 10, options={"g": "12"}, width=64, height=48, pix_fmt=pixels)
            for index in range(60):
                frame = av.VideoFrame.from_ndarray(np.full((48, 64, 3), 4 * index, np.uint8), "bgr24")
                frame.pts = 30 + index + index // 7 * 3 if uneven else index
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
        logits = np.repeat(np.arange(-20, 28, dtype=np.float32)[:, None], 64, axis=1)
        assistant = Assistant(Camera(), perception=lambda frame: Percept(logits, None))
        with RunWriter(
            tmp_path / "run", source=str(tmp_path / name), settings=Settings().model_dump(), models={}
        ) as run:
            for moment in open_voyage(tmp_path / name):
                run.write(assistant.step(moment.frame), None, assistant)
        return tmp_path / "run", tmp_path / name

    return film
