"""A boat's run along a known reach, as exact waterlines and telemetry. Quicker than masks, for long runs."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from navassist import Telemetry
from navassist.perception.waterline import Waterline

WEAVE_RPS = math.tau / 12
AHEAD_M = np.geomspace(0.3, 400, 300)


@dataclass
class Run:
    """Along a reach 10 m wide. The waves pitch the hull by `waves_deg`, and roll it by twice that."""

    weave_deg: float = 0.0
    waves_deg: float = 0.0
    speed_mps: float = 1.2
    imu_bias_deg: tuple = (0.0, 0.0)
    radius_m: float = math.inf
    widening: float = 0.0
    """Metres of width gained in a metre."""
    jut_m: object = lambda along_m: (0.0, 0.0)
    """How far each bank stands out into the water, at distances along the reach."""

    def heading_deg(self, t_s):
        return self.weave_deg * math.cos(WEAVE_RPS * t_s)

    def across_m(self, t_s):
        return self.speed_mps * math.radians(self.weave_deg) / WEAVE_RPS * math.sin(WEAVE_RPS * t_s)

    def hull_deg(self, t_s):
        pitch, roll = math.sin(2.1 * t_s) + math.sin(3.0 * t_s + 1), math.sin(2.4 * t_s + 2) + math.sin(3.3 * t_s)
        return self.waves_deg * pitch, 2 * self.waves_deg * roll

    def telemetry(self, t_s):
        pitch_deg, roll_deg = np.add(self.hull_deg(t_s), self.imu_bias_deg).tolist()
        return Telemetry(
            heading_deg=self.heading_deg(t_s) % 360,
            yaw_rate_dps=-self.weave_deg * WEAVE_RPS * math.sin(WEAVE_RPS * t_s),
            pitch_deg=pitch_deg,
            roll_deg=roll_deg,
            speed_mps=self.speed_mps,
        )

    def waterline(self, camera, t_s):
        """For a lens without distortion."""
        hull = Rotation.from_euler("ZYX", [self.heading_deg(t_s), *self.hull_deg(t_s)], degrees=True)
        mounting = Rotation.from_euler("ZYX", [camera.yaw_deg, -camera.pitch_deg, camera.roll_deg], degrees=True)
        turn, along_m = (hull * mounting).as_matrix(), self.speed_mps * t_s + AHEAD_M
        columns, banks = np.arange(1, camera.width, 2), []
        for side, jut_m in zip((-1, 1), self.jut_m(along_m), strict=True):
            across_m = side * (5 + self.widening * along_m / 2 - jut_m) - self.across_m(t_s)
            across_m = across_m + AHEAD_M**2 / 2 / self.radius_m
            ahead, right, down = turn.T @ [AHEAD_M, across_m, np.full_like(AHEAD_M, camera.height_m)]
            x, y, _ = camera.matrix @ (np.array([right, down, ahead]) / ahead)[:, ahead > 0.1]
            # Nearer bank hides whatever lies behind it.
            seen = -side * x >= np.maximum.accumulate(-side * x)
            banks.append(np.interp(-side * columns, -side * x[seen], y[seen], right=-np.inf))
        rows = np.max(banks, axis=0)
        seen = (rows > 0) & (rows < camera.height - 1)
        return Waterline(np.column_stack([columns, rows])[seen], np.flatnonzero(seen), ~seen[seen], 1.0, 0.5)
