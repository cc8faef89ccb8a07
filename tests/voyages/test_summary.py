import numpy as np
import pytest

from navassist import Advice, Telemetry
from navassist.voyages.summary import Summary


def summarise(t_s, raw_deg, smoothed_deg, yaw_rate_dps):
    summary = Summary()
    for index, (t, raw, smoothed, rate) in enumerate(zip(t_s, raw_deg, smoothed_deg, yaw_rate_dps, strict=True)):
        advice = Advice(t, index, "ok", raw_bearing_deg=raw, channel_bearing_deg=smoothed)
        summary.add(advice, Telemetry(yaw_rate_dps=rate))
    return summary.to_dict()


def test_jitter_is_the_noise_and_not_the_turn():
    t_s, noise = np.arange(2000) / 10, np.random.default_rng(0).normal(size=2000)
    jitter = summarise(t_s, 5 * t_s + noise, 5 * t_s + 0.3 * noise, [None] * 2000)["jitter_deg"]
    assert jitter == pytest.approx({"raw": 1, "smoothed": 0.3}, rel=0.06)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_bearing_swings_against_the_yaw(sign):
    t_s = np.arange(400) / 10
    gyro = summarise(t_s, -10 * np.sin(t_s), 0 * t_s, sign * 10 * np.cos(t_s))["gyro_agreement"]
    assert (gyro["correlation"], gyro["gain"]) == pytest.approx((sign, sign), abs=0.01)
    assert (gyro["rms_difference_dps"] < 0.1) == (sign == 1)


def test_frames_far_apart_have_availability_but_no_jitter():
    bearings = [0.0, 9.0, -4.0, None]
    summary = summarise([0, 5, 10, 15], bearings, bearings, [1.0] * 4)
    assert summary["available"]["channel_bearing_deg"] == 0.75
    assert (summary["jitter_deg"]["raw"], summary["gyro_agreement"]) == (None, None)


def test_one_wrong_frame_is_not_the_nearest():
    summary = Summary()
    for index, ahead_m in enumerate([0.4, 9.0, 8.0, 7.0, 0.5, 7.5, 8.0]):
        summary.add(Advice(index / 10, index, "ok", ahead_m=ahead_m))
    assert summary.to_dict()["nearest"]["ahead_m"] == 7.0
