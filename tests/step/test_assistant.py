import json
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from canal import Canal, Shown, advise, rig, scenery
from navassist import Advice, Assistant, Camera, Frame, InputError, Settings, Telemetry
from navassist.perception.percept import VanishingPoint
from navassist.settings import load_settings

MASK = Canal().mask(rig())
MEASURED = ("vanishing_point_px", "channel_bearing_deg", "steer_deg", "port_m", "starboard_m", "ahead_m")


def point_at(camera, bearing_deg, hull_roll_deg=0.0):
    far_m = 1e7 * np.array([math.cos(math.radians(bearing_deg)), math.sin(math.radians(bearing_deg))])
    return VanishingPoint(*camera.from_water(far_m, camera.level_from_camera(0, math.radians(hull_roll_deg))), 4.0)


@pytest.mark.parametrize("unknown", [{}, {"pitch_deg": None}, {"pitch_deg": None, "height_m": None}])
def test_it_steers_for_the_point_through_a_turned_and_distorting_camera(unknown):
    camera = rig(yaw_deg=10, roll_deg=3, pitch_deg=14, distortion=[-0.15, 0.02, 0, 0])
    point = point_at(camera, -15, hull_roll_deg=4)
    mask = Canal(heading_deg=15).mask(camera, hull_roll_deg=4)
    advice = advise(camera.model_copy(update=unknown), mask, Telemetry(roll_deg=4), point, steering="point")
    assert (advice.status, advice.guidance) == ("ok", "channel")
    assert (advice.channel_bearing_deg, advice.steer_deg) == pytest.approx((-15, -15), abs=0.05)
    assert advice.vanishing_point_px == pytest.approx((point.x_px, point.y_px), abs=0.05)
    assert (advice.port_m is None) == ("height_m" in unknown)


def test_a_late_picture_is_brought_forward_by_the_gyro():
    advice = advise(rig(latency_s=0.2), MASK, Telemetry(yaw_rate_dps=10), point_at(rig(), 5), steering="point")
    assert advice.channel_bearing_deg == pytest.approx(3)


def test_without_a_field_of_view_the_point_is_smoothed_but_there_are_no_degrees_or_metres():
    shown, random = Shown(MASK), np.random.default_rng(0)
    assistant, advice = Assistant(rig(hfov_deg=None), perception=shown), []
    for index in range(100):
        shown.point = VanishingPoint(*random.normal((400, 90), 6), 6.0)
        advice.append(assistant.step(scenery(rig(), index / 10), Telemetry(yaw_rate_dps=20)))
    points_px = np.array([each.vanishing_point_px for each in advice])
    assert points_px.mean(axis=0) == pytest.approx((400, 90), abs=2)
    assert (points_px.std(axis=0) < 4.5).all()
    assert {(each.guidance, each.steer_deg, each.raw_bearing_deg, each.port_m) for each in advice} == {
        ("none", None, None, None)
    }


@pytest.mark.parametrize("fault", ["no_picture", "no_water"])
def test_a_blind_frame_gives_nothing_measured_and_the_next_recovers(fault):
    shown = Shown(MASK, point_at(rig(), 5))
    assistant = Assistant(rig(), perception=shown)
    assistant.step(scenery(rig(), 100.0))
    shown.mask = np.zeros_like(MASK)
    blind = assistant.step(
        Frame(None, 100.1) if fault == "no_picture" else scenery(rig(), 100.1), Telemetry(52, 4, -10)
    )
    assert (blind.status, blind.guidance, blind.alerts[0].id) == ("blind", "none", fault)
    assert [getattr(blind, name) for name in MEASURED] == [None] * 6
    assert (blind.frame, blind.t_s, blind.latitude_deg, blind.heading_deg) == pytest.approx((1, 0.1, 52, 350))
    shown.mask = MASK
    assert assistant.step(scenery(rig(), 100.2)).status == "ok"


def test_a_picture_of_nothing_but_water_is_not_ok():
    assert advise(rig(), np.ones_like(MASK)).status == "degraded"


def test_a_lost_point_degrades_and_then_ends_the_steering():
    shown = Shown(MASK, point_at(rig(), 5))
    assistant = Assistant(rig(height_m=None), perception=shown)
    assistant.step(scenery(rig()))
    shown.point = None
    advice = [assistant.step(scenery(rig(), t_s)) for t_s in (0.2, 0.8, 1.2)]
    assert [(each.status, each.steer_deg is None) for each in advice[:2]] == [("ok", False), ("degraded", False)]
    assert (advice[2].vanishing_point_px, advice[2].channel_bearing_deg) == (None, None)


def test_an_estimated_pitch_lasts_the_voyage_but_not_into_the_next():
    shown = Shown(MASK)
    assistant = Assistant(rig(pitch_deg=None), perception=shown)
    assistant.step(scenery(rig()))
    shown.mask = Canal(500, 500, end_m=9).mask(rig())
    assert assistant.step(scenery(rig(), 30)).ahead_m == pytest.approx(9, rel=0.03)
    assert assistant.step(scenery(rig(), 150)).ahead_m is None


def test_failed_sensors_are_unknown_and_advice_survives_json():
    advice = advise(rig(), MASK, Telemetry(*[math.nan] * 8), VanishingPoint(math.nan, 0, 1))
    assert advice == advise(rig(), MASK)
    assert Advice.from_json(advice.to_json()).to_dict() == json.loads(advice.to_json())


@pytest.mark.parametrize(
    "frame", [Frame(None, -1.0), Frame(None, math.nan), Frame(MASK, 1.0), scenery(rig(height=480), 1.0)]
)
def test_a_wrong_frame_is_refused_and_does_no_harm(frame):
    assistant = Assistant(rig(), perception=Shown(MASK))
    assistant.step(scenery(rig()))
    with pytest.raises(InputError):
        assistant.step(frame)
    assert assistant.step(scenery(rig(), 0.1)).port_m == pytest.approx(4, rel=0.03)


def kept_bytes_a_frame(*words):
    """In a process of its own, because tracemalloc also counts whatever threads other tests have left."""
    script = Path(__file__).with_name("held_memory.py")
    return float(subprocess.run([sys.executable, script, *words], check=True, capture_output=True).stdout)


def test_the_step_keeps_nothing_from_frame_to_frame():
    assert kept_bytes_a_frame() < 16 < kept_bytes_a_frame("leak")


def test_a_picture_that_changes_its_aspect_under_a_bare_field_of_view_is_blind():
    shown = Shown(MASK)
    assistant = Assistant(Camera(hfov_deg=72, height_m=1, pitch_deg=9), perception=shown)

    def step(t_s, width, height):
        return assistant.step(scenery(Camera(width=width, height=height), t_s))

    first, scaled, squeezed, back = step(0, 640, 320), step(0.1, 320, 160), step(0.2, 640, 480), step(0.3, 640, 320)
    assert [each.status for each in (first, scaled, squeezed, back)] == ["ok", "ok", "blind", "ok"]
    assert (squeezed.alerts[0].id, squeezed.alerts[0].priority) == ("bad_mounting", "alarm")
    assert (squeezed.ahead_m, back.port_m) == (None, pytest.approx(first.port_m, rel=0.02))
    # After so long a gap it is another voyage.
    assert step(100, 640, 480).status != "blind"


def test_set_overrides_the_file_which_overrides_the_recording(tmp_path):
    (tmp_path / "s.yaml").write_text("steer_gain: 2\nmax_steer_deg: 20")
    settings = load_settings(tmp_path / "s.yaml", ["steer_gain=0.5"], {"gate_sigmas": 4, "max_steer_deg": 5})
    assert settings == Settings(steer_gain=0.5, max_steer_deg=20, gate_sigmas=4)


def test_importing_the_package_loads_nothing_heavy():
    check = "import sys, navassist.cli.main; sys.exit(any(m in sys.modules for m in ('cv2', 'scipy', 'av')))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
