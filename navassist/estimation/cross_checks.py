"""The picture's own motion against the sensors', which shows the picture's delay and the camera's height."""

import math
from collections import deque

import numpy as np

from navassist.estimation.visual_odometry import VisualMotion
from navassist.frame import Telemetry

_DELAYS_S = np.arange(0, 2.51, 0.05)
_MEMORY_S, _EVERY_S, _LEAST_SAMPLES = 30.0, 0.4, 6
_RATE_NOISE_DPS, _MOST_JITTER_DPS = 0.7, 2.5
_LEAST_WAY_MPS, _MOST_SPEED_ERROR = 0.5, 0.3


class DelayCheck:
    """Finds the delay at which the sensors' turn, pitch and roll best match the picture's."""

    def __init__(self) -> None:
        self._history: deque[tuple[float, float, float, float]] = deque()
        self._costs = np.zeros(len(_DELAYS_S))
        self._t_s, self._samples = -math.inf, 0

    def update(self, t_s: float, telemetry: Telemetry, turned_rad: float | None, visual: VisualMotion | None) -> None:
        """`turned_rad` is how far the sensors say that the hull has turned in all."""
        history = self._history
        angles_deg = turned_rad and math.degrees(turned_rad), telemetry.pitch_deg, telemetry.roll_deg
        turned, pitch, roll = (math.nan if each is None else each for each in angles_deg)
        history.append((t_s, turned, -pitch, roll))
        while t_s - history[0][0] > _DELAYS_S[-1] + 1.5:
            history.popleft()
        if (
            visual is None
            or t_s - history[0][0] < _EVERY_S
            or t_s - self._t_s < _EVERY_S
            or (math.isnan(turned) and math.isnan(pitch))
        ):
            return
        times_s, *series = np.array(history).T
        ends_s = t_s - _DELAYS_S - np.array([[visual.dt_s], [0]])
        felt_deg = np.array([np.diff(np.interp(ends_s, times_s, each), axis=0)[0] for each in series])
        misses_dps = (
            felt_deg - np.degrees([[visual.turn_rad], [visual.pitch.angle_rad], [visual.roll.angle_rad]])
        ) / visual.dt_s
        # A noisy sensor would match best wherever interpolation smooths it most, or before it had begun.
        jitters_dps = np.abs(np.diff(series, 3)).sum(axis=1) / (3 * (t_s - times_s[0]))
        costs = np.log1p((misses_dps[jitters_dps < _MOST_JITTER_DPS] / _RATE_NOISE_DPS) ** 2).sum(axis=0)
        costs[ends_s[0] < times_s[0]] = np.median(costs[: max(np.count_nonzero(ends_s[0] >= times_s[0]), 1)])
        self._costs = self._costs * math.exp(-min(t_s - self._t_s, 1.0) / _MEMORY_S) + costs
        self._t_s, self._samples = t_s, self._samples + 1

    def delay_s(self, stated_s: float) -> float:
        """The stated one, unless another matches far better."""
        best = int(self._costs.argmin())
        clear = np.interp(stated_s, _DELAYS_S, self._costs) > 2.5 * self._costs[best] + 2 * _LEAST_SAMPLES
        return (
            float(_DELAYS_S[best])
            if clear and self._samples >= _LEAST_SAMPLES and stated_s < _DELAYS_S[-1]
            else stated_s
        )


class HeightCheck:
    """The picture gives the speed in camera heights, and GNSS gives it in metres."""

    ERROR = 0.15
    """The deviation of a height that is found so, as a share of it."""

    def __init__(self) -> None:
        self._heights_m: deque[float] = deque(maxlen=round(2 * _MEMORY_S / _EVERY_S))
        self._t_s = -math.inf
        self.height_m: float | None = None

    def update(self, t_s: float, speed_mps: float | None, visual: VisualMotion | None, assumed_m: float) -> None:
        if visual is None or speed_mps is None or speed_mps < _LEAST_WAY_MPS or t_s - self._t_s < _EVERY_S:
            return
        if visual.speed_sigma_mps < _MOST_SPEED_ERROR * abs(visual.velocity_mps):
            self._t_s = t_s
            self._heights_m.append(assumed_m * speed_mps / abs(visual.velocity_mps))
            low_m, middle_m, high_m = (sorted(self._heights_m)[len(self._heights_m) * part // 4] for part in (1, 2, 3))
            agreed = len(self._heights_m) >= 2 * _LEAST_SAMPLES and high_m < (1 + 2 * self.ERROR) * low_m
            self.height_m = middle_m if agreed else self.height_m
