import csv
import json
import math

import numpy as np
import pytest
import shapely
import yaml

from navassist_sim import Actuators, Command, Scenario, Scorecard, Simulation
from navassist_sim.scenario import shipped

CANAL = {"waterway": {"centreline_m": [[0, 0], [0, 150]], "width_m": 12}}
NO_PICTURES = {"faults": [{"sensor": "camera"}]}


def write(folder, **keys):
    path = folder / "mine.yaml"
    path.write_text(yaml.safe_dump(CANAL | keys))
    return path


def test_a_dozen_scenarios_are_shipped():
    assert len(shipped()) >= 12


@pytest.mark.parametrize("name", shipped())
def test_each_shipped_scenario_starts_afloat_and_has_limits(name):
    simulation = Simulation(Scenario.load(name, NO_PICTURES))
    simulation.reset()
    assert simulation.truth.clearance_m > 0.3
    assert simulation.scenario.keys.limits.model_fields_set - {"contacts"}


def test_the_start_and_the_current_have_their_signs(tmp_path):
    keys = {"start": {"offset_m": 2, "heading_error_deg": 15}, "current_mps": [0.2, 0]}
    simulation = Simulation(write(tmp_path, **keys, **NO_PICTURES))
    simulation.reset()
    start = simulation.truth
    assert (start.east_m, start.north_m, start.heading_deg, start.bearing_deg) == pytest.approx((2, 5, 15, -15))
    for _ in range(20):
        simulation.step(None)
    assert simulation.truth.cross_track_m == pytest.approx(2 + 2 * (0.2 + 1.5 * math.sin(math.radians(15))), abs=0.03)


def test_a_users_controller_can_hold_the_lane_or_hit_the_bank(tmp_path):
    simulation = Simulation(write(tmp_path, start={"offset_m": 3}, **NO_PICTURES), seed=1)

    def run(controller):
        simulation.reset()
        card = Scorecard()
        while not simulation.done:
            simulation.step(controller(simulation.truth))
            card.add(simulation.truth)
        return card.to_dict()

    held = run(lambda truth: Command(-truth.heading_error_deg - 8 * truth.cross_track_m))
    assert (held["contact"], held["duration_s"]) == (False, 59.9)
    assert 5 < held["settle_s"] < 12
    assert run(lambda _: Actuators(0.5, 0.03))["contact"]
    with pytest.raises(RuntimeError, match="reset"):
        simulation.step()


def test_a_seed_repeats_its_run_and_another_does_not():
    one, other = Simulation("straight", 3), Simulation("straight", 4)
    first, again, differing = one.reset(), one.reset(), other.reset()
    assert np.array_equal(first.frame.image, again.frame.image)
    assert first.telemetry == again.telemetry != differing.telemetry


def test_a_late_camera_shows_the_past(tmp_path):
    points = {}
    for delay_s in (0.0, 0.3):
        simulation = Simulation(write(tmp_path, rig={"camera": {"latency_s": delay_s, "width": 160, "height": 80}}))
        simulation.reset()
        points[delay_s] = [(simulation.step(Command(10)), simulation.view.vanishing_point_px)[1] for _ in range(12)]
    assert points[0.3][-1] == pytest.approx(points[0.0][-4], abs=1e-6)
    assert points[0.3][-1][0] - points[0.0][-1][0] > 3


def test_dropouts_take_out_one_sensor_for_a_time(tmp_path):
    dropouts = [{"sensor": "camera"}, {"sensor": "gnss", "at_s": 0.2, "for_s": 0.25}]
    simulation = Simulation(write(tmp_path, faults=dropouts))
    seen = [simulation.reset(), *(simulation.step() for _ in range(5))]
    assert [each.telemetry.speed_mps is None for each in seen] == [False, False, True, True, True, False]
    assert all(each.frame.image is None and each.telemetry.heading_deg is not None for each in seen)


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"start": {"offset_m": 9}}, "start.offset_m"),
        ({"start": {"offset_m": 5.7}}, "start.offset_m"),
        ({"start": {"along_m": 400}}, "start.along_m"),
        ({"waterway": CANAL["waterway"] | {"width_m": -3}}, "waterway.width_m"),
        ({"speed_mps": 9}, "speed_mps"),
        ({"duration_s": 0}, "duration_s"),
        ({"duration_s": 1e9}, "duration_s"),
        ({"weather": "snow"}, "weather"),
        ({"vessel": "titanic"}, "vessel"),
        ({"rig": "high"}, "rig"),
        ({"current_mps": [0.2]}, "current_mps"),
        ({"settings": {"lane": "left"}}, "settings.lane"),
        ({"banks": {"photos": "nowhere"}}, "banks.photos"),
        ({"wether": "mist"}, "did you mean weather"),
    ],
)
def test_a_senseless_scenario_exits_2_and_names_the_key(cli, tmp_path, keys, named):
    result = cli("simulate", write(tmp_path, **keys), "--out", tmp_path / "run", "--models", "exact")
    assert result.returncode == 2
    assert "mine.yaml" in result.stderr
    assert named in result.stderr
    assert not (tmp_path / "run").exists()


def test_a_recorded_run_replays_to_the_same_advice(cli, tmp_path):
    dropouts = [{"sensor": "camera", "at_s": 0.5, "for_s": 0.1}, {"sensor": "gnss", "at_s": 1, "for_s": 0.3}]
    scenario = write(tmp_path, duration_s=2, start={"offset_m": 2}, faults=dropouts, speed_mps=1.2)
    run, other = tmp_path / "run", tmp_path / "other"
    assert cli("simulate", scenario, "--out", run, "--vessel", "blueboat", "--lane", "port:3").returncode == 0
    assert cli("replay", run, "--out", other).returncode == 0
    assert (run / "advice.jsonl").read_text() == (other / "advice.jsonl").read_text()
    last = json.loads((run / "advice.jsonl").read_text().splitlines()[-1])
    assert last["advised_speed_mps"] == 1.2

    with (run / "truth.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0])[:4] == ["t_s", "east_m", "north_m", "heading_deg"]
    assert len(rows) == 20
    assert float(rows[0]["cross_track_m"]) == pytest.approx(5)
    assert float(rows[-1]["heading_error_deg"]) < -10
    water = shapely.geometry.shape(json.loads((run / "world.geojson").read_text())["features"][0]["geometry"])
    assert water.contains(shapely.Point(last["longitude_deg"], last["latitude_deg"]))
    assert cli("simulate", scenario, "--out", run).returncode == 2
