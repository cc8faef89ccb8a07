import pytest

from navassist.voyages.recording import Recorder
from navassist.voyages.run_folder import RunWriter
from navassist_sim.scenario import Scenario
from navassist_sim.simulation import Simulation


@pytest.fixture(scope="session")
def passage():
    """Three seconds down a canal: the simulation, and what it showed."""
    simulation = Simulation(Scenario.load("straight", {"duration_s": 3, "start.heading_error_deg": 0}))
    seen = [simulation.reset()]
    while not simulation.done:
        seen.append(simulation.step())
    return simulation, seen


@pytest.fixture(scope="session")
def voyage(passage, tmp_path_factory):
    """The same as a run folder, with its frames, camera, vessel and telemetry."""
    simulation, seen = passage
    folder = tmp_path_factory.mktemp("onboard") / "voyage"
    with (
        RunWriter(folder, source="canal", settings={}, models={}),
        Recorder(folder, simulation.camera, simulation.vessel) as recorder,
    ):
        for each in seen:
            recorder.add(each.frame, each.telemetry, each.jpeg)
    return folder
