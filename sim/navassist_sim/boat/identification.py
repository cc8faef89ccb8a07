"""Fits the BlueBoat's dynamics to logged runs, and measures the error on runs that were not fitted.

    python -m navassist_sim.boat.identification FOLDER

Each run is a CSV file at 10 Hz with the columns surge, sway (m/s), yaw_rate (rad/s), left_force and right_force (N).
"""

import csv
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import yaml
from numpy.typing import NDArray
from scipy.optimize import least_squares

from navassist.common.errors import InputError
from navassist.vessel import Dynamics, Vessel
from navassist_sim.boat.dynamics import Actuators, Hull

Array = NDArray[np.float64]

STEP_S = 0.1
# In these logs the boat turns to starboard when right_force is the greater, so that is the port thruster's.
COLUMNS = ("surge", "sway", "yaw_rate", "right_force", "left_force")
COAST_S = 5.0
# Errors of these sizes in surge, sway and yaw rate count alike.
TOLERANCES = np.array([0.2, 0.1, 0.05])
# What is fitted, with a start from the boat's size. The boat sways too little for the runs to give that inertia.
GUESS = {
    "surge": {"inertia": 25.0, "linear": 10.0, "quadratic": 8.0},
    "sway": {"linear": 40.0, "quadratic": 60.0, "per_surge": 30.0},
    "yaw": {"inertia": 6.0, "linear": 6.0, "quadratic": 8.0, "per_surge": 15.0},
}


def read_run(path: Path) -> Array:
    """Rows of `COLUMNS`, from the first thrust until the boat has coasted after the last. The rest is drift."""
    with path.open(newline="", encoding="utf-8-sig") as file:
        try:
            cells = [[float(row[name] or "nan") for name in COLUMNS] for row in csv.DictReader(file)]
        except (KeyError, ValueError, TypeError):
            raise InputError(f"{path}: expected numbers in the columns {', '.join(COLUMNS)}") from None
    rows = np.array(cells).reshape(-1, len(COLUMNS))
    driven = np.flatnonzero(np.abs(rows[:, 3:]).max(axis=1) > 1.0)
    if not len(driven):
        raise InputError(f"{path}: the thrusters never run")
    rows = rows[max(driven[0] - 5, 0) : driven[-1] + round(COAST_S / STEP_S)]
    if not np.isfinite(rows).all():
        raise InputError(f"{path}: values are missing while the boat is under way")
    return rows


def errors(model: Dynamics, run: Array) -> Array:
    """Simulated less logged surge, sway and yaw rate, given only the run's first state and its thrust."""
    hull, thrust = Hull(model), model.thrust
    hull.u, hull.v, hull.r = run[0, :3].tolist()
    states = []
    for port_n, starboard_n in run[:, 3:].tolist():
        states.append((hull.u, hull.v, hull.r))
        total_n = port_n + starboard_n
        throttle = total_n / (thrust.ahead_n if total_n > 0 else thrust.astern_n)
        hull.advance(Actuators(throttle, (port_n - starboard_n) * 2 / (thrust.ahead_n + thrust.astern_n)), STEP_S)
    return np.array(states) - run[:, :3]


def fit(runs: Sequence[Array], base: Dynamics) -> Dynamics:
    """`base` with the inertia and damping that best reproduce the runs."""

    def model(log_factors: Array) -> Dynamics:
        factors = iter(np.exp(log_factors).tolist())
        axes = {name: {key: value * next(factors) for key, value in axis.items()} for name, axis in GUESS.items()}
        return base.model_copy(update={name: getattr(base, name).model_copy(update=axes[name]) for name in axes})

    def misfit(candidate: Dynamics, run: Array) -> Array:
        error = errors(candidate, run)
        # A compass error reads surge as sway, and an antenna off centre reads yaw as sway. Neither is the hull's doing.
        sensors = run[:, [0, 2]]
        error[:, 1] -= sensors @ np.linalg.lstsq(sensors, error[:, 1])[0]
        return (error / TOLERANCES).ravel()

    def residuals(log_factors: Array) -> Array:
        candidate = model(log_factors)
        return np.concatenate([*(misfit(candidate, run) for run in runs), 3 * log_factors])

    start = np.zeros(sum(map(len, GUESS.values())))
    return model(least_squares(residuals, start, loss="soft_l1", ftol=1e-3).x)


def main(folder: Path) -> None:
    """Prints each run's error under a fit to the others, then the fit to all."""
    runs = {path.stem: read_run(path) for path in sorted(folder.glob("*.csv"))}
    if len(runs) < 2:
        raise InputError(f"{folder}: at least two .csv runs are needed")
    base = Vessel.load("blueboat").dynamics
    assert base is not None

    def show(name: str, error: Array, logged: Array) -> None:
        error_rms, logged_rms = (np.sqrt(np.mean(a[:, :3] ** 2, axis=0)) * [1, 1, 180 / np.pi] for a in (error, logged))
        print(f"{name:20}", *(f"{e:8.2f} of {v:5.2f}" for e, v in zip(error_rms, logged_rms, strict=True)))

    print(f"{'RMS error, held out':20}{'surge m/s':>18}{'sway m/s':>18}{'yaw rate deg/s':>18}")
    held_out = []
    for name, run in runs.items():
        held_out.append(errors(fit([other for other in runs.values() if other is not run], base), run))
        show(name, held_out[-1], run)
    show("all", np.concatenate(held_out), np.concatenate(list(runs.values())))
    fitted = fit(list(runs.values()), base).model_dump()
    axes = {name: {key: round(fitted[name][key], 1) for key in axis} for name, axis in GUESS.items()}
    print(yaml.safe_dump(axes, sort_keys=False, default_flow_style=None))


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__)))
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
