"""Times the simulator and the help, on small jobs and on ones ten times the size.

    python benchmarks/simulator.py [MINUTES]

MINUTES is the length of the long run, 10 by default. An hour takes about eight minutes.
"""

import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from timing import command, measure

from navassist.cli.benchmark import peak_memory_mb
from navassist.cli.main import app
from navassist_sim import Scenario, Simulation
from navassist_sim.closed_loop import record

OBSTACLES = (
    {"kind": "boat", "side": "port"},
    {"kind": "post", "offset_m": 6},
    {"kind": "quay", "side": "starboard", "length_m": 18},
    {"kind": "buoy", "offset_m": -6},
    {"kind": "bridge"},
)


def river(length_m: int) -> dict[str, Any]:
    """It winds, with a point every 2 m and an obstacle every 20."""
    along_m = np.arange(0, length_m, 2.0)
    headings_rad = 0.9 * np.sin(along_m / 70) + 0.4 * np.sin(along_m / 310)
    points_m = np.cumsum(2 * np.column_stack([np.sin(headings_rad), np.cos(headings_rad)]), axis=0)
    widths_m = 18 + 2 * np.sin(along_m / 40)
    return {
        "waterway": {"centreline_m": points_m.round(2).tolist(), "width_m": widths_m.round(2).tolist()},
        "obstacles": [OBSTACLES[index % 5] | {"at_m": 15 + 19.8 * index} for index in range(length_m // 20)],
    }


def town(path: Path, blocks: int) -> dict[str, Any]:
    """So many islands each way, of 60 points each, and a route between them."""
    turns_rad = np.linspace(0, 2 * np.pi, 60)
    ring = np.column_stack([np.cos(turns_rad), np.sin(turns_rad)])
    ring *= 0.42 / np.abs(ring).max(axis=1, keepdims=True)
    middles = np.argwhere(np.ones((blocks, blocks))) - blocks // 2 + 0.5
    islands = [[((middle + ring) / 1000 + (4.9, 52)).round(7).tolist()] for middle in middles]
    path.write_text(json.dumps({"type": "MultiPolygon", "coordinates": islands}))
    return {"waterway": {"land": path.name, "route_lonlat": [[4.9, 52], [4.9, 52.003]]}}


def time_world(name: str, path: Path, keys: dict[str, Any]) -> None:
    path.write_text(yaml.safe_dump(keys, default_flow_style=None))
    measure(f"{name}: load, build and first frame", lambda: Simulation(path).reset())
    simulation = Simulation(path)
    simulation.reset()
    measure(f"{name}: Simulation.step", simulation.step, 50)


def time_long_run(scenario: Path, out: Path, minutes: float) -> None:
    marks: list[tuple[float, float | None]] = []
    simulation = Simulation(Scenario.load(scenario, {"duration_s": 60 * minutes}))
    tenth = simulation.frame_count // 10

    def mark(advice: Any) -> bool:
        if advice.frame % tenth == 0 or simulation.done:
            marks.append((time.process_time(), peak_memory_mb()))
        return True

    errors = record(simulation, out, keep_going=mark)
    times_s, memory_mb = zip(*marks, strict=True)
    print(f"A recorded run of {errors['duration_s']:.0f} s and {errors['distance_m']:.0f} m, by tenths")
    print(f"  CPU ms a frame: {(1000 * np.diff(times_s) / tenth).round(1).tolist()}\n  peak MB: {memory_mb[1:]}")


def main(folder: Path, minutes: float) -> None:
    for words in ([], *([each.callback.__name__] for each in app.registered_commands)):
        measure(" ".join(["navassist", *words, "--help"]), command(*words, "--help"), 3)
    for km in (1, 10):
        time_world(f"a river of {km} km", folder / f"{km}km.yaml", river(1000 * km))
    time_long_run(folder / "10km.yaml", folder / "long", minutes)
    for blocks in (16, 50):
        time_world(f"a map of {60 * blocks**2:,} points", folder / "town.yaml", town(folder / "town.json", blocks))
    for size in (1, 10):
        out, brief = folder / str(size), ("--set", "measure_from_s=0", "--set", "duration_s=6")
        simulate = command("simulate", "straight", "--set", f"duration_s={6 * size}", "--out", out / "run")
        measure(f"simulate, {6 * size} s", simulate)
        measure(f"evaluate, {size} x 6 s", command("evaluate", "straight", *brief, "--seeds", size, "--out", out / "e"))
        measure(f"render, {20 * size} pictures", command("render", "--count", 20 * size, "--out", out / "set"))
    measure("demo", command("demo", "--no-view", "--out", folder / "demo"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), float(sys.argv[1]) if sys.argv[1:] else 10)
