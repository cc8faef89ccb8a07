import math

import numpy as np
import pytest

from navassist import InputError, Vessel
from navassist.vessel import BUILT_IN
from navassist_sim.boat import identification
from navassist_sim.boat.dynamics import Actuators, Hull
from navassist_sim.boat.environment import Environment, Waves, Wind
from navassist_sim.boat.helmsman import Command, Helmsman
from navassist_sim.boat.sensors import Rig, Sensors
from navassist_sim.boat.state import BoatState


def helmed(name, speed_mps=1.5):
    vessel = Vessel.load(name)
    hull = Hull(vessel.dynamics, speed_mps=speed_mps)
    return vessel, hull, Helmsman(hull, vessel.turn_lag_s)


def run(hull, helmsman, seconds, current_mps=0j):
    for _ in range(round(seconds / 0.02)):
        hull.advance(helmsman.work(0.02, current_mps), 0.02, current_mps)


@pytest.mark.parametrize(("name", "top_mps"), [("otter", 3.09), ("blueboat", 3.1), ("launch", 4.0)])
def test_top_speed(name, top_mps):
    hull = Hull(Vessel.load(name).dynamics)
    hull.advance(Actuators(throttle=5), 60)
    assert hull.u == pytest.approx(top_mps, rel=0.02)
    assert hull.position_m.imag == 0


def test_a_rudder_is_slow_to_move_and_needs_a_flow():
    hull = Hull(Vessel.load("launch").dynamics)
    hull.advance(Actuators(helm=1), 0.5)
    assert hull.helm * 35 == pytest.approx(15, abs=0.5)
    hull.advance(Actuators(helm=1), 10)
    assert hull.heading_rad == 0
    hull.advance(Actuators(0.2, 1), 60)
    assert 2 < 2 * hull.u / hull.r / 8 < 3  # The turning circle, in lengths.


def test_twin_thrusters_turn_on_the_spot():
    hull = Hull(Vessel.load("otter").dynamics)
    hull.advance(Actuators(helm=0.3), 10)
    assert hull.heading_rad > 1
    assert abs(hull.position_m) < 0.3


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_helmsman_turns_as_told_and_then_holds_on(name):
    _, hull, helmsman = helmed(name)
    helmsman.order(Command(20, 1.0))
    headings_deg = []
    for _ in range(30):
        run(hull, helmsman, 1)
        helmsman.order(Command())
        headings_deg.append(math.degrees(hull.heading_rad))
    assert max(headings_deg) < 22
    assert (headings_deg[-1], hull.u) == (pytest.approx(20, abs=0.1), pytest.approx(1.0, abs=0.02))


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_file_does_not_flatter_the_stopping_distance(name):
    vessel, hull, helmsman = helmed(name, 2.0)
    helmsman.order(Command(speed_mps=0))
    run(hull, helmsman, 40, current_mps=0.3)
    assert abs(hull.ground_velocity_mps(0.3)) < 0.02
    assert vessel.stoppable_speed_mps(hull.position_m.real) < 2.0


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_file_has_the_pivot_and_lag_of_the_dynamics(name):
    vessel, hull, helmsman = helmed(name)
    for _ in range(400):
        helmsman.order(Command(4))
        run(hull, helmsman, 0.1)
    assert math.radians(4) / hull.r == pytest.approx(vessel.turn_lag_s, rel=0.15)
    assert -hull.v / hull.r == pytest.approx(vessel.pivot_m, rel=0.2, abs=0.1)


def test_wind_and_waves_have_their_stated_strength():
    weather = Environment(Wind(speed_mps=5, from_deg=270, gust_mps=2), Waves(), np.random.default_rng(1))
    times_s = np.arange(0, 2000, 0.37)
    east_mps = np.array([weather.wind_mps(t_s).imag for t_s in times_s])
    assert (east_mps.mean(), east_mps.std()) == pytest.approx((5, 2), rel=0.05)
    assert np.degrees([weather.attitude_rad(t_s) for t_s in times_s]).std(axis=0) == pytest.approx([1, 2], rel=0.05)
    hull = Hull(Vessel.load("otter").dynamics)
    hull.advance(Actuators(), 20, wind_mps=5j)
    assert 0.5 < hull.position_m.imag < 2


def test_sensors_have_white_noise_and_a_bias_drawn_once():
    state = BoatState(0, 1000j, 1.5j, math.pi / 2, 0, 0, 0)
    rigs = [Sensors(Rig.model_validate("low"), (0, 0), np.random.default_rng(seed)) for seed in range(150)]
    headings = np.array([[sensors.read(state).heading_deg for _ in range(20)] for sensors in rigs])
    assert headings.std(axis=1, ddof=1).mean() == pytest.approx(1, rel=0.1)
    assert headings.mean(axis=1).std() == pytest.approx(3, rel=0.15)
    assert rigs[0].read(state).longitude_deg == pytest.approx(1000 / 111_320, rel=0.01)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"outline_m": ((1, 1), (-1, -1), (1, -1), (-1, 1))}, "outline_m"),
        ({"camera_m": (30, 0)}, "camera_m"),
        ({"deceleration_mps2": 0.0}, "deceleration_mps2"),
    ],
)
def test_a_senseless_vessel_is_refused(tmp_path, change, named):
    Vessel.load("otter").model_copy(update=change).save(tmp_path / "boat.yaml")
    with pytest.raises(InputError, match=rf"boat\.yaml: .*{named}"):
        Vessel.load(tmp_path / "boat.yaml")


def test_the_fit_recovers_a_known_boat():
    boat = Vessel.load("blueboat").dynamics
    logged = np.zeros((120, 5))
    logged[:, 3:] = np.repeat([[40, 40], [50, 5], [10, 10], [-20, 20], [20, 45], [0, 0]], 20, axis=0)
    logged[:, :3] = identification.errors(boat, logged)
    fitted = identification.fit([logged], boat)
    assert fitted.surge.inertia == pytest.approx(boat.surge.inertia, rel=0.15)
    assert np.abs(identification.errors(fitted, logged)[:, 0]).max() < 0.15


def test_the_blueboat_follows_its_real_runs(real_data):
    runs = [identification.read_run(path) for path in (real_data / "telemetry" / "blueboat").glob("*.csv")]
    errors = np.concatenate([identification.errors(Vessel.load("blueboat").dynamics, run) for run in runs])
    assert (np.sqrt(np.mean(errors**2, axis=0)) < [0.2, 0.15, math.radians(5)]).all()
