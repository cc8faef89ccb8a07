"""How often the picture's turning places a log, how well, and how often it places the wrong one. In simulation.

python benchmarks/alignment.py
"""

import math
from collections import defaultdict
from contextlib import suppress
from itertools import product

import numpy as np

from navassist import Telemetry
from navassist.telemetry.log import Array, TelemetryLog
from navassist.telemetry.matching import LogTurning, NoMatch
from navassist.voyages.turning import picture_turning
from navassist.voyages.voyage import Moment, Moments
from navassist_sim import Scenario, Simulation
from navassist_sim.boat.helmsman import Command

RUNS = list(product(["straight", "low-rig", "moorings", "gusts"], [1.5, 5.0]))
"""Scenarios, and the size in degrees of each of the four sines that the helmsman follows."""
LOGS = {
    "gyro at 10 Hz": (["yaw_rate_dps"], 1),
    "heading at 1 Hz": (["heading_deg"], 10),
    "course at 1 Hz": (["speed_mps", "course_deg"], 10),
}
CLIPS_S = [(5, 15), (70, 15), (10, 30), (55, 30), (3, 60), (28, 60)]


def weave(name: str, size_deg: float, seed: int) -> tuple[Array, list[Telemetry]]:
    """90 s at 10 frames a second: the picture's turn at each, in widths, and the telemetry."""
    changes = {"duration_s": 90, "waterway.centreline_m": [[0, 0], [0, 400]], "waterway.width_m": 16}
    simulation, random = Simulation(Scenario.load(name, changes), seed), np.random.default_rng(seed)
    rates_hz, phases, told = random.uniform(0.03, 0.15, 4), random.uniform(0, 1, 4), []

    def sail() -> Moments:
        seen = simulation.reset()
        while not simulation.done:
            told.append(seen.telemetry)
            yield Moment(seen.frame)
            wanted_deg = size_deg * np.sin(math.tau * (rates_hz * seen.frame.t_s + phases)).sum()
            east_m = (seen.telemetry.longitude_deg - told[0].longitude_deg) * 78_847
            seen = simulation.step(Command(math.remainder(wanted_deg - 3 * east_m - seen.telemetry.heading_deg, 360)))

    return np.array([turn for _, turn in picture_turning(sail())]), told


def main() -> None:
    runs = [weave(name, size_deg, seed) for seed, (name, size_deg) in enumerate(RUNS, 100)]
    for kind, (names, every) in LOGS.items():
        errors_s, wrong = defaultdict(list), 0
        for owner, (_, told) in enumerate(runs):
            series = {
                name: (np.arange(len(told))[::every] / 10, [getattr(t, name) for t in told[::every]]) for name in names
            }
            for (run, (turns, _)), (start_s, length_s) in product(enumerate(runs), CLIPS_S):
                clip = turns[10 * start_s : 10 * (start_s + length_s)]
                with suppress(NoMatch):
                    match = LogTurning(TelemetryLog(series)).find(np.arange(len(clip)) / 10, 100 * clip, (0.15, 3.15))
                    wrong += run != owner
                    errors_s[length_s] += [abs(match.clock_s - start_s)] * (run == owner)
        found = ", ".join(f"{len(errors_s[length_s])} of {2 * len(runs)} at {length_s} s" for length_s in (15, 30, 60))
        every_error_s = [error_s for some in errors_s.values() for error_s in some] or [math.nan]
        print(f"{kind}: {found}; median error {np.median(every_error_s):.2f} s, worst {max(every_error_s):.2f} s")
        print(f"  another run's log was accepted {wrong} times in {len(runs) * (len(runs) - 1) * len(CLIPS_S)}")


if __name__ == "__main__":
    main()
