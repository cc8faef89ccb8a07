import numpy as np
import pytest

from navassist.estimation.bearing_filter import BearingFilter
from navassist.settings import Settings


def smooth(times_s, bearings_deg, yaw_rates_dps=None, spread_deg=0.8):
    """NaN is a missing point or rate going in, and an unknown bearing coming out."""
    kalman, smoothed = BearingFilter(Settings()), []
    columns = np.broadcast_arrays(bearings_deg, np.nan if yaw_rates_dps is None else yaw_rates_dps, spread_deg)
    for t_s, (bearing, rate, spread) in zip(times_s, np.radians(columns).T, strict=True):
        kalman.predict(t_s, None if np.isnan(rate) else rate)
        if not np.isnan(bearing):
            kalman.update(bearing, spread)
        smoothed.append(kalman.bearing_rad)
    return np.degrees(np.array(smoothed, float))


def test_a_weave_is_followed_with_less_noise_and_better_still_with_a_gyro():
    random = np.random.default_rng(0)
    t_s = np.cumsum(random.uniform(0.03, 0.17, 600))
    true_deg, yaw_rate_dps = 10 * np.sin(0.8 * t_s), -8 * np.cos(0.8 * t_s)
    seen_deg = true_deg + random.normal(0, 1, 600)
    assert np.std(smooth(t_s, seen_deg) - true_deg) < 0.75
    assert np.std(smooth(t_s, seen_deg, yaw_rate_dps + 0.5) - true_deg) < 0.5


def test_scattered_outliers_do_not_move_the_bearing():
    seen_deg = np.full(30, 5.0)
    seen_deg[[10, 15, 16, 17, 18]] = 30, -25, 30, -25, 30
    assert smooth(np.arange(30) / 10, seen_deg) == pytest.approx(5)


def test_it_recovers_from_a_lock_on_the_wrong_point():
    smoothed = smooth(np.arange(30) / 10, np.repeat([25.0, -5.0], 15))
    assert smoothed[:17] == pytest.approx(25)
    assert smoothed[17:] == pytest.approx(-5)


def test_a_vague_point_counts_for_less():
    t_s, seen_deg = np.arange(21) / 10, [0] * 20 + [2]
    sharp, vague = (smooth(t_s, seen_deg, spread_deg=[0.5] * 20 + [last])[-1] for last in (0.5, 5))
    assert 0 < vague < sharp / 5


def test_the_gyro_carries_a_lost_point_until_it_expires():
    t_s = np.arange(40) / 10
    smoothed = smooth(t_s, np.where(t_s < 2, -6 * t_s, np.nan), 6)
    assert smoothed[:30] == pytest.approx(-6 * t_s[:30], abs=0.01)
    assert np.isnan(smoothed[30:]).all()


def test_a_gyro_that_drops_out_mid_turn_leaves_no_kink():
    t_s = np.arange(60) / 10
    assert smooth(t_s, 20 - 6 * t_s, np.where(abs(t_s - 3) < 1, np.nan, 6)) == pytest.approx(20 - 6 * t_s, abs=0.01)


def test_nothing_is_smoothed_across_a_gap():
    assert smooth([0, 0.1, 0.2, 2.7], [0, 0, 0, 1.5])[-1] == pytest.approx(1.5)
