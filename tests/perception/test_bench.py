import json

import pytest

from navassist.cli import benchmark


def write_model(path, shape):
    onnx = pytest.importorskip("onnx")
    helper = onnx.helper
    picture, result = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape) for name in "xy")
    graph = helper.make_graph([helper.make_node("Tanh", ["x"], ["y"])], "tanh", [picture], [result])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9), path)
    return path


def test_bench_reports_each_stage_and_its_ratios(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(benchmark, "BASELINE_SIZE", (64, 64))
    other = write_model(tmp_path / "other.onnx", ["batch", 3, "rows", "columns"])
    results = json.loads(cli("bench", "--json", "--frames", 20, "--device", "cpu", "--against", other).stdout)
    assert {"perceive", "find_shore", "advise"} <= set(results["stages"])
    assert all(0 < stage["median_ms"] <= results["step"]["median_ms"] for stage in results["stages"].values())
    for rival in (results["baseline"], results["against"]):
        assert rival["step_ratio"] == pytest.approx(rival["median_ms"] / results["step"]["median_ms"], abs=0.01)
    assert results["memory_mb"] > 0 and results["first_advice_s"] > 0


def test_a_missing_model_is_refused(cli, tmp_path):
    result = cli("bench", "--against", tmp_path / "absent.onnx")
    assert result.returncode == 2 and "absent.onnx" in result.stderr
