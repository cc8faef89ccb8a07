"""The hull's pitch or roll from an IMU that may be biased, noisy, spiked, frozen or gone."""

import math
from collections import deque

import numpy as np

WAVE_RATE_RPS = math.tau / 2.5
"""Small boats rock about this fast."""
TRIM_SIGMA_RAD = math.radians(0.7)
"""How far load and speed move a hull's mean attitude from level."""

_MEMORY_S = 60.0
_RECENT_S = 10.0
# A sample stands in for a moment this far from its own. Further off, level is as good a guess.
_HOLD_S = 0.25
_FAILED_AFTER_S = 1.0
# A value that repeats exactly is stale if the hull was rocking by more than this. A still boat's may well repeat.
_ROCKING_RAD = math.radians(0.15)
# A spike misses the line through the last two samples by more than noise and a hull's acceleration can explain.
_SPIKE_SIGMAS, _LEAST_SPIKE_RAD, _MOST_ACCELERATION_RPS2 = 5.0, math.radians(0.7), math.radians(60)
_MOST_RAD = math.radians(60)
# Nothing measures the bias at once, so an IMU that is noisier than stated is taken to be this much more biased.
_BIAS_PER_NOISE = 2.0


class RunningMean:
    """The plain mean at first, and then that of about the last `memory_s`."""

    def __init__(self, memory_s: float, value: float = 0.0, worth_s: float = 0.0) -> None:
        self._memory_s, self.value, self.span_s = memory_s, value, worth_s

    def add(self, value: float, dt_s: float) -> None:
        self.span_s = min(self.span_s + dt_s, max(self._memory_s, dt_s))
        self.value += (value - self.value) * (dt_s / self.span_s if self.span_s else 1.0)


class ImuAxis:
    """One angle, in radians. `stated_sigma_rad` is its noise and bias together, as the settings give them."""

    def __init__(self, stated_sigma_rad: float) -> None:
        self._stated_variance = stated_sigma_rad**2
        self._samples: deque[tuple[float, float]] = deque()
        self._last_raw_rad: float | None = None
        self._repeats = self._stuck = False
        self._rate_rps: float | None = None
        self._last_miss_rad: float | None = None
        self._mean = RunningMean(_MEMORY_S)
        self._spread = RunningMean(_RECENT_S)
        self._miss = RunningMean(_RECENT_S, 6 * self._stated_variance, worth_s=0.5)
        self._noise = RunningMean(_RECENT_S, self._stated_variance / 4, worth_s=0.2)
        self.angle_rad: float | None = None
        """At the moment of the picture; None when no sound sample is near it."""
        self.noise_variance = 0.0
        """Of `angle_rad`, without the bias."""
        self.bias_variance = 0.75 * self._stated_variance + 1e-12
        """It follows the noise over the first waves, and after that only if the IMU grows much worse."""
        self.failed = False
        """Whether it once gave sound samples, and has given none of late."""

    def follow(self, t_s: float, angle_deg: float | None, taken_s: float) -> None:
        """Takes the sample of `t_s`, and looks back to `taken_s`."""
        samples = self._samples
        if angle_deg is not None:
            self._screen(t_s, math.radians(angle_deg))
        while len(samples) > 1 and samples[1][0] <= taken_s:
            samples.popleft()
        if not samples:
            return
        self.failed = t_s - samples[-1][0] > _FAILED_AFTER_S
        (before_s, before_rad), (after_s, after_rad) = samples[0], samples[min(1, len(samples) - 1)]
        off_s = min(abs(taken_s - before_s), abs(after_s - taken_s))
        self.angle_rad = float(np.interp(taken_s, (before_s, after_s), (before_rad, after_rad)))
        if off_s > _HOLD_S and (taken_s > before_s or self._mean.span_s > _FAILED_AFTER_S):
            self.angle_rad = None
        self.noise_variance = self._noise.value + self._spread.value * min(WAVE_RATE_RPS * off_s, 1.5) ** 2

    def seen_rocking(self) -> None:
        """Told that the hull is rocking, so that a reading which never changes is stuck, and not a still boat's."""
        self._stuck = self._stuck or (self._repeats and self._spread.value < _ROCKING_RAD**2)

    @property
    def wave_variance(self) -> float | None:
        """None until it has felt a wave or two."""
        return self._spread.value if self._mean.span_s > 2 * _FAILED_AFTER_S else None

    @property
    def list_rad(self) -> float:
        """A mean that no likely bias and trim explain is a boat that really lists."""
        return self._mean.value if self._mean.value**2 > 9 * (self.bias_variance + TRIM_SIGMA_RAD**2) else 0.0

    def _screen(self, t_s: float, angle_rad: float) -> None:
        self._repeats, self._last_raw_rad = angle_rad == self._last_raw_rad, angle_rad
        self._stuck = self._repeats and (self._stuck or self._spread.value > _ROCKING_RAD**2)
        if self._stuck or abs(angle_rad) > _MOST_RAD:
            return
        if self._samples and (dt_s := t_s - self._samples[-1][0]) > 0:
            step_rad = angle_rad - self._samples[-1][1]
            close = dt_s <= _HOLD_S
            if self._rate_rps is not None:
                miss_rad = step_rad - self._rate_rps * min(dt_s, _HOLD_S)
                allowed_rad = _SPIKE_SIGMAS * math.sqrt(self._miss.value) + _MOST_ACCELERATION_RPS2 * dt_s**2 / 2
                # The allowance grows with the wait, so a reading that stays where it jumped to is believed in the end.
                if abs(miss_rad) > _LEAST_SPIKE_RAD + allowed_rad:
                    self._last_miss_rad = None
                    return
                if close:
                    self._miss.add(miss_rad**2, dt_s)
                if close and self._last_miss_rad is not None:
                    # A third difference holds twenty times the noise's variance, and next to none of the waves'.
                    self._noise.add((miss_rad - self._last_miss_rad) ** 2 / 20, dt_s)
                self._last_miss_rad = miss_rad if close else None
            self._rate_rps = step_rad / dt_s if close else 0.0
            dt_s = min(dt_s, _FAILED_AFTER_S)
            if (variance := _BIAS_PER_NOISE**2 * self._noise.value) > self.bias_variance * (
                4 if self.wave_variance else 1.2
            ):
                self.bias_variance = variance
            self._mean.add(angle_rad, dt_s)
            self._spread.add((angle_rad - self._mean.value) ** 2, dt_s)
        elif self._samples:
            self._samples.pop()
        self._samples.append((t_s, angle_rad))
