"""Which runs an evaluation is made of."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

from navassist.common.errors import InputError
from navassist.settings import Settings
from navassist_sim.changes import Changes, parse_sweep
from navassist_sim.closed_loop import EXACT, load_perception
from navassist_sim.scenario import Scenario, shipped
from navassist_sim.simulation import Simulation

MAX_RUNS = 100_000

COMPARISON: dict[str, Changes] = {
    "true perception": {"models": EXACT},
    "full assistant": {},
    "papers' networks": {"models": "paper"},
    "point alone": {"settings.steering": "point"},
    "point unsmoothed": {"settings.steering": "raw_point"},
    "low rig": {"rig": "low"},
}


@dataclass(frozen=True, slots=True)
class Case:
    """One scenario under one variant, to be run with each seed."""

    variant: str
    """The swept values in words; empty when nothing is swept."""
    name: str
    scenario: Scenario
    changes: Changes
    models: str
    model_hashes: Mapping[str, str]
    device: str

    @property
    def fingerprint(self) -> str:
        """Changes with anything that the results depend on."""
        keys, folder = self.scenario.keys, self.scenario.path.parent
        parts: list[Any] = [version("navassist"), keys.model_dump(mode="json", exclude={"description", "limits"})]
        parts += [self.scenario.vessel.model_dump(), dict(self.model_hashes)]
        digest = hashlib.sha256(json.dumps(parts, sort_keys=True).encode())
        if chart := keys.waterway.land or keys.waterway.water:
            digest.update((folder / chart.expanduser()).read_bytes())
        if keys.banks.photos:
            for path in sorted((folder / keys.banks.photos.expanduser()).glob("*/*")):
                digest.update(f"{path.name!r} {path.stat().st_size}".encode())
        return digest.hexdigest()[:16]


def plan(
    scenarios: Sequence[str],
    seeds: int,
    changes: Changes,
    assignments: Sequence[str] = (),
    *,
    compare: bool = False,
    models: str = "fast",
    device: str = "auto",
) -> list[Case]:
    """Every case, checked, so that bad input is found before any run starts. No scenarios means the shipped ones."""
    scenarios = list(dict.fromkeys(scenarios)) or list(shipped())
    sweeps = dict(map(parse_sweep, assignments))
    comparison = COMPARISON if compare else {"": {}}
    total = len(scenarios) * seeds * len(comparison) * math.prod(map(len, sweeps.values()))
    if total > MAX_RUNS:
        raise InputError(f"{total:,} runs are more than the limit of {MAX_RUNS:,}")

    stems = [Path(scenario).stem for scenario in scenarios]
    loaded: dict[str, Mapping[str, str]] = {}
    cases = []
    for (label, compared), values in product(comparison.items(), product(*sweeps.values())):
        swept = dict(zip(sweeps, values, strict=True))
        words = [f"{_short(key)}={value}" for key, value in swept.items() if len(sweeps[key]) > 1]
        own = {**changes, **compared, **swept}
        networks = str(own.pop("models", models))
        for given, stem in zip(scenarios, stems, strict=True):
            scenario = Scenario.load(given, own)
            Simulation(scenario)
            for seed in range(seeds):
                scenario.drawn(seed)
            if networks not in loaded:
                perception = load_perception(networks, device, threads=1)
                loaded[networks] = perception.hashes if perception else {}
            name = stem if stems.count(stem) == 1 else given
            cases.append(
                Case(" ".join([label, *words]).strip(), name, scenario, own, networks, loaded[networks], device)
            )
    return cases


def _short(key: str) -> str:
    name = key.removeprefix("settings.")
    return name if name in Settings.model_fields else key
