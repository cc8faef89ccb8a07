"""From each frame's vanishing point to a steady bearing of the channel."""

import math
from dataclasses import dataclass

import numpy as np

from navassist.common.arrays import Array
from navassist.estimation.attitude import AttitudeTracker
from navassist.estimation.bearing_filter import BearingFilter
from navassist.estimation.imu import RunningMean
from navassist.geometry.camera import Camera
from navassist.perception.percept import VanishingPoint
from navassist.perception.waterline import Waterline
from navassist.settings import Settings

# With no field of view, pixels are smoothed as if through this lens. Its degrees are never reported.
_STAND_IN_HFOV_DEG = 70.0
_ROW_SMOOTHING_S = 0.25
# A channel begins when banks have led up to a believed point for the first share of this time, and ends at the second.
_SHOWN_S, _BEGINS, _ENDS = 4.0, 0.6, 0.25
_LEAST_RISE = 0.007


@dataclass(frozen=True, slots=True)
class Channel:
    """Where the channel leads. Bearings are from the bow, and None without a field of view."""

    point_px: tuple[float, float] | None = None
    bearing_rad: float | None = None
    age_s: float | None = None
    """The time since a point was last believed."""
    raw_point_px: tuple[float, float] | None = None
    raw_bearing_rad: float | None = None
    is_channel: bool = False
    """Whether the point has been steady, with banks that lead to it. A network also finds points on a lake."""


class ChannelTracker:
    """Filters the point's bearing, and draws the result back into the picture."""

    def __init__(self, settings: Settings) -> None:
        self._filter = BearingFilter(settings)
        self._yaw_rate_rps: float | None = None
        self._pitch_rad = self._t_s = self._dt_s = 0.0
        self._shown, self._is_channel = RunningMean(_SHOWN_S), False
        # How far above the lens's axis the point lies. Unlike its elevation, that does not hang on the pitch.
        self._rise_rad = 0.0

    def predict(self, t_s: float, yaw_rate_dps: float | None) -> None:
        """Moves on to a frame's time. Without a field of view a gyro is of no use: pass None."""
        self._dt_s, self._t_s = min(t_s - self._t_s, 1.0), t_s
        self._yaw_rate_rps = None if yaw_rate_dps is None else math.radians(yaw_rate_dps)
        self._filter.predict(t_s, self._yaw_rate_rps)

    def update(
        self, point: VanishingPoint | None, waterline: Waterline, camera: Camera, attitude: AttitudeTracker
    ) -> Channel:
        in_degrees = camera.has_field_of_view
        if not in_degrees:
            camera = Camera(width=camera.width, height=camera.height, hfov_deg=_STAND_IN_HFOV_DEG)
        ray = camera.rays((point.x_px, point.y_px)) if point else None
        if point is None or ray is None or not np.isfinite(ray.sum() + point.sigma_px):
            point = ray = None
        if attitude.pitch_rad is not None:
            self._pitch_rad = attitude.pitch_rad
        elif ray is not None and in_degrees:
            # The point is too far off the horizon to take ranges from, but near enough for a bearing.
            self._pitch_rad = attitude.pitch_that_levels(ray)
        level_from_camera = attitude.at_pitch(self._pitch_rad).level_from_camera
        turned_since_rad = (self._yaw_rate_rps or 0.0) * camera.latency_s

        raw_rad, shown = None, False
        if point is not None and ray is not None:
            ahead, starboard, down = (level_from_camera @ ray).tolist()
            raw_rad = math.atan2(starboard, ahead) - turned_since_rad
            waited_s = self._filter.age_s or 0.0
            if self._filter.update(raw_rad, point.sigma_px / camera.matrix[0, 0] / (1 + ray[0] ** 2)):
                share = 1.0 if self._filter.is_new else 1 - math.exp(-waited_s / _ROW_SMOOTHING_S)
                rise_rad = self._pitch_rad - math.atan2(down, math.hypot(ahead, starboard))
                self._rise_rad += share * (rise_rad - self._rise_rad)
                shown = _rise(camera.rays(waterline.pixels[::8]) @ level_from_camera.T, starboard / ahead) > _LEAST_RISE
        self._shown.add(shown, self._dt_s)
        coasting = self._is_channel and bool(self._filter.age_s)
        self._is_channel = coasting or self._shown.value > (_ENDS if self._is_channel else _BEGINS)

        if (bearing_rad := self._filter.bearing_rad) is None:
            return Channel()
        seen_rad = bearing_rad + turned_since_rad
        direction = np.array([math.cos(seen_rad), math.sin(seen_rad), math.tan(self._pitch_rad - self._rise_rad)])
        x_px, y_px = camera.pixels(direction @ level_from_camera).tolist()
        return Channel(
            point_px=(x_px, y_px) if math.isfinite(x_px) else None,
            bearing_rad=bearing_rad if in_degrees else None,
            age_s=self._filter.age_s,
            raw_point_px=(float(point.x_px), float(point.y_px)) if point else None,
            raw_bearing_rad=raw_rad if in_degrees else None,
            is_channel=self._is_channel,
        )


def _rise(rays: Array, across: float) -> float:
    """How far the waterline rises near `across`, above the line between its ends and as a share of that line."""
    ahead, starboard, down = rays[rays[:, 0] > 0.2].T
    x, y = starboard / ahead, down / ahead
    if len(x) < 3:
        return 0.0
    rises = y[0] + (y[-1] - y[0]) * (x - x[0]) / (x[-1] - x[0] + 1e-9) - y
    return float(np.sort(rises[np.abs(x - across).argsort()[:12]])[-3:][0] / (x[-1] - x[0] + 1e-9))
