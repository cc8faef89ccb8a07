"""One generated voyage, replayed with each sensor dropped, frozen and spiked."""

import numpy as np
import pytest

from navassist import Assistant, Frame, Telemetry
from navassist.estimation.gate import SensorGate
from navassist.perception.percept import Percept
from navassist_sim import Scenario, Simulation
from navassist_sim.closed_loop import assistant_for, sail
from navassist_sim.faults import Fault, Faults

FROM_S, FOR_S = 4.0, 3.0
CHANGES = {
    "rig": {"camera": {"width": 256, "height": 128}},
    "duration_s": 11,
    "weather": "cloudy",
    "waterway.width_m": 8,
}


@pytest.fixture(scope="module")
def voyage():
    simulation = Simulation(Scenario.load("straight", CHANGES | {"start": {"offset_m": 1.5}}))
    steps = sail(simulation, assistant_for(simulation, None))
    return simulation, [(seen, simulation.view.water_logits, advice, truth) for seen, advice, truth in steps]


def replayed(voyage, sensor, kind):
    simulation, steps = voyage
    faults = Faults([Fault(sensor=sensor, kind=kind, at_s=FROM_S, for_s=FOR_S)], 0.1, np.random.default_rng(0))
    percepts = {seen.frame.t_s: Percept(logits, None) for seen, logits, *_ in steps}
    last_live_s = max(t_s for t_s in percepts if t_s < FROM_S)

    def perceive(frame):
        return percepts[last_live_s if faults.kind("camera", frame.t_s) == "frozen" else frame.t_s]

    assistant = Assistant(simulation.camera, simulation.vessel, perception=perceive)
    for seen, _, sound, truth in steps:
        t_s = seen.frame.t_s
        picture = None if faults.kind("camera", t_s) == "dropped" else faults.picture(t_s, seen.frame.image)
        yield assistant.step(Frame(picture, t_s), faults.telemetry(t_s, seen.telemetry)), sound, truth


@pytest.mark.parametrize("kind", ["dropped", "frozen", "spiked"])
@pytest.mark.parametrize("sensor", ["gnss", "imu", "camera"])
def test_the_bound_holds_the_fault_is_told_and_it_recovers(voyage, sensor, kind):
    frames = list(replayed(voyage, sensor, kind))
    assert all(advice.clearance_min_m <= truth.clearance_m for advice, _, truth in frames)
    during = [(advice, sound) for advice, sound, _ in frames if FROM_S + 1.2 <= advice.t_s < FROM_S + FOR_S]
    for advice, sound in during:
        if kind == "spiked":
            assert advice.clearance_m == pytest.approx(sound.clearance_m, abs=0.25)
            assert {alert.id for alert in advice.alerts} <= {"noisy", "no_metres"}
        elif sensor == "camera":
            assert (advice.status, advice.steer_deg, advice.advised_speed_mps) == ("blind", None, 0)
        else:
            assert (advice.status, [alert.id for alert in advice.alerts]) == ("degraded", ["stale_telemetry"])
    if kind != "spiked":
        assert np.mean([advice.max_speed_mps / sound.max_speed_mps for advice, sound in during]) < 0.8
    last, _, truth = frames[-1]
    assert (last.status, last.alerts) == ("ok", ())
    assert last.clearance_m == pytest.approx(truth.clearance_m, abs=0.25)


def test_slow_exact_or_resting_sensors_are_not_stale():
    rng = np.random.default_rng(0)
    once_a_second = [Telemetry(52 + 1e-5 * second, 4, *rng.normal((90, 0), 0.3), speed_mps=1.1) for second in range(60)]
    logs = (
        [once_a_second[index // 10] for index in range(600)],
        [
            Telemetry(heading_deg=min(index, 90), yaw_rate_dps=10.0 * (index < 90), speed_mps=1.5)
            for index in range(600)
        ],
        [Telemetry(52, 4, 90, 0, speed_mps=0, course_deg=0)] * 600,
    )
    for log in logs:
        screen = SensorGate()
        assert all(screen(index / 10, each) == each and not screen.stale for index, each in enumerate(log))


def test_a_position_that_stands_still_under_way_is_frozen():
    screen, stuck = SensorGate(), Telemetry(52, 4, 90, speed_mps=1.5, course_deg=90)
    screened = [screen(index / 10, stuck) for index in range(40)]
    assert (screened[10], screened[-1], screen.stale) == (stuck, Telemetry(heading_deg=90), ["position", "speed"])
