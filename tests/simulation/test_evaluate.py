import json
import subprocess
import sys

import numpy as np
import pytest
import yaml

from navassist_sim.evaluation.statistics import failures, pool
from navassist_sim.metrics import ERRORS
from navassist_sim.scenario import Limits

SMALL = {
    "waterway": {"centreline_m": [[0, 0], [0, 150]], "width_m": 12},
    "start": {"offset_m": 2},
    "duration_s": 1.5,
    "measure_from_s": 0.5,
    "rig": {"camera": {"width": 160, "height": 80}},
}
SWEEP = ("--seeds", 2, "--models", "exact", "--set", "steer_gain=0.5,1")


@pytest.fixture(scope="module")
def scenario(tmp_path_factory):
    path = tmp_path_factory.mktemp("scenario") / "small.yaml"
    path.write_text(yaml.safe_dump(SMALL))
    return path


@pytest.fixture(scope="module")
def swept(scenario, tmp_path_factory):
    """A finished sweep by a pool of processes, and what it printed."""
    out = tmp_path_factory.mktemp("sweep")
    words = ["evaluate", scenario, "--out", out, *SWEEP]
    command = [sys.executable, "-c", "from navassist.cli.main import main; main()", *map(str, words)]
    return out, subprocess.run(command, check=True, capture_output=True, text=True).stdout


def results(folder):
    return json.loads((folder / "results.json").read_text())


def test_a_sweep_runs_each_value_on_the_same_seeds(swept):
    out, printed = swept
    gentle, firm = results(out)["scenarios"]
    assert (gentle["variant"], firm["variant"], firm["runs"]) == ("steer_gain=0.5", "steer_gain=1", 2)
    assert firm["heading_deg"]["bias"]["value"] < 1.3 * gentle["heading_deg"]["bias"]["value"] < 0
    rms = firm["cross_track_m"]["rms"]
    assert 1.7 < rms["ci95"][0] <= rms["value"] <= rms["ci95"][1] < 2.1
    assert f"{rms['value']:.2f} [" in printed


def test_it_resumes_from_a_line_cut_short(cli, scenario, swept, tmp_path):
    lines = (swept[0] / "runs.jsonl").read_text().splitlines(keepends=True)
    (tmp_path / "runs.jsonl").write_text("".join(lines[:3]) + lines[3][:50])
    assert cli("evaluate", scenario, "--out", tmp_path, *SWEEP).returncode == 0
    assert (tmp_path / "runs.jsonl").read_text() == "".join(lines)
    assert results(tmp_path) == results(swept[0])


@pytest.mark.parametrize("change", [("--set", "lookahead_s=9"), ("--vessel", "blueboat"), ("--set", "steer_gain=1,2")])
def test_it_refuses_to_mix_results(cli, scenario, swept, change):
    before = (swept[0] / "runs.jsonl").read_text()
    result = cli("evaluate", scenario, "--out", swept[0], *SWEEP[: 4 if "steer" in change[1] else 6], *change)
    assert (result.returncode, "never mixed" in result.stderr) == (2, True)
    assert (swept[0] / "runs.jsonl").read_text() == before


def test_a_failed_limit_exits_1(cli, scenario, swept, tmp_path):
    (tmp_path / "runs.jsonl").write_text((swept[0] / "runs.jsonl").read_text())
    result = cli("evaluate", scenario, "--out", tmp_path, *SWEEP, "--set", "limits.cross_track_rms_m=0.3")
    assert result.returncode == 1
    assert "FAILED small steer_gain=1: cross_track_rms_m" in result.stdout
    assert results(tmp_path)["passed"] is False


@pytest.mark.parametrize("words", ["nonsense=1", "steer_gain=1,-1", "steer_gain", "steer_gain=1,1", "weather=[mist"])
def test_a_bad_sweep_is_refused_before_anything_runs(cli, scenario, tmp_path, words):
    result = cli("evaluate", scenario, "--out", tmp_path / "out", "--models", "exact", "--set", words)
    assert (result.returncode, words.partition("=")[0] in result.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


def test_a_dask_cluster_gives_the_same_results(cli, scenario, swept, tmp_path):
    pytest.importorskip("distributed")
    address_file, dask = tmp_path / "scheduler.json", [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", str(address_file)]
    worker = [*dask, "worker", *local, "--nthreads", "1", "--no-nanny", "--local-directory", str(tmp_path)]
    commands = [[*dask, "scheduler", *local, "--port", "0"], worker, worker]
    processes = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for command in commands]
    try:
        from distributed import Client

        with Client(scheduler_file=str(address_file), timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        assert cli("evaluate", scenario, "--out", tmp_path / "out", *SWEEP, "--scheduler", address).returncode == 0
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert results(tmp_path / "out") == results(swept[0])


def run_with(errors_m, **more):
    quantiles = np.quantile(np.abs(errors_m), (np.arange(100) + 0.5) / 100).tolist()
    spread = {"bias": errors_m.mean(), "rms": np.sqrt(np.mean(errors_m**2)), "quantiles": quantiles}
    outcome = dict(contact=False, least_clearance_m=2, distance_m=80, final_speed_mps=1, settle_s=5, steering_effort=0)
    return dict.fromkeys([*ERRORS, "bearing_available"]) | {"cross_track_m": spread} | outcome | more


def test_pooled_figures_are_those_of_all_the_frames():
    rng = np.random.default_rng(0)
    errors_m = rng.normal(rng.normal(0.1, 0.2, (30, 1)), 0.1, (30, 350))
    figures = pool([run_with(run) for run in errors_m])
    pooled = figures["cross_track_m"]
    assert pooled["rms"]["value"] == pytest.approx(np.sqrt(np.mean(errors_m**2)), abs=1e-4)
    assert pooled["p95"]["value"] == pytest.approx(np.percentile(np.abs(errors_m), 95), rel=0.01)
    assert np.diff(pooled["bias"]["ci95"]) == pytest.approx(2 * 1.96 * errors_m.mean(axis=1).std() / 30**0.5, rel=0.15)
    assert figures["contact_rate_ci95"] == pytest.approx([0, 0.116], abs=0.001)


def test_contact_fails_by_default_and_so_does_what_was_not_measured():
    figures = pool([run_with(np.zeros(9)), run_with(np.zeros(9), contact=True, settle_s=None)])
    failed = failures(figures, Limits(bearing_rms_deg=1, settle_s=20, cross_track_rms_m=0.3, min_distance_m=90))
    assert [line.partition(":")[0] for line in failed] == ["contacts", "bearing_rms_deg", "settle_s", "min_distance_m"]
