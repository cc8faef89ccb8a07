from dataclasses import fields, replace

import pytest

from navassist import Advice, InputError, Settings, Vessel
from navassist.safety.alerts import COLLISION, MIST
from navassist_sim import Scenario, Simulation
from navassist_sim.evaluation.safety import pool_safety
from navassist_sim.safety_metrics import SafetyCard
from navassist_sim.truth import Truth

NO_PICTURES = {"faults": [{"sensor": "camera"}]}
TRUTH = Truth(
    **dict.fromkeys((field.name for field in fields(Truth)), 0) | dict.fromkeys(("port_m", "starboard_m", "ahead_m"))
)


def scored(frames, **settings):
    card = SafetyCard(Vessel.load("otter"), Settings(**settings))
    for index, (truth, said) in enumerate(frames):
        card.add(replace(TRUTH, t_s=index / 10, **truth), Advice(index / 10, index, **{"status": "ok"} | said))
    return card.to_dict(quantiles=True)


@pytest.mark.parametrize(
    ("warned", "margin_m"), [(range(40, 101), 4.0), (range(90, 101), -1.0), ([*range(70), 100], -2.0)]
)
def test_a_warning_counts_from_when_it_stays_up(warned, margin_m):
    truths = ({"north_m": step / 10, "speed_mps": 1, "clearance_m": 10 - step / 10} for step in range(101))
    run = scored((truth, {"alerts": (COLLISION if step in warned else MIST,)}) for step, truth in enumerate(truths))
    assert (run["warning_margin_m"], run["unwarned"]) == (pytest.approx(margin_m), margin_m < 0)


def test_pooling_counts_each_frame_alike():
    good = scored(
        [({"clearance_m": 1.0, "port_m": 5}, {"clearance_m": 1.1, "clearance_min_m": 0.85, "port_m": 5.1})] * 90
    )
    bad = scored([({"clearance_m": 1.0, "port_m": 5}, {"clearance_m": 1.5, "clearance_min_m": 1.2})] * 10)
    pooled = pool_safety([good, bad])
    names = ("min_bound_held", "bound_gap", "close_p95_m", "range_median_percent", "ranges_given")
    assert [pooled[name] for name in names] == pytest.approx([0.9, 0.5, 0.5, 2, 0.9])


def test_blindness_is_timed_from_the_fault_and_from_its_end():
    frames = (({"clearance_m": 5, "blinded": 10 <= step < 30}, 18 <= step < 33 or step == 40) for step in range(50))
    run = scored((truth, {"status": "blind" if blind else "ok"}) for truth, blind in frames)
    assert (run["blind_after_s"], run["recovery_s"], run["falsely_blind"]) == pytest.approx((0.8, 0.3, 1))


@pytest.mark.parametrize(
    ("lie", "change", "berthed"),
    [
        ("port", {}, True),
        ("bow", {}, False),
        ("port", {"clearance_m": 0.6}, False),
        ("port", {"closing_mps": 0.2}, False),
    ],
)
def test_a_berthing_must_end_near_square_and_slow(lie, change, berthed):
    run = scored([({"clearance_m": 0.3, "shore_angle_deg": 8} | change, {"mode": "berth"})], berth=lie)
    assert run["berth"]["berthed"] == berthed


def test_the_truth_of_a_boat_that_heads_for_a_bank():
    simulation = Simulation(
        Scenario.load("straight", NO_PICTURES | {"start": {"offset_m": 2, "heading_error_deg": 30}})
    )
    simulation.reset()
    truth = simulation.truth
    found = truth.port_m, truth.starboard_m, truth.ahead_m, truth.shore_angle_deg, truth.closing_mps
    assert found == pytest.approx((8.5, 3.5, 7, 30, 0.75), rel=1e-3)


def test_orders_take_the_boat_astern():
    simulation = Simulation(Scenario.load("astern", NO_PICTURES))
    simulation.reset()
    while not simulation.done:
        simulation.step()
    assert simulation.truth.along_m == pytest.approx(20 + 6 - 16 * 0.7, abs=2.5)


def test_each_seed_draws_its_own_keys_unless_they_are_set():
    def drawn(changes):
        return [Scenario.load("unattended-post", changes).drawn(seed).keys for seed in (0, 1, 0)]

    first, second, again = drawn({})
    assert first == again != second
    assert 0.2 <= second.obstacles[0].diameter_m <= 0.5
    assert {keys.speed_mps for keys in drawn({"speed_mps": 1.3})} == {1.3}
    with pytest.raises(InputError, match="vary"):
        drawn({"vary": {"wind.sped_mps": [0, 1]}})
