import numpy as np
import pytest

from canal import Canal
from cruise import cruise, ids
from navassist_sim import Scenario, Simulation
from navassist_sim.closed_loop import assistant_for, sail
from navassist_sim.metrics import Scorecard

QUICK = {"rig": {"fps": 5, "camera": {"width": 256, "height": 128}}, "wind.speed_mps": 4}


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("berth-starboard", {"start.offset_m": 5.5, "wind.from_deg": 270}),
        ("berth-starboard", {"start.offset_m": -5.5, "start.heading_error_deg": -10, "settings.berth": "auto"}),
        ("berth-bow-on", {"start.along_m": 8, "speed_mps": 0.7, "wind.from_deg": 180, "settings.berth": "auto"}),
    ],
)
def test_it_berths_in_wind_and_current_without_an_alarm(name, changes):
    simulation = Simulation(Scenario.load(name, QUICK | changes))
    card = Scorecard.of(simulation.scenario)
    for _, advice, truth in sail(simulation, assistant_for(simulation, None)):
        card.add(truth, advice)
    run = card.to_dict()["safety"]
    assert run["berth"]["berthed"]
    assert (run["alarms"], run["falsely_blind"], run["bound_held"]) == (0, 0, run["frames"])
    assert run["close_error_m"]["p95"] < 0.2


def test_bow_on_the_speed_falls_and_berthing_goes_on_when_the_wall_fills_the_picture():
    _, advice = cruise(Canal(30, 30, end_m=3), 13, speed_mps=0.19, mode="berth")
    speeds_mps = [each.advised_speed_mps for each in advice[::5]]
    assert (np.diff(speeds_mps) < 0).all()
    assert (advice[-1].status, advice[-1].guidance, ids(advice[-1])) == ("degraded", "berth", {"wall_fills_view"})
    assert advice[-1].clearance_m == pytest.approx(3 - 13 * 0.19, abs=0.05)


def test_with_nothing_remembered_a_picture_without_water_is_blind():
    last = cruise(Canal(30, 30, end_m=3), 3, speed_mps=0.7, sense=lambda _: None, mode="berth")[1][-1]
    assert (last.status, last.steer_deg, last.advised_speed_mps, last.max_speed_mps) == ("blind", None, 0, 0)


def test_too_fast_and_too_steep_are_warned_of():
    fast = cruise(Canal(30, 30, end_m=8), 2, speed_mps=1.5, mode="berth")[1][-1]
    assert ids(fast) == {"berth_too_fast"}
    steep = cruise(Canal(starboard_m=2, heading_deg=50), 6, speed_mps=0.15, mode="berth", berth="starboard")[1][-1]
    assert "berth_too_steep" in ids(steep)
    assert steep.quay_angle_deg == pytest.approx(50, abs=2)
    assert steep.steer_deg < -15


def test_a_post_in_the_way_is_not_taken_for_the_quay():
    canal = Canal(30, 30, end_m=9, boxes=((4.0, 4.3, -0.15, 0.15),))
    last = cruise(canal, 6, speed_mps=0.5, mode="berth")[1][-1]
    assert last.advised_speed_mps == 0
    assert {"collision", "way_blocked"} <= ids(last)


def test_it_says_when_it_has_no_quay_or_no_hull():
    assert ids(cruise(Canal(1e4, 1e4), 0, mode="berth")[1][0]) == {"no_quay"}
    without = cruise(Canal(), 0, vessel=None, mode="berth")[1][0]
    assert (ids(without), without.steer_deg) == ({"no_vessel"}, None)
