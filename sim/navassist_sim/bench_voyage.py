"""A voyage of JPEGs to time the assistant on, for users who have none."""

from pathlib import Path

from navassist.voyages.recording import Recorder
from navassist_models.pictures import read_picture, write_picture
from navassist_sim.scenario import Scenario
from navassist_sim.simulation import Simulation


def write_voyage(folder: Path, frames: int) -> None:
    """Fills a folder with `frames/*.jpg` at ten a second, `camera.yaml` and `telemetry.csv`."""
    changes = {"duration_s": frames / 10, "waterway.centreline_m": [[0, 0], [0, 300 + frames / 5]]}
    simulation = Simulation(Scenario.load("moorings", changes))
    with Recorder(folder, simulation.camera) as recorder:
        seen = simulation.reset()
        while True:
            recorder.add(seen.frame, seen.telemetry)
            if simulation.done:
                break
            seen = simulation.step()
    for path in list((folder / "frames").iterdir()):
        write_picture(path.with_suffix(".jpg"), read_picture(path))
        path.unlink()
