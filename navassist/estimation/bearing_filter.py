"""A Kalman filter on the channel's bearing."""

import math

import numpy as np
from filterpy.kalman import KalmanFilter

from navassist.settings import Settings

# The variance of the bearing's rate at the start of a track, as seconds' worth of its noise.
_UNKNOWN_RATE_S = 9.0


class _Track:
    """The bearing, and the part of its rate that no gyro explains."""

    def __init__(self, bearing_rad: float, variance: float, rate_variance: float, t_s: float) -> None:
        self.kalman = KalmanFilter(dim_x=2, dim_z=1)
        self.kalman.x = np.array([bearing_rad, 0.0])
        self.kalman.P = np.diag([variance, rate_variance])
        self.kalman.H = np.array([[1.0, 0.0]])
        self.seen_s = t_s
        self.hits = 1

    def predict(self, dt_s: float, turn_rad: float, rate_noise: float) -> None:
        noise = rate_noise * np.array([[dt_s**3 / 3, dt_s**2 / 2], [dt_s**2 / 2, dt_s]])
        self.kalman.predict(u=turn_rad, B=np.array([-1.0, 0.0]), F=np.array([[1.0, dt_s], [0.0, 1.0]]), Q=noise)

    def accept(self, bearing_rad: float, variance: float, gate_sigmas: float, t_s: float) -> bool:
        surprise_rad = math.remainder(bearing_rad - self.kalman.x[0], math.tau)
        if surprise_rad**2 > gate_sigmas**2 * (self.kalman.P[0, 0] + variance):
            return False
        self.kalman.update(self.kalman.x[0] + surprise_rad, R=variance)
        self.seen_s = t_s
        self.hits += 1
        return True


class BearingFilter:
    """Call `predict` for every frame, then `update` if it shows a point.

    Outliers start a rival track, which takes over when they keep agreeing: the gate may have locked on the wrong point.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._track: _Track | None = None
        self._rival: _Track | None = None
        self._t_s = 0.0
        self._yaw_rate_rps: float | None = None

    @property
    def bearing_rad(self) -> float | None:
        """None before the first point, and once the last has expired."""
        return math.remainder(self._track.kalman.x[0], math.tau) if self._track else None

    @property
    def age_s(self) -> float | None:
        """The time since a point was last accepted."""
        return self._t_s - self._track.seen_s if self._track else None

    @property
    def is_new(self) -> bool:
        """Whether the bearing rests on a single point."""
        return self._track is not None and self._track.hits == 1

    def predict(self, t_s: float, yaw_rate_rps: float | None) -> None:
        dt_s, before_rps = t_s - self._t_s, self._yaw_rate_rps
        self._t_s, self._yaw_rate_rps = t_s, yaw_rate_rps
        self._track, self._rival = (
            track if track and t_s - track.seen_s <= self._settings.point_expiry_s + 1e-6 else None
            for track in (self._track, self._rival)
        )
        for track in filter(None, (self._track, self._rival)):
            # When the gyro comes or goes, the boat's own turn leaves or joins the rate that the track has to carry.
            if (yaw_rate_rps is None) != (before_rps is None):
                track.kalman.x[1] += (yaw_rate_rps or 0.0) - (before_rps or 0.0)
            mean_rps = (
                0.0
                if yaw_rate_rps is None
                else (yaw_rate_rps + (yaw_rate_rps if before_rps is None else before_rps)) / 2
            )
            track.predict(dt_s, mean_rps * dt_s, self._rate_noise())

    def update(self, bearing_rad: float, spread_rad: float) -> bool:
        """Offers a measured bearing with the network's spread, and says whether it was believed."""
        settings = self._settings
        variance = math.radians(settings.point_noise_deg) ** 2 + (settings.point_spread_scale * spread_rad) ** 2
        if self._track and self._track.accept(bearing_rad, variance, settings.gate_sigmas, self._t_s):
            self._rival = None
            return True
        if not (self._rival and self._rival.accept(bearing_rad, variance, settings.gate_sigmas, self._t_s)):
            self._rival = _Track(bearing_rad, variance, _UNKNOWN_RATE_S * self._rate_noise(), self._t_s)
        if self._track and self._rival.hits < settings.recovery_frames:
            return False
        self._track, self._rival = self._rival, None
        return True

    def _rate_noise(self) -> float:
        settings = self._settings
        return math.radians(settings.turn_noise_dps if self._yaw_rate_rps is None else settings.drift_noise_dps) ** 2
