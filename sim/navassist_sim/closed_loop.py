"""The assistant at the helm of a simulation, and the record of one such run."""

import csv
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import astuple, fields
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from navassist.advice import Advice
from navassist.assistant import Assistant
from navassist.common.outputs import require_unused
from navassist.frame import Frame
from navassist.perception.percept import Percept, Perception, VanishingPoint
from navassist.voyages.recording import Recorder
from navassist.voyages.run_folder import RunWriter
from navassist_sim.metrics import Scorecard
from navassist_sim.simulation import Observation, Simulation
from navassist_sim.truth import Truth

if TYPE_CHECKING:
    from navassist.perception.networks import Networks

EXACT = "exact"
"""In place of a name of networks: the renderer's own labels."""


class ExactLabels:
    """A perception that makes no mistakes, as the yardstick for those that do."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation

    def __call__(self, frame: Frame, /) -> Percept:
        view = self._simulation.view
        assert view is not None
        point = view.vanishing_point_px
        return Percept(view.water_logits, VanishingPoint(*point, sigma_px=0.0) if point else None)


def load_perception(models: str, device: str = "auto", threads: int | None = None) -> "Networks | None":
    """The networks of that name, or None for `EXACT`."""
    if models == EXACT:
        return None
    from navassist.perception.networks import load_networks

    return load_networks(models, device, threads)


def assistant_for(simulation: Simulation, perception: Perception | None) -> Assistant:
    """With the simulated boat's camera, vessel and settings. With no perception, it is given the exact labels."""
    return Assistant(
        simulation.camera,
        simulation.vessel,
        perception=perception or ExactLabels(simulation),
        settings=simulation.scenario.settings,
    )


def sail(simulation: Simulation, assistant: Assistant) -> Iterator[tuple[Observation, Advice, Truth]]:
    """Each frame of a run in which the helmsman follows the assistant."""
    seen = simulation.reset()
    while True:
        advice = assistant.step(seen.frame, seen.telemetry)
        yield seen, advice, simulation.truth
        if simulation.done:
            return
        seen = simulation.step(advice)


@contextmanager
def truth_file(folder: Path) -> Iterator[Callable[[Truth], object]]:
    """Gives a function that adds a row to the folder's truth.csv."""
    with (folder / "truth.csv").open("x", encoding="utf-8", newline="", buffering=1) as file:
        rows = csv.writer(file, lineterminator="\n")
        rows.writerow(field.name for field in fields(Truth))
        yield lambda truth: rows.writerow(None if each is None else round(each, 6) + 0.0 for each in astuple(truth))


def record(
    simulation: Simulation,
    out: Path,
    models: str = "fast",
    device: str = "auto",
    keep_going: Callable[[Advice], bool] = lambda _: True,
) -> dict[str, Any]:
    """Writes a run folder that `replay` takes as a voyage, and returns the run's errors."""
    require_unused(out)
    scenario, networks = simulation.scenario, load_perception(models, device)
    assistant = assistant_for(simulation, networks)
    steps = sail(simulation, assistant)
    # A scenario that cannot be drawn fails on its first frame, and then leaves no folder.
    first = next(steps)
    card = Scorecard.of(scenario)
    with (
        RunWriter(
            out,
            source=str(scenario.path),
            settings=scenario.settings.model_dump(),
            models=networks.hashes if networks else {},
            device=networks.device if networks else None,
            camera=simulation.camera,
            vessel=simulation.vessel,
            seed=simulation.seed,
            weather=simulation.weather,
            origin_lonlat=simulation.origin_lonlat,
            scenario=scenario.keys.model_dump(mode="json"),
        ) as run,
        Recorder(out, simulation.camera, simulation.vessel) as recorder,
        truth_file(out) as write_truth,
    ):
        (out / "world.geojson").write_text(json.dumps(simulation.world.geojson(simulation.origin_lonlat)))
        for seen, advice, truth in chain([first], steps):
            recorder.add(seen.frame, seen.telemetry, seen.jpeg)
            run.write(advice, seen.telemetry, assistant)
            write_truth(truth)
            card.add(truth, advice)
            if not keep_going(advice):
                run.results["complete"] = simulation.done
                break
        run.results["errors"] = errors = card.to_dict()
    return errors
