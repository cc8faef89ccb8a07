"""A voyage of JPEGs to time the assistant on, for users who have none."""

from pathlib import Path

import cv2

from navassist.voyages.recording import Recorder
from navassist_sim.scenario import Scenario
from navassist_sim.simulation import Simulation


def write_voyage(folder: Path, frames: int) -> None:
    """Fills a folder with `frames/*.jpg` at ten a second, `camera.yaml` and `telemetry.csv`."""
    changes = {"duration_s": frames / 10, "waterway.centreline_m": [[0, 0], [0, 300 + frames / 5]]}
    simulation = Simulation(Scenario.load("moorings", changes))
    with Recorder(folder, simulation.camera) as recorder:
        seen = simulation.reset()
        while True:
            assert seen.frame.image is not None
            recorder.add(seen.frame, seen.telemetry, cv2.imencode(".jpg", seen.frame.image)[1].tobytes())
            if simulation.done:
                break
            seen = simulation.step()
