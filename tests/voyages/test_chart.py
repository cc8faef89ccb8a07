import numpy as np
import pytest
import shapely

from navassist import InputError
from navassist.voyages.chart_file import Chart
from navassist.voyages.run_folder import Run
from navassist_sim import Scenario, Simulation
from navassist_sim.closed_loop import record


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    changes = {"duration_s": 3.1, "start": {"offset_m": 2}, "faults": [{"sensor": "camera", "at_s": 2, "for_s": 0.05}]}
    folder = tmp_path_factory.mktemp("chart") / "run"
    record(Simulation(Scenario.load("straight", changes)), folder, "exact")
    return Run(folder)


def test_the_chart_puts_the_banks_where_they_are(run):
    assert (run.camera.height_m, run.vessel.bow_m) == (1.0, 1.0)
    with run.chart() as chart:
        frame, memory, advice = chart.frame(30), chart.memory(30), list(run.advice())[30]
        assert (len(chart), frame.reckoned, frame.size_px, chart.frame(-1)) == (31, True, (640, 320), None)
        assert not len(chart.frame(20).waterline_px)
    assert frame.pose.place_m.real == pytest.approx(4.5, abs=0.2)
    assert abs(np.diff(frame.clearance_m)[0]) == pytest.approx(advice.clearance_m, abs=0.02)
    # The map's origin is the start, 2 m to starboard of the middle of a 12 m canal that runs north.
    for shore_m in (frame.pose.to_map(frame.shore_m), memory.pose.to_map(memory.shore_m)):
        assert np.abs(shore_m[shore_m.real < 18].imag + 2) == pytest.approx(6, abs=0.6)
    assert frame.pose.to_map(frame.lane_m)[:8].imag == pytest.approx(-2, abs=0.5)
    assert abs(frame.track_m[-1]) == pytest.approx(15, abs=1)
    horizon, waterline = (
        shapely.LineString(np.c_[line.real, line.imag]) for line in (frame.horizon_px, frame.waterline_px)
    )
    assert horizon.distance(waterline) < 3
    free_m = memory.corner_m + memory.cell_m * (np.argwhere(memory.free) @ (1, 1j))
    assert len(free_m) * memory.cell_m**2 > 150
    assert np.abs(free_m.imag + 2).max() < 6.6


def test_a_chart_that_is_cut_short_opens_and_can_grow(run, tmp_path):
    whole, path = (run.folder / "chart.bin").read_bytes(), tmp_path / "chart.bin"
    for length in (0, 5, 30, len(whole) // 2):
        path.write_bytes(whole[:length])
        with Chart(path) as chart:
            assert len(chart) <= 31 * length / len(whole) + 1
            assert (chart.frame(30) is None) == (length < 100)
            path.write_bytes(whole)
            chart.refresh()
            assert len(chart) == 31


def test_another_file_is_refused(tmp_path):
    (tmp_path / "chart.bin").write_text("not a chart")
    with pytest.raises(InputError, match=r"chart\.bin"):
        Chart(tmp_path / "chart.bin")
