"""How late the pictures are, from how the banks' meeting follows the boat's turning."""

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.optimize import minimize_scalar

from navassist.calibration.clip import Clip
from navassist.calibration.finding import Finding, Found, Undetermined
from navassist.calibration.series import jackknife, known_at, smoothed
from navassist.common.arrays import Array

_LONGEST_S = 2.0
# Slower changes than this are the gyro's drift and the reach's own bends.
_DRIFT_S = 5.0
_LEAST_SIGMA_S, _MOST_SIGMA_S = 0.015, 0.05
_LEAST_TURNING_RAD = np.radians(1.0)


def find_latency(clip: Clip, times_s: Array, bearings_rad: Array) -> Finding:
    """`bearings_rad` are those of the meeting in the frames of `times_s`."""
    heading_rad = _heading_rad(clip)
    if heading_rad is None:
        return Undetermined("the clip has no yaw rate or heading: give --telemetry")

    def quick(values: Array) -> Array:
        return values - smoothed(times_s, values, _DRIFT_S)

    def misses(latency_s: float) -> Array:
        return quick(bearings_rad + known_at(times_s - latency_s, clip.times_s, heading_rad))

    turning_rad = float(np.nanstd(quick(bearings_rad)))
    if turning_rad < _LEAST_TURNING_RAD:
        return Undetermined("the boat does not weave")
    trials_s = np.arange(-_LONGEST_S, _LONGEST_S + 0.01, 0.1)
    near_s = trials_s[np.argmin([_cost(misses(trial_s), turning_rad) for trial_s in trials_s])]
    latency_s = minimize_scalar(lambda s: _cost(misses(s), turning_rad), bounds=(near_s - 0.1, near_s + 0.1)).x
    miss, rate = misses(latency_s), (misses(latency_s + 0.1) - misses(latency_s - 0.1)) / 0.2
    both = np.isfinite(miss + rate)
    if both.mean() < 0.5 or np.median(np.abs(miss[both])) > turning_rad / 3 or abs(latency_s) > _LONGEST_S:
        return Undetermined("the picture does not turn as the telemetry does: check --telemetry-offset and --fps")
    miss, rate = miss[both], rate[both]
    sigma_s = np.hypot(jackknife(lambda on: miss[on] @ rate[on] / (rate[on] @ rate[on]), len(miss)), _LEAST_SIGMA_S)
    if sigma_s > _MOST_SIGMA_S:
        return Undetermined(f"it is uncertain by {sigma_s:.2f} s: weave more briskly, or for longer")
    if latency_s < -3 * sigma_s:
        return Undetermined(f"the telemetry is {-latency_s:.2f} s behind the picture: check --telemetry-offset")
    return Found(max(float(latency_s), 0.0), float(sigma_s))


def _heading_rad(clip: Clip) -> Array | None:
    """The gyro's where there is one, since a compass is itself smoothed and late."""
    rate_dps, heading_deg = clip.series("yaw_rate_dps"), clip.series("heading_deg")
    if (known := np.isfinite(rate_dps)).mean() > 0.8:
        rate_dps = np.interp(clip.times_s, clip.times_s[known], rate_dps[known])
        return np.radians(cumulative_trapezoid(rate_dps, clip.times_s, initial=0))
    if (known := np.isfinite(heading_deg)).mean() > 0.5:
        heading_deg[known] = np.unwrap(heading_deg[known], period=360)
        return np.radians(heading_deg)
    return None


def _cost(misses_rad: Array, unknown_rad: float) -> float:
    """Grows less than a square does, so that a frame with false banks has little say."""
    misses_rad = np.nan_to_num(misses_rad, nan=unknown_rad / 10)
    return float(np.hypot(misses_rad, np.radians(0.5)).mean())
