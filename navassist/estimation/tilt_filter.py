"""A Kalman filter on one of the camera's angles, which the IMU and each cue in the picture measure with a bias."""

import math
from typing import NamedTuple

import numpy as np

from navassist.common.arrays import Array
from navassist.estimation.imu import TRIM_SIGMA_RAD, WAVE_RATE_RPS, RunningMean

MOUNTING, TRIM, WAVE, IMU, BANKS, HORIZON, FOCUS = range(7)
"""The state. The first three add up to the camera's angle, and the others are the lasting errors of its sources."""

_PARTS = np.eye(7)
_ANGLE = _PARTS[MOUNTING] + _PARTS[TRIM] + _PARTS[WAVE]
# How long a wave is remembered, without and with an IMU. Waves swing back, so their mean settles sooner than it would
# for a random process with the longer memory.
_WAVE_S = (0.4, 0.1)
_HORIZON_S, _LEVEL_S = 20.0, 0.2
_WANDER_RAD = math.radians(0.01)
"""How far the mounting, the trim and the IMU's bias may each move in a second."""
_GATE_SIGMAS = 4.0
_LEAST_WAVE_RAD, _STEP_DRIFT_RAD = math.radians(0.3), math.radians(0.12)
_STEPPED_S = 1.0
"""While the steps give the waves, a source is only needed for their mean, and counts once in this time."""


class Step(NamedTuple):
    """A change to an angle, as the flow shows it."""

    angle_rad: float = 0.0
    variance: float = 0.0


class TiltFilter:
    """An error of over `least_step_rad` that lasts for `patience_s` is no outlier: the camera has moved."""

    def __init__(
        self,
        sigmas_rad: tuple[float, float, float],
        least_step_rad: float,
        patience_s: float,
        banks_s: float = math.inf,
    ) -> None:
        """`sigmas_rad` are those of the mounting, the trim and the waves. The banks' error has unit variance and lasts
        `banks_s`, or else wanders as `loosen` tells it to.
        """
        self.state: Array = np.zeros(7)
        self.covariance: Array = np.diag(np.square([*sigmas_rad, 0.0, 1.0, 1.0, 1.0]))
        self.wave_variance = sigmas_rad[2] ** 2
        self._least_step_rad, self._patience_s, self._banks_s = least_step_rad, patience_s, banks_s
        self._has_imu, self._dt_s, self._bias_variance, self._waves_s = False, 0.0, 0.0, 1.0
        self._stepped, self._rate_rps, self._stayed = False, 0.0, RunningMean(0.7, worth_s=0.7)
        self._surprises = dict.fromkeys((BANKS, HORIZON, FOCUS), (0.0, 0.0))

    @property
    def angle_rad(self) -> float:
        return float(_ANGLE @ self.state)

    @property
    def variance(self) -> float:
        """While a source disagrees, either may be right."""
        conflict = max(mean_rad**2 * min(2 * lasted_s, 1.0) for mean_rad, lasted_s in self._surprises.values())
        return float(_ANGLE @ self.covariance @ _ANGLE) + conflict * (not self._stepped)

    def predict(self, dt_s: float, step: Step | None = None) -> None:
        """With no `step`, the wave is forgotten little by little."""
        step = step if dt_s else None
        wave = 1.0 if step else math.exp(-dt_s / _WAVE_S[self._has_imu])
        banks, horizon = math.exp(-dt_s / self._banks_s), math.exp(-dt_s / _HORIZON_S)
        kept, wander = np.array([1.0, 1.0, wave, 1.0, banks, horizon, horizon]), _WANDER_RAD**2 * dt_s
        self.state *= kept
        self.covariance *= kept * kept[:, None]
        noise = wander, wander, self.wave_variance * (1 - wave**2), wander, 1 - banks**2, *[1 - horizon**2] * 2
        self.covariance.flat[::8] += noise
        if step:
            self._take(step, dt_s)
        self._has_imu, self._stepped, self._dt_s = False, step is not None, dt_s
        self._surprises = {
            source: (mean * math.exp(-dt_s / 10), lasted) for source, (mean, lasted) in self._surprises.items()
        }

    def _take(self, step: Step, dt_s: float) -> None:
        self.state[WAVE] += step.angle_rad
        self.loosen(WAVE, step.variance + _STEP_DRIFT_RAD**2 * dt_s)
        before_rps, self._rate_rps = self._rate_rps, step.angle_rad / dt_s
        self._learn_waves((self._rate_rps / WAVE_RATE_RPS) ** 2 + _LEAST_WAVE_RAD**2, dt_s)
        # Steps alone would drift. But a hull swings back the harder, the further it is from level.
        swing_rad = (before_rps - self._rate_rps) / dt_s / WAVE_RATE_RPS**2 + step.angle_rad if self._stepped else 0.0
        # What stays out further than a wave is a change of trim, as when the boat gathers way.
        self._stayed.add(self.state[WAVE] - swing_rad, dt_s)
        self.loosen(TRIM, 2 * max(self._stayed.value**2 - self.wave_variance, 0.0) * dt_s)
        self._update(_PARTS[WAVE], swing_rad, self.wave_variance * max(_LEVEL_S / dt_s, 1.0), math.inf)

    def loosen(self, part: int, variance: float) -> None:
        self.covariance[part, part] += variance

    def follow_imu(self, hull_rad: float, noise_variance: float, bias_variance: float) -> None:
        if bias_variance != self._bias_variance:
            # The IMU is new, or has proved worse than it was taken to be.
            self._restart(TRIM, TRIM_SIGMA_RAD**2)
            self._restart(IMU, bias_variance)
            self._restart(BANKS, 1.0)
            self._bias_variance = bias_variance
        self._has_imu = True
        self._update(_PARTS[TRIM] + _PARTS[WAVE] + _PARTS[IMU], hull_rad, noise_variance, math.inf)

    def observe(self, source: int, angle_rad: float, scale: float, noise_variance: float, *, trusted: bool) -> None:
        """The picture shows the angle, plus `scale` times the source's error. A `trusted` one may show a knock."""
        row = _ANGLE.copy()
        if self._stepped and (self._banks_s < math.inf or source == HORIZON):
            noise_variance += scale**2 * _STEPPED_S / self._dt_s
        row[source] = scale
        miss_rad = angle_rad - float(row @ self.state)
        waves_rad = 0.0 if self._has_imu else math.sqrt(self.wave_variance)
        surprise_rad = miss_rad + (0.0 if self._has_imu else float(self.state[WAVE]))
        mean_rad, lasted_s = self._surprises[source]
        mean_rad += (surprise_rad - mean_rad) * min(4 * self._dt_s / self._patience_s, 1.0)
        # Waves cancel over a long patience, and do not over a short one.
        noise_rad = 3 * scale * math.sqrt(self.covariance[source, source]), waves_rad * min(1 + 1 / self._patience_s, 4)
        large = abs(mean_rad) > max(self._least_step_rad, *noise_rad)
        odd = large and (trusted or lasted_s > 0)
        lasted_s = lasted_s + self._dt_s if odd else 0.0
        if lasted_s >= self._patience_s:
            self.loosen(MOUNTING, 25 * mean_rad**2)
            if not self._has_imu:
                self._restart(WAVE, self.wave_variance)
            if self._banks_s < math.inf:
                self.loosen(IMU, mean_rad**2)
                self._restart(source, 1.0)
            mean_rad = lasted_s = 0.0
        self._surprises[source] = mean_rad, lasted_s
        used = self._update(row, angle_rad, noise_variance, _GATE_SIGMAS)
        if not (self._has_imu or self._stepped or odd):
            square = self.state[WAVE] ** 2 + self.covariance[WAVE, WAVE] if used else 9 * self.wave_variance
            self._learn_waves(float(square), self._dt_s)

    def _learn_waves(self, square: float, dt_s: float) -> None:
        self._waves_s = min(self._waves_s + dt_s, 15.0)
        self.wave_variance += (square - self.wave_variance) * min(dt_s / self._waves_s, 1.0)

    def at_least(self, angle_rad: float, noise_variance: float) -> None:
        """A limit that no source's error can explain away."""
        if angle_rad > self.angle_rad:
            self._update(_ANGLE, angle_rad, noise_variance, math.inf)

    def _restart(self, part: int, variance: float) -> None:
        self.state[part] = self.covariance[part] = self.covariance[:, part] = 0.0
        self.loosen(part, variance)

    def _update(self, row: Array, value: float, noise_variance: float, gate_sigmas: float) -> bool:
        spread = self.covariance @ row
        miss, variance = value - row @ self.state, row @ spread + noise_variance + 1e-12
        if abs(miss) > gate_sigmas * math.sqrt(variance):
            return False
        self.state += spread * (miss / variance)
        self.covariance -= spread * (spread / variance)[:, None]
        return True
