"""Whatever the masks and the sensors say, the advice is well formed and its bound is under its estimate."""

import cv2
import numpy as np
import pytest

from canal import Canal, Shown, rig, scenery
from navassist import Assistant, Frame, Settings, Telemetry
from navassist.chart import chart_frame, chart_memory
from navassist.voyages.chart_file import ChartWriter

SIZE = {"width": 160, "height": 80}
CAMERAS = [
    rig(**SIZE),
    rig(**SIZE, yaw_deg=90, latency_s=0.3, distortion=[-0.2, 0.03, 0, 0]),
    rig(**SIZE, pitch_deg=None, bow_outline_px=[[50, 79], [80, 60], [110, 79]]),
    rig(**SIZE, pitch_deg=70, height_m=12),
]
LARGEST = np.array([1e-4, 1e-4, 360, 40, 8, 8, 3, 360])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(12))
def test_nonsense_gives_well_formed_advice(seed, tmp_path):
    rng, camera, shown = np.random.default_rng(seed), CAMERAS[seed % 4], Shown(None)
    settings = Settings(mode=("channel", "monitor", "berth")[seed % 3])
    assistant = Assistant(
        camera, ("otter", "launch", "otter", "blueboat", None)[seed % 5], perception=shown, settings=settings
    )
    chart, t_s = ChartWriter(tmp_path / "chart.bin"), 0.0
    for index in range(120):
        if index % 6 == 0:
            canal = Canal(*rng.uniform(0.1, 8, 2), rng.uniform(-60, 60), end_m=rng.uniform(0.5, 15)).mask(CAMERAS[0])
            blobs = cv2.resize(rng.standard_normal((6, 12)), (160, 80)) > rng.normal(0.5, 1.5)
            shown.mask = (canal, canal ^ blobs, ~blobs)[rng.integers(3)]
            readings = np.where(rng.random(8) < 0.15, np.nan, LARGEST * rng.random(8))
        t_s += rng.choice([0.0, 0.1, 3.0], p=[0.05, 0.92, 0.03])
        advice = assistant.step(scenery(camera, t_s) if index % 17 else Frame(None, t_s), Telemetry(*readings))
        assert advice.to_json()
        assert advice.clearance_m is None or 0 <= advice.clearance_min_m <= advice.clearance_m
        assert advice.status != "blind" or (advice.steer_deg is None and advice.alerts[0].priority == "alarm")
        chart.add_frame(index, chart_frame(assistant))
        chart.add_memory(index, chart_memory(assistant))
    chart.close()
